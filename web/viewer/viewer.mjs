// A panorama viewer. The node's widgets hold its state, and it redraws when anything differs.
import { connect, LAYOUT } from "./controls.mjs";
import { Film } from "./film.mjs";
import { loadImage } from "./images.mjs";
import { renderer } from "./renderer.mjs";
import { clamp, degrees, radians } from "./sphere.mjs";
import { Painting } from "./strokes.mjs";

const style = Object.assign(document.createElement("link"), { rel: "stylesheet" });
style.href = new URL("./viewer.css", import.meta.url);
document.head.append(style);

const NO_WEBGL =
  "This viewer needs WebGL 2. Turn on the browser's graphics acceleration. The node's outputs still work.";

export class Viewer {
  frames = [];
  before = [];
  painting = new Painting();
  notice = "Run the workflow to see the panorama.";
  cursor = null;
  history = []; // the strokes before each change
  playing = null; // when playback began, and on which frame

  constructor(element, host) {
    Object.assign(this, { element, host });
    element.classList.add("omnipano-viewer");
    element.innerHTML = LAYOUT;
    this.canvas = element.querySelector("canvas");
    this.part("tool").hidden = !host.paints;
    connect(this);
  }

  part(name) {
    return this.element.querySelector(`[name=${name}], .${name}`);
  }

  start() {
    cancelAnimationFrame(this.request);
    this.request = requestAnimationFrame(() => (this.start(), this.update()));
  }

  stop() {
    cancelAnimationFrame(this.request);
    this.release();
  }

  release() {
    if (!this.frames.length) return;
    this.film()?.pause();
    const sources = [...this.frames, ...this.before].flatMap((it) => [it.image, it.highlights]);
    for (const source of [...sources, this.painting.map]) renderer()?.release(source);
  }

  /** Load the files that the node reports. The last pictures stay until the new ones are in. */
  async show({ panoramas, before = [], camera, change, failure }, fresh) {
    const wanted = JSON.stringify(panoramas ?? failure);
    if (wanted === this.wanted) return;
    this.wanted = wanted;
    const picture = (file) => loadImage(this.host.url(file));
    const still = async (file) => ({
      image: await picture(file),
      highlights: file.highlights && (await picture(file.highlights)),
      flat: file.flat,
    });
    const load = (file) => (file.seconds ? Film.load(this.host.url(file), file) : still(file));
    const lists = [panoramas ?? [], before].map((files) => Promise.all(files.map(load)));
    const loaded = await Promise.all(lists).catch(() => null);
    if (wanted !== this.wanted) return;
    this.release();
    [this.frames, this.before] = loaded ?? [[], []];
    if (!loaded) this.host.forget();
    const gone = !loaded && "The preview is gone. Run the workflow again.";
    this.notice = failure || gone || (renderer() ? "" : NO_WEBGL);
    this.part("frame").max = Math.max(0, this.frames.length - 1);
    this.part("time").max = this.film()?.seconds ?? 0;
    if (!this.host.paints && camera?.length) this.aim(camera[0]);
    if (fresh && change?.length && !this.host.aims()) this.aim(change[0]);
  }

  /** The video on show, if it is one. */
  film() {
    return this.frames[0] instanceof Film ? this.frames[0] : null;
  }

  /** Stop the video on a second, which the node keeps. */
  setTime(time) {
    this.film().pause();
    this.host.set("time", Number(time.toFixed(2)));
    this.host.redraw();
  }

  isFlat() {
    return Boolean(this.frames[this.part("frame").valueAsNumber]?.flat);
  }

  camera() {
    const names = ["yaw", "pitch", "roll", "fov"];
    return Object.fromEntries(names.map((name) => [name, Number(this.host.get(name))]));
  }

  aim(angles) {
    for (const [name, value] of Object.entries(angles))
      this.host.set(name, Number(value.toFixed(1)));
    this.host.redraw();
  }

  /** Half the size of the node's view on the plane z = 1. */
  viewExtent() {
    const across = Math.tan(radians(this.camera().fov) / 2);
    return [across, (across * this.host.get("height")) / this.host.get("width")];
  }

  /** The same for the canvas, which shows all of that view while the graph uses it. */
  extent() {
    const [across, down] = this.viewExtent();
    const shape = this.canvas.height / this.canvas.width;
    const shown = this.host.aims() ? Math.max(across, down / shape) : across;
    return [shown, shown * shape];
  }

  /** In degrees. The slider is in hundredths of half the canvas, so zooming in paints finer. */
  brushRadius() {
    return clamp(degrees(Math.atan((this.part("brush").value / 100) * this.extent()[0])), 0.2, 45);
  }

  saveStrokes() {
    this.history.push(this.strokes);
    this.host.set("strokes", (this.strokes = this.painting.text));
    this.host.commit();
  }

  /** Take back the last stroke or Clear. Strokes from an earlier visit go one by one. */
  undo() {
    const { history, painting } = this;
    if (!history.length && painting.locked) return;
    if (!history.length) painting.strokes.pop();
    const text = history.length ? history.pop() : painting.text;
    painting.load(text);
    this.host.retract("strokes", (this.strokes = text));
  }

  toggleGrid() {
    const grid = this.part("grid");
    grid.hidden = !grid.hidden;
    this.part("rolling").hidden = grid.hidden;
  }

  togglePlayback() {
    const [film, frame] = [this.film(), this.part("frame").valueAsNumber];
    if (!film) {
      this.playing = this.playing ? null : { since: performance.now(), frame };
    } else if (film.playing) {
      this.setTime(film.time);
      this.host.commit();
    } else {
      film.video.play().catch(() => {}); // which a quick pause interrupts
    }
    this.drawn = null;
  }

  update() {
    const { canvas, host, frames, painting } = this;
    if (!canvas.clientWidth || !canvas.clientHeight) {
      const notice = this.part("notice");
      if (notice.textContent !== this.notice) notice.textContent = this.notice;
      return;
    }
    if (this.strokes !== host.get("strokes")) painting.load((this.strokes = host.get("strokes")));
    if (this.playing && frames.length) {
      const steps = Math.floor(((performance.now() - this.playing.since) / 1000) * host.get("fps"));
      this.part("frame").value = (this.playing.frame + steps) % frames.length;
    }
    const film = this.film();
    film?.follow(Number(host.get("time")));
    const zoom = clamp(
      Math.ceil(canvas.getBoundingClientRect().width / canvas.clientWidth - 0.05),
      1,
      3,
    );
    const size = [canvas.clientWidth, canvas.clientHeight];
    const pixels = size.map((side) => Math.round(side * zoom * devicePixelRatio));
    const inputs = ["frame", "split", "tool", "brush", "exposure"].map((name) => this.part(name).value);
    const brush = inputs[2] !== "look" && this.cursor;
    const pictures = [
      film ? [film.video.src, film.revision, host.get("time")] : frames[0]?.image.src,
      this.notice,
      painting.revision,
      frames[0] && renderer()?.restorations,
    ];
    const state = JSON.stringify([
      this.camera(),
      this.viewExtent(),
      host.aims(),
      pixels,
      inputs,
      brush,
      pictures,
    ]);
    if (state === this.drawn) return;
    this.drawn = state;
    [canvas.width, canvas.height] = pixels;
    this.label();
    if (!this.notice) this.draw(brush);
    host.drawn?.();
  }

  label() {
    const camera = this.camera();
    const locked = this.painting.locked
      ? "These strokes can't be read. Update omnipano, or Clear."
      : "";
    this.part("notice").textContent = this.notice || locked;
    const angles = Object.entries(camera).filter(([name, angle]) => angle || name !== "roll");
    this.part("angles").value = angles.map(([name, it]) => `${name} ${it.toFixed(1)}°`).join("  ");
    this.part("roll").value = camera.roll;
    this.part("rolled").value = `${camera.roll.toFixed(1)}°`;
    const isLooking = this.part("tool").value === "look";
    this.part("crosshair").hidden = !(this.host.aims() && isLooking && !this.notice && !this.isFlat());
    this.part("angles").hidden = this.part("tools").hidden = this.isFlat();
    this.part("light").hidden = !this.frames.some((frame) => frame.highlights);
    this.part("stops").value = `${this.part("exposure").value} stops`;
    this.labelPlayback();
    this.part("compare").hidden = this.part("sides").hidden = !this.before.length;
    this.part("sides").style.left = `${this.part("split").value}%`;
    this.part("paint").hidden = isLooking;
  }

  labelPlayback() {
    const film = this.film();
    this.part("batch").hidden = !film && this.frames.length < 2;
    this.part("frame").hidden = Boolean(film);
    this.part("time").hidden = !film;
    this.part("play").textContent = (film ?? this).playing ? "Pause" : "Play";
    if (!film) {
      this.part("count").value = `${this.part("frame").valueAsNumber + 1} / ${this.frames.length}`;
      return;
    }
    const time = Math.min(film.playing ? film.time : Number(this.host.get("time")), film.seconds);
    this.part("time").value = time;
    this.part("count").value = `${time.toFixed(2)} / ${film.seconds.toFixed(2)} s`;
  }

  draw(brush) {
    const { canvas, painting } = this;
    const index = this.part("frame").valueAsNumber;
    const before = this.before[Math.min(index, this.before.length - 1)];
    const split = before ? this.part("split").value / 50 - 1 : -1;
    const extent = this.extent();
    const after = this.frames[index];
    const pen = canvas.getContext("2d");
    const [x, y] = [canvas.width / 2, canvas.height / 2];
    if (after.flat) {
      const { width, height } = after.image;
      const half = Math.min(x / width, y / height);
      pen.imageSmoothingQuality = "high";
      pen.drawImage(after.image, x - half * width, y - half * height, 2 * half * width, 2 * half * height);
      return;
    }
    const gain = after.highlights ? 2 ** this.part("exposure").value : 1;
    renderer().draw(canvas, { camera: this.camera(), extent, after, before, split, painting, gain });
    if (this.host.aims()) {
      const [across, down] = this.viewExtent().map((half) => (half / extent[0]) * x);
      pen.fillStyle = "#0009";
      pen.rect(0, 0, 2 * x, 2 * y);
      pen.rect(x - across, y - down, 2 * across, 2 * down);
      pen.fill("evenodd");
    }
    pen.fillStyle = pen.strokeStyle = "white";
    if (before) pen.fillRect(x + split * x - 0.5, 0, 1, 2 * y);
    if (brush) {
      const radius = (Math.tan(radians(this.brushRadius())) / extent[0]) * x;
      pen.beginPath();
      pen.arc(x + brush[0] * x, y - brush[1] * y, radius, 0, 2 * Math.PI);
      pen.stroke();
    }
  }
}
