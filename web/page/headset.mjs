// The page in a WebXR headset: each eye's own picture, and links that are followed by pointing.
import * as three from "../vendor/three.mjs";
import { anglesOf, cameraAxes, dot, mix, wrap } from "../viewer/sphere.mjs";
import { newCursor, newSign, removeSign } from "./signs.mjs";

const MODE = "immersive-vr";
const INSECURE = "Browsers offer VR only over https, or on localhost. Put this page on an https server.";
const NO_WEBXR = "This browser has no WebXR. Open the page in a headset's own browser, such as the Quest's.";
const NO_HEADSET = "No headset was found. Connect one, or open the page in a headset's own browser.";
const SIGN_DISTANCE = 1.5; // metres: before most things in a stereo pair, and easy to focus on
const SIGN_RADIUS = 0.2; // metres, within which a ray chooses a sign
const CHOSEN_SCALE = 1.25;

/** WebXR's z points backwards, and the pack's forwards. This converts both ways. */
const flipped = ([x, y, z]) => [x, y, -z];
const column = (matrix, index) => Array.from(matrix.slice(4 * index, 4 * index + 3));
const forwardOf = (matrix) => column(matrix, 2).map((value) => -value);

export class Headset {
  session = null;
  scene = new three.Group();
  signs = []; // one for each link of the room
  cursors = []; // one for each controller or hand
  turn = null; // the panorama's yaw that lies straight ahead in the headset's space

  constructor(player) {
    this.player = player;
    this.xr = player.renderer.gl.xr;
    this.xr.setReferenceSpaceType("local");
    this.xr.setFoveation(0); // which would blur all but the middle of each lens
    this.xr.addEventListener("sessionend", () => this.leave());
    player.part("vr").onclick = () => (this.session ? this.session.end() : this.enter());
  }

  async enter() {
    const { player, xr } = this;
    if (!isSecureContext) return player.sayBriefly(INSECURE);
    if (!navigator.xr) return player.sayBriefly(NO_WEBXR);
    try {
      this.session = await navigator.xr.requestSession(MODE, { optionalFeatures: ["hand-tracking", "layers"] });
      this.session.addEventListener("select", (event) => this.select(event));
      this.session.addEventListener("squeeze", () => this.goToNextRoom());
      xr.enabled = true;
      await xr.setSession(this.session);
    } catch (error) {
      this.session?.end().catch(() => {});
      this.leave();
      return player.sayBriefly(error.name === "NotSupportedError" ? NO_HEADSET : `VR didn't start: ${error.message}`);
    }
    player.part("vr").textContent = "Exit VR";
    player.renderer.screen.onBeforeRender = (_renderer, _scene, camera) => this.setEye(camera);
    this.scene.add(player.renderer.screen);
    this.arrive();
  }

  leave() {
    const { screen } = this.player.renderer;
    this.session = null;
    this.xr.enabled = false;
    this.player.part("vr").textContent = "Enter VR";
    delete screen.onBeforeRender;
    screen.removeFromParent();
  }

  /** Put up a room's signs. Its opening view will lie wherever the head points next. */
  arrive() {
    const { player } = this;
    if (!this.session) return;
    this.turn = null;
    this.signs.forEach(removeSign);
    this.signs = (player.room?.links ?? []).map((link) => newSign(player.roomOf(link.to).title));
    for (const sign of this.signs) this.scene.add(sign);
  }

  draw(frame) {
    const { player } = this;
    const { renderer } = player;
    const pose = frame.getViewerPose(this.xr.getReferenceSpace());
    if (!pose || !renderer.screen.parent || !player.source.eyes.length) return;
    const [yaw, pitch] = anglesOf(flipped(forwardOf(pose.transform.matrix)));
    this.turn ??= player.camera.yaw - yaw;
    player.aim({ yaw: wrap(yaw + this.turn), pitch, roll: 0 });
    this.head = new three.Vector3(...column(pose.transform.matrix, 3));
    this.placeSigns();
    this.placeCursors(frame);
    renderer.gl.render(this.scene, renderer.camera);
  }

  /** Only an eye's rotation and lens count: the picture holds its parallax already. */
  setEye(camera) {
    const { renderer, source } = this.player;
    const index = this.xr.getCamera().cameras.indexOf(camera);
    const [pose, lens] = [camera.matrixWorld.elements, camera.projectionMatrix.elements];
    const [right, up, forward] = cameraAxes({ yaw: this.turn, pitch: 0, roll: 0 });
    const inPanorama = ([x, y, z]) => mix(mix(right, x, up, y), 1, forward, z);
    const axes = [column(pose, 0), column(pose, 1), forwardOf(pose)].map(flipped).map(inPanorama);
    renderer.setPicture({ after: source.eyes[index] ?? source.eyes[0] });
    renderer.setView(axes, [1 / lens[0], 1 / lens[5]], [lens[8] / lens[0], lens[9] / lens[5]]);
  }

  /** Signs move with the head, as the picture does, so each stays on its door. */
  placeSigns() {
    this.signs.forEach((sign, k) => {
      const { yaw, pitch } = this.player.room.links[k];
      const [, , ray] = cameraAxes({ yaw: yaw - this.turn, pitch, roll: 0 });
      sign.position.set(...flipped(ray)).multiplyScalar(SIGN_DISTANCE).add(this.head);
      sign.lookAt(this.head);
      sign.scale.setScalar(1);
    });
  }

  placeCursors(frame) {
    const sources = this.signs.length ? [...this.session.inputSources] : [];
    const points = sources.map((source) => this.pointOf(frame, source)).filter(Boolean);
    while (this.cursors.length < points.length) this.cursors.push(newCursor());
    this.cursors.forEach((cursor, k) => {
      if (!points[k]) return cursor.removeFromParent();
      this.scene.add(cursor);
      cursor.position.copy(points[k]);
      cursor.lookAt(this.head);
      this.signAt(points[k])?.scale.setScalar(CHOSEN_SCALE);
    });
  }

  /** Where a controller's, a hand's or a gaze's ray meets the sphere on which the signs stand. */
  pointOf(frame, source) {
    const matrix = frame.getPose(source.targetRaySpace, this.xr.getReferenceSpace())?.transform.matrix;
    if (!matrix || !this.head) return null;
    const [start, ray] = [mix(column(matrix, 3), 1, this.head.toArray(), -1), forwardOf(matrix)];
    const along = dot(start, ray);
    const length = Math.sqrt(along ** 2 - dot(start, start) + SIGN_DISTANCE ** 2) - along;
    return length > 0 ? new three.Vector3(...mix(start, 1, ray, length)).add(this.head) : null;
  }

  /** The nearest sign, if it is near enough. */
  signAt(point) {
    const gap = (sign) => sign.position.distanceTo(point);
    return this.signs.filter((sign) => gap(sign) < SIGN_RADIUS).sort((a, b) => gap(a) - gap(b))[0];
  }

  select({ frame, inputSource }) {
    const { player } = this;
    const point = this.pointOf(frame, inputSource);
    const sign = point && this.signAt(point);
    if (sign) player.follow(player.room.links[this.signs.indexOf(sign)]);
    else player.source?.toggle?.();
  }

  /** The list of rooms is not in the headset, and a room may have no link. */
  goToNextRoom() {
    const { rooms, room } = this.player;
    if (rooms.length > 1) this.player.go(rooms[(rooms.indexOf(room) + 1) % rooms.length].id);
  }
}
