// A room's picture. It opens at its smallest size, and sharpens as far as the view needs.
import { loadImage } from "../viewer/images.mjs";

const MISSING = "This room's picture didn't load. Check the connection, and that the whole site was copied.";
// With less memory than this, in gigabytes, a device stays at a width that takes 45 MB an eye.
const [AMPLE_MEMORY, MODEST_WIDTH] = [4, 4096];

/** WebGL refuses a picture from another file on the disk, but not one that a script holds. */
const levelInScript = (src) =>
  new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src, onerror: reject });
    script.onload = () => (script.remove(), resolve(script.level));
    document.head.append(script);
  });

export class Still {
  eyes = []; // the left one, and in a headset the right one too
  revision = 0;

  constructor(room, { renderer }) {
    Object.assign(this, { room, renderer });
    const isModest = navigator.deviceMemory < AMPLE_MEMORY;
    this.widest = Math.min(renderer.gl.capabilities.maxTextureSize, isModest ? MODEST_WIDTH : Infinity);
  }

  async open() {
    const { levels, script } = this.room;
    try {
      this.levels = script && location.protocol === "file:" ? [await levelInScript(script)] : levels;
      await this.load(this.levels[0], 1);
    } catch {
      throw new Error(MISSING);
    }
  }

  /** Both eyes change at once, or one would be sharper than the other. */
  async load(level, eyeCount) {
    this.isBusy = true; // A failure leaves it so, and the picture as it is.
    const kept = level === this.level ? this.eyes : [];
    const decoded = async (url) => {
      const image = await loadImage(url);
      await image.decode().catch(() => {}); // off the main thread, if the browser has the room
      return { image };
    };
    const eyes = await Promise.all(level.eyes.slice(0, eyeCount).map((url, k) => kept[k] ?? decoded(url)));
    if (this.isClosed) return;
    if (!kept.length) this.release();
    Object.assign(this, { level, eyes, isBusy: false, revision: this.revision + 1 });
  }

  /** Take the next step towards a `width` around the sphere, for so many eyes. */
  update(width, eyeCount) {
    const { level, levels } = this;
    const isOnShow = this.renderer.textures.has(this.eyes[0].image);
    if (this.isBusy || !isOnShow) return;
    const lacksAnEye = this.eyes.length < Math.min(eyeCount, level.eyes.length);
    const next = levels[levels.indexOf(level) + 1];
    const canSharpen = next && level.width < width && next.width <= this.widest;
    if (lacksAnEye || canSharpen) this.load(lacksAnEye ? level : next, eyeCount).catch(() => {});
  }

  release() {
    for (const { image } of this.eyes) this.renderer.release(image);
  }

  close() {
    this.isClosed = true;
    this.release();
  }
}
