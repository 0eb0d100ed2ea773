"""A panorama as one web page that needs no server or network."""

import base64
import html
import json
from pathlib import Path

from torch import Tensor

from ..frames.metadata import OpeningView
from ..geometry import Equirect, resample
from .eight_bit import encode, to_pillow
from .gpano import Crop

VENDOR = Path(__file__).parents[2] / "web" / "vendor"
SCREEN_WIDTH = 8192  # what phones and browsers can be trusted to show
PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<!-- Pannellum
{licence}-->
<style>{style} html, body, #sphere {{ height: 100%; margin: 0 }}</style>
<div id="sphere"></div>
<script>{script}</script>
<script>window.viewer = pannellum.viewer("sphere", {options})</script>
</html>
"""


def screen_jpeg(panorama: Tensor, widest: int = SCREEN_WIDTH) -> bytes:
    """An sRGB panorama (1, 3, H, W) as a JPEG for viewing, no wider than `widest`."""
    if panorama.shape[-1] > widest:
        panorama = resample(panorama, Equirect.of(panorama), Equirect(widest, widest // 2))
    return encode(to_pillow(panorama[0]), "JPEG", quality=92)


def make_page(title: str, panorama: Tensor, view: OpeningView | None, crop: Crop) -> str:
    """A page that opens on `view`, and can't be turned away from the `crop` that is known.

    It holds the picture alone: no workflow, tags or location.
    """
    degrees = 360 / crop.full_width
    centred_left = (crop.full_width - crop.width) // 2  # Pannellum's limits can't span the seam.
    shift = centred_left - crop.left
    jpeg = screen_jpeg(panorama.roll(shift, -1) if shift else panorama)
    view = view or OpeningView(-shift * degrees, 0)
    fov = view.fov or 100
    options = {
        "panorama": "data:image/jpeg;base64," + base64.b64encode(jpeg).decode(),
        "autoLoad": True,
        "yaw": (view.yaw + shift * degrees + 180) % 360 - 180,
        "pitch": view.pitch,
        "roll": -view.roll,
        "hfov": fov,
        "minHfov": min(30, fov),
        "maxHfov": max(120, fov),
    }
    if crop.width < crop.full_width:
        options |= {"minYaw": -crop.width * degrees / 2, "maxYaw": crop.width * degrees / 2}
    if crop.height < crop.full_height:
        top = 90 - crop.top * degrees
        options |= {"maxPitch": top, "minPitch": top - crop.height * degrees}
    options["avoidShowingBackground"] = crop.width < crop.full_width or crop.top > 0
    licence, style, script = (
        (VENDOR / f"pannellum.{ending}").read_text(encoding="utf-8")
        for ending in ("LICENSE", "css", "mjs")
    )
    parts = {"licence": licence, "style": style, "script": script, "options": json.dumps(options)}
    return PAGE.format(title=html.escape(title), **parts)
