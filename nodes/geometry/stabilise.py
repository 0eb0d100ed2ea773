"""The node that takes the shake out of a 360 video."""

from typing import Literal

from comfy_api.latest import io

from ...sphere_core.choices import STABILISING
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.motion.steadying import DEFAULT_SECONDS
from ...sphere_core.steps.stabilise import Stabilise
from ..host.progress import progress, reported
from ..host.search import aliases
from ..host.videos import LazyVideo, Video, clip_of
from .cameras import CATEGORY


class StabiliseNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoStabilise",
            display_name="Stabilise",
            search_aliases=aliases("stabilize, 360 video, shake, steady, horizon lock, gimbal"),
            category=CATEGORY,
            description="Find how a 360 video's camera shook, and turn each frame to undo it.",
            inputs=[
                io.Video.Input("video", tooltip="A whole sphere. Trim it first, to save time."),
                io.Combo.Input(
                    "mode",
                    options=list(STABILISING),
                    tooltip="smooth keeps the turns that were meant. lock holds one direction.",
                ),
                io.Float.Input(
                    "seconds",
                    default=DEFAULT_SECONDS,
                    min=0.05,
                    max=60.0,
                    step=0.05,
                    tooltip="For smooth: movement that is quicker than this is shake.",
                ),
                io.Boolean.Input(
                    "level",
                    default=True,
                    tooltip="Keep the horizon level too, by the scene's own lines.",
                ),
            ],
            outputs=[io.Video.Output(display_name="video")],
        )

    @classmethod
    def execute(
        cls, video: Video, mode: Literal["smooth", "lock"], seconds: float, level: bool
    ) -> io.NodeOutput:
        report = Report()
        clip = clip_of(video, report).after([Stabilise(mode, seconds, level, progress)], report)
        return io.NodeOutput(LazyVideo(clip), ui=reported(report))
