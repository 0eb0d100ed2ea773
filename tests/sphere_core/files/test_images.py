import base64
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import av
import numpy as np
import PIL
import pytest
import torch
from packaging.version import Version
from PIL import Image, PngImagePlugin

from omnipano.sphere_core.files.atomic import write_files
from omnipano.sphere_core.files.reading import read_image, read_picture
from omnipano.sphere_core.files.writing import write_image
from support.files import add_png_chunk, grey_profile, write_tags

PIXELS = np.random.default_rng(0).integers(0, 256, (8, 16, 3), dtype=np.uint8)
PIXELS[0, 0] = 0, 200, 200
EXPECTED = torch.from_numpy(PIXELS).permute(2, 0, 1)[None] / 255
# 16x8 pixels of (120, 160, 90), by libavif. Older Pillows can't write one.
GREEN_AVIF = (
    "AAAAIGZ0eXBhdmlmAAAAAGF2aWZtaWYxbWlhZk1BMUIAAADrbWV0YQAAAAAAAAAhaGRscgAAAAAAAAAAcGljdAAAAAAA"
    "AAAAAAAAAAAAAAAOcGl0bQAAAAAAAQAAAB5pbG9jAAAAAEQAAAEAAQAAAAEAAAETAAAAHwAAAChpaW5mAAAAAAABAAAA"
    "GmluZmUCAAAAAAEAAGF2MDFDb2xvcgAAAABqaXBycAAAAEtpcGNvAAAAFGlzcGUAAAAAAAAAEAAAAAgAAAAQcGl4aQAA"
    "AAADCAgIAAAADGF2MUOBAAwAAAAAE2NvbHJuY2x4AAEADQAGgAAAABdpcG1hAAAAAAAAAAEAAQQBAoMEAAAAJ21kYXQS"
    "AAoIGAy/sEBDQaEyERAAAM2vSzqAuSlGHdMUVjHo"
)
# 2x2 pixels whose samples rise from 0 by 20, by libjpeg-turbo.
LOSSLESS_JPEG = (
    "/9j/7gAOQWRvYmUAZAAAAAAA/8MAEQgAAgACA1IRAEcRAEIRAP/EABYAAQEBAAAAAAAAAAAAAAAAAAYHCP/aAAwDUgBH"
    "AEIAAQAAz/E5O8ePLxeLw8ePP//Z"
)


@pytest.mark.parametrize("name", ["plain.png", "Ünï 全景.TIF"])
def test_a_written_picture_is_what_pillow_reads(tmp_path, name):
    write_image(tmp_path / name, EXPECTED[0])

    assert np.array_equal(Image.open(tmp_path / name), PIXELS)
    assert torch.equal(read_image(tmp_path / name)[0], EXPECTED)


def test_a_picture_stored_sideways_is_read_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(PIXELS)).save(tmp_path / "a.png", exif=exif)

    assert torch.equal(read_image(tmp_path / "a.png")[0], EXPECTED)


def test_transparency_becomes_the_mask(tmp_path):
    Image.fromarray(np.dstack([PIXELS, PIXELS[..., 0]])).save(tmp_path / "a.png")

    colour, mask = read_image(tmp_path / "a.png")

    assert torch.equal(colour, EXPECTED * (EXPECTED[:, :1] > 0)) and EXPECTED[:, 0].min() == 0
    torch.testing.assert_close(mask, 1 - EXPECTED[:, :1])


def test_sixteen_bit_grey_keeps_its_range(tmp_path):
    Image.fromarray(np.array([[0, 1000, 65535]], np.uint16)).save(tmp_path / "depth.png")

    assert read_image(tmp_path / "depth.png")[0][0, 1, 0].tolist() == pytest.approx(
        [0, 1000 / 65535, 1]
    )


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
def test_a_cut_off_picture_is_named(tmp_path, suffix):
    path = tmp_path / f"cut{suffix}"
    Image.fromarray(PIXELS.repeat(20, 0)).save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])

    with pytest.raises(ValueError, match=rf"cut{suffix} is cut off"):
        read_image(path)


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
@pytest.mark.parametrize("width", [16386, 60000])
def test_an_oversized_picture_is_refused_from_its_header(tmp_path, width):
    path = tmp_path / "huge.png"
    Image.new("RGB", (2, 1)).save(path)
    header = b"IHDR" + struct.pack(">IIBBBBB", width, width // 2, 8, 2, 0, 0, 0)
    data = path.read_bytes()
    path.write_bytes(data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:])

    with pytest.raises(ValueError, match="limit of 16384x8192"):
        read_image(path)


def test_a_write_never_replaces_a_file_or_leaves_a_part(tmp_path):
    (tmp_path / "mine.png").write_text("mine")

    with pytest.raises(FileExistsError):
        write_image(tmp_path / "mine.png", EXPECTED[0])
    with pytest.raises(FileExistsError):
        write_files(dict.fromkeys([tmp_path / "first.png", tmp_path / "mine.png"], Path.touch))
    with pytest.raises(ValueError, match="NaN"):
        write_image(tmp_path / "nan.png", EXPECTED[0] * torch.nan)

    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"mine.png": "mine"}


def test_what_a_killed_write_left_goes_with_the_next_one(tmp_path):
    program = (
        "import os, sys, pathlib; from omnipano.sphere_core.files.atomic import write_files\n"
        "write_files({pathlib.Path(sys.argv[1]): lambda file: os._exit(9)})"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path / "a.png"], check=False)
    assert [path.suffix for path in tmp_path.iterdir()] == [".part"]

    write_image(tmp_path / "a.png", EXPECTED[0])

    assert [path.name for path in tmp_path.iterdir()] == ["a.png"]


def srgb(light):
    return 1.055 * light ** (1 / 2.4) - 0.055


@pytest.mark.parametrize("level", [np.uint8(128), np.uint16(128 * 257)])
@pytest.mark.parametrize("gamma", [1, 1.8])
def test_a_grey_png_is_read_through_its_profile_or_its_gamma(tmp_path, level, gamma):
    picture, chunks = Image.fromarray(np.full((4, 8), level)), PngImagePlugin.PngInfo()
    chunks.add(b"gAMA", struct.pack(">I", round(100_000 / gamma)))
    picture.save(tmp_path / "profile.png", icc_profile=grey_profile(gamma))
    picture.save(tmp_path / "gamma.png", pnginfo=chunks)

    for path in tmp_path.iterdir():
        assert read_picture(path).pixels.mean() == pytest.approx(
            srgb((128 / 255) ** gamma), abs=0.004
        )
        assert read_picture(path, grey_as_stored=True).pixels.mean() == pytest.approx(128 / 255)


def test_a_camera_s_adobe_rgb_is_known_from_its_exif_alone(tmp_path):
    Image.new("RGB", (16, 8), (120, 160, 90)).save(tmp_path / "a.jpg", quality=100)
    write_tags(tmp_path / "a.jpg", "-ColorSpace#=65535", "-InteropIndex#=R03")

    red, green = (np.array([120, 160]) / 255) ** (563 / 256)
    expected = srgb(1.39836 * red - 0.39836 * green)
    assert read_picture(tmp_path / "a.jpg").pixels[0, 0].mean() == pytest.approx(
        expected, abs=0.008
    )


def test_an_avif_is_read_or_else_names_the_pillow_that_reads_it(tmp_path):
    (tmp_path / "a.avif").write_bytes(base64.b64decode(GREEN_AVIF))

    if Version(PIL.__version__) < Version("11.3"):
        with pytest.raises(ValueError, match=r"a.avif is an AVIF picture.*needs Pillow 11.3"):
            read_picture(tmp_path / "a.avif")
    else:
        colour = read_picture(tmp_path / "a.avif").pixels.mean((0, 2, 3)) * 255
        assert colour.tolist() == pytest.approx([120, 160, 90], abs=2)


def test_a_pq_png_is_named(tmp_path):
    path = tmp_path / "a.png"
    Image.fromarray(PIXELS).save(path)
    add_png_chunk(path, b"cICP", bytes([9, 16, 0, 1]))

    with pytest.raises(ValueError, match=r"HDR \(PQ.*EXR"):
        read_picture(path)


@pytest.mark.parametrize(
    ("codec", "layout", "name"),
    [
        ("ljpeg", "bgr24", "a lossless JPEG"),
        ("ljpeg", "yuvj444p", "a lossless JPEG"),
        ("jpegls", "rgb24", "a JPEG-LS picture"),
    ],
)
def test_a_jpeg_that_pillow_can_t_decode_is_named_by_its_coding(tmp_path, codec, layout, name):
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height, encoder.pix_fmt = 16, 8, layout
    packets = encoder.encode(av.VideoFrame.from_ndarray(PIXELS, "rgb24").reformat(format=layout))
    (tmp_path / "a.jpg").write_bytes(b"".join(map(bytes, packets + encoder.encode())))

    with pytest.raises(ValueError, match=f"a.jpg is {name}, .*export"):
        read_picture(tmp_path / "a.jpg")


def test_a_lossless_rgb_jpeg_is_read_exactly(tmp_path):
    (tmp_path / "a.jpg").write_bytes(base64.b64decode(LOSSLESS_JPEG))

    samples = read_picture(tmp_path / "a.jpg").pixels[0].permute(1, 2, 0) * 255

    assert samples.round().flatten().tolist() == list(range(0, 240, 20))


def test_a_twelve_bit_jpeg_is_named(tmp_path):
    path = tmp_path / "a.jpg"
    Image.fromarray(PIXELS).save(path)
    path.write_bytes(path.read_bytes().replace(b"\xff\xc0\0\x11\x08", b"\xff\xc1\0\x11\x0c"))

    with pytest.raises(ValueError, match=r"a.jpg is a 12-bit JPEG"):
        read_picture(path)


@pytest.mark.parametrize(
    ("start", "cause"),
    [
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "a HEIC picture"),
        (b"\xff\x0a\x08", "a JPEG XL picture"),
        (b"8BPS\0\1", "a Photoshop document"),
        (b"", "empty, damaged or not"),
    ],
)
def test_a_format_that_can_t_be_read_is_named_whatever_its_ending(tmp_path, start, cause):
    (tmp_path / "a.jpg").write_bytes(start)

    with pytest.raises(ValueError, match=f"a.jpg is {cause}.*export"):
        read_picture(tmp_path / "a.jpg")


def test_a_raw_file_s_thumbnail_is_never_taken_for_its_picture(tmp_path):
    Image.fromarray(PIXELS).save(tmp_path / "a.tif", tiffinfo={254: 1, 50706: b"\1\4\0\0"})

    with pytest.raises(ValueError, match=r"raw file.*Develop it"):
        read_picture(tmp_path / "a.tif")
