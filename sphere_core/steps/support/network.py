"""Small U-Nets that mark a support with its shadow, or a fist. See `scripts/train_support.py`."""

import json
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from ...geometry import Fisheye
from ...geometry.projection import centres

ASSETS = Path(__file__).parents[3] / "assets"
NetworkName = Literal["support", "fist"]
CLASSES = {"support": 2, "fist": 1}
# An equidistant view keeps a leg or a pole's shadow straight, at one scale out to the far end.
VIEW = Fisheye(320, 320, fov=160)
FIST_SIDE = 96  # pixels of the same view, for a fist that is too near for the other network
PIXELS_A_DEGREE = VIEW.width / VIEW.fov
BLACK = 0.04  # a display value, added before the logarithm so that noise in shadows stays small
FLOOR_RADIUS = 40  # degrees from the nadir, within which a view's mean brightness is taken


def view_offsets(side: int = VIEW.width) -> Tensor:
    """The degrees (2, h, w) by which each pixel of `VIEW` lies right of the nadir and below it."""
    line = centres(side, torch.empty(0)) * VIEW.fov / 2
    return torch.stack(torch.meshgrid(line, line, indexing="xy"))


def network_input(views: Tensor, offsets: Tensor) -> Tensor:
    """Display colours (B, 3, h, w) and their `view_offsets` (B, 2, h, w) as features (B, 8, h, w).

    Brightness is relative to the floor's, so that exposure matters little.
    """
    radius = offsets.square().sum(1, keepdim=True).sqrt()
    levels = (views + BLACK).log()
    brightness = levels.mean(1, keepdim=True)
    is_near = radius < FLOOR_RADIUS
    floor = (brightness * is_near).sum((2, 3), True) / is_near.sum((2, 3), True)
    colour = [2 * (brightness - floor), 4 * (levels - brightness)]
    place = [offsets / (radius + 5), radius / 30 - 1, 2 * (-radius / 8).exp()]
    return torch.cat([*colour, *place], 1) * (radius < VIEW.fov / 2 - 1)


def _convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Sequential):
    def __init__(self, width: int) -> None:
        super().__init__(_convolution(width, width), _convolution(width, width))

    def forward(self, features: Tensor) -> Tensor:
        first, second = self
        change: Tensor = second(first(features))
        return features + change


class SupportNet(nn.Module):
    """Each of `widths` is the number of channels at half the size of the one before."""

    def __init__(self, widths: Sequence[int], classes: int) -> None:
        super().__init__()
        steps = list(pairwise(widths))
        self.stem = _convolution(8, widths[0], 4, stride=2)
        self.down = nn.ModuleList(
            nn.Sequential(_convolution(fine, coarse, 4, stride=2), _Residual(coarse))
            for fine, coarse in steps
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in steps)
        self.up = nn.ModuleList(_convolution(fine, fine) for fine, _ in steps)
        self.head = nn.Sequential(
            nn.Conv2d(widths[0], 4 * classes, 3, padding=1), nn.PixelShuffle(2)
        )

    def forward(self, features: Tensor) -> Tensor:
        """The logits (B, classes, h, w), from `network_input`."""
        levels = [self.stem(features)]
        for down in self.down:
            levels.append(down(levels[-1]))
        merged = levels.pop()
        for narrow, up in zip(reversed(self.narrow), reversed(self.up), strict=True):
            enlarged = F.interpolate(narrow(merged), scale_factor=2)
            merged = up(levels.pop() + enlarged)
        logits: Tensor = self.head(merged)
        return logits


@cache
def bundled_network(name: NetworkName) -> SupportNet:
    """A trained network, on the CPU. The support's gives its shadow as a second class."""
    path = ASSETS / f"{name}_finder.safetensors"
    with safe_open(path, "pt") as file:
        widths = json.loads(file.metadata()["omnipano"])["widths"]
    network = SupportNet(widths, CLASSES[name])
    network.load_state_dict(load_file(path))
    return network.eval().requires_grad_(False)
