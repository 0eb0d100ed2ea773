"""The layered scene, and the eyes, views and splats that are drawn from it."""

import math
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.spatial.transform import Rotation
from torch.nn import functional as F

from omnipano.cli import main
from omnipano.sphere_core.files.reading import read_panorama
from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.geometry import Equirect, Fisheye, Perspective
from omnipano.sphere_core.geometry.paths import moved, smooth_path
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.parallax import Parallax, render_view
from omnipano.sphere_core.steps.scene import building
from omnipano.sphere_core.steps.scene.scale import DepthMap, inverse_distances
from omnipano.sphere_core.steps.splat import splat_of
from omnipano.sphere_core.steps.stereo import Stereo
from support.scenes import HEIGHT, POST, RADIUS, ROOM, angles, as_disparity, room, rotunda, seen


def frame_of(picture, **fields):
    return Frame(picture, Equirect.of(picture), **fields)


def metres(distances):
    return DepthMap(distances[0, 0], "distance", in_metres=True)


def pair_of(frame, depth, report=None, **settings):
    step, report = Stereo(depth, **settings), report or Report()
    return step.pair(step.scene(frame, report), report)


def shot_of(picture, depth, camera, mask=None):
    return render_view(Parallax(depth, [camera]).scene(frame_of(picture), Report()), camera, mask)


@pytest.mark.parametrize("geometry_width", [4096, 256])
def test_each_eye_sees_a_round_wall_turned_by_the_closed_form(geometry_width, monkeypatch):
    monkeypatch.setattr(building, "GEOMETRY_WIDTH", geometry_width)
    picture, distances = rotunda()
    longitude, latitude = angles(512)
    fade = ((75 - latitude.abs().rad2deg()) / 15).clamp(0, 1)
    turn = (0.05 * fade / (distances[0, 0] * latitude.cos())).asin()

    pair, filled = pair_of(frame_of(picture), metres(distances), ipd=100)

    for eye, side in zip(pair.pixels, (-1, 1), strict=True):
        error = eye[1] - (0.5 + 0.4 * (16 * (longitude + side * turn)).sin())
        assert error.abs().mean() < 0.003  # a tenth of a pixel would give 0.005
    assert not filled.any()
    assert torch.equal(pair.pixels[:, :, :20], picture[:, :, :20].expand(2, -1, -1, -1))


@pytest.mark.parametrize("post_at", [40, 171])
def test_a_post_hides_the_wall_on_one_side_and_uncovers_it_on_the_other(post_at):
    picture, distances = rotunda(post_at=post_at)
    longitude = (angles(512)[0].rad2deg() - post_at + 180) % 360 - 180
    near, far = (math.degrees(math.asin(0.15 / each)) for each in (POST, RADIUS))

    pair, filled = pair_of(frame_of(picture), metres(distances), ipd=300)

    for eye, own, side in zip(pair.pixels[:, :, 128], filled[:, 0, 128], (1, -1), strict=True):
        place = side * longitude
        assert (eye[0, (place - near).abs() < 9] > 0.9).all()
        assert (eye[0, (place - near).abs() > 11.5] < 0.05).all()
        gap = (place > far - 9.5) & (place < near - 11.5)
        assert own[gap].all() and own.sum() <= gap.sum() + 4
        assert eye[1, gap].std() > 0.05  # the wall's pattern, and no smear


def test_an_eye_is_far_nearer_to_the_renderer_s_than_the_panorama_is():
    picture, distances = room()
    truth = torch.cat([seen(Equirect(512, 256), eye=eye)[0] for eye in (-0.1, 0.1)])

    pair, _ = pair_of(frame_of(picture), metres(distances), ipd=200)

    assert F.mse_loss(pair.pixels, truth) < 0.1 * F.mse_loss(picture.expand_as(truth), truth)


def test_bytes_give_the_rounded_pair_of_their_floats():
    picture, distances = room()
    stored = (picture * 255).round().byte()

    of_bytes, of_floats = (pair_of(frame_of(p), metres(distances)) for p in (stored, stored / 255))

    assert (of_bytes.frame.pixels - 255 * of_floats.frame.pixels).abs().max() <= 0.501


def test_a_sun_keeps_its_light_and_a_hole_moves_with_its_wall():
    picture, distances = rotunda()
    light, missing = picture + 0.1, torch.zeros_like(distances)
    light[..., 120:124, 100:104], missing[..., 120:130, 300:320] = 5000, 1
    frame = frame_of(light, encoding=Encoding.LINEAR, missing=missing)

    pair, _ = pair_of(frame, metres(distances), ipd=400)

    assert pair.pixels.min() > 0 and abs(pair.pixels[0].sum() / light.sum() - 1) < 0.05
    shift = math.asin(0.2 / RADIUS) / math.tau * 512
    centres = (pair.missing[:, 0, 125] * torch.arange(512)).sum(1) / 20
    assert centres.tolist() == pytest.approx([309.5 + shift, 309.5 - shift], abs=2)


@pytest.mark.parametrize("kind", ["disparity", "inverted-disparity", "distance"])
def test_the_floor_gives_a_grey_picture_its_scale_and_offset(kind):
    distances = room()[1].clamp(max=8)
    grey = {"disparity": as_disparity(distances), "distance": distances / 8}
    grey["inverted-disparity"] = 1 - grey["disparity"]
    report = Report()

    depth = DepthMap.of(frame_of(grey[kind].expand(1, 3, -1, -1)))
    inverse = inverse_distances(depth, ROOM.eye_height, report)

    assert depth.kind == kind and not report.doubts
    assert (inverse - 1 / distances).abs().max() < 0.02


@pytest.mark.parametrize("is_near_white", [True, False])
def test_a_mist_pass_is_read_as_distances(is_near_white):
    _, latitude = angles(512)
    distances = (HEIGHT / (-latitude).sin().clamp(min=1e-3)).clamp(max=20).expand(1, 3, -1, 512)
    grey = (distances - HEIGHT) / (20 - HEIGHT)

    depth = DepthMap.of(frame_of(1 - grey if is_near_white else grey))
    inverse = inverse_distances(depth, HEIGHT, Report())

    assert (inverse * distances[0, 0] - 1).abs().max() < 0.05


def test_a_square_map_is_stretched():
    _, distances = rotunda()

    depth = DepthMap.of(frame_of(distances.expand(1, 3, -1, -1)).map_planes(lambda p: p[..., ::2]))

    assert torch.equal(depth.values, distances[0, 0])


@pytest.mark.parametrize("is_of_the_file", [True, False])
@pytest.mark.parametrize("pitch", [2, 12])
def test_depth_from_before_or_after_levelling_gives_the_level_scene(pitch, is_of_the_file):
    picture, distances = room()
    given = seen(Equirect(512, 256, pitch=pitch))[1] if is_of_the_file else distances
    frame = frame_of(picture).with_metadata(camera=Aimed(pitch=pitch))

    scene = building.build_scene(frame, metres(given), Report(), reach=0.1)

    assert (scene.inverse - 1 / distances[0, 0]).abs().median() < 0.001


def test_the_floor_is_found_under_a_table_that_fills_more_of_the_view():
    _, distances = rotunda()
    distances[..., 190:, :] *= 0.4 / HEIGHT

    inverse = inverse_distances(DepthMap(7 * distances[0, 0], "distance"), HEIGHT, Report())

    assert torch.allclose(inverse, 1 / distances[0, 0], rtol=0.01)


def test_an_unknown_distance_is_sky_above_the_horizon_and_floor_below():
    _, distances = rotunda()
    distances[..., :40, :], distances[..., -10:, :] = 0, 0

    inverse = inverse_distances(metres(distances), 0, Report())

    assert not inverse[:40].any() and torch.allclose(inverse[-10:], torch.tensor(1 / HEIGHT), 0.02)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda d: DepthMap(1000 * d.clamp(max=20), "distance", True), "another unit"),
        (lambda d: DepthMap(d.roll(200, -1), "distance", True), "edges don't meet"),
        (lambda d: DepthMap(2 + angles(512)[0].sin().expand_as(d), "distance"), "No level floor"),
        (lambda d: DepthMap(d / 5, "distance", True), "hard to look at"),
        (lambda d: DepthMap(100 * d, "distance", True), "nearly flat"),
    ],
)
def test_depth_that_does_not_suit_its_picture_is_doubted(spoil, words):
    picture, distances = room()
    good, bad = Report(), Report()

    pair_of(frame_of(picture), metres(distances), good)
    pair_of(frame_of(picture), spoil(distances[0, 0]), bad)

    assert not good.doubts and any(words in doubt for doubt in bad.doubts)


@pytest.mark.parametrize("blur", [1, 3])
def test_a_small_soft_edge_is_snapped_to_the_picture_s(blur):
    picture, distances = rotunda(1024, post_at=40)
    soft = F.avg_pool2d(F.avg_pool2d(distances, 4), blur, 1, blur // 2, count_include_pad=False)

    scene = building.build_scene(frame_of(picture), metres(soft), Report(), reach=0.1)

    wrong = (scene.inverse - 1 / distances[0, 0])[256].abs() > 0.1 / POST
    assert wrong.sum() <= 2  # the pixel by which each side of the post is grown


def test_a_model_s_false_skyline_is_left_out():
    _, distances = rotunda()
    distances[..., :100, :], distances[..., 100, :] = 0, 0.5

    inverse = inverse_distances(DepthMap.of_estimate(distances[0, 0]), HEIGHT, Report())

    assert not inverse[:100].any() and inverse[100:110].max() < 1.2 / RADIUS


@pytest.mark.parametrize(
    "camera",
    [
        Perspective(128, 96, 70, yaw=-82, pitch=-20, position=(0.0, 0.0, 0.3)),
        Perspective(128, 96, 70, yaw=-82, pitch=-20, roll=15, position=(-0.27, -0.1, 0.04)),
        Perspective(128, 96, 90, yaw=170, position=(0.0, 0.1, 0.28)),
        Fisheye(128, 128, 200, pitch=-90, position=(0.2, 0.2, 0.0)),
        Equirect(256, 128, yaw=30, position=(-0.3, 0.0, 0.0)),
    ],
)
def test_a_moved_camera_sees_what_the_renderer_does(camera):
    picture, distances = room()
    lens = replace(camera, position=(0.0, 0.0, 0.0))
    truth, unmoved = seen(lens, camera.position)[0], seen(lens)[0]

    shot = shot_of(picture, metres(distances), camera)

    assert F.mse_loss(shot.view.pixels, truth) < 0.25 * F.mse_loss(unmoved, truth)
    assert 0 < shot.filled_share < 0.1


def test_a_move_leaves_no_hole_and_no_sheet_between_a_post_and_its_wall():
    picture, distances = rotunda(1024, post_at=0)
    camera = Perspective(300, 40, 90, position=(0.3, 0.0, 0.0))
    sides = [POST * math.sin(math.radians(each)) - 0.3 for each in (-10, 10)]
    left, right = (150 + 150 * x / (POST * math.cos(math.radians(10))) for x in sides)

    shot = shot_of(picture, metres(distances), camera, picture[:, :1])

    red, green, _ = shot.view.pixels[0]
    is_post = (red > 0.5).all(0).nonzero()
    assert [is_post.min(), is_post.max() + 1] == pytest.approx([left, right], abs=1.5)
    assert (red > 0.05).sum(1).max() <= right - left + 4
    assert green[:, round(right) + 2 :].min() > 0.08
    assert (shot.mask[0, 0, :, round(left) + 2 : round(right) - 2] > 0.9).all()  # the given mask
    assert (shot.mask[0, 0, :, round(right) + 2 : round(right) + 20] == 1).all()  # the fill


def test_a_camera_that_runs_into_something_is_refused():
    picture, distances = rotunda(post_at=0)

    with pytest.raises(ValueError, match="something is 1 m away"):
        shot_of(picture, metres(distances), Perspective(8, 8, position=(0.0, 0.0, 0.95)))


def test_a_camera_moves_as_it_faces_and_a_path_passes_between_positions():
    first = Perspective(8, 8, yaw=90, pitch=-40)
    last = moved(first, right=0.1, up=0.2, forward=0.3)

    path = smooth_path([first, last], 3)

    assert last.position == pytest.approx((0.3, 0.2, -0.1))
    assert path[1].position == pytest.approx((0.15, 0.1, -0.05))


def test_a_splat_lies_flat_on_its_surfaces_with_equal_area_and_half_the_count():
    picture, distances = rotunda(256, post_at=90)

    splat = splat_of(frame_of(picture), metres(distances), Report(), 256, 0.3, 0)

    x, down, z = splat.positions.T
    assert 0.45 < len(x) / distances.numel() <= 0.5
    assert torch.equal(splat.positions.amin(0), -splat.positions.amax(0))  # for viewers to orbit
    is_red = splat.colours[:, 0] > 0.99
    assert x[is_red].median() == pytest.approx(POST, abs=0.02) and z[is_red].abs().max() < 0.2
    sines = (down / splat.positions.norm(dim=1))[: int(0.46 * distances.numel())]
    assert sines.histc(10, -1, 1).std() < 1
    is_floor = (down > HEIGHT - 0.01) & (x < 0) & (torch.hypot(x, z) < 3)
    normals = Rotation.from_quat(splat.rotations[is_floor].roll(-1, 1)).as_matrix()[:, :, 2]
    assert is_floor.sum() > 1000 and np.abs(normals[:, 1]).min() > 0.99
    assert ((x > 3.9) & (z.abs() < 0.4) & (down.abs() < 1)).sum() > 20  # the wall behind the post


def save(picture, path):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray((picture[0] * 255).round().byte().movedim(0, -1).squeeze().numpy()).save(path)
    return str(path)


def test_the_command_turns_the_depth_with_its_picture(tmp_path):
    picture, distances = room()
    photo = save(picture, tmp_path / "room.png")
    depth = save(as_disparity(distances), tmp_path / "depth.png")
    options = ["--stereo", depth, "--ipd", "200", "--camera-height", str(ROOM.eye_height)]
    sphere = Equirect(512, 256, yaw=70)
    truth = torch.cat([seen(sphere, eye=eye)[0] for eye in (-0.1, 0.1)])

    assert (
        main(["convert", photo, str(tmp_path / "pair.png"), "--yaw", "70", *options, "--page"]) == 0
    )

    assert (tmp_path / "pair.html").exists()
    pair = read_panorama(tmp_path / "pair.png")
    assert pair.metadata.packing.eyes == "top and bottom"
    assert F.mse_loss(pair.pixels, truth) < 0.15 * F.mse_loss(truth.flip(0), truth) / 2


def test_a_folder_takes_each_depth_by_its_path_and_names_a_picture_that_has_none(tmp_path, capsys):
    picture, distances = rotunda(128, post_at=0)
    for name in ("a", "b", "up/a", "up/c"):
        save(picture, tmp_path / "in" / f"{name}.png")
    for name in ("a_depth", "up/c"):
        save(as_disparity(distances), tmp_path / "depth" / f"{name}.png")
    words = [tmp_path / "in", tmp_path / "out", "--stereo", tmp_path / "depth"]

    assert main(["convert", *map(str, words), "--layout", "left and right"]) != 0

    assert Image.open(tmp_path / "out" / "a.png").size == (256, 64)
    assert [path.name for path in (tmp_path / "out" / "up").glob("*.png")] == ["c.png"]
    assert "no depth map for b" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--ipd", "70"], "an option of --stereo"),
        (["--stereo", "depth.png", "--to", "fisheye"], "in two steps"),
        (["--stereo", "depth.png", "--ipd", "0.065"], "millimetres"),
        (["--stereo", "a.png"], "names the input"),
        (["--stereo", "."], "own folder"),
        (["--stereo", "colour.png"], "is in colour"),
    ],
)
def test_the_command_refuses_what_can_t_work(tmp_path, monkeypatch, capsys, options, words):
    monkeypatch.chdir(tmp_path)
    picture, distances = rotunda(128, post_at=0)
    for name, planes in (("a", picture), ("colour", picture), ("depth", as_disparity(distances))):
        save(planes, tmp_path / f"{name}.png")

    assert main(["convert", "a.png", "b.png", *options]) != 0

    assert words in capsys.readouterr().err and not (tmp_path / "b.png").exists()
