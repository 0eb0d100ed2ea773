"""The node that sets a panorama upright."""

from typing import cast

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.level import Level, Levelling
from ...sphere_core.steps.tilt import tilt_of
from ..host.info import Info, info_input, info_output
from ..host.progress import reported
from ..host.search import aliases
from ..host.videos import Video, matched_input, matched_output
from .cameras import CATEGORY, Camera, CameraSocket
from .moving import moved_by


class LevelNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoLevel",
            display_name="Level",
            search_aliases=aliases("straighten, horizon, tilt, upright"),
            category=CATEGORY,
            description="Find the vertical from a panorama's own lines or horizon, and level it.",
            inputs=[
                matched_input("panorama", "Or a VIDEO. All of a clip's frames get one turn."),
                CameraSocket.Input(
                    "camera",
                    optional=True,
                    tooltip="To level by eye: a viewer whose pitch and roll fit its grid.",
                ),
                io.Mask.Input("mask", optional=True, tooltip="Is not looked at, and moves along."),
                info_input(),
            ],
            outputs=[
                matched_output("panorama"),
                io.Mask.Output(display_name="mask"),
                info_output(),
                io.Float.Output(display_name="pitch", tooltip="The camera's, or 0 if unknown."),
                io.Float.Output(display_name="roll", tooltip="The camera's, or 0 if unknown."),
                io.Float.Output(
                    display_name="uncertainty",
                    tooltip="Degrees by which the result may be off level. 90 if unknown.",
                ),
            ],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor | Video,
        camera: Camera | None = None,
        mask: Tensor | None = None,
        info: Info | None = None,
    ) -> io.NodeOutput:
        report = Report()
        step = Level(tilt_of(camera) if camera else None)
        turn, outputs = moved_by(
            step, panorama, "The panorama", mask, info, report, ignores_mask=True
        )
        first = cast(Levelling, turn)
        angles = first.pitch, first.roll, first.uncertainty
        return io.NodeOutput(*outputs, *angles, ui=reported(report))
