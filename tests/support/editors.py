"""What flat editors do to a view besides the edit, by Pillow."""

import torch
from PIL import Image, ImageOps

from omnipano.sphere_core.files.eight_bit import from_pillow, to_pillow
from omnipano.sphere_core.geometry import Equirect, resample

MAGENTA = torch.tensor([0.9, 0.1, 0.8])[:, None, None]


def with_disc(view):
    """With a disc painted in its middle, a seventh as wide as it is."""
    steps = torch.linspace(-1, 1, view.shape[-1])
    return torch.where(steps.hypot(steps[:, None]) < 1 / 7, MAGENTA, view)


def misplacement(panorama, reference, camera):
    """The camera's pixels between the disc's centres in two panoramas."""

    def centre(picture):
        view = resample(picture, Equirect.of(picture), camera, "sharp")[0]
        weights = (1 - 4 * (view - MAGENTA).norm(dim=0)).clamp(min=0)
        places = torch.arange(camera.width).float()
        return torch.stack([weights.sum(0) @ places, weights.sum(1) @ places]) / weights.sum()

    return float((centre(panorama) - centre(reference)).norm())


def moved(zoom, x, y):
    """An editor that zooms about the middle, and shifts by shares of the width."""

    def edit(view):
        side = view.shape[-1]
        start = [side / 2 - (side / 2 + shift * side) / zoom for shift in (x, y)]
        matrix = 1 / zoom, 0, start[0], 0, 1 / zoom, start[1]
        kinds = Image.Transform.AFFINE, matrix, Image.Resampling.BICUBIC
        return from_pillow(to_pillow(view[0]).transform((side, side), *kinds))

    return edit


EDITORS = {
    "larger and aside": moved(1.02, 0.008, 0),
    "the most zoom and shift": moved(1.04, -0.02, 0.02),
    "smaller": moved(0.96, 0.013, -0.02),
    "cropped": lambda view: view[..., 30:-9, 5:],
    "cropped and scaled": lambda v: from_pillow(to_pillow(v[0, :, 40:-40]).resize((640, 507))),
    "padded": lambda view: from_pillow(ImageOps.expand(to_pillow(view[0]), (48, 0, 16, 0), "grey")),
}
