"""Decide whether to turn a picture to the vertical that was found, and say why."""

import math
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from ...runtime.report import Report
from ..tilt import Tilt
from .finding import Vertical
from .posterior import Estimate, angle_between
from .search import BASIN

UP = np.array([0.0, 1.0, 0.0])
UNKNOWN = 90.0  # the uncertainty of a picture that shows no vertical
UPSIDE_DOWN = (
    "it could be upside down. If so, convert the original with --roll 180 --level, or put a "
    "Reproject with a roll of 180° before Level"
)
WRONG_POLE = (
    "If its nadir was healed or it was balanced before this turn, that may have worked on the "
    "wrong pole. Level the original first, and then heal and balance the result."
)

# Tuned on the tuning scenes of benchmarks/levelling.py. Angles are in degrees.
LEVEL_ENOUGH = 0.15  # how far each way a picture may be off that counts as level
USUAL_TILT = 1.5  # the scale of a Cauchy prior on the others
ODDS_OF_LEVEL, ODDS_OF_POSED_LEVEL = 2.0, 19.0  # before a look at it, without and with pose tags
POSE_ERROR = 1.5  # of two Ricoh Thetas' tags. Twice this is no longer a sensor's bias.
LEAST_TURN = 0.1  # that is worth a resampling
SURE, ROUGH, BLIND = 0.7, 1.7, 3.5  # uncertainties past which it warns, refuses, and gives no guess
WORST_ERROR = 3  # times the uncertainty. One answer in 14 is off by more than twice it.
POSSIBLE = 0.05  # the probability from which another vertical is named
LIKELY = 0.15  # and from which it bars a turn
ON_ITS_SIDE = 60  # a larger turn is always flagged, and never overrides a pose


class Verdict(NamedTuple):
    """The tilt to undo, and by how many degrees the result may be off level (root mean square)."""

    tilt: Tilt
    uncertainty: float

    @property
    def is_answer(self) -> bool:
        """Whether the tilt says where up is. A refusal's is 0, and says nothing."""
        return self.uncertainty <= ROUGH


def judge(vertical: Vertical, is_posed: bool, report: Report) -> Verdict:
    """Weigh a vertical against the picture's own, which counts for more if it `is_posed`."""
    estimate = vertical.estimate
    amount = angle_between(estimate.direction, UP)
    share = _share_to_undo(estimate, ODDS_OF_POSED_LEVEL if is_posed else ODDS_OF_LEVEL)
    uncertainty = math.hypot((1 - share) * amount, estimate.error)

    if is_posed and not share:
        uncertainty = min(uncertainty, POSE_ERROR)
        report.note(
            f"It was levelled already, by its pose tags or an earlier step (±{uncertainty:.1f}°), "
            "and shows no clear evidence against that."
        )
        return Verdict(Tilt(), uncertainty)
    if cause := _obstacle(vertical, uncertainty, is_posed):
        report.doubt(f"Not levelled{' again' if is_posed else ''}: {cause}. {_remedy(estimate)}")
        if vertical.upside_down > 0.5:
            report.doubt(f"Check that it is upright: {UPSIDE_DOWN}.")
        as_it_lies = min(UNKNOWN, math.hypot(amount, estimate.error))
        return Verdict(Tilt(), UNKNOWN if estimate.error > BLIND else as_it_lies)

    cues = _listed(vertical.cues())
    tilt = Tilt(*(share * angle for angle in Tilt.from_up(estimate.direction))) if share else Tilt()
    if share:
        report.note(f"Levelled by its {cues}: {tilt} (±{uncertainty:.1f}°).")
    else:
        report.note(f"Left as it is: no clear tilt in its {cues} (±{uncertainty:.1f}°).")
    if is_posed:
        say = report.doubt if amount > 2 * POSE_ERROR else report.note
        say(f"This overrides its pose tags or an earlier step, which left it {amount:.1f}° off.")
    if estimate.error > SURE:
        report.doubt(f"Check that it is level: {_weakness(vertical)}.")
    elif share and uncertainty > SURE:
        report.note(f"Its tilt of {amount:.1f}° is barely clear, so only a part was undone.")
    if worry := _worry(vertical, is_posed):
        report.doubt(f"Check that it is upright: {worry}.")
    if share and amount > ON_ITS_SIDE:
        report.doubt(WRONG_POLE)
    return Verdict(tilt, uncertainty)


def _share_to_undo(estimate: Estimate, odds_of_level: float) -> float:
    """It grows from 0 at even odds of a tilt, so that a resized copy is turned about as far."""
    if estimate.error > BLIND:
        return 0.0
    share = 2 * probability_of_tilt(estimate, odds_of_level) - 1
    return share if share * angle_between(estimate.direction, UP) > LEAST_TURN else 0.0


def probability_of_tilt(estimate: Estimate, odds_of_level: float) -> float:
    """The posterior probability that a picture is not level, under a spike-and-slab prior."""
    amount = angle_between(estimate.direction, UP)
    variance = estimate.error**2 / 2
    if_level = _log_student(amount, variance + LEVEL_ENOUGH**2, freedom=20)
    if_tilted = _log_student(amount, variance + USUAL_TILT**2, freedom=1)
    return float(expit(if_tilted - if_level - math.log(odds_of_level)))


def _log_student(radius: float, variance: float, freedom: float) -> float:
    """The log density of Student's t in the plane, at a `radius` from its centre."""
    falloff = (freedom + 2) / 2 * math.log1p(radius**2 / (variance * freedom))
    return -math.log(math.tau * variance) - falloff


def _obstacle(vertical: Vertical, uncertainty: float, is_posed: bool) -> str | None:
    """Why a vertical can't be used, if it can't."""
    amount = angle_between(vertical.estimate.direction, UP)
    if uncertainty > ROUGH:
        return _weakness(vertical)
    if amount > BASIN and vertical.runner_up.probability > LIKELY:
        return f"a wall can pass for a floor, and {_alternative(vertical)}"
    if amount > ON_ITS_SIDE and is_posed:
        return f"it seems to be {amount:.0f}° off, against its pose tags or an earlier step"
    return None


def _remedy(estimate: Estimate) -> str:
    if estimate.error > BLIND:
        return "Level it by eye."
    worst = WORST_ERROR * estimate.error
    may_be_level = angle_between(estimate.direction, UP) < worst
    caveat = ", and it may be level as it is" if may_be_level else ""
    return (
        f"The best guess is {Tilt.from_up(estimate.direction)} (±{estimate.error:.1f}°). That "
        f"could be {math.ceil(worst)}° off{caveat}. Level it by eye, or check the result if you "
        "give those angles to Reproject's level or to convert's --level."
    )


def _worry(vertical: Vertical, is_posed: bool) -> str | None:
    """Why a levelled picture may lie on a wall or on its ceiling, if it may."""
    amount = angle_between(vertical.estimate.direction, UP)
    if vertical.upside_down > POSSIBLE and not is_posed:
        return UPSIDE_DOWN
    if vertical.runner_up.probability > POSSIBLE:
        return _alternative(vertical)
    if amount > ON_ITS_SIDE:
        lay = "upside down" if amount > 180 - ON_ITS_SIDE else "on its side"
        return f"it seemed to be {lay}, and was turned by {amount:.0f}°"
    return None


def _alternative(vertical: Vertical) -> str:
    return f"it could also be tilted by about {Tilt.from_up(vertical.runner_up.estimate.direction)}"


def _weakness(vertical: Vertical) -> str:
    """Why a vertical is not sure: two cues disagree, or there are only rough ones, or none."""
    clear = [each for each in vertical.measurements if each.error < ROUGH]
    for first, second in combinations(clear, 2):
        between_axes = angle_between(first.direction, second.direction)
        apart = min(between_axes, 180 - between_axes)
        if apart > 2 * math.hypot(first.error, second.error):
            return f"its {first.cue} and its {second.cue} disagree by {apart:.1f}°"
    if vertical.estimate.error > BLIND:
        return "it shows neither straight lines that meet nor a clear horizon"
    return f"its {_listed(vertical.cues())} can only show the vertical roughly"


def _listed(names: list[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} and {last}" if others else last
