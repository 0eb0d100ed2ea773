"""Set a panorama's exposure and white point, by itself or to a reference."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import median
from typing import NamedTuple

from torch import Tensor

from ..filters.colour import colour_temperature
from ..frames.frame import Frame
from ..frames.recognition import is_grey
from ..geometry import Equirect
from ..runtime.report import Report
from .light.casts import Cast
from .light.colour_survey import LEAST_WHITE, ColourSurvey, level_weights
from .light.gains import STAYS_WHITE, Gains
from .step import Source, Transform, sample_frames, unchanged
from .tone_map import AS_COLOUR

BOTH, WHITE_ONLY, EXPOSURE_ONLY = ADJUSTS = ("exposure and white", "white", "exposure")
# Tuned on the rooms of 25 real cameras' files and one tour, and on Poly Haven's panoramas.
LEVEL = 0.3  # the light of a well exposed picture's walls or sky
FAR = 1.0  # stops from that, beyond which a picture may be dark or bright on purpose
MOST_STOPS = 1.5  # that a picture is brightened with no reference
LEAST_STOPS = -0.7  # and darkened, which soon turns white walls grey
LEEWAY = 0.7  # stops from `LEVEL` that are left where no white ceiling tells the level
BRIGHTEST_CEILING = 0.5  # stops above its room. A brighter white is the sky between leaves.
PAINT_WARMTH = 0.15  # between a ceiling and its highlights, beyond which it is painted
BRIGHT = 0.85  # the light to which the brightest tenth may be raised
SAME_COLOURS = 0.6  # the score of `shift_from` from which two pictures show like surfaces
# A tour keeps its rooms' usual look within these bounds, since a ceiling is seldom pure white.
TOUR_WHITES = (Cast(-0.1, -0.06), Cast(0.4, 0.06))  # about 7,100 to 5,200 K
TOUR_STOPS = (-0.5, 0.3)  # below `LEVEL`
TOUR_TOLERANCE = Cast(0.015, 0.007)  # a difference between rooms that is too small to see
NO_CAST = 0.005  # which changes no byte by more than one
FEWEST_ROOMS = 3  # of a folder that has a usual look
SURVEYED_ROOMS = 16
OVEREXPOSED_STOPS, OVEREXPOSED_SHARE = 0.4, 0.15  # darkening, and clipping that then shows
SAMPLED_FRAMES = 5  # of a clip
GIVE_REFERENCE = "connect a panorama that looks right to `reference`, or add --balance-to PHOTO"
SIMILAR_PLACE = "a reference of a similar place"
KEEP_EXPOSURE = f'set `adjust` to "{WHITE_ONLY}", or add --balance-only white'


class Look(NamedTuple):
    """A room's white and its highlights' colour, and the stops by which it is below `LEVEL`."""

    white: Cast = Cast()
    highlight: Cast = Cast()
    stops: float = 0.0
    tolerance: Cast = Cast()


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
        """Measure once for both eyes, and on a few frames that are spread through a clip."""
        samples = sample_frames(frames, SAMPLED_FRAMES)
        frame, reference = samples[0], self._reference_survey
        frame.require_sphere("The picture to balance")
        if transfer := frame.metadata.hdr_transfer:
            raise ValueError(
                f"This video is HDR ({transfer}), and Balance knows only the ordinary curve. Leave "
                "Balance out, and grade it in a video editor."
            )
        if frame.encoding.is_data:
            report.doubt(f"Not balanced: it holds {frame.encoding.value}, not light. {AS_COLOUR}")
            return unchanged
        survey = ColourSurvey.of(*samples)
        if not survey.areas.any():
            report.doubt("Not balanced: nearly all of the picture is missing.")
            return unchanged
        if reference:
            find_cast, find_stops = partial(_cast_from, reference), partial(_stops_to, reference)
        else:
            look = _usual_look(frame, report)
            find_cast, find_stops = partial(_own_cast, look), partial(_own_stops, look)
        keeps_white = self.adjust == EXPOSURE_ONLY or all(is_grey(each.pixels) for each in samples)
        cast = Cast() if keeps_white else find_cast(survey, report)
        stops = 0.0 if self.adjust == WHITE_ONLY else find_stops(survey, report)
        stops += self.exposure
        if stops < -OVEREXPOSED_STOPS and survey.clipped_share > OVEREXPOSED_SHARE:
            report.doubt(
                f"{survey.clipped_share:.0%} of it is clipped, which darkening can't undo."
            )
        report.note(f"Balanced by {round(stops, 1) + 0:+.1f} stops{_white_in_words(cast)}.")
        return Gains(2**stops / cast.colour())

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
    stops = _clamp(median(room.stops for room in rooms), *TOUR_STOPS)
    white = _median_cast([room.white for room in rooms]).between(*TOUR_WHITES)
    paint = _median_cast([room.white.minus(room.highlight) for room in rooms])
    return Look(white, white.minus(paint), stops, TOUR_TOLERANCE)


def _median_cast(casts: list[Cast]) -> Cast:
    return Cast(median(cast.warmth for cast in casts), median(cast.tint for cast in casts))


def _look_of_room(frame: Frame) -> Look | None:
    """The look of an indoor panorama that has enough white, and None for any other picture."""
    if not isinstance(frame.projection, Equirect) or frame.encoding.is_data:
        return None
    survey = ColourSurvey.of(frame)
    is_room = survey.areas.any() and survey.is_white_room
    return Look(survey.white, survey.highlight, _stops_below_level(survey)) if is_room else None


def _own_cast(look: Look, survey: ColourSurvey, report: Report) -> Cast:
    """How far a room's white lies from that of a look, as far as its highlights bear that out.

    A cast colours both, and the ceiling's paint only the first.
    """
    if survey.is_outdoors:
        kept = "mostly kept" if survey.white_ceiling else "kept"
        report.note(f"No white ceiling was found, so the camera's white is {kept}.")
    elif survey.white_share < LEAST_WHITE[1]:
        report.doubt(
            f"Only {survey.white_share:.0%} of it looks white or grey, so its white is unsure. "
            f"If its colours are off, {GIVE_REFERENCE}."
        )
    by_white, by_highlight = survey.white.minus(look.white), survey.highlight.minus(look.highlight)
    paint = _paint(by_white, by_highlight)
    if survey.is_white_room and abs(paint.warmth) > PAINT_WARMTH:
        report.note("Its highlights don't share its ceiling's colour, so that is kept as paint.")
    cast = by_white.minus(paint)
    tolerated = cast.between(look.tolerance.times(-1), look.tolerance)
    return cast.minus(tolerated).times(survey.white_ceiling)


def _paint(white: Cast, highlight: Cast) -> Cast:
    """The part of a ceiling's colour that the highlights lack.

    A small gap in warmth is mixed light, and a large one is paint. Breiman's non-negative garrote
    (1995) passes from one to the other with no step.
    """
    gap = max(abs(white.warmth - highlight.warmth), PAINT_WARMTH)
    unshared = white.minus(highlight).between(Cast(), white)
    return unshared.times(1 - (PAINT_WARMTH / gap) ** 2)


def _cast_from(reference: ColourSurvey, survey: ColourSurvey, report: Report) -> Cast:
    """The shift between two pictures' colours if they are alike, and else between their whites."""
    cast, score = survey.shift_from(reference)
    if score >= SAME_COLOURS:
        return cast
    survey, reference = (replace(each, any_lamp=True) for each in (survey, reference))
    unlike = "Its colours are unlike the reference's"
    if not (survey.is_white_room or reference.is_white_room):
        report.doubt(f"{unlike}, and neither has a white ceiling to go by. Choose {SIMILAR_PLACE}.")
        return Cast()
    report.doubt(
        f"{unlike}, so only their whites were matched. If it looks wrong, choose {SIMILAR_PLACE}."
    )
    found, wanted = (_own_cast(Look(), each, Report()) for each in (survey, reference))
    return found.minus(wanted)


def _own_stops(look: Look, survey: ColourSurvey, report: Report) -> float:
    """Towards a look's level, as far as the picture's bright parts have room."""
    gap = _stops_below_level(survey) - look.stops * survey.white_ceiling
    headroom = max(0, math.log2(BRIGHT / survey.quantiles(0)[-1]))
    if min(gap, headroom) > FAR and survey.is_outdoors:
        report.doubt(
            f"It is {_in_words(gap)} than most, which may be meant, so its exposure was kept. "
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
    survey = survey.without(_cast_from(reference, survey, Report()))  # so that both see one white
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
    return _clamp(ceiling, whole - BRIGHTEST_CEILING, whole)  # a darker ceiling is not white


def _mean_stops(ratios: Tensor, weights: Tensor) -> float:
    return float(ratios.log2() @ weights / weights.sum())


def _clamp(value: float, low: float, high: float) -> float:
    return max(low, min(value, high))


def _in_words(stops: float) -> str:
    return f"{abs(stops):.1f} stops {'darker' if stops > 0 else 'brighter'}"


def _white_in_words(cast: Cast) -> str:
    if math.hypot(*cast) < NO_CAST:
        return ", with its white kept"
    kelvin, duv = colour_temperature(cast.colour())
    tint = round(1000 * (duv - colour_temperature(Cast().colour())[1]))
    return f", and for a cast of {round(kelvin, -1):.0f} K, tint {tint:+} (6500 K and 0 are none)"
