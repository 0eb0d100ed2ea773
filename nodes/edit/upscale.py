"""The node that enlarges a panorama with any upscale model."""

import math
from functools import partial
from typing import Any

import comfy.model_management as memory
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.geometry import Equirect
from ...sphere_core.runtime.limits import MAX_WIDTH
from ...sphere_core.runtime.report import Report
from ...sphere_core.seamless.upscaling import reason_to_resample, upscale
from ..host.frames import frames_of, image_of
from ..host.progress import progress, reported
from ..host.search import aliases
from ..host.sockets import require_values, width_input
from .repaint import CATEGORY

TILE = 480
WORKSPACE = 2**30  # bytes for a tile, for each unit of scale: about what ComfyUI allows


class Upscale(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoUpscale",
            display_name="Upscale Panorama",
            search_aliases=aliases("enlarge, 8K"),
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
        report = Report()
        frames = frames_of(panorama, report=report)
        height = frames[0].require_sphere("The panorama").height
        usual = min(MAX_WIDTH, 2 * round(height * upscale_model.scale))
        width = Equirect.at_width(width or usual).width
        factor = upscale_model.scale
        if not reason_to_resample(frames[0], factor, width):
            _load(upscale_model)
        model = partial(_run, upscale_model)
        results = [upscale(model, factor, frame, width, TILE, report, progress) for frame in frames]
        return io.NodeOutput(image_of(results), ui=reported(report))


def _load(upscale_model: Any) -> None:
    """Put all of a model on its device. ComfyUI may load only a part, on which it can't run."""
    patcher = upscale_model.patcher
    memory.load_models_gpu([patcher], WORKSPACE * upscale_model.scale, force_full_load=True)
    patcher.partially_load(patcher.load_device, math.inf)  # --novram overrules the line above


def _run(upscale_model: Any, piece: Tensor) -> Tensor:
    memory.throw_exception_if_processing_interrupted()
    larger = upscale_model(piece.to(upscale_model.patcher.load_device)).clamp(0, 1)
    return require_values(larger, "The upscale model's picture")
