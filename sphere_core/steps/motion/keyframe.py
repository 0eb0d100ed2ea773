"""Find a frame's rotation from a keyframe, from coarse to fine."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from .egomotion import Motion, consensus, fit_motion, rotation_flow
from .patches import Layer, Matches, cut_patches, fibonacci_frames


class Stage(NamedTuple):
    """A layer of the pyramid, its number of patches, and the steps of their alignment and fit."""

    layer: int
    patches: int
    alignments: int
    fits: int


# Tuned on the tuning scenes of benchmarks/stabilising.py, and on the real walk.
STAGES = (Stage(3, 48, 3, 2), Stage(2, 120, 2, 3), Stage(0, 560, 2, 5))
DEPTH = 1 + STAGES[0].layer
NADIR_TRUST = 0.2  # of a patch straight under the camera, where its support is
LEAST_SUPPORT = 0.3  # the share of patches that must agree with a rotation
LARGEST_ERROR = math.radians(0.3)  # of a rotation that is believed
KEPT_SUPPORT = 0.7  # of a keyframe's best, under which it is replaced
LARGEST_PARALLAX = math.radians(1.0)  # from a keyframe, past which patches change their shape
LARGEST_GAIN = 2.0  # in contrast since a keyframe, past which a frame is a better one
SEARCH_REACH, SEARCH_STEP = math.radians(40), math.radians(8)


class Fix(NamedTuple):
    """The `turn` (3, 3) that takes a frame's rays to the keyframe's, and how sure that is.

    `support` is the share of patches that agree, and `motions` are each stage's.
    """

    turn: np.ndarray
    variance: float
    support: float
    motions: list[Motion]


class Keyframe:
    """The patches of one frame, and where they were last seen. A camera that only turns keeps
    its keyframe, so its errors don't add up."""

    def __init__(self, layers: list[Layer]) -> None:
        self.patches = [cut_patches(layers[stage.layer], stage.patches) for stage in STAGES]
        self.flows = [np.concatenate([rotation_flow(p), p.axes], 2) for p in self.patches]
        self.coarsest = layers[-1]
        self.turn = np.eye(3)
        self.travel = np.zeros(3)
        self.nearness = [np.ones(len(each.centres)) for each in self.patches]
        self.best_support = 0.0

    def locate(self, layers: list[Layer]) -> Fix | None:
        """The rotation of the next frame, or None if it shows too little of this one."""
        if not len(self.patches[0].centres):
            return None
        fix = self._refine(layers, self.turn) or self._refine(layers, self._search(layers[-1]))
        if fix is not None:
            self.turn, self.travel = fix.turn, fix.motions[-1].travel
            self.nearness = [np.where(each.agrees, each.nearness, 1) for each in fix.motions]
            self.best_support = max(self.best_support, fix.support)
        return fix

    def is_stale(self, fix: Fix, layers: list[Layer]) -> bool:
        """Whether the frame that was just located should take over."""
        has_changed = fix.support < KEPT_SUPPORT * self.best_support
        has_travelled = np.linalg.norm(self.travel) > LARGEST_PARALLAX
        has_faded_in = layers[-1].pixels.std() > LARGEST_GAIN * self.coarsest.pixels.std()
        return bool(has_changed or has_travelled or has_faded_in)

    def _refine(self, layers: list[Layer], turn: np.ndarray) -> Fix | None:
        """Run the stages from a guessed turn. The finest that is believed gives the answer."""
        motions: list[Motion] = []
        believed = None
        for index, stage in enumerate(STAGES):
            motion, support = self._run_stage(index, layers[stage.layer], turn)
            motions.append(motion)
            turn = Rotation.from_rotvec(motion.rotation).as_matrix() @ turn
            if index and support > LEAST_SUPPORT and motion.variance < LARGEST_ERROR**2:
                believed = Fix(turn, motion.variance, support, motions)
        return believed

    def _run_stage(self, index: int, layer: Layer, turn: np.ndarray) -> tuple[Motion, float]:
        """The motion that corrects a turn in one layer, and the share of patches that agree."""
        stage, patches, flow = STAGES[index], self.patches[index], self.flows[index]
        parallax = self.nearness[index][:, None] * (patches.axes @ self.travel)
        matches = patches.align(layer, turn, parallax, stage.alignments)
        height = np.minimum(patches.centres[:, 1], patches.centres @ turn[:, 1])
        trust = np.interp(height, [-0.8, -0.2], [NADIR_TRUST, 1])

        rotation = np.zeros(3)
        if stage is not STAGES[-1]:
            unmoved = Rotation.from_matrix(self.turn @ turn.T).as_rotvec()
            turned = Matches(matches.offsets - parallax, matches.precisions)
            rotation = consensus(flow[:, :, :3], turned, trust, unmoved, layer.spacing)
        start = np.concatenate([rotation, self.travel])
        motion = fit_motion(flow, matches, trust, start, layer.spacing, stage.fits)
        return motion, float(trust @ motion.agrees / max(trust.sum(), 1))

    def _search(self, coarsest: Layer) -> np.ndarray:
        """The turn, of a grid around the last, under which a frame looks most like this one."""
        turns = _search_grid() @ self.turn
        directions = fibonacci_frames(160)[:, 2]
        wanted = self.coarsest.sample(directions.T[:, None].astype(np.float32))
        seen = coarsest.sample((directions @ turns).transpose(2, 0, 1).astype(np.float32, "C"))
        return np.asarray(turns[np.sqrt(abs(seen - wanted)).sum(1).argmin()])


@cache
def _search_grid() -> np.ndarray:
    """Rotations (K, 3, 3) that fill a ball evenly."""
    ticks = np.arange(-SEARCH_REACH, SEARCH_REACH + 1e-6, SEARCH_STEP)
    vectors = np.stack(np.meshgrid(ticks, ticks, ticks), -1).reshape(-1, 3)
    inside = np.linalg.norm(vectors, axis=1) < SEARCH_REACH + 1e-6
    return np.asarray(Rotation.from_rotvec(vectors[inside]).as_matrix())
