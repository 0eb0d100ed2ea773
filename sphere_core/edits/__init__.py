"""Edits of a full-size panorama: from a smaller one, from a flat view, or painted."""

from .masked import fill_masked
from .transfer import transfer_edit

__all__ = ["fill_masked", "transfer_edit"]
