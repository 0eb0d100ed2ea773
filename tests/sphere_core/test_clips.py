"""Steps on a lazy clip: fitted once, resampled once, and steady from frame to frame."""

from fractions import Fraction

import pytest
import torch

from omnipano.sphere_core.files.video.footage import VideoInMemory
from omnipano.sphere_core.filters.video_curves import to_hdr_video
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, Perspective
from omnipano.sphere_core.geometry.paths import timed_path
from omnipano.sphere_core.runtime.memory import to_bytes
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps import lenses, reprojection
from omnipano.sphere_core.steps.clip import Clip
from omnipano.sphere_core.steps.heal import Heal
from omnipano.sphere_core.steps.level import Level
from omnipano.sphere_core.steps.reframing import reframe
from omnipano.sphere_core.steps.reproject import Reproject
from omnipano.sphere_core.steps.stabilise import Stabilise
from omnipano.sphere_core.steps.step import key_frame
from support.sphere import camera_rays, cap, erp_rays, psnr, turned, waves

RAYS = erp_rays(256)
HOLE, RING = cap(512, 0, -90, 15), cap(512, 0, -90, 25) & ~cap(512, 0, -90, 17)


def clip_of(pictures):
    frames = [Frame(each, Equirect.of(each)) for each in pictures.split(1)]
    return Clip.of(VideoInMemory.at_rate(frames, Fraction(10), 8))


def applied(step, frame):
    return step.fit([frame], Report())(frame)


def pictures_of(clip):
    return torch.cat([frame.in_floats().pixels for frame in clip])


def floor(shift=0.0):
    """A mottled floor, 1 below a camera that has moved sideways."""
    rays = erp_rays(512)
    on_floor = rays / rays[..., 1:2].abs().clamp(min=0.05) + torch.tensor([shift, 0, 0])
    return 0.25 + 0.25 * waves(on_floor, 40) + 0.25 * waves(on_floor.flip(-1), 23)


def with_noise(pictures):
    noise = torch.randn(pictures.shape, generator=torch.Generator().manual_seed(0))
    return to_bytes(pictures + 0.01 * noise)


def test_successive_turns_and_a_view_are_one_resampling(monkeypatch):
    steps = [Reproject(yaw=40), Reproject(pitch=25), Reproject(roll=-10, level=True)]
    clip = clip_of(waves(RAYS).expand(3, -1, -1, -1)).after(steps, Report())
    clip = reframe(clip, [Perspective(64, 48, 80, yaw=100, pitch=-20)], Report())
    warps, warp = [], reprojection.warp_frame
    monkeypatch.setattr(reprojection, "warp_frame", lambda *words: warps.append(1) or warp(*words))

    filmed = pictures_of(clip)

    rays = turned(turned(turned(camera_rays(64, 48, 80, 100, -20), roll=10), pitch=25), yaw=40)
    assert len(warps) == 3 and psnr(filmed, waves(rays)) > 45


def test_a_dual_fisheye_is_calibrated_once(hotel, monkeypatch):
    circles = applied(Reproject(target="dual-fisheye", width=256), Frame(hotel, Equirect.of(hotel)))
    fits, calibrate = [], lenses.calibrate
    monkeypatch.setattr(lenses, "calibrate", lambda *words: fits.append(1) or calibrate(*words))

    clip = clip_of(circles.pixels.expand(4, -1, -1, -1))
    spheres = pictures_of(clip.after([Reproject("dual-fisheye"), Reproject(yaw=30)], Report()))

    assert len(fits) == 1 and len(spheres) == 4


def test_a_still_camera_s_fill_changes_less_than_its_floor_and_copies_no_passer_by():
    pictures = floor() * torch.linspace(1, 0.8, 9)[:, None, None, None]
    pictures[4] *= ~cap(512, 60, -62, 11)[0]
    report = Report()

    clip = clip_of(with_noise(pictures.masked_fill(HOLE, 0)))
    healed = pictures_of(clip.after([Heal(HOLE.float())], report))

    changes = healed.diff(dim=0).abs().mean(1)
    inside, around = changes[:, HOLE[0, 0]], changes[:, RING[0, 0]]
    assert (inside.mean(1) < around.median(1).values).all() and inside.max() < 0.03
    brightness = healed[..., HOLE[0, 0]].mean((1, 2))
    assert brightness[-1] / brightness[0] == pytest.approx(0.8, abs=0.01)
    assert any("stands still" in line for line in report.lines)


def test_a_held_fill_gives_way_when_the_camera_moves_at_the_end():
    pictures = torch.cat([floor()] * 9 + [floor(0.37) * torch.tensor([0.4, 0.7, 1])[:, None, None]])
    clip = clip_of(with_noise(pictures.masked_fill(HOLE, 0)))

    healed = pictures_of(clip.after([Heal(HOLE.float())], Report()))[..., HOLE[0, 0]]

    held, last = (healed[index] - healed[index].mean(-1, keepdim=True) for index in (0, -1))
    assert torch.cosine_similarity(held, last).max() < 0.9 and healed[-1].min() > 0


def test_a_black_frame_in_the_middle_doesn_t_stand_for_a_clip():
    pictures = waves(RAYS) * torch.tensor([1, 1, 0.02, 1, 1])[:, None, None, None]

    assert key_frame(clip_of(pictures)).metadata.frame_number == 1


def test_over_a_moving_floor_the_fill_follows_its_colour():
    tints = torch.tensor([1.3, 0.9, 0.5])
    gains = torch.ones(3).lerp(tints, torch.linspace(0, 1, 6)[:, None])[..., None, None]
    pictures = torch.cat([floor(0.11 * step) for step in range(6)]) * gains
    report = Report()

    clip = clip_of(with_noise(pictures.masked_fill(HOLE, 0)))
    healed = pictures_of(clip.after([Heal(HOLE.float())], report))

    outer = HOLE & ~cap(512, 0, -90, 8)  # Near the pole, a few places would count many times.
    colours = healed[..., outer[0, 0]].mean(-1)
    assert (colours - 0.5 * gains[..., 0, 0]).abs().max() < 0.05  # while they change by 0.25
    assert not any("stands still" in line for line in report.lines)
    assert "copies whatever passes" in report.doubts[-1]


def test_lock_holds_a_shaken_room_and_its_pose_says_how_each_frame_was_turned(hotel):
    room = applied(Reproject(width=512), Frame(hotel, Equirect.of(hotel)))
    shakes = [{"yaw": 3 * k % 5, "pitch": 2 * k % 3, "roll": -(k % 4)} for k in range(6)]
    shaken = torch.cat([applied(Reproject(**shake), room).pixels for shake in shakes])

    clip = clip_of(shaken).after([Stabilise("lock")], Report())

    steady = pictures_of(clip)
    assert psnr(steady[1:], steady[:1]) > 10 + psnr(shaken[1:], shaken[:1])
    for index, shake in enumerate(shakes):
        turn = clip.pose(0).unmount(clip.turn_at(index))
        assert vars(turn) == pytest.approx(shake, abs=0.1)


def test_a_retouch_goes_before_the_turns_but_after_the_eyes_are_named():
    pair = Frame(waves(erp_rays(128, 96)))
    clip = Clip.of(VideoInMemory.at_rate([pair] * 2, Fraction(10), 8))
    steps = [Reproject("equirect", eye="top and bottom"), Reproject(yaw=20), Reproject(eye="top")]

    clip = clip.after(steps, Report()).then(lambda frame: frame).after(steps[1:2], Report())

    assert clip.unturned()[0].pixels.shape == (2, 3, 64, 128)
    assert clip.turn_at(0).yaw == pytest.approx(-40)


@pytest.mark.parametrize("seconds", [0, 60])
def test_the_shortest_and_the_longest_smoothing_keep_a_steady_pan(hotel, seconds):
    room = applied(Reproject(width=256), Frame(hotel, Equirect.of(hotel))).pixels
    panning = torch.cat([room.roll(shift, -1) for shift in (0, 1, 2)])

    clip = clip_of(panning).after([Stabilise("smooth", seconds)], Report())

    assert psnr(pictures_of(clip), panning) > 40


def test_level_doubts_a_tilt_that_changes(hotel):
    room = Frame(hotel, Equirect.of(hotel))
    tilted = torch.cat([applied(Reproject(roll=roll), room).pixels for roll in (4, 12, 13)])
    report = Report()

    assert Level().fit(clip_of(tilted), report).roll == pytest.approx(12, abs=0.5)
    assert "Use Stabilise" in report.doubts[-1]


def test_a_trim_takes_the_frames_that_begin_within_it():
    clip = clip_of(torch.rand(10, 3, 8, 16)).trimmed(0.2).trimmed(0.1, 0.35)

    assert list(clip.numbers) == [3, 4, 5, 6] and clip.times == pytest.approx([0, 0.1, 0.2, 0.3])
    with pytest.raises(ValueError, match="No frame is left"):
        clip.trimmed(0.4)


def test_a_timed_path_is_at_each_key_on_its_time_and_rests_outside_them():
    keys = [Perspective(8, 8, fov, yaw=yaw) for yaw, fov in ((170, 90), (-150, 60), (-100, 60))]

    cameras = timed_path(keys, [1, 2, 6], [0, 1, 1.5, 2, 6, 9])

    yaws = [camera.yaw for camera in cameras]
    assert yaws[:2] + yaws[3:] == pytest.approx([170, 170, 210, 260, 260]) and 170 < yaws[2] < 210


@pytest.mark.parametrize(("transfer", "white"), [("PQ", 0.58), ("HLG", 0.75)])
def test_a_logo_s_white_is_the_reference_white_of_bt_2408(transfer, white):
    assert to_hdr_video(torch.ones(1, 3, 1, 1), transfer).flatten().tolist() == pytest.approx(
        [white] * 3, abs=0.002
    )


def test_the_key_frame_is_read_once_for_all_the_fits(monkeypatch):
    reads, frames = [], VideoInMemory.frames
    monkeypatch.setattr(VideoInMemory, "frames", lambda *words: reads.append(1) or frames(*words))
    steps = [Reproject(yaw=40), Reproject(pitch=25), Reproject(roll=-10)]

    clip = clip_of(waves(RAYS).expand(3, -1, -1, -1)).after(steps, Report())
    middle = key_frame(clip)

    assert len(reads) == 1 and torch.equal(middle.pixels, pictures_of(clip)[1:2])
