// One WebGL context for every viewer, since a browser allows only about sixteen.
import * as three from "../vendor/three.mjs";
import { cameraAxes } from "./sphere.mjs";
import { HEIGHT, WIDTH } from "./strokes.mjs";

const STOPS = 16; // above white, in a frame's highlights
const TEXTURE_PIXELS = 80e6; // kept on the GPU, which the user's models need too

const vertexShader = `
  varying vec2 spot;
  void main() { spot = position.xy; gl_Position = vec4(spot, 0, 1); }`;

const fragmentShader = `
  uniform sampler2D after, before, afterHighlights, beforeHighlights, painted;
  uniform mat3 axes;
  uniform vec2 extent;
  uniform float split, paint, gain;
  uniform vec2 stops; // that the highlights of before and after span
  varying vec2 spot;

  vec3 exposed(vec3 colour, vec3 highlights) {
    vec3 light = gain * exp2(highlights) * sRGBTransferEOTF(vec4(colour, 1)).rgb;
    return sRGBTransferOETF(vec4(min(light, 1.0), 1)).rgb;
  }

  void main() {
    vec3 ray = axes * vec3(spot * extent, 1);
    vec2 uv = 0.5 + vec2(atan(ray.x, ray.z) / 6.2831853, -atan(ray.y, length(ray.xz)) / 3.1415927);
    // Longitude jumps by a whole turn at the seam, which must not choose a blurrier mipmap.
    vec2 dx = dFdx(uv), dy = dFdy(uv);
    dx.x -= round(dx.x);
    dy.x -= round(dy.x);
    // Nor may the crowding of columns at a pole blur the rows there.
    float crowding = max(0.1, sin(uv.y * 3.1415927));
    dx.x *= crowding;
    dy.x *= crowding;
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

class Renderer {
  textures = new Map(); // by the image or map that each holds, least recently used first

  constructor() {
    this.gl = new three.WebGLRenderer({ depth: false });
    const names = ["after", "before", "painted", "split", "paint", "gain"];
    names.push("afterHighlights", "beforeHighlights");
    this.uniforms = Object.fromEntries(names.map((name) => [name, { value: null }]));
    this.uniforms.axes = { value: new three.Matrix3() };
    this.uniforms.extent = { value: new three.Vector2() };
    this.uniforms.stops = { value: new three.Vector2() };
    const corners = new three.BufferAttribute(new Float32Array([-1, -1, 0, 3, -1, 0, -1, 3, 0]), 3);
    this.screen = new three.Mesh(
      new three.BufferGeometry().setAttribute("position", corners),
      new three.ShaderMaterial({ uniforms: this.uniforms, vertexShader, fragmentShader }),
    );
    this.screen.frustumCulled = false;
    this.restorations = 0;
    this.gl.domElement.addEventListener("webglcontextrestored", () => (this.restorations += 1));
  }

  /** Fill a 2D canvas. `split` is where `before` ends, from -1 at the left edge to 1. */
  draw(canvas, { camera, extent, after, before, split, painting, gain }) {
    const { gl, uniforms } = this;
    const [width, height] = [canvas.width, canvas.height];
    if (gl.domElement.width < width || gl.domElement.height < height) {
      gl.setSize(
        Math.max(width, gl.domElement.width),
        Math.max(height, gl.domElement.height),
        false,
      );
    }
    const sides = { before: before ?? after, after };
    for (const [name, { image, highlights, revision }] of Object.entries(sides)) {
      uniforms[name].value = this.texture(image, revision);
      uniforms[`${name}Highlights`].value = highlights && gain !== 1 ? this.texture(highlights) : null;
    }
    uniforms.stops.value.fromArray(Object.values(sides).map((it) => (it.highlights ? STOPS : 0)));
    uniforms.gain.value = gain;
    uniforms.painted.value = painting.map && this.texture(painting.map, painting.revision);
    uniforms.paint.value = painting.map ? 1 : 0;
    uniforms.split.value = split;
    uniforms.axes.value.fromArray(cameraAxes(camera).flat());
    uniforms.extent.value.fromArray(extent);
    gl.setViewport(0, gl.domElement.height - height, width, height);
    gl.render(this.screen, new three.Camera());
    canvas.getContext("2d").drawImage(gl.domElement, 0, 0, width, height, 0, 0, width, height);
    this.trim();
  }

  texture(source, revision = 0) {
    let texture = this.textures.get(source);
    if (!texture) {
      texture = ArrayBuffer.isView(source)
        ? new three.DataTexture(source, WIDTH, HEIGHT, three.RedFormat)
        : Object.assign(new three.Texture(source), { flipY: false });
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

/** The renderer, or null in a browser without WebGL 2. */
export function renderer() {
  if (shared === undefined) {
    try {
      shared = new Renderer();
    } catch {
      shared = null;
    }
  }
  return shared;
}
