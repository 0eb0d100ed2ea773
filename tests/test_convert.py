import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.cli import main
from omnipano.sphere_core.files.picture import Picture
from omnipano.sphere_core.files.writing import write_picture
from support.files import crop_tags, exiftool, ffmpeg_floats, tag
from support.graphs import pixels
from support.sphere import camera_rays, cross_rays, erp_rays, face_rays, waves

PICTURE = waves(erp_rays(512))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_picture(tmp_path / "in.png", Picture(PICTURE))


def convert(line):
    return main(["convert", *line.split()])


def close(path, expected):
    return (pixels(path)[:, :3] - expected).abs().max() < 0.012


def test_a_view_goes_out_and_the_same_angles_put_it_back(capsys):
    aim = "--yaw -150 --pitch 55 --fov 75"
    assert convert(f"in.png view.png --to perspective --size 200x150 {aim}") == 0
    assert convert(f"view.png back.png --from perspective --size 512x256 {aim}") == 0

    assert capsys.readouterr().out.split() == ["view.png", "back.png"]
    assert close("view.png", waves(camera_rays(200, 150, 75, -150, 55)))
    assert "ProjectionType" not in exiftool("view.png")
    colour, alpha = pixels("back.png").split(3, 1)
    assert (alpha == 1).sum() > 10_000 and ((colour - PICTURE) * (alpha == 1)).abs().max() < 0.012


def test_six_faces_are_written_by_name_and_found_by_any_naming(tmp_path):
    assert convert("in.png sky.png --to cube-faces") == 0

    names = zip(
        ["front", "right", "back", "left", "up", "down"],
        ["PZ", "PX", "NZ", "NX", "PY", "NY"],
        strict=True,
    )
    for (word, axis), rays in zip(names, face_rays(128), strict=True):
        assert close(f"sky_{word}.png", waves(rays))
        (tmp_path / f"sky_{word}.png").rename(f"{axis}.png")
    assert convert("NY.png back.png --from cube-faces") == 0
    assert close("back.png", PICTURE)
    assert exiftool("back.png")["ProjectionType"] == "equirectangular"


def test_a_cross_s_empty_cells_are_no_part_of_the_picture(tmp_path):
    cross = waves(cross_rays(128))
    write_picture(tmp_path / "x.png", Picture(cross.nan_to_num(), cross[:, :1].isnan().float()))

    assert convert("x.png out.png --from cube-cross") == 0

    assert Image.open("out.png").mode == "RGB" and close("out.png", PICTURE)


def test_light_stays_linear_and_unclipped_between_float_formats(tmp_path):
    write_picture(tmp_path / "in.exr", Picture(PICTURE * 60 - 20, bits=32, linear=True))

    assert convert("in.exr out.exr --yaw 90") == convert("in.png light.exr") == 0

    assert (
        np.abs(ffmpeg_floats("out.exr") - (PICTURE * 60 - 20).roll(-128, -1).numpy()).max() < 0.01
    )
    assert np.abs(ffmpeg_floats("light.exr") - PICTURE.numpy() ** 2.2).max() < 0.012


def test_turning_keeps_north_and_a_band_says_where_it_lies():
    tag("in.png", PoseHeadingDegrees=350, **crop_tags(512, 0, 0, 512, 256))

    assert convert("in.png band.jpg --to equirect-partial --size 256x64 --yaw 30 --pitch 45") == 0

    expected = {"PoseHeadingDegrees": 20, **crop_tags(512, 128, 32, 256, 64)}
    assert exiftool("band.jpg").items() >= expected.items()


def test_one_eye_comes_out_exactly(tmp_path):
    write_picture(tmp_path / "pair.png", Picture(torch.cat([1 - PICTURE, PICTURE], 2)))

    assert convert("pair.png eye.png --eye bottom") == 0

    assert torch.equal(pixels("eye.png"), pixels("in.png"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("in.png in.png", "already exists"),
        ("in.png a.gif", "names no picture format"),
        ("none.png a.png", "doesn't exist"),
        ("in.png a.webp --size 16384x8192", "at most 16383 pixels"),
        ("in.png a.png --size 20000x10000", "limit of 16384x8192"),
        ("in.png a.png --from cube-faces", "names no face"),
        ("in.png a.png --from cube-cross", "shape of equirect"),
        ("in.png a.png --to perspective --fov 200", "between 0 and 180"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(tmp_path, capsys, line, message):
    assert convert(line) == 1

    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.png"]
