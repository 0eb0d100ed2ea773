import pytest
import torch
from torch.nn import functional as F

from omnipano.sphere_core.metrics import pole_pinch, seam_ratio
from omnipano.sphere_core.seamless.tiles import in_tiles
from omnipano.sphere_core.seamless.upscaling import upscale
from omnipano.sphere_core.seamless.wrap import circular_convolutions, fold, widen
from support.diffusion import tiny_sd15
from support.sphere import erp_rays, psnr, waves

NOISE = torch.randn(2, 4, 24, 40, generator=torch.Generator().manual_seed(0))


def smooth(planes):
    """A flat filter, which darkens the edges of what it is given."""
    return F.avg_pool2d(planes, 3, 1, 1)


def test_a_wrapped_unet_commutes_with_a_roll_and_is_stock_again_afterwards():
    unet, noise, text = tiny_sd15(), NOISE[:1, :, :8, :16], torch.ones(1, 2, 768)

    def error():
        return (
            (unet(noise.roll(6, -1), 500, text).sample - unet(noise, 500, text).sample.roll(6, -1))
            .abs()
            .max()
        )

    stock = error()
    with pytest.raises(KeyError), circular_convolutions([unet, unet]):
        assert error() < 1e-4
        raise KeyError
    assert error() == stock > 0.01


def test_margins_give_a_local_filter_the_answer_of_a_cylinder():
    cylinder = smooth(F.pad(NOISE, [1, 1, 0, 0], "circular"))[..., 1:-1]

    torch.testing.assert_close(fold(smooth(widen(NOISE, 8)), 8), cylinder)


@pytest.mark.parametrize("tile", [9, 16, 23, 24, 40, 100])
@pytest.mark.parametrize("way", ["up", "down"])
def test_tiles_give_a_local_function_the_answer_of_a_cylinder(tile, way):
    planes, unit = (NOISE, 1) if way == "up" else (F.interpolate(NOISE, scale_factor=4), 4)

    def function(piece):
        assert max(piece.shape[-2:]) <= (tile + 4) * unit
        return (
            F.interpolate(smooth(piece), scale_factor=3)
            if way == "up"
            else smooth(F.avg_pool2d(piece, 4))
        )

    cylinder = smooth(F.pad(NOISE, [1, 1, 0, 0], "circular"))[..., 1:-1]
    expected = F.interpolate(cylinder, scale_factor=3) if way == "up" else cylinder
    torch.testing.assert_close(in_tiles(function, planes, tile, 4, unit), expected)


def textured(piece):
    """An upscaler that adds grain, darkens its edges, and drifts in tone from side to side."""
    grain = F.interpolate(torch.randn_like(piece), scale_factor=4, mode="bicubic")
    return (
        smooth(F.interpolate(piece, scale_factor=4, mode="bilinear"))
        + 0.025 * grain
        + torch.linspace(-0.02, 0.02, grain.shape[-1])
    )


@pytest.mark.parametrize("width", [1024, 700, 2000])
def test_an_upscale_has_any_width_no_seam_and_no_pinch(width):
    torch.manual_seed(0)
    small = waves(erp_rays(256), 3)

    result = upscale(textured, small, width, 96)

    assert psnr(result, waves(erp_rays(width), 3)) > 30
    assert seam_ratio(result) < 1.3 < 2 < seam_ratio(textured(small))  # the grain has a period
    assert max(pole_pinch(result)) < 1.2 < 1.35 < min(pole_pinch(textured(small)))


def test_an_upscale_keeps_light_that_its_model_would_clip():
    result = upscale(
        lambda piece: F.interpolate(piece, scale_factor=2),
        torch.full((1, 3, 32, 64), 50.0),
        128,
        64,
    )

    assert (result - 50).abs().max() < 1e-3
