"""Make an 8-bit panorama light a scene: give back the light that its clipped highlights lost."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from torch import Tensor

from ..filters.colour import exceeds_white, from_logc3, hdr_to_display, luminance
from ..frames.frame import Encoding, Frame
from ..geometry.projection import Aimed
from ..runtime.memory import in_full_precision
from ..runtime.report import Report
from .light.fitted_weights import FITTED
from .light.gain_map import RecordedLight
from .light.highlights import clipped_shares, lost_light, with_lost_light
from .light.regressions import LightFit
from .light.small_sphere import SmallSphere
from .step import Source, Transform, key_frame, unchanged
from .sun.disc import draw_sun
from .sun.finding import LIKELY, Sun, find_sun
from .sun.strength import sun_over_sky
from .tone_map import AS_COLOUR

UNSURE = (0.25, 0.75)  # between these probabilities, it is doubtful whether there is a sun
WIDEST_SPREAD = 2.5  # degrees, beyond which its place is doubtful
SUN_GAIN = 200  # a gain map that reaches this holds its own sun. A phone's ends below 20.
PLACE_SUN = "connect a viewer that looks at it to Expand HDR's `sun`, or add --sun YAW PITCH"
NO_SUN = "turn off `find_sun`, or add --no-sun"

Brighten = Callable[[Frame], Tensor]  # gives a frame's HDR display values, in a tensor of their own


@dataclass(frozen=True)
class ExpandHDR:
    """Give a level panorama light above 1: that of its file's gain map, or else a guess.

    The guess leaves pixels that weren't clipped as they are. `stops` scales all that is added, and
    `sun_stops` the sun once more. With `finds_sun`, one is looked for unless the `sun` is given. A
    `log_encoded` picture holds its light already, in ARRI's LogC3.
    """

    stops: float = 0.0
    sun: Aimed | None = None
    log_encoded: bool = False
    finds_sun: bool = True
    sun_stops: float = 0.0
    weights: LightFit = FITTED

    def fit(self, frames: Source, report: Report) -> Transform:
        """Find the sun and the lost light on one frame, for both eyes and all of a clip."""
        frame = key_frame(frames)
        frame.require_sphere("The picture to expand")
        if frame.encoding.is_data:
            report.doubt(f"Not expanded: it holds {frame.encoding.value}, not light. {AS_COLOUR}")
            return unchanged
        if self.log_encoded:
            return self._fit_log(frame, report)
        if frame.encoding.is_light and exceeds_white(frame.pixels):
            report.note("Not expanded: it has real light above 1 already, which was kept.")
            return unchanged
        return self._fit_clipped(frame, report)

    def _fit_log(self, frame: Frame, report: Report) -> Transform:
        """The transform of a LogC3 picture, in which no sun is looked for."""
        if self.sun_stops and not self.sun:
            report.doubt("The sun's strength was not used: a LogC3 picture gets only a given sun.")
        small = SmallSphere.of(_as_hdr(frame, _decode_log(frame)))
        sky = small.overhead(luminance(small.light))
        return self._with_sun(_decode_log, self.sun, small, sky, report)

    def _fit_clipped(self, frame: Frame, report: Report) -> Transform:
        """The transform of an ordinary picture, by its gain map if that still fits."""
        small = SmallSphere.of(frame)
        lost = lost_light(small, self.weights.highlights)
        gain = 1 + (lost * clipped_shares(small.clipped)).sum(1, True)
        sky = small.overhead(luminance(small.light) * gain)
        brighten: Brighten = partial(with_lost_light, lost * 2**self.stops)
        if recorded := _recorded_light(frame, small, report):
            brighten = partial(recorded.apply, stops=self.stops)
            if recorded.gain.amax() > SUN_GAIN:
                if self.sun or self.sun_stops:
                    report.doubt("The sun's settings were not used: the gain map has its own sun.")
                return partial(_expanded, brighten, None, 0)
        sun = self._sun_of(frame, small, report)
        if self.sun_stops and sun is None:
            report.doubt(f"The sun's strength was not used: there is no sun. For one, {PLACE_SUN}.")
        return self._with_sun(brighten, sun, small, sky, report)

    def _sun_of(self, frame: Frame, small: SmallSphere, report: Report) -> Aimed | None:
        if self.sun:
            return self.sun
        if not self.finds_sun:
            report.note("No sun was looked for.")
            return None
        return _judged(find_sun(frame, small, self.weights.sun), report)

    def _with_sun(
        self, brighten: Brighten, sun: Aimed | None, small: SmallSphere, sky: float, report: Report
    ) -> Transform:
        """The transform that also draws a sun, in proportion to the mean light of the `sky`."""
        if sun is None:
            return partial(_expanded, brighten, None, 0)
        ratio = sun_over_sky(small, sun.pitch, self.weights.sun_strength) * 2**self.sun_stops
        report.note(f"The sun is at {_place_of(sun)}, and {ratio:.2g} times as strong as the sky.")
        return partial(_expanded, brighten, sun, math.pi * sky * ratio * 2**self.stops)


def _judged(sun: Sun | None, report: Report) -> Aimed | None:
    """The place of a candidate that is more likely the sun than not. Says how sure that is."""
    if sun is None or sun.confidence < UNSURE[0]:
        report.note(f"No sun was found ({_percent(1 - sun.confidence if sun else 1)} sure).")
        return None
    if sun.confidence < LIKELY:
        report.doubt(
            f"No sun was added, but the glare at {_place_of(sun.aim)} may be one "
            f"({_percent(sun.confidence)} likely). If it is, {PLACE_SUN}."
        )
        return None
    found = f"Found a sun ({_percent(sun.confidence)} sure, to about {max(sun.spread, 1):.0f}°)."
    if sun.confidence < UNSURE[1]:
        report.doubt(f"{found} If that is a lamp or a cloud, {NO_SUN}.")
    elif sun.spread > WIDEST_SPREAD:
        report.doubt(f"{found} Its glare is wide. If the shadows fall wrong, {PLACE_SUN}.")
    else:
        report.note(found)
    return sun.aim


def _recorded_light(frame: Frame, small: SmallSphere, report: Report) -> RecordedLight | None:
    if frame.metadata.gain_map is None:
        return None
    recorded = RecordedLight.of(frame, small, frame.metadata.gain_map)
    if recorded is None:
        report.doubt(
            "The light is a guess, since the file's gain map doesn't line up with this picture. To "
            "use it from the start, set Load's `open_as` to Ultra HDR, or add --gain-map."
        )
    else:
        stops = math.log2(recorded.gain.amax())
        report.note(f"The light is that of the file's gain map, up to {stops:+.1f} stops.")
    return recorded


def _decode_log(frame: Frame) -> Tensor:
    return hdr_to_display(from_logc3(in_full_precision(frame.pixels).clamp(0, 1)).clamp_(min=0))


def _expanded(brighten: Brighten, sun: Aimed | None, irradiance: float, frame: Frame) -> Frame:
    pixels = brighten(frame)
    if sun:
        draw_sun(pixels, sun, irradiance)
    return _as_hdr(frame, pixels)


def _as_hdr(frame: Frame, pixels: Tensor) -> Frame:
    expanded = replace(frame, pixels=pixels, encoding=Encoding.HDR)
    return expanded.with_metadata(bits=32, gain_map=None)


def _place_of(sun: Aimed) -> str:
    return f"yaw {sun.yaw:.1f}°, pitch {sun.pitch:.1f}°"


def _percent(probability: float) -> str:
    return f"{min(probability, 0.99):.0%}"
