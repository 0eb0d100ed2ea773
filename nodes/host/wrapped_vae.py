"""A VAE that goes round the wrap inside nodes that encode or decode for themselves."""

import copy
from functools import cache
from typing import Any

from torch import Tensor

from ...sphere_core.seamless.tiles import twice_round


class _Wrapping:
    """Goes before a VAE's own class, and runs each of its four ways twice, half a turn apart."""

    stock_class: Any

    def encode(self, *args: Any, **kwargs: Any) -> Tensor:
        return _encoded("encode", unwrapped_vae(self), *args, **kwargs)

    def encode_tiled(self, *args: Any, **kwargs: Any) -> Tensor:
        return _encoded("encode_tiled", unwrapped_vae(self), *args, **kwargs)

    def decode(self, *args: Any, **kwargs: Any) -> Tensor:
        return _decoded("decode", unwrapped_vae(self), *args, **kwargs)

    def decode_tiled(self, *args: Any, **kwargs: Any) -> Tensor:
        return _decoded("decode_tiled", unwrapped_vae(self), *args, **kwargs)


def wrapped_vae(vae: Any) -> Any:
    """A VAE that takes every picture for a panorama. It shares the weights."""
    require_pictures(vae)
    wrapped = copy.copy(unwrapped_vae(vae))
    wrapped.__class__ = _wrapping_class(wrapped.__class__)
    return wrapped


def unwrapped_vae(vae: Any) -> Any:
    """The VAE as it was, for a caller that wraps by itself."""
    if not isinstance(vae, _Wrapping):
        return vae
    stock = copy.copy(vae)
    stock.__class__ = vae.stock_class
    return stock


def require_pictures(vae: Any) -> None:
    """Reject the VAE of a model's sound, whose two channels are left and right."""
    if getattr(vae, "output_channels", 3) == 2:
        raise ValueError("This is the VAE for sound, which has no seam. Connect the video's VAE.")


@cache
def _wrapping_class(stock: Any) -> type:
    return type(f"Wrapped{stock.__name__}", (_Wrapping, stock), {"stock_class": stock})


def _encoded(way: str, vae: Any, pixels: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """The latent of pixels (..., H, W, C)."""
    width, ratio = pixels.shape[-2], vae.spacial_compression_encode()
    if width % ratio:
        raise ValueError(
            f"This VAE would crop a panorama that is {width} wide, so its sides would not meet. "
            f"Make the width a multiple of {ratio}."
        )
    encode = getattr(vae, way)
    return twice_round(lambda turned: encode(turned.mT, *args, **kwargs), pixels.mT, ratio)


def _decoded(way: str, vae: Any, latent: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """The pixels (..., H, W, C) of a latent."""
    decode = getattr(vae, way)
    return twice_round(lambda turned: decode(turned, *args, **kwargs).mT, latent).mT
