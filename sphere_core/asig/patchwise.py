"""Run a VAE's layers on one patch at a time, with the result of running them on all.

Only two things join the patches: padding, which is a gather, and GroupNorm's statistics. So a
scene can wait as a list of maps, on any device, while each layer works through it.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from einops import rearrange, repeat
from torch import Tensor
from torch.nn import functional as F

from .hooks import SHORTCUTS
from .padding import corner_sources

Layer = Callable[[Tensor], Tensor]


@dataclass
class Scene:
    """A scene's `maps` (1, C, size, size), which each step replaces. Layers run on `device`."""

    maps: list[Tensor]
    device: torch.device
    padded: bool

    @classmethod
    def of(cls, maps: Tensor, store: torch.device, padded: bool) -> "Scene":
        """Maps (patches, C, size, size), to be kept on `store`."""
        return cls([patch.to(store, copy=True) for patch in maps.split(1)], maps.device, padded)

    def apply(self, layer: Layer) -> None:
        """A layer that reads no other patch. Each old map is freed as its new one is made."""
        for patch, old in enumerate(self.maps):
            self.maps[patch] = layer(old.to(self.device)).to(old.device)

    def pad(self) -> None:
        """`seam_pad`, in place: it reads only own cells, and writes only the others."""
        if not self.padded:
            return
        size, store = self.maps[0].shape[-1], self.maps[0].device
        cells = [patch[0].flatten(1).T for patch in self.maps]
        for patch, corner, neighbour, source in corner_sources(size, store):
            cells[patch][corner] = cells[neighbour][source]

    def convolve(self, convolution: Layer) -> None:
        self.pad()
        self.apply(convolution)

    def standardiser(self, groups: int, eps: float) -> tuple[Tensor, Tensor]:
        """The scene's mean and 1 / deviation of each channel's group, (1, C, 1, 1) in fp32."""
        moments, strips = [], math.gcd(16, self.maps[0].shape[2])  # so that they weigh the same
        for strip in (
            strip for patch in self.maps for strip in patch.to(self.device).chunk(strips, 2)
        ):
            values = strip.float().movedim(1, -1).flatten(0, 2)
            centre = values.mean(0)
            moments.append(torch.stack([centre, (values - centre).square_().mean(0)]))
        centres, spreads = rearrange(torch.stack(moments), "s m (g c) -> m g (s c)", g=groups)
        gain = (spreads.mean(1) + centres.var(1, correction=0) + eps).rsqrt()
        mean, gain = repeat(
            torch.stack([centres.mean(1), gain]), "m g -> m 1 (g c) 1 1", c=len(centre) // groups
        )
        return mean, gain

    def activation(self, norm: Any) -> Layer:
        """SiLU of a GroupNorm that spans the scene as it now is."""
        mean, gain = self.standardiser(norm.num_groups, norm.eps)
        # ComfyUI may patch a layer's weights only as it runs, so they are read from its output.
        probe = (
            self.maps[0].new_tensor([-64, 64], device=self.device).expand(1, mean.shape[1], 1, 2)
        )
        low, high = norm(probe.contiguous()).float().split(1, -1)
        weight, bias = (high - low) / 2 * gain, (high + low) / 2
        return lambda maps: F.silu(standardise(maps, mean, weight, bias), inplace=True)

    def residual(self, block: Any) -> None:
        """A ResNet block of either library."""
        shortcut = next(
            (layer for name in SHORTCUTS if callable(layer := getattr(block, name, None))), None
        )
        first = self.activation(block.norm1)
        # Padding moves whole cells, so it may come before the norm. But only a shortcut that is a
        # convolution sees it, and then the old maps can go as the new ones come.
        inner = Scene(list(self.maps), self.device, self.padded)
        if shortcut is None and self.padded:
            inner.apply(first)
            inner.convolve(block.conv1)
        else:
            self.pad()
            for patch, old in enumerate(inner.maps):
                maps = old.to(self.device)
                inner.maps[patch] = block.conv1(first(maps)).to(old.device)
                self.maps[patch] = shortcut(maps).to(old.device) if shortcut else old
        second = inner.activation(block.norm2)
        inner.pad()
        for kept in self.maps:
            kept += block.conv2(second(inner.maps.pop(0).to(self.device))).to(kept.device)


def standardise(maps: Tensor, mean: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """(maps - mean) * weight + bias in fp32, with no fp32 copy of the maps."""
    mean, weight = mean.flatten(), weight.flatten()
    ones, shift = torch.ones_like(mean), None if bias is None else bias.flatten()
    return F.batch_norm(maps, mean, ones, weight, shift, eps=1e-12)
