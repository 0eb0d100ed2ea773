// The page's fingers, mouse, keys and full-screen button.
import { dragged, spotOf, wheelFactor } from "../viewer/gestures.mjs";
import { clamp, wrap } from "../viewer/sphere.mjs";

const TURNS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": 1 / 1.1, "=": 1 / 1.1, "-": 1.1 };
const KEY_STEP = 0.05; // of the field of view

export function connectInput(player) {
  const { element, canvas } = player;
  connectPointers(player);
  const zoom = (event) => (event.preventDefault(), player.zoom(wheelFactor(event)));
  for (const target of [canvas, player.part("links")]) target.addEventListener("wheel", zoom, { passive: false });
  element.addEventListener("keydown", (event) => press(player, event));
  if (window === window.top) canvas.focus({ preventScroll: true, focusVisible: false });
  const full = player.part("full");
  full.hidden = !document.fullscreenEnabled;
  full.onclick = () => (document.fullscreenElement ? document.exitFullscreen() : element.requestFullscreen());
}

/** One pointer drags the picture, and two pinch it. */
function connectPointers(player) {
  const { canvas } = player;
  const pointers = new Map(); // the last event of each that is down
  const onPlane = (event) => spotOf(canvas, event).map((value, k) => value * player.extent()[k]);
  const gap = (a, b) => Math.max(1, Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY));
  canvas.onpointerdown = (event) => {
    if (event.button !== 0) return;
    pointers.set(event.pointerId, event);
    canvas.setPointerCapture(event.pointerId);
    player.part("rooms").open = false;
  };
  canvas.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const other = [...pointers.values()].find((it) => it !== last);
    pointers.set(event.pointerId, event);
    if (other) player.zoom(gap(last, other) / gap(event, other));
    else player.aim(dragged(player.camera, onPlane(last), onPlane(event)));
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => pointers.delete(event.pointerId);
}

function press(player, event) {
  const { key, target } = event;
  const isBrowsers = event.ctrlKey || event.metaKey || event.altKey || target.matches("input, nav *");
  if (isBrowsers) return;
  if (key in TURNS) {
    const { yaw, pitch, fov } = player.camera;
    const [right, up] = TURNS[key].map((sign) => sign * KEY_STEP * fov);
    player.aim({ yaw: wrap(yaw + right), pitch: clamp(pitch + up, -90, 90) });
  } else if (key in ZOOMS) {
    player.zoom(ZOOMS[key]);
  } else if (key === " " && target === player.canvas && player.source?.toggle) {
    player.source.toggle();
  } else {
    return;
  }
  event.preventDefault();
}
