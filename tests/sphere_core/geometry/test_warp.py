import pytest
import torch

from omnipano.sphere_core.geometry import (
    CubeCross,
    CubeStrip,
    DualFisheye,
    EquiangularCube,
    Equirect,
    Fisheye,
    Icosahedron,
    PartialEquirect,
    Perspective,
    Viewports,
    Warp,
    pixel_directions,
    resample_masked,
)
from omnipano.sphere_core.geometry.atlas import Atlas
from omnipano.sphere_core.geometry.blocks import blocks
from omnipano.sphere_core.geometry.interpolation import sample_flat
from support.sphere import erp_rays, waves

SOURCES = [
    DualFisheye(48),
    CubeStrip(16),
    CubeCross(16, pitch=20),
    EquiangularCube(96, 64),
    Viewports(24),
    Icosahedron(16),
    PartialEquirect(40, 30, 200, 100),
]
# The sphere has pixel centres right on a cube's edges. The fisheye has pixels that show nothing.
TARGETS = [Equirect(180, 90), Fisheye(75, 75, 360)]


def named(projection):
    return type(projection).__name__


def noise(projection, channels=1):
    shape = 1, channels, projection.height, projection.width
    return torch.rand(shape, generator=torch.Generator().manual_seed(0))


@pytest.mark.parametrize("target", TARGETS, ids=named)
@pytest.mark.parametrize("source", SOURCES, ids=named)
def test_nearest_gives_a_depth_map_no_value_but_its_own(source, target):
    depth = 1 + 99 * noise(source)
    depth[noise(source) > 0.9] = torch.inf
    mask = noise(source).flip(-1).round()

    plain = Warp(source, target, "nearest")(depth)
    masked, holes = resample_masked(depth, mask, source, target, "nearest")

    assert torch.isin(plain[plain != 0], depth).all() and torch.equal(masked, plain)
    assert holes.unique().tolist() == [0, 1] and (holes[plain == 0] == 1).all()


@pytest.mark.parametrize("source", SOURCES, ids=named)
def test_nearest_takes_a_pixel_that_points_the_same_way(source):
    rays = pixel_directions(source).movedim(-1, 0)[None]

    found, holes = resample_masked(rays, None, source, Equirect(180, 90), "nearest")

    angles = (found[0].movedim(0, -1) * erp_rays(180)).sum(-1).clamp(max=1).acos().rad2deg()
    # The coarsest pixel, in the middle of a 16 px face, has a diagonal of 10.1°.
    assert angles[holes[0, 0] == 0].max() < 10.1
    assert isinstance(source, PartialEquirect) == holes.any()


@pytest.mark.parametrize("source", SOURCES, ids=named)
def test_nearest_gives_a_label_map_of_bytes_no_new_label(source):
    labels = (noise(source) * 3).byte() * 100 + 7

    found, holes = resample_masked(labels, None, source, TARGETS[1], "nearest")

    assert found.dtype == torch.uint8
    assert found[holes == 0].unique().tolist() == [7, 107, 207] and not found[holes == 1].any()


@pytest.mark.parametrize("filter", ["smooth", "sharp", "bilinear", "nearest"])
@pytest.mark.parametrize("has_mask", [False, True])
@pytest.mark.parametrize("source", [Equirect(64, 32), Perspective(32, 32)], ids=named)
def test_bytes_come_back_as_the_nearest_bytes_to_what_floats_give(source, has_mask, filter):
    picture = (noise(source, 3) * 255).round().byte()
    picture[..., 0, :2] = torch.tensor([0, 255])  # so that floats are clamped to the same range
    mask = noise(source).round() if has_mask else None
    target = Equirect(1200, 40, pitch=10)  # with blocks that a view doesn't reach

    found, holes = resample_masked(picture, mask, source, target, filter)

    expected, expected_holes = resample_masked(picture / 255, mask, source, target, filter)
    assert found.dtype == torch.uint8 and (found - 255 * expected).abs().max() < 0.51
    torch.testing.assert_close(holes, expected_holes)


@pytest.mark.parametrize("filter", ["smooth", "sharp", "nearest"])
def test_one_warp_serves_pictures_of_any_kind_in_turn(filter):
    source = CubeStrip(16)
    warp, frames = Warp(source, Equirect(64, 32), filter), noise(source, 6).view(2, 3, 16, -1)

    together = warp(frames)

    torch.testing.assert_close(warp(frames[1:]), together[1:])
    torch.testing.assert_close(
        warp(frames[:1, 2:].double()).float(), together[:1, 2:], atol=1e-4, rtol=0
    )


def test_warps_that_share_an_atlas_give_what_each_does_alone():
    source = CubeStrip(64)
    picture = noise(source)
    atlas = Atlas(picture, source)

    for width, filter in [(256, "sharp"), (256, "nearest"), (16, "smooth"), (256, "sharp")]:
        warp = Warp(source, Equirect.at_width(width), filter)
        assert torch.equal(warp.render(atlas), warp(picture))


def test_a_block_s_halo_holds_its_true_surroundings_even_past_the_seam():
    sphere, picture = Equirect(64, 32), waves(erp_rays(64))
    warp, atlas = Warp(sphere, sphere, "nearest"), Atlas(picture, sphere)

    for block in blocks(sphere, picture, (32, 24), halo=3):
        columns = torch.arange(block.columns.start - 3, block.columns.stop + 3) % 64
        assert torch.equal(warp.read(atlas, block)[..., 3:-3, :], picture[..., columns])


@pytest.mark.parametrize("projection", [CubeCross(10), Equirect(22, 11)], ids=named)
def test_blocks_hold_each_pixel_of_each_chart_once(projection):
    visits = torch.zeros(projection.height, projection.width)

    for block in blocks(projection, visits, (4, 7)):
        block.crop(visits).add_(1)

    assert visits.max() == 1
    assert visits.sum() == sum(tile.chart.width * tile.chart.height for tile in projection.tiles)


@pytest.mark.parametrize("threads", [1, 4])
@pytest.mark.parametrize("batch", [1, 2])
def test_a_flat_ramp_is_read_at_any_place_and_repeats_its_edges(batch, threads, monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: threads)
    ramps = torch.stack(torch.meshgrid(torch.arange(8.0), torch.arange(4.0), indexing="xy"))
    u, v = torch.linspace(-1.5, 1.5, 12), torch.linspace(-1.2, 1.2, 5)[:, None]

    x, y = sample_flat(ramps.expand(batch, -1, -1, -1), u, v)[-1]

    torch.testing.assert_close(x, (4 * u + 3.5).clamp(0, 7).expand(5, 12))
    torch.testing.assert_close(y, (2 * v + 1.5).clamp(0, 3).expand(5, 12))
