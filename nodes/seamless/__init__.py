"""The nodes that make panoramas with any checkpoint."""

from .codec import WrapDecode, WrapEncode
from .repaint import Repaint
from .upscale import Upscale
from .wrap_model import WrapModel

NODES = [WrapModel, WrapEncode, WrapDecode, Repaint, Upscale]
