"""Nodes that take a panorama through any VAE with no line at the wrap."""

import math
from collections.abc import Callable
from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.choices import AUTO
from ...sphere_core.frames.recognition import is_clip
from ...sphere_core.geometry import Equirect, resample
from ...sphere_core.seamless.tiles import in_tiles, twice_round
from ..host.frames import frames_of, image_of
from ..host.latents import LAYOUT_KEY, SOURCES_KEY, Latent, samples_of, sources_of
from ..host.progress import noted, progress
from ..host.redrawing import drawn_frames, handed_on
from ..host.search import aliases
from ..host.sockets import joined, to_image
from ..host.vae import any_codec
from ..host.wrapped_vae import require_pictures
from .wrap_model import CATEGORY

OVERLAP = 256  # pixels
WHOLE, TILE = 2048 * 1152, 1024  # pixels that go through in one piece, and the side of larger ones
PICTURES, CLIP = "separate pictures", "one clip"


def _tile_input() -> io.Input:
    return io.Int.Input(
        "tile",
        default=0,
        min=0,
        max=16384,
        step=64,
        tooltip="The side of a tile in pixels, to save memory. 0 tiles only above about 2K.",
    )


def _round_the_wrap(
    function: Callable[[Tensor], Tensor],
    planes: Tensor,
    tile: int,
    ratio: int,
    unit: int,
    as_clip: bool,
) -> Tensor:
    """Encode or decode planes whose latent cells are `unit` of their columns, and `ratio` pixels.

    A video VAE sees further than `OVERLAP`, so a clip that fits in one tile goes through twice.
    """
    rows, columns = (side // unit for side in planes.shape[-2:])
    pixels = rows * columns * ratio**2
    side = tile or (TILE if pixels > WHOLE else pixels)
    cells, overlap = max(4, side // ratio), math.ceil(min(OVERLAP, side / 2) / ratio)
    if as_clip and cells >= max(rows, columns):
        return twice_round(function, planes, unit, progress)
    return in_tiles(function, planes, cells, overlap, unit, progress)


def _takes_as_clip(vae: Any, pixels: Tensor, batch: str) -> bool:
    """Whether a batch is one clip. The VAE can't tell, since Qwen-Image's has the form of Wan's."""
    has_time = vae.latent_dim == 3 and not vae.not_video
    if batch == CLIP and not has_time:
        raise ValueError(
            f'This VAE encodes no video. Connect a video model\'s VAE, or set batch to "{AUTO}".'
        )
    if batch != AUTO or not has_time:
        return batch == CLIP
    fills_a_step = len(pixels) > (vae.temporal_compression_decode() or 1)
    are_copies = all(torch.equal(pixels[0], picture) for picture in pixels[1:])
    return fills_a_step and not are_copies and is_clip([*pixels.split(1)])


def _batch_note(vae: Any, count: int, latent: Tensor, as_clip: bool) -> list[str]:
    """What a video VAE made of a batch of `count` pictures."""
    if count == 1 or latent.ndim < 5:
        return []
    if not as_clip:
        return [f'Encoded {count} separate pictures. For a video, set batch to "{CLIP}".']
    kept = vae.upscale_ratio[0](latent.shape[2]) if vae.temporal_compression_decode() else count
    fitted = "" if kept == count else f", which this VAE's steps in time make {kept}"
    return [f"Encoded one clip of {count} frames{fitted}."]


class WrapEncode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoWrapEncode",
            display_name="Wrap Encode",
            search_aliases=aliases("seamless, circular VAE"),
            category=CATEGORY,
            description="VAE Encode, for a panorama or a 360 clip whose left and right edges meet.",
            inputs=[
                io.Image.Input(
                    "panorama",
                    tooltip="Or a clip's frames. It is scaled to whole cells, not cropped.",
                ),
                io.Vae.Input("vae", tooltip="The checkpoint's own."),
                _tile_input(),
                io.Combo.Input(
                    "batch",
                    options=[AUTO, PICTURES, CLIP],
                    optional=True,
                    tooltip="With a video VAE, auto takes pictures that follow on as one clip.",
                ),
            ],
            outputs=[io.Latent.Output(display_name="latent")],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        vae: Any,
        tile: int,
        batch: str = PICTURES,  # for a prompt that names none
    ) -> io.NodeOutput:
        require_pictures(vae)
        frames = frames_of(panorama)
        pixels = joined([frame.metadata.packing.pack(frame.screen_values()) for frame in frames])
        ratio, (height, width) = vae.spacial_compression_encode(), pixels.shape[-2:]
        fitted = Equirect(*(ratio * max(1, round(side / ratio)) for side in (width, height)))
        if fitted != Equirect(width, height):
            pixels = resample(pixels, Equirect(width, height), fitted, "sharp")
        pixels, encode = pixels.clamp(0, 1), any_codec(vae).encode
        as_clip = _takes_as_clip(vae, pixels, batch)
        scenes = [pixels] if as_clip else pixels.split(1)  # a video VAE takes a batch for frames
        samples = joined([_round_the_wrap(encode, s, tile, ratio, ratio, as_clip) for s in scenes])
        note = noted(_batch_note(vae, len(pixels), samples, as_clip))
        return io.NodeOutput({"samples": samples, SOURCES_KEY: handed_on(frames)}, ui=note)


class WrapDecode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoWrapDecode",
            display_name="Wrap Decode",
            search_aliases=aliases("seamless, circular VAE"),
            category=CATEGORY,
            description="VAE Decode, for pictures or video, with no line where the sides meet.",
            inputs=[
                io.Latent.Input(
                    "latent", tooltip="Of a flat panorama or a 360 video. Its sound is left out."
                ),
                io.Vae.Input("vae", tooltip="The checkpoint's own."),
                _tile_input(),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def execute(cls, latent: Latent, vae: Any, tile: int) -> io.NodeOutput:
        if layout := latent.get(LAYOUT_KEY):
            raise ValueError(f"This latent holds {layout}. Use Decode Views or Decode Sphere.")
        require_pictures(vae)
        if latent["samples"].is_nested:  # a video, and then its sound
            latent = latent | {"samples": latent["samples"].unbind()[0]}
        samples = samples_of(latent, "The latent", vae.latent_channels)
        decode, ratio = any_codec(vae).decode, vae.spacial_compression_decode()
        as_clip = samples.ndim == 5 and samples.shape[2] > 1
        pictures = _round_the_wrap(decode, samples, tile, ratio, 1, as_clip)
        pictures = pictures.contiguous(memory_format=torch.channels_last)  # saves the IMAGE a copy
        if pictures.shape[1] != 3:  # a VAE with alpha
            return io.NodeOutput(to_image(pictures))
        return io.NodeOutput(image_of(drawn_frames(pictures, sources_of(latent))))
