"""Heal, on each kind of frame."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import torch

from omnipano.sphere_core.filters.colour import hdr_from_display
from omnipano.sphere_core.filters.inpainting.graph_cut import expand_labels, neighbours
from omnipano.sphere_core.frames.frame import SKY, Encoding, Frame
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.heal import Heal, disc_mask
from support.card import Card
from support.frames import applied
from support.sphere import cap, erp_rays, ray

WIDTH = 256
RAYS = erp_rays(WIDTH).float()
NADIR = cap(WIDTH, 0, -90, 15)


def heal(pixels, mask):
    return applied(Heal(mask.float()), Frame(pixels))[0].pixels


def noise(seed=0, width=WIDTH):
    return torch.rand(1, 3, width // 2, width, generator=torch.Generator().manual_seed(seed))


def depth_frame(distances):
    return Frame(distances.expand(1, 3, -1, -1), encoding=Encoding.DISTANCE)


@pytest.mark.parametrize("gain", [1, 30])
def test_tiles_carry_on_across_the_hole_and_nothing_else_changes(gain):
    x, y, z = erp_rays(768).float().unbind(-1)
    lines = ((x / y * 40 + 1).cos() * (z / y * 40).cos()).nan_to_num() * (y < -0.3)
    floor = gain * (0.5 + 0.3 * lines).expand(1, 3, -1, -1)
    mask = cap(768, 0, -90, 15)

    healed = heal(floor * ~mask, mask)

    inside = mask[0, 0]
    assert (healed - floor)[..., inside].abs().mean() < 0.03 * gain  # a smooth fill: 0.12
    assert torch.equal(healed[..., ~inside], floor[..., ~inside])


def test_it_takes_bytes_several_parts_and_the_seam_and_refuses_half_the_sphere(hotel):
    mask = cap(1024, 180, 45, 5) | cap(1024, 0, 90, 35)
    given = (hotel * ~mask * 255).round().byte()

    healed, said = applied(Heal(mask.float()), Frame(given))

    assert healed.pixels.dtype == torch.uint8 and torch.equal(healed.pixels * ~mask, given)
    assert ((healed.pixels / 255 - hotel).abs() * mask).sum() / (3 * mask.sum()) < 0.08
    assert "Healed 2 places, the largest about 70° across at yaw 0°, pitch 90°" in said
    with pytest.raises(ValueError, match="Use Repaint"):
        heal(hotel, cap(1024, 0, -90, 80))


def test_a_bright_floor_heals_alike_in_bytes_and_in_floats():
    floor = (230 + 40 * noise()).clamp(max=255).byte()

    healed = heal(floor, NADIR)

    assert (healed / 255 - heal(floor / 255, NADIR).clamp(0, 1)).abs().max() < 0.51 / 255
    assert healed.min() > 180


def test_linear_light_heals_as_its_display_values_do_and_stays_linear():
    display = 0.5 + 3 * noise() ** 4
    light = hdr_from_display(display)
    step = Heal(0.5 * NADIR + 0.5 * cap(WIDTH, 0, -90, 10))

    from_light, _ = applied(step, Frame(light, encoding=Encoding.LINEAR))
    from_display, _ = applied(step, Frame(display, encoding=Encoding.HDR))

    assert from_light.encoding is Encoding.LINEAR
    assert torch.equal(from_light.pixels * ~NADIR, light * ~NADIR)
    assert (from_light.pixels - hdr_from_display(from_display.pixels)).abs().max() < 1e-3
    assert (from_light.pixels * cap(WIDTH, 0, -90, 10)).max() > 1.5


def test_a_disc_lies_around_the_camera_s_own_nadir():
    frame = Frame(noise()).with_metadata(camera=Aimed(yaw=90, pitch=20))

    disc = disc_mask(Equirect(*frame.size), frame.metadata.nadir(), 15)

    assert disc[cap(WIDTH, 90, -70, 14.9)].all()
    assert not disc[~cap(WIDTH, 90, -70, 15.1)].any()


def test_no_mask_is_doubted_and_changes_nothing():
    frame = Frame(noise())

    healed, said = applied(Heal(None), frame)

    assert healed is frame and "marks nothing" in said


def test_both_eyes_and_later_frames_copy_from_the_same_places():
    left = 0.3 + 0.4 * noise()
    right = left + 0.05 * (noise(1) - 0.5)
    later = 0.3 + 0.4 * noise(2)
    pair = Frame(torch.cat([left, later]))

    transform = Heal(NADIR.float()).fit([pair], Report())

    healed, swapped = transform(pair).pixels, transform(Frame(torch.cat([later, right]))).pixels
    assert torch.equal(swapped[0], healed[1])
    assert (swapped[1] - healed[0])[:, NADIR[0, 0]].abs().mean() < 0.02  # other places give 0.08


def test_each_eye_may_have_its_own_mask():
    masks = torch.cat([cap(WIDTH, 0, 0, 8), cap(WIDTH, 6, 0, 8)])
    stained = (0.5 + 0.1 * noise()) * ~masks

    healed = heal(stained, masks)

    assert healed.min() > 0.45 and torch.equal(healed * ~masks, stained)


@pytest.mark.parametrize("pitch", [-24, -30])
def test_a_stain_at_a_partial_sphere_s_edge_heals_with_no_black_and_the_outline_stays(pitch):
    missing = cap(WIDTH, 0, -90, 60)
    stain = cap(WIDTH, 0, pitch, 6)
    pixels = (0.65 + 0.1 * noise()) * ~(missing | stain)

    healed, _ = applied(Heal(stain.float()), Frame(pixels, missing=missing.float()))

    assert torch.equal(healed.missing, missing.float()) and not (healed.pixels * missing).any()
    assert (healed.pixels[..., (stain & ~missing)[0, 0]] - 0.7).abs().max() < 0.1


def test_a_surrounded_hole_with_a_soft_edge_is_no_longer_missing():
    from_nadir = (-RAYS[..., 1]).acos().rad2deg()[None, None]
    missing = ((15 - from_nadir) / 6).clamp(0, 1)
    frame = Frame((0.65 + 0.1 * noise()) * (1 - missing), missing=missing)

    healed, _ = applied(Heal(missing), frame)

    assert healed.missing is None and (healed.pixels - 0.7).abs().max() < 0.1


def test_a_place_inside_the_missing_part_is_named_and_the_others_are_healed():
    missing = cap(WIDTH, 0, -90, 40).float()
    stain = cap(WIDTH, 0, 20, 6)
    frame, report = Frame(0.7 * (1 - missing).expand(1, 3, -1, -1) * ~stain), Report()
    frame = replace(frame, missing=missing)

    healed = Heal((stain | NADIR).float()).fit([frame], report)(frame)

    assert [doubt[:32] for doubt in report.doubts] == ["Not healed at yaw 0°, pitch -90°"]
    assert torch.equal(healed.missing, missing)
    assert (healed.pixels - 0.7 * (1 - missing)).abs().max() < 1e-3


@pytest.mark.parametrize(("pitch", "radius"), [(-90, 15), (-50, 12), (-90, 45)])
def test_a_flat_floor_s_depth_comes_back(pitch, radius):
    floor = 1.6 / (-erp_rays(768)[..., 1].float()).clamp(min=0.1)  # no step of 2%, which is an edge
    mask = cap(768, 30, pitch, radius)

    healed, said = applied(Heal(mask.float()), depth_frame(torch.where(mask, 0.3, floor)))

    assert (healed.pixels / floor - 1).abs().max() < 1e-3 and "smooth surface" in said
    assert torch.equal(healed.pixels[:, :1] * ~mask, floor * ~mask)


@pytest.mark.parametrize(("near", "far"), [(2, 9), (5, 5), (3, SKY), (SKY, SKY)])
def test_no_healed_point_flies_between_two_surfaces(near, far):
    steps = torch.where(RAYS[..., 0] > 0.05, float(far), float(near))
    mask = cap(WIDTH, 0, 0, 15)

    healed, _ = applied(Heal(mask.float()), depth_frame(steps * ~mask))

    errors = (healed.pixels / near - 1).abs().minimum((healed.pixels / far - 1).abs())
    assert errors.max() < 1e-4
    assert ((healed.pixels / steps - 1).abs() > 1e-4)[..., mask[0, 0]].float().mean() < 0.1


def test_a_noisy_floor_heals_smoothly_with_no_overshoot():
    floor = 1.6 / (-RAYS[..., 1]).clamp(min=0.1)
    measured = floor * (1 + 0.01 * (noise()[:, :1] - 0.5))

    healed, _ = applied(Heal(NADIR.float()), depth_frame(measured * ~NADIR))

    assert (healed.pixels / floor - 1).abs().max() < 0.006


def test_labels_are_filled_with_the_labels_around_the_hole():
    palette = torch.tensor([[200, 30, 0], [10, 90, 250], [77, 77, 3]], dtype=torch.uint8)
    classes = (RAYS @ ray(90, 0).float() > 0).long()
    given = palette[classes.masked_fill(NADIR[0, 0], 2)].movedim(-1, 0)[None]

    healed, _ = applied(Heal(0.3 * NADIR), Frame(given, encoding=Encoding.LABELS))

    colours = healed.pixels[0].movedim(0, -1)
    assert (colours[..., None, :] == palette[:2]).all(-1).any(-1).all()
    assert (colours == palette[classes]).all(-1)[NADIR[0, 0]].float().mean() > 0.8


def floor_of(colours, width=512):
    """A panorama whose floor, one unit below, has the `colours` of each place (x, z)."""
    x, y, z = erp_rays(width).float().unbind(-1)
    height = (-y).clamp(min=0.05)
    return colours(x / height, z / height).expand(1, 3, -1, -1) + 0.04 * (noise(0, width) - 0.5)


def tiles(x, z):
    """Tiles at an angle, whose thin joints lie 0.31 apart."""
    along, across = 0.8 * x + 0.6 * z, 0.8 * z - 0.6 * x
    from_joint = ((along + 0.1) % 0.31 - 0.155).abs().minimum((across % 0.31 - 0.155).abs())
    return 0.7 - 0.3 * (-((from_joint / 0.015) ** 2)).exp()


def plain(x, z):
    return torch.full_like(x, 0.6)


def redness(pixels):
    return pixels[:, :1] - pixels[:, 1:2]


def painted_red(pixels, where):
    return torch.where(where, torch.tensor([0.8, 0.1, 0.1])[:, None, None], pixels)


def heal_and_doubt(pixels, mask, **options):
    frame, report = Frame(pixels * ~mask), Report()
    return Heal(mask.float(), **options).fit([frame], report)(frame).pixels, report.doubts


def test_thin_joints_are_carried_across_and_a_thing_on_the_floor_is_not_copied():
    floor, mask = floor_of(tiles), cap(512, 0, -90, 18)
    things = cap(512, 20, -60, 6) | cap(512, 140, -62, 5) | cap(512, -100, -58, 7)

    healed, doubts = heal_and_doubt(painted_red(floor, things), mask)

    on_joint = mask & (floor[:, :1] < 0.5)
    assert (healed - floor)[..., on_joint[0, 0]].abs().mean() < 0.06  # with no joints: 0.25
    assert redness(healed)[mask].max() < 0.1 and not doubts


def test_a_border_between_two_surfaces_stays_straight():
    floor = floor_of(lambda x, z: torch.where(x + 0.3 * z > 0.1, 0.7, 0.25))
    mask = cap(512, 0, -90, 20)

    healed, doubts = heal_and_doubt(floor, mask)

    assert ((healed - floor)[..., mask[0, 0]].abs() > 0.2).float().mean() < 0.02 and not doubts


def test_a_support_that_the_mask_cuts_is_not_cloned_or_smeared_and_is_reported():
    mask = cap(512, 0, -90, 15)
    feet = cap(512, 0, -74, 5) | cap(512, 120, -74, 5) | cap(512, -120, -74, 5)

    healed, doubts = heal_and_doubt(painted_red(floor_of(plain), feet), mask)

    assert redness(healed)[mask].max() < 0.1
    assert len(doubts) == 1 and "yaw 0°, pitch -90°: the hole cuts into an object" in doubts[0]


def test_nothing_is_copied_from_what_is_to_be_avoided():
    mask, avoid = cap(512, 0, -90, 12), ~cap(512, 90, -65, 15)
    first = floor_of(plain)
    later = first + 0.3 * (avoid & ~cap(512, 0, -90, 18))
    step = Heal(mask.float(), avoid=avoid.float()[..., ::2, ::2])

    transform = step.fit([Frame(first)], Report())

    change = transform(Frame(later)).pixels - transform(Frame(first)).pixels
    assert change[..., mask[0, 0]].abs().max() < 0.01


def test_with_nothing_to_copy_the_fill_is_smooth_and_doubted():
    mask = cap(512, 0, -90, 12)

    healed, doubts = heal_and_doubt(floor_of(plain), mask, avoid=torch.ones(1, 1, 8, 16))

    assert (healed[..., mask[0, 0]] - 0.6).abs().max() < 0.03
    assert len(doubts) == 1 and "too little of its surface" in doubts[0]


def test_a_joint_that_has_no_source_is_doubted():
    floor = floor_of(lambda x, z: 0.7 - 0.12 * (-((x / 0.015) ** 2)).exp())
    joint = erp_rays(512)[None, None, ..., 0].abs() < 0.05

    _, doubts = heal_and_doubt(floor, cap(512, 0, -90, 15), avoid=joint.float())

    assert len(doubts) == 1 and "a joint could not be carried across" in doubts[0]


def test_a_thin_shadow_far_longer_than_any_view_goes():
    x, y, _ = erp_rays(512)[None, None].unbind(-1)
    shadow = (x.abs() < 0.03) & (y < -0.3)  # 145° long

    healed, doubts = heal_and_doubt(floor_of(plain), shadow)

    assert (healed - 0.6).abs().max() < 0.06 and not doubts
    assert healed[..., shadow[0, 0]].std() > 0.005  # the noise has 0.012


@pytest.mark.parametrize("has_tree", [False, True])
def test_a_missing_sky_keeps_its_gradient_and_its_grain(has_tree):
    x, y, _ = erp_rays(512)[None, None].float().unbind(-1)
    haze = 0.1 / y.clamp(min=0.2)  # as the air mass of a flat atmosphere
    clear = torch.tensor([0.15, 0.35, 0.6])[:, None, None] + haze + 0.05 * x
    sky = clear + 0.02 * (noise(0, 512) - 0.5)
    missing, tree = cap(512, 0, 90, 52), cap(512, 50, 32, 14) & has_tree

    healed, doubts = heal_and_doubt(torch.where(tree, 0.2 * noise(1, 512), sky), missing)

    errors = torch.nn.functional.avg_pool2d(healed - clear, 4)[..., :18, :]
    grain = healed.diff(dim=-2)[..., 40:70, :].std() / sky.diff(dim=-2)[..., 40:70, :].std()
    assert errors.abs().max() < 0.03  # the rim's colour all over would be 0.062 off
    assert errors[..., -1, :].abs().mean() < 0.004 and 0.5 < grain < 1.3
    assert ["trees" in doubt for doubt in doubts] == [True] * has_tree


def test_a_graph_cut_of_two_labels_is_the_best_of_all_labellings():
    random = np.random.default_rng(0)
    costs, features = 4 * random.random((2, 12)), random.random((2, 12, 2))
    first, second = neighbours(np.ones((3, 4), bool))
    gaps = np.square(features[0] - features[1]).sum(-1)

    def energy(labels):
        seams = (labels[first] != labels[second]) * (0.3 + gaps[first] + gaps[second])
        return costs[labels, np.arange(12)].sum() + seams.sum()

    best = min(energy(np.array(labels)) for labels in product((0, 1), repeat=12))
    found = energy(expand_labels(costs, features, (first, second), 0.3))
    assert found < best + 0.2 < energy(costs.argmin(0))  # Capacities are rounded.


def test_a_frame_on_a_card_heals_as_on_the_cpu():
    pixels, mask = 0.5 + 0.02 * noise(), NADIR | cap(WIDTH, 0, 90, 45)
    expected = heal(pixels, mask)

    with Card().plugged_in():
        healed = heal(pixels.cuda(), mask)
        assert healed.is_cuda and (healed.cpu() - expected).abs().max() < 1e-5
