"""Draw each template's thumbnail, and the manual's screenshots, in the real canvas.

A template that needs no large model shows its result. Any other shows its graph, and says so.
The name `rooms` draws the sheet of rendered rooms.
Run it with the Python in .cache/venv.
"""

import io
import json
import math
import sys
import tempfile
import textwrap
from pathlib import Path

import torch
from PIL import Image, ImageDraw, ImageFont, ImageOps
from playwright.sync_api import Page, sync_playwright

from harness.environment import ROOT
from harness.server import serve
from omnipano.omni_core.rooms.drawing import draw_room
from omnipano.omni_core.rooms.rendering import render
from omnipano.sphere_core.geometry import Equirect, Perspective
from omnipano.sphere_core.runtime.memory import to_bytes
from templates import SHELF

sys.path.append(str(ROOT / "tests"))
from support.canvas import launch, open_canvas, run, wait_for_pictures

SIDE = 400
ROOMS = [f"interior_0_{index:05}" for index in range(4)]
RUN = ("edit_one_view", "any_nodes_on_the_sphere", "view_and_export", "make_an_hdri", "fly_through")
RUN += ("finish_a_tour", "cover_the_tripod", "convert_a_skybox")
STARTERS = ("text_to_360", "outpaint", "remove_object", "asig_text_to_sphere")
IN_THE_MANUAL = ("finish_a_tour", "make_an_hdri", "edit_one_view", "z_image_text_to_360")
IN_THE_MANUAL += (
    "photo_to_360_green_canvas",
    "remove_with_klein",
    "upscale_2k_to_8k",
    "omni_train",
)
# Clear of the canvas's toasts, and with no red mark for the models that are missing.
FIT = """() => { const boxes = app.graph.nodes.map((node) => node.boundingRect);
  const [right, bottom] = [0, 1].map((k) => Math.max(...boxes.map((box) => box[k] + box[k + 2])));
  const scale = Math.min(1, 1490 / right, 780 / bottom);
  Object.assign(app.canvas.ds, { scale, offset: [70 / scale, 280 / scale] });
  for (const node of app.graph.nodes) node.has_errors = false;
  app.canvas.min_font_size_for_lod = 0;
  app.canvas.setDirty(true, true);
  return { x: 60, y: 270, width: right * scale + 34, height: bottom * scale + 34 } }"""


def labelled(picture: Image.Image, title: str, label: str) -> Image.Image:
    draw = ImageDraw.Draw(picture)
    lines, font = textwrap.fill(title, 28), ImageFont.load_default(25)
    draw.text((SIDE / 2, 50), lines, "white", font, "mm", align="center")
    draw.text((SIDE / 2, SIDE - 30), label, "silver", ImageFont.load_default(19), "mm")
    return picture


def screenshot(page: Page) -> Image.Image:
    wait_for_pictures(page, "Run the workflow")
    clip = page.evaluate(FIT)
    page.wait_for_timeout(700)
    return Image.open(io.BytesIO(page.screenshot(clip=clip))).convert("RGB")


def draw(page: Page, server, name: str) -> None:
    file = ROOT / "workflows" / f"{SHELF[name]}.json"
    page.evaluate("async (w) => { await app.loadGraphData(w) }", json.loads(file.read_bytes()))
    if name in (*RUN, *STARTERS):
        outputs = server.wait(run(page)).values()
        frame = [each["panoramas"][0] for each in outputs if "panoramas" in each][-1]
        route = "/view?filename={filename}&subfolder={subfolder}&type={type}".format(**frame)
        picture = Image.open(io.BytesIO(server.read(route))).convert("RGB")
        picture = ImageOps.pad(picture, (SIDE, SIDE), color="#222")
        label = "From a tiny starter model" if name in STARTERS else "From the bundled example"
        for queued in (prompt for each in outputs for prompt in each.get("queued", ())):
            server.wait(queued)
    else:
        picture = ImageOps.pad(screenshot(page), (SIDE, SIDE), color="#222")
        label = "The graph, not a result"
    title = SHELF[name].partition(" - ")[2]
    labelled(picture, title, label).save(file.with_name(f"{SHELF[name]}.jpg"), quality=80)
    if name in IN_THE_MANUAL:
        screenshot(page).save(ROOT / "docs" / "pictures" / f"{name}.jpg", quality=82)


def rooms_sheet(width: int) -> Image.Image:
    """Four rendered rooms, each as a panorama beside a view of its main piece of furniture."""
    rows = []
    for room in map(draw_room, ROOMS):
        main = next(piece for piece in room.pieces if piece.label != "curtain")
        yaw = math.degrees(math.atan2(*main.space.centre()))
        view = Perspective(width * 3 // 4, width // 2, 90, yaw=yaw, pitch=-12)
        rows.append(
            torch.cat([render([room], each)[0] for each in (Equirect.at_width(width), view)], 2)
        )
    return Image.fromarray(to_bytes(torch.cat(rows, 1)).permute(1, 2, 0).numpy())


def main() -> None:
    names = sys.argv[1:] or [*SHELF, "rooms"]
    if "rooms" in names:
        names.remove("rooms")
        rooms_sheet(640).save(ROOT / "docs" / "pictures" / "rooms.jpg", quality=85)
    if not names:
        return
    with (
        tempfile.TemporaryDirectory() as base,
        serve(Path(base), Path(base, "output"), options=["--bf16-vae"]) as server,
        sync_playwright() as playwright,
        open_canvas(launch(playwright), server, size=(1600, 1150)) as page,
    ):
        for name in names:
            draw(page, server, name)


if __name__ == "__main__":
    main()
