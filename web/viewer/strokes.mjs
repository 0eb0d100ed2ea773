// Painted strokes, and a small map of them for the screen. The node draws the real masks.
import { anglesOf, cross, degrees, direction, dot, mix, radians, unit } from "./sphere.mjs";

export const COLOURS = ["red", "green", "blue"];
export const [WIDTH, HEIGHT] = [2048, 1024];
const VERSION = 1;
const columns = Array.from({ length: WIDTH }, (_, k) =>
  direction(((k + 0.5) / WIDTH - 0.5) * 360, 0),
);

export class Painting {
  strokes = [];
  map = null; // a byte a pixel, with a bit for each colour
  revision = 0;
  locked = false; // the text is not ours to understand, so only Clear may replace it

  load(text) {
    try {
      const { version, strokes } = JSON.parse(text || `{"version":${VERSION},"strokes":[]}`);
      this.locked = version > VERSION;
      this.strokes = this.locked ? [] : strokes;
      this.redraw();
    } catch {
      Object.assign(this, { locked: true, strokes: [] });
      this.redraw();
    }
  }

  get text() {
    return this.strokes.length ? JSON.stringify({ version: VERSION, strokes: this.strokes }) : "";
  }

  /** Only a stroke on a video has a `time`. */
  begin(colour, radius, time) {
    this.strokes.push({ colour, radius: Number(radius.toFixed(2)), points: [], time });
  }

  /** Carry the last stroke on to a direction. Tiny moves wait, unless the stroke ends there. */
  extend(ray, last = false) {
    const stroke = this.strokes.at(-1);
    const from = stroke.points.length ? direction(...stroke.points.at(-1)) : null;
    if (from && dot(from, ray) > Math.cos(radians(last ? 0.02 : stroke.radius / 3))) return;
    stroke.points.push(anglesOf(ray).map((angle) => Number(angle.toFixed(2))));
    this.draw(stroke, stroke.points.length - 1);
  }

  redraw() {
    this.map = null;
    this.revision += 1;
    for (const stroke of this.strokes) stroke.points.forEach((_, k) => this.draw(stroke, k));
  }

  /** Fill all within the stroke's radius of the arc that leads to its point `index`. */
  draw({ colour, radius, points }, index) {
    const [start, end] = [Math.max(0, index - 1), index].map((k) => direction(...points[k]));
    const normal = unit(cross(start, end));
    const [pastStart, beforeEnd] = [cross(normal, start), cross(end, normal)];
    const [sine, cosine] = [Math.sin(radians(radius)), Math.cos(radians(radius))];
    const [yaw, pitch] = anglesOf(mix(start, 1, end, 1));
    const reach = radius + degrees(Math.acos(Math.min(1, dot(start, end)))) / 2;
    const overPole = Math.abs(pitch) + reach >= 90;
    const aside = overPole
      ? 180
      : degrees(Math.asin(Math.sin(radians(reach)) / Math.cos(radians(pitch))));
    const [left, right] = [-aside, aside].map((d) => Math.round(((yaw + d) / 360 + 1.5) * WIDTH));
    const [top, bottom] = [reach, -reach].map((d) =>
      Math.round((0.5 - (pitch + d) / 180) * HEIGHT),
    );
    const map = (this.map ??= new Uint8Array(WIDTH * HEIGHT));
    const bit = 1 << COLOURS.indexOf(colour);
    for (let row = Math.max(0, top); row < Math.min(HEIGHT, bottom); row++) {
      const [, y, ring] = direction(0, (0.5 - (row + 0.5) / HEIGHT) * 180);
      for (let k = left; k < right; k++) {
        const [x, , z] = columns[k % WIDTH];
        const ray = [x * ring, y, z * ring];
        const beside =
          Math.abs(dot(ray, normal)) < sine && dot(ray, pastStart) > 0 && dot(ray, beforeEnd) > 0;
        if (!beside && Math.max(dot(ray, start), dot(ray, end)) <= cosine) continue;
        const pixel = row * WIDTH + (k % WIDTH);
        map[pixel] = colour === "erase" ? 0 : map[pixel] | bit;
      }
    }
    this.revision += 1;
  }
}
