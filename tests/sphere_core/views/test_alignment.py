"""Views that editors zoom, shift, crop, pad, scale or pass through a VAE."""

import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.sphere_core.files.eight_bit import from_pillow, to_pillow
from omnipano.sphere_core.filters.spatial import blur
from omnipano.sphere_core.geometry import Equirect, Perspective, resample_masked
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.views.edits.insertion import Insertion
from support.editors import EDITORS, misplacement, with_disc
from support.sphere import cap, psnr

CAMERA = Perspective(384, 384, 80, yaw=-20, pitch=-15)
AROUND = cap(1024, -20, -15, 16)


def extract(panorama):
    return resample_masked(panorama, None, Equirect.of(panorama), CAMERA)[0]


@pytest.mark.parametrize("editor", EDITORS)
def test_a_moved_view_comes_back_where_it_was(hotel, editor):
    painted, report = with_disc(extract(hotel)), Report()

    result = Insertion(CAMERA, report=report)(EDITORS[editor](painted), hotel).panorama

    assert 255 * (result - hotel).abs()[..., (cap(1024, -20, -15, 45) & ~AROUND)[0, 0]].mean() < 0.2
    assert misplacement(result, Insertion(CAMERA)(painted, hotel).panorama, CAMERA) < 0.25
    assert "undone" in report.lines[0]


def test_a_view_through_the_real_vae_changes_only_its_object_s_surroundings(hotel, codec):
    view = codec.decode(codec.encode(with_disc(extract(hotel))))

    result = Insertion(CAMERA)(view, hotel).panorama

    cups = cap(1024, -46, -25, 14)  # In fp32, the VAE redraws these by enough to count as edited.
    assert torch.equal(result * ~(AROUND | cups), hotel * ~(AROUND | cups))
    assert psnr(extract(result)[..., 180:204, 180:204], view[..., 180:204, 180:204]) > 30


@pytest.mark.parametrize("scaler", [Image.Resampling.HAMMING, Image.Resampling.BOX])
def test_no_scaler_is_an_edit(hotel, scaler):
    view = from_pillow(to_pillow(extract(hotel)[0]).resize((300, 300), scaler))

    assert torch.equal(Insertion(CAMERA)(view, hotel).panorama, hotel)


@pytest.mark.parametrize("edit", [lambda v: blur(v, 3), lambda v: (2 * v - blur(v, 2)).clamp(0, 1)])
def test_a_change_of_all_the_detail_is_an_edit(hotel, edit):
    view = edit(extract(hotel))

    result = extract(Insertion(CAMERA)(view, hotel).panorama)

    assert psnr(result, view) > psnr(extract(hotel), view) + 3


def test_a_view_that_can_t_be_aligned_says_so(hotel):
    other, report = (
        torch.from_numpy(np.random.default_rng(0).random((1, 3, 384, 384))).float(),
        Report(),
    )

    Insertion(CAMERA, report=report)(other, hotel)

    assert "can't be aligned" in report.lines[0]
    with pytest.raises(ValueError, match="can't be aligned"):
        Insertion(CAMERA)(other[..., :200], hotel)


def test_a_small_copy_of_the_whole_sphere_carries_its_edit_to_the_original(hotel):
    camera, spot = Equirect(512, 256), cap(512, 180, 0, 8)
    small = resample_masked(hotel, None, Equirect.of(hotel), camera)[0]

    result = Insertion(camera, feather=8)(small.masked_fill(spot, 0.9), hotel).panorama

    assert (result - 0.9).abs()[..., cap(1024, 180, 0, 6)[0, 0]].max() < 0.01
    assert torch.equal(*(each * ~cap(1024, 180, 0, 14) for each in (result, hotel)))
