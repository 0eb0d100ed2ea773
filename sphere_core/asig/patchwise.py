"""Run a VAE's layers on one patch at a time, with the result of running them on all.

Only two things join the patches: padding, which is a gather, and GroupNorm's statistics. So a
scene can wait as a list of maps, on any device, while each layer works through it. A map that
will be padded waits without its corners, which are half of it.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import torch
from einops import rearrange, repeat
from torch import Tensor, nn
from torch.nn import functional as F

from .hooks import SHORTCUTS
from .padding import corner_sources, own_ranks

Layer = Callable[[Tensor], Tensor]
HasRoom = Callable[[], bool]  # whether the device can keep a map, and still work on the next
WORKING_CHANNELS = 3 * 256  # of one patch at full size, that the widest layers need to work in
STRIPS = 16  # of a map, which are taken to fp32 in turn


class Patch(NamedTuple):
    """A map's `cells` (n, C). If it has more than n, `rows` (size²,) says which each one shows."""

    cells: Tensor
    rows: Tensor | None = None

    def read(self, places: Tensor) -> Tensor:
        """The cells (len(places), C) at some places of the map, on the device of those."""
        rows = places if self.rows is None else self.rows.index_select(0, places)
        return self.cells.index_select(0, rows.to(self.cells.device)).to(places.device)


@dataclass
class Scene:
    """The maps of a scene. Layers run on `device`, and maps that it has no room for wait in RAM."""

    device: torch.device
    padded: bool
    has_room: HasRoom | None
    size: int = 0
    patches: list[Patch] = field(default_factory=list)
    moments: list[Tensor] = field(default_factory=list)  # of each map, as `_moments` gives them

    @classmethod
    def of(cls, maps: Tensor, padded: bool, has_room: HasRoom | None) -> "Scene":
        """From maps (patches, C, size, size)."""
        scene = cls(maps.device, padded, has_room)
        for each in maps.split(1):
            scene._append(each)
        return scene

    def maps(self) -> Iterator[Tensor]:
        """Each map (1, C, size, size) as it is, of a scene that has its corners."""
        return (_as_map(patch.cells.to(self.device), self.size) for patch in self.patches)

    def convolved(self, layer: Layer, corners: bool = True) -> "Scene":
        """The scene of `layer` on each padded map. Without `corners`, it can only be padded."""
        result = replace(self, patches=[], moments=[])
        for index in range(len(self.patches)):
            result._append(layer(_as_map(self._padded_cells(index), self.size)), corners)
        return result

    def enlarged(self) -> "Scene":
        """Twice the size by nearest neighbours, with no copy. It can only be padded."""
        numbers = torch.arange(self.size**2, dtype=torch.int32, device=self.device)
        rows = repeat(numbers, "(h w) -> (h 2 w 2)", h=self.size)
        return replace(
            self, size=2 * self.size, patches=[Patch(p.cells, rows) for p in self.patches]
        )

    def standardiser(self, groups: int, eps: float) -> tuple[Tensor, Tensor]:
        """The scene's mean and 1 / deviation of each channel's group, (1, C, 1, 1) in fp32."""
        moments = torch.cat(self.moments)
        centres, spreads = rearrange(moments, "s m (g c) -> m g (s c)", g=groups)
        gain = (spreads.mean(1) + centres.var(1, correction=0) + eps).rsqrt()
        by_group = torch.stack([centres.mean(1), gain])
        mean, gain = repeat(by_group, "m g -> m 1 (g c) 1 1", c=moments.shape[-1] // groups)
        return mean, gain

    def activation(self, norm: Any) -> Layer:
        """SiLU of a GroupNorm that spans the scene as it now is."""
        mean, gain = self.standardiser(norm.num_groups, norm.eps)
        # ComfyUI may patch a layer's weights only as it runs, so they are read from its output.
        probe = self.patches[0].cells.new_tensor([-64, 64], device=self.device)
        probe = probe.expand(1, mean.shape[1], 1, 2)
        low, high = norm(probe.contiguous()).float().split(1, -1)
        weight, bias = (high - low) / 2 * gain, (high + low) / 2
        return lambda maps: F.silu(standardise(maps, mean, weight, bias), inplace=True)

    def residual(self, block: Any) -> None:
        """Pass through a ResNet block of either library, in place."""
        # Padding moves whole cells, so it may come before a norm.
        first = self.activation(block.norm1)
        inner = self.convolved(lambda maps: block.conv1(first(maps)), corners=False)
        second = inner.activation(block.norm2)
        if shortcut := shortcut_of(block):
            self._project(shortcut)
        for index in range(len(self.patches)):
            self._add(index, block.conv2(second(_as_map(inner._padded_cells(index), self.size))))

    def _add(self, index: int, change: Tensor) -> None:
        stored = self.patches[index].cells
        cells = stored.to(self.device).add_(_as_cells(change))
        self.moments[index] = _moments(cells)
        if cells is not stored:
            self.patches[index] = Patch(self._stored(cells))

    def _project(self, shortcut: Layer) -> None:
        """A 1x1 convolution and then padding, in place. In that order they take less memory."""
        for index, (cells, rows) in enumerate(self.patches):
            projected = shortcut(_as_map(cells.to(self.device), self.size))
            self.patches[index] = Patch(self._stored(_as_cells(projected)), rows)
        for index in range(len(self.patches)) if self.padded else ():
            self.patches[index] = Patch(self._stored(self._padded_cells(index)))

    def _append(self, maps: Tensor, corners: bool = True) -> None:
        self.size, cells, rows = maps.shape[-1], _as_cells(maps), None
        self.moments.append(_moments(cells))
        if self.padded and not corners:
            own, rows = own_ranks(self.size, self.device)
            cells = cells.index_select(0, own)
        self.patches.append(Patch(self._stored(cells), rows))

    def _stored(self, cells: Tensor) -> Tensor:
        return cells if self.has_room is None or self.has_room() else cells.cpu()

    def _padded_cells(self, index: int) -> Tensor:
        """One map (size², C) of `seam_pad`, on the device."""
        stored, rows = self.patches[index]
        if rows is None:
            cells = stored.to(self.device, copy=self.padded)
        else:
            cells = stored.to(self.device).index_select(0, rows)
        if self.padded:
            for corners, neighbour, sources in corner_sources(self.size, self.device)[index]:
                cells[corners] = self.patches[neighbour].read(sources)
        return cells


def shortcut_of(block: Any) -> Layer | None:
    """A ResNet block's 1x1 convolution, if it changes the number of channels."""
    layers = (getattr(block, name, None) for name in SHORTCUTS)
    return next((layer for layer in layers if isinstance(layer, nn.Module)), None)


def _as_map(cells: Tensor, width: int) -> Tensor:
    return rearrange(cells, "(h w) c -> 1 h w c", w=width).movedim(-1, 1)


def _as_cells(maps: Tensor) -> Tensor:
    return rearrange(maps, "1 c h w -> (h w) c").contiguous()


def _moments(cells: Tensor) -> Tensor:
    """The mean and variance (strips, 2, C) of equal strips of cells (n, C), in fp32."""
    moments = []
    for strip in cells.chunk(math.gcd(STRIPS, math.isqrt(len(cells)))):
        values = strip.float()
        centre = values.mean(0)
        moments.append(torch.stack([centre, (values - centre).square_().mean(0)]))
    return torch.stack(moments)


def standardise(maps: Tensor, mean: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """(maps - mean) * weight + bias in fp32, with no fp32 copy of the maps."""
    mean, weight = mean.flatten(), weight.flatten()
    ones, shift = torch.ones_like(mean), None if bias is None else bias.flatten()
    return F.batch_norm(maps, mean, ones, weight, shift, eps=1e-12)
