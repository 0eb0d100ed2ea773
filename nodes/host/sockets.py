"""The pack's own socket types, and conversions of ComfyUI's IMAGE and MASK."""

from collections.abc import Sequence

import torch
from comfy_api.latest import io
from einops import rearrange
from torch import Tensor

from ...omni_core.sources import Source
from ...sphere_core.choices import DEPTH_KINDS
from ...sphere_core.filters.spatial import scale
from ...sphere_core.geometry import require_full_sphere
from ...sphere_core.runtime.limits import MAX_WIDTH
from ...sphere_core.runtime.memory import is_finite

OmniSocket = io.Custom("OMNIPANO_MODEL")
ViewsSocket = io.Custom("OMNIPANO_VIEWS")
DatasetSocket = io.Custom("COMBO,STRING")  # a folder's name, which fits a list or a text input
FAINT = 0.1  # an alpha or a mask that nowhere reaches this marks nothing: it is a VAE's noise


def width_input(tooltip: str) -> io.Input:
    """The width of a panorama to make. The tooltip says what 0 stands for."""
    return io.Int.Input("width", default=0, min=0, max=MAX_WIDTH, step=2, tooltip=tooltip)


def from_image(image: Tensor, name: str) -> Tensor:
    """An IMAGE as fp32 (B, C, H, W), on the CPU."""
    return rearrange(require_values(image, name), "b h w c -> b c h w")


def require_values(values: Tensor, name: str) -> Tensor:
    """In fp32, on the CPU."""
    if not values.numel() or not is_finite(values):
        raise ValueError(
            f"{name} is empty or holds NaN. Check the node that made it, or run it in fp32."
        )
    return values.to("cpu", torch.float32)


def depth_kind_input(*more: str) -> io.Input:
    """The choice of what a depth map holds."""
    return io.Combo.Input(
        "depth_kind",
        options=[*DEPTH_KINDS, *more],
        optional=True,
        advanced=True,
        tooltip="What a depth map holds: distance (black is 0), an estimator's disparity (near is "
        "white), or that inverted. auto tells from its floor and its range.",
    )


def from_panorama(image: Tensor, name: str) -> Tensor:
    """An IMAGE that shows the whole sphere, as fp32 RGB (B, 3, H, W)."""
    return read_masked(image, None, name, alpha=False).panorama


def read_masked(
    image: Tensor,
    mask: Tensor | None,
    name: str = "The panorama",
    *,
    sphere: bool = True,
    alpha: bool = True,
) -> Source:
    """An IMAGE as RGB (B, 3, H, W), and the holes that its MASK and its `alpha` mark."""
    pixels, holes = with_mask(from_image(image, name), mask)
    if sphere:
        require_full_sphere(pixels, name)
    if alpha and pixels.shape[1] == 4 and pixels[:, 3].min() < 1 - FAINT:
        clear = (1 - pixels[:, 3:]).clamp(0, 1)
        clear = clear.masked_fill(clear < FAINT / 4, 0)
        holes = clear if holes is None else holes.maximum(clear)
    rgb = pixels[:, :3] if pixels.shape[1] >= 3 else pixels[:, :1].expand(-1, 3, -1, -1)
    return Source(rgb, holes)


def with_mask(pixels: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor | None]:
    """Pixels and their MASK, at one size and batch. Load Image's 64x64 stand-in is no mask."""
    if mask is None or (mask.shape[-2:] == (64, 64) and not mask.any()):
        return pixels, None
    mask = require_values(mask, "The mask")
    (height, width), (rows, columns) = pixels.shape[-2:], mask.shape[-2:]
    if not has_shape_of(mask, pixels):
        raise ValueError(
            f"The mask is {columns}x{rows}, another shape than its picture's {width}x{height}. "
            "Connect a mask that was made for this picture."
        )
    planes = mask.reshape(-1, 1, rows, columns)
    planes = planes if planes.min() >= 0 and planes.max() <= 1 else planes.clamp(0, 1)
    pixels, planes = match_batches({"the picture": pixels, "the mask": planes}).values()
    return pixels, scale(planes, pixels.shape[-2:])


def has_shape_of(mask: Tensor, pixels: Tensor) -> bool:
    """Whether two tensors (..., H, W) have one aspect ratio, but for the rounding of sizes."""
    (height, width), (rows, columns) = pixels.shape[-2:], mask.shape[-2:]
    return abs(columns * height - rows * width) <= max(0.05 * rows * width, width, columns)


def to_image(pixels: Tensor) -> Tensor:
    """(B, C, H, W) as an IMAGE."""
    return rearrange(pixels, "b c h w -> b h w c").contiguous()


def joined(pictures: Sequence[Tensor]) -> Tensor:
    """One batch. A single picture is not copied."""
    return pictures[0] if len(pictures) == 1 else torch.cat([*pictures])


def match_batches(batches: dict[str, Tensor]) -> dict[str, Tensor]:
    """Repeat batches of one to the length of the others, which must agree."""
    count = max(map(len, batches.values()), default=1)
    if any(len(batch) not in (1, count) for batch in batches.values()):
        sizes = ", ".join(f"{name} has {len(batch)}" for name, batch in batches.items())
        raise ValueError(f"The batches don't match: {sizes}. Give each the same number, or one.")
    return {name: batch.expand(count, *batch.shape[1:]) for name, batch in batches.items()}
