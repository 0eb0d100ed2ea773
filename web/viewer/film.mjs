// A video in the viewer. Each frame is copied to a canvas, which is then drawn as a picture is.
const WIDEST = 2048;

export class Film {
  revision = 0; // counts the frames that were copied
  image = document.createElement("canvas");

  static load(url, { seconds, flat }) {
    const video = Object.assign(document.createElement("video"), { muted: true, loop: true });
    return new Promise((resolve, reject) => {
      video.onloadeddata = () => resolve(new Film(video, seconds, flat));
      video.onerror = reject;
      video.src = url;
    });
  }

  constructor(video, seconds, flat) {
    Object.assign(this, { video, seconds, flat });
    const shrink = Math.max(1, video.videoWidth / WIDEST);
    this.image.width = Math.round(video.videoWidth / shrink);
    this.image.height = Math.round(video.videoHeight / shrink);
    video.onseeked = () => this.copy();
    this.seek(0);
  }

  get playing() {
    return !this.video.paused;
  }

  /** The second that it is on, or on its way to. */
  get time() {
    return this.playing ? this.video.currentTime : this.sought;
  }

  /** While it plays, take its newest frame. Else go to a time, one seek after another. */
  follow(time) {
    if (this.playing && this.video.currentTime !== this.copied) this.copy();
    if (!this.playing && time !== this.sought && !this.video.seeking) this.seek(time);
  }

  seek(time) {
    this.sought = time;
    this.video.currentTime = Math.min(time + 0.001, this.seconds - 0.001); // inside that frame
  }

  pause() {
    this.sought = this.time;
    this.video.pause();
  }

  copy() {
    const { image, video } = this;
    image.getContext("2d").drawImage(video, 0, 0, image.width, image.height);
    this.copied = video.currentTime;
    this.revision += 1;
  }
}
