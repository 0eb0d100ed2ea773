"""A panorama as one web page that needs no server or network."""

import base64
from typing import Any

from torch import Tensor

from ..frames.frame import Frame
from ..frames.metadata import OpeningView
from ..geometry import Equirect, resample
from .eight_bit import encode, to_pillow
from .gpano import Crop
from .player import player_page
from .writing import known_crop

SCREEN_WIDTH = 8192  # what phones and browsers can be trusted to show
SCREEN_QUALITY = 92


def limit_width(panorama: Tensor, widest: int) -> Tensor:
    """Panoramas (B, C, H, W), reduced if they are wider than `widest`."""
    if panorama.shape[-1] <= widest:
        return panorama
    return resample(panorama, Equirect.of(panorama), Equirect(widest, widest // 2))


def screen_jpeg(
    panorama: Tensor, widest: int = SCREEN_WIDTH, quality: int = SCREEN_QUALITY
) -> bytes:
    """An sRGB panorama (1, 3, H, W) as a JPEG with no tags, no wider than `widest`."""
    return encode(to_pillow(limit_width(panorama, widest)[0]), "JPEG", quality=quality)


def data_url(content: bytes, kind: str = "image/jpeg") -> str:
    """A file as a URL that holds it."""
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def make_page(title: str, sphere: Frame) -> str:
    """A page of a sphere whose values lie in 0..1. It holds no workflow, tags or location."""
    eyes = sphere.flattened().display_values().split(1)
    width = min(sphere.size[0], SCREEN_WIDTH)
    level = {"width": width, "eyes": [data_url(screen_jpeg(eye)) for eye in eyes]}
    room = {"title": title, "levels": [level], **framing_of(sphere)}
    return player_page({"title": title, "rooms": [room]})


def framing_of(sphere: Frame) -> dict[str, Any]:
    """The `framing` of a sphere, by its own opening view and missing parts."""
    return framing(_view_unless_missing(sphere), known_crop(sphere))


def framing(view: OpeningView | None, crop: Crop) -> dict[str, Any]:
    """A room's opening `view`, and the `coverage` that it can't be turned away from, if any.

    That is a rectangle's left, top, width and height, in shares of the whole sphere's picture.
    """
    left, width = crop.left / crop.full_width, crop.width / crop.full_width
    top, height = crop.top / crop.full_height, crop.height / crop.full_height
    middle = OpeningView(360 * (left + width / 2) - 180, 0)
    coverage = None if width == height == 1 else [left, top, width, height]
    return {"view": view_fields(view or middle), "coverage": coverage}


def view_fields(view: OpeningView) -> dict[str, float]:
    """The angles of a view that are known, by name."""
    return {name: angle for name, angle in view._asdict().items() if angle is not None}


def _view_unless_missing(frame: Frame) -> OpeningView | None:
    """The opening view, unless it looks at nothing, as a Cardboard photo's does."""
    view, (width, height) = frame.metadata.view, frame.size
    if view is None or frame.missing is None:
        return view
    row = int((90 - view.pitch) / 180 * (height - 1))
    column = int((view.yaw + 180) / 360 * width) % width
    return view if frame.missing[0, 0, row, column] < 1 else None
