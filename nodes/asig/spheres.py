"""Nodes between panoramas, a sphere's latents, and the cameras that look at it."""

import copy
from dataclasses import replace
from itertools import cycle
from typing import Any

import comfy.model_management as memory
import comfy.utils
import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.asig.autoencoder import to_patches
from ...sphere_core.asig.field_files import TrainedField
from ...sphere_core.asig.meshes import encode_cube
from ...sphere_core.asig.rendering import decode_sphere, render
from ...sphere_core.frames.frame import Frame
from ...sphere_core.frames.metadata import Metadata
from ...sphere_core.geometry import Chart, CubeStrip, Equirect
from ...sphere_core.geometry.paths import fly_through
from ...sphere_core.runtime.limits import require_room
from ...sphere_core.vae.codec import CHANNELS, STRIDE
from ...sphere_core.views.extraction import as_view
from ..geometry.cameras import Camera, CameraSocket, MovingSocket, require_unmoved
from ..host.frames import image_of, mask_of
from ..host.latents import SOURCES_KEY, Latent, samples_of, sources_of
from ..host.offloading import geometry_device
from ..host.redrawing import handed_on, model_input
from ..host.search import aliases
from ..host.sockets import to_image, width_input, with_mask
from .sockets import (
    CATEGORY,
    FieldSocket,
    Spheres,
    SphereSocket,
    from_sphere_latent,
    latent_mesh,
    level_input,
    mesh_inputs,
    to_sphere_latent,
)
from .vae import loaded

LEVELS = "Each level doubles the detail. The starter is 3. The paper is 6, about 3200x1600."


class EmptySphere(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoEmptySphere",
            display_name="Empty Sphere",
            search_aliases=aliases("ASIG, icosahedron, cube faces"),
            category=CATEGORY,
            description="Ten empty patches, or six faces, for each scene to generate.",
            inputs=[
                level_input(3, LEVELS),
                io.Int.Input("batch_size", default=1, min=1, max=64, tooltip="How many scenes."),
                *mesh_inputs(),
            ],
            outputs=[io.Latent.Output(display_name="latent")],
        )

    @classmethod
    def execute(cls, batch_size: int, **layout: Any) -> io.NodeOutput:
        mesh = latent_mesh(**layout)
        empty = torch.zeros(batch_size * len(mesh.tiles), CHANNELS, mesh.size, mesh.size)
        return io.NodeOutput(to_sphere_latent(empty, mesh))


class EncodeSphere(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoEncodeSphere",
            display_name="Encode Sphere",
            search_aliases=aliases("ASIG, icosahedron, cube faces"),
            category=CATEGORY,
            description="Turn a panorama into the latents of ten patches, or of six faces.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1."),
                io.Vae.Input("vae", tooltip="The model's own."),
                level_input(3, LEVELS),
                *mesh_inputs(),
                io.Mask.Input("mask", optional=True, tooltip="Of the panorama: what may change."),
            ],
            outputs=[io.Latent.Output(display_name="latent")],
        )

    @classmethod
    def execute(
        cls, panorama: Tensor, vae: Any, level: int, mask: Tensor | None = None, **layout: Any
    ) -> io.NodeOutput:
        mesh = latent_mesh(level, **layout)
        frames, (scenes, holes) = model_input(panorama, mask, "The panorama")
        if isinstance(mesh, CubeStrip) and vae.latent_channels != CHANNELS:
            raise ValueError("The cube is for SD 1.5 and SDXL. Connect the VAE of either.")
        with loaded(vae, STRIDE * mesh.size) as codec:
            latents = [
                encode_cube(codec, scene, mesh.size).cpu()
                if isinstance(mesh, CubeStrip)
                else codec.encode(to_patches(Equirect.of(scene), scene, level)).cpu()
                for scene in scenes.split(1)
            ]
        known = {SOURCES_KEY: handed_on(frames), **({} if holes is None else {"noise_mask": holes})}
        cells = replace(mesh, size=latents[0].shape[-1])  # FLUX.2's are twice as wide
        return io.NodeOutput(to_sphere_latent(torch.cat(latents), cells) | known)


class DecodeSphere(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoDecodeSphere",
            display_name="Decode Sphere",
            search_aliases=aliases("ASIG, icosahedron, cube faces"),
            category=CATEGORY,
            description="Decode the patches once, for any number of cameras.",
            inputs=[
                io.Latent.Input("latent", lazy=True, tooltip="From SAP Sampler or Encode Sphere."),
                io.Vae.Input("vae", tooltip="The one that the field was trained for."),
                FieldSocket.Input("field", optional=True, tooltip="Without it, plain resampling."),
            ],
            outputs=[
                SphereSocket.Output(display_name="sphere"),
                io.Image.Output(
                    display_name="patches", tooltip="Ten a scene with padded corners, or six faces."
                ),
            ],
        )

    @classmethod
    def check_lazy_status(
        cls, latent: Latent | None, vae: Any, field: TrainedField | None = None
    ) -> list[str]:
        """So a wrong VAE is refused before the sampler has spent any time."""
        with loaded(vae, STRIDE) as codec:  # loading also takes off any tuned decoder
            if field is not None:
                field.require_vae(codec)
        return ["latent"]

    @classmethod
    def execute(cls, latent: Latent, vae: Any, field: TrainedField | None = None) -> io.NodeOutput:
        patches, mesh = from_sphere_latent(latent)
        samples_of(latent, "The latent", vae.latent_channels)
        with loaded(
            vae, vae.spacial_compression_decode() * mesh.size, field.decoder if field else None
        ) as codec:
            network = copy.deepcopy(field.field).to(codec.device) if field else None
            scenes = [
                decode_sphere(codec, one, network).to("cpu")
                for one in patches.split(len(mesh.tiles))
            ]
        pictures = torch.cat([scene.rgb for scene in scenes]).clamp_(0, 1)
        spheres = Spheres(scenes, field.field if field else None, sources_of(latent))
        return io.NodeOutput(spheres, to_image(pictures))


class RenderSphere(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoRenderSphere",
            display_name="Render Sphere",
            search_aliases=aliases("ASIG, icosahedron, cube faces"),
            category=CATEGORY,
            description="Draw a panorama, a view, a fisheye or a fly-through of a decoded sphere.",
            inputs=[
                SphereSocket.Input("sphere", tooltip="From Decode Sphere."),
                width_input("Of the panorama, with no camera. 0 is four patch widths."),
                io.Int.Input(
                    "frames", default=24, min=2, max=4096, tooltip="From camera to last_camera."
                ),
                MovingSocket.Input("camera", optional=True, tooltip="Or a path. Else, a panorama."),
                CameraSocket.Input("last_camera", optional=True, tooltip="Ends a fly-through."),
                io.Mask.Input("shape", optional=True, tooltip="1 inside an irregular outline."),
            ],
            outputs=[
                io.Image.Output(display_name="image", tooltip="Each scene's frames, in turn."),
                io.Mask.Output(display_name="mask", tooltip="1 outside the lens or the shape."),
            ],
        )

    @classmethod
    def execute(
        cls,
        sphere: Spheres,
        width: int,
        frames: int,
        camera: Camera | list[Camera] | None = None,
        last_camera: Camera | None = None,
        shape: Tensor | None = None,
    ) -> io.NodeOutput:
        cameras = _cameras(width or 4 * sphere.scenes[0].rgb.shape[-1], frames, camera, last_camera)
        require_unmoved(cameras)
        first, count = cameras[0], len(cameras) * len(sphere.scenes)
        require_room(count, first.width, first.height)
        inside = first.valid_mask(torch.empty(0))
        _, outline = with_mask(inside.expand(count, -1, -1, -1), shape)
        inside = inside.expand(count, -1, -1, -1) if outline is None else inside * outline

        device, bar = geometry_device(), comfy.utils.ProgressBar(count)
        field, views = copy.deepcopy(sphere.field), list[Frame]()
        for scene, metadata in zip(sphere.scenes, cycle(sphere.sources or [Metadata()])):
            pictures = render(scene.to(device), field and field.to(device), cameras)
            for picture, each in zip(pictures, cameras, strict=True):
                memory.throw_exception_if_processing_interrupted()
                own = inside[len(views), None]
                drawn = Frame(picture.clamp_(0, 1).cpu() * (own > 0), metadata=metadata)
                views.append(as_view(drawn.with_missing(1 - own), each))
                bar.update(1)
        return io.NodeOutput(image_of(views), mask_of(views))


def _cameras(
    width: int, frames: int, first: Camera | list[Camera] | None, last: Camera | None
) -> list[Chart]:
    if isinstance(first, list):
        if last is not None:
            raise ValueError("A path has its own end. Disconnect last_camera.")
        return [*first]
    if first is not None and last is not None:
        if isinstance(first, Equirect) or isinstance(last, Equirect):
            raise ValueError("A fly-through can't use the whole sphere. Choose another lens.")
        return [*fly_through(first, last, frames)]
    if first is not None:
        return [first]
    if last is not None:
        raise ValueError("A fly-through needs both ends. Connect camera as well as last_camera.")
    return [Equirect.at_width(width)]
