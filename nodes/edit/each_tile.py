"""The node that takes one tile at a time through the nodes after Tile Sphere."""

from dataclasses import dataclass
from typing import Any

from comfy_api.latest import io
from comfy_execution.graph_utils import GraphBuilder
from torch import Tensor

from ..host.prompts import is_link
from ..host.replaying import Branch, Link, Values
from ..host.search import aliases
from .repaint import CATEGORY

EachTileSocket = io.Custom("OMNIPANO_EACH_TILE")
TILE_SLOTS = (1, 3)  # of Tile Sphere's outputs
MASK_SLOTS = (2, 4)


@dataclass(frozen=True)
class TileFunction:
    """A `branch` that begins at the Tile Sphere `source`, and the values of its `other_inputs`."""

    branch: Branch
    source: str
    other_inputs: Values

    def __call__(self, tile: Tensor, mask: Tensor) -> list[Tensor]:
        """The IMAGEs that the branch makes of one tile's IMAGE and MASK."""
        tiles = {(self.source, slot): [tile] for slot in TILE_SLOTS}
        masks = {(self.source, slot): [mask] for slot in MASK_SLOTS}
        return self.branch(self.other_inputs | tiles | masks)


class EachTile(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoEachTile",
            display_name="One Tile at a Time",
            search_aliases=aliases("tiles, loop, low memory"),
            category=CATEGORY,
            description="Take each tile through your nodes before the next, and keep none of them.",
            inputs=[
                io.Image.Input(
                    "images",
                    lazy=True,
                    raw_link=True,
                    tooltip="From the last of your nodes after Tile Sphere.",
                )
            ],
            outputs=[EachTileSocket.Output(display_name="each_tile", tooltip="For Merge Tiles.")],
            hidden=[io.Hidden.dynprompt, io.Hidden.unique_id],
            is_input_list=True,
            enable_expand=True,
            accept_all_inputs=True,
        )

    @classmethod
    def execute(cls, images: list[list[Any]], **wired: list[Any]) -> io.NodeOutput:
        """`images` is never asked for, so the branch doesn't run here.

        Its models and other inputs must run, though. So this node expands into a copy of itself,
        to which those are `wired`.
        """
        graph, end = cls.hidden.dynprompt, (images[0][0], images[0][1])
        source = _tile_source(graph, end)
        starts = {(source, slot) for slot in (*TILE_SLOTS, *MASK_SLOTS)}
        branch = Branch.between(graph, starts, end)
        links = {f"input {k}": link for k, link in enumerate(branch.inputs()) if link not in starts}
        if links.keys() <= wired.keys():
            values = {link: wired[name] for name, link in links.items()}
            return io.NodeOutput(TileFunction(branch, source, values))
        builder = GraphBuilder()
        wires = {name: list(link) for name, link in links.items()}
        copy = builder.node("OmniPanoEachTile", images=list(end), **wires)
        return io.NodeOutput(copy.out(0), expand=builder.finalize())


def _tile_source(graph: Any, end: Link) -> str:
    """The id of the Tile Sphere whose tiles reach a wire with no Merge Tiles between."""
    sources, seen, waiting = set[str](), set[str](), [end[0]]
    while waiting:
        node_id = waiting.pop()
        node = graph.get_node(node_id)
        if node["class_type"] == "OmniPanoTileSphere":
            sources.add(node_id)
        elif node["class_type"] != "OmniPanoMergeTiles" and node_id not in seen:
            waiting += [value[0] for value in node["inputs"].values() if is_link(value)]
        seen.add(node_id)
    if len(sources) != 1:
        raise ValueError(
            f"These images come from {len(sources)} Tile Sphere nodes. Connect the last of the "
            "nodes that work on the tiles of one."
        )
    return sources.pop()
