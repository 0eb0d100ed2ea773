"""Set a panorama's exposure and white point, by itself or to a reference."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import median
from typing import NamedTuple

from torch import Tensor

from ..filters.colour import colour_temperature, hdr_from_display, hdr_to_display
from ..filters.spatial import ramp
from ..frames.frame import Encoding, Frame
from ..frames.recognition import is_grey
from ..geometry import Equirect
from ..runtime.memory import as_float, bands, to_bytes, zeros
from ..runtime.progress import check_interrupt
from ..runtime.report import Report
from .light.colour_survey import LEAST_WHITE, Cast, ColourSurvey, best_shift, level_weights
from .step import Source, Transform, unchanged
from .tone_map import AS_COLOUR

BOTH, WHITE_ONLY, EXPOSURE_ONLY = ADJUSTS = ("exposure and white", "white", "exposure")
# Tuned on the rooms of 25 real cameras' files and one tour, and on Poly Haven's panoramas.
LEVEL = 0.3  # the light of a well exposed picture's walls or sky
FAR = 1.0  # stops from that, beyond which a picture may be dark or bright on purpose
MOST_STOPS = 1.5  # that a picture is brightened with no reference
LEAST_STOPS = -0.7  # and darkened, which soon turns white walls grey
LEEWAY = 0.7  # stops from `LEVEL` that are left where no white ceiling tells the level
BRIGHTEST_CEILING = 0.5  # stops above its room. A brighter white is the sky between leaves.
BRIGHT = 0.85  # the light to which the brightest tenth may be raised
SAME_COLOURS = 0.6  # the score of `best_shift` from which two pictures show like surfaces
# A tour keeps its rooms' usual look within these bounds, since a ceiling is seldom pure white.
TOUR_WARMTH = (-0.1, 0.4)  # about 7,100 to 5,200 K
TOUR_TINT = (-0.06, 0.06)
TOUR_STOPS = (-0.5, 0.3)  # below `LEVEL`
FEWEST_ROOMS = 3  # of a folder that has a usual look
SURVEYED_ROOMS = 16
OVEREXPOSED_STOPS, OVEREXPOSED_SHARE = 0.4, 0.15  # darkening, and clipping that then shows
KNEE = 0.6  # the light above which a brighter picture is rolled off
LEAST_MARGIN = 0.25  # the least share of its distance from clipping that a value keeps
STAYS_WHITE = (0.7, 0.98)  # between this light in all channels, a highlight stops being darkened
GIVE_REFERENCE = "connect a panorama that looks right to `reference`, or add --balance-to PHOTO"
KEEP_EXPOSURE = f'set `adjust` to "{WHITE_ONLY}", or add --balance-only white'


class Look(NamedTuple):
    """A room's white, and the stops by which it is darker than `LEVEL`."""

    white: Cast = Cast()
    stops: float = 0.0


@dataclass(frozen=True)
class Balance:
    """Multiply the light of a level panorama by one gain for each channel.

    It is matched to the `reference`, or else to the usual room of its folder, or else to neutral.
    `adjust` is one of `ADJUSTS`, and `exposure` is in stops beyond what is found.
    """

    adjust: str = BOTH
    exposure: float = 0.0
    reference: Frame | None = None

    def fit(self, frames: Source, report: Report) -> Transform:
        """Measure once, for both eyes and on the middle frame of a clip."""
        frame, reference = frames[len(frames) // 2], self._reference_survey
        frame.require_sphere("The picture to balance")
        if frame.encoding.is_data:
            report.doubt(f"Not balanced: it holds {frame.encoding.value}, not light. {AS_COLOUR}")
            return unchanged
        survey = ColourSurvey.of(frame)
        if not survey.areas.any():
            report.doubt("Not balanced: nearly all of the picture is missing.")
            return unchanged
        if reference:
            find_cast, find_stops = partial(_cast_from, reference), partial(_stops_to, reference)
        else:
            look = _usual_look(frame, report)
            find_cast, find_stops = partial(_own_cast, look), partial(_own_stops, look)
        keeps_white = self.adjust == EXPOSURE_ONLY or is_grey(frame.pixels)
        cast = Cast() if keeps_white else find_cast(survey, report)
        stops = 0.0 if self.adjust == WHITE_ONLY else find_stops(survey, report)
        stops += self.exposure
        if stops < -OVEREXPOSED_STOPS and survey.clipped_share > OVEREXPOSED_SHARE:
            report.doubt(
                f"{survey.clipped_share:.0%} of it is clipped, which darkening can't undo."
            )
        report.note(f"Balanced by {round(stops, 1) + 0:+.1f} stops{_white_in_words(cast)}.")
        return partial(_with_gains, 2**stops / cast.colour())

    @cached_property
    def _reference_survey(self) -> ColourSurvey | None:
        """Measured once for all the pictures of a folder."""
        if self.reference is None:
            return None
        self.reference.require_sphere("The reference")
        if self.reference.encoding.is_data:
            holds = self.reference.encoding.value
            raise ValueError(f"The reference holds {holds}, not light. {AS_COLOUR}")
        survey = ColourSurvey.of(self.reference)
        if not survey.areas.any():
            raise ValueError("Nearly all of the reference is missing. Choose a whole panorama.")
        return survey


def _usual_look(frame: Frame, report: Report) -> Look:
    """The median of the rooms in a picture's folder, or neutral if it has too few."""
    folder = frame.metadata.folder
    rooms = list(folder.survey(_look_of_room, SURVEYED_ROOMS).values()) if folder else []
    if len(rooms) < FEWEST_ROOMS:
        if folder:
            report.note("Its folder has too few equirectangular rooms to match it to.")
        return Look()
    report.note(f"Rooms are matched to the usual look of {len(rooms)} in this folder.")
    warmth = _clamp(median(room.white.warmth for room in rooms), *TOUR_WARMTH)
    tint = _clamp(median(room.white.tint for room in rooms), *TOUR_TINT)
    stops = _clamp(median(room.stops for room in rooms), *TOUR_STOPS)
    return Look(Cast(warmth, tint), stops)


def _look_of_room(frame: Frame) -> Look | None:
    """The look of an indoor panorama that has enough white, and None for any other picture."""
    if not isinstance(frame.projection, Equirect) or frame.encoding.is_data:
        return None
    survey = ColourSurvey.of(frame)
    is_room = survey.areas.any() and survey.is_white_room
    return Look(survey.white, _stops_below_level(survey)) if is_room else None


def _own_cast(look: Look, survey: ColourSurvey, report: Report) -> Cast:
    """How far a room's white lies from that of a look, as far as it can be trusted."""
    if survey.is_outdoors:
        report.note("It seems to be under open sky, where the camera's white is kept.")
    elif survey.white_share < LEAST_WHITE[1]:
        report.doubt(
            f"Only {survey.white_share:.0%} of it looks white or grey, so its white is unsure. "
            f"If its colours are off, {GIVE_REFERENCE}."
        )
    return survey.white.minus(look.white).times(survey.white_ceiling)


def _cast_from(reference: ColourSurvey, survey: ColourSurvey, report: Report) -> Cast:
    """The shift between two pictures' colours if they are alike, and else between their whites."""
    cast, score = best_shift(survey.histogram(), reference.histogram())
    if score >= SAME_COLOURS:
        return cast
    report.doubt(
        "Its colours are unlike the reference's, so only their whites were matched. If it looks "
        "wrong, choose a reference of a similar place."
    )
    found, wanted = (_own_cast(Look(), each, Report()) for each in (survey, reference))
    return found.minus(wanted)


def _own_stops(look: Look, survey: ColourSurvey, report: Report) -> float:
    """Towards a look's level, as far as the picture's bright parts have room."""
    gap = _stops_below_level(survey) - look.stops * survey.white_ceiling
    headroom = max(0, math.log2(BRIGHT / survey.quantiles(0)[-1]))
    if min(gap, headroom) > FAR and survey.is_outdoors:
        report.doubt(
            f"It is {_in_words(gap)} than daylight and may show night, so its exposure was kept. "
            "To brighten it, raise `exposure`, or add --exposure STOPS."
        )
        return 0.0
    beyond_leeway = math.copysign(max(0, abs(gap) - (1 - survey.white_ceiling) * LEEWAY), gap)
    stops = min(beyond_leeway, headroom)
    if abs(stops) > FAR:
        report.doubt(f"It was {_in_words(gap)} than most. If that is meant, {KEEP_EXPOSURE}.")
    return _clamp(stops, LEAST_STOPS, MOST_STOPS)


def _stops_to(reference: ColourSurvey, survey: ColourSurvey, report: Report) -> float:
    """The mean step between two pictures' quantiles, less those that either may have rolled off."""
    white_ceiling = min(reference.white_ceiling, survey.white_ceiling)
    wanted, found = reference.quantiles(white_ceiling), survey.quantiles(white_ceiling)
    is_linear = wanted.maximum(found) < STAYS_WHITE[0]
    stops = _mean_stops(wanted / found, level_weights() * (is_linear + 1e-4))
    if abs(stops) > MOST_STOPS:
        report.doubt(
            f"It was {_in_words(stops)} than the reference. If that is meant, {KEEP_EXPOSURE}."
        )
    return stops


def _stops_below_level(survey: ColourSurvey) -> float:
    whole, ceiling = (
        _mean_stops(LEVEL / survey.quantiles(share), level_weights())
        for share in (0, survey.white_ceiling)
    )
    return max(ceiling, whole - BRIGHTEST_CEILING)


def _mean_stops(ratios: Tensor, weights: Tensor) -> float:
    return float(ratios.log2() @ weights / weights.sum())


def _clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


def _in_words(stops: float) -> str:
    return f"{abs(stops):.1f} stops {'darker' if stops > 0 else 'brighter'}"


def _white_in_words(cast: Cast) -> str:
    if cast == Cast():
        return ", with its white kept"
    kelvin, duv = colour_temperature(cast.colour())
    tint = round(1000 * (duv - colour_temperature(Cast().colour())[1]))
    return f", and for a cast of {round(kelvin, -1):.0f} K, tint {tint:+} (6500 K and 0 are none)"


def _with_gains(gains: Tensor, frame: Frame) -> Frame:
    """Light above 1 is multiplied as it is. Any other picture stays in its range, and in bytes."""
    pixels, is_linear = frame.pixels, frame.encoding is Encoding.LINEAR
    result, gains = zeros(pixels.shape, pixels), gains.to(pixels.device)
    is_unbounded = frame.encoding.is_light and bool(pixels.amax() > 1)
    for rows in bands(*pixels.shape[-2:]):
        check_interrupt()
        band = as_float(pixels[..., rows, :])
        light = band if is_linear else hdr_from_display(band)
        if is_unbounded:
            light = light * gains
        else:
            darker = _darkened(light.clamp(0, 1), gains.clamp(max=1))
            light = _brightened(darker, gains.clamp(min=1))
        band = light if is_linear else hdr_to_display(light)
        result[..., rows, :] = band if result.is_floating_point() else to_bytes(band)
    return replace(frame, pixels=result)


def _darkened(light: Tensor, gains: Tensor) -> Tensor:
    """Light times gains of up to 1, but for what is nearly white, which a clipped window stays."""
    whiteness = ramp(light.amin(1, True), *STAYS_WHITE)
    return light * (gains + (1 - gains) * whiteness.square() * (3 - 2 * whiteness))


def _brightened(light: Tensor, gains: Tensor) -> Tensor:
    """Light times gains of at least 1 up to `KNEE`, and from there a hyperbola that ends at 1."""
    start = KNEE / gains
    beyond, slope = ((light - start) / (1 - start)).clamp_(min=0), (gains - KNEE) / (1 - KNEE)
    shoulder = slope * beyond / (1 + (slope - 1) * beyond)
    curve = (light * gains).clamp_(max=KNEE) + (1 - KNEE) * shoulder
    return curve.minimum(1 - LEAST_MARGIN * (1 - light))
