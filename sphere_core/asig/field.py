"""The spherical neural field (§3.2), as a correction to plain resampling.

Every layer is local, so weights trained at a small level serve at any.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..geometry.projection import centres
from ..vae.codec import STRIDE
from .adapter import BorderAdapter
from .padding import seam_pad, stack, unstack

HALO = 2  # pixels that the sampler needs around those that it draws
GROUPS, EPS = 32, 1e-6  # as in the decoder's own norms


@dataclass(frozen=True)
class FieldConfig:
    """Channel counts for the decoder's four levels, coarsest first.

    With `adapter_channels`, the field reads a decoder that has learned the borders.
    """

    feature_channels: tuple[int, ...] = (512, 512, 256, 128)
    widths: tuple[int, ...] = (32, 32, 32, 16)
    kept: int = 4  # channels of F from each level
    blocks: int = 2
    padded: bool = True
    sampler_width: int = 16
    adapter_channels: tuple[int, ...] = ()
    adapter_rank: int = 32
    adapter_width: int = 96


def normalise(features: Tensor) -> Tensor:
    """A decoder's features, whose size runs to thousands, at unit variance over the scene."""
    return unstack(F.group_norm(stack(features), GROUPS, eps=EPS))


class SphericalBlock(nn.Module):
    """A residual block whose receptive field follows the mesh across patch borders."""

    def __init__(self, width: int, padded: bool) -> None:
        super().__init__()
        self.padded = padded
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))

    def forward(self, maps: Tensor) -> Tensor:
        hidden = maps
        for convolution in (self.first, self.second):
            hidden = convolution(F.silu(seam_pad(hidden) if self.padded else hidden))
        return maps + hidden


class Field(nn.Module):
    """`thin` and `refine` run once a scene. `forward` runs for each view."""

    def __init__(self, config: FieldConfig) -> None:
        super().__init__()
        self.config, widths = config, config.widths
        pairs = zip(config.feature_channels, widths, strict=True)
        self.stems = nn.ModuleList(nn.Conv2d(channels, width, 1) for channels, width in pairs)
        self.contexts = nn.ModuleList(nn.Conv2d(8, width, 3, padding=1) for width in widths)
        self.levels = nn.ModuleList(
            nn.Sequential(
                *(SphericalBlock(width, config.padded) for _ in range(config.blocks)),
                nn.Conv2d(width, config.kept, 1),
            )
            for width in widths
        )
        channels, width = 3 + len(widths) * config.kept, config.sampler_width
        last, self.shortcut = nn.Conv2d(width, 3, 3), nn.Conv2d(channels, 3, 1)
        self.sampler = nn.Sequential(nn.Conv2d(channels, width, 3), nn.SiLU(), last)
        for weight in (*last.parameters(), *self.shortcut.parameters()):
            nn.init.zeros_(weight)
        sizes = config.adapter_channels, config.adapter_rank, config.adapter_width
        self.adapter = BorderAdapter(*sizes) if config.adapter_channels else None

    def thin(self, level: int, normalised: Tensor) -> Tensor:
        """Cut one level's features down to the few channels that the field uses."""
        thinned: Tensor = self.stems[level](normalised)
        return thinned

    def refine(self, thinned: Sequence[Tensor], rgb: Tensor) -> Tensor:
        """F of Eq. 5, at the size of the decoded patches `rgb`."""
        size, refined = rgb.shape[-1], []
        context = torch.cat([4 * (rgb - 0.5), _landmarks(rgb)], 1)
        context = context.to(thinned[0].dtype, memory_format=torch.channels_last)
        for maps, embed, blocks in zip(thinned, self.contexts, self.levels, strict=True):
            maps = blocks(maps + embed(F.avg_pool2d(context, size // maps.shape[-1])))
            maps = seam_pad(maps) if self.config.padded else maps
            refined.append(F.interpolate(maps, (size, size), mode="bilinear"))
        return torch.cat(refined, 1)

    def forward(self, features: Tensor, rgb: Tensor) -> Tensor:
        """Eq. 6: the correction to a view's `rgb`, less `HALO` pixels all round."""
        sampled = torch.cat([features, 4 * (rgb - 0.5)], 1).to(memory_format=torch.channels_last)
        direct = self.shortcut(sampled)[..., HALO:-HALO, HALO:-HALO]
        correction: Tensor = 0.05 * (self.sampler(sampled) + direct)
        return correction


def _landmarks(rgb: Tensor) -> Tensor:
    """(10, 5, size, size): nearness to each kind of edge and vertex, on the scale of a latent cell.

    The decoder errs there: a copied cell keeps its old orientation, and a vertex meets zeros.
    """
    size = rgb.shape[-1]
    u, v = torch.broadcast_tensors(centres(size, rgb), centres(size, rgb)[:, None])

    def near(distance: Tensor) -> Tensor:
        return 2 * torch.exp(distance.abs() * (-size / (4 * STRIDE)))

    edge, vertex = near(u.abs() + v.abs() - 1), near(1 - u.abs().maximum(v.abs()))
    polar = [edge * (v < 0), edge * (v > 0)]  # these neighbours are turned; the others, shifted
    maps = [torch.stack([edge, edge * u.sign(), edge * v.sign(), each, vertex]) for each in polar]
    return torch.stack(maps).repeat(len(rgb) // 2, 1, 1, 1)
