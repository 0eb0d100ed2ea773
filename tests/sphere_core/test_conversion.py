import numpy as np
import py360convert
import pytest
import torch
from torch.nn import functional as F

from omnipano.sphere_core.choices import FILTERS, KINDS
from omnipano.sphere_core.geometry import (
    CubeCross,
    CubeStrip,
    DualFisheye,
    Equirect,
    Perspective,
    resample,
)
from support.frames import reprojection
from support.sphere import (
    band_rays,
    camera_rays,
    cap,
    erp_rays,
    face_rays,
    fine_waves,
    fisheye_rays,
    kind_rays,
    psnr,
    turned,
    waves,
)

PICTURE = waves(erp_rays(512))
AIM = {"yaw": 25.0, "pitch": -35.0, "roll": 10.0}


@pytest.mark.parametrize("source", KINDS)
@pytest.mark.slow
def test_every_pair_reaches_72_db_on_waves_that_are_64_pixels_long(source):
    width = 4096 if source == "equirect-partial" else 2048  # whose rim weighs more if it is small
    frequency = width / 64
    picture, scores = fine_waves(kind_rays(source, width), frequency), {}
    plain = {"filter": "bilinear", "calibrate": False}
    for target in KINDS:
        rays = kind_rays(target, 432)
        size = {"width": rays.shape[2], "height": rays.shape[1]}
        placing = KINDS[target].whole and not KINDS[source].whole
        own_pitch = (source if placing else target) in ("equirect-partial", "little-planet")
        aim = {"yaw": 25.0} if own_pitch else AIM
        seen = rays @ turned(torch.eye(3).double(), **aim).T if placing else turned(rays, **aim)

        result, mask = reprojection(source, target, **size, **aim, **plain)(picture)

        covered = (mask == 0).expand_as(result)
        if KINDS[source].whole:
            assert torch.equal(covered[:, 0], rays[..., 0].isfinite())
        assert covered.sum() > 3000
        assert (result[~covered] == 0).all()
        scores[target] = psnr(result[covered], fine_waves(seen, frequency)[covered])
    print(source, {name: round(score, 1) for name, score in scores.items()})
    assert min(scores.values()) > 72, scores


def test_an_8k_view_is_10_db_closer_to_the_truth_than_the_plain_lookup(hotel):
    detailed, sphere = hotel[:, 1:2].repeat(1, 1, 8, 8), Equirect(8192, 4096)
    small, dense = (Perspective(n, n, 120, yaw=20, pitch=10) for n in (512, 4096))
    truth = F.avg_pool2d(resample(detailed, sphere, dense, "bilinear"), 8)

    filtered, plain = (resample(detailed, sphere, small, name) for name in ("smooth", "bilinear"))

    print(psnr(filtered, truth), psnr(plain, truth))
    assert psnr(filtered, truth) > psnr(plain, truth) + 10


def letter_f(right, up):
    """An F on a plane, about 1 tall."""
    stem = (right > -0.3) & (right < -0.1) & (up.abs() < 0.5)
    bars = (right > -0.3) & (
        ((up - 0.4).abs() < 0.1) & (right < 0.4) | (up.abs() < 0.1) & (right < 0.2)
    )
    return stem | bars


@pytest.mark.parametrize("target", ["cube-cross", "cube-strip", "cube-faces"])
def test_no_face_is_mirrored_or_turned(target):
    x, y, z = erp_rays(1024).unbind(-1)
    frames = [(x, y, z), (-z, y, x), (-x, y, -z), (z, y, -x), (x, -z, y), (x, z, -y)]
    drawn = sum(k * (letter_f(r / d, u / d) & (d > 0)) for k, (r, u, d) in enumerate(frames, 1))
    across = (torch.arange(256) + 0.5) / 128 - 1
    upright = letter_f(across[None], -across[:, None])

    result = reprojection(target=target, filter="nearest")(drawn[None, None].float())[0]

    cells = result.unfold(2, 256, 256).unfold(3, 256, 256).reshape(-1, 256, 256)
    faces = cells[[5, 6, 7, 4, 1, 9]] if target == "cube-cross" else cells
    for number, face in enumerate(faces, 1):
        assert (face != number * upright).float().mean() < 0.005


@pytest.mark.parametrize(("layout", "name"), [(CubeStrip, "horizon"), (CubeCross, "dice")])
def test_cubes_are_laid_out_as_py360convert_s(layout, name):
    theirs = py360convert.e2c(PICTURE[0].permute(1, 2, 0).numpy(), 128, cube_format=name)

    ours = resample(PICTURE, Equirect(512, 256), layout(128), "bilinear")

    assert np.abs(ours[0].permute(1, 2, 0).numpy() - theirs).max() < 0.03  # it is 0.5 px off


@pytest.mark.parametrize(("yaw", "pitch"), [(45, 0), (135, 35.26), (180, 45), (-90, -45)])
def test_lookups_cross_cube_edges_and_corners(yaw, pitch):
    strip = waves(torch.cat(face_rays(128), 1))

    view = resample(strip, CubeStrip(128), Perspective(64, 64, 3, yaw=yaw, pitch=pitch))

    error = (view - waves(camera_rays(64, 64, 3, yaw, pitch))).abs().max()
    assert error < 0.002  # a lookup that stops at the edge is off by 0.012


def test_two_lenses_of_180_degrees_leave_no_gap_or_dark_ring():
    lens = fisheye_rays(128, 128, 180)[..., 0].isfinite().float()

    for width in (64, 1024):
        sphere = resample(
            lens.repeat(1, 1, 1, 2), DualFisheye(128, 180), Equirect(width, width // 2)
        )
        assert (sphere - 1).abs().max() < 1e-5


@pytest.mark.parametrize("filter", FILTERS)
@pytest.mark.parametrize("yaw", [180, -180])
def test_no_black_column(filter, yaw):
    grey = torch.full((1, 3, 64, 128), 100 / 255)

    view, mask = reprojection(target="perspective", width=33, yaw=yaw, filter=filter)(grey)

    assert (view - 100 / 255).abs().max() < 1e-6
    assert not mask.any()


@pytest.mark.parametrize(
    ("aim", "marker", "spot"),
    [
        ({"yaw": 30}, (30, 0), (0, 0)),
        ({"pitch": 30}, (0, 30), (0, 0)),
        ({}, (30, 0), (0.577, 0)),
        ({"roll": 30}, (30, 0), (0.5, 0.289)),
    ],
)
def test_each_angle_does_one_thing(aim, marker, spot):
    view = reprojection(target="perspective", width=200, **aim)(cap(1024, *marker, 2).float())[0]

    rows, columns = (view[0, 0] > 0.5).nonzero().float().mean(0)
    assert ((columns + 0.5) / 100 - 1, 1 - (rows + 0.5) / 100) == pytest.approx(spot, abs=0.01)


def test_hdr_and_depth_survive():
    picture = 50 * cap(512, 170, 20, 25).float() - 2 * cap(512, -120, 10, 20)
    steps = [
        reprojection(yaw=40, pitch=15),
        reprojection(target="cube-cross"),
        reprojection("cube-cross", "perspective", yaw=165, fov=130, filter="sharp"),
    ]

    for step in steps:
        picture = step(picture)[0]
        assert [picture.min(), picture.max()] == pytest.approx([-2, 50], abs=1e-3)


def test_level_undoes_the_camera_s_tilt():
    tilted = waves(turned(erp_rays(512), **AIM))

    assert (reprojection(**AIM, level=True)(tilted)[0] - PICTURE).abs().max() < 0.003


def test_a_band_off_the_horizon_wraps_and_leaves_the_sky_masked():
    band = waves(band_rays(512, 128, 360, latitude=-22.5))

    sphere, mask = reprojection("equirect-partial", pitch=-22.5, yaw=0.3, fov=360)(band)

    assert mask[0, 0].any(1).nonzero()[:, 0].tolist() == [*range(96), *range(224, 256)]
    truth = waves(turned(erp_rays(512), yaw=-0.3))
    assert (sphere - truth)[..., 96:224, :].abs().max() < 0.002


@pytest.mark.parametrize(
    ("eye", "axis", "index"), [("top", 2, 0), ("bottom", 2, 1), ("left", 3, 0), ("right", 3, 1)]
)
def test_an_eye_of_a_stereo_pair_comes_out_exactly(eye, axis, index):
    eyes = [PICTURE, 1 - PICTURE]

    assert torch.equal(reprojection(eye=eye)(torch.cat(eyes, axis))[0], eyes[index])


def test_a_mask_follows_its_picture_and_changes_no_pixel_away_from_it():
    to_faces = reprojection(target="cube-faces")

    faces, holes = to_faces(PICTURE, cap(512, 90, 0, 20).float())

    assert holes.flatten(1).any(1).nonzero()[:, 0].tolist() == [1]
    away = F.max_pool2d(holes, 13, 1, 6) == 0
    assert ((faces - to_faces(PICTURE)[0]) * away).abs().max() < 1e-6


@pytest.mark.parametrize(
    ("conversion", "shape", "message"),
    [
        (reprojection(), (1, 64, 64), "stereo pair, choose the eye: top or bottom"),
        (reprojection(), (1, 48, 64), "choose cube-cross"),
        (reprojection(target="cube-strip", width=100), (1, 8, 16), "100x16.*6:1"),
        (reprojection(width=16386), (1, 8, 16), "limit of 16384x8192"),
        (reprojection(target="dual-fisheye", fov=170), (1, 8, 16), "from 180 to 360"),
        (
            reprojection(target="equirect-partial", width=8, height=8, pitch=30),
            (1, 8, 16),
            "doesn't fit on the sphere",
        ),
    ],
)
def test_impossible_conversions_name_a_remedy(conversion, shape, message):
    with pytest.raises(ValueError, match=message):
        conversion(torch.zeros(shape)[:, None])
