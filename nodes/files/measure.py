"""The node that scores a panorama."""

import math

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.filters.spatial import resize
from ...sphere_core.metrics.report import measure, weak_spots
from ..host.screen import thumbnail
from ..host.search import aliases
from ..host.sockets import from_panorama, match_batches, to_image


class Measure(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        worst = "Of a batch, the worst."
        return io.Schema(
            node_id="OmniPanoMeasure",
            display_name="Measure",
            search_aliases=aliases("seam check, pole pinch, quality"),
            category="omnipano/files",
            description="Score and show the seam and both poles, and compare with a reference.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.Image.Input(
                    "reference", optional=True, tooltip="For WS-PSNR. It is scaled to match."
                ),
            ],
            outputs=[
                io.Float.Output(display_name="seam_ratio", tooltip=f"About 1 is seamless. {worst}"),
                io.Float.Output(display_name="pole_pinch", tooltip=f"About 1 is true. {worst}"),
                io.Float.Output(display_name="ws_psnr", tooltip=f"NaN with no reference. {worst}"),
                io.Image.Output(display_name="picture", tooltip="The seam, zenith and nadir."),
                io.String.Output(display_name="report", tooltip="A line for each panorama."),
                io.Float.Output(display_name="zipper", tooltip=f"Above 2 is a stripe. {worst}"),
            ],
            is_output_node=True,
        )

    @classmethod
    def execute(cls, panorama: Tensor, reference: Tensor | None = None) -> io.NodeOutput:
        batches = {"the panorama": from_panorama(panorama, "The panorama")}
        if reference is not None:
            truth = from_panorama(reference, "The reference")
            batches["the reference"] = resize(truth, batches["the panorama"])
        scenes = list(
            zip(*(batch.split(1) for batch in match_batches(batches).values()), strict=True)
        )
        figures = [measure(*scene) for scene in scenes]
        pictures = [weak_spots(scene[0], one) for scene, one in zip(scenes, figures, strict=True)]
        report = "\n".join(", ".join(one.captions()).replace("\n", ", ") for one in figures)
        return io.NodeOutput(
            max(one.seam for one in figures),
            max(max(one.zenith, one.nadir) for one in figures),
            min((one.ws_psnr for one in figures if one.ws_psnr is not None), default=math.nan),
            to_image(torch.cat(pictures)),
            report,
            max(one.zipper for one in figures),
            ui={"images": [thumbnail(picture) for picture in pictures], "report": [report]},
        )
