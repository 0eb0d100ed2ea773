import json
import random

import pytest
import torch
from PIL import Image

from omnipano.sphere_core.files.gpano import NAMESPACE, find_crop, parse_xmp
from omnipano.sphere_core.files.images import read_panorama, read_picture, read_whole
from omnipano.sphere_core.files.picture import Picture
from omnipano.sphere_core.files.publishing import Publication
from omnipano.sphere_core.files.writing import write_picture
from omnipano.sphere_core.geometry import Perspective
from support.files import crop_tags, exiftool, tag
from support.sphere import band_rays, erp_rays, turned, waves

PICTURE = waves(erp_rays(256))


def tagged(path, picture, bits=8, **tags):
    write_picture(path, Picture(picture, bits=bits))
    tag(path, **tags)
    return path


@pytest.mark.parametrize(
    ("name", "bits"), [("a.jpg", 8), ("a.png", 8), ("a.png", 16), ("a.webp", 8), ("a.tif", 16)]
)
def test_case_17_exiftool_reads_our_tags(tmp_path, name, bits):
    view, notes = Perspective(8, 8, 70, yaw=-40, pitch=15), {"workflow": '{"note": "<&>"}'}
    picture = Picture(waves(erp_rays(2048)), bits=bits)

    Publication(heading=12.5, view=view, notes=notes).write(tmp_path / name, picture)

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
    assert any("<&>" in str(value) for value in found.values())
    assert float(read_panorama(tmp_path / name).tags["PoseHeadingDegrees"]) == 12.5


def test_an_exr_keeps_its_heading_and_workflow(tmp_path):
    Publication(heading=359.999, notes={"workflow": "[1]"}).write(
        tmp_path / "a.exr", Picture(PICTURE)
    )

    assert exiftool(tmp_path / "a.exr")["Workflow"] == "[1]"
    assert read_panorama(tmp_path / "a.exr").tags["PoseHeadingDegrees"] == "0"


@pytest.mark.parametrize("name", ["a.jpg", "a.hdr"])
def test_a_workflow_that_doesn_t_fit_is_saved_beside_the_picture(tmp_path, name):
    workflow = {"note": "é" * 70_000}

    Publication(notes={"workflow": json.dumps(workflow)}).write(tmp_path / name, Picture(PICTURE))

    assert json.loads((tmp_path / "a.json").read_bytes()) == workflow
    assert (read_picture(tmp_path / name).shown() - PICTURE).abs().mean() < 0.01


def test_a_picture_that_is_no_sphere_gets_no_tags(tmp_path):
    Publication().write(tmp_path / "a.jpg", Picture(PICTURE[..., :200]))

    assert "ProjectionType" not in exiftool(tmp_path / "a.jpg")


@pytest.mark.parametrize(
    ("name", "bits"),
    [("a.png", 8), ("a.png", 16), ("a.tif", 8), ("a.tif", 16), ("a.webp", 8), ("a.jpg", 8)],
)
def test_case_18_a_partial_panorama_is_placed_and_masked(tmp_path, name, bits):
    band = waves(band_rays(1024, 512, 180, latitude=22.5))
    path = tagged(tmp_path / name, band, bits, **crop_tags(2048, 512, 128, 1024, 512))

    picture = read_panorama(path)

    _, y, z = erp_rays(2048).unbind(-1)
    known = (z > 0) & (y.asin().rad2deg() < 67.5) & (y.asin().rad2deg() > -22.5)
    assert torch.equal(picture.holes[0, 0], 1 - known.float())
    assert (picture.colour - waves(erp_rays(2048)) * known).abs().max() < 0.03


def test_a_scaled_crop_across_the_seam_keeps_its_place(tmp_path):
    part = PICTURE.roll(64, -1)[..., 32:96, :100]
    path = tagged(tmp_path / "a.png", part, **crop_tags(1024, 768, 128, 400, 256))

    picture = read_panorama(path)

    assert (picture.holes == 0).sum() == 6400
    assert ((picture.colour - PICTURE) * (1 - picture.holes)).abs().max() < 0.002


@pytest.mark.parametrize("left", [40, 200])
def test_a_jpeg_of_a_partial_sphere_is_cropped_and_comes_back(tmp_path, left):
    holes = torch.ones(1, 1, 128, 256)
    holes[..., 20:70, :160] = 0
    holes = holes.roll(left, -1)

    Publication().write(tmp_path / "a.jpg", Picture(PICTURE, holes))

    assert exiftool(tmp_path / "a.jpg").items() >= crop_tags(256, left, 20, 160, 50).items()
    assert torch.equal(read_panorama(tmp_path / "a.jpg").holes, holes)


def test_a_tilted_sphere_is_levelled(tmp_path):
    tilted = waves(turned(erp_rays(256), pitch=12, roll=-7))
    pose = {"PosePitchDegrees": 12, "PoseRollDegrees": -7, "PoseHeadingDegrees": 90}
    path = tagged(tmp_path / "a.png", tilted, **pose, **crop_tags(256, 0, 0, 256, 128))

    assert (read_panorama(path).colour - PICTURE).abs().max() < 0.01
    assert (read_picture(path).colour - tilted).abs().max() < 0.002


@pytest.mark.parametrize(
    "tags",
    [
        crop_tags(256, 0, 0, 256, 128),
        {**crop_tags(400, 0, 0, 100, 128), "ProjectionType": "cylindrical"},
    ],
)
def test_tags_that_describe_another_picture_move_nothing(tmp_path, tags):
    path = tagged(tmp_path / "a.png", PICTURE[..., :100], **tags)

    assert read_panorama(path).colour.shape == (1, 3, 128, 100)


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

    assert (picture.colour - PICTURE).abs().max() < 0.002 and picture.holes is None


def test_a_tagged_stereo_pair_is_not_squashed(tmp_path):
    tags = {**crop_tags(256, 0, 0, 256, 256), "FullPanoHeightPixels": 256}

    path = tagged(tmp_path / "a.png", PICTURE.repeat(1, 1, 2, 1), **tags)

    assert read_panorama(path).colour.shape == (1, 3, 256, 256)


def test_a_part_of_a_sphere_past_the_limit_is_refused_and_so_is_one_to_train_on(tmp_path):
    with pytest.raises(ValueError, match="40000x20000, more pixels than the limit"):
        read_panorama(tagged(tmp_path / "a.jpg", PICTURE, **crop_tags(40000, 9, 9, 256, 128)))
    with pytest.raises(ValueError, match="only a part of a sphere"):
        read_whole(tagged(tmp_path / "b.jpg", PICTURE, **crop_tags(400, 9, 9, 256, 128)))


def test_a_jpeg_with_a_second_picture_and_other_xmp_is_one_panorama(tmp_path):
    first, gain = Image.new("RGB", (64, 32), "red"), Image.new("L", (16, 8))
    first.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[gain], xmp=b"<x>gain</x>")

    picture = read_panorama(tmp_path / "a.jpg")

    assert picture.colour.shape == (1, 3, 32, 64) and picture.holes is None


def test_damaged_xmp_gives_a_place_on_the_sphere_or_none():
    fields = " ".join(f'p:{name}="{value}"' for name, value in crop_tags(200, 5, 9, 80, 40).items())
    packet, rng = f'<d xmlns:p="{NAMESPACE}" {fields}/>\0'.encode(), random.Random(0)
    assert find_crop(parse_xmp(packet), 80, 40) == (200, 100, 5, 9, 80, 40)

    for _ in range(2000):
        damaged = bytearray(packet)
        for _ in range(2):
            damaged[rng.randrange(len(packet))] = rng.choice(b'-0189e.,"<x\xff')
        crop = find_crop(parse_xmp(bytes(damaged)), 80, 40)
        assert not crop or (crop.full_width >= 80 and 0 <= crop.top <= crop.full_height - 40)
