"""Stabilising, on clips whose camera is known by construction."""

import math
from functools import cache

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from torch.nn import functional as F

from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.motion import steadying
from omnipano.sphere_core.steps.motion.gravity import Sighting, fuse
from omnipano.sphere_core.steps.motion.smoothing import smoothed
from omnipano.sphere_core.steps.motion.steadying import TRACKING_WIDTH, steady_views
from omnipano.sphere_core.steps.motion.tracking import Shot
from support.sphere import erp_rays

RAYS = erp_rays(TRACKING_WIDTH).float()
UP = np.array([0.0, 1.0, 0.0])


@cache
def solid(seed):
    return torch.rand(1, 1, 48, 48, 48, generator=torch.Generator().manual_seed(seed))


def marble(points, seed=0):
    """Grey levels of a solid texture, at points within 1 of the origin."""
    return 255 * F.grid_sample(solid(seed), points[None, None], align_corners=False)[0, 0, 0]


def rays_of(camera, rays=RAYS):
    return rays @ torch.from_numpy(camera.as_matrix()).float().T


def noisy(values, seed):
    noise = torch.randn(values.shape, generator=torch.Generator().manual_seed(seed))
    return (values + 3 * noise).round().clamp(0, 255).byte().numpy()


def film(cameras, seed=0):
    return [noisy(marble(rays_of(each), seed), index) for index, each in enumerate(cameras)]


def shaken(count, degrees=2.0):
    angles = np.random.default_rng(count).uniform(-degrees, degrees, (count, 3))
    return Rotation.from_rotvec(angles, degrees=True)


def pan(times, speed):
    return Rotation.from_rotvec(np.outer(times, [0, speed, 0]), degrees=True)


def steadied(greys, mode="lock", times=None, pictures=None):
    """The rotations from each view's rays to its frame's, and the report."""
    times, report = np.arange(len(greys)) / 30 if times is None else times, Report()
    level = pictures is not None
    aims = steady_views(
        iter(greys), times, pictures, mode=mode, seconds=1, level=level, report=report
    )
    return Rotation.from_matrix([aim.axes().T.numpy() for aim in aims]), report


def worst(rotations, wanted):
    return math.degrees(np.max((wanted.inv() * rotations).magnitude()))


def test_lock_ignores_a_hand_and_a_passer_by():
    cameras, hand = shaken(8), marble(RAYS, 1)
    greys = film(cameras)
    for index, (grey, camera) in enumerate(zip(greys, cameras, strict=True)):
        passing = rays_of(pan([index], 1.0)[0] * camera)
        grey[passing[..., 0] > 0.8] = marble(passing, 2)[passing[..., 0] > 0.8]
        grey[RAYS[..., 1] < -0.2] = hand[RAYS[..., 1] < -0.2]  # 40% of the sphere

    views, report = steadied(greys)

    assert worst(cameras * views, cameras[0]) < 0.05
    assert not report.doubts


def sky_and(rays, is_detailed, contrast=1.0):
    return torch.where(is_detailed, 128 + contrast * (marble(rays) - 128), 128)


def test_a_roof_that_fills_half_the_sphere_is_not_followed():
    """All that shows of the scene is a skyline 12° high."""
    cameras, greys = shaken(6, 1.0), []
    for index, camera in enumerate(cameras):
        rays = rays_of(camera)
        scene = sky_and(rays, rays[..., 1] < 0.2)
        greys.append(noisy(torch.where(RAYS[..., 1] < 0, marble(RAYS, 1), scene), index))

    views, report = steadied(greys)

    assert worst(cameras * views, cameras[0]) < 0.1
    assert not report.doubts


def test_a_roof_under_a_bare_sky_is_doubted():
    _, report = steadied([noisy(sky_and(RAYS, RAYS[..., 1] < 0), seed) for seed in range(3)])
    assert "from 0.03 to 0.07 s" in report.doubts[0] and "fixed to the camera" in report.doubts[0]


def test_a_sharp_and_slow_passer_by_does_not_drag_a_faint_scene():
    cameras, greys = shaken(6, 1.0), []
    for index, camera in enumerate(cameras):
        rays, passing = rays_of(camera), rays_of(pan([index], 0.1)[0] * camera)
        scene = sky_and(rays, rays[..., 1].abs() < 0.15, contrast=0.1)
        greys.append(noisy(torch.where(passing[..., 0] > 0.9, marble(passing, 2), scene), index))

    views, _ = steadied(greys)

    assert worst(cameras * views, cameras[0]) < 0.1


def test_two_halves_that_turn_differently_are_doubted():
    greys = []
    for index, camera in enumerate(shaken(3)):
        nod = Rotation.from_rotvec([3 * index, 0, 0], degrees=True)
        rays, other = rays_of(camera), rays_of(nod * camera)
        greys.append(noisy(torch.where(rays[..., 0] > 0, marble(rays), marble(other, 1)), index))
    _, report = steadied(greys)
    assert "from 0.03 to 0.07 s: two large parts" in report.doubts[0]


def test_a_near_wall_is_not_taken_for_a_turn():
    """It is 1 m to the left, and the walk moves it by 8° in all."""
    cameras, greys = shaken(8, 1.0), []
    for index, camera in enumerate(cameras):
        rays = rays_of(camera)
        distances = 1 / (-rays[..., :1]).clamp(min=0.05)
        points = torch.tensor([0, 0, 0.02 * index]) + distances * rays
        greys.append(noisy(marble(F.normalize(points, dim=-1)), index))

    views, _ = steadied(greys)

    assert worst(cameras * views, cameras[0]) < 0.2


def test_a_large_turn_between_two_frames_is_found():
    cameras = Rotation.from_rotvec([[0, 0, 0], [10, -22, 7]], degrees=True)
    views, _ = steadied(film(cameras))
    assert worst(cameras * views, cameras[0]) < 0.05


def test_smooth_keeps_a_pan_at_uneven_times():
    times = np.cumsum([0, 1, 1, 3, 1, 2, 4, 1]) / 30
    views, _ = steadied(film(pan(times, 40)), "smooth", times)
    assert worst(views, Rotation.identity()) < 0.05


@pytest.mark.parametrize("speed", [20, 720])
def test_smoothing_takes_out_shake_and_keeps_a_spin(speed):
    times = np.arange(300) / 30
    shake = Rotation.from_rotvec(np.outer(np.sin(8 * math.tau * times), [2, 0, 1]), degrees=True)
    path = smoothed(pan(times, speed) * shake, times, 0.5)
    assert worst(path[60:-60], pan(times, speed)[60:-60]) < 0.01
    assert worst(path, pan(times, speed)) < 0.1 * speed  # At its ends it lags by under 0.1 s.


def test_smoothing_has_a_gaussians_response():
    times, frequency, sigma = np.arange(300) / 30, 0.4, 0.5
    wave = np.sin(math.tau * frequency * times)
    gain = math.exp(-((math.tau * frequency * sigma) ** 2) / 2)
    assert worst(smoothed(pan(wave, 5), times, sigma)[60:-60], pan(wave, 5 * gain)[60:-60]) < 0.01


def test_a_cut_starts_afresh_and_a_black_frame_does_not():
    cameras = shaken(7)
    greys = [*film(cameras[:4]), *film(cameras[4:], seed=1)]
    greys[2] *= 0

    views, report = steadied(greys)

    assert worst((cameras * views)[[0, 1, 3]], cameras[0]) < 0.05
    assert worst((cameras * views)[4:], cameras[4]) < 0.05
    assert "a cut at 0.13 s" in report.lines[-1]
    assert len(report.doubts) == 1 and "Lost track at 0.07 s" in report.doubts[0]


def test_a_fade_is_followed():
    cameras = shaken(5)
    gains = [0.1, 0.3, 1, 0.4, 0.1]
    views, _ = steadied(
        [(g * k).astype(np.uint8) for g, k in zip(film(cameras), gains, strict=True)]
    )
    assert worst(cameras * views, cameras[0]) < 0.05


@pytest.mark.parametrize("mode", ["smooth", "lock"])
@pytest.mark.parametrize("count", [1, 2, 5])
def test_a_still_camera_stays_exactly_still(mode, count):
    views, report = steadied(film(Rotation.identity(count)), mode)
    assert len(views) == count and not views.magnitude().any()
    assert not report.doubts


@pytest.mark.parametrize("steepness", [0, 1, 100], ids=["blank", "sky", "sea"])
def test_a_picture_that_shows_no_turn_is_left_alone(steepness):
    plain = 128 + 60 * (steepness * RAYS[..., 1]).tanh()
    views, report = steadied([noisy(plain, seed) for seed in range(3)])
    assert not views.magnitude().any()
    assert "Lost track from 0.00 to 0.07 s" in report.doubts[0]


def test_a_track_that_rests_on_one_small_thing_is_doubted():
    seen = [rays_of(camera) for camera in shaken(2, 1.0)]
    greys = [noisy(torch.where(rays[..., 2] > 0.9, marble(rays), 128), 0) for rays in seen]
    _, report = steadied(greys)
    assert "at 0.03 s: only one small part" in report.doubts[0]


def test_a_tilted_camera_is_levelled_and_keeps_its_heading():
    cameras = Rotation.from_rotvec([8, 0, -5], degrees=True) * shaken(2)

    def posts(index):
        x, y, z = rays_of(cameras[index], erp_rays(1024).float()).unbind(-1)
        shade = 0.5 + 0.3 * (8 * (12 * x.atan2(z)).sin()).tanh() * (1 - y * y) ** 3
        return shade.expand(1, 3, -1, -1)

    views, report = steadied(film(cameras), pictures=lambda indices: map(posts, indices))

    assert worst(cameras * views, (cameras * views)[0]) < 0.05
    assert np.degrees(np.linalg.norm((cameras * views).apply(UP) - UP, axis=1)).max() < 0.3
    assert worst(cameras * views, Rotation.identity()) < 2.5
    assert "Kept the horizon level" in report.lines[1]


@pytest.mark.parametrize(
    ("signs", "chances", "is_turned_over", "doubts"),
    [
        ([1, -1, 1], [0.01, 0.99, 0.01], True, ["seemed to be upside down"]),
        ([-1, 1, -1], [0.8, 0.01, 0.8], False, ["could be upside down"]),
    ],
)
def test_a_hanging_camera_takes_the_majoritys_way_up(
    monkeypatch, signs, chances, is_turned_over, doubts
):
    """Level is right about the axis in each frame, and the `signs` say whether about its end."""
    cameras = Rotation.from_rotvec([0, 0, 180], degrees=True) * shaken(5)

    def sightings(indices):
        ups = cameras[indices].inv().apply(UP) * np.array(signs)[:, None]
        return map(Sighting, ups, [0.3] * 3, chances)

    monkeypatch.setattr(steadying, "sight", lambda sighting: sighting)
    views, report = steadied(film(cameras), "smooth", pictures=sightings)

    wanted = Rotation.from_rotvec([0, 0, 0 if is_turned_over else 180], degrees=True)
    assert (
        np.degrees(np.linalg.norm((cameras * views).apply(UP) - wanted.apply(UP), axis=1)).max()
        < 0.1
    )
    assert worst(cameras * views, wanted) < 2.5
    assert all(part in doubt for part, doubt in zip(doubts, report.doubts, strict=True))


def test_an_unknown_horizon_is_said_and_left_as_it_lies():
    cameras, blank = shaken(2), torch.full((1, 3, 512, 1024), 0.5)
    views, report = steadied(film(cameras), pictures=lambda indices: [blank for _ in indices])
    assert worst(cameras * views, cameras[0]) < 0.05
    assert "horizon is unknown from 0.00 to 0.03 s" in report.doubts[0]


@pytest.mark.parametrize(
    ("tilt", "keyframes"),
    [(lambda t: 0.1 * t, 6), (lambda t: 10.0 * (t > 29), 0)],
    ids=["drift", "dissolve"],
)
def test_gravity_follows_the_track_and_outvotes_a_wrong_vertical(tilt, keyframes):
    times = np.arange(0, 60, 0.5)
    shot = Shot(np.arange(120), Rotation.identity(120), 0 * times, keyframes * times, 0 * times)
    ups = Rotation.from_rotvec(np.outer(tilt(times), [1, 0, 0]), degrees=True).apply(UP)
    samples = np.arange(2, 120, 5)
    sightings = [Sighting(up, 0.3) for up in ups[samples]]
    sightings[5] = Sighting(np.array([0.6, 0.8, 0]), 0.3)

    gravity = fuse(shot, times, samples, sightings)

    misses = np.degrees(np.linalg.norm(gravity.ups - ups, axis=1))
    assert misses[abs(times - 30) > 4].max() < 0.3
