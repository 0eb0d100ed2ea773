"""A panorama as one web page that needs no server or network."""

import base64
import html
import io
import json
from pathlib import Path

from torch import Tensor

from ..geometry import Equirect, Perspective, resample
from . import eight_bit
from .text import write_text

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
    file = io.BytesIO()
    eight_bit.write(file, "JPEG", panorama[0], {}, {}, 92)
    return file.getvalue()


def write_page(path: Path, panorama: Tensor, view: Perspective | None = None) -> None:
    """Write a page that opens on `view`. It holds the picture alone, and no workflow."""
    view = view or Perspective(1, 1, 100)
    options = {
        "panorama": "data:image/jpeg;base64," + base64.b64encode(screen_jpeg(panorama)).decode(),
        "autoLoad": True,
        "yaw": view.yaw,
        "pitch": view.pitch,
        "hfov": view.fov,
        "minHfov": min(30, view.fov),
        "maxHfov": max(120, view.fov),
    }
    licence, style, script = (
        (VENDOR / f"pannellum.{ending}").read_text(encoding="utf-8")
        for ending in ("LICENSE", "css", "mjs")
    )
    parts = {"licence": licence, "style": style, "script": script, "options": json.dumps(options)}
    write_text(path, PAGE.format(title=html.escape(path.stem), **parts))
