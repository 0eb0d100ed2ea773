// Save Tour's editor. Each change goes straight into the folder's tour.json.
import { isClick, spotOf } from "./gestures.mjs";
import { newMarker, placeMarker } from "./markers.mjs";
import { USUAL_VIEW, anglesOf, clamp, rayThrough } from "./sphere.mjs";

const LAYOUT = `
  <div class="bar"><select name="room" aria-label="Room"></select>
    <input name="title" type="text" maxlength="200" aria-label="Title of the room"></div>
  <div class="bar"><button name="opening" title="The room opens as it is shown now">Open on this view</button>
    <button name="first" title="The tour begins in this room">Start here</button>
    <a name="site" target="_blank" hidden>Try the site</a></div>
  <div class="bar linking"><span class="hint">Click a spot to link it. Drag a link to move it.</span>
    <span class="leads" hidden>Leads to</span><select name="to" aria-label="Room that the link leads to" hidden></select>
    <button name="visit" hidden>Go there</button><button name="remove" hidden>Remove</button></div>`;
const DRAG_LIMIT = 0.98; // of half the view, so that a dragged link stays in it
const SAVED = "Saved in tour.json. Run to update the site.";

function spotAt(ray) {
  const [yaw, pitch] = anglesOf(ray).map((angle) => Number(angle.toFixed(1)));
  return { yaw, pitch };
}

/** `host` has `ask` for the server, `say` for the node's note, and a `memory` of the room. */
export class TourEditor {
  rooms = [];
  markers = new Map(); // by link
  chosen = null; // a link of the room, or a new one that leads nowhere yet
  saving = Promise.resolve();

  constructor(viewer, host) {
    Object.assign(this, { viewer, host });
    viewer.element.classList.add("omnipano-tour");
    viewer.part("stage").insertAdjacentHTML("beforeend", `<div class="links"></div>`);
    viewer.part("stage").insertAdjacentHTML("afterend", LAYOUT);
    viewer.notice = "Loading…";
    viewer.host.pick = (ray) => this.room && this.choose({ to: "", ...spotAt(ray) });
    viewer.host.drawn = () => this.placeMarkers();
    const part = (name) => viewer.part(name);
    part("room").onchange = ({ target }) => this.enter(target.value);
    part("title").onchange = ({ target }) => this.save({ title: target.value.trim() });
    part("opening").onclick = () => this.save({ view: viewer.camera() });
    part("first").onclick = () => this.save({ first: true });
    part("to").onchange = ({ target }) => this.leadTo(target.value);
    part("visit").onclick = () => this.enter(this.chosen.to);
    part("remove").onclick = () => this.remove();
    viewer.element.addEventListener("keydown", (event) => {
      if (!this.chosen || !/^(Delete|Backspace)$/.test(event.key) || event.target.matches("input")) return;
      event.stopPropagation(); // or the canvas would delete the node
      this.remove();
    });
  }

  present() {
    return this.rooms.filter((room) => !room.missing);
  }

  /** Read a folder's tour. A `quiet` reading leaves the node's note alone. */
  async open(folder, { quiet = false } = {}) {
    this.wanted = folder;
    await this.saving;
    const reply = await this.host.ask("tour", { folder }).catch((error) => ({ rooms: [], failure: error.message }));
    if (folder !== this.wanted) return;
    const last = folder === this.folder ? this.room : null;
    Object.assign(this, { folder, rooms: reply.rooms });
    if (!quiet && !reply.failure) this.host.say(reply.note);
    const [remembered, id] = this.host.memory.get() ?? [];
    const room = this.present().find((it) => folder === remembered && it.id === id) ?? this.present()[0];
    Object.assign(this, { room, chosen: null });
    this.label();
    if (!room) this.viewer.show({ failure: reply.failure });
    else if (room.id !== last?.id || room.digest !== last.digest) await this.enter(room.id);
  }

  async enter(id) {
    const { folder, viewer } = this;
    const room = this.rooms.find((it) => it.id === id);
    const visit = (this.visit = {});
    Object.assign(this, { room, chosen: null });
    this.host.memory.set([folder, id]);
    this.label();
    viewer.show({ failure: "Loading…" }); // or a click on the last picture would link this room
    const shown = await this.host.ask("tour/picture", { folder, file: room.file }).catch((error) => ({ failure: error.message }));
    if (visit !== this.visit || folder !== this.folder) return;
    const isFlat = shown.panoramas?.[0].flat;
    const camera = [{ ...USUAL_VIEW, ...(room.view ?? shown.opening?.[0]) }];
    await viewer.show(isFlat ? { failure: `${room.file} is no panorama, so the site leaves it out.` } : { ...shown, camera });
  }

  /** Change the room here at once, and then on the server, one request after another. */
  save({ first, ...changes }) {
    const { folder, room, rooms } = this;
    if (!room) return;
    Object.assign(room, changes);
    if (first) rooms.sort((a, b) => (b === room) - (a === room));
    this.label();
    const body = JSON.stringify({ ...changes, first });
    const saved = (reply) => {
      room.label = reply.rooms.find(({ id }) => id === room.id).label;
      if ("title" in changes) this.label();
      this.host.say(SAVED);
    };
    const refused = (error) => {
      this.host.say(error.message, true);
      this.open(this.wanted, { quiet: true });
    };
    this.saving = this.saving.then(() => this.host.ask("tour", { folder, room: room.id }, body).then(saved, refused));
  }

  choose(link) {
    this.chosen = link;
    this.label();
    this.viewer.element.focus({ preventScroll: true });
  }

  leadTo(id) {
    const { chosen, room } = this;
    chosen.to = id;
    this.save({ links: [...new Set([...room.links, chosen])] });
  }

  remove() {
    const { chosen, room } = this;
    this.choose(null);
    if (chosen.to) this.save({ links: room.links.filter((link) => link !== chosen) });
  }

  /** Titles and names are only ever set as text. */
  label() {
    const { chosen, room, viewer } = this;
    const part = (name) => viewer.part(name);
    const optionOf = (it, shown) => new Option(it.label, it.id, false, it.id === shown);
    const others = this.present().filter((it) => it !== room);
    const prompt = Object.assign(new Option("Choose a room…", "", false, true), { disabled: true });
    part("room").replaceChildren(...this.present().map((it) => optionOf(it, room?.id)));
    part("to").replaceChildren(prompt, ...others.map((it) => optionOf(it, chosen?.to)));
    Object.assign(part("title"), { value: room?.title ?? "", placeholder: room ? `Title of ${room.file}` : "" });
    part("first").disabled = room === this.present()[0];
    part("hint").hidden = Boolean(chosen);
    part("leads").hidden = part("to").hidden = part("remove").hidden = !chosen;
    part("visit").hidden = !others.some(({ id }) => id === chosen?.to);
    const links = new Set([...(room?.links ?? []), ...(chosen ? [chosen] : [])]);
    this.markers = new Map([...links].map((link) => [link, this.markerOf(link)]));
    part("links").replaceChildren(...this.markers.values());
    this.placeMarkers();
  }

  markerOf(link) {
    const { viewer } = this;
    const target = this.rooms.find(({ id }) => id === link.to);
    const marker = newMarker(target ? `${target.label}${target.missing ? " (gone)" : ""}` : "Choose a room");
    marker.classList.toggle("chosen", link === this.chosen);
    let hasMoved = false;
    marker.onclick = () => hasMoved || this.choose(link);
    marker.onpointerdown = (down) => {
      marker.setPointerCapture(down.pointerId);
      marker.onpointermove = (event) => {
        hasMoved ||= !isClick(down, event);
        if (!hasMoved) return;
        const extent = viewer.extent();
        const spot = spotOf(viewer.canvas, event).map((value, k) => clamp(value, -DRAG_LIMIT, DRAG_LIMIT) * extent[k]);
        Object.assign(link, spotAt(rayThrough(viewer.camera(), ...spot)));
        this.placeMarkers();
      };
    };
    marker.onlostpointercapture = () => {
      marker.onpointermove = null;
      if (!hasMoved) return;
      this.choose(link);
      if (link.to) this.save({ links: this.room.links });
    };
    return marker;
  }

  placeMarkers() {
    const { viewer } = this;
    viewer.part("links").hidden = Boolean(viewer.notice);
    for (const [link, marker] of this.markers) placeMarker(marker, link, viewer.camera(), viewer.extent());
  }

  /** Offer the site that a run has made. */
  offer(url) {
    Object.assign(this.viewer.part("site"), { href: url ?? "", hidden: !url });
  }
}
