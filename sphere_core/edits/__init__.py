"""Bring an edit that was made at low resolution back to the full-size panorama."""

from .masked import fill_masked
from .transfer import transfer_edit

__all__ = ["fill_masked", "transfer_edit"]
