"""The node that makes a Gaussian splat from a panorama and its depth."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import torch
from comfy_api.latest import Types, io
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...sphere_core.choices import AUTO
from ...sphere_core.runtime.report import Report
from ..host.depths import Depth, depth_input, scale_inputs, with_depths
from ..host.frames import frames_of
from ..host.progress import progress, reported
from ..host.search import aliases
from .cameras import CATEGORY, FARTHEST_MOVE

if TYPE_CHECKING:
    from ...sphere_core.steps.scene.splats import Splats

CONSTANT_HARMONIC = 0.5 / math.sqrt(math.pi)  # a splat's colour is 0.5 + this times its first term
# It faces the panorama's centre. Render Splat's frames circle the target, so they look all around.
OWN_CAMERA = {
    "position": {"x": 0.0, "y": 0.0, "z": 0.0},
    "target": {"x": 0.0, "y": 0.0, "z": -0.1},
    "quaternion": {"x": 0.0, "y": 0.0, "z": 0.0, "w": 1.0},
    "fov": 70.0,
    "zoom": 1.0,
    "cameraType": "perspective",
}


class SceneNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoScene",
            display_name="Scene",
            search_aliases=aliases("gaussian splat, 3DGS, ply, spz, 3D, depth, point cloud"),
            category=CATEGORY,
            description="Make a Gaussian splat from a panorama and its depth.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1, and level."),
                depth_input(),
                io.Int.Input(
                    "width",
                    default=2048,
                    min=64,
                    max=4096,
                    step=2,
                    tooltip="The most pixels around the sphere that are kept. 2048 gives a million "
                    "Gaussians, and 4096 four million.",
                ),
                io.Float.Input(
                    "max_move",
                    default=0.3,
                    min=0.0,
                    max=FARTHEST_MOVE,
                    step=0.05,
                    tooltip="Metres that a viewer can move before gaps open behind things.",
                ),
                *scale_inputs(),
            ],
            outputs=[
                io.Splat.Output(display_name="splat", tooltip="In metres, around the camera."),
                io.Load3DCamera.Output(
                    display_name="camera_info", tooltip="The panorama's own, for Render Splat."
                ),
            ],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        depth: Depth,
        width: int,
        max_move: float,
        camera_height: float = 0,
        depth_kind: str = AUTO,
    ) -> io.NodeOutput:
        from ...sphere_core.steps.splat import splat_of

        report = Report()
        scenes = with_depths(frames_of(panorama, report=report), depth, depth_kind)
        splats = [
            splat_of(frame, own, report, width, max_move, camera_height)
            for frame, own in progress(scenes)
        ]
        return io.NodeOutput(_batched(splats), OWN_CAMERA, ui=reported(report))


def _batched(splats: Sequence["Splats"]) -> Types.SPLAT:
    """ComfyUI's SPLAT, in which the shorter ones are padded with transparent Gaussians."""
    fields = zip(*splats, strict=True)
    padded = (pad_sequence(list(each), batch_first=True) for each in fields)
    positions, scales, rotations, colours = padded
    counts = torch.tensor([len(each.colours) for each in splats])
    is_real = torch.arange(colours.shape[1]) < counts[:, None]
    opacities = is_real.float()[..., None]
    harmonics = ((colours - 0.5) / CONSTANT_HARMONIC)[:, :, None]
    return Types.SPLAT(positions, scales, rotations, opacities, harmonics, counts)
