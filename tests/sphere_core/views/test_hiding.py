import pytest
import torch

from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.views.hiding import hide
from support.sphere import cap

NOISE = torch.rand(2, 3, 256, 512, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize(("yaw", "pitch", "radius"), [(30, 10, 1.5), (180, -40, 20), (0, -88, 10)])
def test_only_one_colour_remains_of_a_sunlit_sign_and_the_patch_has_its_size(yaw, pitch, radius):
    sign = cap(512, yaw, pitch, radius)
    light = torch.where(sign, torch.where(NOISE[:1, :1] < 0.3, 0.4, 4.0), NOISE[:1])

    result = hide(Frame(light, encoding=Encoding.LINEAR), sign.float(), Report()).pixels

    assert (result[..., cap(512, yaw, pitch, 1.1 * radius)[0, 0]] - 4).abs().max() < 1e-5
    # The patch reaches 28% of the sign's size, which is 1.77 radii, and two pixels.
    outside = ~cap(512, yaw, pitch, 1.55 * radius + 2)
    assert torch.equal(result * outside, light * outside)


def test_each_region_of_each_eye_gets_its_own_label():
    left, right = cap(512, -60, 0, 10), cap(512, 60, 0, 10)
    labels = torch.cat([left + 2.0 * right, 3.0 * right]).expand(2, 3, -1, -1) * (
        NOISE[:, :1] > 0.2
    )
    report = Report()

    result = hide(
        Frame(labels, encoding=Encoding.LABELS),
        (left | right).expand(2, -1, -1, -1).float(),
        report,
    )

    assert result.pixels[:, 0, left[0, 0]].unique(dim=1).tolist() == [[1], [0]]
    assert result.pixels[:, 0, right[0, 0]].unique(dim=1).tolist() == [[2], [3]]
    assert result.pixels.unique().tolist() == [0, 1, 2, 3] and "2 regions" in report.lines[0]
