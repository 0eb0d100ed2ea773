"""Temporary pictures for the canvas, which gets their names and fetches them itself."""

import math
import uuid
from pathlib import Path

import folder_paths
import torch
from comfy_api.latest import io, ui
from torch import Tensor

from ...sphere_core.files.eight_bit import encode, to_pillow
from ...sphere_core.files.page import SCREEN_WIDTH, screen_jpeg
from ...sphere_core.image.filters import scale

BROWSER_FORMATS = (".png", ".jpg", ".jpeg", ".webp")
THUMBNAIL = 2048  # pixels on the longer side
BATCH_PIXELS = 1 << 26  # that a browser is asked to hold for one viewer


def thumbnail(picture: Tensor) -> ui.SavedResult:
    """A picture (1, C, H, W) of any shape."""
    shrink = max(1, max(picture.shape[-2:]) / THUMBNAIL)
    size = torch.Size(math.ceil(side / shrink) for side in picture.shape[-2:])
    return _store(encode(to_pillow(scale(picture.clamp(0, 1), size)[0]), "JPEG", quality=90))


def frames(panoramas: Tensor) -> list[ui.SavedResult]:
    """Each of (B, 3, H, W). A long batch gets smaller frames."""
    widest = min(SCREEN_WIDTH, 2 * math.isqrt(BATCH_PIXELS // (2 * len(panoramas))))
    return [_store(screen_jpeg(panorama[None], widest)) for panorama in panoramas]


def _store(jpeg: bytes) -> ui.SavedResult:
    path = Path(folder_paths.get_temp_directory(), f"omnipano_{uuid.uuid4().hex[:12]}.jpg")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(jpeg)
    return ui.SavedResult(path.name, "", io.FolderType.temp)
