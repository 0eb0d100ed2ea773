"""Projections by the names that users choose them by. Imports no torch, for the sake of --help."""

from typing import NamedTuple


class Kind(NamedTuple):
    """What is fixed about one kind of picture."""

    shape: tuple[int, int] | None  # width to height; None is any, and square unless asked
    degrees: float  # across the picture's width, at the usual fov
    fov: float | None = None  # the usual one, where it can be chosen
    whole: bool = True  # whether it shows the whole sphere


KINDS = {
    "equirect": Kind((2, 1), 360),
    "equirect-180": Kind((1, 1), 180, whole=False),
    "equirect-partial": Kind(None, 180, 180, whole=False),
    "perspective": Kind(None, 90, 90, whole=False),
    "fisheye": Kind(None, 180, 180, whole=False),
    "dual-fisheye": Kind((2, 1), 380, 190),
    "little-planet": Kind(None, 180, 270, whole=False),
    "cube-cross": Kind((4, 3), 360),
    "cube-strip": Kind((6, 1), 540),
    "cube-faces": Kind((1, 1), 90),
}
EYES = ("mono", "top", "bottom", "left", "right")
FILTERS = ("smooth", "sharp", "bilinear", "nearest")

# The networks behind published FIDs and CLIP scores.
STANDARD_INCEPTION, STANDARD_CLIP = "inception-2015-12-05", "openai/clip-vit-base-patch32"
