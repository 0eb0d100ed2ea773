import math

import pytest
import torch

from omnipano.sphere_core.metrics import pole_pinch, seam_ratio, ws_psnr
from support.sphere import cap, erp_rays, waves


def test_ws_psnr_weighs_an_error_by_its_solid_angle():
    error = 0.1 * cap(720, 0, 90, 60)  # a quarter of the sphere, but a third of the rows

    assert ws_psnr(error, 0 * error) == pytest.approx(20 + 10 * math.log10(4), abs=0.01)
    assert ws_psnr(error, 0 * error, error > 0) == pytest.approx(20, abs=0.01)


def test_a_ramp_s_seam_is_as_large_as_all_its_steps():
    assert seam_ratio(torch.linspace(0, 1, 33).expand(3, 4, 33)) == pytest.approx(32, abs=0.02)


def test_a_true_sphere_has_no_pinch_and_a_flat_picture_has():
    true = waves(erp_rays(1024), 60)
    flat = torch.cat([true[..., 128:384, :], true[..., 256:, :]], -2)  # texture up to the top edge

    assert pole_pinch(true) == pytest.approx((1, 1), abs=0.15)
    zenith, nadir = pole_pinch(flat)
    assert zenith > 3 and nadir == pytest.approx(1, abs=0.15)


def test_a_plain_picture_scores_one():
    plain = torch.ones(1, 3, 8, 16)

    assert (seam_ratio(plain), *pole_pinch(plain)) == (1, 1, 1)
