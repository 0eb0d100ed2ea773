"""Nodes that take a panorama through any VAE with no line at the wrap."""

import math
from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.geometry import Equirect, resample
from ...sphere_core.seamless.tiles import in_tiles
from ..host.frames import frames_of, image_of
from ..host.latents import LAYOUT_KEY, SOURCES_KEY, Latent, samples_of, sources_of
from ..host.progress import progress
from ..host.redrawing import drawn_frames, handed_on
from ..host.search import aliases
from ..host.sockets import joined, to_image
from ..host.vae import any_codec
from .wrap_model import CATEGORY

OVERLAP = 256  # pixels
WHOLE, TILE = 2048 * 1152, 1024  # pixels that go through in one piece, and the side of larger ones


def _tile_input() -> io.Input:
    return io.Int.Input(
        "tile",
        default=0,
        min=0,
        max=16384,
        step=64,
        tooltip="The side of a tile in pixels, to save memory. 0 tiles only above about 2K.",
    )


def _cells(tile: int, pixels: int, ratio: int) -> tuple[int, int]:
    """A tile's side and overlap in latent cells."""
    side = tile or (TILE if pixels > WHOLE else pixels)
    return max(4, side // ratio), math.ceil(min(OVERLAP, side / 2) / ratio)


class WrapEncode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoWrapEncode",
            display_name="Wrap Encode",
            search_aliases=aliases("seamless, circular VAE"),
            category=CATEGORY,
            description="VAE Encode, for a panorama whose left and right edges meet.",
            inputs=[
                io.Image.Input(
                    "panorama", tooltip="It is scaled to whole latent cells, not cropped."
                ),
                io.Vae.Input("vae", tooltip="The checkpoint's own."),
                _tile_input(),
            ],
            outputs=[io.Latent.Output(display_name="latent")],
        )

    @classmethod
    def execute(cls, panorama: Tensor, vae: Any, tile: int) -> io.NodeOutput:
        frames = frames_of(panorama)
        pixels = joined([frame.metadata.packing.pack(frame.screen_values()) for frame in frames])
        ratio, (height, width) = vae.spacial_compression_encode(), pixels.shape[-2:]
        fitted = Equirect(*(ratio * max(1, round(side / ratio)) for side in (width, height)))
        if fitted != Equirect(width, height):
            pixels = resample(pixels, Equirect(width, height), fitted, "sharp")
        cells = _cells(tile, height * width, ratio)
        scenes = pixels.clamp(0, 1).split(1)  # a video VAE would take a batch for frames
        latents = [in_tiles(any_codec(vae).encode, one, *cells, ratio, progress) for one in scenes]
        return io.NodeOutput({"samples": torch.cat(latents), SOURCES_KEY: handed_on(frames)})


class WrapDecode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoWrapDecode",
            display_name="Wrap Decode",
            search_aliases=aliases("seamless, circular VAE"),
            category=CATEGORY,
            description="VAE Decode, with no line where the left and right edges meet.",
            inputs=[
                io.Latent.Input("latent", tooltip="Of a flat panorama."),
                io.Vae.Input("vae", tooltip="The checkpoint's own."),
                _tile_input(),
            ],
            outputs=[io.Image.Output(display_name="panorama")],
        )

    @classmethod
    def execute(cls, latent: Latent, vae: Any, tile: int) -> io.NodeOutput:
        if layout := latent.get(LAYOUT_KEY):
            raise ValueError(f"This latent holds {layout}. Use Decode Views or Decode Sphere.")
        samples = samples_of(latent, "The latent", vae.latent_channels)
        ratio = vae.spacial_compression_decode()
        cells = _cells(tile, samples.shape[-2:].numel() * ratio**2, ratio)
        pictures = in_tiles(any_codec(vae).decode, samples, *cells, 1, progress)
        if pictures.shape[1] != 3:  # a VAE with alpha
            return io.NodeOutput(to_image(pictures))
        return io.NodeOutput(image_of(drawn_frames(pictures, sources_of(latent))))
