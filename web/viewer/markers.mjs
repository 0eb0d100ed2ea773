// The buttons that stand on a tour's links, in its page and in the node that edits it.
import { direction, project } from "./sphere.mjs";

/** A ring above a title. */
export function newMarker(title) {
  const marker = Object.assign(document.createElement("button"), { className: "omnipano-marker" });
  marker.append(Object.assign(document.createElement("span"), { textContent: title }));
  return marker;
}

/** Centre a marker on a link's direction, or hide it if that is out of view. */
export function placeMarker(marker, { yaw, pitch }, camera, extent) {
  const spot = project(camera, extent, direction(yaw, pitch));
  marker.hidden = !spot || spot.some((value) => Math.abs(value) > 1);
  if (marker.hidden) return;
  marker.style.left = `${50 + 50 * spot[0]}%`;
  marker.style.top = `${50 - 50 * spot[1]}%`;
}
