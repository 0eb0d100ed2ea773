"""Find a frame's rotation from a keyframe, first coarsely and then finely."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from .ambiguity import Ambiguity, ambiguity_of
from .egomotion import Motion, consensus, explain, fit_motion
from .patches import Layer, Matches, Patches, Pyramid, cut_patches, fibonacci_frames
from .rotations import matrix_of, vector_of

# Tuned on the tuning scenes of benchmarks/stabilising.py, and on the real walk.
COARSE_PATCHES, FINE_PATCHES = 120, 560
COARSE_STEPS, FINE_STEPS = 3, 2  # of Lucas-Kanade
NADIR_TRUST = 0.2  # of a patch straight under the camera, where its support is
STANDING_LOSS, STANDING_GAIN = 0.6, 1.3  # of a patch's trust, when it disagrees and agrees
LEAST_STANDING = 0.05
FIXED_TRUST = 0.05  # of a patch that stayed put in the picture while the camera turned
FEWEST_PATCHES = 10  # of which support is a share, so that a few can't agree by chance
LEAST_SUPPORT = 0.25  # the share of patches that must agree with a rotation
LEAST_INFORMATION = 0.7  # A bare horizon has about 0.1 by chance, and the plainest scenes have 3.
CLEAR_PARALLAX = math.radians(0.7)  # from which the coarse layer's travel beats the expected one
LARGEST_CORRECTION = math.radians(0.3)  # by the fine layer, past which it is aligned again
STEADY_SUPPORT = 0.8  # of the last frame's, under which the camera may have turned far
SUSPECT_SUPPORT = 0.9  # of the last frame's, under which the fine fit may be a false one
SECTORS = np.array([[math.sin(a), 0, math.cos(a)] for a in np.arange(8) * math.tau / 8])
SECTOR_EDGE = math.cos(math.radians(50))
KEPT_SHARE = 0.6  # of the most patches that ever agreed with a keyframe, under which it is replaced
LARGEST_PARALLAX = math.radians(2.0)  # from a keyframe, past which patches change their shape
LARGEST_GAIN = 2.0  # in contrast since a keyframe, past which a frame is a better one
SEARCH_REACH, SEARCH_STEP, SEARCH_SAMPLES = math.radians(36), math.radians(6), 160


class Fix(NamedTuple):
    """The `turn` (3, 3) that takes a frame's rays to the keyframe's, and the fit behind it.

    `support` is the share of the trusted patches that agree, and `score` that of a vote, if any.
    The `matches` were sought at a `guess` (3, 3) of the turn.
    """

    turn: np.ndarray
    motion: Motion
    support: float
    score: float
    matches: Matches
    guess: np.ndarray
    ambiguity: Ambiguity | None = None

    @property
    def is_believed(self) -> bool:
        """Whether enough patches agree with it, and they pin down all three of its angles."""
        return self.support > LEAST_SUPPORT and self.motion.information > LEAST_INFORMATION


class Landmarks:
    """The patches of one layer of a keyframe, how near each seemed, and its standing.

    Standing falls while a patch disagrees with the camera's motion, as a hand or a passer-by does.
    """

    def __init__(self, patches: Patches, steps: int) -> None:
        self.patches, self.steps = patches, steps
        self.nearness, self.standing = np.ones((2, len(patches.centres)))

    def refine(
        self,
        layer: Layer,
        turn: np.ndarray,
        travel: np.ndarray,
        *,
        is_rough: bool = False,
        is_suspect: bool = False,
    ) -> Fix:
        """Correct a guessed turn and travel. One that `is_rough` is first put to a vote.

        One that `is_suspect` is fitted again with each sector of bearings left out in turn, since
        a moving thing can hold the fit in a false minimum, where travel explains the rest.
        """
        centres = self.patches.centres
        parallax = self.nearness[:, None] * (self.patches.axes @ travel)
        matches = self.patches.align(layer, turn, parallax, self.steps)
        height = np.minimum(centres[:, 1], centres @ turn[:, 1])
        trust = np.interp(height, [-0.8, -0.2], [NADIR_TRUST, 1]) * self.standing

        rotation, score = np.zeros(3), 0.0
        if is_rough:
            turned = Matches(matches.offsets - parallax, matches.precisions)
            rotation, score = consensus(
                self.patches, turned, trust, vector_of(turn.T), layer.spacing
            )
        trust[self.patches.are_fixed(layer, matrix_of(rotation) @ turn)] *= FIXED_TRUST

        start = np.concatenate([rotation, travel])
        views = [1, *(SECTORS @ centres.T < SECTOR_EDGE)] if is_suspect else [1]
        fits = [
            fit_motion(self.patches, matches, trust * view, start, layer.spacing) for view in views
        ]
        motion = max(fits, key=lambda fit: trust @ fit.agrees)
        support = float(trust @ motion.agrees) / max(trust.sum(), FEWEST_PATCHES)
        return Fix(matrix_of(motion.rotation) @ turn, motion, support, score, matches, turn)

    def learn(self, own: Fix, best: Fix, spacing: float) -> None:
        """Compare this layer's `own` matches with the `best` fix of the frame.

        Standing is lost quickly, and regained slowly.
        """
        motion = np.concatenate([vector_of(best.turn @ own.guess.T), best.motion.travel])
        self.nearness, agrees = explain(self.patches, own.matches, motion, spacing)
        change = np.where(agrees, STANDING_GAIN, STANDING_LOSS)
        self.standing = (self.standing * change).clip(LEAST_STANDING, 1)

    def inherit(self, earlier: "Landmarks", turn: np.ndarray) -> None:
        """Take nearness and standing from the closest patch of an earlier keyframe, `turn` away."""
        if len(earlier.nearness):
            closeness = self.patches.centres @ (earlier.patches.centres @ turn).T
            closest = closeness.argmax(1)
            self.nearness, self.standing = earlier.nearness[closest], earlier.standing[closest]


class Keyframe:
    """The patches of one frame, and where they were last seen.

    A camera that only turns keeps its keyframe, so its errors don't add up.
    """

    def __init__(self, frame: Pyramid) -> None:
        self.picture = frame.coarse
        self.coarse = Landmarks(cut_patches(frame.coarse, COARSE_PATCHES), COARSE_STEPS)
        self.fine = Landmarks(cut_patches(frame.fine, FINE_PATCHES), FINE_STEPS)
        self.turn = np.eye(3)
        self.travel, self.velocity = np.zeros(3), np.zeros(3)
        self.best_share, self.rough_support, self.fine_support = 0.0, 1.0, 1.0

    def locate(self, frame: Pyramid) -> Fix | None:
        """The rotation of the next frame, or None if it shows too little of this one."""
        if not len(self.coarse.nearness):
            return None
        expected = self.travel + self.velocity
        rough = self._locate_roughly(frame.coarse, expected)
        travel = rough.motion.travel if rough.motion.parallax > CLEAR_PARALLAX else expected
        fix = self.fine.refine(frame.fine, rough.turn, travel)
        if fix.support < SUSPECT_SUPPORT * self.fine_support:
            fix = self.fine.refine(frame.fine, fix.turn, fix.motion.travel, is_suspect=True)
        if np.linalg.norm(fix.motion.rotation) > LARGEST_CORRECTION:
            fix = self.fine.refine(frame.fine, fix.turn, fix.motion.travel)

        if not fix.is_believed:
            return None
        self.coarse.learn(rough, fix, frame.coarse.spacing)
        self.fine.learn(fix, fix, frame.fine.spacing)
        self.velocity = (self.velocity + fix.motion.travel - self.travel) / 2
        self.turn, self.travel = fix.turn, fix.motion.travel
        self.best_share = max(self.best_share, fix.motion.agrees.mean())
        self.rough_support, self.fine_support = rough.support, fix.support
        return fix._replace(ambiguity=ambiguity_of(fix.turn, fix.motion, self.fine.patches.centres))

    def is_stale(self, fix: Fix, frame: Pyramid) -> bool:
        """Whether the frame that was just located should take over."""
        has_changed = fix.motion.agrees.mean() < KEPT_SHARE * self.best_share
        has_travelled = fix.motion.parallax > LARGEST_PARALLAX
        has_faded_in = frame.coarse.pixels.std() > LARGEST_GAIN * self.picture.pixels.std()
        return bool(has_changed or has_travelled or has_faded_in)

    def successor(self, frame: Pyramid) -> "Keyframe":
        """The frame that was just located as a keyframe, which expects the same parallax."""
        after = Keyframe(frame)
        after.velocity = self.velocity @ self.turn
        after.rough_support, after.fine_support = self.rough_support, self.fine_support
        after.coarse.inherit(self.coarse, self.turn)
        after.fine.inherit(self.fine, self.turn)
        return after

    def _locate_roughly(self, layer: Layer, travel: np.ndarray) -> Fix:
        """Start from the last turn. If the support falls away, try again from a search's best."""
        near = self.coarse.refine(layer, self.turn, travel, is_rough=True)
        if near.support > max(LEAST_SUPPORT, STEADY_SUPPORT * self.rough_support):
            return near
        found = self._search(layer)
        far = self.coarse.refine(layer, found, travel, is_rough=True)
        return max(near, far, key=lambda fix: fix.score)

    def _search(self, layer: Layer) -> np.ndarray:
        """The turn, of a grid around the last, under which a layer looks most like this one's."""
        turns = _search_grid() @ self.turn
        directions = fibonacci_frames(SEARCH_SAMPLES)[:, 2]
        wanted = self.picture.sample(directions.T[:, None].astype(np.float32))
        seen = layer.sample((directions @ turns).transpose(2, 0, 1).astype(np.float32, "C"))
        return np.asarray(turns[np.sqrt(abs(seen - wanted)).sum(1).argmin()])


@cache
def _search_grid() -> np.ndarray:
    """Rotations (K, 3, 3) that fill a ball evenly."""
    ticks = np.arange(-SEARCH_REACH, SEARCH_REACH + 1e-6, SEARCH_STEP)
    vectors = np.stack(np.meshgrid(ticks, ticks, ticks), -1).reshape(-1, 3)
    inside = np.linalg.norm(vectors, axis=1) < SEARCH_REACH + 1e-6
    return np.asarray(Rotation.from_rotvec(vectors[inside]).as_matrix())
