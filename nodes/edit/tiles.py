"""Nodes that put any flat graph on the sphere."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import cycle

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.frames.frame import Frame
from ...sphere_core.runtime.devices import in_place
from ...sphere_core.runtime.limits import MAX_WIDTH
from ...sphere_core.runtime.memory import empty_mask
from ...sphere_core.runtime.report import Report
from ...sphere_core.seamless.pixel_tiles import PixelTiling, tile_pixels
from ...sphere_core.views.tile_sizes import side_to_cut
from ...sphere_core.views.tiles import Tiling, tile_sphere
from ..host.frames import frames_of, image_of, masks_of
from ..host.offloading import device_for, geometry_device, on_best_device
from ..host.progress import progress, reported
from ..host.search import aliases
from ..host.sockets import joined, read_masked, require_values, to_image
from .each_tile import EachTileSocket, TileFunction
from .repaint import CATEGORY

LayoutSocket = io.Custom("OMNIPANO_TILES")
AnyTiling = Tiling | PixelTiling
VIEWS, PIXELS = "upright views", "own pixels, for an enlarger"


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
                io.Combo.Input(
                    "cut",
                    options=[VIEWS, PIXELS],
                    optional=True,
                    tooltip="Views keep lines straight, for editors and detectors. An enlarger "
                    "gains only from the panorama's own sharp pixels.",
                ),
                io.Int.Input(
                    "width",
                    default=0,
                    min=0,
                    max=MAX_WIDTH,
                    step=2,
                    optional=True,
                    tooltip="Of the merged panorama. `size` is then that of a tile once it is "
                    "enlarged by `scale`. With 0, the panorama grows as the tiles do.",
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
                io.Float.Output(
                    display_name="scale", tooltip="By which to enlarge each tile, to reach `width`."
                ),
            ],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        size: int,
        mask: Tensor | None = None,
        cut: str = VIEWS,
        width: int = 0,
    ) -> io.NodeOutput:
        report = Report()
        frames = frames_of(panorama, report=report)
        side = side_to_cut(frames[0], size, width, report)
        limits = [None] * len(frames) if mask is None else masks_of(mask, panorama, frames)
        if mask is not None and limits[0] is None:
            raise ValueError("The mask marks nothing, so there are no tiles. Mark something.")
        layout = [
            replace(_cut(frame, side, cut, limit, report), width=width)
            for frame, limit in zip(cycle(frames), limits)
        ]
        tiles = to_image(joined([tiling.tiles for tiling in layout]))
        masks = torch.ones(()).expand(tiles.shape[:3])
        if mask is not None:
            masks = joined([tiling.masks() for tiling in layout])[:, 0]
        lists = [*tiles.split(1)], [*masks.split(1)]
        return io.NodeOutput(layout, tiles, masks, *lists, layout[0].scale, ui=reported(report))


def _cut(frame: Frame, size: int, cut: str, mask: Tensor | None, report: Report) -> AnyTiling:
    if cut == VIEWS:
        offload = in_place if geometry_device().type == "cpu" else on_best_device
        return tile_sphere(frame, size, report, mask, progress, offload)
    if mask is not None:
        raise ValueError(
            f"An enlarger takes the whole sphere. Disconnect the mask, or cut {VIEWS}."
        )
    return tile_pixels(frame, size, report)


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
                EachTileSocket.Input(
                    "each_tile",
                    optional=True,
                    tooltip="From One Tile at a Time, in place of `images`, to save memory.",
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
        layout: list[list[AnyTiling]],
        images: list[Tensor] | None = None,
        masks: list[Tensor] | None = None,
        each_tile: list[TileFunction] | None = None,
    ) -> io.NodeOutput:
        if images is None and masks is None and each_tile is None:
            raise ValueError(
                "There is nothing to merge. Connect the tiles' images, or their masks."
            )
        if images and each_tile:
            raise ValueError("Both `images` and `each_tile` bring tiles. Disconnect one.")
        marks = [mask for batch in masks or () for mask in _mask_planes(batch).split(1)]
        tilings = [tiling for batch in layout for tiling in batch]
        own_pictures = _split_by_tiling(_pictures(images or ()), tilings)
        own_marks = _split_by_tiling(marks, tilings)
        report = Report()
        panoramas, regions = [], []
        for batch in layout:
            frames, marked = [], []
            for tiling in batch:
                frame = tiling.frame
                if each_tile or images:
                    tiles = _made_by(each_tile[0], tiling) if each_tile else next(own_pictures)
                    frame = tiling.merge(tiles, report, progress, device_for)
                if masks:
                    region = tiling.merge_masks(next(own_marks), progress)
                else:
                    region = empty_mask(frame.pixels)
                frames.append(frame)
                marked.append(frame.metadata.packing.pack(region))
            panoramas.append(image_of(frames))
            regions.append(joined(marked)[:, 0])
        return io.NodeOutput(panoramas, regions, ui=reported(report))


def _made_by(function: TileFunction, tiling: AnyTiling) -> Iterator[Tensor]:
    """What a function makes of each tile, which it is given only once the last has been used."""
    masks = tiling.masks()
    for index in progress(range(len(tiling.tiles))):
        pictures = _pictures(function(to_image(tiling.tiles[index, None]), masks[index]))
        if len(pictures) != 1:
            raise ValueError(f"One tile became {len(pictures)} pictures. Give back one for each.")
        yield pictures[0]


def _pictures(images: Iterable[Tensor]) -> list[Tensor]:
    """The tiles (1, 3, s, s) of some IMAGEs."""
    return [
        read_masked(tile, None, "A tile", sphere=False, alpha=False).panorama
        for batch in images
        for tile in require_values(batch, "A tile").split(1)
    ]


def _mask_planes(masks: Tensor) -> Tensor:
    """A MASK of tiles as (N, 1, s, s) in 0..1."""
    return require_values(masks, "A tile's mask").reshape(-1, 1, *masks.shape[-2:]).clamp(0, 1)


def _split_by_tiling(
    tiles: Sequence[Tensor], tilings: Sequence[AnyTiling]
) -> Iterator[Sequence[Tensor]]:
    """The tiles of each tiling in turn. The last gets all that are left, so a surplus is seen."""
    start = 0
    for tiling in tilings[:-1]:
        yield tiles[start : start + len(tiling.tiles)]
        start += len(tiling.tiles)
    yield tiles[start:]
