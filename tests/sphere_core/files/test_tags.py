"""Tags that are easily mangled on their way through a file."""

import numpy as np
import OpenEXR
import pytest
from PIL import Image

from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.files.writing import write_picture
from support.files import exiftool, write_tags

NAMES = {"LensModel": "魚眼 8 mm ƒ/2", "LensMake": "Voigtländer", "Artist": "Zoë"}


@pytest.fixture(scope="module")
def photograph(tmp_path_factory):
    path = tmp_path_factory.mktemp("camera") / "a.jpg"
    Image.new("RGB", (16, 8), "teal").save(path)
    names = (f"-EXIF:{name}={text}" for name, text in NAMES.items())
    write_tags(path, *names, "-GPSAltitude=412.5", "-GPSAltitudeRef#=1")
    return read_picture(path)


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.exr"])
def test_foreign_letters_and_a_place_below_the_sea_survive(tmp_path, photograph, name):
    write_picture(tmp_path / name, photograph)
    write_picture(tmp_path / "again.jpg", read_picture(tmp_path / name))

    tags = exiftool(tmp_path / "again.jpg")

    assert {name: tags[name] for name in NAMES} == NAMES
    assert abs(tags["GPSAltitude"]) == 412.5 and tags["GPSAltitudeRef"] == 1


@pytest.mark.parametrize("metres", [-412.5, 8848.25])
def test_an_exr_s_own_altitude_is_read(tmp_path, metres):
    pixels = np.ones((8, 16, 3), np.float32)
    OpenEXR.File({"altitude": metres}, {"RGB": pixels}).write(str(tmp_path / "a.exr"))

    write_picture(tmp_path / "a.jpg", read_picture(tmp_path / "a.exr"))

    assert exiftool(tmp_path / "a.jpg")["GPSAltitude"] == metres
