"""A panorama's figures, and a picture of the places where panoramas fail."""

from typing import NamedTuple

import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from ..files.eight_bit import from_pillow
from ..geometry import Equirect, Perspective, resample
from .fidelity import seam_ratio, ws_psnr, zipper
from .poles import pole_pinch

SIDE, CAPTION = 384, 80  # pixels
AIMS = ((180, 0), (0, 90), (0, -90))


class Figures(NamedTuple):
    """`ws_psnr` is None without a reference."""

    seam: float
    zipper: float
    zenith: float
    nadir: float
    ws_psnr: float | None

    def captions(self) -> list[str]:
        """One for each of `AIMS`."""
        fidelity = "" if self.ws_psnr is None else f"\nWS-PSNR {self.ws_psnr:.2f} dB"
        seam = f"seam {self.seam:.2f}, zipper {self.zipper:.2f}{fidelity}"
        return [seam, f"zenith pinch {self.zenith:.2f}", f"nadir pinch {self.nadir:.2f}"]


def measure(panorama: Tensor, reference: Tensor | None = None) -> Figures:
    """The figures of one panorama (1, C, H, W)."""
    fidelity = None if reference is None else ws_psnr(panorama, reference)
    return Figures(seam_ratio(panorama), zipper(panorama), *pole_pinch(panorama), fidelity)


def weak_spots(panorama: Tensor, figures: Figures) -> Tensor:
    """60° views of the seam, zenith and nadir side by side, each above its figure."""
    cameras = (Perspective(SIDE, SIDE, 60, yaw=yaw, pitch=pitch) for yaw, pitch in AIMS)
    views = torch.cat([resample(panorama, Equirect.of(panorama), each) for each in cameras], -1)
    strip = Image.new("RGB", (len(AIMS) * SIDE, CAPTION))
    pen, font = ImageDraw.Draw(strip), ImageFont.load_default(30)
    for index, caption in enumerate(figures.captions()):
        pen.text(((index + 0.5) * SIDE, CAPTION / 2), caption, "white", font, "mm", align="center")
    return torch.cat([views.clamp(0, 1), from_pillow(strip).to(views)], -2)
