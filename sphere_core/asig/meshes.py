"""The two meshes whose patches a latent may hold: ASIG's icosahedron, and the cube."""

from dataclasses import replace

from einops import rearrange
from torch import Tensor

from ..geometry import CubeStrip, Equirect, Icosahedron, resample
from ..vae.codec import STRIDE
from .autoencoder import SphereVae
from .cube import FACES, HALO, cross_faded, cube_pad, to_faces, trimmed
from .padding import stack, unstack

Mesh = Icosahedron | CubeStrip


def mesh_of(scene: Tensor) -> Mesh:
    """The mesh of one scene's patches (10 or 6, C, size, size)."""
    return (CubeStrip if len(scene) == FACES else Icosahedron)(scene.shape[-1])


def laid_out(scene: Tensor) -> Tensor:
    """One scene's patches as a picture in its mesh's projection."""
    return rearrange(scene, "f c h w -> 1 c h (f w)") if len(scene) == FACES else stack(scene)


def on_patches(planes: Tensor, mesh: Mesh) -> Tensor:
    """Masks or the like, from panoramas (B, C, H, W) to patches (B * patches, C, size, size)."""
    picture = resample(planes, Equirect.of(planes), mesh)
    if isinstance(mesh, CubeStrip):
        return rearrange(picture, "b c h (f w) -> (b f) c h w", f=FACES)
    return unstack(picture)


def encode_cube(vae: SphereVae, panorama: Tensor, cells: int) -> Tensor:
    """The latents (6, 4, cells, cells) of a panorama (1, 3, H, W)."""
    latents = replace(vae, padded=False).encode(to_faces(panorama, STRIDE * cells))
    return trimmed(latents, HALO).contiguous()


def decode_cube(vae: SphereVae, latents: Tensor) -> Tensor:
    """The faces (6, 3, size, size) of one scene's latents.

    Only the latents are padded. A VAE's inner features have a direction, so where a neighbour lies
    turned, copying those leaves blotches.
    """
    return cross_faded(replace(vae, padded=False).decode(cube_pad(latents, HALO))[0])
