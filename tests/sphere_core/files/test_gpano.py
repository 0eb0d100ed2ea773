import base64
import json
import random
import re
import subprocess

import pytest
import torch
from PIL import Image, PngImagePlugin

from omnipano.sphere_core.files.atomic import write_files
from omnipano.sphere_core.files.gpano import find_crop
from omnipano.sphere_core.files.publishing import Publication
from omnipano.sphere_core.files.reading import read_panorama, read_picture
from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.files.writing import WriteOptions, write_image, write_picture
from omnipano.sphere_core.frames.metadata import OpeningView
from omnipano.sphere_core.frames.recognition import recognise_layout
from omnipano.sphere_core.frames.xmp import NAMESPACES, read_properties, read_tags
from omnipano.sphere_core.runtime.report import Report
from support.files import crop_tags, exiftool, tag, write_tags
from support.frames import applied, frame_of, reprojection
from support.sphere import band_rays, cap, cylinder_rays, erp_rays, turned, waves

PICTURE = waves(erp_rays(256))


def tagged(path, picture, bits=8, **tags):
    write_picture(path, frame_of(picture, bits=bits))
    tag(path, **tags)
    return path


def publish(path, frame, notes=None, **settings):
    options = WriteOptions(notes=notes or {})
    publication = Publication(frame.metadata.bits, options, **settings)
    prepared, said = applied(publication, recognise_layout(frame, Report()))
    write_files(publication.writers(path, prepared))
    return said


@pytest.mark.parametrize(
    ("name", "bits"), [("a.jpg", 8), ("a.png", 8), ("a.png", 16), ("a.webp", 8), ("a.tif", 16)]
)
def test_exiftool_reads_our_tags(tmp_path, name, bits):
    view, notes = OpeningView(-40, 15, 0, 70), {"workflow": '{"note": "<&> secret"}'}
    picture = frame_of(waves(erp_rays(2048)), bits=bits)

    publish(tmp_path / name, picture, heading=12.5, view=view, notes=notes)

    found = exiftool(tmp_path / name)
    expected = {
        "ProjectionType": "equirectangular",
        "UsePanoramaViewer": True,
        "PoseHeadingDegrees": 12.5,
        "InitialViewHeadingDegrees": 332,
        "InitialViewPitchDegrees": 15,
        "InitialHorizontalFOVDegrees": 70,
        **crop_tags(2048, 0, 0, 2048, 1024),
    }
    assert {key: found.get(key) for key in expected} == expected
    assert "Warning" not in found
    assert (b"<&> secret" in (tmp_path / name).read_bytes()) == name.endswith(("png", "webp"))
    assert "Make" not in found and "Model" not in found
    assert read_panorama(tmp_path / name).metadata.heading == 12.5


@pytest.mark.parametrize("name", ["a.exr", "a.hdr", "a.jpg", "a.tif"])
def test_a_format_that_the_canvas_can_t_open_keeps_its_heading_and_gets_no_workflow(tmp_path, name):
    publish(tmp_path / name, frame_of(PICTURE), heading=359.999, notes={"workflow": '["secret"]'})

    assert read_panorama(tmp_path / name).metadata.heading == 0
    assert not any(b"secret" in path.read_bytes() for path in tmp_path.iterdir())


def test_a_workflow_is_saved_beside_the_picture_on_request(tmp_path):
    publish(tmp_path / "a.jpg", frame_of(PICTURE), workflow_file='{"note": "é"}')

    assert json.loads((tmp_path / "a.json").read_bytes()) == {"note": "é"}


def test_no_tag_says_what_nobody_knew(tmp_path):
    publish(tmp_path / "flat.jpg", frame_of(PICTURE[..., :200]))
    publish(tmp_path / "sphere.jpg", frame_of(PICTURE))

    assert "ProjectionType" not in exiftool(tmp_path / "flat.jpg")
    assert [name for name in exiftool(tmp_path / "sphere.jpg") if "Degrees" in name] == []


@pytest.mark.parametrize("size", [(608, 305), (2048, 1023), (1100, 553)])
def test_a_picture_within_a_few_pixels_of_2_to_1_is_a_sphere_and_keeps_its_pixels(tmp_path, size):
    picture = waves(erp_rays(*size))

    publish(tmp_path / "a.png", frame_of(picture), face_names=("a", "b", "c", "d", "e", "f"))

    assert exiftool(tmp_path / "a.png")["ProjectionType"] == "equirectangular"
    assert (read_whole(tmp_path / "a.png") - picture).abs().max() < 0.002


def test_two_circles_or_two_eyes_are_not_tagged_as_a_sphere(tmp_path, hotel):
    circles = reprojection(target="dual-fisheye")(hotel)[0]
    eyes = torch.cat([reprojection(target="equirect-180", yaw=yaw)(hotel)[0] for yaw in (0, 1)], -1)

    assert "dual fisheye" in publish(tmp_path / "circles.jpg", frame_of(circles))
    assert "stereo pair" in publish(tmp_path / "eyes.jpg", frame_of(eyes))
    assert publish(tmp_path / "twice.jpg", frame_of(hotel[..., ::2].repeat(1, 1, 1, 2))) == ""

    tagged = {path.stem for path in tmp_path.iterdir() if "ProjectionType" in exiftool(path)}
    assert tagged == {"twice"}


@pytest.mark.parametrize(("top", "rise"), [(-100, 0), (-150, 0.25), (0, 0), (214, 0)])
def test_a_phone_s_sweep_is_placed_by_its_tags(tmp_path, top, rise):
    sweep = waves(cylinder_rays(800, 200, 800 / 1257 * 360, rise))
    tags = {**crop_tags(1257, 228, top, 800, 200), "ProjectionType": "cylindrical"}

    picture = read_panorama(tagged(tmp_path / "a.png", sweep, **tags))

    error = (picture.pixels - waves(erp_rays(picture.size[0]))) * (picture.missing == 0)
    assert error.abs().max() < 0.02 and 0.15 < (picture.missing == 0).float().mean() < 0.2


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.exr", "a.hdr"])
def test_what_was_erased_is_in_no_output(tmp_path, name):
    face, grey = cap(256, 0, 0, 30), torch.full((1, 3, 128, 256), 0.3)
    picture = frame_of(
        torch.where(face, torch.tensor([1.0, 0, 0])[:, None, None], grey), face.float()
    )

    publish(tmp_path / name, picture, face_names=tuple("abcdef"), page=True)

    page = base64.b64decode(
        re.search(r'base64,([^"]{999,})"', (tmp_path / "a.html").read_text())[1]
    )
    (tmp_path / "page.jpg").write_bytes(page)
    for path in (path for path in tmp_path.iterdir() if path.suffix != ".html"):
        red, green, _ = read_picture(path, keep_hidden=True).display_values()[0]
        assert (red - green).max() < 0.1, path


@pytest.mark.parametrize(
    ("name", "bits"),
    [("a.png", 8), ("a.png", 16), ("a.tif", 8), ("a.tif", 16), ("a.webp", 8), ("a.jpg", 8)],
)
def test_a_partial_panorama_is_placed_and_masked(tmp_path, name, bits):
    band = waves(band_rays(1024, 512, 180, latitude=22.5))
    path = tagged(tmp_path / name, band, bits, **crop_tags(2048, 512, 128, 1024, 512))

    picture = read_panorama(path)

    _, y, z = erp_rays(2048).unbind(-1)
    known = (z > 0) & (y.asin().rad2deg() < 67.5) & (y.asin().rad2deg() > -22.5)
    assert torch.equal(picture.missing[0, 0], 1 - known.float())
    assert (picture.pixels - waves(erp_rays(2048)) * known).abs().max() < 0.03


def test_a_scaled_crop_across_the_seam_keeps_its_place(tmp_path):
    part = PICTURE.roll(64, -1)[..., 32:96, :100]
    path = tagged(tmp_path / "a.png", part, **crop_tags(1024, 768, 128, 400, 256))

    picture = read_panorama(path)

    assert (picture.missing == 0).sum() == 6400
    assert ((picture.pixels - PICTURE) * (1 - picture.missing)).abs().max() < 0.002


@pytest.mark.parametrize("left", [40, 200])
def test_a_jpeg_of_a_partial_sphere_is_cropped_and_comes_back(tmp_path, left):
    holes = torch.ones(1, 1, 128, 256)
    holes[..., 20:70, :160] = 0
    holes = holes.roll(left, -1)

    publish(tmp_path / "a.jpg", frame_of(PICTURE, holes))

    assert exiftool(tmp_path / "a.jpg").items() >= crop_tags(256, left, 20, 160, 50).items()
    assert torch.equal(read_panorama(tmp_path / "a.jpg").missing, holes)


def test_a_tilted_sphere_is_levelled(tmp_path):
    tilted = waves(turned(erp_rays(256), pitch=12, roll=-7))
    pose = {"PosePitchDegrees": 12, "PoseRollDegrees": -7, "PoseHeadingDegrees": 90}
    path = tagged(tmp_path / "a.png", tilted, **pose, **crop_tags(256, 0, 0, 256, 128))

    assert (read_panorama(path).pixels - PICTURE).abs().max() < 0.01
    assert (read_picture(path).pixels - tilted).abs().max() < 0.002


@pytest.mark.parametrize(
    "tags",
    [
        crop_tags(256, 0, 0, 256, 128),
        {**crop_tags(400, 0, 0, 100, 128), "ProjectionType": "mercator"},
    ],
)
def test_tags_that_describe_another_picture_move_nothing(tmp_path, tags):
    path = tagged(tmp_path / "a.png", PICTURE[..., :100], **tags)

    assert read_panorama(path).pixels.shape == (1, 3, 128, 100)


@pytest.mark.parametrize(
    "tags",
    [
        crop_tags(256, 0, 100, 256, 128),
        crop_tags(512, 0, 0, 256, 128),
        {"FullPanoWidthPixels": 100, "FullPanoHeightPixels": 50},
    ],
)
def test_a_2_to_1_picture_with_stale_tags_is_the_whole_sphere(tmp_path, tags):
    picture = read_panorama(tagged(tmp_path / "a.png", PICTURE, **tags))

    assert (picture.pixels - PICTURE).abs().max() < 0.002 and picture.missing is None


def test_a_tagged_stereo_pair_is_not_squashed(tmp_path):
    tags = {**crop_tags(256, 0, 0, 256, 256), "FullPanoHeightPixels": 256}

    path = tagged(tmp_path / "a.png", PICTURE.repeat(1, 1, 2, 1), **tags)

    assert read_panorama(path).pixels.shape == (2, 3, 128, 256)


def test_a_part_of_a_sphere_past_the_limit_is_refused_and_so_is_one_to_train_on(tmp_path):
    with pytest.raises(ValueError, match="40000x20000, more pixels than the limit"):
        read_panorama(tagged(tmp_path / "a.jpg", PICTURE, **crop_tags(40000, 9, 9, 256, 128)))
    with pytest.raises(ValueError, match="only a part of a sphere"):
        read_whole(tagged(tmp_path / "b.jpg", PICTURE, **crop_tags(400, 9, 9, 256, 128)))


def test_a_jpeg_with_a_second_picture_and_other_xmp_is_one_panorama(tmp_path):
    first, gain = Image.new("RGB", (64, 32), "red"), Image.new("L", (16, 8))
    first.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[gain], xmp=b"<x>gain</x>")

    picture = read_panorama(tmp_path / "a.jpg")

    assert picture.pixels.shape == (1, 3, 32, 64) and picture.missing is None


def test_damaged_xmp_gives_a_place_on_the_sphere_or_none():
    uri = NAMESPACES["GPano"]
    fields = " ".join(f'p:{name}="{value}"' for name, value in crop_tags(200, 5, 9, 80, 40).items())
    packet, rng = f'<d xmlns:p="{uri}" {fields}/>\0'.encode(), random.Random(0)
    assert find_crop(read_tags(packet, "GPano"), 80, 40) == (200, 100, 5, 9, 80, 40)

    for _ in range(2000):
        damaged = bytearray(packet)
        for _ in range(2):
            damaged[rng.randrange(len(packet))] = rng.choice(b'-0189e.,"<x\xff')
        crop = find_crop(read_tags(bytes(damaged), "GPano"), 80, 40)
        assert read_properties(bytes(damaged)) == {}
        assert not crop or (crop.full_width >= 80 and 0 <= crop.top <= crop.full_height - 40)


def test_a_compass_bearing_is_the_heading_of_a_sphere_that_has_no_other(tmp_path):
    write_image(tmp_path / "a.jpg", PICTURE[0])
    write_tags(tmp_path / "a.jpg", "-GPSImgDirection=123")

    assert read_panorama(tmp_path / "a.jpg").metadata.heading == 123


def test_xmp_is_found_where_imagemagick_keeps_it_in_a_png(tmp_path):
    write_image(tmp_path / "a.jpg", PICTURE[0])
    tag(tmp_path / "a.jpg", PoseHeadingDegrees=40)
    packet = subprocess.check_output(["exiftool", "-b", "-XMP", tmp_path / "a.jpg"])
    chunks = PngImagePlugin.PngInfo()
    chunks.add_text("Raw profile type xmp", f"\nxmp\n{len(packet):8}\n{packet.hex()}\n", zip=True)
    Image.new("RGB", (256, 128)).save(tmp_path / "a.png", pnginfo=chunks)

    assert exiftool(tmp_path / "a.png")["PoseHeadingDegrees"] == 40
    assert read_panorama(tmp_path / "a.png").metadata.heading == 40
