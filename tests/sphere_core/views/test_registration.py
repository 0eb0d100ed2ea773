from dataclasses import replace

import pytest
import torch

from omnipano.sphere_core.filters.spatial import blur
from omnipano.sphere_core.frames.tags import Tags
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.views.edits.compositing import Kind
from omnipano.sphere_core.views.edits.insertion import Insertion
from omnipano.sphere_core.views.edits.registration import locate_photo
from support.sphere import cap, psnr

GUESS = Perspective(320, 240, 70, yaw=-10)


def shot(panorama, camera):
    return resample(panorama, Equirect.of(panorama), camera, "sharp").clamp(0, 1)


def redrawn(panorama):
    """As a model gives it back: soft, and in another tone."""
    return 0.85 * blur(panorama, 1.2) + torch.tensor([0.02, 0.05, 0.09])[:, None, None]


@pytest.mark.parametrize(
    "drawn", [{}, {"fov": 100, "pitch": -9}, {"fov": 48, "yaw": -31, "pitch": -12, "roll": 3}]
)
def test_a_photo_is_found_at_another_aim_and_field_of_view(hotel, drawn):
    truth = replace(GUESS, **drawn)

    found = locate_photo(shot(hotel, truth), redrawn(hotel), GUESS)

    for name in ("yaw", "pitch", "roll", "fov"):
        assert getattr(found, name) == pytest.approx(getattr(truth, name), abs=0.2)


def test_two_photos_get_their_own_pixels_back_with_no_step_in_tone(hotel):
    cameras = [replace(GUESS, fov=80, pitch=-5), replace(GUESS, yaw=-160, fov=60)]
    result = redrawn(hotel)

    for camera in cameras:
        insert = Insertion(replace(camera, fov=70, pitch=0), Kind.RETOUCH, feather=4)
        result = insert(shot(hotel, camera), result).panorama

    for camera in cameras:
        inner, rim = (replace(camera, fov=camera.fov * share) for share in (0.9, 1.1))
        error = blur(shot(result, rim) - shot(hotel, rim), 8).abs()
        assert psnr(shot(result, inner), shot(hotel, inner)) > 38
        assert error.mean() < 0.1 * (shot(redrawn(hotel), rim) - shot(hotel, rim)).abs().mean()
    assert torch.equal(*(each * cap(1024, 100, 70, 5) for each in (result, redrawn(hotel))))


def test_a_photo_that_isn_t_there_is_not_pasted_and_that_is_said(hotel):
    photo, report = shot(hotel, replace(GUESS, yaw=170)).flip(-2), Report()

    result = Insertion(GUESS, Kind.RETOUCH, report=report)(photo, hotel)

    assert torch.equal(result.panorama, hotel) and "NOT put back" in report.lines[0]


def test_a_lens_s_field_of_view_follows_the_photo_s_shape():
    wide = Tags({"FocalLengthIn35mmFilm": 24})

    assert (wide.fov(3000, 2000), wide.fov(2000, 3000)) == pytest.approx((73.74, 53.13), abs=0.01)
    assert Tags({"FocalLengthIn35mmFilm": 0}).fov(3, 2) is None
