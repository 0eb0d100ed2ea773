"""Nodes that put any flat graph on the sphere."""

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.views.merging import merge_masks, merge_tiles
from ...sphere_core.views.tiles import Tiling, shoot, tile_sphere
from ..host.offloading import device_for, on_best_device
from ..host.progress import progress
from ..host.search import aliases
from ..host.sockets import joined, read_masked, require_values, to_image
from .repaint import CATEGORY

LayoutSocket = io.Custom("OMNIPANO_TILES")


class TileSphere(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoTileSphere",
            display_name="Tile Sphere",
            search_aliases=aliases("tiles, split"),
            category=CATEGORY,
            description="Cut a panorama into ordinary pictures at its full detail, for any nodes.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.Int.Input(
                    "size", default=1024, min=32, max=4096, step=16, tooltip="Of a tile, in pixels."
                ),
                io.Mask.Input(
                    "mask",
                    optional=True,
                    tooltip="Give only the tiles that it touches, and let only that part change.",
                ),
            ],
            outputs=[
                LayoutSocket.Output(display_name="layout", tooltip="For Merge Tiles."),
                io.Image.Output(display_name="tiles", tooltip="As one batch."),
                io.Mask.Output(display_name="masks", tooltip="The mask, as each tile sees it."),
                io.Image.Output(
                    display_name="tile_list",
                    is_output_list=True,
                    tooltip="One by one, so that a model holds only one at a time.",
                ),
                io.Mask.Output(
                    display_name="mask_list", is_output_list=True, tooltip="One by one."
                ),
            ],
        )

    @classmethod
    def execute(cls, panorama: Tensor, size: int, mask: Tensor | None = None) -> io.NodeOutput:
        pixels, holes = read_masked(panorama, mask, alpha=False)
        if mask is not None and holes is None:
            raise ValueError("The mask marks nothing, so there are no tiles. Mark something.")
        layout = [
            tile_sphere(
                scene[None],
                size,
                None if holes is None else holes[k, None],
                progress,
                on_best_device,
            )
            for k, scene in enumerate(pixels)
        ]
        tiles = to_image(joined([tiling.tiles for tiling in layout]))
        masks = torch.ones(()).expand(tiles.shape[:3])
        if holes is not None:
            shots = [shoot(m[None], t.cameras) for m, t in zip(holes, layout, strict=True)]
            masks = joined(shots)[:, 0]
        return io.NodeOutput(layout, tiles, masks, [*tiles.split(1)], [*masks.split(1)])


class MergeTiles(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoMergeTiles",
            display_name="Merge Tiles",
            search_aliases=aliases("tiles, stitch"),
            category=CATEGORY,
            description="Carry what was done to the tiles back to their panorama, with no joins.",
            inputs=[
                LayoutSocket.Input("layout", tooltip="From Tile Sphere."),
                io.Image.Input(
                    "images", optional=True, tooltip="Larger tiles give a larger panorama."
                ),
                io.Mask.Input(
                    "masks", optional=True, tooltip="One for each tile, as from a detector."
                ),
            ],
            outputs=[
                io.Image.Output(display_name="panorama", is_output_list=True),
                io.Mask.Output(
                    display_name="mask", is_output_list=True, tooltip="All that they mark."
                ),
            ],
            is_input_list=True,
        )

    @classmethod
    def execute(
        cls,
        layout: list[list[Tiling]],
        images: list[Tensor] | None = None,
        masks: list[Tensor] | None = None,
    ) -> io.NodeOutput:
        if images is None and masks is None:
            raise ValueError(
                "There is nothing to merge. Connect the tiles' images, or their masks."
            )
        pictures = [
            read_masked(tile, None, "A tile", sphere=False, alpha=False).panorama
            for batch in images or ()
            for tile in require_values(batch, "A tile").split(1)
        ]
        batches = (require_values(batch, "A tile's mask") for batch in masks or ())
        marks = [m for b in batches for m in b.reshape(-1, 1, *b.shape[-2:]).clamp(0, 1).split(1)]
        tilings = [tiling for batch in layout for tiling in batch]
        panoramas, regions, start = [], [], 0
        for tiling in tilings:
            own = slice(start, None if tiling is tilings[-1] else start + len(tiling.cameras))
            start += len(tiling.cameras)
            merged = tiling.panorama
            if images:
                merged = merge_tiles(tiling, pictures[own], progress, device_for)
            empty = torch.zeros(()).expand_as(merged[:, :1])
            panoramas.append(merged)
            regions.append(merge_masks(tiling, marks[own], progress) if masks else empty)
        results = iter(panoramas), iter(regions)
        whole, marked = (
            [joined([next(each) for _ in batch]) for batch in layout] for each in results
        )
        return io.NodeOutput([*map(to_image, whole)], [batch[:, 0] for batch in marked])
