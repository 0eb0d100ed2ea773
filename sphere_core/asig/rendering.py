"""Draw any camera from a decoded sphere."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

import torch
from torch import Tensor

from ..geometry import Chart
from ..geometry.resampling import BLOCK, Lookup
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
    rgb, thinned = vae.decode(latents, thin)
    return Sphere(rgb, refine(thinned, rgb).to(torch.float32, memory_format=torch.channels_last))


def render(
    sphere: Sphere, field: Field | None, cameras: Iterable[Chart], block: int = BLOCK
) -> Iterator[Tensor]:
    """Each camera's picture (1, 3, H, W), unclipped.

    Each block is drawn with a halo of its true surroundings, so nothing shows where blocks meet,
    nor at a panorama's seam.
    """
    mesh = mesh_of(sphere.rgb)
    colours = Lookup(laid_out(sphere.rgb), mesh, "sharp")
    features = None if sphere.features is None else Lookup(stack(sphere.features), mesh, "smooth")

    def steps(start: int, count: int) -> Tensor:
        pixels = torch.arange(start - HALO, min(start + block, count) + HALO).to(sphere.rgb)
        return (2 * pixels + 1) / count - 1

    for camera in cameras:
        picture = sphere.rgb.new_empty(1, 3, camera.height, camera.width)
        for top, left in product(range(0, camera.height, block), range(0, camera.width, block)):
            u, v = steps(left, camera.width), steps(top, camera.height)[:, None]
            plain = colours.over(camera, camera, u, v)
            drawn = plain[..., HALO:-HALO, HALO:-HALO]
            if field is not None and features is not None:
                drawn = drawn + field(features.over(camera, camera, u, v), plain)
            shown = camera.contains(u[HALO:-HALO], v[HALO:-HALO])
            picture[..., top : top + block, left : left + block] = drawn * shown
        yield picture
