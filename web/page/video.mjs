// A video with its sound, whose frames go straight to the GPU.
const HAS_FRAME = 2; // of an element's readyState
const ON_DISK =
  "This video is too large to lie inside the page, and browsers show it only from a web server. " +
  "Put both files on one.";
const UNPLAYABLE =
  "The video didn't load. Its file may be missing, or this browser can't play it. Most can play H.264.";

export class Video {
  eyes = [];
  revision = 0;
  element = Object.assign(document.createElement("video"), { loop: true, playsInline: true, preload: "auto" });

  constructor(room, player) {
    Object.assign(this, { room, player });
  }

  async open() {
    const { element, player } = this;
    const { url } = this.room.video;
    const isInside = url.startsWith("data:");
    if (!isInside && location.protocol === "file:") throw new Error(ON_DISK);
    element.src = isInside ? URL.createObjectURL(await (await fetch(url)).blob()) : url;
    await new Promise((resolve, reject) => {
      element.onloadedmetadata = resolve;
      element.onerror = () => reject(new Error(UNPLAYABLE));
    });
    const most = player.renderer.gl.capabilities.maxTextureSize;
    if (!element.videoWidth) throw new Error(UNPLAYABLE);
    if (Math.max(element.videoWidth, element.videoHeight) > most)
      throw new Error(`This device shows videos of up to ${most} pixels a side, and this one is larger.`);
    this.connectButtons();
  }

  connectButtons() {
    const { element, player } = this;
    const [play, time] = [player.part("play"), player.part("time")];
    player.part("playback").hidden = false;
    time.max = element.duration;
    time.oninput = () => (element.currentTime = time.valueAsNumber);
    play.onclick = () => this.toggle();
    element.ontimeupdate = () => (time.value = element.currentTime);
    element.onplay = element.onpause = () => (play.textContent = element.paused ? "Play" : "Pause");
    element.onseeked = () => (this.shownTime = null);
    element.onerror = () => player.say(UNPLAYABLE);
  }

  toggle() {
    if (this.element.paused) this.element.play().catch(() => {}); // which a quick pause interrupts
    else this.element.pause();
  }

  /** Take the newest frame. */
  update() {
    const { element: image, room } = this;
    if (image.readyState < HAS_FRAME || image.currentTime === this.shownTime) return;
    this.shownTime = image.currentTime;
    this.revision += 1;
    this.eyes = room.video.cells.map((cell) => ({ image, cell, coverage: room.coverage, revision: this.revision }));
  }

  close() {
    this.element.pause();
    this.player.renderer.release(this.element);
  }
}
