from dataclasses import replace

import numpy as np
import pytest
import torch

from omnipano.sphere_core.filters.spatial import blur
from omnipano.sphere_core.frames.tags import Tags
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.views.edits.edit import Kind
from omnipano.sphere_core.views.edits.insertion import Insertion
from omnipano.sphere_core.views.edits.placement import BEND_TERMS, Placement
from omnipano.sphere_core.views.edits.redrawn_photo import find_photo
from support.redrawing import Redrawing, as_tensor, degraded
from support.sphere import cap, psnr

GUESS = Perspective(320, 240, 70, yaw=-10)


def shot(panorama, camera):
    return resample(panorama, Equirect.of(panorama), camera, "sharp").clamp(0, 1)


def redrawn(panorama):
    """As a model gives it back: soft, and in another tone."""
    return 0.85 * blur(panorama, 1.2) + torch.tensor([0.02, 0.05, 0.09])[:, None, None]


@pytest.fixture
def scene(hotel):
    return hotel[0].permute(1, 2, 0).mul(255).round().byte().numpy()


@pytest.mark.parametrize(
    ("truth", "said"),
    [
        (Redrawing(fov=100, pitch=-10, scale=1 / 1.41, radial=0.1), "canvas scaled by 0.71"),
        (Redrawing(fov=50, zoom=1.4, radial=-0.1, turn=(-20, -9, 3)), "1.40 times its size"),
    ],
)
def test_a_scaled_and_bent_photo_is_found_within_two_pixels_at_8k(scene, truth, said):
    photo, report = as_tensor(truth.photo(scene, 400)), Report()
    drawn = as_tensor(degraded(truth.panorama(scene, 1024), np.random.default_rng(0)))

    found = find_photo(photo, drawn, Perspective(4, 3, truth.fov, pitch=truth.pitch), report)

    assert truth.errors(found).max() < 2
    assert found.distortion == pytest.approx(truth.radial, abs=0.01)
    assert said in report.lines[0] and not report.doubts


@pytest.mark.parametrize("aim", [{"yaw": 175, "pitch": -20, "across": 0.6}, {"pitch": 80}])
def test_a_placement_locates_its_own_directions(aim):
    bend = (-0.15, *np.linspace(-5e-4, 5e-4, BEND_TERMS - 1).tolist())
    placement = Placement(400, 300, fov=110, roll=5, bend=bend, **aim)
    u, v = torch.meshgrid(*[torch.linspace(-0.999, 0.999, 21)] * 2, indexing="xy")

    found_u, found_v, weight = placement.locate(placement.directions(u, v))

    assert (found_u - u).hypot(found_v - v).max() < 1 / 3000  # half a pixel, of 3000
    assert weight.all() and not placement.locate(-placement.directions(u, v))[2].any()


def test_a_photo_gets_its_own_pixels_back_with_no_step_in_tone(scene):
    truth = Redrawing(fov=80, scale=0.8, radial=0.08)
    ideal, photo = as_tensor(truth.panorama(scene, 1024)), as_tensor(truth.photo(scene, 640))

    result = Insertion(replace(GUESS, fov=80), Kind.RETOUCH, 4)(photo, redrawn(ideal)).panorama

    inner, rim = Perspective(320, 240, 58), Perspective(320, 240, 74)
    error = blur(shot(result - ideal + 0.5, rim) - 0.5, 8).abs()
    assert psnr(shot(result, inner), shot(ideal, inner)) > 38
    assert error.mean() < 0.1 * (shot(redrawn(ideal), rim) - shot(ideal, rim)).abs().mean()
    assert torch.equal(*(each * cap(1024, 100, 70, 5) for each in (result, redrawn(ideal))))


@pytest.mark.parametrize("contrast", [1, 0])
def test_a_photo_that_isn_t_there_is_not_pasted_and_that_is_said(hotel, contrast):
    photo, report = contrast * shot(hotel, replace(GUESS, yaw=170)), Report()

    result = Insertion(GUESS, Kind.RETOUCH, report=report)(photo, hotel)

    assert torch.equal(result.panorama, hotel) and "NOT put back" in report.doubts[0]


def test_a_photo_that_was_drawn_twice_is_put_back_with_a_warning(hotel):
    twice, report = hotel[..., 448:576].repeat(1, 1, 1, 8), Report()
    photo = shot(twice, Perspective(160, 120, 35, yaw=22.5))

    assert find_photo(photo, twice, Perspective(4, 3, 35), report)
    assert "another place" in report.doubts[-1]


def test_a_lens_s_field_of_view_follows_the_photo_s_shape():
    wide = Tags({"FocalLengthIn35mmFilm": 24})

    assert (wide.fov(3000, 2000), wide.fov(2000, 3000)) == pytest.approx((73.74, 53.13), abs=0.01)
    assert Tags({"FocalLengthIn35mmFilm": 0}).fov(3, 2) is None
