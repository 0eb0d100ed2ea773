// Turns the view as the phone turns.
import { anglesOf, cameraAxes, degrees, dot, radians, wrap } from "../viewer/sphere.mjs";

const INSECURE = "Browsers give a page the phone's motion only over https.";
const REFUSED = "The browser gave no access to the phone's motion. Allow it in this site's settings.";
const SILENT = "This device reports no motion.";
const PATIENCE = 1500; // milliseconds, for a sensor's first reading

/** Turn a vector in the plane of two of its axes, from the first towards the second. */
function turned(vector, first, second, angle) {
  const [sine, cosine] = [Math.sin(radians(angle)), Math.cos(radians(angle))];
  const result = [...vector];
  result[first] = vector[first] * cosine - vector[second] * sine;
  result[second] = vector[first] * sine + vector[second] * cosine;
  return result;
}

/** The camera that looks out of a device's back. Its Euler angles are Z-X'-Y'', as the W3C's are. */
function cameraOf({ alpha, beta, gamma }, screenAngle) {
  const inWorld = (vector) => {
    const [east, north, up] = turned(turned(turned(vector, 2, 0, gamma), 1, 2, beta), 0, 1, alpha);
    return [east, up, north];
  };
  const [yaw, pitch] = anglesOf(inWorld([0, 0, -1]));
  const top = inWorld(turned([0, 1, 0], 1, 0, screenAngle));
  const [right, up] = cameraAxes({ yaw, pitch, roll: 0 });
  return { yaw, pitch, roll: degrees(Math.atan2(dot(top, right), dot(top, up))) };
}

export class Motion {
  last = null; // the phone's pose, while it is followed

  constructor(player) {
    this.player = player;
    this.button = player.part("motion");
    this.button.hidden = !matchMedia("(pointer: coarse)").matches;
    this.button.onclick = () => (this.last ? this.stop() : this.start());
    // Where readings come unasked, it follows from the start. iOS sends none until it is asked.
    this.isWanted = !this.button.hidden && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    addEventListener("deviceorientation", (event) => this.follow(event));
  }

  async start() {
    const { player } = this;
    if (!isSecureContext) return player.sayBriefly(INSECURE);
    const answer = await window.DeviceOrientationEvent?.requestPermission?.().catch(() => "denied");
    if (answer === "denied") return player.sayBriefly(REFUSED);
    this.isWanted = true;
    setTimeout(() => this.isWanted && !this.last && player.sayBriefly(SILENT), PATIENCE);
  }

  stop() {
    Object.assign(this, { isWanted: false, last: null });
    this.button.setAttribute("aria-pressed", false);
    this.player.aim({ roll: 0 });
  }

  /** Only the change of heading counts, so that a room opens on its view and a drag still turns it. */
  follow(event) {
    if (!this.isWanted || event.alpha === null) return;
    const pose = cameraOf(event, screen.orientation?.angle ?? 0);
    const turn = pose.yaw - (this.last ?? pose).yaw;
    if (!this.last) this.button.setAttribute("aria-pressed", true);
    this.last = pose;
    this.player.aim({ ...pose, yaw: wrap(this.player.camera.yaw + turn) });
  }
}
