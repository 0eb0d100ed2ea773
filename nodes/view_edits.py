"""Nodes that take one flat view out of a panorama, and put one in."""

from dataclasses import replace
from functools import partial

import torch
from comfy_api.latest import io
from torch import Tensor

from ..sphere_core.conversion import PLACED_WIDTH
from ..sphere_core.edits.insertion import Insertion, Layer, natural_width
from ..sphere_core.geometry import Equirect, resample_masked
from .cameras import CATEGORY, Camera, CameraSocket
from .offloading import on_best_device
from .sockets import from_holed, from_transparent, match_batches, to_image, width_input, with_mask

STRETCH = 1.05  # models round sizes, which changes a view's shape by less than this


class ExtractView(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoExtractView",
            display_name="Extract View",
            category=CATEGORY,
            description="Photograph a panorama with a camera, to get an ordinary picture.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                CameraSocket.Input("camera", tooltip="From Camera, or from Preview."),
                io.Mask.Input("mask", optional=True, tooltip="A mask of the panorama."),
            ],
            outputs=[
                io.Image.Output(display_name="view"),
                io.Mask.Output(display_name="mask", tooltip="The mask, as the camera sees it."),
            ],
        )

    @classmethod
    def execute(cls, panorama: Tensor, camera: Camera, mask: Tensor | None = None) -> io.NodeOutput:
        pixels, holes = from_holed(panorama, mask)
        shoot = partial(resample_masked, source=Equirect.of(pixels), target=camera)
        view, holes = on_best_device(shoot, pixels, holes)
        return io.NodeOutput(to_image(view), holes[:, 0])


class InsertView(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoInsertView",
            display_name="Insert View",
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
                    tooltip="Camera pixels over which the edges of the view and mask fade inwards.",
                ),
                io.Boolean.Input(
                    "match_tone",
                    default=False,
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
            ],
            outputs=[
                io.Image.Output(display_name="panorama"),
                io.Mask.Output(
                    display_name="missing", tooltip="1 where the sphere is still empty."
                ),
                io.Mask.Output(display_name="changed", tooltip="Where it is 0, no pixel changed."),
            ],
        )

    @classmethod
    def execute(
        cls,
        view: Tensor,
        camera: Camera,
        feather: int,
        match_tone: bool,
        width: int,
        panorama: Tensor | None = None,
        mask: Tensor | None = None,
        transparency: Tensor | None = None,
        missing: Tensor | None = None,
    ) -> io.NodeOutput:
        colour, clear = from_transparent(view, transparency, "The view")
        edited = panorama is not None and transparency is None and clear is None
        if not edited or not _same_shape(colour, camera, required=missing is None):
            camera, edited = replace(camera, width=view.shape[2], height=view.shape[1]), False
        holes: Tensor | None
        if panorama is None:
            pixels, holes = _empty_sphere(width, camera)
        else:
            pixels, holes = from_holed(panorama, missing)
        parts = {
            "the view": colour,
            "the mask": with_mask(colour, mask)[1],
            "the transparency": clear,
            "the panorama": pixels,
            "the missing part": torch.zeros_like(pixels[:, :1]) if holes is None else holes,
        }
        batches = match_batches({name: part for name, part in parts.items() if part is not None})
        insert, results = Insertion(camera, edited, feather, match_tone), []
        for index in range(len(batches["the view"])):
            one = {name: batch[index, None] for name, batch in batches.items()}
            layer = Layer(one["the view"], one.get("the mask"), one.get("the transparency"))
            results.append(insert(layer, one["the panorama"], one["the missing part"]))
        pixels, holes, changed = map(torch.cat, zip(*results, strict=True))
        return io.NodeOutput(to_image(pixels), holes[:, 0], changed[:, 0])


def _same_shape(view: Tensor, camera: Camera, required: bool) -> bool:
    """An edited view must have kept the camera's shape. A photo or logo has its own."""
    height, width = view.shape[-2:]
    same = 1 / STRETCH < (width / height) / (camera.width / camera.height) < STRETCH
    if required and not same:
        raise ValueError(
            f"The view is {width}x{height}, another shape than the camera's "
            f"{camera.width}x{camera.height}. If it was extracted, undo the crop or stretch. If it "
            "is a photo or logo, connect its mask from Load to transparency."
        )
    return same


def _empty_sphere(width: int, camera: Camera) -> tuple[Tensor, Tensor]:
    sphere = Equirect.at_width(width or min(PLACED_WIDTH, -(-natural_width(camera) // 128) * 128))
    return torch.zeros(1, 3, sphere.height, sphere.width), sphere.shown(torch.empty(0))
