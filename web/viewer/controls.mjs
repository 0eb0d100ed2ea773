// The viewer's buttons and pointer handling.
import { dragged, isClick, spotOf, wheelFactor } from "./gestures.mjs";
import { clamp, rayThrough } from "./sphere.mjs";
import { COLOURS } from "./strokes.mjs";

export const LAYOUT = `
  <div class="stage"><canvas></canvas><p class="notice">Loading…</p><output class="angles"></output>
    <span class="sides" hidden>before | after</span><div class="grid" hidden></div>
    <div class="crosshair" hidden></div><input name="keys" readonly tabindex="-1" aria-hidden="true"></div>
  <label class="bar compare" hidden>Compare
    <input name="split" type="range" min="0" max="100" value="50"></label>
  <label class="bar light" hidden>Exposure
    <input name="exposure" type="range" min="-12" max="4" step="0.5" value="0">
    <output class="stops"></output></label>
  <div class="bar batch" hidden><button name="play">Play</button>
    <input name="frame" type="range" min="0" value="0" aria-label="Picture of the batch">
    <input name="time" type="range" min="0" step="0.01" value="0" aria-label="Second of the video" hidden>
    <output class="count"></output></div>
  <div class="bar tools">
    <button name="front">Front</button><button name="seam">Seam</button>
    <button name="zenith">Zenith</button><button name="nadir">Nadir</button>
    <button name="lines" title="A grid, to level by eye">Grid</button>
    <select name="tool" title="What a drag does. The right button always looks around.">
      <option value="look">Look</option>
      ${COLOURS.map((colour) => `<option value="${colour}">Paint ${colour}</option>`).join("")}
      <option value="erase">Erase</option></select>
    <button name="full">Full screen</button></div>
  <label class="bar rolling" hidden>Roll
    <input name="roll" type="range" min="-20" max="20" step="0.1" value="0">
    <output class="rolled"></output></label>
  <div class="bar paint" hidden>
    <label class="bar">Brush <input name="brush" type="range" min="1" max="40" value="8"></label>
    <button name="undo">Undo</button><button name="clear">Clear</button></div>`;

const AIMS = {
  front: { yaw: 0, pitch: 0, roll: 0 },
  seam: { yaw: 180, pitch: 0 },
  zenith: { yaw: 0, pitch: 90 },
  nadir: { yaw: 0, pitch: -90 },
};

export function connect(viewer) {
  const { element, canvas, host, painting } = viewer;
  const on = (name, action) => viewer.part(name).addEventListener("click", action);
  for (const [name, angles] of Object.entries(AIMS)) {
    on(name, () => (viewer.aim(angles), host.commit()));
  }
  on("play", () => viewer.togglePlayback());
  on("undo", () => viewer.undo());
  on("clear", () => (painting.load(""), viewer.saveStrokes()));
  on("paint", ({ target }) => target.matches("button") && viewer.part("keys").focus({ preventScroll: true }));
  on("lines", () => viewer.toggleGrid());
  const time = viewer.part("time");
  time.addEventListener("input", () => viewer.setTime(time.valueAsNumber));
  time.addEventListener("change", () => host.commit());
  const roll = viewer.part("roll");
  roll.addEventListener("input", () => viewer.aim({ roll: roll.valueAsNumber }));
  roll.addEventListener("change", () => host.commit());
  // The canvas leaves Ctrl+Z to a text input. So while one has the focus, only a stroke is undone.
  viewer.part("keys").addEventListener("keydown", (event) => {
    const isUndo = event.key.toLowerCase() === "z" && (event.ctrlKey || event.metaKey) && !event.shiftKey;
    if (!isUndo) return;
    event.preventDefault();
    event.stopPropagation();
    viewer.undo();
  });
  on("full", () =>
    document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen(),
  );

  // Nodes 2.0 keeps the wheel for the graph, unless a marked element has the focus.
  element.dataset.captureWheel = "true";
  element.tabIndex = -1;
  canvas.addEventListener("pointerdown", (event) => drag(viewer, event));
  canvas.addEventListener("pointermove", (event) => (viewer.cursor = spotOf(canvas, event)));
  canvas.addEventListener("pointerleave", () => (viewer.cursor = null));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());
  canvas.addEventListener("wheel", (event) => zoom(viewer, event), { passive: false });
  for (const name of [
    "pointerdown",
    "pointerup",
    "mousedown",
    "dblclick",
    "contextmenu",
    "wheel",
  ]) {
    element.addEventListener(name, (event) => event.stopPropagation());
  }
}

function zoom(viewer, event) {
  event.preventDefault();
  const factor = wheelFactor(event);
  // A trackpad's steps are smaller than the widget's, so they add up here.
  const { fov } = viewer.camera();
  viewer.exactFov = clamp((Math.abs(viewer.exactFov - fov) < 0.06 ? viewer.exactFov : fov) * factor, 1, 170);
  viewer.aim({ fov: viewer.exactFov });
  clearTimeout(viewer.zooming);
  viewer.zooming = setTimeout(() => viewer.host.commit(), 400);
}

function drag(viewer, down) {
  const { canvas, painting } = viewer;
  const tool = viewer.part("tool").value;
  const paints = tool !== "look" && down.button === 0 && !down.shiftKey;
  if (!viewer.frames.length || viewer.isFlat() || (paints && painting.locked)) return;
  const [camera, extent] = [viewer.camera(), viewer.extent()];
  const onPlane = (event) => spotOf(canvas, event).map((value, k) => value * extent[k]);
  const start = onPlane(down);

  let hasMoved = false;
  const look = (event) => {
    hasMoved ||= !isClick(down, event);
    if (hasMoved || !viewer.host.pick) viewer.aim(dragged(camera, start, onPlane(event)));
    else if (event.type === "pointerup" && down.button === 0) viewer.host.pick(rayThrough(camera, ...start));
  };
  const paint = (event) =>
    painting.extend(rayThrough(viewer.camera(), ...onPlane(event)), event.type === "pointerup");

  if (paints) {
    const film = viewer.film();
    if (film?.playing) viewer.setTime(film.time);
    painting.begin(tool, viewer.brushRadius(), film ? Number(viewer.host.get("time")) : undefined);
    paint(down);
  }
  down.preventDefault();
  (tool === "look" ? viewer.element : viewer.part("keys")).focus({ preventScroll: true });
  canvas.setPointerCapture(down.pointerId);
  canvas.onpointermove = canvas.onpointerup = paints ? paint : look;
  canvas.onlostpointercapture = () => {
    canvas.onpointermove = canvas.onpointerup = null;
    if (paints) viewer.saveStrokes();
    else viewer.host.commit();
  };
}
