"""Measures of a panorama's quality."""

from .fidelity import seam_ratio, ws_psnr
from .poles import pole_pinch

__all__ = ["pole_pinch", "seam_ratio", "ws_psnr"]
