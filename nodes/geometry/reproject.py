"""The node that converts between projections."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.choices import EYES, FILTERS, KINDS
from ...sphere_core.files.info import Info
from ...sphere_core.runtime.limits import MAX_WIDTH
from ...sphere_core.steps.reproject import Conversion
from ..host.info import info_input, info_of, info_output, paired
from ..host.offloading import on_best_device
from ..host.search import aliases
from ..host.sockets import read_masked, to_image
from .cameras import CATEGORY, angle_inputs


def _fov_input(name: str, tooltip: str) -> io.Input:
    return io.Float.Input(name, default=0.0, min=0.0, max=360.0, step=0.1, tooltip=tooltip)


class Reproject(io.ComfyNode):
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
                io.Image.Input("image", tooltip="Cube faces come as six pictures of a batch."),
                io.Combo.Input("source", options=list(KINDS), tooltip="What the image is."),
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
                    tooltip="Use smooth for depth, and nearest for labels.",
                ),
                io.Mask.Input("mask", optional=True, tooltip="Moves with the image."),
                info_input(),
            ],
            outputs=[
                io.Image.Output(display_name="image"),
                io.Mask.Output(display_name="mask", tooltip="Also 1 where there is no picture."),
                info_output(),
            ],
        )

    @classmethod
    def execute(
        cls, image: Tensor, mask: Tensor | None = None, info: Info | None = None, **settings: Any
    ) -> io.NodeOutput:
        source, info = read_masked(image, mask, "The image", sphere=False), info_of(image, info)
        size = image.shape[2], image.shape[1]
        conversion = info.with_both_eyes(Conversion(**settings), *size)
        info = info.converted(conversion, *size)
        pixels, holes = on_best_device(conversion, *source)
        note = "Nothing was levelled: give the angles, or use Level." * conversion.levels_nothing
        return io.NodeOutput(paired(to_image(pixels), info), holes[:, 0], info, ui={"note": [note]})
