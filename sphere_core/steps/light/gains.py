"""Multiply a picture's light by one gain for each channel, and look after its highlights."""

from dataclasses import dataclass, replace
from functools import cached_property

import torch
from torch import Tensor

from ...filters.colour import hdr_from_display, hdr_to_display, to_linear, to_srgb
from ...filters.spatial import ramp
from ...frames.frame import Encoding, Frame
from ...runtime.memory import as_float, bands, in_full_precision, to_bytes, zeros
from ...runtime.progress import check_interrupt

KNEE = 0.6  # the light above which a brighter picture is rolled off
LEAST_MARGIN = 0.25  # the least share of its distance from clipping that a value keeps
STAYS_WHITE = (0.7, 0.98)  # between this light in all channels, a highlight stops being darkened


@dataclass(frozen=True)
class Gains:
    """The transform that multiplies light by `gains` (1, 3, 1, 1), and keeps its type."""

    gains: Tensor

    def __call__(self, frame: Frame) -> Frame:
        """Light above 1 is multiplied as it is. Any other picture stays in its range."""
        pixels, is_linear = frame.pixels, frame.encoding is Encoding.LINEAR
        if pixels.dtype == torch.uint8 and not is_linear:
            return replace(frame, pixels=_looked_up(pixels, self._table.to(pixels.device)))
        result, gains = zeros(pixels.shape, pixels), self.gains.to(pixels.device)
        is_unbounded = frame.encoding.is_light and bool(pixels.amax() > 1)
        for rows in bands(*pixels.shape[-2:]):
            check_interrupt()
            band = in_full_precision(pixels[..., rows, :].contiguous())  # Planes are quicker.
            light = band if is_linear else hdr_from_display(band)
            light = light * gains if is_unbounded else _bounded(light, light.amin(1, True), gains)
            band = light if is_linear else hdr_to_display(light)
            result[..., rows, :] = _fitting(band, result.dtype)
        return replace(frame, pixels=result)

    @cached_property
    def _table(self) -> Tensor:
        """(3, 256 * 256): what a byte becomes, by its pixel's least channel and its own value."""
        light = to_linear(as_float(torch.arange(256, dtype=torch.uint8)[None]))
        return to_bytes(to_srgb(_bounded(light, light.T, self.gains)))[0].flatten(1)


def _looked_up(pixels: Tensor, table: Tensor) -> Tensor:
    """Bytes (B, 3, H, W) through `Gains._table`."""
    result = zeros(pixels.shape, pixels)
    for rows in bands(*pixels.shape[-2:]):
        check_interrupt()
        red, green, blue = channels = pixels[..., rows, :].contiguous().unbind(1)
        starts = red.minimum(green).minimum(blue).int() * 256
        for index, values in enumerate(channels):
            found = table[index].index_select(0, (starts + values).flatten())
            result[:, index, rows] = found.view_as(values)
    return result


def _fitting(values: Tensor, dtype: torch.dtype) -> Tensor:
    """Values that a type can hold, so that a sun in half floats stays finite."""
    return values.clamp(max=torch.finfo(dtype).max) if dtype.is_floating_point else to_bytes(values)


def _bounded(light: Tensor, least: Tensor, gains: Tensor) -> Tensor:
    """Light times gains within 0..1, given the `least` channel of each pixel."""
    darker = _darkened(light.clamp(0, 1), least, gains.clamp(max=1))
    return _brightened(darker, gains.clamp(min=1))


def _darkened(light: Tensor, least: Tensor, gains: Tensor) -> Tensor:
    """Light times gains of up to 1, but for what is nearly white, which a clipped window stays."""
    whiteness = ramp(least, *STAYS_WHITE)
    return light * (gains + (1 - gains) * whiteness.square() * (3 - 2 * whiteness))


def _brightened(light: Tensor, gains: Tensor) -> Tensor:
    """Light times gains of at least 1 up to `KNEE`, and from there a hyperbola that ends at 1."""
    start = KNEE / gains
    beyond, slope = ((light - start) / (1 - start)).clamp_(min=0), (gains - KNEE) / (1 - KNEE)
    shoulder = slope * beyond / (1 + (slope - 1) * beyond)
    curve = (light * gains).clamp_(max=KNEE) + (1 - KNEE) * shoulder
    return curve.minimum(1 - LEAST_MARGIN * (1 - light))
