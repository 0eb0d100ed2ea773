"""Level, on scenes whose vertical is known by construction."""

import math

import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.cli import main
from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.level import Level
from omnipano.sphere_core.steps.vertical.edges import find_lines, gradient_of
from omnipano.sphere_core.steps.vertical.finding import Vertical
from omnipano.sphere_core.steps.vertical.posterior import Cue, Estimate, fuse, locate
from omnipano.sphere_core.steps.vertical.search import Basin
from omnipano.sphere_core.steps.vertical.verdict import judge
from support.files import v360
from support.frames import reprojection
from support.sphere import cap, erp_rays, turned

UP = np.array([0.0, 1.0, 0.0])


def levelled(frame):
    report = Report()
    return Level().fit([frame], report), report


def zenith(pitch, roll):
    """Where a camera with this tilt sees up."""
    return turned(torch.eye(3).double(), pitch=pitch, roll=roll)[:, 1].numpy()


def miss(fitted, pitch, roll):
    cosine = zenith(fitted.pitch, fitted.roll) @ zenith(pitch, roll)
    return math.degrees(math.acos(min(1, cosine)))


def painted(shade, pitch, roll):
    """A frame whose colours are a function of the world's x, y and z."""
    colours = shade(*turned(erp_rays(1024), pitch=pitch, roll=roll).float().unbind(-1))
    return Frame(colours.expand(1, 3, -1, -1))


def sea(x, y, z):
    return 0.2 + 0.6 * (400 * y).sigmoid()


def lawn(x, y, z):
    """A blue sky over flat green."""
    sky = (400 * y).sigmoid()
    return torch.stack([0.2 + 0.3 * sky, 0.3 + 0.3 * sky, 0.1 + 0.7 * sky])


def posts(x, y, z):
    """Meridians that fade out, so that there is no horizon and nothing level."""
    return 0.5 + 0.3 * (8 * (12 * x.atan2(z)).sin()).tanh() * (1 - y * y) ** 3


def hills(x, y, z):
    """A ridge that lies 1° to 4° over the horizon."""
    ridge = 2.5 + (3 * x.atan2(z)).sin() + 0.5 * (7 * x.atan2(z)).cos()
    return 0.2 + 0.6 * (6 * (y.asin().rad2deg() - ridge)).sigmoid()


def hillside(x, y, z):
    """A field that slopes by 6°, and woods that reach 2° over it or over the true horizon."""
    field = math.radians(6) * x
    woods = field.clamp(min=0) + math.radians(2)
    over_field, sky = (400 * (y - field)).sigmoid(), (400 * (y - woods)).sigmoid()
    return torch.stack([0.1 + 0.5 * sky, 0.1 + 0.4 * over_field + 0.2 * sky, 0.1 + 0.8 * sky])


def sky_only(x, y, z):
    """Haze at the horizon, and the same sky below it, with no edge anywhere."""
    haze = (-((y * y + 0.003).sqrt()) / 0.15).exp()
    return torch.stack([0.2 + 0.5 * haze, 0.3 + 0.4 * haze, 0.7 + 0.05 * haze])


@pytest.fixture(scope="module")
def room(hotel):
    return lambda pitch, roll: Frame(reprojection(pitch=pitch, roll=roll)(hotel)[0])


@pytest.mark.parametrize(("pitch", "roll"), [(3, -2), (-18, 25), (35, 0), (0, -44)])
def test_a_room_s_vertical_is_found_and_not_a_wall_s(room, pitch, roll):
    fitted, report = levelled(room(pitch, roll))

    assert miss(fitted, pitch, roll) < 0.5 and fitted.uncertainty < 0.5
    assert "vertical lines" in report.lines[0] and f"±{fitted.uncertainty:.1f}°" in report.lines[0]
    assert not report.doubts


@pytest.mark.parametrize(
    ("shade", "cue", "tolerance"),
    [
        (posts, "vertical lines", 0.1),
        (sea, "skyline", 0.3),
        (hills, "skyline", 1),
        (sky_only, "reflection", 0.3),
    ],
)
def test_one_cue_is_enough(shade, cue, tolerance):
    fitted, report = levelled(painted(shade, 24, -31))

    assert miss(fitted, 24, -31) < min(tolerance, 2 * fitted.uncertainty)
    assert cue in report.lines[0]


def test_a_hillside_is_not_taken_for_a_tilt():
    fitted, report = levelled(painted(hillside, 20, 0))

    assert (fitted.pitch, fitted.roll) == (0, 0) and "best guess" in report.doubts[0]


def test_the_steps_of_a_small_aliased_picture_do_not_pass_for_upright_lines(hotel):
    small = v360(hotel, "e:e:pitch=6:interp=lanczos:w=384:h=192")

    fitted, _ = levelled(Frame(small))

    assert miss(fitted, 6, 0) < 0.7


@pytest.mark.parametrize("stops", [-12, 10])
def test_an_hdr_is_levelled_whatever_its_unit_of_light(room, stops):
    light = room(-18, 25).linear_values() * 2.0**stops

    fitted, report = levelled(Frame(light, encoding=Encoding.LINEAR))

    assert miss(fitted, -18, 25) < 0.5 and not report.doubts


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_half_floats_of_another_size_are_levelled(room, dtype):
    pixels = torch.nn.functional.avg_pool2d(room(6, 0).pixels, 2).to(dtype)
    frame = Frame(pixels).with_missing(cap(512, 0, -90, 20).to(dtype))

    fitted, _ = levelled(frame)

    assert miss(fitted, 6, 0) < 0.7 and fitted(frame).pixels.dtype == dtype


def test_a_level_picture_is_left_exactly_as_it_is(hotel):
    frame = Frame(hotel)

    fitted, report = levelled(frame)

    assert torch.equal(fitted(frame).pixels, hotel) and fitted.uncertainty < 0.7
    assert "no clear tilt" in report.lines[0] and not report.doubts


@pytest.mark.parametrize("name", ["noise", "black", "missing"])
def test_a_picture_that_shows_no_vertical_is_refused(name):
    noise = torch.rand(1, 3, 128, 256, generator=torch.Generator().manual_seed(0))
    frame = Frame(noise * (name != "black"))

    fitted, report = levelled(frame.with_missing(noise[:, :1] * 0 + (name == "missing")))

    assert (fitted.pitch, fitted.roll, fitted.uncertainty) == (0, 0, 90)
    assert "neither straight lines that meet nor a clear horizon" in report.doubts[0]


def test_the_rim_of_a_missing_part_is_no_horizon():
    frame = painted(sea, 6, 0)
    holes = cap(1024, 90, -80, 70).float()

    fitted, _ = levelled(Frame(frame.pixels * (1 - holes)).with_missing(holes))

    assert miss(fitted, 6, 0) < 0.4


@pytest.mark.parametrize(("pitch", "roll"), [(55, 0), (0, -58), (10, 90)])
def test_a_room_on_its_side_is_not_laid_on_a_wall(room, pitch, roll):
    fitted, report = levelled(room(pitch, roll))

    assert miss(fitted, pitch, roll) < 0.5
    assert roll < 90 or "Check that it is upright" in report.doubts[0]


def test_an_upside_down_room_is_never_passed_in_silence(hotel):
    _, report = levelled(Frame(hotel.flip(-2, -1)))

    assert "upside down" in report.doubts[0]


def test_a_sky_below_is_turned_over_unless_a_pose_says_otherwise():
    frame = painted(lawn, 5, 170)

    fitted, report = levelled(frame)
    posed, refusal = levelled(frame.with_metadata(is_level=True))

    assert miss(fitted, 5, 170) < 0.3 and "seemed to be upside down" in report.doubts[-2]
    assert "wrong pole. Level the original first" in report.doubts[-1]
    assert fitted(frame).pixels[:, 2, :240].min() > 0.79
    assert (posed.pitch, posed.roll) == (0, 0) and "against its pose tags" in refusal.doubts[0]


def test_a_pose_yields_to_a_room_s_lines_and_not_to_a_skyline(room):
    wrong, report = levelled(room(2, 0).with_metadata(is_level=True))
    kept, quiet = levelled(painted(hills, 2, 0).with_metadata(is_level=True))

    assert miss(wrong, 2, 0) < 0.5 and "overrides its pose tags" in report.lines[1]
    assert (kept.pitch, kept.roll) == (0, 0) and not quiet.doubts


def test_a_clip_that_hangs_keeps_one_tilt_across_a_roll_of_180_degrees():
    clip = [painted(lawn, 0, roll) for roll in (179.5, -179.5)]

    fitted = Level().fit(clip, report := Report())

    assert miss(fitted, 0, 180) < 0.8 and not any("changes" in line for line in report.lines)


def test_the_refused_frames_of_a_clip_have_no_vote():
    refused = painted(hillside, 20, 0)

    fitted = Level().fit([refused, painted(posts, 20, 0), refused], report := Report())

    assert miss(fitted, 20, 0) < 0.2 and not any("changes" in line for line in report.lines)


def test_convert_measures_the_tilt_that_is_left_after_a_roll_of_180_degrees(tmp_path):
    hanging, result = tmp_path / "hanging.png", tmp_path / "result.png"
    pixels = painted(sea, 5, 175).pixels[0].movedim(0, -1)
    Image.fromarray((255 * pixels).byte().numpy()).save(hanging)

    assert main(["convert", str(hanging), str(result), "--roll=180", "--level"]) == 0

    values = np.array(Image.open(result))
    assert values[:253].min() > 190 and values[259:].max() < 65  # The horizon is within 1°.


def test_posed_depth_is_told_to_follow_its_photograph():
    depth = Frame(torch.ones(1, 3, 8, 16), encoding=Encoding.DISTANCE).with_metadata(is_level=True)

    fitted, report = levelled(depth)

    assert fitted.pitch == 0 and "as its photograph does" in report.doubts[0]


def measured(name, pitch, bias):
    exact = Estimate(zenith(pitch, 0), np.zeros((3, 3)), 0)
    return Cue(name, bias, clear=1).of_vertical(exact, evidence=math.inf)


def judged(*measurements, rival=0.0, is_posed=False):
    estimate, report = fuse(measurements, measurements[0].direction), Report()
    runner_up = Basin(Estimate(zenith(0, 40), np.zeros((3, 3)), 0), rival)
    return judge(Vertical(estimate, list(measurements), runner_up), is_posed, report), report


def test_doubts_name_a_rough_cue_a_disagreement_and_a_runner_up():
    _, rough = judged(measured("skyline", 20, 0.8))
    vague, guess = judged(measured("skyline", 20, 1.5))
    _, split = judged(measured("skyline", 20, 0.4), measured("lines", 25, 0.4))
    _, close = judged(measured("lines", 20, 0.2), rival=0.1)
    torn, even = judged(measured("lines", 20, 0.2), rival=0.4)

    assert "skyline can only show the vertical roughly" in rough.doubts[0]
    assert vague.tilt == (0, 0) and "best guess is pitch 20.0°, roll 0.0°" in guess.doubts[0]
    assert "(±2.6°). That could be 8° off. Level it by eye" in guess.doubts[0]
    assert "may be level as it is" in judged(measured("skyline", 4, 1.5))[1].doubts[0]
    assert "disagree by 5.0°" in split.doubts[0]
    assert "pitch 0.0°, roll 40.0°" in close.doubts[0]
    assert torn.tilt == (0, 0) and "a wall can pass for a floor" in even.doubts[0]


@pytest.mark.parametrize("is_posed", [False, True])
def test_the_turn_grows_from_nothing_to_the_whole_tilt_without_a_jump(is_posed):
    tilts = np.arange(0.2, 2.5, 0.04)

    turns = [judged(measured("lines", t, 0.15), is_posed=is_posed)[0].tilt.pitch for t in tilts]

    assert turns[0] == 0 and turns[-1] == pytest.approx(tilts[-1], abs=0.01)
    assert 0 <= np.diff(turns).min() <= np.diff(turns).max() < 0.25


def test_a_gaussian_s_mean_and_covariance_are_recovered():
    centre, sigmas = np.radians([2.0, -3.0]), np.radians([0.3, 0.6])

    found = locate(lambda ups, _: -0.5 * (((ups[:, ::2] - centre) / sigmas) ** 2).sum(1), UP)

    assert found.direction[::2] == pytest.approx(centre, abs=2e-4)
    assert np.diag(found.covariance)[::2] == pytest.approx(sigmas**2, rel=0.05)


def test_a_great_circle_is_found_at_high_latitudes_too():
    normal = zenith(70, 20)
    grey = (400 * erp_rays(1024) @ torch.from_numpy(normal)).sigmoid().float().numpy()

    lines = find_lines(gradient_of(grey, np.ones(grey.shape, bool), sigma=1))

    assert lines.lengths.sum() == pytest.approx(360, rel=0.03)
    assert abs(lines.normals[lines.lengths.argmax()] @ normal) > math.cos(math.radians(0.05))
