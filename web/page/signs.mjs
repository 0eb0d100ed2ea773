// What a headset shows of a link and of a pointer, since the page's own elements aren't there.
import * as three from "../vendor/three.mjs";

const PIXELS_A_METRE = 800;
const LONGEST_TITLE = 28; // letters

/** A plane that holds what `paint` draws about its centre. */
function newPlane(width, height, renderOrder, paint) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const pen = canvas.getContext("2d");
  pen.translate(width / 2, height / 2);
  paint(pen);
  const map = Object.assign(new three.CanvasTexture(canvas), { colorSpace: three.SRGBColorSpace });
  const material = new three.MeshBasicMaterial({ map, transparent: true, depthTest: false, depthWrite: false });
  const geometry = new three.PlaneGeometry(width / PIXELS_A_METRE, height / PIXELS_A_METRE);
  return Object.assign(new three.Mesh(geometry, material), { renderOrder });
}

function disc(pen, radius, fillStyle, strokeStyle, lineWidth) {
  Object.assign(pen, { fillStyle, strokeStyle, lineWidth });
  pen.beginPath();
  pen.arc(0, 0, radius, 0, 2 * Math.PI);
  pen.fill();
  pen.stroke();
}

/** A ring above a title, as on the page. */
export function newSign(title) {
  const letters = [...title];
  const text = letters.length > LONGEST_TITLE ? `${letters.slice(0, LONGEST_TITLE - 1).join("")}…` : title;
  return newPlane(768, 288, 1, (pen) => {
    disc(pen, 56, "#0007", "#fff", 8);
    disc(pen, 14, "#fff", "#fff", 1);
    Object.assign(pen, { font: "44px sans-serif", textAlign: "center", textBaseline: "middle" });
    const width = Math.min(720, pen.measureText(text).width);
    pen.fillStyle = "#000b";
    pen.fillRect(-width / 2 - 16, 74, width + 32, 64);
    pen.fillStyle = "#fff";
    pen.fillText(text, 0, 107, width);
  });
}

export const newCursor = () => newPlane(32, 32, 2, (pen) => disc(pen, 11, "#ffd54a", "#000", 4));

export function removeSign(sign) {
  sign.removeFromParent();
  for (const held of [sign.material.map, sign.material, sign.geometry]) held.dispose();
}
