// The pack's conventions: x right, y up, z forward; degrees; +yaw right, +pitch up, +roll clockwise.

export const USUAL_VIEW = { yaw: 0, pitch: 0, roll: 0, fov: 100 };

export const radians = (degrees) => (degrees * Math.PI) / 180;
export const degrees = (angle) => (angle * 180) / Math.PI;
export const clamp = (value, low, high) => Math.min(high, Math.max(low, value));
export const wrap = (yaw) => yaw - 360 * Math.round(yaw / 360);
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
export const cross = (a, b) => [1, 2, 0].map((k) => a[k] * b[(k + 1) % 3] - a[(k + 1) % 3] * b[k]);
export const mix = (a, s, b, t) => a.map((value, k) => value * s + b[k] * t);
export const unit = (a) => a.map((value) => value / (Math.hypot(...a) || 1));

export function direction(yaw, pitch) {
  const ring = Math.cos(radians(pitch));
  return [ring * Math.sin(radians(yaw)), Math.sin(radians(pitch)), ring * Math.cos(radians(yaw))];
}

export const anglesOf = ([x, y, z]) =>
  [Math.atan2(x, z), Math.atan2(y, Math.hypot(x, z))].map(degrees);

/** A camera's right, up and forward vectors. */
export function cameraAxes({ yaw, pitch, roll }) {
  const [right, up] = [direction(yaw + 90, 0), direction(yaw, pitch + 90)];
  const [sine, cosine] = [Math.sin(radians(roll)), Math.cos(radians(roll))];
  return [mix(right, cosine, up, -sine), mix(right, sine, up, cosine), direction(yaw, pitch)];
}

/** The direction through (x, y) on the camera's plane z = 1. */
export function rayThrough(camera, x, y) {
  const [right, up, forward] = cameraAxes(camera);
  return unit(mix(mix(right, x, up, y), 1, forward, 1));
}

/** Where a direction shows, from -1 to 1 across a view of that `extent`. Behind it, this is null. */
export function project(camera, extent, ray) {
  const [x, y, z] = cameraAxes(camera).map((axis) => dot(axis, ray));
  return z > 0 ? [x / z / extent[0], y / z / extent[1]] : null;
}
