import math

import pytest
import torch

from omnipano.sphere_core.metrics import seam_ratio, ws_psnr
from support.sphere import cap


def test_ws_psnr_weighs_an_error_by_its_solid_angle():
    error = 0.1 * cap(720, 0, 90, 60)  # a quarter of the sphere, but a third of the rows

    assert ws_psnr(error, 0 * error) == pytest.approx(20 + 10 * math.log10(4), abs=0.01)
    assert ws_psnr(error, 0 * error, error > 0) == pytest.approx(20, abs=0.01)


def test_a_ramp_s_seam_is_as_large_as_all_its_steps():
    assert seam_ratio(torch.linspace(0, 1, 33).expand(3, 4, 33)) == pytest.approx(32)
