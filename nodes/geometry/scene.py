"""The node that makes a Gaussian splat from a panorama and its depth."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from comfy_api.latest import Types, io
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from ...sphere_core.choices import AUTO
from ...sphere_core.geometry import Perspective
from ...sphere_core.geometry.perspective import fov_of
from ...sphere_core.runtime.report import Report
from ..host.depths import Depth, depth_input, scale_inputs, with_depths
from ..host.frames import frames_of
from ..host.progress import progress, reported
from ..host.search import aliases
from .cameras import CATEGORY, FARTHEST_MOVE, Camera, CameraSocket

if TYPE_CHECKING:
    from ...sphere_core.steps.scene.splats import Splats

CONSTANT_HARMONIC = 0.5 / math.sqrt(math.pi)  # a splat's colour is 0.5 + this times its first term
FRONT = Perspective(1024, 1024, 90)  # which has the shape of Render Splat's usual picture
FLIP_Z = (1, 1, -1)  # from our axes to those of ComfyUI's cameras, which look along -z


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
                CameraSocket.Input(
                    "camera",
                    optional=True,
                    tooltip="For `in_view`. Without it, a square view ahead.",
                ),
            ],
            outputs=[
                io.Splat.Output(display_name="splat", tooltip="In metres, around the camera."),
                io.Splat.Output(
                    display_name="in_view",
                    tooltip="What the camera sees, for Render Splat, which draws black from "
                    "inside the whole splat. Give its picture the camera's shape.",
                ),
                io.Load3DCamera.Output(
                    display_name="camera_info", tooltip="That camera, for Render Splat."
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
        camera: Camera = FRONT,
    ) -> io.NodeOutput:
        from ...sphere_core.steps.scene.splats import in_view
        from ...sphere_core.steps.splat import splat_of

        if not isinstance(camera, Perspective):
            raise ValueError("Render Splat has only a perspective lens. Choose that in Camera.")
        report = Report()
        scenes = with_depths(frames_of(panorama, report=report), depth, depth_kind)
        splats = [
            splat_of(frame, own, report, width, max_move, camera_height)
            for frame, own in progress(scenes)
        ]
        seen = [in_view(each, camera) for each in splats]
        outputs = _batched(splats), _batched(seen), _camera_info(camera)
        return io.NodeOutput(*outputs, ui=reported(report))


def _camera_info(camera: Perspective) -> dict[str, Any]:
    """A camera as ComfyUI's 3D nodes take it. Its fov spans the picture's shorter side."""
    from scipy.spatial.transform import Rotation

    right, up, forward = camera.axes().numpy() * FLIP_Z
    position = np.multiply(camera.position, FLIP_Z)
    quaternion = Rotation.from_matrix(np.stack([right, up, -forward], 1)).as_quat()
    vectors = {"position": position, "target": position + forward, "quaternion": quaternion}
    named = {key: dict(zip("xyzw", each.tolist(), strict=False)) for key, each in vectors.items()}
    return {**named, "fov": fov_of(min(camera.extent)), "zoom": 1.0, "cameraType": "perspective"}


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
