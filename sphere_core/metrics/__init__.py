"""Measures of a panorama's quality."""

from .fidelity import seam_ratio, ws_psnr

__all__ = ["seam_ratio", "ws_psnr"]
