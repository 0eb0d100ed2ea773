import math
import random

import numpy as np
import py360convert
import pytest
import torch
from torch.nn import functional as F

from omnipano.sphere_core.geometry import (
    Chart,
    Equirect,
    Perspective,
    Viewports,
    pixel_directions,
    resample,
)
from support.sphere import camera_rays, cap, erp_rays, psnr, viewport_rays, waves

ERP = Equirect(512, 256)
PICTURE = waves(erp_rays(512))
# Bilinear interpolation errs by h² |f''| / 8 on each axis; the waves have |f''| <= 0.4 (8² + 8).
BOUND = 2 * (math.tau / 512) ** 2 * 0.4 * 72 / 8


@pytest.mark.parametrize("seed", range(12))
def test_a_view_in_any_direction_matches_the_closed_form(seed):
    rng = random.Random(seed)
    fov, yaw, pitch = rng.uniform(20, 140), rng.uniform(-360, 360), rng.uniform(-90, 90)

    view = resample(PICTURE, ERP, Perspective(61, 40, fov, yaw=yaw, pitch=pitch), "bilinear")

    assert (view - waves(camera_rays(61, 40, fov, yaw, pitch))).abs().max() < BOUND


@pytest.mark.parametrize("filter", ["bilinear", "smooth", "sharp"])
@pytest.mark.parametrize(("yaw", "pitch"), [(180, 0), (0, 90), (77, -90)])
def test_lookups_cross_the_seam_and_the_poles(filter, yaw, pitch):
    view = resample(PICTURE, ERP, Perspective(64, 64, 4, yaw=yaw, pitch=pitch), filter)

    tolerance = 5e-3 if filter == "sharp" else BOUND  # torch's cubic is not exact on slopes
    assert (view - waves(camera_rays(64, 64, 4, yaw, pitch))).abs().max() < tolerance


@pytest.mark.parametrize("filter", ["nearest", "bilinear", "smooth", "sharp"])
@pytest.mark.parametrize("yaw", [180, -180])
def test_a_constant_panorama_has_no_dark_column(filter, yaw):
    view = resample(
        torch.full((1, 1, 256, 512), 100 / 255), ERP, Perspective(33, 33, yaw=yaw), filter
    )

    assert (view - 100 / 255).abs().max() < 1e-6


@pytest.mark.parametrize(("yaw", "pitch"), [(0, 0), (150, 55), (-100, -30)])
def test_views_agree_with_py360convert(yaw, pitch):
    pixels = PICTURE[0].permute(1, 2, 0).numpy()
    # Its field of view ends at the outer pixels' centres, ours at their edges.
    inner = 2 * math.degrees(math.atan(127 / 128))
    theirs = py360convert.e2p(pixels, inner, yaw, pitch, (128, 128))

    ours = resample(PICTURE, ERP, Perspective(128, 128, 90, yaw=yaw, pitch=pitch), "bilinear")

    assert np.abs(ours[0].permute(1, 2, 0).numpy() - theirs).max() < 0.005


def test_roll_turns_the_camera_clockwise():
    level = resample(PICTURE, ERP, Perspective(32, 32, yaw=20, pitch=30))

    rolled = resample(PICTURE, ERP, Perspective(32, 32, yaw=20, pitch=30, roll=90))

    torch.testing.assert_close(rolled, level.rot90(1, (-2, -1)), atol=1e-4, rtol=0)


def test_turning_a_panorama_right_shifts_it_left():
    turned = resample(PICTURE, ERP, Equirect(512, 256, yaw=90))

    torch.testing.assert_close(turned, PICTURE.roll(-128, -1), atol=1e-4, rtol=0)


def test_viewports_look_where_the_paper_says():
    rays = pixel_directions(Viewports(16, 110), torch.float64)

    torch.testing.assert_close(rays, viewport_rays(16, 110))


@pytest.mark.parametrize("fov", [100, 110])
def test_stitching_views_of_their_own_rays_gives_each_pixel_its_ray(fov):
    views = viewport_rays(256, fov).permute(2, 0, 1)[None].float()

    stitched = resample(views, Viewports(256, fov), ERP, "bilinear")

    assert (stitched[0].permute(1, 2, 0) - erp_rays(512)).abs().max() < 1e-4


def test_views_of_different_tone_blend_without_a_step():
    tones = torch.arange(6.0).repeat_interleave(64)[None, None, :, None].expand(1, 1, -1, 64)

    horizon = resample(tones, Viewports(64, 110), ERP)[0, 0, 128]

    assert horizon[256] == 1 and horizon[384] == 2  # front, right
    assert horizon[256:384].diff().max() < 2 * (360 / 512) / 20  # spread over the 20° overlap


def test_a_photo_covers_only_what_its_camera_sees():
    seen = resample(torch.ones(1, 1, 8, 8), Perspective(8, 8, 60, yaw=180), ERP, "bilinear")

    assert (seen[cap(512, 180, 0, 29)] > 0.999).all()
    assert (seen[~cap(512, 180, 0, 40)] == 0).all()


@pytest.mark.parametrize("size", [24, 128])
def test_shrinking_filters_instead_of_aliasing(size):
    noise = torch.rand(1, 1, 1024, 2048, generator=torch.Generator().manual_seed(0))
    source, dense = Equirect(2048, 1024), Perspective(1536, 1536, 120, yaw=170)
    truth = F.avg_pool2d(resample(noise, source, dense, "bilinear"), 1536 // size)
    small = Perspective(size, size, 120, yaw=170)

    filtered, plain = (resample(noise, source, small, name) for name in ("smooth", "bilinear"))

    assert psnr(filtered, truth) > psnr(plain, truth) + 10


def test_batches_are_independent_and_unclipped():
    batch = torch.cat([PICTURE, PICTURE * 100 - 50])

    first, second = resample(batch, ERP, Viewports(32))

    torch.testing.assert_close(second, first * 100 - 50, atol=1e-3, rtol=0)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float64])
def test_coordinates_keep_their_precision_in_any_dtype(dtype):
    view = resample(PICTURE.to(dtype), ERP, Perspective(32, 32, 10, yaw=170), "bilinear")

    assert view.dtype == dtype
    error = (view - waves(camera_rays(32, 32, 10, 170, 0))).abs().max()
    assert error < BOUND + torch.finfo(dtype).eps


def test_the_work_stays_on_the_image_s_device():
    result = resample(torch.empty(2, 3, 256, 512, device="meta"), ERP, Viewports(128))

    assert (result.device.type, result.shape) == ("meta", (2, 3, 768, 128))


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: resample(PICTURE, Equirect(64, 32), ERP), "Give the projection its size"),
        (lambda: resample(PICTURE.int(), ERP, ERP), "floating point"),
        (lambda: resample(PICTURE, ERP, ERP, "lanczos"), "no filter"),
        (lambda: Perspective(8, 8, 180), "between 0 and 180"),
        (lambda: Viewports(256, 90), "above 90"),
        (lambda: Equirect.of(torch.empty(3, 480, 900)), "900x480.*960x480"),
    ],
)
def test_impossible_requests_name_a_remedy(attempt, message):
    with pytest.raises(ValueError, match=message):
        attempt()


def test_a_user_s_own_chart_gets_coordinates_of_one_shape():
    class Pinhole(Chart):
        def unproject(self, u, v):
            return F.normalize(torch.stack([u, -v, torch.ones_like(u)], -1), dim=-1)

        def project(self, rays):
            return Perspective(1, 1).project(rays)

    view = resample(PICTURE, ERP, Pinhole(40, 40, yaw=30), "bilinear")

    assert (view - waves(camera_rays(40, 40, 90, 30, 0))).abs().max() < BOUND
