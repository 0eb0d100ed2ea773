from copy import deepcopy

import pytest
import torch

from omnipano.sphere_core.asig.autoencoder import SphereVae, to_patches
from omnipano.sphere_core.asig.field import Field, FieldConfig
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.padding import seam_pad, unstack
from omnipano.sphere_core.asig.rendering import Sphere, decode_sphere, render
from omnipano.sphere_core.geometry import (
    Equirect,
    Fisheye,
    Icosahedron,
    Perspective,
    Stereographic,
    pixel_directions,
    resample,
)
from omnipano.sphere_core.geometry.paths import fly_through
from omnipano.sphere_core.metrics import seam_ratio, ws_psnr
from omnipano.sphere_core.vae.codec import load_vae
from support.diffusion import tiny_vae
from support.sphere import camera_rays, erp_rays, fisheye_rays, planet_rays, psnr, turned


@pytest.fixture(scope="module")
def vae():
    return SphereVae(*load_vae())


@pytest.fixture(scope="module")
def field():
    return load_field(SHIPPED).field


@pytest.fixture(scope="module")
def latents(vae, hotel):
    """The example, which the field never trained on, through the real VAE at level 3."""
    return vae.encode(to_patches(Equirect.of(hotel), hotel, 3))


@pytest.fixture(scope="module")
def room(vae, field, latents):
    return decode_sphere(vae, latents, deepcopy(field).to(vae.device)).to("cpu")


@pytest.mark.parametrize(
    ("camera", "rays"),
    [
        (Equirect(300, 150), erp_rays(300)),
        (Perspective(90, 50, 100, yaw=36, pitch=26.6), camera_rays(90, 50, 100, 36, 26.6)),
        (Perspective(64, 64, 5, pitch=90), camera_rays(64, 64, 5, 0, 90)),
        (Fisheye(128, 128, 200, yaw=170), turned(fisheye_rays(128, 128, 200), yaw=170)),
        (Stereographic(200, 120, 270, pitch=-90), planet_rays(200, 120, 270)),
    ],
)
@pytest.mark.slow
def test_patches_of_their_own_directions_render_every_camera_s_rays(camera, rays):
    own = seam_pad(unstack(pixel_directions(Icosahedron(256)).movedim(-1, 0)[None]))
    untrained = Field(FieldConfig()).requires_grad_(False)

    (plain,) = render(Sphere(own), None, [camera])
    (corrected,) = render(Sphere(own, torch.rand(10, 16, 256, 256)), untrained, [camera])

    error = (plain[0].movedim(0, -1) - rays.nan_to_num()).norm(dim=-1)
    assert error.max() < 0.004 and error.mean() < 0.0005  # a row is 0.008 radians
    assert torch.equal(corrected, plain)


@pytest.mark.slow
def test_the_bundled_field_beats_plain_resampling_and_closes_the_seam(
    vae, latents, room, field, hotel
):
    sphere = Equirect(400, 200)
    truth = resample(hotel, Equirect.of(hotel), sphere, "sharp")

    (corrected,) = render(room, field, [sphere])
    (plain,) = render(decode_sphere(vae, latents, None).to("cpu"), None, [sphere])

    assert ws_psnr(corrected, truth) > ws_psnr(plain, truth) + 0.4
    assert seam_ratio(corrected) < 1.3


def test_blocks_leave_no_joins(room, field):
    camera = Perspective(150, 100, 100, yaw=20)

    (whole,), (tiled,) = (render(room, field, [camera], block) for block in (512, 37))

    torch.testing.assert_close(tiled, whole, atol=1e-4, rtol=0)


def test_two_cameras_agree_where_they_overlap(room, field):
    left, right = Perspective(192, 192, 70, yaw=10), Perspective(256, 256, 80, yaw=45, roll=30)
    shared = Perspective(96, 96, 25, yaw=27)

    views = render(room, field, [left, right])

    assert (
        psnr(*(resample(v, c, shared, "sharp") for v, c in zip(views, (left, right), strict=True)))
        > 40
    )


def test_a_fly_through_takes_even_steps():
    path = fly_through(Fisheye(8, 6, 100, yaw=-180), Perspective(1, 1, 60, yaw=180, pitch=20), 5)

    assert path[1] == Fisheye(8, 6, 90, yaw=-90, pitch=5) and path[-1].yaw == 180


def test_a_field_refuses_another_vae(vae):
    trained = load_field(SHIPPED)
    trained.require_vae(vae)

    with pytest.raises(ValueError, match="trained for another VAE"):
        trained.require_vae(SphereVae(tiny_vae(), torch.device("cpu"), torch.float32))
