"""The node that prepares a depth map for a ControlNet."""

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.choices import AUTO
from ...sphere_core.filters.depth import encode_depth_map, kind_of_depth
from ..host.progress import noted
from ..host.search import aliases
from ..host.sockets import depth_kind_input, from_panorama, joined, to_image
from .wrap_model import CATEGORY


class DepthHint(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoDepthHint",
            display_name="Depth for ControlNet",
            search_aliases=aliases("disparity, normalise, depth map"),
            category=CATEGORY,
            description="Turn any depth panorama into disparity from black (far) to white (near).",
            inputs=[
                io.Image.Input("depth", tooltip="A depth panorama, in any unit."),
                depth_kind_input(),
            ],
            outputs=[io.Image.Output(display_name="disparity", tooltip="For Apply ControlNet.")],
        )

    @classmethod
    def execute(cls, depth: Tensor, depth_kind: str = AUTO) -> io.NodeOutput:
        maps = from_panorama(depth, "The depth map")
        kind = kind_of_depth(maps) if depth_kind == AUTO else depth_kind
        hints = joined([1 - encode_depth_map(each, kind) for each in maps.split(1)])
        return io.NodeOutput(to_image(hints), ui=noted([f"Read as {kind}."]))
