import struct
import zlib

import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.sphere_core.files.atomic import atomic_write
from omnipano.sphere_core.files.images import read_image
from omnipano.sphere_core.files.writing import write_image

PIXELS = np.random.default_rng(0).integers(0, 256, (8, 16, 3), dtype=np.uint8)
EXPECTED = torch.from_numpy(PIXELS).permute(2, 0, 1)[None] / 255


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

    assert torch.equal(colour, EXPECTED)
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
    with pytest.raises(OSError, match="full"), atomic_write(tmp_path / "new.png") as temporary:
        temporary.write_text("half")
        raise OSError("disk full")
    with pytest.raises(ValueError, match="NaN"):
        write_image(tmp_path / "nan.png", EXPECTED[0] * torch.nan)

    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"mine.png": "mine"}
