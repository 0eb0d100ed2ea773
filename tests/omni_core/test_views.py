import pytest
import torch
from torch.nn import functional as F

from omnipano.omni_core.any2omni.room_pairs import room_scene
from omnipano.omni_core.views import Views, map_views, split, stitch, stitch_onto
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.metrics import seam_ratio, ws_psnr
from omnipano.sphere_core.vae import require_sdxl_latents
from support.sphere import cap, erp_rays, waves

LAYOUT = Viewports(128)


@pytest.fixture(scope="module")
def views(codec, hotel):
    """The photograph's, through the real VAE."""
    pixels = split(hotel, LAYOUT).pixels
    return Views(map_views(lambda v: codec.decode(codec.encode(v)), pixels), LAYOUT)


def grain(width, seed=0):
    """Detail that only the full-size panorama holds."""
    generator = torch.Generator().manual_seed(seed)
    return 0.1 * (torch.rand(1, 3, width // 2, width, generator=generator) - 0.5)


def scene(width):
    smooth = F.interpolate(waves(erp_rays(1024), 3), size=(width // 2, width), mode="bilinear")
    return 0.2 + 0.6 * smooth


def enlarged(mask, width):
    return F.interpolate(mask.float(), size=(width // 2, width)) > 0


def test_six_views_through_the_real_vae_beat_the_flat_picture(codec, hotel, views):
    panorama = F.avg_pool2d(hotel, 4)

    stitched = stitch(views, 256)

    assert ws_psnr(stitched, panorama) >= ws_psnr(codec.decode(codec.encode(panorama)), panorama)
    assert seam_ratio(stitched) <= 1.5


def test_a_vae_of_another_latent_space_is_refused(codec):
    for encode in (lambda x: codec.encode(x).flip(1), lambda x: codec.encode(x).repeat(1, 4, 1, 1)):
        with pytest.raises(ValueError, match="not the SDXL VAE"):
            require_sdxl_latents(encode)
    with pytest.raises(FloatingPointError, match="fp16"):
        require_sdxl_latents(lambda x: codec.encode(x) * torch.nan)


def test_a_removal_at_8k_keeps_the_detail_and_leaves_no_ghost():
    wall, body = scene(8192), enlarged(cap(1024, 180, -10, 12), 8192)
    original = torch.where(body, 0.15 + 3 * grain(8192, 1), wall + grain(8192))

    result = stitch_onto(split(wall, LAYOUT), original)

    far = enlarged(~cap(1024, 180, -10, 25), 8192).expand_as(result)
    assert result.shape == original.shape
    assert torch.equal(result[far], original[far])
    assert (result - wall)[body.expand_as(result)].abs().max() < 0.01


def test_a_pattern_of_the_wall_s_own_tone_leaves_no_ghost():
    wall, body = scene(2048), cap(2048, 40, 0, 15)
    stripes = 0.2 * (torch.arange(2048) // 24 % 2 * 2 - 1)

    result = stitch_onto(split(wall, LAYOUT), wall + body * (stripes + grain(2048)))

    assert (result - wall).abs().max() < 0.01


def test_the_real_vae_s_errors_do_not_reach_an_unedited_photograph(hotel, views):
    assert (stitch_onto(views, hotel) == hotel).float().mean() > 0.99


def test_an_object_leaves_a_busy_photograph_through_the_real_vae(hotel, views):
    body = cap(1024, -75, -25, 12)  # over the desk and the chair
    original = torch.where(body, torch.tensor([0.7, 0.15, 0.1])[:, None, None] + grain(1024), hotel)

    result = stitch_onto(views, original)

    assert ws_psnr(result, stitch(views, 1024), body) > 40
    assert (result == original).float().mean() > 0.9


def test_a_change_of_light_is_applied_to_the_full_detail(hotel):
    original = F.interpolate(hotel, scale_factor=2) * 0.8 + 0.1 + grain(2048)
    relit = original * torch.tensor([1.0, 0.85, 0.6])[:, None, None]

    assert ws_psnr(stitch_onto(split(relit, LAYOUT), original), relit) > 45  # the grain is 31 dB


def test_a_pool_of_light_keeps_the_detail_under_it():
    rays = erp_rays(2048)
    original = 0.2 + 0.3 * waves(rays, 40) + grain(2048)
    relit = original + 0.3 * (8 * (rays[..., 2].float() - 1)).exp()

    result = stitch_onto(split(relit, LAYOUT), original)

    assert ws_psnr(result, relit, cap(2048, 0, 0, 20)) > 40  # the grain is 31 dB


@pytest.mark.parametrize("task", ["depth", "semantic"])
@pytest.mark.parametrize("name", ["a", "b", "c"])
def test_a_picture_made_from_a_map_takes_nothing_from_the_map(task, name):
    pictures = {path.stem: image[None] for path, image in room_scene(name, 512).pictures.items()}
    views = split(pictures["room"], LAYOUT)

    assert ws_psnr(stitch_onto(views, pictures[task]), stitch(views)) > 45


def test_black_is_filled_without_a_mask_and_the_rest_is_kept():
    whole = scene(1024) + grain(1024)

    result = stitch_onto(split(whole, LAYOUT), whole * cap(1024, 0, 0, 45))

    middle = cap(1024, 0, 0, 35).expand_as(whole)
    assert torch.equal(result[middle], whole[middle])
    assert ws_psnr(result, scene(1024), ~cap(1024, 0, 0, 45)) > 35


def test_with_a_mask_known_pixels_are_untouched_and_the_rest_is_new():
    mask = cap(1024, 180, 60, 40).float()
    original = scene(1024) + grain(1024)

    result = stitch_onto(split(scene(1024) + 0.05, LAYOUT), original, mask)

    inside = mask.bool().expand_as(result)
    assert torch.equal(result[~inside], original[~inside])
    assert result.diff(dim=-2)[..., 1:, :][(inside[..., 2:, :] & inside[..., :-2, :])].std() < 0.01
    rim = inside & ~cap(1024, 180, 60, 39)
    assert (result - scene(1024))[rim].abs().mean() < 0.01  # the drift of 0.05 is taken out


def test_a_mask_is_black_in_the_views():
    views = split(torch.ones(1, 3, 64, 128), Viewports(16), cap(128, 90, 0, 70).float())

    assert views.pixels[0, 2].max() < 1e-3  # right
    assert views.pixels[0, 4].min() > 0.999  # left
