"""Heal, on each kind of frame."""

from dataclasses import replace

import pytest
import torch

from omnipano.sphere_core.filters.colour import hdr_from_display
from omnipano.sphere_core.frames.frame import SKY, Encoding, Frame
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.heal import Heal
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
    floor = (230 + 40 * noise(width=512)).clamp(max=255).byte()
    mask = cap(512, 0, -90, 15)

    healed = heal(floor, mask)

    assert (healed / 255 - heal(floor / 255, mask).clamp(0, 1)).abs().max() < 0.51 / 255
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


def test_the_nadir_is_the_camera_s_own():
    frame = Frame(noise()).with_metadata(camera=Aimed(yaw=90, pitch=20))

    healed, _ = applied(Heal(nadir=15), frame)

    changed = (healed.pixels != frame.pixels).any(1, keepdim=True)
    assert changed[cap(WIDTH, 90, -70, 14.9)].all()
    assert not changed[~cap(WIDTH, 90, -70, 15.1)].any()


def test_both_eyes_and_later_frames_copy_from_the_same_places():
    left = 0.3 + 0.4 * noise()
    right = left + 0.05 * (noise(1) - 0.5)
    later = 0.3 + 0.4 * noise(2)
    pair = Frame(torch.cat([left, later]))

    transform = Heal(nadir=15).fit([pair], Report())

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

    healed = Heal(stain.float(), nadir=15).fit([frame], report)(frame)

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

    healed, _ = applied(Heal(nadir=15), depth_frame(measured * ~NADIR))

    assert (healed.pixels / floor - 1).abs().max() < 0.006


def test_labels_are_filled_with_the_labels_around_the_hole():
    palette = torch.tensor([[200, 30, 0], [10, 90, 250], [77, 77, 3]], dtype=torch.uint8)
    classes = (RAYS @ ray(90, 0).float() > 0).long()
    given = palette[classes.masked_fill(NADIR[0, 0], 2)].movedim(-1, 0)[None]

    healed, _ = applied(Heal(0.3 * NADIR), Frame(given, encoding=Encoding.LABELS))

    colours = healed.pixels[0].movedim(0, -1)
    assert (colours[..., None, :] == palette[:2]).all(-1).any(-1).all()
    assert (colours == palette[classes]).all(-1)[NADIR[0, 0]].float().mean() > 0.8
