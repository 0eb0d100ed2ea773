import copy
import math

import pytest
import torch

from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.runtime.vae import Codec
from omnipano.sphere_core.seamless.coverage import INNER, cover
from omnipano.sphere_core.seamless.latent_painting import paint_latents
from omnipano.sphere_core.seamless.repainting import matching_fov, plan, repaint
from support.gaussian import MEAN, GaussianPainter, covariance
from support.sphere import camera_rays, cap, energy, erp_rays, turned, waves

SIZE, FOV, WIDTH = 56, 100, 256
ALL = torch.ones(1, 1, WIDTH // 2, WIDTH)
RAYS = erp_rays(WIDTH)


def outwards(camera, rays=RAYS):
    """0 at a view's centre, 1 on its frame, and more beyond."""
    x, y, z = (rays @ turned(torch.eye(3).double(), camera.yaw, camera.pitch).T).unbind(-1)
    return x.abs().maximum(y.abs()) / z.clamp(min=1e-9) / math.tan(math.radians(camera.fov / 2))


@pytest.fixture(scope="module")
def painter():
    return GaussianPainter(SIZE, FOV)


def scenes(painter, count, rounds=2):
    visits = plan(ALL, SIZE, FOV, 1, rounds)
    start = torch.full((1, 3, WIDTH // 2, WIDTH), MEAN)
    return torch.cat([repaint(painter, start, ALL, visits) for _ in range(count)]), visits


def border_steps(panoramas, visits):
    """For each round, the mean step where one view takes over from another, over that elsewhere."""
    middle, ratios = slice(WIDTH // 8, -WIDTH // 8), []
    steps = panoramas.diff(dim=-1, append=panoramas[..., :1]).abs() / RAYS[..., [0, 2]].norm(dim=-1)
    steps = (
        steps[..., middle, :]
        + panoramas.diff(dim=-2, append=panoramas[..., -1:, :]).abs()[..., middle, :]
    )
    for turn in sorted({visit.round for visit in visits}):
        border, taken = torch.zeros(2, WIDTH // 2, WIDTH, dtype=torch.bool)
        for place in (outwards(visit.camera) for visit in visits if visit.round == turn):
            border |= (place > 0.8) & (place < 0.96) & ~taken
            taken |= place < 0.8
        ratios.append(float(steps[..., border[middle]].mean() / steps[..., ~border[middle]].mean()))
    return ratios


@pytest.mark.parametrize("fov", [20, 43, 76, 100, 120])
@pytest.mark.parametrize("turn", [0, 1, 2])
def test_the_views_inner_parts_cover_the_sphere(fov, turn):
    rays = erp_rays(180)

    nearest = torch.stack([outwards(view, rays) for view in cover(8, fov, turn)]).amin(0)

    assert nearest.max() <= INNER + 1e-3
    assert all(view.roll == 0 for view in cover(8, fov, turn))


def test_an_exact_denoiser_s_detail_is_kept_everywhere_and_no_border_shows(painter):
    panoramas, visits = scenes(painter, 4)

    shares = {}
    for name, aims in {
        "horizon": [(k, 0) for k in range(0, 360, 60)],
        "poles": [(0, 90), (0, -90)],
    }.items():
        cameras = [Perspective(32, 32, 50, yaw=yaw, pitch=pitch) for yaw, pitch in aims]
        views = torch.cat(
            [resample(panoramas, Equirect.of(ALL), each, "sharp") for each in cameras]
        )
        rays = camera_rays(32, 32, 50, 0, 0)
        expected = (
            2 * (covariance(torch.tensor(0.0)) - covariance(rays.diff(dim=1).norm(dim=-1))).mean()
        )
        shares[name] = float(
            (views.diff(dim=-1).square().mean() + views.diff(dim=-2).square().mean())
            / (2 * expected)
        )
    print(shares, border_steps(panoramas, visits))
    assert all(0.9 < share < 1.2 for share in shares.values())
    assert max(border_steps(panoramas, visits)) < 1.2


def test_independent_views_fail_that_test(painter):
    blind = copy.copy(painter)
    blind.blind = True

    ratios = border_steps(*scenes(blind, 2))

    print(ratios)
    assert max(ratios) > 1.2


def test_a_small_mask_gets_one_view_and_the_rest_is_exact(painter):
    picture, mask = waves(RAYS) * 3 - 1, cap(WIDTH, 180, -60, 20).float()

    visits = plan(mask, SIZE, FOV, 1, 2)
    result = repaint(painter, picture, mask, visits)

    (camera,) = {visit.camera for visit in visits}
    assert (abs(camera.yaw), camera.pitch) == pytest.approx((180, -60), abs=1)
    assert torch.equal(result * (1 - mask), picture * (1 - mask))
    assert (result - picture)[..., mask[0, 0] > 0].abs().mean() > 0.1


def test_only_views_that_the_mask_touches_are_visited_and_all_of_it_is_painted():
    mask = (cap(WIDTH, 0, 0, 10) | cap(WIDTH, 170, 40, 10)).float()

    visits = plan(mask, 32, 43, 1, 1)
    result = repaint(lambda view, *_: view * 0 + 1, torch.full((1, 3, 128, 256), 0.1), mask, visits)

    assert len(visits) < len(cover(32, 43, 0)) / 3
    assert result[..., mask[0, 0] > 0].min() > 0.8  # less only by a match of tone, of 0.2 at most


def test_a_photo_grows_outwards_with_no_step_in_tone_at_its_edge():
    known = outwards(Perspective(1, 1, 70, yaw=40), erp_rays(512)) < 1
    photo, mask = 0.5 * known.expand(1, 3, -1, -1), (~known).float()[None, None]
    visits = plan(mask, 256, FOV, 1, 1)

    result = repaint(lambda view, *_: view * 0 + 0.6, photo, mask, visits)

    assert abs(visits[0].camera.yaw - 40) < 45 and visits[0].camera.pitch == 0
    assert result.min() > 0.48 and result.max() > 0.59
    assert max(result.diff(dim=axis)[..., 64:192, :].abs().max() for axis in (-1, -2)) < 0.02


def test_views_are_as_dense_as_the_panorama():
    assert matching_fov(2048, 1024) == 100
    assert 1024 / 2 / math.tan(math.radians(matching_fov(8192, 1024) / 2)) == pytest.approx(
        8192 / math.tau
    )


def test_repainting_keeps_a_sun_unless_it_paints_that_spot_anew():
    sky = torch.where(cap(WIDTH, 40, 20, 3), 500, 0.3 + 0.2 * waves(RAYS))

    def light_left(mask, strength, paint):
        visits = plan(mask, SIZE, FOV, strength, 2)
        return energy(repaint(lambda view, *_: paint(view), sky, mask, visits)) / energy(sky)

    around = cap(WIDTH, 40, 20, 15).float()
    assert light_left(ALL, 1, lambda view: view * 0 + 0.4) == pytest.approx(1, abs=0.01)
    assert light_left(around, 0.4, lambda view: 0.95 * view) == pytest.approx(1, abs=0.01)
    assert light_left(around, 0.4, lambda view: view * 0 + 0.4) == 0
    assert light_left(around, 1, lambda view: view) == 0


def test_a_vae_that_adds_an_alpha_paints_as_any_other():
    codec = Codec(lambda pixels: pixels, lambda latent: torch.cat([latent, latent[:, :1]], 1))
    view = waves(RAYS)

    assert torch.allclose(paint_latents(lambda latent, _: 1 - latent, codec, view, ALL), 1 - view)
