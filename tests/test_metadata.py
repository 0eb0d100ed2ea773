"""What `convert` keeps of a file's tags and meaning, and what it says."""

import base64
import io
import struct
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.cli import main
from omnipano.sphere_core.files.reading import read_panorama, read_picture
from omnipano.sphere_core.frames.frame import Encoding
from support.files import crop_tags, exiftool, ffmpeg_floats, tag, write_tags
from support.graphs import pixels
from support.lenses import flawed_pair
from support.paths import EXAMPLES
from support.sphere import cap, erp_rays, face_rays, psnr, turned, waves

PICTURE = waves(erp_rays(512))
SPHERE = {"ProjectionType": "equirectangular"}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, picture, **options):
    samples = (255 * picture[0].permute(1, 2, 0)).round().byte().squeeze(-1).numpy()
    Image.fromarray(samples).save(name, **options)


def convert(line):
    return main(["convert", *line.split()])


def test_only_listed_tags_are_published_and_the_location_only_on_request(capsys):
    save("a.jpg", PICTURE)
    private = [
        "-XMP-dc:Source=C:/Users/ana/a.dng",
        "-XMP:LicenseeName=Client",
        "-XMP:Instructions=Key",
    ]
    place = ["-XMP-dc:Coverage=1 High Street", "-GPSLatitude=48.5", "-XMP:CreatorAddress=2 Lane"]
    write_tags("a.jpg", "-XMP:Creator=Ana", "-XMP:ModelReleaseID=7", *private, *place)

    assert convert("a.jpg usual.jpg") == 0 and "location was left out" in capsys.readouterr().err
    assert convert("a.jpg asked.jpg --keep-location") == 0 and not capsys.readouterr().err

    usual, asked = exiftool("usual.jpg"), exiftool("asked.jpg")
    assert usual["Creator"] == "Ana"
    assert asked.keys() - usual.keys() == {"Coverage", "GPSLatitude", "CreatorAddress"}
    assert not {"Source", "LicenseeName", "Instructions", "ModelReleaseID"} & asked.keys()


@pytest.mark.parametrize(
    ("options", "bearing"), [("", 123), ("--level --roll 4", 123), ("--yaw 250", 13)]
)
@pytest.mark.parametrize("gpano", [{}, SPHERE])
def test_a_compass_bearing_stays_and_turns_with_the_sphere(gpano, options, bearing):
    save("a.jpg", PICTURE)
    write_tags("a.jpg", "-GPSImgDirection=123", "-GPSImgDirectionRef=M")
    tag("a.jpg", UsePanoramaViewer=True, **gpano) if gpano else None

    assert convert(f"a.jpg b.jpg {options}") == 0

    tags = exiftool("b.jpg")
    assert (tags["GPSImgDirection"], tags["PoseHeadingDegrees"]) == (bearing, bearing)
    assert tags["GPSImgDirectionRef"] == "M"


def test_a_levelled_picture_opens_level():
    save("a.jpg", PICTURE)
    view = {f"InitialView{name}Degrees": 0 for name in ("Heading", "Pitch", "Roll")}
    tag("a.jpg", **SPHERE, **view)

    assert convert("a.jpg b.jpg --level --pitch 6 --roll 4") == 0

    assert exiftool("b.jpg").items() >= view.items()


def red_share(path):
    red, green, _ = pixels(path)[0]
    return float((red - green > 0.5).float().mean())


def with_red(spot):
    floor = 0.3 + 0.1 * PICTURE[:, :1].expand(1, 3, -1, -1)
    return torch.where(spot, torch.tensor([1.0, 0, 0])[:, None, None], floor)


def test_the_camera_s_own_nadir_is_healed_after_its_pose_is_undone_even_in_a_second_run():
    save("a.png", with_red(cap(512, 0, -90, 12)))
    tag("a.png", **SPHERE, PosePitchDegrees=10, PoseRollDegrees=5)

    assert convert("a.png once.png --heal-nadir 15") == convert("a.png level.png --yaw 70") == 0
    assert convert("level.png twice.png --heal-nadir 15") == 0

    assert red_share("level.png") > 0.01 and red_share("once.png") == red_share("twice.png") == 0


def test_a_mask_that_was_painted_on_a_tilted_file_moves_with_it():
    save("a.png", with_red(cap(512, 20, 10, 4)))
    save("mask.png", cap(512, 20, 10, 6).float())
    tag("a.png", **SPHERE, PosePitchDegrees=10)

    assert convert("a.png b.png --heal mask.png") == 0

    assert red_share("b.png") == 0


@pytest.mark.parametrize("size", ["300x150", "1400x700"])
def test_a_resized_partial_sphere_has_no_dark_line_in_a_jpeg(size):
    save("a.png", torch.full((1, 3, 101, 333), 183 / 255))
    tag("a.png", **crop_tags(512, 77, 61, 333, 101))

    assert convert(f"a.png b.jpg --size {size}") == 0

    assert (255 * pixels("b.jpg") - 183).abs().max() <= 1


def test_depth_keeps_its_numbers_through_an_exr_and_is_scaled_into_whole_numbers(capsys):
    depth = np.where(cap(512, 0, 0, 30)[0, 0].numpy(), 0.2, 8).astype(np.float32)
    Image.fromarray(depth).save("a.tif")

    assert convert("a.tif b.exr") == convert("b.exr c.tif") == convert("c.tif d.png") == 0

    assert np.array_equal(Image.open("c.tif"), depth)
    assert np.abs(np.array(Image.open("d.png")) / 65535 * 8 - depth).max() < 1e-4
    assert "white is 8" in capsys.readouterr().err


def test_a_user_overrules_what_a_picture_is_taken_to_hold(capsys):
    save("a.png", (cap(512, 0, 0, 30) * 0.5 + cap(512, 0, 0, 60) * 0.3).expand(1, 3, -1, -1))

    assert (
        convert("a.png labels.png --pitch 5") == 0 and "Read as labels" in capsys.readouterr().err
    )
    assert convert("a.png colour.png --pitch 5 --holds colour") == 0

    assert len(pixels("labels.png").unique()) == 3 < 20 < len(pixels("colour.png").unique())


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("room_semantic.png", Encoding.LABELS),
        ("sunset.exr", Encoding.LINEAR),
        *((name, Encoding.DISPLAY) for name in ("room.png", "room_front.png", "logo.png")),
    ],
)
def test_the_examples_are_told_apart(name, encoding):
    assert read_picture(EXAMPLES / name).encoding is encoding


def test_a_plain_gradient_is_no_label_map():
    save("a.png", (0.5 + 0.1 * erp_rays(512)[..., 1]).expand(1, 3, -1, -1))

    assert read_picture(Path("a.png")).encoding is Encoding.DISPLAY


def test_identical_eyes_stay_identical_and_one_eye_can_be_healed(hotel):
    save("pair.png", hotel[..., ::2, ::2].repeat(1, 1, 2, 1))

    assert convert("pair.png light.exr --expand-hdr --heal-nadir 15") == 0
    assert convert("pair.png eye.png --eye top --heal-nadir 15") == 0

    left, right = np.split(ffmpeg_floats("light.exr"), 2, 1)
    assert np.allclose(left, right, rtol=1e-4) and left.max() > 1.5
    assert pixels("eye.png").shape == (1, 3, 256, 512)
    assert read_panorama(Path("light.exr")).is_stereo


def test_a_vr180_pair_is_tagged_as_two_half_spheres_and_comes_back_as_them():
    save("pair.png", torch.cat([PICTURE, 1 - PICTURE], -1))

    assert (
        main(["convert", "pair.png", "half.jpg", "--to", "equirect-180", "--eye", "left and right"])
        == 0
    )

    tags, pair = exiftool("half.jpg"), read_panorama(Path("half.jpg"))
    assert (tags["StereoMode"], tags["FullPanoWidthPixels"]) == ("left-right", 512)
    assert "UsePanoramaViewer" not in tags
    assert (pair.pixels[1] - (1 - PICTURE[0]))[..., 130:382].abs().max() < 0.03


def test_a_vr_photo_gives_its_right_eye_on_request_and_else_says_that_it_was_left_out(capsys):
    save(right := io.BytesIO(), 1 - PICTURE, format="JPEG", quality=95)
    data = base64.b64encode(right.getvalue()).rstrip(b"=")
    packet = b'<d xmlns:g="http://ns.google.com/photos/1.0/image/" g:Data="%b"/>' % data
    head = b"http://ns.adobe.com/xmp/extension/\0" + bytes(32) + struct.pack(">I", len(packet))
    parts = [
        head + struct.pack(">I", k) + packet[k : k + 9000] for k in range(0, len(packet), 9000)
    ]
    save("a.vr.jpg", PICTURE, quality=95)
    tag("a.vr.jpg", **SPHERE)
    left = Path("a.vr.jpg").read_bytes()
    segments = b"".join(struct.pack(">HH", 0xFFE1, len(part) + 2) + part for part in parts)
    Path("a.vr.jpg").write_bytes(left[:2] + segments + left[2:])

    assert convert("a.vr.jpg left.png") == 0 and "right eye was left out" in capsys.readouterr().err
    assert main(["convert", "a.vr.jpg", "pair.png", "--eye", "top and bottom"]) == 0
    assert convert("a.vr.jpg right.png --eye right") == 0

    assert psnr(pixels("pair.png"), torch.cat([PICTURE, 1 - PICTURE], -2)) > 38
    assert psnr(pixels("right.png"), 1 - PICTURE) > 38


def test_the_faces_of_an_hdr_share_one_exposure():
    sunset = EXAMPLES / "sunset.exr"

    assert convert(f"{sunset} face.png --to cube-faces") == convert(f"{sunset} whole.png") == 0
    assert convert("face_up.png back.png --from cube-faces") == 0

    assert (pixels("back.png") - pixels("whole.png")).abs().mean() < 0.012


@pytest.mark.parametrize("rows", [1, 2, 3, 6])
@pytest.mark.parametrize("order", [(0, 1, 2, 3, 4, 5), (1, 3, 4, 5, 0, 2)])
def test_six_faces_in_any_grid_are_read_in_our_order_or_the_engines(capsys, rows, order):
    faces = [waves(face_rays(64)[k]) for k in order]
    lines = [torch.cat(faces[k : k + 6 // rows], -1) for k in range(0, 6, 6 // rows)]
    save("a.png", torch.cat(lines, -2))

    assert convert("a.png b.png") == 1 and "cube-strip" in capsys.readouterr().err
    assert convert("a.png b.png --from cube-strip") == 0

    assert psnr(pixels("b.png"), waves(erp_rays(256))) > 40
    assert ("+X -X" in capsys.readouterr().err) == (order[0] == 1)


def test_faces_that_meet_in_no_order_are_doubted(capsys):
    save(
        "a.png",
        torch.cat(
            [waves(turned(rays, 50 * k, 31 * k)) for k, rays in enumerate(face_rays(64))], -1
        ),
    )

    assert convert("a.png b.png --from cube-strip") == 0

    assert "don't meet" in capsys.readouterr().err


def test_a_dual_fisheye_s_geometry_is_the_same_for_any_filter_and_for_its_depth(hotel):
    room = hotel[..., ::2, ::2]
    save("photo.png", flawed_pair(room, 320))
    depth = 4 * flawed_pair(PICTURE, 320, vignetting=0, gap=0)
    Image.fromarray(depth[0, 0].numpy()).save("depth.tif")
    stitch = "--from dual-fisheye --size 512x256"

    for filter in ("sharp", "bilinear"):
        assert convert(f"photo.png {filter}.png {stitch} --filter {filter}") == 0
    assert convert(f"photo.png ideal.png {stitch} --ideal-lenses") == 0
    assert convert(f"depth.tif sphere.tif {stitch} --lenses-from photo.png") == 0

    assert (
        psnr(pixels("bilinear.png"), pixels("sharp.png"))
        > 33
        > psnr(pixels("ideal.png"), pixels("sharp.png"))
    )
    error = np.array(Image.open("sphere.tif")) - 4 * PICTURE[0, 0].numpy()
    assert np.abs(error).mean() < 0.02


@pytest.mark.parametrize("options", ["--format jpg", "--half", "--tone-map --expand-hdr"])
def test_an_option_that_could_have_no_effect_is_refused(options):
    save("a.png", PICTURE)

    assert convert(f"a.png b.png {options}") == 1 and not Path("b.png").exists()


def test_a_grid_with_a_line_on_the_seam_is_one_sphere_and_two_of_them_are_a_pair():
    grid = torch.full((1, 3, 1024, 2048), 0.3)
    grid[..., (torch.arange(2048) + 2) % 256 < 4] = 1
    grid[..., 512:, :] *= 0.5
    save("one.png", grid)
    save("two.png", grid.repeat(1, 1, 2, 1))

    one, two = (read_panorama(Path(name)) for name in ("one.png", "two.png"))

    assert one.projection and not one.is_stereo and two.projection and two.is_stereo
