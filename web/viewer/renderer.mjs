// Draws a view of a panorama, for the canvas's nodes and for published pages.
import * as three from "../vendor/three.mjs";
import { cameraAxes } from "./sphere.mjs";
import { HEIGHT, WIDTH } from "./strokes.mjs";

const STOPS = 16; // above white, in a frame's highlights
const TEXTURE_PIXELS = 80e6; // kept on the GPU, which the user's models need too
const WHOLE = [0, 0, 1, 1]; // a rectangle's left, top, width and height

const vertexShader = `
  varying vec2 spot;
  void main() { spot = position.xy; gl_Position = vec4(spot, 0, 1); }`;

const fragmentShader = `
  uniform sampler2D after, before, afterHighlights, beforeHighlights, painted;
  uniform mat3 axes;
  uniform vec2 extent, shift; // of the view, on the plane z = 1
  uniform vec4 coverage, cell; // the part of the sphere that is known, and where the texture has it
  uniform float split, paint, gain;
  uniform vec2 stops; // that the highlights of before and after span
  varying vec2 spot;

  vec3 exposed(vec3 colour, vec3 highlights) {
    vec3 light = gain * exp2(highlights) * sRGBTransferEOTF(vec4(colour, 1)).rgb;
    return sRGBTransferOETF(vec4(min(light, 1.0), 1)).rgb;
  }

  void main() {
    vec3 ray = axes * vec3(spot * extent + shift, 1);
    vec2 uv = 0.5 + vec2(atan(ray.x, ray.z) / 6.2831853, -atan(ray.y, length(ray.xz)) / 3.1415927);
    // Longitude jumps by a whole turn at the seam, which must not choose a blurrier mipmap.
    vec2 dx = dFdx(uv), dy = dFdy(uv);
    dx.x -= round(dx.x);
    dy.x -= round(dy.x);
    // Nor may the crowding of columns at a pole blur the rows there.
    float crowding = max(0.1, sin(uv.y * 3.1415927));
    dx.x *= crowding;
    dy.x *= crowding;
    vec2 known = (uv - coverage.xy) / coverage.zw;
    if (any(greaterThan(abs(known - 0.5), vec2(0.50001)))) {
      gl_FragColor = vec4(0, 0, 0, 1);
      return;
    }
    // Half a texel keeps one eye's pole out of the other's.
    float margin = 0.5 / float(textureSize(after, 0).y);
    uv = cell.xy + known * cell.zw;
    uv.y = clamp(uv.y, cell.y + margin, cell.y + cell.w - margin);
    vec3 colour = (spot.x < split ? textureGrad(before, uv, dx, dy) : textureGrad(after, uv, dx, dy)).rgb;
    if (gain != 1.0) {
      colour = exposed(colour, spot.x < split
        ? stops.x * textureGrad(beforeHighlights, uv, dx, dy).rgb
        : stops.y * textureGrad(afterHighlights, uv, dx, dy).rgb);
    }
    int bits = int(textureLod(painted, uv, 0.0).r * 255.0 * paint + 0.5);
    vec3 tint = vec3(bits & 1, (bits >> 1) & 1, (bits >> 2) & 1);
    gl_FragColor = vec4(bits > 0 ? mix(colour, tint, 0.5) : colour, 1);
  }`;

function newTexture(source) {
  if (ArrayBuffer.isView(source)) return new three.DataTexture(source, WIDTH, HEIGHT, three.RedFormat);
  const Texture = source instanceof HTMLVideoElement ? three.VideoTexture : three.Texture;
  return Object.assign(new Texture(source), { flipY: false });
}

export class Renderer {
  textures = new Map(); // by the image or map that each holds, least recently used first
  camera = new three.PerspectiveCamera(); // only a headset moves it

  constructor(options) {
    this.gl = new three.WebGLRenderer(options);
    const names = ["after", "before", "painted", "split", "paint", "gain"];
    names.push("afterHighlights", "beforeHighlights");
    this.uniforms = Object.fromEntries(names.map((name) => [name, { value: null }]));
    this.uniforms.axes = { value: new three.Matrix3() };
    for (const name of ["extent", "shift", "stops"]) this.uniforms[name] = { value: new three.Vector2() };
    for (const name of ["coverage", "cell"]) this.uniforms[name] = { value: new three.Vector4() };
    const corners = new three.BufferAttribute(new Float32Array([-1, -1, 0, 3, -1, 0, -1, 3, 0]), 3);
    const shader = { uniforms: this.uniforms, vertexShader, fragmentShader };
    this.screen = new three.Mesh(
      new three.BufferGeometry().setAttribute("position", corners),
      new three.ShaderMaterial({ ...shader, depthTest: false, depthWrite: false }),
    );
    this.screen.frustumCulled = false;
    this.restorations = 0;
    this.gl.domElement.addEventListener("webglcontextrestored", () => (this.restorations += 1));
  }

  /** Choose what is drawn. `split` is where `before` ends, from -1 at the left edge to 1. */
  setPicture({ after, before = after, split = -1, painting = {}, gain = 1 }) {
    const { uniforms } = this;
    const sides = { before, after };
    for (const [name, { image, highlights, revision }] of Object.entries(sides)) {
      uniforms[name].value = this.texture(image, revision);
      uniforms[`${name}Highlights`].value = highlights && gain !== 1 ? this.texture(highlights) : null;
    }
    uniforms.stops.value.fromArray(Object.values(sides).map((it) => (it.highlights ? STOPS : 0)));
    uniforms.coverage.value.fromArray(after.coverage ?? WHOLE);
    uniforms.cell.value.fromArray(after.cell ?? WHOLE);
    uniforms.gain.value = gain;
    uniforms.painted.value = painting.map ? this.texture(painting.map, painting.revision) : null;
    uniforms.paint.value = painting.map ? 1 : 0;
    uniforms.split.value = split;
  }

  /** Aim by a camera's right, up and forward `axes`. A headset's lens has its centre at a `shift`. */
  setView(axes, extent, shift = [0, 0]) {
    this.uniforms.axes.value.fromArray(axes.flat());
    this.uniforms.extent.value.fromArray(extent);
    this.uniforms.shift.value.fromArray(shift);
    this.screen.material.uniformsNeedUpdate = true;
  }

  /** Fill the WebGL canvas's viewport. */
  render({ camera, extent, ...picture }) {
    this.setPicture(picture);
    this.setView(cameraAxes(camera), extent);
    this.gl.render(this.screen, this.camera);
  }

  /** Fill a 2D canvas. */
  draw(canvas, view) {
    const { gl } = this;
    const [width, height] = [canvas.width, canvas.height];
    if (gl.domElement.width < width || gl.domElement.height < height) {
      gl.setSize(
        Math.max(width, gl.domElement.width),
        Math.max(height, gl.domElement.height),
        false,
      );
    }
    gl.setViewport(0, gl.domElement.height - height, width, height);
    this.render(view);
    canvas.getContext("2d").drawImage(gl.domElement, 0, 0, width, height, 0, 0, width, height);
    this.trim();
  }

  texture(source, revision = 0) {
    let texture = this.textures.get(source);
    if (!texture) {
      texture = newTexture(source);
      texture.wrapS = three.RepeatWrapping;
    }
    if (texture.userData.revision !== revision) texture.needsUpdate = true;
    texture.userData.revision = revision;
    this.textures.delete(source);
    this.textures.set(source, texture);
    return texture;
  }

  release(source) {
    this.textures.get(source)?.dispose();
    this.textures.delete(source);
  }

  trim() {
    const pixels = ({ image }) => image.width * image.height;
    let total = [...this.textures.values()].reduce((sum, texture) => sum + pixels(texture), 0);
    for (const [source, texture] of this.textures) {
      if (total <= TEXTURE_PIXELS) break;
      total -= pixels(texture);
      this.release(source);
    }
  }
}

let shared;

/** The nodes' one renderer, since a browser allows about sixteen. Without WebGL 2, it is null. */
export function renderer() {
  if (shared === undefined) {
    try {
      shared = new Renderer({ depth: false });
    } catch {
      shared = null;
    }
  }
  return shared;
}
