import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.cli import main
from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.files.writing import write_picture
from support.files import CREDIT, POSE, as_from_a_camera, crop_tags, exiftool, ffmpeg_floats, tag
from support.frames import frame_of
from support.graphs import pixels
from support.kinds import CLASSES
from support.paths import EXAMPLES
from support.sphere import (
    camera_rays,
    cap,
    cross_rays,
    cylinder_rays,
    energy,
    erp_rays,
    face_rays,
    fisheye_rays,
    turned,
    waves,
)
from support.tripods import paving, photograph

PICTURE = waves(erp_rays(512))
KEEP = "--keep-location"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_picture(tmp_path / "in.png", frame_of(PICTURE))


def convert(line):
    return main(["convert", *shlex.split(line)])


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
    write_picture(tmp_path / "x.png", frame_of(cross.nan_to_num(), cross[:, :1].isnan().float()))

    assert convert("x.png out.png --from cube-cross") == 0

    assert Image.open("out.png").mode == "RGB" and close("out.png", PICTURE)


def test_light_stays_linear_and_unclipped_between_float_formats(tmp_path):
    write_picture(tmp_path / "in.exr", frame_of(PICTURE * 60 - 20, bits=32, linear=True))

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
    write_picture(tmp_path / "pair.png", frame_of(torch.cat([1 - PICTURE, PICTURE], 2)))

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
        ("in.png a.png --expand-hdr", "Write an exr"),
        ("in.png a.exr --sun -30 20", "are for --expand-hdr"),
        ("in.png a.png --exposure 1", "option of --balance"),
        (". . ", "are the same"),
        ("in.png a.png --to perspective --fov 200", "between 0 and 180"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(tmp_path, capsys, line, message):
    assert convert(line) == 1

    assert message in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.png"]


@pytest.fixture
def photo(tmp_path):
    assert convert("in.png photo.jpg") == 0
    return as_from_a_camera(tmp_path / "photo.jpg")


@pytest.mark.parametrize("line", ["a.jpg", "a.png", "a.webp", "a.tif"])
def test_what_a_photograph_knew_goes_with_it_but_not_its_thumbnail(photo, line):
    assert convert(f"photo.jpg {line} {KEEP}") == convert(f"{line} again.jpg {KEEP}") == 0

    place = {"GPSLatitude": 48.5, "GPSLongitude": -2.25, "City": "Brest"}
    expected = {**CREDIT, **POSE, **place, "Rights": "Ask me", "Credit": "Agency"}
    for found in map(exiftool, (line, "again.jpg")):
        assert {name: found.get(name) for name in expected} == expected
        assert not {"ThumbnailImage", "SerialNumber", "Warning"} & found.keys()


@pytest.mark.parametrize("name", ["a.exr", "a.hdr"])
def test_a_float_format_carries_it_too(photo, name):
    assert convert(f"photo.jpg {name} {KEEP}") == convert(f"{name} again.jpg {KEEP}") == 0

    expected = {**CREDIT, **POSE, "GPSLatitude": 48.5, "GPSLongitude": -2.25}
    expected["Creator"], _ = expected.pop("Artist"), expected.pop("Copyright")
    found = exiftool("again.jpg")
    assert {name: found.get(name) for name in expected} == expected


def test_a_workflow_that_stands_in_the_camera_s_tags_is_not_passed_on(tmp_path):
    exif = Image.Exif()
    exif.update({0x010F: 'workflow:{"secret": 1}', 0x0110: 'prompt:{"secret": 2}'})
    Image.open("in.png").save("old.jpg", exif=exif)

    assert convert("old.jpg new.jpg") == 0

    assert b"secret" not in (tmp_path / "new.jpg").read_bytes()


def test_turning_the_sphere_turns_the_heading_and_keeps_the_view_on_the_same_thing(photo):
    assert (
        convert("photo.jpg right.jpg --yaw 90")
        == convert("photo.jpg up.jpg --yaw 27 --pitch 30")
        == 0
    )

    assert [exiftool("right.jpg")[name] for name in POSE] == [213, 150, 10]
    assert [exiftool("up.jpg")[name] for name in POSE] == [150, 150, -20]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on a file's size")
@pytest.mark.slow
def test_a_write_that_falls_short_leaves_nothing(tmp_path):
    program = """
import resource, sys
from pathlib import Path
from omnipano.cli import main
singles = [[f"a.{kind}"] for kind in "jpg png webp tif exr hdr".split()]
for words in [*singles, ["a.png", "--to", "cube-faces"]]:
    main(["convert", "noise.png", f"whole/{words[0]}", *words[1:]])
    size = max(path.stat().st_size for path in Path("whole").iterdir())
    for short in (1, 3000):
        resource.setrlimit(resource.RLIMIT_FSIZE, (size - short, -1))
        assert main(["convert", "noise.png", f"cut/{words[0]}", *words[1:]]) == 1, words
    resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    for path in Path("whole").iterdir():
        path.unlink()
"""
    grain = torch.rand(1, 3, 256, 512, generator=torch.Generator().manual_seed(0))
    write_picture(tmp_path / "noise.png", frame_of(grain * (torch.arange(256) > 200)[:, None]))

    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)

    assert result.returncode == 0, result.stderr
    assert result.stderr.count("couldn't be written whole") == 14
    assert list((tmp_path / "cut").iterdir()) == []


@pytest.mark.parametrize(
    ("names", "turns"),
    [
        (["front", "left", "back", "right", "up", "down"], (0, 0)),  # Unity
        (["zpos", "xpos", "zneg", "xneg", "ypos", "yneg"], (0, 0)),
        (["ft", "lf", "bk", "rt", "up", "dn"], (1, 3)),
        (["front", "right", "back", "left", "top", "bottom"], (2, 2)),
    ],
)
def test_faces_are_read_so_that_their_edges_meet(tmp_path, names, turns):
    *faces, _ = face_rays(128)
    for name, rays, turn in zip(
        names, [*faces, face_rays(96)[5]], (0, 0, 0, 0, *turns), strict=True
    ):
        write_picture(tmp_path / f"Sky_{name}.png", frame_of(waves(rays).rot90(turn, (2, 3))))

    assert convert(f"Sky_{names[3]}.png out.png --from cube-faces") == 0

    assert (pixels("out.png") - PICTURE).abs().mean() < 0.003


def test_faces_are_named_for_unity():
    assert convert("in.png sky.png --to cube-faces --faces unity") == 0

    assert close("sky_left.png", waves(face_rays(128)[1]))


def test_an_upright_cross_and_a_theta_s_video_frame_are_read(tmp_path):
    flat, lens = waves(cross_rays(128)).nan_to_num(), fisheye_rays(320, 320, 190)
    foot = torch.nn.functional.pad(flat[..., 128:256, 384:].flip(2, 3), [128, 128])
    write_picture(tmp_path / "x.png", frame_of(torch.cat([flat[..., :384], foot], 2)))
    circles = [waves(lens).rot90(1, (2, 3)), waves(turned(lens, yaw=180)).rot90(-1, (2, 3))]
    frame = torch.nn.functional.pad(torch.cat(circles, 3).nan_to_num(), [0, 0, 0, 40])
    write_picture(tmp_path / "frame.png", frame_of(frame))

    assert convert("x.png a.png --from cube-cross") == 0
    assert convert("frame.png b.png --from dual-fisheye --size 512x256") == 0

    assert close("a.png", PICTURE) and close("b.png", PICTURE)


def test_a_cylinder_goes_out_tagged_and_comes_back_to_its_place():
    assert convert("in.png sweep.png --to cylindrical --fov 200 --size 400x150") == 0
    assert convert("sweep.png back.png --size 512x256") == 0

    assert close("sweep.png", waves(cylinder_rays(400, 150, 200)))
    colour, alpha = pixels("back.png").split(3, 1)
    assert (alpha == 1).sum() > 20_000 and ((colour - PICTURE) * (alpha == 1)).abs().max() < 0.02


def test_two_circles_are_not_taken_for_a_sphere_unless_the_user_says_so(tmp_path, capsys):
    assert convert("in.png circles.jpg --to dual-fisheye") == 0
    (tmp_path / "circles.jpg").rename("circles.insp")

    assert convert("circles.insp a.jpg") == 1
    assert "Read it as dual-fisheye" in capsys.readouterr().err
    assert convert("circles.insp a.jpg --from equirect") == 0


@pytest.mark.parametrize("filter", ["smooth", "sharp"])
@pytest.mark.parametrize(
    "options",
    [
        "--yaw 3.3 --pitch 20",
        "--roll 45",
        "--to cube-strip --yaw 11",
        "--size 300x150",
        "--size 1400x700",
    ],
)
@pytest.mark.slow
def test_a_sun_keeps_its_energy_and_gets_no_dark_ring(tmp_path, filter, options):
    shutil.copy(EXAMPLES / "sunset.exr", tmp_path)
    point = torch.full((1, 3, 512, 1024), 0.5)
    point[..., 200, 600] = 50_000
    write_picture(tmp_path / "point.exr", frame_of(point, bits=32, linear=True))

    for name in ("sunset", "point"):
        assert convert(f"{name}.exr {name}_out.exr {options} --filter {filter}") == 0

        before, after = (read_picture(tmp_path / f"{name}{n}.exr").pixels for n in ("", "_out"))
        assert energy(after) / energy(before) == pytest.approx(1, abs=0.04)
    assert after.min() > 0.4


@pytest.mark.parametrize(("degrees", "healed"), [(10, True), (40, False)])
def test_a_missing_nadir_is_healed_only_if_the_picture_reaches_its_rim(capsys, degrees, healed):
    room = Image.open(EXAMPLES / "hotel_room.jpg").convert("RGBA")
    room.paste((0, 0, 0, 0), (0, 512 - 512 * degrees // 180, 1024, 512))
    room.save("part.png")

    assert convert("part.png out.png --heal-nadir 15") == 0

    holes = read_picture(Path("out.png")).missing
    assert holes is None if healed else torch.equal(holes, read_picture(Path("part.png")).missing)
    assert ("Not healed" in capsys.readouterr().err) != healed


def test_an_hdr_is_tone_mapped_into_a_jpeg_unless_it_is_to_be_clipped(capsys):
    sunset = EXAMPLES / "sunset.exr"
    assert convert(f"{sunset} a.jpg") == 0 and "tone-mapped" in capsys.readouterr().err
    assert convert(f"{sunset} b.jpg --clip") == convert("b.jpg c.exr --expand-hdr --half") == 0

    white = [float((pixels(name) > 0.99).float().mean()) for name in ("a.jpg", "b.jpg")]
    assert white[0] < 0.01 < 0.1 < white[1] and read_picture(Path("c.exr")).pixels.max() > 1.5


@pytest.mark.parametrize("suffix", ["jpg", "hdr"])
def test_8_bits_that_gain_missing_parts_keep_their_colours_in_a_format_with_no_alpha(suffix):
    Image.new("RGB", (256, 128), (188, 188, 188)).save("grey.jpg")

    assert convert(f"grey.jpg circle.{suffix} --to fisheye --size 64x64") == 0

    grey = read_picture(Path(f"circle.{suffix}")).display_values()[0, 0]
    assert grey[32, 32] == pytest.approx(188 / 255, abs=0.01) and grey[0, 0] < 0.01


def test_black_bands_are_no_circles_but_a_squeezed_pair_is_refused(hotel, capsys):
    small = hotel[..., ::4, ::4]
    rows = torch.linspace(-1, 1, small.shape[-2])[:, None].abs()
    for band in (0.5, 0.6, 0.7, 0.8):
        write_picture(Path(f"{band}.png"), frame_of(small * (rows < band)))
        assert convert(f"{band}.png out{band}.png") == 0
    write_picture(Path("pair.png"), frame_of(torch.cat([small, small], -2)[..., ::2, :]))

    assert convert("pair.png out.png") == 1 and "Scale it to a square" in capsys.readouterr().err


def test_a_pair_that_is_turned_upside_down_swaps_its_eyes():
    write_picture(Path("pair.png"), frame_of(torch.cat([PICTURE, 1 - PICTURE], -2)))

    assert convert("pair.png out.png --eye 'top and bottom' --roll 180") == 0

    assert close("out.png", torch.cat([1 - PICTURE, PICTURE], -2).flip(-2, -1).roll(256, -2))


def test_a_pair_s_cube_faces_are_read_again(hotel):
    left = hotel[..., ::4, ::4]
    pair = torch.cat([left, left.roll(1, -1) * 0.9], -2)
    write_picture(Path("pair.png"), frame_of(pair))
    assert convert("pair.png sky.png --eye 'top and bottom' --to cube-faces") == 0

    assert convert("sky_up.png out.png --from cube-faces --size 256x128") == 0

    assert (pixels("out.png") - pair).abs().mean() < 0.02
    assert exiftool("out.png")["StereoMode"] == "top-bottom"


def test_labels_stay_exact_in_a_webp_and_a_jpeg_says_that_they_do_not(capsys):
    classes = (2 * erp_rays(256)[..., 1] + 2).long()
    labels = torch.tensor(CLASSES, dtype=torch.uint8)[classes].numpy()
    Image.fromarray(labels).save("labels.png")

    assert convert("labels.png out.webp") == convert("labels.png out.jpg") == 0

    assert np.array_equal(Image.open("out.webp"), labels)
    assert "A JPEG mixes the labels" in capsys.readouterr().err


def test_auto_finds_the_tripod_of_a_posed_picture_and_heals_a_mask_with_it(capsys):
    photo, stain = photograph(512)[0], cap(512, 0, -50, 4)
    write_picture(Path("photo.png"), frame_of(photo * ~stain))
    write_picture(Path("stain.png"), frame_of(cap(512, 0, -50, 6).float().expand(1, 3, -1, -1)))
    tag(Path("photo.png"), ProjectionType="equirectangular", PosePitchDegrees=25)

    assert convert("photo.png out.png --heal-nadir auto --heal stain.png") == 0

    assert pixels(Path("out.png")).min() > 0.75 * paving(erp_rays(512)).min()
    assert "The support reaches" in capsys.readouterr().err


def test_level_finds_the_tilt_under_a_given_yaw(hotel):
    write_picture(Path("room.png"), frame_of(hotel))
    convert("room.png tilted.png --pitch 12")

    assert convert("tilted.png out.png --level --yaw 90") == 0

    assert (pixels(Path("out.png")) - hotel.roll(256, -1)).abs().mean() < 0.02
