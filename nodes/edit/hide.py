"""The node that hides faces and writing."""

from itertools import cycle

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.runtime.report import Report
from ...sphere_core.views.hiding import hide
from ..host.frames import frames_of, image_of, masks_of
from ..host.progress import progress, reported
from ..host.search import aliases
from .repaint import CATEGORY


class Hide(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoHide",
            display_name="Hide Regions",
            search_aliases=aliases("blur faces, number plate, privacy, redact, anonymise"),
            category=CATEGORY,
            description="Hide each masked face or sign under one soft patch of its own colour.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.Mask.Input("mask", tooltip="What to hide. An empty mask changes nothing."),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def execute(cls, panorama: Tensor, mask: Tensor) -> io.NodeOutput:
        report = Report()
        frames = frames_of(panorama, report=report)
        pairs = [*zip(cycle(frames), masks_of(mask, panorama, frames))]
        hidden = [hide(frame, own, report) for frame, own in progress(pairs)]
        return io.NodeOutput(image_of(hidden), ui=reported(report))
