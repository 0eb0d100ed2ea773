import math
import re

import numpy as np
import pytest
import torch
from torch.nn import functional as F
from torchvision.transforms.functional import gaussian_blur

from omnipano.omni_core.any2omni.pretrained import HubDetector
from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.filters.colour import hdr_from_display
from omnipano.sphere_core.frames.frame import SKY, Encoding, Frame
from omnipano.sphere_core.metrics import ws_psnr
from omnipano.sphere_core.runtime.memory import to_bytes
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.views.coverage import Coverage
from omnipano.sphere_core.views.layout import ViewLayout
from omnipano.sphere_core.views.tile_tones import even_gains
from omnipano.sphere_core.views.tiles import tile_sphere
from support.paths import EXAMPLES
from support.sphere import cap, energy, erp_rays, waves


def tiled(panorama, size, mask=None):
    return tile_sphere(Frame(panorama), size, Report(), mask)


def merged(tiling, tiles):
    return tiling.merge(tiles, Report()).pixels


def frame_through(frame, size, edit, mask=None):
    tiling = tile_sphere(frame, size, Report(), mask)
    return tiling.merge([edit(tile) for tile in tiling.tiles.split(1)], Report())


def through(panorama, size, edit, mask=None):
    return frame_through(Frame(panorama), size, edit, mask).pixels


def doubled(tile):
    return F.interpolate(tile, scale_factor=2, mode="bicubic")


@pytest.fixture(scope="module")
def sunset():
    return read_picture(EXAMPLES / "sunset.exr").display_values()


@pytest.mark.parametrize("width", [512, pytest.param(8192, marks=pytest.mark.slow)])
def test_untouched_tiles_give_an_hdr_back_bit_for_bit(width):
    panorama = (
        3 * torch.rand(1, 3, width // 2, width, generator=torch.Generator().manual_seed(0)) ** 4
    )

    assert torch.equal(through(panorama, width // 8, torch.clone), panorama)


def test_a_flat_blur_becomes_a_blur_on_the_sphere():
    rays, frequency, sigma = erp_rays(1024), 40, 2.5
    lost = math.exp(-0.5 * (frequency * sigma * math.tau / 1024) ** 2)  # of a wave at its finest
    axes = torch.tensor([[0.6, 0.0, 0.8], [-0.48, 0.6, 0.64], [0.36, 0.8, -0.48]]).double()
    slopes = (1 - (rays @ axes.T).square()).movedim(-1, 0)[None].float()
    picture = waves(rays, frequency)

    result = through(picture, 128, lambda tile: gaussian_blur(tile, 17, sigma))

    truth = 0.5 + (picture - 0.5) * lost**slopes
    assert ws_psnr(result, truth) > 45 > 35 > ws_psnr(picture, truth)


def test_a_faint_change_is_carried_whole_and_a_sun_stays(sunset):
    result = through(sunset, 256, lambda tile: (tile - 0.002).clamp(min=0))

    plain = (sunset > 0.05) & (sunset < 0.95)
    assert (sunset - result)[plain].median() == pytest.approx(0.002, rel=0.02)
    assert energy(result) / energy(sunset) == pytest.approx(1, abs=0.01)


def test_paint_hides_a_sun_and_detail_that_was_finer_than_the_tiles(sunset):
    grain = 0.2 * torch.rand(sunset.shape, generator=torch.Generator().manual_seed(0))

    result = through(sunset + grain, 256, lambda tile: torch.full_like(tile, 0.4))

    assert (result - 0.4).abs().mean() < 0.003 and result.max() < 1


def test_a_random_gain_on_each_tile_shows_no_join_on_a_plain_sky():
    sky = (0.6 + 0.2 * erp_rays(512)[..., 1]).float().expand(1, 3, -1, -1)
    generator = torch.Generator().manual_seed(0)

    def drift(tile):
        return tile * (0.95 + 0.1 * torch.rand(3, 1, 1, generator=generator))

    result = through(sky, 80, drift)

    assert 255 * (result.amax(-1) - result.amin(-1)).max() < 0.5


def test_a_thing_that_one_tile_drew_in_an_overlap_is_never_cut_in_half():
    grey = torch.full((1, 3, 256, 512), 0.5)
    tiling = tiled(grey, 160)

    for yaw in range(0, 90, 18):
        spot = cap(512, yaw, 0, 3)
        seen = torch.cat([*tiling.layout.split_mask(spot.float())])
        tiles = tiling.tiles + 0.01
        rims = seen.sum((1, 2, 3)) - seen[..., 4:-4, 4:-4].sum((1, 2, 3))
        last = ((seen.amax((1, 2, 3)) > 0.9) & (rims < 0.01)).nonzero()[-1, 0]
        tiles[last] += 0.4 * seen[last]
        inner = merged(tiling, tiles.split(1))[0, 0][cap(512, yaw, 0, 1.5)[0, 0]]
        assert inner.min() > 0.85 or inner.max() < 0.52, yaw


def test_larger_tiles_give_a_larger_panorama_with_their_detail():
    fine, small = waves(erp_rays(1024), 120), waves(erp_rays(256), 4)
    tiling = tiled(small, 48)
    cameras = [type(c)(192, 192, c.fov, yaw=c.yaw, pitch=c.pitch) for c in tiling.layout.cameras]
    truth = 0.5 * waves(erp_rays(1024), 4) + 0.25 + 0.2 * (fine - 0.5)

    assert (
        ws_psnr(
            merged(tiling, [view.pixels for view in ViewLayout(cameras).split(Frame(truth))]), truth
        )
        > 38
    )


def test_a_mask_picks_its_tiles_and_confines_the_change(hotel):
    mask = cap(1024, 180, -20, 12).float()

    result = through(hotel, 160, lambda tile: 1 - tile, mask)

    assert (
        len(tiled(hotel, 160, mask).layout.cameras)
        <= 4
        < 20
        < len(tiled(hotel, 160).layout.cameras)
    )
    assert torch.equal(result * (1 - mask), hotel * (1 - mask))
    assert ws_psnr(result, 1 - hotel, mask) > 30


def test_masks_of_any_scale_come_back_as_one():
    marked = cap(512, 180, 30, 25) | cap(512, 0, -90, 15)
    tiling = tiled(marked.float().expand(1, 3, -1, -1), 96)

    mask = tiling.merge_masks(F.interpolate(tiling.tiles[:, :1], 150, mode="bilinear").split(1))

    assert ((mask > 0.5) != marked).float().mean() < 0.002


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda tiles: tiles[1:], "Keep them all"),
        (lambda tiles: tiles[..., 1:], "square"),
        (lambda tiles: 1 - tiles.flip(0), "out of order"),
        (lambda tiles: tiles.flip(-1), "mirrored"),
        (lambda tiles: tiles.rot90(1, (2, 3)), "mirrored or turned"),
        (lambda tiles: tiles[..., 4:-4, 4:-4], "cropped by 2"),
        (lambda tiles: tiles[..., :160, :160], "cropped by (49|50)"),
        (lambda tiles: F.pad(tiles, [0, 32, 0, 32]), "padded by (8|9)"),
    ],
)
def test_tiles_that_can_t_be_merged_are_named(hotel, spoil, message):
    tiling = tiled(hotel, 320)

    with pytest.raises(ValueError, match=message):
        merged(tiling, spoil(tiling.tiles).split(1))


def test_one_black_or_tinted_tile_is_named_and_changes_nothing_that_it_can_t_see(hotel):
    tiling = tiled(F.avg_pool2d(hotel, 4), 96)
    sharpened = 2 * tiling.tiles - gaussian_blur(tiling.tiles, 5)
    good = merged(tiling, sharpened.split(1))
    camera = tiling.layout.cameras[2]
    unseen = camera.locate(erp_rays(256).float())[2] == 0

    for tint in ([0, 0, 0], [1, 0.8, 0.7]):
        tiles, report = sharpened.clone(), Report()
        tiles[2] *= torch.tensor(tint)[:, None, None]
        error = (tiling.merge(tiles.split(1), report).pixels - good).abs()

        assert error[..., unseen].max() < 0.5 / 255
        assert len(report.doubts) == 1 and "tile 3 (" in report.doubts[0]
    assert error.mean() < 0.2 / 255
    assert any("taken out" in line and "tile 3 (" in line for line in report.lines)


@pytest.mark.parametrize(
    ("mask", "count", "bad", "gain"),
    [
        (cap(256, 45, 0, 12), 2, 0, 0.7),
        (cap(256, 45, 0, 12), 2, 1, 0.99),
        (cap(256, 45, 0, 12), 2, 1, 0),
        (None, 2, 1, 0.7),
        (None, 3, 0, 0.7),
        (None, 3, 1, 1.2),
    ],
)
def test_a_bad_tile_among_few_changed_ones_stays_local(hotel, mask, count, bad, gain):
    tiling = tiled(F.avg_pool2d(hotel, 4), 96, None if mask is None else mask.float())
    tiles, report = tiling.tiles.clone(), Report()
    tiles[:count, :, 47:49, 47:49] = 1
    good = merged(tiling, tiles.split(1))
    tiles[bad] = (gain * tiles[bad]).clamp(max=1)

    error = (tiling.merge(tiles.split(1), report).pixels - good).abs()

    unseen = tiling.layout.cameras[bad].locate(erp_rays(256).float())[2] == 0
    assert error[..., unseen].max() < 0.5 / 255
    names = [re.findall(r"tile (\d+) \(", line) for line in report.doubts]
    assert names == ([] if gain == 0.99 else [[str(bad + 1)]])


@pytest.mark.parametrize("tint", [[0, 0, 0], [1.05, 1, 0.95]])
def test_a_bad_tile_among_drifting_ones_is_named_and_stays_local(hotel, tint):
    tiling, report = tiled(F.avg_pool2d(hotel, 8), 48), Report()
    drifts = torch.rand(len(tiling.tiles), 3, 1, 1, generator=torch.Generator().manual_seed(0))
    tiles = tiling.tiles * (0.985 + 0.03 * drifts)
    good = merged(tiling, tiles.split(1))
    tiles[2] *= torch.tensor(tint)[:, None, None]

    error = (tiling.merge(tiles.split(1), report).pixels - good).abs()

    unseen = tiling.layout.cameras[2].locate(erp_rays(128).float())[2] == 0
    assert error[..., unseen].max() < 0.5 / 255
    assert [re.findall(r"tile (\d+) \(", line) for line in report.doubts] == [["3"]]


def test_among_edge_maps_only_a_black_tile_that_had_edges_is_named(hotel):
    room = F.avg_pool2d(hotel, 4).masked_fill(cap(256, 0, 90, 60), 0.7)
    tiling, report = tiled(room, 96), Report()
    edges = (tiling.tiles - gaussian_blur(tiling.tiles, 5)).abs().amax(1, keepdim=True) > 0.05
    counts = edges.sum((1, 2, 3))
    edges[counts.argmax()] = False

    tiling.merge(edges.float().expand(-1, 3, -1, -1).split(1), report)

    names = [re.findall(r"tile (\d+) \(", line) for line in report.doubts]
    assert counts.min() == 0 and names == [[str(int(counts.argmax()) + 1)]]


def test_tiles_that_only_shrank_change_nothing_and_the_report_says_why(hotel):
    tiling, report = tiled(F.avg_pool2d(hotel, 8), 48), Report()

    result = tiling.merge(F.interpolate(tiling.tiles, 24, mode="area").split(1), report)

    assert torch.equal(result.pixels, tiling.frame.pixels)
    assert "24 pixels, not 48" in report.lines[0] and "No tile was changed" in report.doubts[0]


@pytest.mark.parametrize("count", [2, 3, 4, 5, 8])
@pytest.mark.parametrize("shared", [0, -0.2])
def test_a_tint_anywhere_in_a_row_of_tiles_gives_the_others_no_gain(count, shared):
    for bad in range(count):
        tones = np.full((count, 3), float(shared))
        tones[bad] -= 0.3
        steps = {(left, left + 1): tones[left] - tones[left + 1] for left in range(count - 1)}

        gains, is_outlier = even_gains(tones, steps)

        assert np.flatnonzero(is_outlier).tolist() == [bad]
        has_two_neighbours = 0 < bad < count - 1
        assert np.allclose(np.log(gains), 0.3 * has_two_neighbours * is_outlier[:, None])


@pytest.mark.parametrize(
    ("shift", "side", "words"),
    [
        (1 / 255, 96, "in 100.0% of their pixels"),
        (0.2, 48, "in 25.0% of their pixels"),
        (0.2, 1, "in under 0.1% of their pixels"),
        (0.001, 96, "too faint to show"),
        (0, 96, "No tile was changed"),
    ],
)
def test_the_report_says_how_much_of_a_tile_changed(shift, side, words):
    tiling, report = tiled(torch.full((1, 3, 64, 128), 0.5), 96), Report()
    tiles = tiling.tiles.clone()
    tiles[0, :, -side:, -side:] += shift

    tiling.merge(tiles.split(1), report)

    assert words in report.lines[-1] and bool(report.doubts) == (shift == 0)


@pytest.mark.slow
def test_detr_finds_the_same_furniture_when_the_room_is_turned_across_the_seam(hotel):
    detector = HubDetector("facebook/detr-resnet-50")
    processor, _ = detector._parts
    processor.do_resize = False  # which would enlarge each tile to 800 pixels

    def found(columns):
        tiling, masks = tiled(hotel.roll(columns, -1), 480), {}
        for index, camera in enumerate(tiling.layout.cameras):
            for label, *box in (
                detector(tiling.tiles[index, None]) if abs(camera.pitch) < 60 else ()
            ):
                own = masks.setdefault(label, torch.zeros(len(tiling.layout.cameras), 1, 480, 480))
                left, top, right, bottom = (max(0, round(side)) for side in box)
                own[index, :, top:bottom, left:right] = 1
        return {
            k: tiling.merge_masks(v.split(1)).roll(-columns, -1) > 0.5 for k, v in masks.items()
        }

    plain = found(0)
    centre = erp_rays(1024)[plain["bed"][0, 0]].mean(0)
    turned = found(512 - round(float(centre[0].atan2(centre[2])) / math.tau * 1024))

    overlaps = {
        k: float((plain[k] & turned[k]).sum() / (plain[k] | turned[k]).sum())
        for k in plain.keys() & turned.keys()
    }
    print(overlaps, plain.keys() ^ turned.keys())
    assert all(overlaps[label] > 0.8 for label in ("bed", "tv")) and overlaps["chair"] > 0.3


RAYS = erp_rays(256)
PALETTE = torch.tensor([[0.8, 0.1, 0.0], [0.0, 0.3, 0.9], [0.4, 0.2, 0.45], [1.0, 1.0, 0.0]])
CLASSES = (RAYS[..., 0] > 0.2).long() + (RAYS[..., 1] > 0.3)
LABELS = Frame(PALETTE[CLASSES].movedim(-1, 0)[None], encoding=Encoding.LABELS)
DISTANCES = torch.where(cap(256, 20, 0, 20), 2, 8 + 4 * RAYS[..., 0].float()).expand(1, 3, -1, -1)
DEPTH = Frame(DISTANCES.masked_fill(cap(256, 0, 90, 30), SKY), encoding=Encoding.DISTANCE)


def test_any_layout_s_views_merge_into_what_they_were_split_from():
    picture, layout = waves(RAYS), ViewLayout.covering(Coverage(96, 90))

    result = layout.merge(Frame(0 * picture), layout.split(Frame(picture)))

    assert ws_psnr(result.pixels, picture) > 45


@pytest.mark.parametrize("frame", [DEPTH, LABELS])
def test_depth_and_labels_change_only_where_a_tile_did(frame):
    tiling = tile_sphere(frame, 96, Report())
    camera, tiles = tiling.layout.cameras[0], tiling.tiles.clone()
    tiles[0, :, 46:50, 46:50] = 0

    same, result = (tiling.merge(each.split(1), Report()) for each in (tiling.tiles, tiles))

    assert torch.equal(same.pixels, frame.pixels) and result.encoding is frame.encoding
    changed = result.pixels != frame.pixels
    assert changed.any() and not (changed & ~cap(256, camera.yaw, camera.pitch, 15)).any()


def test_tiles_show_depth_in_0_to_1_and_a_change_comes_back_in_its_units():
    tiles = tile_sphere(DEPTH, 96, Report()).tiles

    result = frame_through(DEPTH, 96, lambda tile: tile - 0.1)

    assert (float(tiles.min()), float(tiles.max())) == pytest.approx((2 / 12, 1), abs=1e-3)
    expected = torch.where(DEPTH.pixels < SKY, DEPTH.pixels - 1.2, SKY)
    assert result.encoding is Encoding.DISTANCE and (result.pixels - expected).abs().max() < 0.02


@pytest.mark.parametrize("zoom", [1, 2])
def test_labels_that_were_recoloured_and_filtered_never_mix(zoom):
    def edit(tile):
        tile = torch.where(tile[:, :1] == 0.8, PALETTE[3, :, None, None], tile)
        return doubled(tile) if zoom == 2 else gaussian_blur(tile, 3)

    result = frame_through(LABELS, 96, edit)

    colours = result.pixels[0].movedim(0, -1)
    errors = (colours[..., None, :] - PALETTE[1:]).abs().amax(-1)
    assert result.encoding is Encoding.LABELS and errors.amin(-1).max() < 1e-5
    assert (errors.argmin(-1)[::zoom, ::zoom] == (CLASSES + 2) % 3).float().mean() > 0.98


@pytest.mark.parametrize("frame", [DEPTH, LABELS])
def test_depth_or_labels_whose_tiles_were_painted_become_a_picture(frame):
    tiling = tile_sphere(frame, 96, Report())
    views = ViewLayout(tiling.layout.cameras).split(Frame(waves(RAYS)))

    result = tiling.merge([view.pixels for view in views], Report())

    assert result.encoding is Encoding.DISPLAY and ws_psnr(result.pixels, waves(RAYS)) > 25


def test_larger_tiles_draw_no_line_along_a_missing_part_which_stays_black():
    missing = (cap(256, 0, -90, 60) | cap(256, 180, 10, 15)).float()
    frame = Frame(0.7 * (1 - missing).expand(1, 3, -1, -1), missing=missing)

    result = frame_through(frame, 64, lambda tile: doubled(tile) + 0.05 * (tile.max() > 0))

    assert (result.pixels - 0.75 * (1 - result.missing)).abs().max() < 1 / 255
    assert (result.missing != F.interpolate(missing, scale_factor=2)).float().mean() < 0.002


def test_a_missing_part_is_filled_only_if_the_mask_marks_all_of_it():
    hole, outline = cap(256, 0, 10, 10), cap(256, 0, -90, 60)
    missing = (hole | outline).float()
    frame = Frame(0.7 * (1 - missing).expand(1, 3, -1, -1), missing=missing)

    result = frame_through(frame, 96, lambda tile: tile * 0 + 0.4, cap(256, 0, -10, 35).float())

    assert torch.equal(result.missing, outline.float()) and not (result.pixels * outline).any()
    assert (result.pixels - 0.4)[..., hole[0, 0]].abs().max() < 0.01


def test_each_eye_of_linear_light_gets_its_own_tiles_back_and_stays_linear():
    display = torch.cat([waves(RAYS), waves(RAYS, 5)])
    frame = Frame(hdr_from_display(display), encoding=Encoding.LINEAR)
    tiling = tile_sphere(frame, 96, Report())
    left, right = tiling.tiles.chunk(2)

    result = tiling.merge(torch.cat([left, right + 0.05]).split(1), Report())

    assert torch.equal(result.pixels[0], frame.pixels[0]) and result.encoding is Encoding.LINEAR
    assert (result.pixels[1] - hdr_from_display(display[1] + 0.05)).abs().max() < 0.005


@pytest.mark.parametrize("store", [torch.clone, to_bytes])
def test_views_that_are_read_in_place_are_those_of_their_windows(hotel, store):
    frame, layout = Frame(store(F.avg_pool2d(hotel, 4))), ViewLayout.covering(Coverage(96, 100))

    for index, view in enumerate(layout.split(frame)):
        assert (view.pixels - layout.view(frame, index).pixels).abs().max() < 1e-4
