"""Stabilising, on clips whose camera is known by construction."""

import math
from functools import cache

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation
from torch.nn import functional as F

from omnipano.sphere_core.runtime.report import Report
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
    angles = [[aim.yaw, -aim.pitch, -aim.roll] for aim in aims]
    return Rotation.from_euler("YXZ", angles, degrees=True), report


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
    assert "Kept the horizon level" in report.lines[-1]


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
