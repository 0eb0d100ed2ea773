"""The node that aims cameras by words or by a mask."""

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.geometry import require_full_sphere
from ...sphere_core.views.places import DIRECTIONS, places_in, places_of
from ..geometry.cameras import CameraSocket, mark_as_one_edit
from ..host.progress import noted
from ..host.search import aliases
from ..host.sockets import require_values
from .repaint import CATEGORY


class FindView(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        several = "One for each place."
        return io.Schema(
            node_id="OmniPanoFindView",
            display_name="Find View",
            search_aliases=aliases("instruction, aim, remove object, add object"),
            category=CATEGORY,
            description="Aim a camera where an instruction or a mask says, for a flat editor.",
            inputs=[
                io.String.Input(
                    "instruction",
                    multiline=True,
                    default="Remove the sofa on my left.",
                    tooltip="With a place: on my left, behind me, above me, on the floor...",
                ),
                io.Int.Input(
                    "size", default=1024, min=32, max=4096, step=16, tooltip="Of a view, in pixels."
                ),
                io.Float.Input(
                    "fov",
                    default=0.0,
                    min=0.0,
                    max=150.0,
                    step=1.0,
                    tooltip="0 is 100° for words, and fits a mask with room around it.",
                ),
                io.Mask.Input("mask", optional=True, tooltip="Of the panorama: what to look at."),
                io.Combo.Input(
                    "direction",
                    options=["auto", *DIRECTIONS],
                    optional=True,
                    tooltip="Where to look, whatever the words say. auto follows the words.",
                ),
            ],
            outputs=[
                CameraSocket.Output(display_name="camera", is_output_list=True, tooltip=several),
                io.String.Output(
                    display_name="instruction",
                    is_output_list=True,
                    tooltip=f"As a flat editor needs it. {several}",
                ),
            ],
        )

    @classmethod
    def execute(
        cls,
        instruction: str,
        size: int,
        fov: float,
        mask: Tensor | None = None,
        direction: str = "auto",
    ) -> io.NodeOutput:
        aim = DIRECTIONS.get(direction)
        if mask is None:
            places = places_in(instruction, size, fov, aim)
        else:
            planes = require_values(mask, "The mask").reshape(-1, 1, *mask.shape[-2:])
            if planes.any():
                require_full_sphere(planes, "The mask")
            places = places_of(planes.amax(0, keepdim=True), instruction, size, fov, aim)
        lines = [f"Yaw {c.yaw:.0f}°, pitch {c.pitch:.0f}°: {words}" for c, words in places]
        cameras = [mark_as_one_edit(place.camera) for place in places]
        return io.NodeOutput(cameras, [place.instruction for place in places], ui=noted(lines))
