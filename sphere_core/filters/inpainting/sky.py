"""Continue a sky or a painted ceiling across a wide hole: smoothly, and with its own grain."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..spatial import blur, blur_known
from .cells import ADJACENT, DARK, Cells, distance_to, in_pixels, pool, within
from .graph_cut import neighbours
from .smooth import solve_membrane

# Tuned on the tuning skies of benchmarks/healing.py. Colours are logarithms.
BAND = 14  # cells around the hole that the sky is fitted to
MAX_GRAIN = 0.03  # of a cell of sky, with its clouds
MIN_SKY_SHARE = 0.25  # of the band
MAX_DARKER = 0.35  # than the sky's trend, that a cloud may be. Trees and walls are darker.
MAX_DARKER_TEXTURED = 0.09
DARKEST_SHARE = 0.3  # of the plain cells, which the first fit leaves out
CLOUD_SIGMA = 2.0  # cells
CLOUD_CONTRAST = 0.03
STIFFNESS = 2.5  # nodes, for which the slope at the rim carries on, so that no crease shows
RIM_SIGMAS = (8.0, 3.0, 1.2)  # cells, over which what the spline misses at the rim fades out
FIT_ROUNDS = 6
FIT_SCALE = 0.05  # a residual this large counts half
RIDGE = 0.002
MIN_ELEVATION_SINE = 0.2  # below which the air mass is taken as constant
SHRINK = 3  # cells across a node of the membrane
GRAIN_TILE = 16  # pixels
GRAIN_SAMPLES = 512  # tiles
GRAIN_SIGMA = 2.0  # pixels: what is finer is grain
GRAIN_QUANTILES = (0.1, 0.5)  # of the tiles by their strength, between which they hold no edge


def plain_share(cells: Cells) -> float:
    """The share of the cells around a hole that have no texture."""
    band = cells.known & (cells.distance <= BAND)
    return float((cells.grain[0] < MAX_GRAIN)[band].sum() / band.sum().clamp(min=1))


def find_sky(cells: Cells, rays: Tensor) -> Tensor:
    """The cells (h, w) around a hole that show sky, given their directions (h, w, 3)."""
    band = cells.known & (cells.distance <= BAND)
    plain = band & (cells.grain[0] < MAX_GRAIN)
    blue = cells.colour[2]  # which a clear sky has as much of as a cloud
    brighter = plain & (blue >= blue[plain].quantile(DARKEST_SHARE))
    darker = _trend(cells.colour, brighter, rays)[2] - blue
    objects = band & (darker > torch.where(plain, MAX_DARKER, MAX_DARKER_TEXTURED))
    sky = band & ~within(objects, ADJACENT)
    return sky if sky.any() else brighter


def cloud_share(cells: Cells, sky: Tensor) -> float:
    """The share of a hole's rim at which a smooth fill would end clouds or a ceiling's features."""
    colour, weights = cells.colour[None], sky.float()[None, None]
    detail = (colour - blur_known(colour, weights, CLOUD_SIGMA)).square().mean(1, keepdim=True)
    contrast = blur_known(detail, weights, CLOUD_SIGMA)[0, 0].sqrt()
    is_cloud = sky & (contrast > CLOUD_CONTRAST)
    return float(is_cloud[cells.rim].sum() / cells.rim.sum().clamp(min=1))


def continue_sky(picture: Tensor, hole: Tensor, cells: Cells, sky: Tensor, rays: Tensor) -> Tensor:
    """Fill the `hole` (1, 1, H, W) of a picture (1, 3, H, W) from its cells of `sky` (h, w).

    The fill is the sky's trend, plus a membrane that meets the rim, plus grain.
    """
    trend = _trend(cells.colour, sky, rays)[None]
    weights = sky.float()[None, None]
    residual = cells.colour[None] - trend
    membrane = _membrane(residual, weights, cells.distance <= BAND)
    for sigma in RIM_SIGMAS:
        nearness = (3 * blur(weights, sigma)).clamp(max=1)
        membrane += nearness * blur_known(residual - membrane, weights, sigma)
    colour = (trend + membrane).exp() - DARK
    smooth = in_pixels(colour, cells.step, picture)
    smooth += _step_at_rim(picture - smooth, hole, cells, sky)
    smooth += _grain(picture, sky, cells.step)
    return torch.where(hole, smooth.clamp_(min=0), picture)


def _step_at_rim(errors: Tensor, hole: Tensor, cells: Cells, sky: Tensor) -> Tensor:
    """What a fill still misses (1, 3, H, W) at the last pixels of sky, fading into the hole."""
    seen = (~hole).to(errors)
    shares = pool(seen, cells.step).cpu().float()
    means = pool(errors * seen, cells.step).cpu().float() / shares.clamp(min=1e-6)
    is_last = (cells.distance <= 1) & within(sky, ADJACENT)
    weights = shares * is_last
    fade = (-distance_to(is_last) / RIM_SIGMAS[0]).exp()
    weighted = torch.cat([means * weights, weights], 1)
    sums = torch.stack([blur(weighted, sigma) for sigma in RIM_SIGMAS]).sum(0)
    return in_pixels(fade * sums[:, :3] / (sums[:, 3:] + 1e-3), cells.step, errors)


def _trend(colour: Tensor, sky: Tensor, rays: Tensor) -> Tensor:
    """Colours (3, h, w) that are linear in bearing and air mass, by reweighted least squares."""
    x, y, z = rays.unbind(-1)
    terms = torch.stack([x, z, 1 / y.clamp(min=MIN_ELEVATION_SINE)], -1)
    terms = F.pad(terms - terms[sky].mean(0), [0, 1], value=1)
    samples, wanted = terms[sky], colour[:, sky].T
    weights = torch.ones(len(samples), 1)
    ridge = torch.diag(torch.tensor([RIDGE, RIDGE, RIDGE, 0]))
    for _ in range(FIT_ROUNDS):
        weighted = (samples * weights / weights.sum()).T
        fit = torch.linalg.solve(weighted @ samples + ridge, weighted @ wanted)
        weights = 1 / (1 + ((samples @ fit - wanted) / FIT_SCALE).square().mean(1, keepdim=True))
    trend: Tensor = terms @ fit
    return trend.movedim(-1, 0)


def _membrane(values: Tensor, weights: Tensor, domain: Tensor) -> Tensor:
    """The smooth continuation (1, 3, h, w) of weighted values across a domain (h, w)."""
    nodes = pool(domain.float()[None], SHRINK)[0] > 0
    shares = pool(weights, SHRINK)[0, 0, nodes]
    means = pool(values * weights, SHRINK)[0][:, nodes].T / shares[:, None].clamp(min=1e-6)
    solved = solve_membrane(
        means.numpy(), shares.numpy(), neighbours(nodes.numpy()), stiffness=STIFFNESS
    )
    small = torch.zeros(1, 3, *nodes.shape)
    small[0][:, nodes] = torch.from_numpy(solved).float().T
    return in_pixels(small, SHRINK, values)


def _grain(picture: Tensor, sky: Tensor, step: int) -> Tensor:
    """A mosaic (1, 3, H, W) of the high frequencies of tiles of plain sky, alike in every run."""
    height, width = picture.shape[-2:]
    generator = torch.Generator().manual_seed(0)
    centres = (distance_to(~sky) * step > GRAIN_TILE / 2).nonzero() * step + step // 2
    if not len(centres):
        centres = sky.nonzero() * step
    centres = centres[torch.randint(len(centres), (GRAIN_SAMPLES,), generator=generator)]
    span = torch.arange(GRAIN_TILE) - GRAIN_TILE // 2
    rows = (centres[:, :1] + span).clamp(0, height - 1).to(picture.device)
    columns = (centres[:, 1:] + span).clamp(0, width - 1).to(picture.device)
    tiles = picture[0][:, rows[:, :, None], columns[:, None]].transpose(0, 1)
    tiles = tiles - blur(tiles, GRAIN_SIGMA)
    low, high = (round(quantile * GRAIN_SAMPLES) for quantile in GRAIN_QUANTILES)
    tiles = tiles[tiles.square().mean((1, 2, 3)).argsort()[low:high]]
    counts = -(-height // GRAIN_TILE), -(-width // GRAIN_TILE)
    chosen = torch.randint(len(tiles), counts, generator=generator).to(picture.device)
    mosaic = tiles[chosen].permute(2, 0, 3, 1, 4).flatten(3).flatten(1, 2)
    return mosaic[None, :, :height, :width]
