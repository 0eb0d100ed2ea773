"""Turns, HDR, lenses and paths, with no ComfyUI."""

import io
import math
import random

import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.filters.colour import from_logc3, has_highlights, hdr_to_display
from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.geometry.interpolation import sample_flat
from omnipano.sphere_core.geometry.paths import smooth_path
from omnipano.sphere_core.metrics import ws_psnr
from omnipano.sphere_core.steps.tone_map import ToneMap
from support.files import v360
from support.frames import applied, reprojection
from support.lenses import flawed_pair
from support.sphere import camera_rays, cap, erp_rays, psnr, turned, waves


def detail(picture):
    return float(
        (picture.diff(n=2, dim=-1)[..., 1:-1, :] + picture.diff(n=2, dim=-2)[..., 1:-1])
        .abs()
        .mean()
    )


def test_a_turn_keeps_as_much_detail_as_ffmpeg_s_lanczos_and_a_sun_no_ring(hotel):
    sky = torch.full((1, 3, 128, 256), 0.2)
    sky[..., 40:42, 100:102] = 5000
    turn, plain = (reprojection(pitch=7, roll=3, filter=name) for name in ("sharp", "nearest"))

    ours = (255 * turn(hotel)[0]).round() / 255  # as ffmpeg's is

    assert detail(ours) >= detail(v360(hotel, "e:e:pitch=7:roll=3:interp=lanczos"))
    truth, given = (
        waves(turned(erp_rays(256), **aim), 30) for aim in ({"pitch": 7, "roll": 3}, {})
    )
    assert psnr(turn(given)[0], truth) > 44 > psnr(plain(given)[0], truth)
    assert (
        reprojection(yaw=0.3, pitch=7)(torch.cat([sky, 0 * sky[:, :1]], 1))[0][:, :3].min() > 0.199
    )


def test_the_equi_angular_cube_is_ffmpeg_s():
    sphere = waves(erp_rays(768))
    theirs = v360(sphere, "e:eac:w=600:h=338")

    ours = reprojection(target="equi-angular-cube", width=600, height=338)(sphere)[0]
    back = reprojection("equi-angular-cube", width=768)(theirs)[0]

    assert psnr(ours, theirs) > 38 and ws_psnr(back, sphere) > 38


def test_flawed_lenses_stitch_almost_as_well_as_ideal_ones(hotel):
    flawed, ideal = flawed_pair(hotel, 640), flawed_pair(hotel, 640, 0, 0, 0, 0, fov=190)
    stitch = reprojection("dual-fisheye", width=1024)

    found, plain = stitch(flawed)[0], stitch(ideal)[0]

    band = (erp_rays(1024)[..., 2].abs() < 0.1).expand_as(hotel)
    assert ws_psnr(found, hotel) > 32 and abs(float((found - hotel)[band].mean())) < 0.005
    assert ws_psnr(plain, hotel) > 36


def test_logc3_gives_arri_s_middle_grey_black_and_peak():
    light = from_logc3(torch.tensor([0.391007, 0.092809, 1.0]))

    assert light.tolist() == pytest.approx([0.18, 0, 55.08], abs=0.01)


def test_tone_mapping_shows_a_window_and_its_room_with_no_halo_at_any_exposure():
    window = cap(256, 0, 0, 25)
    light = torch.where(window, 6.0, 0.3).expand(1, 3, -1, -1)

    frames = (Frame(hdr_to_display(light * k), Equirect(256, 128), Encoding.HDR) for k in (4, 1))
    shown, dimmer = (applied(ToneMap(), frame)[0].pixels for frame in frames)

    wall = shown[..., ~cap(256, 0, 0, 28)[0, 0]]
    assert wall.min() > 0.4 and wall.max() - wall.min() < 0.04 and 0.8 < shown.max() < 0.999
    torch.testing.assert_close(dimmer, shown, atol=1e-3, rtol=0)
    assert has_highlights(light) and not has_highlights(torch.where(cap(256, 0, 0, 1), 3.0, 0.5))


def test_a_gain_map_multiplies_the_light_as_the_standard_says(tmp_path):
    def jpeg(grey, xmp=b""):
        Image.new("L", (32, 16), grey).save(file := io.BytesIO(), "JPEG", xmp=xmp)
        return file.getvalue()

    tags = b'hdrgm:GainMapMax="4" hdrgm:GainMapMin="1" hdrgm:OffsetSDR="0" hdrgm:OffsetHDR="0"'
    packet = (
        b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf'
        b'-syntax-ns#"><rdf:Description xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" %b/>'
        b"</rdf:RDF></x:xmpmeta>" % tags
    )
    (tmp_path / "ultra.jpg").write_bytes(jpeg(128) + jpeg(170, packet))
    (tmp_path / "plain.jpg").write_bytes(jpeg(128))

    picture = read_picture(tmp_path / "ultra.jpg", gain_map=True)

    assert picture.encoding.is_light and float(picture.pixels.mean()) == pytest.approx(
        0.2159 * 8, rel=0.01
    )
    with pytest.raises(ValueError, match="no Ultra HDR gain map"):
        read_picture(tmp_path / "plain.jpg", gain_map=True)


@pytest.mark.parametrize("loop", [False, True])
def test_a_path_meets_each_key_and_never_jolts(loop):
    keys = [Perspective(8, 8, 90 - k, yaw=120 * k, pitch=20 * (k % 2)) for k in range(3)]

    path = np.array([(c.yaw, c.pitch, c.fov) for c in smooth_path(keys, 600, loop)])

    for key in keys:
        assert np.abs(path - (key.yaw, key.pitch, key.fov)).max(1).min() < 0.5
    steps = np.diff(path, axis=0)
    assert np.abs(np.diff(steps, axis=0)).max() < 0.02 and path[:, 1].max() <= 20
    assert np.abs(steps[0] - steps[-1]).max() < 0.02 and (steps[0, 0] > 0.3) == loop


@pytest.mark.parametrize("seed", range(12))
def test_a_window_of_bytes_gives_what_the_whole_padded_panorama_does(seed):
    draw, sphere = random.Random(seed).uniform, Equirect(128, 64)
    camera = Perspective(
        24, 20, draw(5, 60), yaw=180 * (seed % 2) + draw(-9, 9), pitch=draw(-90, 90)
    )
    noise = torch.randint(256, (2, 3, 64, 128), generator=torch.Generator().manual_seed(seed))
    x, y, z = camera_rays(24, 20, camera.fov, camera.yaw, camera.pitch).float().unbind(-1)
    u, v = (
        torch.atan2(x, z) / math.pi * 128 / 132,
        torch.atan2(y, x.hypot(z)) / (-math.pi / 2) * 64 / 68,
    )

    seen = resample(noise.byte(), sphere, camera, "sharp")

    expected = torch.cat(
        [sample_flat(sphere.pad(n[None].float(), 2), u, v, "bicubic") for n in noise]
    )
    assert seen.dtype == torch.uint8 and (seen - expected.clamp(0, 255)).abs().max() < 0.6
