"""Expand HDR: the sun, and gain maps."""

import io
import math
import re
from dataclasses import replace

import pytest
import torch
from PIL import Image

from omnipano.sphere_core.files.reading import Reading
from omnipano.sphere_core.filters.colour import hdr_from_display, luminance, to_linear, to_srgb
from omnipano.sphere_core.filters.spatial import enlarge
from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.expand_hdr import ExpandHDR
from omnipano.sphere_core.steps.light.highlights import with_lost_light
from omnipano.sphere_core.steps.light.small_sphere import SmallSphere
from omnipano.sphere_core.steps.reproject import Reproject
from omnipano.sphere_core.steps.sun.low_sun import middle_of_glare
from omnipano.sphere_core.steps.tone_map import ToneMap
from support.frames import applied, frame_of
from support.sphere import cap, erp_rays, ray

RAYS = erp_rays(512).float()
AREAS = RAYS[..., [0, 2]].norm(dim=-1) * 2 * math.pi**2 / (512 * 256)
PACKET = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-'
    b'syntax-ns#"><rdf:Description xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" '
    b'hdrgm:GainMapMax="%d" hdrgm:OffsetSDR="0" hdrgm:OffsetHDR="0"/></rdf:RDF></x:xmpmeta>'
)


def clear_sky(yaw=60, pitch=35):
    """Light with an aureole that falls as one over the angle, and a gradient from the horizon."""
    angle = (RAYS @ ray(yaw, pitch).float()).clamp(max=1).acos()
    glow = (1 + 0.9 / (angle + 0.02)) / (RAYS[..., 1].clamp(min=0) + 0.5)
    sky = glow * torch.tensor([0.08, 0.13, 0.22])[:, None, None]
    return torch.where(RAYS[..., 1] > 0, sky, 0.15)[None]


def shot(light):
    return frame_of((to_srgb(light) * 255).round() / 255)


def power(frame, region=1):
    return float((luminance(frame.linear_values()) * AREAS * region).sum())


def place_in(said):
    return [float(each) for each in re.search(r"yaw (\S+)°, pitch (\S+)°", said).groups()]


@pytest.mark.parametrize(("yaw", "pitch"), [(60, 35), (-179, 70)])
def test_one_sun_is_found_beside_a_larger_haze_and_a_lens_flare(yaw, pitch):
    is_haze, is_flare = (RAYS[..., 1] > 0) & (RAYS[..., 1] < 0.1), cap(512, yaw, pitch - 18, 2)
    picture = shot(torch.where(is_haze | is_flare, 1, clear_sky(yaw, pitch)))

    expanded, said = applied(ExpandHDR(), picture)

    assert ray(*place_in(said)) @ ray(yaw, pitch) > math.cos(math.radians(2)) and "% sure" in said
    sun = power(expanded, cap(512, yaw, pitch, 3))
    assert sun > power(expanded, RAYS[..., 1].clamp(min=0)) / 3
    assert sun > 50 * power(expanded, is_flare)
    unclipped = picture.pixels.amax(1)[0] < 0.95
    assert torch.equal(expanded.pixels[..., unclipped], picture.pixels[..., unclipped])
    again, said = applied(ExpandHDR(), expanded)
    assert again is expanded and "above 1 already" in said


def test_a_room_and_an_overcast_sky_get_no_sun(hotel):
    overcast = torch.where(RAYS[..., 1] > 0, 0.4 + 0.8 * RAYS[..., 1], 0.1).expand(1, 3, -1, -1)

    for picture in (frame_of(hotel), shot(overcast)):
        expanded, said = applied(ExpandHDR(), picture)

        assert "No sun was found" in said and 1.2 < expanded.pixels.max() < 500


def test_a_given_sun_is_the_only_one_and_has_its_own_strength():
    picture, there = shot(clear_sky()), cap(512, -100, 50, 3)
    steps = [ExpandHDR(sun=Aimed(yaw=-100, pitch=50), sun_stops=stops) for stops in (0, 1)]

    none, usual, double = (applied(s, picture)[0] for s in (ExpandHDR(finds_sun=False), *steps))

    added = [power(each) - power(none) for each in (usual, double)]
    assert added[1] == pytest.approx(2 * added[0], rel=1e-3) and none.pixels.max() < 100
    assert power(usual, there) - power(none, there) == pytest.approx(added[0], rel=1e-3)


def test_a_strength_with_no_sun_is_doubted_and_the_sun_s_option_named(hotel):
    ExpandHDR(sun_stops=2).fit([frame_of(hotel)], report := Report())

    assert any("strength was not used" in each and "--sun YAW" in each for each in report.doubts)


def test_a_log_picture_says_that_it_has_no_sun_to_strengthen():
    _, said = applied(ExpandHDR(log_encoded=True, sun_stops=1), shot(clear_sky()))

    assert "strength was not used" in said


def ultra_hdr(path, picture, shares, stops):
    """Write and read a file whose gain is 2 to the power of `stops` times `shares`."""
    files = io.BytesIO(), io.BytesIO()
    for planes, file, xmp in zip((picture, shares), files, (b"", PACKET % stops), strict=True):
        array = (255 * planes[0].expand(3, -1, -1)).round().byte().permute(1, 2, 0).numpy()
        Image.fromarray(array).save(file, "JPEG", quality=100, subsampling=0, xmp=xmp)
    path.write_bytes(b"".join(file.getvalue() for file in files))
    return Reading().placed(path, Report())


@pytest.fixture
def lamp(tmp_path):
    """A grey room whose one lamp has a light of 512."""
    is_lamp = cap(512, 40, 20, 6).float()
    return ultra_hdr(tmp_path / "lamp.jpg", 0.5 + 0.5 * is_lamp, is_lamp, 9)


def test_a_gain_map_is_preferred_and_follows_a_turn(lamp):
    turned, _ = applied(Reproject(yaw=40, pitch=20), lamp)

    for picture, place in ((lamp, (40, 20)), (turned, (0, 0))):
        expanded, said = applied(ExpandHDR(), picture)

        light = expanded.linear_values()
        assert light[..., cap(512, *place, 4)[0, 0]].mean() == pytest.approx(512, rel=0.05)
        assert light[..., ~cap(512, *place, 12)[0, 0]].max() == pytest.approx(0.216, rel=0.03)
        assert "gain map" in said


def test_a_lamp_that_was_painted_out_loses_its_gain(lamp):
    painted = replace(lamp, pixels=torch.full_like(lamp.pixels, 128))

    assert applied(ExpandHDR(), painted)[0].linear_values().max() < 0.3


def test_a_gain_map_that_no_longer_fits_is_doubted(lamp, tmp_path):
    stripes = (RAYS[..., 0] * 9).sin().gt(0).float().expand(1, 3, -1, -1) * 0.8 + 0.1
    step, reports = ExpandHDR(finds_sun=False), (Report(), Report())

    step.fit([replace(lamp, pixels=stripes)], reports[0])
    (tmp_path / "lamp.jpg").unlink()
    step.fit([lamp], reports[1])

    assert all("--gain-map" in report.doubts[0] for report in reports)


def test_a_phone_s_shallow_gain_map_still_gets_a_sun(tmp_path):
    picture = to_srgb(clear_sky())
    photo = ultra_hdr(tmp_path / "phone.jpg", picture, torch.ones_like(picture), 1)

    expanded, said = applied(ExpandHDR(), photo)

    assert place_in(said) == pytest.approx([60, 35], abs=1) and expanded.pixels.max() > 1000
    ground = expanded.linear_values()[..., 200:, :]
    assert ground.mean() == pytest.approx(2 * 0.15, rel=0.03)


def test_a_clear_day_s_sun_fits_into_half_floats():
    sky = to_srgb(torch.tensor([0.3, 0.55, 0.85])).view(1, 3, 1, 1).expand(1, 3, 768, 1536)

    expanded, _ = applied(ExpandHDR(sun=Aimed(pitch=60)), Frame(sky, Equirect(1536, 768)))

    assert 10000 < expanded.pixels.max() < 65504


def test_a_result_with_one_small_lamp_is_not_expanded_again():
    once, _ = applied(
        ExpandHDR(), shot(torch.where(cap(512, 0, 40, 1), 9.0, 0.3 + 0 * clear_sky()))
    )

    twice, said = applied(ExpandHDR(), once)

    assert once.pixels.max() > 2 and twice is once and "Not expanded" in said


@pytest.mark.parametrize("log_encoded", [False, True])
def test_half_floats_get_the_light_that_single_ones_do(log_encoded):
    half = shot(clear_sky()).map_planes(lambda planes: planes.half())
    step = ExpandHDR(sun=Aimed(yaw=60, pitch=35), sun_stops=6, log_encoded=log_encoded)

    found, expected = (applied(step, f)[0] for f in (half, half.map_planes(torch.Tensor.float)))

    torch.testing.assert_close(found.pixels, expected.pixels)
    assert found.pixels.max() > 65504


def test_tone_mapping_takes_half_floats():
    half = Frame(clear_sky().half(), Equirect(512, 256), Encoding.LINEAR)
    single = half.map_planes(torch.Tensor.float)

    found, expected = (applied(ToneMap(), each)[0] for each in (half, single))

    torch.testing.assert_close(found.pixels, expected.pixels)


def test_the_clipped_pixels_alone_get_what_the_whole_picture_would():
    generator = torch.Generator().manual_seed(0)
    display = 0.9 + 0.1 * torch.rand(2, 3, 384, 768, generator=generator)
    lost = 5 * torch.rand(1, 2, 256, 512, generator=generator)
    planes = enlarge(lost, display.shape[-2:], Equirect.of(lost).pad)
    least, middle, _ = ((display - 0.95) / 0.05).clamp(0, 1).sort(1).values.split(1, 1)

    result = with_lost_light(lost, Frame(display, Equirect.of(display)))

    expected = to_linear(display) * (1 + planes[:, :1] * middle + planes[:, 1:] * least)
    torch.testing.assert_close(hdr_from_display(result), expected, rtol=1e-3, atol=0)


def test_a_low_sun_is_placed_on_the_axis_of_its_wide_glare_across_the_seam():
    yaw, pitch = RAYS[..., 0].atan2(RAYS[..., 2]).rad2deg(), RAYS[..., 1].asin().rad2deg()
    is_glare = (((yaw - 175 + 180) % 360 - 180) / 40).hypot(pitch / 20) < 1
    picture = shot(torch.where(is_glare & (pitch > 0), 1, 0.2).expand(1, 3, -1, -1))

    sun = middle_of_glare(SmallSphere.of(picture), Aimed(yaw=-155, pitch=10))

    assert sun.yaw == pytest.approx(175, abs=0.5) and 0 < sun.pitch < 8


@pytest.mark.parametrize("step", [ExpandHDR(), ToneMap()], ids=["expand", "tone map"])
def test_a_clip_that_opens_on_black_gets_what_its_picture_does(step):
    hdr = Frame(clear_sky(), Equirect(512, 256), Encoding.LINEAR)
    clip = [hdr.map_planes(torch.zeros_like), hdr, hdr]

    result = step.fit(clip, Report())(hdr)

    torch.testing.assert_close(result.pixels, applied(step, hdr)[0].pixels)
