// The published page: one panorama, one video, or a tour of rooms.
import { newMarker, placeMarker } from "../viewer/markers.mjs";
import { Renderer } from "../viewer/renderer.mjs";
import { USUAL_VIEW, clamp, radians, wrap } from "../viewer/sphere.mjs";
import { Headset } from "./headset.mjs";
import { connectInput } from "./input.mjs";
import { extentOf, withinLimits } from "./limits.mjs";
import { Motion } from "./motion.mjs";
import { Still } from "./still.mjs";
import { Video } from "./video.mjs";

const LAYOUT = `
  <canvas tabindex="0" aria-label="Panorama. The arrow keys look around, and plus and minus zoom."></canvas>
  <div class="links"></div>
  <details class="rooms" hidden><summary></summary><nav aria-label="Rooms"></nav></details>
  <p class="notice" role="status"></p>
  <div class="bar">
    <span class="playback" hidden><button class="play">Play</button>
      <input class="time" type="range" step="any" value="0" aria-label="Time"></span>
    <button class="motion" aria-pressed="false" hidden>Motion</button>
    <button class="full">Full screen</button><button class="vr">Enter VR</button>
  </div>`;
const NO_WEBGL = "This page needs WebGL 2. Turn on the browser's graphics acceleration.";
const [NARROWEST, WIDEST] = [30, 120]; // degrees, unless a room opens beyond them
const MOST_PIXEL_RATIO = 2; // a phone's third pixel costs power, and shows no more
const NOTICE_MILLISECONDS = 8000;

export class Player {
  camera = { ...USUAL_VIEW }; // its fov is across the longer side, which suits an upright phone
  markers = [];

  constructor(element, { title, rooms }) {
    Object.assign(this, { element, title, rooms });
    element.classList.add("omnipano-player");
    element.innerHTML = LAYOUT;
    this.canvas = element.querySelector("canvas");
    try {
      this.renderer = new Renderer({ canvas: this.canvas });
    } catch {
      this.say(NO_WEBGL);
      this.part("bar").hidden = true;
      return;
    }
    this.headset = new Headset(this);
    this.motion = new Motion(this);
    connectInput(this);
    this.listRooms();
    addEventListener("hashchange", () => this.followAddress());
    this.followAddress();
    this.renderer.gl.setAnimationLoop((_, frame) => this.update(frame));
  }

  part(name) {
    return this.element.querySelector(`.${name}`);
  }

  say(text) {
    clearTimeout(this.saying);
    this.part("notice").textContent = text;
  }

  sayBriefly(text) {
    this.say(text);
    this.saying = setTimeout(() => this.say(""), NOTICE_MILLISECONDS);
  }

  isLoaded() {
    return Boolean(this.drawn) && !this.coming;
  }

  roomOf(id) {
    return this.rooms.find((room) => room.id === id);
  }

  listRooms() {
    const list = this.part("rooms");
    list.hidden = this.rooms.length < 2;
    for (const { id, title } of this.rooms) {
      const entry = Object.assign(document.createElement("a"), { href: `#${id}`, textContent: title });
      entry.onclick = (event) => {
        event.preventDefault();
        list.open = false;
        this.go(id);
      };
      list.querySelector("nav").append(entry);
    }
  }

  /** The address names the room, so that it can be shared, and Back leads to the last one. */
  followAddress() {
    const named = this.rooms.find(({ id }) => new URL(`#${id}`, "file:///").hash === location.hash);
    const room = named ?? this.rooms[0];
    if (room !== (this.coming ?? this.room)) this.enter(room);
  }

  /** Go to a room, perhaps through a link `from` another. */
  go(id, from) {
    this.enter(this.roomOf(id), from);
    location.hash = id;
  }

  follow(link) {
    this.go(link.to, this.room);
  }

  /** The last room stays on show until the next one's first picture is in. */
  async enter(room, from) {
    this.coming = room;
    this.say("Loading…");
    const source = new (room.video ? Video : Still)(room, this);
    const failure = await source.open().then(() => "", (error) => error.message);
    if (this.coming !== room) return source.close();
    this.coming = null;
    this.say(failure);
    if (failure) return;
    this.source?.close();
    Object.assign(this, { room, source, drawn: null, camera: arrivalView(room, from) });
    this.headset.arrive();
    this.label();
  }

  label() {
    const { room, rooms } = this;
    if (rooms.length > 1) document.title = `${room.title} · ${this.title}`;
    this.element.querySelector("summary").textContent = room.title;
    const entries = this.element.querySelectorAll("nav a");
    entries.forEach((entry, k) => entry.setAttribute("aria-current", rooms[k] === room));
    const hadFocus = this.part("links").contains(document.activeElement);
    this.markers = (room.links ?? []).map((link) => {
      const marker = newMarker(this.roomOf(link.to).title);
      marker.onclick = () => this.follow(link);
      return marker;
    });
    this.part("links").replaceChildren(...this.markers);
    if (hadFocus) this.canvas.focus();
  }

  /** The canvas's height over its width. */
  shape() {
    return this.canvas.clientHeight / this.canvas.clientWidth;
  }

  extent() {
    return extentOf(this.camera.fov, this.shape());
  }

  aim(angles) {
    Object.assign(this.camera, angles);
  }

  zoom(factor) {
    const opening = this.room?.view?.fov ?? USUAL_VIEW.fov;
    const fov = clamp(this.camera.fov * factor, Math.min(NARROWEST, opening), Math.max(WIDEST, opening));
    this.aim({ fov });
  }

  /** Draw a headset's `frame`, or else the page, if anything has changed. */
  update(frame) {
    const { canvas, renderer, source, room } = this;
    if (!source) return;
    if (this.headset.session) {
      source.update(Infinity, 2);
      this.drawn = null;
      return frame && this.headset.draw(frame);
    }
    const ratio = Math.min(devicePixelRatio, MOST_PIXEL_RATIO);
    const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * ratio));
    if (size.includes(0)) return;
    const camera = (this.camera = withinLimits(this.camera, room.coverage, this.shape()));
    const extent = this.extent();
    const pixelsAround = (radians(180) * size[0]) / extent[0];
    source.update(pixelsAround, 1);
    const state = JSON.stringify([camera, size, source.revision, renderer.restorations]);
    if (state === this.drawn || !source.eyes.length) return;
    this.drawn = state;
    if (canvas.width !== size[0] || canvas.height !== size[1]) renderer.gl.setSize(...size, false);
    renderer.render({ camera, extent, after: source.eyes[0] });
    this.markers.forEach((marker, k) => placeMarker(marker, room.links[k], camera, extent));
  }
}

/** A room's opening view. With none chosen, one who walks in has the way back behind them. */
function arrivalView(room, from) {
  const back = from && !room.hasChosenView && room.links.find(({ to }) => to === from.id);
  if (back) return { ...USUAL_VIEW, yaw: wrap(back.yaw + 180) };
  return { ...USUAL_VIEW, ...room.view };
}
