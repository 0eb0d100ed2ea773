"""What travels between the ASIG nodes."""

from typing import Any, NamedTuple

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.asig.cube import FACES
from ...sphere_core.asig.field import Field
from ...sphere_core.asig.meshes import Mesh
from ...sphere_core.asig.padding import require_patches
from ...sphere_core.asig.rendering import Sphere
from ...sphere_core.frames.metadata import Metadata
from ...sphere_core.geometry import CubeStrip, Icosahedron
from ...sphere_core.geometry.icosahedron import PATCHES
from ...sphere_core.vae.codec import STRIDE
from ..host.latents import LAYOUT_KEY, Latent
from ..host.sockets import require_values

CATEGORY = "omnipano/asig"
FieldSocket = io.Custom("OMNIPANO_FIELD")
SphereSocket = io.Custom("OMNIPANO_SPHERE")
MAX_LEVEL = 7
ICOSAHEDRON, CUBE = "icosahedron", "cube"
FACE_SIZE, FACE_STEP = 768, 64


class Spheres(NamedTuple):
    """Decoded scenes, the field that their features belong to, and their sources' metadata."""

    scenes: list[Sphere]
    field: Field | None
    sources: tuple[Metadata, ...] = ()


def level_input(default: int, tooltip: str, least: int = 2) -> io.Input:
    """The number of subdivisions."""
    return io.Int.Input("level", default=default, min=least, max=MAX_LEVEL, tooltip=tooltip)


def mesh_inputs() -> list[io.Input]:
    """`mesh` and `face_size`."""
    return [
        io.Combo.Input(
            "mesh",
            options=[ICOSAHEDRON, CUBE],
            optional=True,
            tooltip="The icosahedron needs weights that were trained on it. The cube works with "
            "any stock SD 1.5 or SDXL checkpoint.",
        ),
        io.Int.Input(
            "face_size",
            default=FACE_SIZE,
            min=FACE_STEP,
            max=2048,
            step=FACE_STEP,
            optional=True,
            tooltip="Of the cube's faces in pixels, in place of level. Use 512 for SD 1.5.",
        ),
    ]


def latent_mesh(level: int, mesh: str = ICOSAHEDRON, face_size: int = FACE_SIZE) -> Mesh:
    """The mesh of the latent cells that those inputs ask for."""
    if mesh == CUBE and face_size % FACE_STEP:
        raise ValueError(f"A face can't be {face_size} pixels. Use a multiple of {FACE_STEP}.")
    return CubeStrip(face_size // STRIDE) if mesh == CUBE else Icosahedron.at_level(level)


def to_sphere_latent(patches: Tensor, mesh: Mesh) -> Latent:
    """Unscaled latents (scenes * patches, C, size, size) as a LATENT."""
    return {"samples": patches, LAYOUT_KEY: mesh}


def from_sphere_latent(latent: Latent) -> tuple[Tensor, Mesh]:
    """A LATENT of spheres as patches (scenes * patches, C, size, size), and their mesh."""
    patches, mesh = require_values(latent["samples"], "The latent"), latent.get(LAYOUT_KEY)
    require_patches(patches, "The latent", FACES if isinstance(mesh, CubeStrip) else PATCHES)
    if not isinstance(mesh, Mesh) or mesh.size != patches.shape[-1]:
        raise ValueError(
            "This latent is not a sphere's ten patches or six faces, or was resized since. "
            "Start from Empty Sphere or Encode Sphere."
        )
    return patches, mesh


def with_time_axis(patches: Tensor, model: Any) -> Tensor:
    """Latents (N, C, size, size) as a model takes them. One from video has an axis of time."""
    has_time = model.get_model_object("latent_format").latent_dimensions == 3
    return patches.unsqueeze(2) if has_time else patches


def without_time_axis(latents: Tensor) -> Tensor:
    """A model's latents as (N, C, size, size)."""
    return latents.flatten(1, -3)
