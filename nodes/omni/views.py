"""Nodes between a panorama and the latents of its six viewports.

Decode and Stitch ask for their upstream lazily. So they can refuse a wrong VAE or original
before the sampler has spent any time.
"""

from dataclasses import replace
from itertools import cycle
from typing import Any

from comfy_api.latest import io
from torch import Tensor

from ...omni_core.depth_inputs import depth_held_by, depth_note, model_pixels
from ...omni_core.sources import Source
from ...omni_core.suitability import is_photograph
from ...omni_core.views import (
    VIEW_STRIDE,
    Views,
    latent_shape,
    map_views,
    split,
    stitch,
    stitch_onto,
)
from ...sphere_core.choices import AUTO, NOT_DEPTH
from ...sphere_core.frames.foreign import with_encoding_of
from ...sphere_core.frames.frame import Encoding, Frame
from ...sphere_core.geometry import Equirect, Viewports
from ...sphere_core.runtime.report import Report
from ...sphere_core.views.edits.edit import Kind
from ..host.frames import image_of
from ..host.latents import (
    DEPTH_KEY,
    INSTRUCTION_KEY,
    PHOTO_KEY,
    SOURCES_KEY,
    Latent,
    from_latent,
    sources_of,
    to_latent,
)
from ..host.offloading import on_best_device
from ..host.progress import noted, reported
from ..host.redrawing import drawn_frames, handed_on, model_input
from ..host.search import aliases
from ..host.sockets import (
    FAINT,
    OmniSocket,
    ViewsSocket,
    depth_kind_input,
    joined,
    match_batches,
    read_masked,
    to_image,
    width_input,
    with_mask,
)
from ..host.vae import sdxl_codec
from .model import OmniModel

CATEGORY = "omnipano/omni²"
FILLED = 0.05  # the mean brightness above which a missing part is no longer black
KINDS = {"auto": None, "light": Kind.LIGHT, "object": Kind.OBJECT, "any edit": Kind.OTHER}


def _vae_input() -> io.Input:
    return io.Vae.Input("vae", tooltip="The SDXL VAE.")


def _views_outputs() -> list[io.Output]:
    return [
        ViewsSocket.Output(display_name="views"),
        io.Image.Output(display_name="images", tooltip="Up, front, right, back, left and down."),
    ]


def _views_result(views: Views, *notes: str) -> io.NodeOutput:
    return io.NodeOutput(views, to_image(views.pixels.flatten(0, 1)), ui=noted(notes))


def _original(image: Tensor, mask: Tensor | None) -> tuple[list[Frame], Source]:
    frames, source = model_input(image, mask, "The original")
    if source.mask is not None and source.mask.max() < FAINT:
        raise ValueError(
            "The mask marks nothing, so nothing would change. Load a picture with a transparent "
            "part, paint a mask, or disconnect the mask to edit the whole panorama."
        )
    return frames, source


def _edited(original: Frame, pixels: Tensor, mask: Tensor | None) -> Frame:
    """The original with new pixels. What the mask or the model filled is no longer missing."""
    missing = original.missing
    if missing is not None and mask is not None:
        missing = (missing - mask).clamp_(min=0)
    elif missing is not None and (pixels * (missing == 1)).sum() > FILLED * 3 * missing.sum():
        missing = None
    if original.encoding.is_data:
        edited = with_encoding_of(replace(original, pixels=pixels), original.encoding)
    else:
        display = original.encoded_as(Encoding.HDR)
        edited = replace(display, pixels=pixels).encoded_as(original.encoding)
    return edited.with_missing(missing)


class SplitViews(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoSplitViews",
            display_name="Split Views",
            search_aliases=aliases("Omni2, OmniGen, viewports"),
            category=CATEGORY,
            description="Cut a panorama into Omni²'s six overlapping views.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.Int.Input(
                    "size",
                    default=Viewports.size,
                    min=VIEW_STRIDE,
                    max=2048,
                    step=VIEW_STRIDE,
                    advanced=True,
                    tooltip="The side of each view, in pixels. A connected model sets it instead.",
                ),
                io.Float.Input(
                    "fov",
                    default=Viewports.fov,
                    min=91.0,
                    max=150.0,
                    step=1.0,
                    advanced=True,
                    tooltip="Degrees across each view. A connected model sets it instead.",
                ),
                OmniSocket.Input(
                    "model", optional=True, tooltip="Use the layout that this model was trained on."
                ),
                io.Mask.Input(
                    "mask", optional=True, tooltip="The part to inpaint or outpaint. It goes black."
                ),
                depth_kind_input(NOT_DEPTH),
            ],
            outputs=_views_outputs(),
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        size: int,
        fov: float,
        model: OmniModel | None = None,
        mask: Tensor | None = None,
        depth_kind: str = AUTO,
    ) -> io.NodeOutput:
        layout = (model.spec.metadata.layout if model else None) or Viewports(size, fov)
        frames, (pixels, holes) = model_input(panorama, mask, "The panorama")
        encoding = model.spec.metadata.depth_encoding if model else ""
        kind = depth_held_by(frames[0], depth_kind)
        notes = [f"It gives {layout}."]
        if kind:
            maps = joined([model_pixels(frame, kind, encoding) for frame in frames])
            pixels, holes = with_mask(maps, mask)
            notes.append(depth_note(kind, encoding))
            kind = encoding or kind
        views = split(pixels, layout, holes)
        return _views_result(replace(views, sources=handed_on(frames), depth_kind=kind), *notes)


class EncodeViews(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoEncodeViews",
            display_name="Encode Views",
            search_aliases=aliases("Omni2, OmniGen, viewports"),
            category=CATEGORY,
            description="Turn views into latents for the Omni² Sampler.",
            inputs=[ViewsSocket.Input("views", tooltip="From Split Views."), _vae_input()],
            outputs=[io.Latent.Output(display_name="latent")],
        )

    @classmethod
    def execute(cls, views: Views, vae: Any) -> io.NodeOutput:
        latent_shape(views.layout)  # the VAE would silently crop other sizes
        latents = map_views(sdxl_codec(vae).encode, views.pixels)
        known = {
            PHOTO_KEY: is_photograph(views.pixels),
            SOURCES_KEY: views.sources,
            DEPTH_KEY: views.depth_kind,
        }
        return io.NodeOutput(to_latent(latents, views.layout) | known)


class DecodeViews(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoDecodeViews",
            display_name="Decode Views",
            search_aliases=aliases("Omni2, OmniGen, viewports"),
            category=CATEGORY,
            description="Turn the latents of a panorama into its six views.",
            inputs=[
                io.Latent.Input("latent", lazy=True, tooltip="From the Omni² Sampler."),
                _vae_input(),
            ],
            outputs=_views_outputs(),
        )

    @classmethod
    def check_lazy_status(cls, latent: Latent | None, vae: Any) -> list[str]:
        if latent is None:
            sdxl_codec(vae)
        return ["latent"]

    @classmethod
    def execute(cls, latent: Latent, vae: Any) -> io.NodeOutput:
        latents, layout = from_latent(latent, "The latent")
        if layout is None:
            raise ValueError("This latent is one ordinary picture. Decode it with VAE Decode.")
        pixels = map_views(sdxl_codec(vae).decode, latents)
        instruction = latent.get(INSTRUCTION_KEY, "")
        return _views_result(Views(pixels, layout, instruction, sources_of(latent)))


class StitchViews(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoStitchViews",
            display_name="Stitch Views",
            search_aliases=aliases("Omni2, OmniGen, viewports"),
            category=CATEGORY,
            description="Blend six views into a panorama, or carry their edit onto the original.",
            inputs=[
                ViewsSocket.Input("views", lazy=True, tooltip="From Decode Views."),
                width_input("0 is four view widths. A connected original sets it instead."),
                io.Image.Input(
                    "original",
                    optional=True,
                    tooltip="The panorama before the edit. The result has its size, and its "
                    "detail wherever the content didn't change.",
                ),
                io.Mask.Input(
                    "mask",
                    optional=True,
                    tooltip="The part of the original to replace. The rest comes back untouched.",
                ),
                io.Combo.Input(
                    "kind",
                    options=list(KINDS),
                    optional=True,
                    tooltip="What to carry back: a smooth change of colour, objects with no tint, "
                    "or every change. auto fills the mask, or else follows the instruction.",
                ),
                io.Image.Input(
                    "images",
                    optional=True,
                    tooltip="The views' images after other nodes, at any scale, in their place.",
                ),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def check_lazy_status(
        cls,
        views: Views | None,
        width: int,
        original: Tensor | None = None,
        mask: Tensor | None = None,
        **_: object,
    ) -> list[str]:
        if original is None and mask is not None:
            raise ValueError("The mask says which pixels of the original to keep. Connect both.")
        if original is None and width:
            Equirect.at_width(width)
        if original is not None and views is None:
            _original(original, mask)
        return ["views"]

    @classmethod
    def execute(
        cls,
        views: Views,
        width: int,
        original: Tensor | None = None,
        mask: Tensor | None = None,
        kind: str = "auto",
        images: Tensor | None = None,
    ) -> io.NodeOutput:
        if images is not None:
            views = views.showing(read_masked(images, None, "The images", sphere=False).panorama)
        if original is None:
            return io.NodeOutput(image_of(drawn_frames(stitch(views, width), views.sources)))
        frames, (known, holes) = _original(original, mask)
        pixels, known = match_batches({"views": views.pixels, "original": known}).values()
        holes = None if holes is None else holes.expand(len(known), -1, -1, -1)
        report = Report()

        def stitched(pixels: Tensor, known: Tensor, holes: Tensor | None) -> tuple[Tensor]:
            return (stitch_onto(replace(views, pixels=pixels), known, holes, KINDS[kind], report),)

        (edited,) = on_best_device(stitched, pixels, known, holes)
        masks = [None] * len(edited) if holes is None else holes.split(1)
        results = map(_edited, cycle(frames), edited.split(1), masks)
        return io.NodeOutput(image_of(list(results)), ui=reported(report))
