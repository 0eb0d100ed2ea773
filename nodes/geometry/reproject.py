"""The node that converts between projections."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.choices import AUTO, EYES, FILTERS, KINDS
from ...sphere_core.runtime.limits import MAX_WIDTH
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.reproject import Reproject
from ..host.frames import frames_of
from ..host.info import Info, info_input, info_output
from ..host.progress import reported
from ..host.search import aliases
from ..host.videos import Video, matched_input, matched_output
from .cameras import CATEGORY, angle_inputs
from .moving import moved_by


def _fov_input(name: str, tooltip: str) -> io.Input:
    return io.Float.Input(name, default=0.0, min=0.0, max=360.0, step=0.1, tooltip=tooltip)


class ReprojectNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        size = {"default": 0, "min": 0, "max": 2 * MAX_WIDTH}
        return io.Schema(
            node_id="OmniPanoReproject",
            display_name="Reproject",
            search_aliases=aliases(
                "360, cubemap, skybox, little planet, tiny planet, fisheye, dual fisheye, "
                "equirectangular, rotate, convert, stereo, EAC"
            ),
            category=CATEGORY,
            description="Convert between equirectangular, cube, fisheye, perspective and little "
            "planet pictures, or turn and level a panorama.",
            inputs=[
                matched_input("image", "Or a VIDEO. Cube faces come as six pictures of a batch."),
                io.Combo.Input(
                    "source",
                    options=[*KINDS, AUTO],
                    default=AUTO,
                    tooltip="What the image is. auto is what its file or the last node said.",
                ),
                io.Combo.Input("target", options=list(KINDS), tooltip="What to make of it."),
                io.Int.Input("width", **size, tooltip="0 keeps the source's density."),
                io.Int.Input("height", **size, tooltip="0 follows from the width."),
                *angle_inputs(),
                _fov_input("fov", "Degrees across the target, or else the source. 0 is the usual."),
                _fov_input("source_fov", "Degrees across the source, when both have a fov."),
                io.Boolean.Input(
                    "level",
                    default=False,
                    advanced=True,
                    tooltip="The angles are the tilt of the camera that took the source: undo it.",
                ),
                io.Combo.Input(
                    "eye",
                    options=list(EYES),
                    advanced=True,
                    tooltip="Of a stereo pair: one, or both.",
                ),
                io.Combo.Input(
                    "filter",
                    options=list(FILTERS),
                    default="sharp",
                    advanced=True,
                    tooltip="With sharp or smooth, depth and labels stay exact by themselves.",
                ),
                io.Mask.Input("mask", optional=True, tooltip="Moves with the image."),
                info_input(),
                io.Boolean.Input(
                    "calibrate",
                    default=True,
                    optional=True,
                    advanced=True,
                    tooltip="Measure a dual fisheye's lenses. Off, they are taken as ideal.",
                ),
                io.Image.Input(
                    "lenses_from",
                    optional=True,
                    tooltip="For a dual fisheye's depth or labels: the photograph to match.",
                ),
            ],
            outputs=[
                matched_output("image"),
                io.Mask.Output(display_name="mask", tooltip="Also 1 where there is no picture."),
                info_output(),
            ],
        )

    @classmethod
    def execute(
        cls,
        image: Tensor | Video,
        mask: Tensor | None = None,
        info: Info | None = None,
        lenses_from: Tensor | None = None,
        **settings: Any,
    ) -> io.NodeOutput:
        report = Report()
        photo = None if lenses_from is None else frames_of(lenses_from, "The photograph")[0]
        step = Reproject(**settings, lenses_from=photo)
        _, outputs = moved_by(step, image, "The image", mask, info, report, step.source)
        return io.NodeOutput(*outputs, ui=reported(report))
