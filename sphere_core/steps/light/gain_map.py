"""The light of a file's gain map, carried over to what has become of its picture."""

from dataclasses import dataclass

from torch import Tensor

from ...filters.colour import hdr_from_display, hdr_to_display
from ...filters.spatial import blur, dilate, enlarged_rows, push_pull, ramp, scale
from ...frames.frame import Frame
from ...frames.metadata import GainMap
from ...frames.warping import warp_frame
from ...geometry import Equirect, resample
from ...geometry.projection import Aimed
from ...runtime.memory import as_float, bands, in_full_precision, zeros
from .small_sphere import SMALL, SmallSphere

OFFSET = 1 / 64  # of light, as in Ultra HDR, which keeps a gain finite in black
BRIGHTEST = 65000  # of light. A map that was made of half floats ends just past the largest one.
CHANGED = (0.3, 0.6)  # stops from the file's picture, between which a region counts as edited
LEAST_UNCHANGED = 0.6  # the share of the sphere below which it is another picture


@dataclass(frozen=True)
class RecordedLight:
    """The `gain` (eyes, 3, H, W) by which a gain map multiplies a frame's light."""

    gain: Tensor

    @classmethod
    def of(cls, frame: Frame, small: SmallSphere, gain_map: GainMap) -> "RecordedLight | None":
        """The gain, turned as the frame was. An edited region takes that of its surroundings.

        None if the file is gone, or the frame no longer shows what the file did.
        """
        try:
            base, light = gain_map()
        except (OSError, ValueError):
            return None
        if not isinstance(base.projection, Equirect) or base.pixels.shape != light.pixels.shape:
            return None
        source, target = _projections(base, frame)
        eyes = slice(len(frame.pixels))
        base = base.map_planes(lambda planes: planes[eyes])
        is_moved = source != target
        in_place = warp_frame(base, source, SMALL) if is_moved else base
        edited = _edited(small, SmallSphere.of(in_place))
        if small.mean(edited) > 1 - LEAST_UNCHANGED:
            return None
        gain = _gain_between(base.pixels, light.pixels[eyes])
        gain = resample(gain, source, target, "smooth") if is_moved else gain
        if edited.any():
            _fill_edited(gain, edited)
        return cls(gain)

    def apply(self, frame: Frame, stops: float) -> Tensor:
        """The frame as HDR display values, with what the map adds scaled by `stops`."""
        display = frame.display_values()
        result = zeros(display.shape, display[..., :2, :2].float())
        for rows in bands(*display.shape[-2:]):
            light = hdr_from_display(in_full_precision(display[..., rows, :]))
            added = (light + OFFSET) * (self.gain[..., rows, :].to(light) - 1)
            result[..., rows, :] = hdr_to_display((light + added * 2**stops).clamp_(min=0))
        return result


def _projections(base: Frame, frame: Frame) -> tuple[Equirect, Equirect]:
    """The file's picture in the frame's axes, and the frame. Both know where their camera is."""
    then, now = (each.metadata.camera or Aimed() for each in (base, frame))
    source = Equirect(*base.size)
    return source if then == now else now.mount(then.unmount(source)), Equirect(*frame.size)


def _gain_between(display: Tensor, light: Tensor) -> Tensor:
    gain = zeros(light.shape, light)
    for rows in bands(*light.shape[-2:]):
        base = hdr_from_display(as_float(display[..., rows, :]))
        gain[..., rows, :] = (light[..., rows, :].clamp(max=BRIGHTEST) + OFFSET) / (base + OFFSET)
    return gain


def _edited(now: SmallSphere, then: SmallSphere) -> Tensor:
    """(1, 1, h, w): 1 where a picture has changed by more than its exposure and white did."""
    before, after = (blur(each.light, 1, SMALL.pad) + OFFSET for each in (then, now))
    stops = (after / before).log2()
    usual = stops.flatten(2).median(2).values[..., None, None]
    beyond = stops - stops.clamp(usual.clamp(max=0), usual.clamp(min=0))  # highlights move less
    return dilate(ramp(beyond.abs().amax(1, True), *CHANGED), 1, SMALL.pad)


def _fill_edited(gain: Tensor, edited: Tensor) -> None:
    """Interpolate a gain's `edited` regions in place, in stops."""
    stops, kept = scale(gain, edited.shape[-2:]).log2(), (edited == 0).float()
    around = push_pull(stops * kept, kept, pad=SMALL.pad).exp2()
    size = gain.shape[-2:]
    for rows in bands(*size):
        fill, opacity = (enlarged_rows(each, size, rows, SMALL.pad) for each in (around, edited))
        gain[..., rows, :].lerp_(fill, opacity)
