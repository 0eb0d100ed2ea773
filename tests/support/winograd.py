"""A faster CPU kernel for wide 3x3 convolutions, in which the real VAE spends most of its time.

It is Winograd's F(4x4, 3x3) (Lavin and Gray, 2016), with a quarter of the multiplications. GPUs
choose such kernels by themselves. It is installed below autograd, so no caller changes.
"""

from functools import cache

import torch
from torch import Tensor
from torch._prims_common import suggest_memory_format
from torch.nn import functional as F

TILE, WINDOW = 4, 6  # the sides of a tile of the result, and of the input that it depends on
POINTS = (0, 2 / 3, -2 / 3, 3 / 2, -3 / 2)  # these round less than the usual 0, ±1 and ±2
# Below these, the transforms cost more than they save. Tuned on one AVX2 core.
MIN_CHANNELS = 128
MIN_PIXELS = 512
BAND_TILES = 256  # tiles at a time, so that their transforms stay in the cache


def _evaluation(terms: int) -> Tensor:
    """The matrix (6, terms) that evaluates a polynomial at `POINTS` and at infinity."""
    finite = torch.tensor(POINTS, dtype=torch.float64)[:, None] ** torch.arange(terms)
    return torch.cat([finite, torch.eye(terms)[-1:]])


def _in_two_dimensions(matrix: Tensor) -> Tensor:
    return torch.kron(matrix.contiguous(), matrix.contiguous()).float()


OF_KERNEL = _in_two_dimensions(_evaluation(3))
OF_WINDOW = _in_two_dimensions(_evaluation(WINDOW).inverse().T)
TO_TILE = _in_two_dimensions(_evaluation(TILE).T)


def convolve(maps: Tensor, weight: Tensor, bias: Tensor | None, padding: list[int]) -> Tensor:
    """`conv2d` of maps (N, C, H, W) with a weight (K, C, 3, 3), channels last."""
    top, left = padding
    height, width = maps.shape[2] + 2 * top - 2, maps.shape[3] + 2 * left - 2
    margins = [0, 0, left, left + -width % TILE, top, top + -height % TILE]
    padded = F.pad(maps.permute(0, 2, 3, 1), margins)
    windows = padded.unfold(1, WINDOW, TILE).unfold(2, WINDOW, TILE)
    count, rows, columns = windows.shape[:3]
    kernels = _transform(OF_KERNEL, weight.flatten(2).mT).permute(1, 2, 0)

    tiles = maps.new_empty(count, rows, TILE, columns, TILE, len(weight))
    band_rows = max(1, BAND_TILES // columns)
    band_maps = max(1, band_rows // rows)
    for sources, targets in zip(windows.split(band_maps), tiles.split(band_maps), strict=True):
        bands = zip(sources.split(band_rows, 1), targets.split(band_rows, 1), strict=True)
        for source, target in bands:
            _convolve_band(source, kernels, target)

    result = tiles.view(count, rows * TILE, columns * TILE, -1)[:, :height, :width]
    return (result if bias is None else result.add_(bias)).permute(0, 3, 1, 2)


def _convolve_band(windows: Tensor, kernels: Tensor, tiles: Tensor) -> None:
    """Fill tiles (N, y, 4, x, 4, K) from windows (N, y, x, C, 6, 6) and kernels (36, C, K)."""
    flat = windows.movedim(3, -1).reshape(-1, WINDOW**2, windows.shape[3])
    products = _transform(OF_WINDOW, flat).transpose(0, 1).bmm(kernels)
    target = tiles.transpose(2, 3)
    target.copy_(_transform(TO_TILE, products.transpose(0, 1)).view(target.shape))


def _transform(matrix: Tensor, batch: Tensor) -> Tensor:
    """`matrix @ batch`, as many small products, which stay in the cache."""
    return matrix.expand(len(batch), -1, -1).bmm(batch)


def _pays(maps: Tensor, weight: Tensor) -> bool:
    is_wide_3x3 = weight.shape[2:] == (3, 3) and min(weight.shape[:2]) >= MIN_CHANNELS
    is_large = maps.numel() >= MIN_PIXELS * maps.shape[1]
    return is_wide_3x3 and is_large and maps.dtype == torch.float32


def _layout(*tensors: Tensor) -> torch.memory_format:
    """The layout that torch's own kernel gives."""
    is_last = any(suggest_memory_format(each) == torch.channels_last for each in tensors)
    return torch.channels_last if is_last else torch.contiguous_format


@cache
def install() -> torch.library.Library:
    """Use `convolve` in this process wherever it pays. The cache keeps the registration alive."""
    direct = torch.library.get_kernel("aten::mkldnn_convolution", "CPU")

    def kernel(keys, maps, weight, bias, padding, stride, dilation, groups):
        is_plain = {*stride, *dilation, groups} == {1}
        if not (is_plain and _pays(maps, weight)):
            return direct.call_boxed(keys, maps, weight, bias, padding, stride, dilation, groups)
        result = convolve(maps, weight, bias, padding)
        return result.contiguous(memory_format=_layout(maps, weight))

    library = torch.library.Library("aten", "IMPL")
    library.impl("mkldnn_convolution", kernel, "CPU", with_keyset=True)
    return library
