"""What comes back from a noisy return, what stays hidden, and what the user is told."""

import io

import pytest
import torch
from PIL import Image, ImageDraw, ImageFont

from omnipano.sphere_core.files.eight_bit import from_pillow, to_pillow
from omnipano.sphere_core.filters.spatial import blur, repeat_edges
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, Perspective, resample_masked
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.views.edits.edit import Kind
from omnipano.sphere_core.views.edits.faint import Difference
from omnipano.sphere_core.views.edits.finding import percentage
from omnipano.sphere_core.views.edits.insertion import Insertion
from omnipano.sphere_core.views.tiles import tile_sphere
from support.sphere import cap, erp_rays

CAMERA = Perspective(192, 160, 60, yaw=-20, pitch=-15)
FRONT = Perspective(128, 128, 60)


def extract(panorama, camera=CAMERA):
    return resample_masked(panorama, None, Equirect.of(panorama), camera)[0]


def box(left, top, right, bottom, camera=CAMERA):
    mask = torch.zeros(1, 1, camera.height, camera.width)
    mask[..., top:bottom, left:right] = 1
    return mask


def as_jpeg(view, quality=95):
    to_pillow(view[0].clamp(0, 1)).save(file := io.BytesIO(), "JPEG", quality=quality)
    return from_pillow(Image.open(file))


def returned(view, panorama, mask=None, **options):
    """The change that the camera sees once the view is back, and the report."""
    report = Report()
    result = Insertion(CAMERA, report=report, **options)(view, panorama, mask=mask).panorama
    return extract(result) - extract(panorama), report


def share(change, edit):
    return float((change * edit).sum() / edit.square().sum())


@pytest.mark.parametrize("strength", [0.03, 0.12])
def test_a_broad_tint_comes_back_from_a_jpeg_and_the_jpeg_s_noise_does_not(hotel, strength):
    view = extract(hotel)
    tint = view * strength * torch.tensor([-1, 1, -1])[:, None, None] * box(0, 0, 120, 160)

    change, report = returned(as_jpeg(view + tint), hotel)

    assert share(change, tint) > 0.95
    assert not change[..., 145:].any()
    assert 60 <= int(report.lines[0].split("%")[0]) <= 75  # the tint has 64% of the solid angle
    assert not report.doubts


def test_a_tint_of_all_the_view_is_not_taken_for_a_truncation(hotel):
    view = extract(hotel)
    tinted = from_pillow(to_pillow(0.97 * view[0]))

    change, _ = returned(tinted, hotel)

    inner = box(16, 16, 176, 144)
    assert float((change * inner).sum() / (view * inner).sum()) == pytest.approx(-0.03, rel=0.03)


def test_a_tint_is_followed_into_a_part_where_it_is_under_the_noise():
    noise = torch.randn(1, 3, 128, 128, generator=torch.Generator().manual_seed(0)) / 255
    before = torch.full_like(noise, 0.8)
    before[..., 64:] = 0.2
    is_seen = torch.zeros(1, 1, 128, 128, dtype=torch.bool)
    is_seen[..., :64, :64] = True
    after = before + noise
    after[..., :64, :] += 0.03 * before[..., :64, :]
    difference = Difference(before, after, is_seen.float(), repeat_edges)

    grown = difference.with_whole_tints(is_seen)

    assert grown[..., :56, :].all()
    assert not grown[..., 76:, :].any()


def test_every_object_comes_back_however_much_stronger_another_is(hotel):
    view = extract(hotel)
    strong, weak = -view * box(20, 20, 60, 60), -0.2 * view * box(140, 100, 160, 130)

    change, _ = returned(as_jpeg(view + strong + weak), hotel, kind=Kind.OBJECT)

    assert min(share(change, strong), share(change, weak)) > 0.9  # resampling softens their edges


@pytest.mark.parametrize("size", [(216, 168), (192, 166)])
def test_a_stretched_view_lands_where_it_was(hotel, size):
    view = extract(hotel)
    edit = -view * box(20, 8, 40, 16)  # 8 pixels high, so a pixel's error loses an eighth
    stretched = from_pillow(to_pillow((view + edit)[0]).resize(size, Image.Resampling.LANCZOS))

    change, report = returned(stretched, hotel)

    assert share(change, edit) == pytest.approx(share(returned(view + edit, hotel)[0], edit), 0.04)
    assert "stretched" in report.lines[0]


@pytest.mark.parametrize(("editor", "kind"), [(as_jpeg, Kind.OTHER), (torch.clone, Kind.LIGHT)])
def test_an_editor_that_changed_nothing_is_reported(hotel, editor, kind):
    change, report = returned(editor(extract(hotel)), hotel, kind=kind)

    assert not change.any()
    assert report.doubts[0].startswith("Nothing came back")


@pytest.mark.parametrize("kind", [Kind.OTHER, Kind.OBJECT])
@pytest.mark.parametrize("editor", [as_jpeg, torch.clone])
def test_an_edit_is_reported_as_left_out_only_if_it_is_outside_the_mask(hotel, editor, kind):
    painted = box(20, 20, 60, 60)
    view = editor(extract(hotel) * (1 - painted))

    change, outside = returned(view, hotel, box(120, 100, 160, 140), kind=kind)
    _, inside = returned(view, hotel, painted, kind=kind)

    assert not (change * painted).any()
    assert "were left out" in outside.doubts[0]
    assert not inside.doubts


def test_an_edit_that_fades_into_the_noise_is_reported(hotel):
    view = extract(hotel)
    glow = blur(box(60, 50, 130, 110), 20)

    _, report = returned(as_jpeg(view + 0.009 * glow, 85), hotel)

    assert "barely above the noise" in report.doubts[0]


def test_a_faint_credit_line_comes_back_beside_a_strong_edit(hotel):
    view, letters = extract(hotel), Image.new("RGB", (CAMERA.width, CAMERA.height))
    ImageDraw.Draw(letters).text((70, 8), "Photo: J. Smith", "white", ImageFont.load_default(12))
    credit = 0.08 * from_pillow(letters)
    edited = view * (1 - box(20, 100, 60, 140)) + credit

    change, _ = returned(as_jpeg(edited, 75), hotel)

    whole, _ = returned(as_jpeg(edited, 75), hotel, box(60, 0, 192, 40))
    assert share(change, credit) > 0.95 * share(whole, credit) > 0.5


def test_a_plain_sky_that_returns_as_a_jpeg_is_no_edit():
    rays = erp_rays(512).float().movedim(-1, 0)[None]
    sky = torch.tensor([0.4, 0.6, 0.85])[:, None, None] - 0.1 * rays[:, 1:2]

    change, report = returned(as_jpeg(extract(sky), 75), sky)

    assert change.abs().max() < 1e-6
    assert [doubt[:17] for doubt in report.doubts] == ["Nothing came back"]


def test_an_object_in_a_black_and_white_return_leaves_a_bright_sky_blue(hotel):
    blue = torch.tensor([0.6, 0.8, 1])[:, None, None]
    panorama = torch.where(cap(1024, -20, 15, 20), blue, hotel)
    view = extract(panorama) * (1 - box(20, 100, 60, 140))
    grey = from_pillow(to_pillow(view[0].clamp(0, 1)).convert("L").convert("RGB"))

    change, report = returned(as_jpeg(grey), panorama, kind=Kind.OBJECT)

    assert not change[..., :80, :].any() and change[..., 105:135, 25:55].mean() < -0.05
    assert "tint was left out" in report.doubts[0]


@pytest.mark.parametrize(("part", "words"), [(0, "0%"), (0.0004, "0.04%"), (0.126, "13%")])
def test_a_share_is_not_overstated(part, words):
    assert percentage(part) == words


def covered(view, way):
    """The view with the sign in its middle blurred or filled, by an editor that clips."""
    view = view.clamp(0, 1)
    cover = blur(view, 4) if way == "blur" else torch.full_like(view, 0.97)
    return view.lerp(cover, box(24, 24, 104, 104, FRONT))


@pytest.mark.parametrize(("way", "masked"), [("blur", False), ("fill", False), ("blur", True)])
@pytest.mark.parametrize(("ink", "paper", "stroke"), [(0.66, 4, 3), (1.3, 1.8, 3), (0.2, 0.9, 1)])
def test_covered_writing_stays_hidden_at_any_exposure(ink, paper, stroke, way, masked):
    """Strokes of 3 pixels show in the view, unless both tones clip. Those of 1 are too fine."""
    is_ink = (torch.arange(1024) // stroke % 2 == 0).expand(1, 1, 512, -1)
    panorama = torch.where(cap(1024, 0, 0, 12), torch.where(is_ink, ink, paper), 0.4)
    panorama = panorama.expand(1, 3, -1, -1)
    mask = box(24, 24, 104, 104, FRONT) if masked else None

    result = Insertion(FRONT)(covered(extract(panorama, FRONT), way), panorama, mask=mask).panorama

    sign, grey = cap(1024, 0, 0, 10), result[:, :1]
    assert abs(grey[sign & ~is_ink].mean() - grey[sign & is_ink].mean()) < 1 / 255
    assert result.max() <= 1


@pytest.mark.parametrize("quality", [95, 75])
def test_a_blur_that_returns_as_jpeg_hides_writing_that_was_all_clipped(hotel, quality):
    is_ink = (torch.arange(1024) // 3 % 2 == 0).expand(1, 1, 512, -1)
    panorama = torch.where(cap(1024, 0, 0, 12), torch.where(is_ink, 1.3, 1.8), hotel)
    view = as_jpeg(covered(extract(panorama, FRONT), "blur"), quality)

    grey = Insertion(FRONT)(view, panorama).panorama[:, :1]

    sign = cap(1024, 0, 0, 10)
    assert abs(grey[sign & ~is_ink].mean() - grey[sign & is_ink].mean()) < 1 / 255
    assert grey.max() <= 1


def test_blurred_tiles_hide_writing_that_was_all_clipped():
    is_ink = (torch.arange(256) // 2 % 2 == 0).expand(1, 1, 128, -1)
    panorama = torch.where(cap(256, 0, 0, 15), torch.where(is_ink, 1.3, 1.8), 0.4)
    tiling = tile_sphere(Frame(panorama.expand(1, 3, -1, -1)), 96, Report())

    tiles = blur(tiling.tiles.clamp(0, 1), 3).split(1)

    assert tiling.merge(tiles, Report()).pixels.max() < 1.001


def test_a_tint_keeps_the_detail_that_is_finer_than_the_view():
    grain = 0.4 + 0.2 * torch.rand(1, 3, 512, 1024, generator=torch.Generator().manual_seed(0))
    camera = Perspective(64, 64, 60)

    result = Insertion(camera)(0.9 * extract(grain, camera), grain).panorama

    error = (result - 0.9 * grain)[..., cap(1024, 0, 0, 25)[0, 0]]
    assert error.std() < 0.1 * grain.std()


def lamp_on_a_smooth_ceiling():
    """A lamp of 30 in a glow that falls off smoothly, with one black pixel of ringing beside it."""
    angle = erp_rays(512)[..., 2].clamp(-1, 1).acos().rad2deg().float()
    panorama = (0.5 + 3 / (1 + angle**2 / 4)).expand(1, 3, -1, -1).clone()
    panorama[..., 127:129, 255:257] = 30
    panorama[..., 127, 257] = 0
    return panorama


def light_above_1(panorama):
    return float((panorama - 1).clamp(min=0).sum())


def test_a_lamp_outlives_a_tint_that_returns_as_a_coarse_jpeg():
    panorama = lamp_on_a_smooth_ceiling()

    result = Insertion(FRONT)(as_jpeg(0.95 * extract(panorama, FRONT).clamp(0, 1), 75), panorama)

    assert light_above_1(result.panorama) > 0.9 * light_above_1(panorama)


def test_a_lamp_outlives_a_grade_of_its_tiles():
    panorama = lamp_on_a_smooth_ceiling()
    tiling = tile_sphere(Frame(panorama), 192, Report())

    tiles = tiling.tiles.clamp(0, 1) * torch.tensor([1, 0.97, 0.94])[:, None, None]

    result = tiling.merge(tiles.split(1), Report()).pixels
    assert light_above_1(result) > 0.9 * light_above_1(panorama)


def test_a_restyled_view_is_no_object_and_comes_back_whole(hotel):
    view = extract(hotel)
    edit = (4 * view).round() / 4 - view

    change, report = returned(as_jpeg(view + edit), hotel, kind=Kind.OBJECT)

    assert share(change, edit) > 0.7 and "all of it is kept" in report.doubts[0]
