"""Choose the view in each frame of a clip that makes it steady, and say what was done."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, pairwise
from typing import Literal

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.spatial.transform import Rotation, Slerp
from torch import Tensor

from ...geometry.projection import Aimed
from ...runtime.report import Report, listed
from ..vertical.verdict import ON_ITS_SIDE, POSSIBLE, ROUGH
from .ambiguity import Ambiguity
from .gravity import Gravity, fuse, headings, samples_of, sight, uprighting
from .smoothing import smoothed
from .tracking import Shot, track

TRACKING_WIDTH = 640
DEFAULT_SECONDS = 2.0  # twice the sigma of the Gaussian that smooths the camera's path

Mode = Literal["smooth", "lock"]
Pictures = Callable[[Sequence[int]], Iterable[Tensor]]

SHAKE_SECONDS = 0.25  # the sigma that parts shake from a camera's course
# Tuned on still cameras: the tuning scenes of benchmarks/stabilising.py, and the real clips.
NOISE_MARGIN = 2.0  # times the tracker's own error, under which shake is not believed
NOISE_FRAMES = 15  # over which shake and error are compared
STILL = 0.05  # degrees from its mean, within which a camera never moved
MOST_LISTED = 5  # times in one line of the report
DOUBT_GAP = 0.5  # seconds between two doubtful frames, within which they are reported as one


def steady_views(
    greys: Iterable[np.ndarray],
    times: Sequence[float],
    pictures: Pictures,
    *,
    mode: Mode,
    seconds: float,
    level: bool,
    report: Report,
) -> list[Aimed]:
    """For each frame, the aim of the steady view in that frame's own axes.

    `greys` are byte equirects, `TRACKING_WIDTH` wide, of the frames that begin at `times`. They are
    read once. To `level`, `pictures` is called once with a few rising indices, and gives those
    frames (1, 3, H, W) as a screen shows them.
    """
    shots = track(greys)
    clock = _rising(times)
    shots = [_denoised(shot, clock[shot.frames]) for shot in shots]
    _report_losses(shots, clock, report)
    _report_ambiguities(shots, clock, report)
    if not shots:
        return [Aimed()] * len(clock)
    _report_shake(shots, clock, mode, seconds, report)
    gravities = _find_gravity(shots, clock, pictures, report) if level else [None] * len(shots)

    views = [
        _views_of(shot.cameras, clock[shot.frames], gravity, mode, seconds)
        for shot, gravity in zip(shots, gravities, strict=True)
    ]
    tracked = np.concatenate([shot.frames for shot in shots])
    between = Slerp(clock[tracked], Rotation.concatenate(views))
    return _aims(between(clock.clip(clock[tracked[0]], clock[tracked[-1]])))


def _rising(times: Sequence[float]) -> np.ndarray:
    """The times, with any that repeats or steps back put a microsecond after the one before."""
    ticks = 1e-6 * np.arange(len(times))
    return np.asarray(np.maximum.accumulate(np.asarray(times, float) - ticks) + ticks)


def _denoised(shot: Shot, times: np.ndarray) -> Shot:
    """A shot without the tracker's own jitter, by a Wiener filter. A still one is exactly still."""
    course = smoothed(shot.cameras, times, SHAKE_SECONDS)
    shake = (course.inv() * shot.cameras).as_rotvec()
    powers = np.stack([(shake**2).sum(1), NOISE_MARGIN**2 * shot.variances], 1)
    power, noise = uniform_filter1d(powers, NOISE_FRAMES, axis=0).clip(1e-18).T
    share = (1 - (noise / power) ** 2).clip(0)
    cameras = course * Rotation.from_rotvec(share[:, None] * shake)
    if np.degrees((cameras.mean().inv() * cameras).magnitude()).max() < STILL:
        return shot._replace(cameras=Rotation.identity(len(times)), keyframes=0 * shot.keyframes)
    return shot._replace(cameras=cameras)


def _views_of(
    cameras: Rotation, times: np.ndarray, gravity: Gravity | None, mode: Mode, seconds: float
) -> Rotation:
    """The rotations that take the steady view's rays to each frame's."""
    wanted = cameras
    if gravity is not None:
        cameras = uprighting(gravity.ups) * cameras
        wanted = headings(cameras)
    return cameras.inv() * (wanted[0] if mode == "lock" else smoothed(wanted, times, seconds / 2))


def _aims(views: Rotation) -> list[Aimed]:
    """Rotations as yaw, pitch and roll. They are rounded, so that no turn is exactly none."""
    angles = (views.as_euler("YXZ", degrees=True) * [1, -1, -1]).round(6) + 0.0
    return [Aimed(yaw=yaw, pitch=pitch, roll=roll) for yaw, pitch, roll in angles.tolist()]


def _find_gravity(
    shots: list[Shot], clock: np.ndarray, pictures: Pictures, report: Report
) -> list[Gravity | None]:
    """Up in each shot, or None for a shot that never shows it."""
    samples = [samples_of(clock[shot.frames]) for shot in shots]
    indices = np.concatenate([s.frames[places] for s, places in zip(shots, samples, strict=True)])
    sightings = iter([sight(picture) for picture in pictures(indices.tolist())])

    gravities: list[Gravity | None] = []
    unsure, errors = np.zeros(len(clock), bool), []
    for shot, places in zip(shots, samples, strict=True):
        gravity = fuse(shot, clock[shot.frames], places, list(islice(sightings, len(places))))
        is_sure = gravity.uncertainties <= ROUGH
        gravities.append(gravity if is_sure.any() else None)
        unsure[shot.frames] = ~is_sure
        errors += gravity.uncertainties[is_sure].tolist()
    if errors:
        report.note(f"Kept the horizon level (±{_root_mean_square(np.array(errors)):.1f}°).")
    if unsure.any():
        report.doubt(
            f"The horizon is unknown {_spans(unsure, clock)}, where the picture shows no clear "
            "vertical. Check that it is level there."
        )
    _report_way_up(shots, gravities, clock, report)
    return gravities


def _report_way_up(
    shots: list[Shot], gravities: list[Gravity | None], clock: np.ndarray, report: Report
) -> None:
    turned, unsure = np.zeros((2, len(clock)), bool)
    for shot, gravity in zip(shots, gravities, strict=True):
        if gravity is not None:
            uprightness = shot.cameras.inv().apply(gravity.ups)[:, 1].mean()
            turned[shot.frames] = uprightness < math.cos(math.radians(ON_ITS_SIDE))
            unsure[shot.frames] = gravity.upside_down > POSSIBLE
    if turned.any():
        report.doubt(
            f"Check that it is upright {_spans(turned, clock, DOUBT_GAP)}: the camera seemed to be "
            "upside down or on its side, and the picture was turned by as much."
        )
    if unsure.any():
        report.doubt(
            f"Check that it is upright {_spans(unsure, clock, DOUBT_GAP)}: it could be upside "
            "down. If so, turn the result over with a roll of 180°."
        )


def _report_losses(shots: list[Shot], clock: np.ndarray, report: Report) -> None:
    lost = np.ones(len(clock), bool)
    for shot in shots:
        lost[shot.frames] = False
    if len(clock) < 2:
        report.note("Not stabilised: a single frame has no shake.")
    elif lost.any():
        report.doubt(
            f"Lost track {_spans(lost, clock)}, where the picture is too plain, dark or changeable "
            "to follow. Any shake there is still in the clip."
        )


def _report_ambiguities(shots: list[Shot], clock: np.ndarray, report: Report) -> None:
    for ambiguity in Ambiguity:
        marked = np.zeros(len(clock), bool)
        for shot in shots:
            marked[shot.frames] = shot.ambiguities == ambiguity
        if marked.any():
            report.doubt(f"Check the clip {_spans(marked, clock, DOUBT_GAP)}: {ambiguity.value}.")


def _report_shake(
    shots: list[Shot], clock: np.ndarray, mode: Mode, seconds: float, report: Report
) -> None:
    sigma = seconds / 2 if mode == "smooth" else SHAKE_SECONDS
    angles = [
        (smoothed(shot.cameras, clock[shot.frames], sigma).inv() * shot.cameras).magnitude()
        for shot in shots
    ]
    shake = np.degrees(np.concatenate(angles))
    if not any(shot.cameras.magnitude().any() for shot in shots):
        report.note("Found no shake: the picture is still.")
    else:
        how = f"Smoothed over {seconds:g} s" if mode == "smooth" else "Locked to one direction"
        report.note(
            f"{how}: removed {_root_mean_square(shake):.2f}° of shake, "
            f"and {shake.max():.2f}° at most."
        )
    cuts = [b.frames[0] for a, b in pairwise(shots) if b.frames[0] == a.frames[-1] + 1]
    if cuts:
        moments = listed([f"{clock[cut]:.2f} s" for cut in cuts], MOST_LISTED)
        report.note(f"Started afresh after {'a cut' if len(cuts) == 1 else 'cuts'} at {moments}.")


def _root_mean_square(values: np.ndarray) -> float:
    return math.sqrt((values**2).mean())


def _spans(marked: np.ndarray, clock: np.ndarray, gap: float = 0.0) -> str:
    """The times of the marked frames, as in "at 0.50 s, from 1.00 to 2.00 s".

    Runs that are within `gap` seconds of each other are joined.
    """
    frames = np.flatnonzero(marked)
    is_apart = (np.diff(frames) > 1) & (np.diff(clock[frames]) > gap)
    runs = [run[[0, -1]] for run in np.split(clock[frames], np.flatnonzero(is_apart) + 1)]
    spans = [f"at {a:.2f} s" if a == b else f"from {a:.2f} to {b:.2f} s" for a, b in runs]
    return listed(spans, MOST_LISTED)
