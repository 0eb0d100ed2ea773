import math

import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.geometry import (
    Equirect,
    Fisheye,
    Perspective,
    Stereographic,
    resample_masked,
)
from omnipano.sphere_core.views.edits.edit import Kind
from omnipano.sphere_core.views.edits.insertion import Insertion
from support.paths import EXAMPLES
from support.sphere import camera_rays, cap, energy, erp_rays, waves

CAMERA = Perspective(256, 192, 80, yaw=175, pitch=-20)
SMOOTH = waves(erp_rays(1024))


def extract(panorama, camera=CAMERA):
    return resample_masked(panorama, None, Equirect.of(panorama), camera)[0]


def insert(panorama, view, camera=CAMERA, mask=None, transparency=None, **options):
    return Insertion(camera, **options)(view, panorama, None, mask, transparency)


def spot(camera, radius):
    """The part of a view within `radius` degrees of its centre."""
    rays = camera_rays(camera.width, camera.height, camera.fov, 0, 0)
    return (rays[..., 2].acos().rad2deg() < radius).float()[None, None]


@pytest.mark.parametrize("camera", [CAMERA, Perspective(99, 99, 120, pitch=90), Fisheye(128, 128)])
@pytest.mark.parametrize("masked", [False, True])
def test_an_unedited_view_changes_nothing(hotel, camera, masked):
    saved = (extract(hotel, camera) * 255).floor() / 255  # as Save Image rounds it
    mask = torch.ones_like(saved[:, :1]) if masked else None

    result = insert(hotel, saved, camera, mask, feather=8, match_tone=True)

    assert torch.equal(result.panorama, hotel)


@pytest.mark.parametrize("size", [(512, 384), (1000, 750), (192, 144), (256, 200)])
@pytest.mark.parametrize("scaler", [Image.LANCZOS, Image.BICUBIC, Image.BILINEAR])
def test_a_view_that_was_only_scaled_changes_nothing(hotel, size, scaler):
    view = Image.fromarray((extract(hotel)[0].permute(1, 2, 0) * 255).round().byte().numpy())
    scaled = torch.from_numpy(np.array(view.resize(size, scaler))).permute(2, 0, 1)[None] / 255

    assert (insert(hotel, scaled).panorama - hotel).abs().max() <= 1 / 255


@pytest.mark.parametrize("size", [(200, 266), (384, 512)])
def test_a_faint_edit_of_a_scaled_view_is_found_and_the_rest_is_exact(hotel, size):
    view = torch.nn.functional.interpolate(extract(hotel), size, mode="bicubic")

    result = insert(hotel, view + 6 / 255 * spot(Perspective(*size[::-1], 80), 15))

    assert (result.changed[cap(1024, 175, -20, 14)] == 1).all()
    assert (result.changed[~cap(1024, 175, -20, 17)] == 0).all()


def test_an_outpainting_doesn_t_fade_into_the_black_that_it_fills():
    partial = 0.5 * cap(1024, 175, -20, 15).expand(1, 3, -1, -1)
    holes = (extract(partial)[:, :1] < 0.499).float()

    result = insert(partial, torch.full((1, 3, 192, 256), 0.5), mask=holes, feather=8).panorama

    assert result[..., cap(1024, 175, -20, 25)[0, 0]].min() > 0.45


def test_clipped_highlights_keep_their_light():
    bright = SMOOTH * 3

    assert torch.equal(insert(bright, extract(bright).clamp(0, 1)).panorama, bright)


@pytest.mark.slow
def test_painting_flat_at_512_px_leaves_no_texture_in_8k():
    camera = Perspective(512, 512, 90, yaw=180, pitch=10)
    longitude = (torch.arange(8192) + 0.5) * math.tau / 8192  # from yaw 180
    latitude, pitch = math.pi / 2 - longitude[:4096, None], math.radians(10)
    cosines = math.cos(pitch) * latitude.cos() * longitude.cos() + math.sin(pitch) * latitude.sin()
    closeness = cosines.clamp_(-1, 1).acos_().rad2deg_()
    grain = torch.rand(4096, 8192, generator=torch.Generator().manual_seed(0))
    checks = torch.eye(2).repeat(2048, 4096)  # plain grey at 512 px
    texture = torch.where(closeness < 8, checks, grain)
    panorama = torch.where(closeness < 15, texture, 0.2 + 0.1 * grain).expand(1, 3, -1, -1)
    painted = extract(panorama, camera).lerp(torch.tensor(0.5), spot(camera, 15.2))

    result = insert(panorama, painted, camera, feather=8).panorama

    assert (result[..., closeness < 15] - 0.5).abs().max() < 0.05  # the paint's own soft edge
    assert (result[..., closeness < 14.5] - 0.5).abs().max() < 1e-5
    assert not ((result != panorama) & (closeness > 16.2)).any()


@pytest.mark.parametrize("zoom", [1, 3])
def test_a_mask_is_filled_from_a_view_of_any_size_and_the_rest_is_exact(zoom):
    larger = Perspective(256 * zoom, 192 * zoom, 80)
    view = 1 - waves(camera_rays(larger.width, larger.height, 80, 175, -20))

    result = insert(SMOOTH, view, mask=spot(larger, 20), feather=8)

    inner, outer = (cap(1024, 175, -20, radius)[0, 0] for radius in (16, 20.6))
    assert (result.panorama - (1 - SMOOTH))[..., inner].abs().max() < 0.004
    assert torch.equal(result.panorama[..., ~outer], SMOOTH[..., ~outer])
    ring = cap(1024, 175, -20, 18.8) & ~cap(1024, 175, -20, 18.5)
    assert 0.2 < result.changed[ring].min() < result.changed[ring].max() < 0.8


def test_a_thin_mask_reaches_full_strength_despite_the_feather():
    mask = spot(CAMERA, 15)
    mask[..., 10:17, 20:60] = 1

    changed = insert(SMOOTH, torch.zeros(1, 3, 192, 256), mask=mask, feather=40).changed

    assert changed[~cap(1024, 175, -20, 20)].max() > 0.95


@pytest.mark.parametrize("drift", ["everywhere", "inside", "with no mask"])
def test_matching_tone_removes_a_drift_and_keeps_the_new_object(hotel, drift):
    region, thing = spot(CAMERA, 22), spot(CAMERA, 6)
    shift = torch.tensor([0.08, 0.02, -0.05])[:, None, None] * torch.linspace(0.5, 1.3, 256)
    view = extract(hotel).lerp(torch.tensor(0.9), thing) + shift * (
        region if drift == "inside" else 1
    )
    mask = None if drift == "with no mask" else region

    result = extract(insert(hotel, view, mask=mask, match_tone=True).panorama)

    around = region - spot(CAMERA, 8)
    error = ((result - extract(hotel)) * around).sum((2, 3)) / around.sum()
    assert error.abs().max() < 0.008
    assert (result[0, :, 96, 128] - 0.9).abs().max() < 0.02


def test_a_transparent_logo_leaves_no_fringe_of_its_hidden_colour():
    camera, white = Perspective(64, 64, 40, pitch=-90), torch.ones(1, 3, 512, 1024)
    disc = spot(camera, 15)

    result = insert(white, disc.expand(1, 3, -1, -1), camera, None, 1 - disc, kind=Kind.REPLACE)

    assert (result.panorama - 1).abs().max() < 1e-5
    assert (result.changed[cap(1024, 0, -90, 14)] == 1).all()
    assert (result.changed[~cap(1024, 0, -90, 16.2)] == 0).all()


@pytest.mark.parametrize(
    "camera", [Fisheye(256, 256, 200, yaw=90), Stereographic(256, 256, 200, yaw=90)]
)
def test_other_lenses_go_back_where_they_came_from(camera):
    result = insert(SMOOTH, 1 - extract(SMOOTH, camera), camera, kind=Kind.REPLACE).panorama

    assert (result - (1 - SMOOTH))[..., cap(1024, 90, 0, 95)[0, 0]].abs().max() < 0.01


SUN = Perspective(384, 384, 70, yaw=36, pitch=3)


@pytest.fixture(scope="module")
def sunset():
    return read_picture(EXAMPLES / "sunset.exr").display_values()


def sharpened(view):
    """As ComfyUI's Image Sharpen, which clips only afterwards."""
    soft = torch.nn.functional.avg_pool2d(view, 3, 1, 1, count_include_pad=False)
    return (view + 9 * (view - soft)).clamp(0, 1)


@pytest.mark.parametrize(
    "editor",
    [
        sharpened,
        lambda view: 0.8 * view.clamp(0, 1),
        lambda view: view + 0.02,
        lambda view: (1.3 * view).clamp(0, 1),
    ],
)
def test_a_sun_outlives_an_edit_that_doesn_t_replace_it(sunset, editor):
    result = insert(sunset, editor(extract(sunset, SUN)), SUN).panorama

    near = cap(1024, 36, 3, 1.2)
    assert energy(result * near) / energy(sunset * near) == pytest.approx(1, abs=0.03)
    assert result.amax(1)[(sunset.amax(1) > 20)].min() >= 1
    assert not torch.equal(result, sunset)


@pytest.mark.parametrize("paint", [[0.0], [0.6], [0.9], [0.95, 0.1, 0.1]])
def test_a_sun_that_is_painted_over_is_gone(sunset, paint):
    view = extract(sunset, SUN).clamp(0, 1).lerp(torch.tensor(paint)[:, None, None], spot(SUN, 6))

    result = insert(sunset, view, SUN).panorama

    assert result[..., cap(1024, 36, 3, 5)[0, 0]].max() < max(paint) + 0.02
    assert torch.equal(result * ~cap(1024, 36, 3, 8), sunset * ~cap(1024, 36, 3, 8))


def test_a_photo_covers_what_lay_beneath_even_with_its_black(sunset):
    result = insert(sunset, torch.zeros(1, 3, 64, 64), SUN, kind=Kind.REPLACE).panorama

    assert not result[..., cap(1024, 36, 3, 30)[0, 0]].any()


def test_a_relit_view_changes_the_panorama_s_own_pixels_and_no_content(hotel):
    gains = torch.tensor([1.0, 0.85, 0.7])[:, None, None]
    smeared = extract(hotel).lerp(torch.tensor([0.0, 0.8, 0])[:, None, None], spot(CAMERA, 8))

    result = insert(hotel, smeared * gains, kind=Kind.LIGHT, feather=8).panorama

    assert (result - hotel * gains)[..., cap(1024, 175, -20, 25)[0, 0]].abs().max() < 0.03
    assert torch.equal(result[..., 300:700], hotel[..., 300:700])


def test_an_object_leaves_the_rest_of_a_tinted_view_behind(hotel):
    view = extract(hotel).lerp(torch.tensor([0.9, 0.1, 0.1])[:, None, None], spot(CAMERA, 8))

    result = insert(hotel, view * 0.9, kind=Kind.OBJECT)

    assert torch.equal(result.panorama * ~cap(1024, 175, -20, 16), hotel * ~cap(1024, 175, -20, 16))
    assert result.panorama[0, 0][cap(1024, 175, -20, 6)[0, 0]].mean() == pytest.approx(
        0.9, abs=0.03
    )
