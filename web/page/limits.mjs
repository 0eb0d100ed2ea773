// The size of a view, and how a partial panorama confines it.
import { clamp, degrees, radians, wrap } from "../viewer/sphere.mjs";

/** Half a view's size on the plane z = 1, for a `fov` across its longer side. */
export function extentOf(fov, shape) {
  const across = Math.tan(radians(fov) / 2) / Math.max(1, shape);
  return [across, across * shape];
}

/** A camera that looks at the `coverage`: a rectangle of the sphere's picture, in shares of it. */
export function withinLimits(camera, coverage, shape) {
  if (!coverage) return camera;
  const [left, top, width, height] = coverage;
  const [hasSides, hasTop, hasBottom] = [width < 1, top > 0, top + height < 1 - 1e-6];
  const spans = [hasSides ? 360 * width : 180, hasTop && hasBottom ? 180 * height : 180];
  const rightAngled = extentOf(90, shape);
  const widest = spans.map((span, k) => Math.tan(radians(Math.min(span, 179)) / 2) / rightAngled[k]);
  const fov = Math.min(camera.fov, 2 * degrees(Math.atan(Math.min(...widest))));
  const [aside, above] = extentOf(fov, shape).map((half) => degrees(Math.atan(half)));
  const highest = hasTop ? 90 - 180 * top - above : 90;
  const lowest = hasBottom ? 90 - 180 * (top + height) + above : -90;
  const pitch = clamp(clamp(camera.pitch, lowest, highest), -90, 90);
  const [centre, play] = [360 * (left + width / 2) - 180, 180 * width - aside];
  const yaw = hasSides ? wrap(centre + clamp(wrap(camera.yaw - centre), -play, play)) : camera.yaw;
  return { ...camera, yaw, pitch, fov };
}
