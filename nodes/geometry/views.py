"""Nodes that take one flat view out of a panorama, and put one in."""

from functools import partial
from itertools import product
from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.frames.recognition import is_clip
from ...sphere_core.geometry import Equirect, resample_masked
from ...sphere_core.geometry.paths import retimed
from ...sphere_core.views.edits.compositing import Kind
from ...sphere_core.views.edits.insertion import Insertion, empty_sphere, usual_kind
from ..host.offloading import on_best_device
from ..host.progress import cancellable, noted, progress
from ..host.search import aliases
from ..host.sockets import (
    joined,
    match_batches,
    read_masked,
    to_image,
    width_input,
    with_mask,
)
from .cameras import CATEGORY, Camera, CameraSocket, MovingSocket, are_one_edit, cameras_of

MOST_STILLS = 8  # in a batch that a path goes through one by one
REDRAWN = "photo that a model redrew"
KINDS = {
    "auto": None,
    "any edit": Kind.OTHER,
    "light": Kind.LIGHT,
    "object": Kind.OBJECT,
    "photo or logo": Kind.REPLACE,
    REDRAWN: Kind.RETOUCH,
}


class ExtractView(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoExtractView",
            display_name="Extract View",
            search_aliases=aliases("perspective, crop, reframe, fisheye"),
            category=CATEGORY,
            description="Photograph a panorama with a camera, to get an ordinary picture.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                MovingSocket.Input("camera", tooltip="From Camera, Preview or Camera Path."),
                io.Mask.Input("mask", optional=True, tooltip="A mask of the panorama."),
            ],
            outputs=[
                io.Image.Output(display_name="view"),
                io.Mask.Output(display_name="mask", tooltip="The mask, as the camera sees it."),
            ],
        )

    @classmethod
    def execute(
        cls, panorama: Tensor, camera: Camera | list[Camera], mask: Tensor | None = None
    ) -> io.NodeOutput:
        pixels, holes = read_masked(panorama, mask)
        is_video = isinstance(camera, list) and (
            len(pixels) == len(camera) or len(pixels) > MOST_STILLS or is_clip(pixels)
        )
        if isinstance(camera, list) and is_video:
            camera = retimed(camera, len(pixels))  # type: ignore[type-var]
        cameras = cameras_of(camera, 1 if is_video else len(pixels))
        film = partial(_film, cameras, is_video)
        views, holes = on_best_device(
            film, pixels, holes if holes is not None and holes.any() else None
        )
        return io.NodeOutput(to_image(views), holes[:, 0])


def _film(
    cameras: list[Camera], is_video: bool, pixels: Tensor, holes: Tensor | None
) -> tuple[Tensor, Tensor]:
    """Each panorama through each camera in turn, or each frame of a video through its own."""
    sphere = Equirect.of(pixels)
    if len(cameras) == 1:
        return resample_masked(pixels, holes, sphere, cameras[0])
    scenes = range(len(pixels))
    shots = list(zip(scenes, cameras, strict=True) if is_video else product(scenes, cameras))
    frames = [
        resample_masked(
            pixels[k, None], None if holes is None else holes[k, None], sphere, each, "sharp"
        )
        for k, each in progress(shots)
    ]
    return joined([view for view, _ in frames]), joined([mask for _, mask in frames])


class InsertView(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoInsertView",
            display_name="Insert View",
            search_aliases=aliases("paste, logo, nadir patch, tripod, composite"),
            category=CATEGORY,
            description="Put an edited view back, or place a photo or logo on the sphere.",
            inputs=[
                io.Image.Input("view", tooltip="At any resolution."),
                CameraSocket.Input("camera", tooltip="The one that the view was taken with."),
                io.Int.Input(
                    "feather",
                    default=8,
                    min=0,
                    max=1024,
                    advanced=True,
                    tooltip="Camera pixels over which the edges of the view and mask fade inwards.",
                ),
                io.Boolean.Input(
                    "match_tone",
                    default=False,
                    advanced=True,
                    tooltip="Shift the view's colours to meet the panorama's at the border.",
                ),
                width_input("Of the empty sphere, with no panorama. 0 keeps the photo's detail."),
                io.Image.Input("panorama", optional=True, tooltip="Without it, an empty sphere."),
                io.Mask.Input(
                    "mask",
                    optional=True,
                    tooltip="The part of the view to use. Without it, whatever was edited.",
                ),
                io.Mask.Input(
                    "transparency",
                    optional=True,
                    tooltip="For a logo or photo: its mask from Load.",
                ),
                io.Mask.Input(
                    "missing", optional=True, tooltip="The panorama's holes, to add another photo."
                ),
                io.Combo.Input(
                    "kind",
                    options=list(KINDS),
                    optional=True,
                    tooltip="What the view is. auto is a photo if it has transparency, no "
                    "panorama, or `missing` and no mask. Otherwise it is any edit.",
                ),
            ],
            outputs=[
                io.Image.Output(display_name="panorama", is_output_list=True),
                io.Mask.Output(
                    display_name="missing",
                    is_output_list=True,
                    tooltip="1 where the sphere is still empty.",
                ),
                io.Mask.Output(
                    display_name="changed",
                    is_output_list=True,
                    tooltip="Where it is 0, no pixel changed.",
                ),
            ],
            is_input_list=True,
        )

    @classmethod
    def execute(cls, **lists: list[Any]) -> io.NodeOutput:
        """Lists are taken item by item, but the views of one Find View all go into one panorama."""
        notes: list[str] = []
        count, results = max(map(len, lists.values())), list[tuple[Tensor, Tensor, Tensor]]()
        chained = are_one_edit(lists["camera"]) and len(lists.get("panorama", ())) == 1
        for index in range(count):
            inputs = {name: values[min(index, len(values) - 1)] for name, values in lists.items()}
            if chained and results:
                panorama, missing, changed = results.pop()
                inputs |= {"source": inputs["panorama"], "panorama": panorama}
                inputs |= {"missing": missing} if "missing" in inputs else {}
                panorama, missing, own = _insert(notes, **inputs)
                results.append((panorama, missing, changed.maximum(own)))
            else:
                results.append(_insert(notes, **inputs))
        return io.NodeOutput(*map(list, zip(*results, strict=True)), ui=noted(notes))


def _insert(
    notes: list[str],
    view: Tensor,
    camera: Camera,
    feather: int,
    match_tone: bool,
    width: int,
    panorama: Tensor | None = None,
    mask: Tensor | None = None,
    transparency: Tensor | None = None,
    missing: Tensor | None = None,
    kind: str = "auto",
    source: Tensor | None = None,
) -> tuple[Tensor, Tensor, Tensor]:
    colour, clear = read_masked(view, transparency, "The view", sphere=False)
    is_photo = transparency is not None or clear is not None
    chosen = KINDS[kind] or usual_kind(is_photo, panorama, missing, mask)
    pixels, holes = (
        empty_sphere(camera, colour, chosen, width)
        if panorama is None
        else read_masked(panorama, missing)
    )
    # A mask from Extract View keeps the camera's shape, even if an editor cropped the view.
    extracted = mask is not None and mask.shape[-2:] == (camera.height, camera.width)
    frame = torch.empty(()).expand(len(colour), 1, camera.height, camera.width)
    parts = {
        "view": colour,
        "panorama": pixels,
        "missing": holes,
        "mask": with_mask(frame if extracted and chosen is not Kind.REPLACE else colour, mask)[1],
        "transparency": clear,
        "source": None if source is None else read_masked(source, None).panorama,
    }
    batches = match_batches({name: part for name, part in parts.items() if part is not None})
    insert = Insertion(camera, chosen, feather, match_tone, notes.append)
    results = [
        insert(**{name: batch[index, None] for name, batch in batches.items()})
        for index in cancellable(range(len(batches["view"])))
    ]
    pixels, holes, changed = map(joined, zip(*results, strict=True))
    return to_image(pixels), holes[:, 0], changed[:, 0]
