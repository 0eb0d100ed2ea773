"""Render views of a panorama with its depth, through cameras that have moved."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor

from ..frames.frame import Frame
from ..geometry import Chart
from ..geometry.interpolation import sample_flat
from ..geometry.projection import CENTRE
from ..runtime.report import Report
from ..views.extraction import as_view
from .scene.building import build_scene, reduced_to_width, require_mono_picture
from .scene.epipolar import clearance, draw_view, trace_view
from .scene.layers import LayeredScene
from .scene.scale import DepthMap

OVERSAMPLING = 1.5  # pixels of the scene for each of a view's, at that one's centre
COARSEST_SCENE = 1024  # pixels across, so that a small view's edges are still found well
LEAST_CLEARANCE = 0.1  # metres between a camera and what lies ahead of it
MUCH_FILLED = 0.1  # of a view


class MovedView(NamedTuple):
    """A `view`, and a `mask` (1, 1, H, W) of what was filled in it, or lies outside its lens."""

    view: Frame
    mask: Tensor
    filled_share: float


@dataclass(frozen=True)
class Parallax:
    """The scene that some `cameras` see. `camera_height` is in metres, or 0 if it is unknown."""

    depth: DepthMap
    cameras: Sequence[Chart]
    camera_height: float = 0

    def scene(self, frame: Frame, report: Report) -> LayeredScene:
        """Build the scene as finely as the cameras need. Refuse one that runs into a surface."""
        require_mono_picture(frame)
        finest = max(map(_sphere_width, self.cameras))
        width = max(COARSEST_SCENE, OVERSAMPLING * finest)
        frame = reduced_to_width(frame, round(width))
        scene = build_scene(frame, self.depth, report, self._reach, self.camera_height)
        for camera in self.cameras:
            distance = math.hypot(*camera.position)
            gap = clearance(scene, camera)
            if distance and gap < LEAST_CLEARANCE:
                raise ValueError(
                    f"The camera moves {distance:.2g} m, but something is {distance + gap:.2g} m "
                    "away in that direction. Move it less, or check the camera's height."
                )
        return scene

    def report(self, filled_share: float, report: Report) -> None:
        """Say how much of a view was filled, at most."""
        report.note(
            f"The camera moves up to {self._reach:.2g} m. Up to {filled_share:.1%} of a view was "
            "hidden, and is filled. The mask marks it."
        )
        if filled_share > MUCH_FILLED:
            report.doubt("So much invented background is likely to show. Move the camera less.")

    @property
    def _reach(self) -> float:
        return max(math.hypot(*camera.position) for camera in self.cameras)


def render_view(scene: LayeredScene, camera: Chart, mask: Tensor | None = None) -> MovedView:
    """Draw what a camera sees. A `mask` (1, 1, h, w) of the panorama is added to the view's."""
    traced = trace_view(scene, camera)
    inside = camera.valid_mask(scene.inverse)
    view = scene.frame_of(draw_view(scene, traced) * inside)
    view = view.with_missing(view.missing_mask().maximum(1 - inside))
    filled = traced.is_filled * inside
    marks = filled.maximum(1 - inside)
    if mask is not None:
        marks = marks.maximum(sample_flat(mask, traced.sources.u, traced.sources.v))
    view = as_view(view, replace(camera, position=CENTRE))
    return MovedView(view, marks, float(filled.mean()))


def _sphere_width(camera: Chart) -> float:
    """The width of a panorama whose pixels are as large as those at the middle of a view."""
    first, second = camera.directions(torch.tensor([-1, 1]) / camera.width, torch.zeros(2))
    return math.tau / float((first - second).norm())
