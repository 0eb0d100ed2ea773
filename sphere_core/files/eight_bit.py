"""Tensors to and from Pillow's pictures of 8 bits a channel."""

import io
from typing import Any

import numpy as np
import torch
from einops import rearrange
from PIL import Image
from torch import Tensor

from .atomic import Writer
from .samples import to_samples


def to_pillow(planes: Tensor) -> Image.Image:
    """Grey, RGB or RGBA (C, H, W) in 0..1."""
    samples = to_samples(planes, 8)
    return Image.fromarray(samples[..., 0] if len(planes) == 1 else samples)


def from_pillow(picture: Image.Image) -> Tensor:
    """RGB as (1, 3, H, W) in 0..1."""
    return rearrange(torch.from_numpy(np.array(picture)), "h w c -> 1 c h w") / 255


def encode(picture: Image.Image, kind: str, **options: Any) -> bytes:
    """A file's content. Given the file itself, Pillow wouldn't notice a write that fell short."""
    file = io.BytesIO()
    if kind == "JPEG":
        options["subsampling"] = 0 if options["quality"] >= 90 else 2
    picture.save(file, kind, **options)
    return file.getvalue()


def pillow_writer(picture: Image.Image, kind: str, **options: Any) -> Writer:
    """A picture with no tags, such as a plot."""
    return lambda file: file.write_bytes(encode(picture, kind, **options))
