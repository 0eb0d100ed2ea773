"""Which grey files are depth, and that depth keeps its numbers."""

import numpy as np
import OpenEXR
import pytest
import torch
from PIL import Image

from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.files.writing import write_picture
from omnipano.sphere_core.frames.frame import Encoding
from support.files import (
    add_png_chunk,
    adobe_rgb_profile,
    grey_profile,
    plain_tiff,
    store,
    write_tags,
)

METRES = np.random.default_rng(0).uniform(0.2, 40, (8, 16)).astype(np.float32)
MILLIMETRES = (METRES * 500).astype(np.uint16)
HALVES = np.full((8, 16), 0.5, np.float32)
ACES = {"colorInteropID": "lin_ap0_scene"}


def exr(path, channels, header=None):
    OpenEXR.File(dict(header or {}), dict(channels)).write(str(path))
    return path


def assert_is_depth(frame, numbers):
    assert frame.encoding is Encoding.DISTANCE
    assert torch.equal(frame.pixels, torch.from_numpy(numbers).expand(1, 3, 8, 16))


@pytest.mark.parametrize("channel", ["Z", "Y", "R", "depth.V"])
def test_an_exr_of_one_channel_is_depth(tmp_path, channel):
    assert_is_depth(read_picture(exr(tmp_path / "a.exr", {channel: METRES})), METRES)


@pytest.mark.parametrize(
    "channels",
    [
        {"ViewLayer.Depth.Z": METRES},
        {"ViewLayer.Depth.Z": METRES, "ViewLayer.Mist.Z": HALVES},
        {"ViewLayer.Depth.Z": METRES, **{f"ViewLayer.Normal.{axis}": HALVES for axis in "XYZ"}},
        {**{f"Depth.{channel}": METRES for channel in "RGB"}, "Depth.A": HALVES},
        {"Z": METRES, "A": HALVES},
    ],
)
def test_a_renderer_s_depth_layer_is_depth_whatever_the_file_s_colour_space(tmp_path, channels):
    assert_is_depth(read_picture(exr(tmp_path / "a.exr", channels, ACES)), METRES)


def test_an_exr_with_colour_and_depth_gives_its_colour(tmp_path):
    channels = {"R": HALVES, "G": HALVES * 2, "B": HALVES * 3, "Z": METRES}

    frame = read_picture(exr(tmp_path / "a.exr", channels))

    assert frame.encoding is Encoding.LINEAR and frame.pixels[0, :, 0, 0].tolist() == [0.5, 1, 1.5]


@pytest.mark.parametrize("header", [ACES, {"cameraMake": "RICOH"}])
def test_a_grey_exr_with_a_colour_space_or_a_camera_is_light(tmp_path, header):
    frame = read_picture(exr(tmp_path / "a.exr", {"Y": METRES}, header))

    assert frame.encoding is Encoding.LINEAR


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bit_grey_is_depth(tmp_path, name):
    Image.fromarray(MILLIMETRES).save(tmp_path / name)

    assert_is_depth(read_picture(tmp_path / name), MILLIMETRES / np.float32(65535))


@pytest.mark.parametrize("kind", ["i2", "i4"])
def test_signed_depth_is_written_with_the_same_numbers(tmp_path, kind):
    path = plain_tiff(tmp_path / "a.tif", MILLIMETRES.astype(kind)[..., None])

    write_picture(tmp_path / "a.png", read_picture(path))

    assert np.array_equal(Image.open(tmp_path / "a.png"), MILLIMETRES)


def test_heights_below_zero_are_kept_as_floats(tmp_path):
    heights = MILLIMETRES.astype(np.int16) - 5000

    frame = read_picture(plain_tiff(tmp_path / "a.tif", heights[..., None]))

    assert_is_depth(frame, heights.astype(np.float32))
    assert frame.metadata.bits == 32


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_a_sixteen_bit_grey_photograph_is_colour(tmp_path, name):
    profiled, shot = tmp_path / f"profiled_{name}", tmp_path / f"shot_{name}"
    Image.fromarray(MILLIMETRES).save(profiled, icc_profile=grey_profile(2.2))
    Image.fromarray(MILLIMETRES).save(shot)
    write_tags(shot, "-EXIF:Make=Leica")

    assert read_picture(profiled).encoding is read_picture(shot).encoding is Encoding.DISPLAY


@pytest.mark.parametrize("chunk", [(b"sRGB", b"\0"), (b"cICP", bytes([1, 13, 0, 1]))])
def test_a_grey_png_that_declares_srgb_is_colour(tmp_path, chunk):
    Image.fromarray(MILLIMETRES).save(tmp_path / "a.png")
    add_png_chunk(tmp_path / "a.png", *chunk)

    assert read_picture(tmp_path / "a.png").encoding is Encoding.DISPLAY


@pytest.mark.parametrize("name", ["b.png", "b.tif", "b.exr"])
def test_our_own_depth_stays_depth_with_a_camera_s_tags(tmp_path, name):
    Image.fromarray(MILLIMETRES).save(tmp_path / "a.png")
    write_tags(tmp_path / "a.png", "-EXIF:Make=Leica")

    write_picture(tmp_path / name, read_picture(tmp_path / "a.png", holds="depth"))

    assert_is_depth(read_picture(tmp_path / name), MILLIMETRES / np.float32(65535))


@pytest.mark.parametrize("name", ["uint8.png", "uint16.png", "uint16.tif"])
def test_labels_keep_their_colours_whatever_their_profile(tmp_path, name):
    path, profile = tmp_path / name, np.frombuffer(adobe_rgb_profile(), "u1")
    colour = (torch.tensor([120, 160, 90]) / 255)[None, :, None, None].expand(1, 3, 8, 16)
    store(path, colour, path.stem, ICCProfile=(f"uint8[{len(profile)}]", profile))

    assert torch.equal(read_picture(path, holds="labels").pixels, colour)
