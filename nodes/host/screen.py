"""Temporary pictures and videos for the canvas, which gets their names and fetches them itself."""

import math
import uuid
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import folder_paths
import torch
from comfy_api.latest import io, ui
from torch import Tensor

from ...sphere_core.files.atomic import write_files
from ...sphere_core.files.eight_bit import encode, to_pillow
from ...sphere_core.files.page import SCREEN_WIDTH, screen_jpeg, view_fields
from ...sphere_core.files.video.footage import Recording
from ...sphere_core.files.video.proxy import proxy_of
from ...sphere_core.filters.colour import exceeds_white
from ...sphere_core.filters.spatial import scale
from ...sphere_core.frames.metadata import OpeningView
from ...sphere_core.geometry import Equirect
from ...sphere_core.geometry.equirect import is_two_to_one
from ...sphere_core.runtime.memory import as_float
from ...sphere_core.steps.clip import Clip
from ...sphere_core.steps.step import key_frame
from .progress import cancellable, progress

BROWSER_FORMATS = (".png", ".jpg", ".jpeg", ".webp")
THUMBNAIL = 2048  # pixels on the longer side
BATCH_PIXELS = 1 << 26  # that a browser is asked to hold for one viewer
STOPS = 16  # above white, that a frame's `highlights` span; the viewer's shader has the same
_proxies = WeakKeyDictionary[Clip[Recording], str]()  # the name of each clip's file


def thumbnail(picture: Tensor) -> ui.SavedResult:
    """A picture (1, C, H, W) of any shape."""
    shrink = max(1, max(picture.shape[-2:]) / THUMBNAIL)
    size = torch.Size(math.ceil(side / shrink) for side in picture.shape[-2:])
    small = scale(as_float(picture).clamp(0, 1), size)
    return _store(encode(to_pillow(small[0]), "JPEG", quality=90))


def viewer_pictures(pictures: Tensor, widest: int = SCREEN_WIDTH) -> list[dict[str, Any]]:
    """Each of (B, 3, H, W), for the viewer. A long batch gets smaller frames.

    One that is no sphere is `flat`. An HDR's light above 1 is a second picture, its `highlights`.
    """
    widest, listed = min(widest, 2 * math.isqrt(BATCH_PIXELS // (2 * len(pictures)))), []
    for picture in cancellable(pictures.split(1)):
        if not is_two_to_one(picture.shape[-1], picture.shape[-2]):
            listed.append({**thumbnail(picture), "flat": True})
            continue
        listed.append({**_store(screen_jpeg(picture, widest))})
        if exceeds_white(picture):
            stops = picture.clamp(min=1).log2_().div_(STOPS)
            listed[-1]["highlights"] = _store(screen_jpeg(stops, widest))
    return listed


def viewer_video(clip: Clip[Recording], file: ui.SavedResult | None = None) -> dict[str, Any]:
    """A clip for the viewer: a `file` of it that a browser plays, or else a proxy, made once."""
    if file is None and (clip not in _proxies or not temporary_path(_proxies[clip]).exists()):
        name = f"omnipano_{uuid.uuid4().hex[:12]}.mp4"
        write_files({temporary_path(name): proxy_of(clip, progress)})
        _proxies[clip] = name
    file = file or ui.SavedResult(_proxies[clip], "", io.FolderType.temp)
    is_flat = not isinstance(key_frame(clip).projection, Equirect)
    return {**file, "seconds": clip.duration, "flat": is_flat}


def viewer_camera(view: OpeningView | None) -> list[dict[str, float]]:
    """The angles on which the viewer of a saved file opens, if that has any."""
    return [view_fields(view)] if view else []


def temporary_path(name: str) -> Path:
    """In the folder that ComfyUI empties when it starts."""
    path = Path(folder_paths.get_temp_directory(), name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _store(jpeg: bytes) -> ui.SavedResult:
    path = temporary_path(f"omnipano_{uuid.uuid4().hex[:12]}.jpg")
    path.write_bytes(jpeg)
    return ui.SavedResult(path.name, "", io.FolderType.temp)
