"""Balance, on rooms whose light is known."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace

import pytest
import torch

from omnipano.sphere_core.filters.colour import colour_temperature, to_linear, to_srgb
from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.balance import Balance
from support.frames import applied
from support.sphere import cap, erp_rays

HEIGHT = erp_rays(128)[..., 1].float()
CEILING, WALL, WINDOW = (..., 8, 0), (..., 30, 0), (..., 31, 64)
GREEN, BLUE, SKY = (0.1, 0.3, 0.12), (0.05, 0.12, 0.3), (0.15, 0.3, 0.6)
D50 = (1.1763, 0.9757, 0.7218)  # the CIE's 5003 K daylight, in linear sRGB
TUNGSTEN = (1.0, 0.54, 0.25)  # 3200 K over 5500 K
D55 = (1.1043, 0.9870, 0.8214)


def colour(values):
    return torch.tensor(values)[None, :, None, None]


def room(cast=(1.0, 1, 1), gain=1.0, ceiling=(0.3, 0.3, 0.3), wall=GREEN, floor=BLUE):
    """Green walls, a blue floor, and a clipped window in front."""
    below = torch.where(HEIGHT > -0.4, colour(wall), colour(floor))
    light = torch.where(HEIGHT > 0.5, colour(ceiling), below) * colour(cast) * gain
    return Frame(to_srgb(torch.where(cap(128, 0, 0, 15), 20, light)), Equirect(128, 64))


def doubts(step, frame):
    step.fit([frame], report := Report())
    return " ".join(report.doubts)


class Tour:
    def __init__(self, *frames):
        self.frames = frames

    def survey(self, measure, enough=None):
        return {k: found for k, frame in enumerate(self.frames) if (found := measure(frame))}


@pytest.mark.parametrize("gain", [0.6, 1.4])
def test_a_cast_goes_and_is_named_while_paint_and_a_clipped_window_stay(gain):
    balanced, said = applied(Balance(), room(D50, gain))

    light = to_linear(balanced.pixels)[0]
    assert light[CEILING].tolist() == pytest.approx([0.3] * 3, rel=0.03)
    assert light[WALL].tolist() == pytest.approx(GREEN, rel=0.03)
    assert light[WINDOW].tolist() == pytest.approx([1] * 3, abs=1e-5)
    stops, kelvin = re.search(r"(\S+) stops.* of (\d+) K", said).groups()
    assert float(stops) == pytest.approx(-math.log2(gain), abs=0.08)
    assert float(kelvin) == pytest.approx(5003, abs=60)


def test_kelvin_and_duv_are_those_of_the_cie_s_illuminants():
    tungsten = torch.tensor([1.8452, 0.8262, 0.2333])

    assert colour_temperature(torch.ones(3)) == pytest.approx((6504, 0.0032), rel=0.03)
    assert colour_temperature(tungsten) == pytest.approx((2856, 0), rel=0.01, abs=3e-4)


def test_a_reference_s_own_cast_and_exposure_are_taken(hotel):
    reference = Frame(hotel, Equirect.of(hotel))
    cast = replace(reference, pixels=to_srgb(to_linear(hotel) * colour(D50) / 2))

    matched, _ = applied(Balance(reference=reference), cast)

    assert (matched.pixels - hotel).abs().mean() < 0.01 < 0.1 < (cast.pixels - hotel).abs().mean()


@pytest.mark.parametrize("cast", [TUNGSTEN, (0.25, 0.46, 1.0)], ids=["warmer", "colder"])
@pytest.mark.parametrize("above", [(0.3, 0.3, 0.3), (0.1, 0.2, 0.5)], ids=["ceiling", "sky"])
def test_tungsten_and_daylight_are_matched(cast, above):
    result, said = applied(Balance(reference=room(ceiling=above)), room(cast, ceiling=above))

    light = to_linear(result.pixels)[0]
    gain = light[WALL][1] / GREEN[1]
    assert abs(math.log2(gain)) < 0.3  # the cast changes a sky's luminance more than a white's
    assert (light[CEILING] / gain).tolist() == pytest.approx(above, rel=0.04)
    assert (light[WALL] / gain).tolist() == pytest.approx(GREEN, rel=0.04)
    assert "unlike" not in said


def test_a_sky_is_not_laid_on_the_ceiling_of_another_place():
    beach = room(ceiling=SKY, wall=(0.3, 0.25, 0.15), floor=(0.3, 0.25, 0.15))
    sunset = room(ceiling=(0.8, 0.45, 0.3), wall=(0.04, 0.1, 0.02))

    for reference, words in ((room(), "only their whites"), (sunset, "neither has a white")):
        result, said = applied(Balance("white", reference=reference), beach)

        torch.testing.assert_close(result.pixels, beach.pixels, atol=0.01, rtol=0)
        assert words in said


def test_a_canopy_keeps_its_green_and_a_room_loses_that_of_its_lamps():
    leaves = (0.3, 0.3, 0.2)
    smooth = room(ceiling=leaves, wall=leaves, floor=(0.15, 0.09, 0.06))
    shade = torch.rand(64, 128, generator=torch.Generator().manual_seed(0)) + 0.3
    forest = replace(smooth, pixels=to_srgb(to_linear(smooth.pixels) * shade).clamp(max=1))

    kept, said = applied(Balance("white"), forest)
    ceiling = to_linear(applied(Balance("white"), smooth)[0].pixels)[0][CEILING]

    torch.testing.assert_close(kept.pixels, forest.pixels)
    assert "No white ceiling" in said
    assert ceiling.max() / ceiling.min() < 1.03


def test_a_folder_s_rooms_meet_at_their_median_and_a_wild_cast_is_not_kept():
    def ceilings(*casts):
        rooms = [room(cast) for cast in casts]
        frames = [each.with_metadata(folder=Tour(*rooms)) for each in rooms]
        return torch.cat([to_linear(applied(Balance(), f)[0].pixels)[CEILING] for f in frames])

    mild, wild = ceilings((1.0, 1, 1), (1.1, 1, 0.9), D50), ceilings(*[(1.4, 1, 0.6)] * 3)

    torch.testing.assert_close(mild, 0.3 * torch.tensor([[1.1, 1, 0.9]] * 3), rtol=0.03, atol=0)
    assert wild[0, 0] / wild[0, 2] < 1.55


def test_brightening_clips_nothing_new_and_keeps_bytes_and_their_order():
    greys = torch.arange(256, dtype=torch.uint8).expand(1, 3, 128, 256)

    result, _ = applied(Balance("white", exposure=2), Frame(greys, Equirect(256, 128)))

    row = result.pixels[0, 0, 0]
    assert row.dtype == torch.uint8 and row[252] < 255 == row[255] and row.int().diff().min() >= 0
    assert float(to_linear(row[80] / 255)) == pytest.approx(4 * 0.0802, rel=0.02)


def test_real_light_is_only_multiplied():
    light = to_linear(room(gain=0.5).pixels)
    light[WINDOW] = 500

    result, _ = applied(Balance("exposure"), Frame(light, Equirect(128, 64), Encoding.LINEAR))

    torch.testing.assert_close(result.pixels, 2 * light, rtol=0.02, atol=0)


@pytest.mark.parametrize("sky", [SKY, (0.8, 0.45, 0.3)], ids=["blue", "sunset"])
def test_open_land_keeps_its_colours(sky):
    lawn = room(ceiling=sky, wall=(0.04, 0.1, 0.02), floor=(0.2, 0.16, 0.12))

    result, said = applied(Balance("white"), lawn)

    torch.testing.assert_close(result.pixels, lawn.pixels)
    assert "No white ceiling" in said


def test_night_stays_dark_with_a_doubt():
    night = room(gain=0.1, ceiling=SKY)

    torch.testing.assert_close(applied(Balance(), night)[0].pixels, night.pixels)
    assert "exposure was kept" in doubts(Balance(), night)
    assert "darker than most" in doubts(Balance(), room(gain=0.1))
    assert "darker than the reference" in doubts(Balance(reference=room()), room(gain=0.1))
    assert not doubts(Balance(), room(D50))


def test_darkening_a_burnt_out_picture_is_doubted():
    assert "is clipped" in doubts(Balance(reference=room()), room(gain=4))


def test_a_room_with_nothing_white_keeps_its_colour_with_a_doubt():
    green = room(ceiling=GREEN, floor=GREEN)

    torch.testing.assert_close(applied(Balance("white"), green)[0].pixels, green.pixels)
    assert "white is unsure" in doubts(Balance(), green)
    assert "unlike the reference" in doubts(Balance(reference=room()), green)


def test_missing_parts_are_not_measured_and_both_eyes_get_one_gain():
    whole = room(D50, 0.7)
    missing = torch.zeros(2, 1, 64, 128)
    missing[..., :, 20:100] = 1
    pair = replace(whole, pixels=whole.pixels * (1 - missing), missing=missing)

    result, expected = (applied(Balance(), each)[0].pixels for each in (pair, whole))

    torch.testing.assert_close(result, expected * (1 - missing), atol=0.01, rtol=0)
    assert "missing" in doubts(Balance(), replace(pair, missing=torch.ones_like(missing)))


def test_depth_passes_through_and_is_no_reference():
    depth = replace(room(), encoding=Encoding.DISTANCE)

    assert applied(Balance(), depth)[0] is depth
    with pytest.raises(ValueError, match="reference holds depth"):
        applied(Balance(reference=depth), room())


def test_clipped_light_in_floats_stays_clipped_and_a_grey_picture_stays_grey():
    clipped = replace(room(gain=0.5), encoding=Encoding.HDR).encoded_as(Encoding.LINEAR)
    clipped = replace(clipped, pixels=clipped.pixels.clamp(max=1))
    grey = replace(room(), pixels=room().pixels[:, 1:2].expand(-1, 3, -1, -1))

    brighter = applied(Balance(), clipped)[0].pixels
    matched = applied(Balance(reference=room(D50)), grey)[0].pixels

    assert brighter.max() <= 1 and brighter[CEILING].min() > 0.2
    assert torch.equal(matched[:, 0], matched[:, 2])


@pytest.mark.parametrize("cast", [(1.0, 1, 1), D50], ids=["white light", "warm light"])
def test_a_cream_ceiling_stays_cream_over_white_walls(cast):
    cream = (0.48, 0.4, 0.29)
    painted = room(cast, ceiling=cream, wall=(0.5, 0.5, 0.5))
    white_rooms = Tour(*[room(wall=(0.5, 0.5, 0.5))] * 3)

    for picture in (painted, painted.with_metadata(folder=white_rooms)):
        result, _ = applied(Balance("white"), picture)

        light = to_linear(result.pixels)[0]
        assert light[CEILING].tolist() == pytest.approx(cream, rel=0.04)
        assert light[WALL].tolist() == pytest.approx([0.5] * 3, rel=0.04)


def test_a_black_or_missing_sky_is_no_ceiling():
    dock = room(ceiling=(0.0, 0, 0), wall=(0.3, 0.35, 0.45), floor=(0.3, 0.3, 0.3))
    in_a_warm_tour = dock.with_metadata(folder=Tour(*[room(D50)] * 3))
    cropped = dock.with_missing((HEIGHT > 0.4).float()[None, None])

    for picture in (in_a_warm_tour, cropped):
        torch.testing.assert_close(applied(Balance("white"), picture)[0].pixels, dock.pixels)


def test_a_sky_that_the_cast_clipped_does_not_hide_it():
    scene = {"ceiling": (0.3, 0.45, 0.8), "wall": (0.2, 0.15, 0.1), "floor": (0.1, 0.1, 0.1)}

    result, _ = applied(Balance(reference=room(**scene)), room(D55, 2, **scene))

    assert to_linear(result.pixels)[0][WALL].tolist() == pytest.approx(scene["wall"], rel=0.03)


def test_a_clip_is_measured_on_a_few_frames_from_all_of_it():
    class Clip(Sequence):
        """It opens at a quarter of its later light, and cuts to black in the middle."""

        def __len__(self):
            return 3001

        def __getitem__(self, index):
            if isinstance(index, slice):
                return [self[each] for each in range(len(self))[index]]
            read.append(index)
            return room(D50, 0.15 if index < 100 else 0 if 1490 < index < 1510 else 0.6)

    read = []

    result = Balance().fit(Clip(), Report())(room(D50, 0.6))

    assert len(read) <= 5 and min(read) < 1000 and max(read) > 2000
    assert to_linear(result.pixels)[0][CEILING].tolist() == pytest.approx([0.3] * 3, rel=0.05)


def test_bytes_and_half_floats_get_what_single_floats_do():
    noise = torch.randint(256, (2, 3, 64, 128), generator=torch.Generator().manual_seed(0)).byte()
    half = replace(room(D50), pixels=room(D50).pixels.half())
    balance = Balance().fit([half], Report())

    expected = balance(Frame(noise / 255)).pixels

    assert (expected - noise / 255).abs().max() > 0.05
    for pixels, white in ((noise, 255), ((noise / 255).half(), 1)):
        result = balance(Frame(pixels)).pixels
        assert result.dtype == pixels.dtype
        torch.testing.assert_close(result.float() / white, expected, atol=0.51 / 255, rtol=0)
