"""What travels between the ASIG nodes."""

from typing import NamedTuple

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.asig.field import Field
from ...sphere_core.asig.padding import require_patches
from ...sphere_core.asig.rendering import Sphere
from ...sphere_core.geometry import Icosahedron
from ..host.latents import LAYOUT_KEY, Latent, samples_of

CATEGORY = "omnipano/asig"
FieldSocket = io.Custom("OMNIPANO_FIELD")
SphereSocket = io.Custom("OMNIPANO_SPHERE")
MAX_LEVEL = 7


class Spheres(NamedTuple):
    """Decoded scenes, and the field that their features belong to."""

    scenes: list[Sphere]
    field: Field | None


def level_input(default: int, tooltip: str, least: int = 2) -> io.Input:
    """The number of subdivisions."""
    return io.Int.Input("level", default=default, min=least, max=MAX_LEVEL, tooltip=tooltip)


def to_sphere_latent(patches: Tensor) -> Latent:
    """Unscaled latents (scenes * 10, 4, size, size) as a LATENT."""
    return {"samples": patches, LAYOUT_KEY: Icosahedron(patches.shape[-1])}


def from_sphere_latent(latent: Latent) -> Tensor:
    """A LATENT of spheres as patches (scenes * 10, 4, size, size)."""
    patches = samples_of(latent, "The latent")
    require_patches(patches, "The latent")
    if latent.get(LAYOUT_KEY) != Icosahedron(patches.shape[-1]):
        raise ValueError(
            "This latent is not a sphere's ten patches, or was resized since. "
            "Start from Empty Sphere or Encode Sphere."
        )
    return patches
