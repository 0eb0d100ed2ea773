"""A small adapter that teaches a VAE's decoder the patches' borders.

A latent cell that is copied from a neighbour keeps that patch's orientation, and so do the features
made from it. Nearly all the harm is done in the layers that work at the latents' own size, so the
adapter corrects only those, and only in a band of cells along the borders.
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import lru_cache, partial

import torch
from einops import rearrange
from torch import Tensor, nn
from torch.nn import functional as F

from ..runtime.hooking import always_called
from .padding import seam_pad

BAND = 3  # rings of cells that are corrected on each side of a patch's outermost ring
SIDES = 8  # four quadrants, of an upper and of a lower patch
EDGE_KINDS = SIDES * (2 * BAND + 1)
VERTEX_KINDS = SIDES * 2 * BAND


def rings(size: int) -> Tensor:
    """Each cell's ring (size, size): 0 for a patch's outermost own cells, and positive beyond."""
    offsets = 2 * torch.arange(size) + 1 - size
    return ((offsets + 1).abs() + offsets.abs()[:, None] - size + 1) // 2


@lru_cache(maxsize=8)
@torch.inference_mode(False)
def cell_kinds(size: int, device: torch.device) -> tuple[Tensor, Tensor]:
    """Each cell's place beside an edge and beside a vertex, in an upper and a lower patch.

    The two tables are (2, size, size). They count from 1, in cells and not in degrees, so they mean
    the same at every level. A cell that is far from any edge or vertex has 0.
    """
    offsets = 2 * torch.arange(size) + 1 - size
    x, y = torch.broadcast_tensors(offsets, offsets[:, None])
    lower_patch = torch.arange(2).view(2, 1, 1)
    side = 4 * lower_patch + 2 * (y > 0) + (x > 0)
    ring = rings(size)
    in_band = ring.abs() <= BAND
    edge = 1 + side + SIDES * (ring + BAND)
    inset = (size - x.abs().maximum(y.abs())) // 2  # cells from the map's rim
    upright = y.abs() > x.abs()
    vertex = 1 + side + SIDES * (2 * inset + upright)
    return (edge * in_band).to(device), (vertex * (inset < BAND)).to(device)


class BorderLayer(nn.Module):
    """Seam-aware padding with a learned correction, for maps (scenes * 10, C, size, size)."""

    def __init__(self, channels: int, rank: int, width: int) -> None:
        super().__init__()
        self.down = nn.Linear(channels, rank, bias=False)
        self.read = nn.Conv2d(2 * rank, width, 3, padding=1)
        self.up = nn.Linear(width, channels, bias=False)
        self.gates = nn.Embedding(1 + EDGE_KINDS, 2 * channels)
        self.edges = nn.Embedding(1 + EDGE_KINDS, 2 * width)
        self.vertices = nn.Embedding(1 + VERTEX_KINDS, 2 * width)
        for layer in (self.up, self.gates, self.edges, self.vertices):
            nn.init.zeros_(layer.weight)

    def forward(self, maps: Tensor) -> Tensor:
        """Blend each cell's own value with its copy, and add a low-rank correction."""
        edge, vertex = cell_kinds(maps.shape[-1], maps.device)
        in_band = (edge > 0)[..., None]
        cells, copies = _as_cells(maps), _as_cells(seam_pad(maps))
        scale = cells.detach().norm(dim=-1, keepdim=True) / cells.shape[-1] ** 0.5 + 1e-6
        thin = _as_maps(self.down(cells) / scale)
        hidden = _as_cells(self.read(torch.cat([thin, seam_pad(thin)], 1)))
        gain, bias = (self.edges(edge) + self.vertices(vertex)).chunk(2, -1)
        hidden = F.silu(hidden * (1 + gain) + bias)
        correction = self.up(hidden * (scale * in_band))
        own_share, total = (self.gates(edge) * in_band).chunk(2, -1)
        own_share = own_share + 0.5 * in_band
        correction = correction.addcmul(cells, own_share)
        return _as_maps(correction.addcmul(copies, 1 + total - own_share))


class BorderAdapter(nn.ModuleList):
    """A `BorderLayer` for the decoder's input, and one for each map that is made at its size."""

    def __init__(self, channels: Sequence[int], rank: int, width: int) -> None:
        super().__init__(BorderLayer(count, rank, width) for count in channels)

    @contextmanager
    def applied(self, decoder: nn.Module, layers: Sequence[nn.Module]) -> Iterator[None]:
        """Correct the input of the first of a `decoder`'s `layers`, and the output of each."""
        first, *others = self
        with always_called(decoder, layers), ExitStack() as hooks:
            hooks.enter_context(layers[0].register_forward_pre_hook(partial(_correct_input, first)))
            for layer, own in zip(layers, others, strict=True):
                hooks.enter_context(layer.register_forward_hook(partial(_correct_output, own)))
            yield


def _correct_input(correct: nn.Module, layer: nn.Module, inputs: tuple[Tensor, ...]) -> Tensor:
    return _correct_output(correct, layer, inputs, inputs[0])


def _correct_output(correct: nn.Module, _: nn.Module, __: object, maps: Tensor) -> Tensor:
    corrected: Tensor = correct(maps.float())
    return corrected.to(maps.dtype)


def _as_cells(maps: Tensor) -> Tensor:
    return rearrange(maps, "(n pair) c h w -> n pair h w c", pair=2)


def _as_maps(cells: Tensor) -> Tensor:
    return rearrange(cells, "n pair h w c -> (n pair) c h w")
