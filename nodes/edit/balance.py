"""The node that sets exposure and white point."""

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.balance import ADJUSTS, Balance
from ...sphere_core.steps.step import key_frame
from ..host.frames import frames_of, image_of
from ..host.info import Info, info_input, info_output
from ..host.progress import reported
from ..host.search import aliases
from ..host.steps import run_step
from ..host.videos import LazyVideo, Video, clip_of, matched_input, matched_output
from .hdr import CATEGORY, stops_input


class BalanceNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoBalance",
            display_name="Balance",
            search_aliases=aliases("white balance, exposure, colour cast, color match, kelvin"),
            category=CATEGORY,
            description="Set a panorama's exposure and white, so that the rooms of a tour agree.",
            inputs=[
                matched_input("panorama", "Equirectangular, and roughly level. Or a VIDEO."),
                io.Combo.Input(
                    "adjust",
                    options=list(ADJUSTS),
                    tooltip="What is set. Choose white for a place that is meant to be dark.",
                ),
                stops_input("exposure", "Stops brighter than the exposure that is found."),
                io.Image.Input(
                    "reference",
                    optional=True,
                    tooltip="A panorama that looks right, to match. With none, a folder's rooms "
                    "are matched to each other, and a single picture is made neutral.",
                ),
                info_input(),
            ],
            outputs=[matched_output("panorama"), info_output()],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor | Video,
        adjust: str,
        exposure: float,
        reference: Tensor | None = None,
        info: Info | None = None,
    ) -> io.NodeOutput:
        report = Report()
        references = [None] if reference is None else frames_of(reference, "The reference")
        if len(references) > 1:
            report.note(f"The reference is the first of {len(references)} pictures.")
        step = Balance(adjust, exposure, references[0])
        if not isinstance(panorama, Tensor):
            clip = clip_of(panorama, report, info=info)
            clip = clip.retouched(step.fit(clip, report))
            return io.NodeOutput(LazyVideo(clip), Info.of(key_frame(clip)), ui=reported(report))
        frames = run_step(step, frames_of(panorama, info=info, report=report), report)
        return io.NodeOutput(image_of(frames), Info.of(frames[0]), ui=reported(report))
