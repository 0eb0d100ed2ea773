"""A panorama as one web page that needs no server or network."""

import base64
import html
import json
from pathlib import Path

from torch import Tensor

from ..geometry import Equirect, resample
from .eight_bit import encode, to_pillow
from .info import View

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


def make_page(title: str, panorama: Tensor, view: View | None = None) -> str:
    """A page that opens on `view`. It holds the picture alone: no workflow, tags or location."""
    view = view or View(0, 0)
    fov = view.fov or 100
    options = {
        "panorama": "data:image/jpeg;base64," + base64.b64encode(screen_jpeg(panorama)).decode(),
        "autoLoad": True,
        "yaw": view.yaw,
        "pitch": view.pitch,
        "hfov": fov,
        "minHfov": min(30, fov),
        "maxHfov": max(120, fov),
    }
    licence, style, script = (
        (VENDOR / f"pannellum.{ending}").read_text(encoding="utf-8")
        for ending in ("LICENSE", "css", "mjs")
    )
    parts = {"licence": licence, "style": style, "script": script, "options": json.dumps(options)}
    return PAGE.format(title=html.escape(title), **parts)
