"""The node that enlarges a panorama with any upscale model."""

from typing import Any

import comfy.model_management as memory
import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.geometry import Equirect
from ...sphere_core.runtime.limits import MAX_WIDTH
from ...sphere_core.seamless.upscaling import upscale
from ..host.progress import progress
from ..host.sockets import from_image, from_panorama, to_image, width_input
from .repaint import CATEGORY

TILE = 480  # ComfyUI cuts anything larger than 512 again


class Upscale(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoUpscale",
            display_name="Upscale Panorama",
            category=CATEGORY,
            description="Enlarge with an upscale model, with no seam and no pinched poles.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.UpscaleModel.Input("upscale_model", tooltip="From Load Upscale Model."),
                width_input(f"0 is the model's own scale, up to {MAX_WIDTH}."),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def execute(cls, panorama: Tensor, upscale_model: Any, width: int) -> io.NodeOutput:
        from comfy_extras.nodes_upscale_model import ImageUpscaleWithModel

        pixels = from_panorama(panorama, "The panorama")
        usual = min(MAX_WIDTH, 2 * round(pixels.shape[-2] * upscale_model.scale))
        width = Equirect.at_width(width or usual).width

        # Else it may be loaded in part, which its plain layers can't run on.
        memory.load_models_gpu([upscale_model.patcher], force_full_load=True)

        def model(piece: Tensor) -> Tensor:
            (larger,) = ImageUpscaleWithModel.execute(upscale_model, to_image(piece)).args
            return from_image(larger, "The upscale model's picture").cpu()

        results = [upscale(model, scene, width, TILE, progress) for scene in pixels.split(1)]
        return io.NodeOutput(to_image(torch.cat(results)))
