"""Finding and removing the camera's support."""

import re
import string
import textwrap
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from torch.nn import functional as F

import train_support
from omnipano.sphere_core.files.tensors import read_header
from omnipano.sphere_core.filters.colour import to_linear
from omnipano.sphere_core.filters.spatial import scale
from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps import remove_support
from omnipano.sphere_core.steps.remove_support import RemoveSupport
from omnipano.sphere_core.steps.reproject import Reproject
from omnipano.sphere_core.steps.support import finding
from omnipano.sphere_core.steps.support.chances import Chances, quick_chances
from omnipano.sphere_core.steps.support.lookalikes import lookalike
from omnipano.sphere_core.steps.support.masks import at_network_size
from omnipano.sphere_core.steps.support.network import view_offsets
from omnipano.sphere_core.steps.support.outline import Detection, detect, trace_outline
from omnipano.sphere_core.steps.support.refining import refine
from omnipano.sphere_core.steps.support.regions import at_nadir
from omnipano.sphere_core.steps.support.rig import Rig
from omnipano.sphere_core.steps.support.shadows import trace_shadow
from omnipano.sphere_core.steps.support.views import display_views
from support.frames import applied
from support.sphere import cap, erp_rays, ray, turned
from support.tours import tour
from support.tripods import fist, paving, photograph, tripod

WIDTH = 768
RAYS = erp_rays(WIDTH)
AREA = RAYS[..., [0, 2]].norm(dim=-1).float()
FLOOR = paving(RAYS)
PHOTO, SUPPORT, _ = photograph(WIDTH)


def removed(frame, **settings):
    report = Report()
    removal = RemoveSupport(**settings).fit([frame], report)
    return removal(frame), removal.mask, report


def covered(part, mask):
    return float((part * mask * AREA).sum() / (part * AREA).sum())


def disc(x, y, radius):
    """Booleans of the nadir's view."""
    return (view_offsets() - torch.tensor([x, y])[:, None, None]).norm(dim=0) < radius


def detection(chance, floor):
    """A dark spot beside the nadir, which has this `chance` of being a support."""
    spot = disc(3, 0, 4) | disc(6, 2, 3)
    shaded = floor * (1 + view_offsets()[1] / 400)  # A plain one has a rosette's symmetry.
    view = scale(torch.where(spot, 0.1, shaded).expand(1, 3, -1, -1), torch.Size((960, 960)))
    support = (chance * spot).numpy()
    return Detection(view, Chances(support, 0 * support, support), support > 1)


def test_a_tripod_goes_under_a_tight_mask_and_nothing_else_changes():
    healed, mask, report = removed(Frame(PHOTO))

    assert covered(SUPPORT, mask) > 0.99 and covered(mask, SUPPORT) > 0.4
    assert torch.equal(healed.pixels * (1 - mask), PHOTO * (1 - mask))
    assert (healed.pixels - FLOOR).abs().max() < 0.2  # the tripod is 0.5 darker
    assert re.fullmatch("The support reaches 2[12]° from the nadir.", report.lines[0])


@pytest.mark.slow
def test_half_floats_are_healed_and_stay_half_floats():
    healed, _, _ = removed(Frame(PHOTO.half()))

    assert healed.pixels.dtype == torch.half and (healed.pixels - FLOOR).abs().max() < 0.2


@pytest.mark.slow
def test_its_thin_shadow_goes_too():
    photo, _, shadow = photograph(WIDTH, sun=ray(40, 45))

    _, mask, report = removed(Frame(photo))

    assert covered(shadow, mask) > 0.95 and "and its shadow" in report.lines[0]


def test_a_clean_nadir_is_left_untouched(hotel):
    for clean in (Frame(hotel), Frame(FLOOR)):
        healed, mask, report = removed(clean)

        assert healed is clean and mask is None
        assert "No support was found, so the nadir was left untouched" in report.doubts[0]


@pytest.mark.slow
def test_a_tripod_under_a_leaning_camera_is_found_by_the_room_s_vertical(hotel):
    leaning, _ = applied(Reproject(pitch=30), Frame(hotel * (1 - 0.85 * photograph(1024)[1])))
    support = photograph(rays=turned(erp_rays(1024), pitch=30))[1]

    _, mask, report = removed(Frame(leaning.pixels))

    assert mask[support].mean() > 0.98 and "off the camera's nadir" in report.doubts[0]
    yaw, pitch = map(int, re.search(r"yaw (-?\d+)°, pitch (-?\d+)°", report.doubts[0]).groups())
    assert abs(yaw) > 170 and abs(pitch + 60) < 4  # Down is behind a camera that looks up.


@pytest.mark.parametrize(("chance", "is_healed"), [(0.8, False), (0.99, True)])
def test_only_a_certain_support_is_healed_off_the_nadir(monkeypatch, chance, is_healed):
    looks = iter([[detection(0, 0.3)], [detection(chance, 0.3)]])
    monkeypatch.setattr(finding, "_detect_eyes", lambda _: next(looks))
    monkeypatch.setattr(finding, "with_likelier_camera", lambda frame: frame)

    found = finding.find_support([Frame(FLOOR)], report := Report())

    assert (found is not None) == is_healed
    assert ("was healed at yaw" if is_healed else "No support was found") in report.doubts[0]


@pytest.mark.parametrize("is_sky", [True, False])
def test_a_support_with_sky_all_round_is_none_but_one_on_a_blue_floor_is(
    monkeypatch, hotel, is_sky
):
    blue, green = torch.tensor([[0.5, 0.65, 0.9], [0.2, 0.3, 0.1]])[..., None, None]
    sky_below = torch.where(RAYS[..., 1] < 0, blue, green)[None]
    blue_floor = torch.where(cap(1024, 0, -90, 25), blue, hotel)
    monkeypatch.setattr(finding, "_detect_eyes", lambda _: [detection(0.99, blue)])
    monkeypatch.setattr(finding, "with_likelier_camera", lambda _: None)

    found = finding.find_support([Frame(sky_below if is_sky else blue_floor)], report := Report())

    assert (found is None) == is_sky == ("seems to show sky" in report.lines[0])


def test_a_support_at_the_top_of_a_picture_is_doubted_since_it_may_be_a_lamp():
    sky = torch.tensor([0.5, 0.65, 0.9])[:, None, None]
    upside_down = torch.where(RAYS[..., 1] > 0, sky, 0.6 * PHOTO).flip(-2, -1)

    found = finding.find_support([Frame(upside_down)], report := Report())

    assert covered(SUPPORT.flip(-2, -1), found.mask) > 0.95 and "upside down" in report.doubts[0]


@pytest.mark.slow
def test_it_looks_at_the_camera_s_own_nadir_in_both_eyes_of_a_dim_hdr():
    photo, support, _ = photograph(rays=turned(RAYS, pitch=-35))
    pair = Frame(0.02 * to_linear(torch.cat([paving(RAYS), photo])), encoding=Encoding.LINEAR)

    _, mask, _ = removed(pair.with_metadata(camera=Aimed(pitch=35)))

    assert covered(support, mask) > 0.99


@pytest.mark.slow
def test_a_disc_that_cuts_the_support_says_so_and_copies_none_of_it():
    healed, mask, report = removed(Frame(PHOTO), radius=12)

    assert torch.equal(mask > 0, cap(WIDTH, 0, -90, 12))
    assert re.search("reaches 2[12]° from the nadir, so a disc of 12° leaves", report.doubts[0])
    assert healed.pixels[..., cap(WIDTH, 0, -90, 9)[0, 0]].min() > 0.4
    assert not removed(Frame(PHOTO), radius=24)[2].doubts


@pytest.mark.parametrize(("radius", "is_filled"), [(20, True), (50, False)])
@pytest.mark.slow
def test_an_erased_nadir_is_filled_and_a_partial_sphere_s_edge_stays(radius, is_filled):
    hole = cap(WIDTH, 0, -90, radius)

    healed, _, _ = removed(Frame(FLOOR * ~hole, missing=hole.float()))

    assert (healed.missing is None) == is_filled


def test_a_logo_on_the_nadir_is_left_and_a_black_cap_is_filled():
    covered_nadir = cap(WIDTH, 0, -90, 18)
    lettering = (RAYS[..., 0].abs() < 0.2) & ((RAYS[..., 2].abs() - 0.06).abs() < 0.02)

    _, mask, report = removed(Frame(torch.where(covered_nadir, 0.1 + 0.8 * lettering, FLOOR)))

    assert mask is None and "seems to have a logo" in report.doubts[0]
    assert covered(covered_nadir, removed(Frame(FLOOR * ~covered_nadir))[1]) == 1


class LongClip(Sequence):
    """Thousands of frames, of which those that were `read` are noted."""

    def __init__(self, pixels):
        self.pixels, self.read = pixels, set()

    def __len__(self):
        return 3000

    def __getitem__(self, index):
        chosen = range(len(self))[index]
        if isinstance(index, slice):
            return [self[each] for each in chosen]
        self.read.add(chosen)
        return Frame(self.pixels)


def test_only_a_few_frames_of_a_long_clip_are_read_even_if_the_support_is_off_the_nadir(
    monkeypatch,
):
    nothing = detect([Frame(FLOOR)])
    monkeypatch.setattr(finding, "with_likelier_camera", lambda frame: frame)
    monkeypatch.setattr(finding, "_detect_eyes", lambda _: [nothing])
    clip = LongClip(FLOOR)

    RemoveSupport().fit(clip, Report())

    assert len(clip.read) <= 8 and max(clip.read) > 2000


def test_depth_is_left_alone_with_a_remedy():
    healed, mask, report = removed(Frame(PHOTO, encoding=Encoding.DISTANCE))

    assert mask is None and healed.pixels is PHOTO and "Heal the photograph" in report.doubts[0]


def test_a_fist_that_fills_the_nadir_is_found_and_doubted():
    photo, fingers = fist(erp_rays(384))

    found = finding.find_support([Frame(photo)], report := Report())

    assert found.mask[fingers].mean() > 0.99 and "fills the nadir" in report.doubts[0]


def test_a_rosette_is_an_ornament_and_a_tripod_on_it_is_not():
    x, y = view_offsets() - 1.5
    rosette = (0.4 + 0.2 * (8 * y.atan2(x) + x.hypot(y)).cos()).expand(1, 3, -1, -1)
    legs = disc(0, 0, 14) & ((3 * y.atan2(x)).cos() > 0) | disc(0, 0, 4)

    assert lookalike(disc(1, 1, 9).numpy(), rosette) == "an ornament"
    assert lookalike(legs.numpy(), rosette * ~legs) is None


def test_a_tripod_on_lettering_is_doubted_for_that_and_the_lines_are_no_shadow():
    page = Image.new("L", (1000, 1000), 190)
    lines = "\n".join(textwrap.wrap(string.ascii_lowercase.replace("j", " ") * 200, 130))
    ImageDraw.Draw(page).text((0, 0), lines, 30, ImageFont.load_default(18), spacing=7)
    ink = torch.from_numpy(np.array(page)).float().expand(1, 3, -1, -1) / 255
    rays = erp_rays(2048)
    floor = resample(ink, Perspective(1000, 1000, 90, pitch=-90), Equirect(2048, 1024))
    photo = torch.where(tripod(rays[700:]), 0.12, floor[..., 700:, :])

    finding.find_support([Frame(F.pad(photo, [0, 0, 700, 0], value=0.7))], report := Report())

    assert len(report.doubts) == 1 and "stands on lettering" in report.doubts[0]
    assert "shadow" not in report.lines[0]


def test_the_outline_follows_colours_where_the_network_is_unsure():
    head, knob, tile = disc(0, 0, 12), disc(14, 0, 4), disc(-15, 0, 5) | disc(0, 20, 5)
    view = torch.where(head | knob, 0.1, torch.where(tile, 0.9, 0.5)).expand(1, 3, -1, -1)
    chances = torch.where(head, 0.95, 0.1 * knob + 0.35 * (tile & disc(-15, 0, 5))).numpy()

    fitted = at_network_size(refine(at_nadir(chances), chances, view))

    assert fitted[disc(14, 0, 3)].all() and not fitted[disc(-17, 0, 2)].any()


def test_only_sure_parts_that_join_the_nadir_are_filled_and_unsure_ones_are_doubted():
    head, knob, faint, chair = disc(0, 0, 16), disc(20, 0, 2), disc(0, 20.5, 2), disc(-40, 0, 8)
    support = (0.95 * (head | knob | chair) + 0.5 * faint).numpy()
    view = torch.where(head | knob | chair, 0.1, 0.5).expand(1, 3, -1, -1)
    chances = Chances(support, 0.95 * disc(0, -28, 8).numpy(), support)

    outline = trace_outline(Detection(scale(view, torch.Size((960, 960))), chances, support > 1))

    assert outline.support[disc(0, 0, 15) | disc(20, 0, 1)].all()
    assert not outline.support[faint | chair].any() and outline.maybe_support[faint].any()
    assert not outline.shadow.any() and outline.maybe_shadow.any()  # It is not thin.


def test_a_faint_ghost_as_large_as_a_small_stand_is_doubted():
    stand, ghost = disc(0, 0, 3), disc(12, 0, 2)
    support = (0.95 * stand + 0.3 * ghost).numpy()
    view = scale((0.5 - 0.4 * stand).expand(1, 3, -1, -1), torch.Size((960, 960)))

    outline = trace_outline(Detection(view, Chances(support, 0 * support, support), support > 1))

    assert np.array_equal(outline.maybe_support, ghost)


def test_a_line_that_goes_on_beyond_the_support_is_no_shadow():
    head, (x, y) = disc(0, 0, 10).numpy(), view_offsets().numpy()
    joint = 0.9 * ((abs(x) < 1) & (abs(y) > 10) & (abs(y) < 50))

    across, ending = (trace_shadow(chances, head) for chances in (joint, joint * (y > 0)))

    assert not (across.sure | across.maybe).any()
    assert np.array_equal(ending.sure, (joint > 0) & (y > 0))


def test_a_far_stretch_on_the_line_of_a_shadow_is_doubted_and_one_across_it_is_not():
    head, (x, y) = disc(0, 0, 5).numpy(), view_offsets().numpy()
    near = (abs(x) < 1) & (y > 5) & (y < 25)
    far = (abs(x) < 1) & (y > 45) & (y < 65)

    shadow = trace_shadow(0.9 * (near | far | far.T), head)

    assert np.array_equal(shadow.sure, near) and np.array_equal(shadow.maybe, far)


def test_what_passes_under_the_camera_in_one_frame_of_a_clip_is_no_support():
    assert not detect([Frame(FLOOR), Frame(PHOTO * 0.5 + FLOOR * 0.5), Frame(FLOOR)]).support.any()


class Others:
    """A folder with this picture twice."""

    def __init__(self, frame):
        self.frame = frame

    def survey(self, measure, enough):
        return dict.fromkeys("ab", measure(self.frame))


def test_a_folder_settles_a_support_that_one_picture_hardly_shows():
    faint = Frame(FLOOR * (1 - 0.19 * SUPPORT)).with_metadata(folder=Others(Frame(PHOTO)))

    found = finding.find_support([faint], report := Report())

    assert covered(SUPPORT, found.mask) > 0.99 and "in 2 other pictures" in report.lines[0]
    assert not Rig(disc(0, 0, 9).numpy(), 2).leaves_a_trace(
        quick_chances(display_views(Frame(FLOOR)))
    )


def test_a_support_that_outlives_the_fill_is_doubted(monkeypatch):
    monkeypatch.setattr(remove_support.Heal, "fit", lambda *_: replace)

    assert "still has something like a support" in removed(Frame(PHOTO))[2].doubts[0]


@pytest.mark.parametrize("name", train_support.RECIPES)
def test_the_trainer_writes_weights_with_their_config(tmp_path, name):
    photos = tour(tmp_path / "photos", "a.jpg", "b.jpg")

    options = f"--network {name} --steps 1 --floors 2"
    train_support.main([str(photos), str(tmp_path), *options.split()])

    header = read_header(tmp_path / f"{name}_finder.safetensors", "support-finder", 1)
    assert header["widths"] == [*train_support.RECIPES[name].widths]
