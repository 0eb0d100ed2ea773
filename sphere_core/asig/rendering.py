"""Draw any camera from a decoded sphere."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ..geometry import Chart, Warp
from ..geometry.atlas import Atlas
from ..geometry.blocks import BLOCK, blocks
from ..runtime.devices import mixed_precision
from .autoencoder import SphereVae
from .cube import FACES
from .field import HALO, Field
from .meshes import decode_cube, laid_out, mesh_of
from .padding import stack


@dataclass(frozen=True)
class Sphere:
    """One scene's decoded patches (10 or 6, 3, size, size) and, with a field, their features.

    In fp32 and with their channels last, they are read where they lie, with no copy.
    """

    rgb: Tensor
    features: Tensor | None = None

    def to(self, device: torch.device | str) -> "Sphere":
        """This scene on another device."""
        features = None if self.features is None else self.features.to(device)
        return Sphere(self.rgb.to(device), features)


def decode_sphere(vae: SphereVae, latents: Tensor, field: Field | None) -> Sphere:
    """Raw features are gigabytes at level 6, so each level is thinned as soon as it exists."""
    if len(latents) == FACES:
        if field is not None:
            raise ValueError("A field draws only the icosahedron. Disconnect it for the cube.")
        return Sphere(decode_cube(vae, latents))
    if field is None:
        return Sphere(vae.decode(latents)[0])
    # Only the field: on CUDA, autocast would put the decoder's largest maps in fp32.
    mixed = mixed_precision(vae.device, vae.dtype)
    thin, refine = mixed(field.thin), mixed(field.refine)
    rgb, thinned = replace(vae, adapter=field.adapter).decode(latents, thin)
    return Sphere(rgb, refine(thinned, rgb).to(torch.float32, memory_format=torch.channels_last))


def render(
    sphere: Sphere, field: Field | None, cameras: Iterable[Chart], block_side: int = BLOCK
) -> Iterator[Tensor]:
    """Draw each camera's picture (1, 3, H, W), unclipped.

    Each block is drawn with a halo of its true surroundings, so nothing shows where blocks meet,
    nor at a panorama's seam.
    """
    mesh = mesh_of(sphere.rgb)
    colours = Atlas(laid_out(sphere.rgb), mesh)
    features = None if sphere.features is None else Atlas(stack(sphere.features), mesh)
    for camera in cameras:
        sharp, smooth = Warp(mesh, camera, "sharp"), Warp(mesh, camera, "smooth")
        picture = sphere.rgb.new_empty(1, 3, camera.height, camera.width)
        for block in blocks(camera, picture, (block_side, block_side), HALO):
            plain = sharp.read(colours, block)
            drawn = plain[..., HALO:-HALO, HALO:-HALO]
            if field is not None and features is not None:
                drawn = drawn + field(smooth.read(features, block), plain)
            block.write(picture, drawn)
        yield picture
