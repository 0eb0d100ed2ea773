from colorsys import rgb_to_hsv
from dataclasses import replace

import pytest
import torch
from torch.nn import functional as F

from omnipano.omni_core.any2omni.light import GAINS, relight
from omnipano.omni_core.instructions import kind_of
from omnipano.omni_core.rooms.boxes.pairs import box_room_scene
from omnipano.omni_core.suitability import is_photograph
from omnipano.omni_core.views import Views, map_views, split, stitch, stitch_onto
from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.filters.colour import (
    hdr_from_display,
    hdr_to_display,
    srgb_curve,
    to_linear,
    to_srgb,
)
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.metrics import seam_ratio, ws_psnr
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.vae.codec import load_vae, require_sdxl_latents
from omnipano.sphere_core.vae.kl_autoencoder import KLAutoencoder
from omnipano.sphere_core.views.edits.edit import Kind
from recipes.scores import detail_correlation
from support.paths import EXAMPLES
from support.sphere import cap, energy, erp_rays, waves

LAYOUT = Viewports(128)


@pytest.fixture(scope="module")
def views(codec, hotel):
    """The photograph's, through the real VAE."""
    pixels = split(hotel, LAYOUT).pixels
    return Views(map_views(lambda v: codec.decode(codec.encode(v)), pixels), LAYOUT)


def grain(width, seed=0):
    """Detail that only the full-size panorama holds."""
    generator = torch.Generator().manual_seed(seed)
    return torch.empty(1, 3, width // 2, width).uniform_(-0.05, 0.05, generator=generator)


def scene(width):
    small = 0.2 + 0.6 * waves(erp_rays(1024), 3).contiguous()
    return F.interpolate(small, size=(width // 2, width), mode="bilinear")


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


@pytest.mark.slow
def test_a_removal_at_8k_keeps_the_detail_and_leaves_no_ghost():
    wall, body = scene(8192), enlarged(cap(1024, 180, -10, 12), 8192)
    original, inside = grain(8192), (..., *body[0, 0].nonzero().T)
    thing = 0.15 + 3 * original[inside]
    original.add_(wall)[inside] = thing

    result = stitch_onto(split(wall, LAYOUT), original)

    far = enlarged(~cap(1024, 180, -10, 25), 8192)
    assert result.shape == original.shape
    assert not (far & (result != original)).any()
    assert (result[inside] - wall[inside]).abs().max() < 0.01


def test_a_pattern_of_the_wall_s_own_tone_leaves_no_ghost():
    wall, body = scene(2048), cap(2048, 40, 0, 15)
    stripes = 0.2 * (torch.arange(2048) // 24 % 2 * 2 - 1)

    result = stitch_onto(split(wall, LAYOUT), wall + body * (stripes + grain(2048)))

    assert (result - wall).abs().max() < 0.01


def test_the_real_vae_s_errors_do_not_reach_an_unedited_photograph(hotel, views):
    result = stitch_onto(views, hotel, report=(report := Report()))

    assert torch.equal(result, hotel)
    assert report.doubts[0].startswith("Nothing came back")


def test_an_edit_outside_the_mask_of_a_given_kind_is_reported():
    wall, mask = scene(1024), cap(1024, 90, 0, 20).float()
    views = split(torch.where(cap(1024, -90, 0, 10), 0.0, wall), LAYOUT)

    result = stitch_onto(views, wall, mask, Kind.OTHER, report := Report())

    assert torch.equal(result, wall)
    assert report.doubts[0].startswith("Changes outside the mask")


def test_an_object_leaves_a_busy_photograph_through_the_real_vae(hotel, views):
    body = cap(1024, -75, -25, 12)  # over the desk and the chair
    original = torch.where(body, torch.tensor([0.7, 0.15, 0.1])[:, None, None] + grain(1024), hotel)

    result = stitch_onto(views, original)

    assert ws_psnr(result, stitch(views, 1024), body) > 40
    assert (result == original).float().mean() > 0.9


@pytest.mark.parametrize("grey", [0.25, 0.5])
def test_a_disc_leaves_a_busy_nadir_whole_through_the_real_vae(hotel, views, grey):
    disc = cap(1024, 0, -90, 15)
    original = torch.where(disc, grey, hotel)

    result = stitch_onto(views, original)

    assert (result != original).any(1, keepdim=True)[disc].float().mean() > 0.99


def told(instruction, panorama):
    return replace(split(panorama, LAYOUT), instruction=instruction)


@pytest.mark.parametrize(
    "grade", [lambda p: p.mean(1, keepdim=True).expand_as(p), lambda p: 1.15 * p - 0.07]
)
def test_a_faint_grade_is_the_edit_when_nothing_else_changed(hotel, grade):
    graded = grade(hotel).clamp(0, 1)

    assert ws_psnr(stitch_onto(told("Grade it.", graded), hotel), graded) > 40


@pytest.mark.parametrize("instruction", ["Make the light warm.", "Make it autumn."])
def test_a_change_of_colour_is_applied_to_the_full_detail(hotel, instruction):
    original = F.interpolate(hotel, scale_factor=2) * 0.8 + 0.1 + grain(2048)
    relit = (to_linear(original) * torch.tensor([1.0, 0.7, 0.35])[:, None, None]).clamp(0, 1)

    result = stitch_onto(told(instruction, to_srgb(relit)), original)

    assert ws_psnr(result, to_srgb(relit)) > 45  # the grain is 31 dB


@pytest.mark.parametrize("instruction", ["Make the light bright.", "Switch on the lamp."])
def test_a_pool_of_light_keeps_the_detail_under_it(instruction):
    rays = erp_rays(2048)
    original = 0.2 + 0.3 * waves(rays, 40) + grain(2048)
    relit = to_srgb(to_linear(original) * (1 + (8 * (rays[..., 2].float() - 1)).exp()))

    result = stitch_onto(told(instruction, relit), original)

    assert ws_psnr(result, relit, cap(2048, 0, 0, 20)) > 38  # the grain is 28 dB


@pytest.mark.parametrize("tone", ["bright", "warm"])
def test_orange_keeps_its_hue_where_brighter_light_would_clip_it(tone):
    orange = torch.tensor([0.95, 0.55, 0.15])[:, None, None]
    original = torch.where(cap(256, 0, 0, 30), orange, 0.4)
    unclipped = srgb_curve(to_linear(orange) * torch.tensor(GAINS[tone])[:, None, None])

    result = stitch_onto(told(f"Make the light {tone}.", relight(original, tone)), original)

    hue, wanted = (
        360 * rgb_to_hsv(*rgb)[0] for rgb in (result[0, :, 64, 128], unclipped.flatten())
    )
    assert abs(hue - wanted) < 2  # degrees; compressing each channel alone turns it by 11
    assert result.max() <= 1


def test_light_above_1_is_dimmed_in_each_channel_alike():
    lamp = torch.tensor([2.0, 0.8, 0.1])[:, None, None]
    light = torch.where(cap(256, 0, 0, 15), lamp, 0.2)
    views = told("Make the light dim.", to_srgb(0.3 * light.clamp(max=1)))

    result = hdr_from_display(stitch_onto(views, hdr_to_display(light)))

    torch.testing.assert_close(result[0, :, 64, 128], 0.3 * lamp.flatten(), atol=0, rtol=0.03)


@pytest.mark.parametrize("tone", GAINS)
def test_a_light_edit_replaces_no_content(hotel, tone):
    green = torch.tensor([0.1, 0.7, 0.2])[:, None, None]
    smeared = torch.where(cap(1024, -163, 5, 14), green, relight(hotel, tone))

    result = stitch_onto(told(f"Turn the image into {tone}light tone.", smeared), hotel)

    assert detail_correlation(hotel, result) > 0.85
    assert ws_psnr(result, relight(hotel, tone), cap(1024, -163, 5, 14)) > 24  # green is 11 dB


def test_an_object_edit_is_one_region_on_its_side_with_no_tint():
    wall, thing, stray = scene(1024), cap(1024, -90, -10, 10), cap(1024, 80, 0, 20)
    original = torch.where(thing, 0.0, wall + grain(1024))
    after = torch.where(stray | cap(1024, -150, 30, 4), 1.0, wall * 0.9)

    result = stitch_onto(told("Remove the chair on my left.", after), original)

    far = ~cap(1024, -90, -10, 22)
    assert torch.equal(result * far, original * far)
    assert ws_psnr(result, wall, thing) > 35
    other = stitch_onto(told("Remove the chair on my left.", after), original, kind=Kind.OTHER)
    assert other[stray.expand_as(other)].mean() > 0.95


@pytest.mark.parametrize(
    ("instruction", "kind"),
    [
        ("Turn the image into warmlight tone.", Kind.LIGHT),
        ("<|image_1|> make it a bit darker", Kind.LIGHT),
        ("Remove the light on my left.", Kind.OBJECT),
        ("Add a bright lamp on my right", Kind.OBJECT),
        ("Add a sunset", Kind.OTHER),
        ("Put the room in candlelight", Kind.OTHER),
        ("Get rid of the tv behind me beside the bed.", Kind.OBJECT),
        ("Remove the tv on my left and the bed on my right.", Kind.OTHER),
        ("Remove the chairs.", Kind.OTHER),
        ("Make the sofa dark.", Kind.OTHER),
        ("Make it winter.", Kind.OTHER),
        ("Well decorate this room.", Kind.OTHER),
        ("Enlève le canapé.", Kind.OTHER),
    ],
)
def test_an_instruction_gives_its_kind_or_in_doubt_the_last(instruction, kind):
    assert kind_of(instruction) is kind


@pytest.mark.parametrize("instruction", ["", "Remove the post on my left.", "Make the light warm."])
def test_a_sun_comes_back_from_views_that_never_held_it(instruction):
    sunset = read_picture(EXAMPLES / "sunset.exr").display_values()
    shown = torch.where(cap(1024, -90, -20, 8), 0.0, sunset.clamp(0, 1))

    result = stitch_onto(told(instruction, shown), sunset)

    assert energy(result) / energy(sunset) == pytest.approx(1, abs=0.02)


def test_a_relit_sun_takes_the_gain_of_the_rest_and_a_filled_one_is_gone():
    sunset, hole = read_picture(EXAMPLES / "sunset.exr").display_values(), cap(1024, 36, 3, 8)
    views = told("Make the light dim.", to_srgb(0.4 * hdr_from_display(sunset).clamp(0, 1)))

    assert stitch_onto(views, sunset).max() / sunset.max() == pytest.approx(0.4, abs=0.02)
    assert (stitch_onto(views, sunset, hole.float()) * hole).max() <= 1


def test_the_starter_s_rooms_and_maps_are_told_from_photographs(hotel):
    plain = [picture[None] for picture in box_room_scene("unseen", 512).pictures.values()]
    photos = [
        hotel,
        hotel * cap(1024, 0, 0, 50),
        read_picture(EXAMPLES / "sunset.exr").display_values(),
    ]

    assert not any(is_photograph(split(picture, LAYOUT).pixels) for picture in plain)
    assert all(is_photograph(split(picture, LAYOUT).pixels) for picture in photos)


@pytest.mark.parametrize("task", ["depth", "semantic"])
@pytest.mark.parametrize("name", ["a", "b", "c"])
def test_a_picture_made_from_a_map_takes_nothing_from_the_map(task, name):
    pictures = {
        path.stem: image[None] for path, image in box_room_scene(name, 512).pictures.items()
    }
    views = split(pictures["room"], LAYOUT)

    assert ws_psnr(stitch_onto(views, pictures[task]), stitch(views)) > 45


def test_black_is_filled_without_a_mask_and_the_rest_is_kept():
    whole = scene(1024) + grain(1024)

    result = stitch_onto(split(whole, LAYOUT), whole * cap(1024, 0, 0, 45))

    middle = cap(1024, 0, 0, 33).expand_as(whole)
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


def test_our_autoencoder_is_diffusers_own(codec, hotel):
    vae, device, dtype = load_vae()
    pixels = hotel[..., 200:264, 400:496]

    with torch.no_grad():
        usual = vae.encode((2 * pixels - 1).to(device, dtype)).latent_dist.mean.float().cpu()
        latent = vae.float().encode(2 * pixels.to(device) - 1).latent_dist.mean
        decoded = vae.decode(latent).sample
    ours = KLAutoencoder(vae.state_dict())

    torch.testing.assert_close(ours.encode(2 * pixels.to(device) - 1), latent, atol=2e-3, rtol=0)
    torch.testing.assert_close(ours.decode(latent), decoded, atol=1e-3, rtol=0)
    assert (codec.encode(pixels) - usual).norm() < 0.02 * usual.norm()
