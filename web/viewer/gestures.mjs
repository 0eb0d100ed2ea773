// What a pointer and a wheel do to a camera.
import { clamp, degrees, radians, wrap } from "./sphere.mjs";

const CLICK_RADIUS = 4; // pixels
const WHEEL_LINE = 30; // pixels, for a wheel that counts lines
const WHEEL_LIMIT = 200; // pixels of one event
const WHEEL_SCALE = 1000; // pixels that widen the view by a factor of e

/** From -1 to 1 across the canvas, and upwards. The graph may be zoomed. */
export function spotOf(canvas, { clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [(2 * (clientX - left)) / width - 1, 1 - (2 * (clientY - top)) / height];
}

/** Whether a pointer is still where it went down. */
export const isClick = (down, event) =>
  Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) <= CLICK_RADIUS;

/** A camera's yaw and pitch after a drag between two points of its plane z = 1. */
export function dragged(camera, start, end) {
  const [x, y] = end.map((now, k) => degrees(Math.atan(start[k]) - Math.atan(now)));
  const [sine, cosine] = [Math.sin(radians(camera.roll)), Math.cos(radians(camera.roll))];
  const [yaw, pitch] = [camera.yaw + x * cosine + y * sine, camera.pitch + y * cosine - x * sine];
  return { yaw: wrap(yaw), pitch: clamp(pitch, -90, 90) };
}

/** By how much a wheel's event widens the view. */
export const wheelFactor = ({ deltaY, deltaMode }) =>
  Math.exp(clamp(deltaY * (deltaMode ? WHEEL_LINE : 1), -WHEEL_LIMIT, WHEEL_LIMIT) / WHEEL_SCALE);
