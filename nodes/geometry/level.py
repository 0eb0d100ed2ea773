"""The node that sets a panorama upright."""

from dataclasses import replace

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.files.info import Info
from ...sphere_core.steps.reproject import Conversion
from ...sphere_core.steps.tilt import UNKNOWN, find_tilt, tilt_of
from ..host.info import info_input, info_of, info_output, paired
from ..host.offloading import on_best_device
from ..host.progress import noted
from ..host.search import aliases
from ..host.sockets import read_masked, to_image
from .cameras import CATEGORY, Camera, CameraSocket


class Level(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoLevel",
            display_name="Level",
            search_aliases=aliases("straighten, horizon, tilt, upright"),
            category=CATEGORY,
            description="Find the vertical from a panorama's own lines or horizon, and level it.",
            inputs=[
                io.Image.Input("panorama", tooltip="A batch is levelled as its first picture is."),
                CameraSocket.Input(
                    "camera",
                    optional=True,
                    tooltip="To level by eye: a viewer whose pitch and roll fit its grid.",
                ),
                io.Mask.Input("mask", optional=True, tooltip="What is missing. It moves along."),
                info_input(),
            ],
            outputs=[
                io.Image.Output(display_name="panorama"),
                io.Mask.Output(display_name="mask"),
                info_output(),
                io.Float.Output(display_name="pitch", tooltip="The camera's, or 0 if unknown."),
                io.Float.Output(display_name="roll", tooltip="The camera's, or 0 if unknown."),
            ],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        camera: Camera | None = None,
        mask: Tensor | None = None,
        info: Info | None = None,
    ) -> io.NodeOutput:
        info, size = info_of(panorama, info), (panorama.shape[2], panorama.shape[1])
        conversion = info.with_both_eyes(Conversion(level=True), *size)
        pixels, holes = read_masked(panorama, mask, sphere=conversion.eye == "mono")
        tilt = tilt_of(camera) if camera else find_tilt(*conversion.first_eye(pixels, holes))
        conversion = replace(conversion, pitch=tilt.pitch, roll=tilt.roll) if tilt else conversion
        info = info.converted(conversion, *size)
        pixels, holes = on_best_device(conversion, pixels, holes)
        outputs = (
            paired(to_image(pixels), info),
            holes[:, 0],
            info,
            conversion.pitch,
            conversion.roll,
        )
        return io.NodeOutput(*outputs, ui=noted([str(tilt or UNKNOWN)]))
