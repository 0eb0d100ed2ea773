import math

import pytest
import torch

from omnipano.sphere_core.filters.colour import hdr_from_display
from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.seamless import repainting
from omnipano.sphere_core.seamless.noise_levels import NoiseLevels
from omnipano.sphere_core.seamless.planning import plan
from omnipano.sphere_core.seamless.preparing import Scene, prepare
from omnipano.sphere_core.views.coverage import INNER_SHARE, Coverage, matching_fov
from support.gaussian import (
    ALL,
    MEAN,
    RAYS,
    WIDTH,
    GaussianPainter,
    border_steps,
    detail_shares,
    normalised_radius,
)
from support.sphere import cap, energy, erp_rays, waves

SIZE, FOV = 56, 100


def repaint_frame(paint, *args):
    """With a painter of one view at a time."""
    return repainting.repaint(lambda views: [paint(*view) for view in views], *args)


def repaint(paint, pixels, mask, groups):
    return repaint_frame(paint, Scene(Frame(pixels), mask), groups).pixels


def prepared_and_painted(paint, frame, mask, strength):
    scene = prepare(frame, mask, 0, strength, False, Report())
    return repaint_frame(paint, scene, plan(scene.mask, SIZE, FOV, strength, 1))


def cameras_of(groups, number=None):
    return [
        view_pass.camera
        for group in groups
        for view_pass in group
        if number in (None, view_pass.round)
    ]


@pytest.fixture(scope="module")
def painter():
    return GaussianPainter(SIZE, FOV)


def scenes(painter, count, rounds=2):
    passes = plan(ALL, SIZE, FOV, 1, rounds)
    start = torch.full((1, 3, WIDTH // 2, WIDTH), MEAN)
    return torch.cat([repaint(painter, start, ALL, passes) for _ in range(count)]), passes


@pytest.mark.parametrize("fov", [20, 43, 76, 100, 120])
@pytest.mark.parametrize("turn", [0, 1, 2])
def test_the_views_inner_parts_cover_the_sphere(fov, turn):
    rays = erp_rays(180)

    nearest = torch.stack(
        [normalised_radius(view, rays) for view in Coverage(8, fov, variant=turn).cameras()]
    ).amin(0)

    assert nearest.max() <= INNER_SHARE + 1e-3
    assert all(view.roll == 0 for view in Coverage(8, fov, variant=turn).cameras())


@pytest.mark.slow
def test_an_exact_denoiser_s_detail_is_kept_everywhere_and_no_border_shows(painter):
    panoramas, passes = scenes(painter, 4)

    print(detail_shares(panoramas), border_steps(panoramas, passes))
    assert all(0.9 < share < 1.2 for share in detail_shares(panoramas))
    assert max(border_steps(panoramas, passes)) < 1.2


def test_independent_views_that_are_only_pasted_fail_that_test(painter):
    groups, sphere = plan(ALL, SIZE, FOV, 1, 1), torch.zeros(1, 3, WIDTH // 2, WIDTH)

    for view_pass in reversed([view_pass for group in groups for view_pass in group]):
        view = painter(
            torch.full((1, 3, SIZE, SIZE), MEAN), torch.ones(1, 1, SIZE, SIZE), view_pass
        )
        seen = resample(view, view_pass.camera, Equirect.of(ALL), "sharp")
        sphere = torch.where(normalised_radius(view_pass.camera) < INNER_SHARE, seen, sphere)

    print(border_steps(sphere, groups))
    assert min(border_steps(sphere, groups)) > 1.2


def test_a_small_mask_gets_one_view_and_the_rest_is_exact(painter):
    picture, mask = waves(RAYS) * 3 - 1, cap(WIDTH, 180, -60, 20).float()

    passes = plan(mask, SIZE, FOV, 1, 2)
    result = repaint(painter, picture, mask, passes)

    (camera,) = {*cameras_of(passes)}
    assert (abs(camera.yaw), camera.pitch) == pytest.approx((180, -60), abs=1)
    assert torch.equal(result * (1 - mask), picture * (1 - mask))
    assert (result - picture)[..., mask[0, 0] > 0].abs().mean() > 0.1


def test_only_views_that_the_mask_touches_are_visited_and_all_of_it_is_painted():
    mask = (cap(WIDTH, 0, 0, 10) | cap(WIDTH, 170, 40, 10)).float()

    passes = plan(mask, 32, 43, 1, 1)
    result = repaint(lambda view, *_: view * 0 + 1, torch.full((1, 3, 128, 256), 0.1), mask, passes)

    assert len(cameras_of(passes)) < len(Coverage(32, 43).cameras()) / 3
    assert result[..., mask[0, 0] > 0].min() > 0.8  # less only by a match of tone, of 0.2 at most


def test_a_photo_grows_outwards_with_no_step_in_tone_at_its_edge():
    known = normalised_radius(Perspective(1, 1, 70, yaw=40), erp_rays(512)) < 1
    photo, mask = 0.5 * known.expand(1, 3, -1, -1), (~known).float()[None, None]
    passes = plan(mask, 256, FOV, 1, 1)

    result = repaint(lambda view, *_: view * 0 + 0.6, photo, mask, passes)

    assert abs(passes[0][0].camera.yaw - 40) < 45 and passes[0][0].camera.pitch == 0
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
        passes = plan(mask, SIZE, FOV, strength, 2)
        return energy(repaint(lambda view, *_: paint(view), sky, mask, passes)) / energy(sky)

    around = cap(WIDTH, 40, 20, 15).float()
    assert light_left(ALL, 1, lambda view: view * 0 + 0.4) == pytest.approx(1, abs=0.01)
    assert light_left(around, 0.4, lambda view: 0.95 * view) == pytest.approx(1, abs=0.01)
    assert light_left(around, 0.4, lambda view: view * 0 + 0.4) == 0
    assert light_left(around, 1, lambda view: view) == 0


@pytest.mark.parametrize("width", [8192, 12288])
def test_a_tripod_gets_one_view_with_context_and_then_a_few_sharp_ones(width):
    mask, fov = cap(512, 0, -90, 20).float(), matching_fov(width, 1024)

    groups = plan(mask, 1024, fov, 1, 2)

    (first,), second = (cameras_of(groups, number) for number in (0, 1))
    inside = erp_rays(512)[mask[0, 0] > 0]
    assert first.pitch == -90 and 0.5 < normalised_radius(first, inside).max() < 0.7
    assert len(second) <= 5 and max(camera.fov for camera in second) < 1.15 * fov
    assert (
        torch.stack([normalised_radius(camera, inside) for camera in second]).amin(0).max()
        < INNER_SHARE
    )


def test_views_that_paint_anew_wait_for_the_neighbours_that_they_overlap():
    for group in plan(ALL, 32, 60, 1, 1):
        inside = torch.stack([normalised_radius(view_pass.camera) < 0.85 for view_pass in group])
        assert inside.sum(0).max() == 1


@pytest.mark.parametrize("strength", [0.3, 0.55])
def test_a_model_that_darkens_what_it_paints_outlines_no_view_on_a_plain_sky(strength):
    sky = torch.full((1, 3, WIDTH // 2, WIDTH), 0.6)

    result = repaint(lambda view, *_: view - 5 / 255, sky, ALL, plan(ALL, 48, 43, strength, 1))

    assert 255 * (result.amax(-1) - result.amin(-1)).max() < 0.5


@pytest.mark.parametrize("levels", [NoiseLevels(True, 1e-3, 1), NoiseLevels(False, 0.03, 4519)])
def test_the_noise_rises_smoothly_to_the_model_s_own_maximum(levels):
    sigmas = torch.tensor([levels.start(step / 200) for step in range(40, 201)])

    steps = (sigmas if levels.is_flow else sigmas / (1 + sigmas)).diff()
    assert steps.min() > 0 and steps.diff().abs().max() < 2e-4 and sigmas[-1] == levels.most


MISSING = cap(WIDTH, 0, -90, 70).float()
PARTIAL = Frame(0.7 * (1 - MISSING).expand(1, 3, -1, -1), missing=MISSING)


def test_below_strength_1_a_partial_sphere_keeps_its_outline_and_the_model_sees_no_black():
    def paint(view, *_):
        assert view.min() > 0.69
        return view

    soft = MISSING.maximum(0.5 * cap(WIDTH, 0, -90, 75))

    result = prepared_and_painted(paint, PARTIAL.with_missing(soft), None, 0.55)

    assert torch.equal(result.missing, soft)
    assert (result.pixels - PARTIAL.pixels).abs().max() < 1e-3


@pytest.mark.parametrize("mask", [None, MISSING, cap(WIDTH, 0, -20, 25).float()])
def test_what_is_painted_is_no_longer_missing_and_the_rest_is(mask):
    result = prepared_and_painted(lambda view, *_: view * 0 + 0.7, PARTIAL, mask, 1)

    left = 0 * MISSING if mask is None else MISSING * (1 - mask)
    assert torch.equal(result.missing, left) if left.any() else result.missing is None
    assert (result.pixels - 0.7 * (1 - left)).abs().max() < 0.01


def test_linear_light_is_shown_with_the_display_curve_and_comes_back_linear():
    display, mask = waves(RAYS), cap(WIDTH, 0, 0, 20).float()
    light = Frame(hdr_from_display(display), encoding=Encoding.LINEAR)

    result = prepared_and_painted(lambda view, *_: 1 - view, light, mask, 1)

    expected = prepared_and_painted(lambda view, *_: 1 - view, Frame(display), mask, 1)
    assert result.encoding is Encoding.LINEAR
    assert torch.equal(result.pixels * (1 - mask), light.pixels * (1 - mask))
    assert (result.pixels - hdr_from_display(expected.pixels)).abs().max() < 1e-4
