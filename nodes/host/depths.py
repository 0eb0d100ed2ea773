"""The inputs that give a panorama's depth: a picture, or MoGe's geometry."""

from collections.abc import Mapping, Sequence
from itertools import cycle
from typing import TYPE_CHECKING

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.choices import USUAL_HEIGHT
from ...sphere_core.frames.frame import Frame
from .frames import frames_of
from .sockets import depth_kind_input, require_values

if TYPE_CHECKING:
    from ...sphere_core.steps.scene.scale import DepthMap

Depth = Tensor | Mapping[str, Tensor]


def depth_input(tooltip: str = "", optional: bool = False) -> io.Input:
    """The depth of the node's panorama."""
    kinds = "From Run MoGe Panorama Inference, a file of metres, or a grey picture with near white."
    socket = io.Custom("IMAGE,MOGE_GEOMETRY")
    return socket.Input("depth", optional=optional, tooltip=f"{tooltip} {kinds}".strip())


def scale_inputs(advanced: bool | None = None) -> list[io.Input]:
    """The inputs that say how to read a depth map in metres."""
    height = io.Float.Input(
        "camera_height",
        default=0.0,
        min=0.0,
        max=1000.0,
        step=0.05,
        optional=True,
        advanced=advanced,
        tooltip="Metres from the floor to the camera, which give the depth its scale. With 0, a "
        f"float file's metres stay, and other depth takes {USUAL_HEIGHT:g}.",
    )
    return [height, depth_kind_input()]


def with_depths(frames: Sequence[Frame], depth: Depth, kind: str) -> list[tuple[Frame, "DepthMap"]]:
    """Each frame with its depth map. One map may serve a whole batch."""
    from ...sphere_core.steps.scene.building import require_mono_picture
    from ...sphere_core.steps.scene.scale import DepthMap

    require_mono_picture(frames[0])
    if isinstance(depth, Tensor):
        maps = [DepthMap.of(frame, kind) for frame in frames_of(depth, "The depth map")]
    elif "intrinsics" in depth or "depth" not in depth:
        raise ValueError(
            "This geometry is a flat photo's. Use Run MoGe Panorama Inference on the panorama."
        )
    else:
        known = depth.get("mask", depth["depth"] > 0).cpu()
        distances = require_values(depth["depth"].cpu().masked_fill(~known, 0), "MoGe's depth")
        maps = [DepthMap.of_estimate(each) for each in distances]
    if len(maps) not in (1, len(frames)):
        raise ValueError(
            f"There are {len(maps)} depth maps for {len(frames)} panoramas. Give each its own."
        )
    return list(zip(frames, cycle(maps)))
