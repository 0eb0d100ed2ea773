"""Nodes that put any flat graph on the sphere."""

from collections.abc import Iterator, Sequence
from itertools import cycle

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.runtime.memory import empty_mask
from ...sphere_core.runtime.report import Report
from ...sphere_core.views.merging import merge_masks, merge_tiles
from ...sphere_core.views.tiles import Tiling, tile_sphere
from ..host.frames import frames_of, image_of, masks_of
from ..host.offloading import device_for, on_best_device
from ..host.progress import progress, reported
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
        report = Report()
        frames = frames_of(panorama, report=report)
        frames[0].require_sphere("The panorama")
        limits = [None] * len(frames) if mask is None else masks_of(mask, panorama, frames)
        if mask is not None and limits[0] is None:
            raise ValueError("The mask marks nothing, so there are no tiles. Mark something.")
        layout = [
            tile_sphere(frame, size, report, limit, progress, on_best_device)
            for frame, limit in zip(cycle(frames), limits)
        ]
        tiles = to_image(joined([tiling.tiles for tiling in layout]))
        masks = torch.ones(()).expand(tiles.shape[:3])
        if mask is not None:
            masks = joined([tiling.masks() for tiling in layout])[:, 0]
        lists = [*tiles.split(1)], [*masks.split(1)]
        return io.NodeOutput(layout, tiles, masks, *lists, ui=reported(report))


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
        marks = [mask for batch in masks or () for mask in _mask_planes(batch).split(1)]
        tilings = [tiling for batch in layout for tiling in batch]
        own_pictures, own_marks = (
            _split_by_tiling(pictures, tilings),
            _split_by_tiling(marks, tilings),
        )
        report = Report()
        panoramas, regions = [], []
        for batch in layout:
            frames, marked = [], []
            for tiling in batch:
                frame = tiling.frame
                if images:
                    frame = merge_tiles(tiling, next(own_pictures), report, progress, device_for)
                region = empty_mask(frame.pixels)
                if masks:
                    region = merge_masks(tiling, next(own_marks), progress)
                frames.append(frame)
                marked.append(frame.metadata.packing.pack(region))
            panoramas.append(image_of(frames))
            regions.append(joined(marked)[:, 0])
        return io.NodeOutput(panoramas, regions, ui=reported(report))


def _mask_planes(masks: Tensor) -> Tensor:
    """A MASK of tiles as (N, 1, s, s) in 0..1."""
    return require_values(masks, "A tile's mask").reshape(-1, 1, *masks.shape[-2:]).clamp(0, 1)


def _split_by_tiling(
    tiles: Sequence[Tensor], tilings: Sequence[Tiling]
) -> Iterator[Sequence[Tensor]]:
    """The tiles of each tiling in turn. The last gets all that are left, so a surplus is seen."""
    start = 0
    for tiling in tilings[:-1]:
        yield tiles[start : start + len(tiling.tiles)]
        start += len(tiling.tiles)
    yield tiles[start:]
