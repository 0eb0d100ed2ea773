import random
from collections import namedtuple

import pytest
import torch

from omnipano.sphere_core.geometry import (
    CubeCross,
    CubeStrip,
    EquiangularCube,
    Equirect,
    Fisheye,
    Perspective,
    Stereographic,
    Viewports,
    Warp,
    interpolation,
    lattice,
    many_planes,
    resample,
)
from omnipano.sphere_core.geometry import remap as tables
from omnipano.sphere_core.geometry.atlas import Atlas
from omnipano.sphere_core.geometry.blocks import blocks
from omnipano.sphere_core.geometry.footprints import Footprint


def resample_by_lookup(image, source, target, filter):
    """As a GPU does it: every place is computed, and looked up in a padded copy of the picture."""

    class Padded(Atlas):
        is_flat = wraps = False

    return Warp(source, target, filter).render(Padded(image, source))


@pytest.mark.parametrize("seed", range(24))
def test_a_table_gives_what_the_general_lookup_does(seed, monkeypatch):
    rng = random.Random(seed)
    aims = [
        {k: rng.choice([0, rng.uniform(-180, 180)]) for k in ("yaw", "pitch", "roll")} for _ in "st"
    ]
    sources = [Equirect(160, 80, **aims[0]), CubeStrip(48, **aims[0]), CubeCross(40, **aims[0])]
    source = sources[seed % 3]
    target = rng.choice(
        [
            Equirect(150, 75, **aims[1]),
            Equirect(30, 15, **aims[1]),
            Perspective(70, 50, 100, **aims[1]),
            Fisheye(60, 60, 200, **aims[1]),
            CubeCross(31, **aims[1]),
            Viewports(32),
        ]
    )
    image = torch.rand(
        2, 3, source.height, source.width, generator=torch.Generator().manual_seed(seed)
    )
    image = image.contiguous(memory_format=torch.channels_last) if seed % 2 else image
    filter = rng.choice(["smooth", "sharp", "bilinear"])
    monkeypatch.setattr(tables, "REGION", 100)
    monkeypatch.setattr(tables, "PART", 40)
    tables.clear_remap_cache()

    first, _, again = (resample(image, source, target, filter) for _ in range(3))

    assert tables.cached_bytes() and torch.equal(first, again)
    assert (first - resample_by_lookup(image, source, target, filter)).abs().max() < 2e-4


@pytest.mark.parametrize("source", [Equirect(1024, 512, roll=20), CubeStrip(256, yaw=10)], ids=str)
@pytest.mark.parametrize(
    ("target", "footprint"),
    [
        (Equirect(1001, 500, yaw=40, pitch=30), Footprint()),
        (Perspective(600, 400, 100, yaw=170, pitch=70), Footprint()),
        (Stereographic(500, 500, pitch=-90), Footprint(1, 2, 0.006)),
        (EquiangularCube(900, 600), Footprint()),
    ],
)
def test_interpolated_places_miss_by_a_thousandth_of_a_pixel(source, target, footprint):
    atlas = Atlas(torch.empty(1, 1, source.height, source.width), source)
    block = next(blocks(target, atlas.pixels, (1024, 1024)))
    in_fp64 = next(blocks(target, atlas.pixels.double(), (1024, 1024)))

    found, exact = (tables.places_of(atlas, each, footprint) for each in (block, in_fp64))

    # Where fp32 rounds a ray to the other side of an edge, or of a pole, either place is right.
    for own, true, pixels in zip(found, exact, atlas.flat_size(1), strict=True):
        assert ((own - true).abs() * pixels / 2 > 1.2e-3).sum() < 1e-3 * own.numel()
    picture = torch.rand(atlas.pixels.shape)
    warp = Warp(source, target, "bilinear")
    assert (warp(picture) - warp(picture.double())).abs().max() < 0.02


def test_a_smooth_map_is_evaluated_at_few_places_and_a_jump_at_all_near_it():
    u, counts = torch.linspace(-1, 1, 500), []

    def function(u, v):
        counts.append((u + v).numel())
        return ((u * v).sin() + (u + 0.3 * v > 0.1234))[None]

    found = lattice.interpolate_map(function, u, u[:, None], 1e-5)

    assert sum(counts) < found.numel() / 5
    torch.testing.assert_close(found, function(u, u[:, None]), atol=1e-5, rtol=0)


def test_only_the_tables_of_repeated_warps_are_kept_and_within_a_bound(monkeypatch):
    monkeypatch.setattr(tables, "CACHE_BYTES", 250_000)
    tables.clear_remap_cache()
    image, sphere = torch.rand(1, 3, 64, 128), Equirect(128, 64)

    for target in (Equirect(256, 128), Equirect(256, 128), Perspective(100, 100, pitch=5)):
        resample(image, sphere, target, "bilinear")
    assert tables.cached_bytes() == 0
    for yaw in 2 * [*range(10)]:
        resample(image, sphere, Perspective(100, 100, yaw=yaw), "bilinear")
    assert tables.cached_bytes() == 3 * 100 * 100 * 8


def test_half_precision_and_gradients_pass_through():
    sphere, camera = Equirect(64, 32), Perspective(16, 16, 20)
    image = torch.rand(1, 3, 32, 64, requires_grad=True)

    view = resample(image, sphere, camera)
    view.sum().backward()

    assert image.grad.sum() == pytest.approx(3 * 16 * 16)
    torch.testing.assert_close(
        resample(image.detach().half(), sphere, camera), view.half(), atol=2e-3, rtol=0
    )


@pytest.mark.parametrize("filter", ["smooth", "sharp", "bilinear"])
@pytest.mark.parametrize("cube", [CubeStrip(24, yaw=20), CubeCross(24, pitch=-35, roll=10)])
def test_one_lookup_in_a_cube_equals_one_in_each_face(cube, filter):
    image = torch.rand(2, 3, cube.height, cube.width, generator=torch.Generator().manual_seed(0))
    faces = namedtuple("Faces", "width height tiles")(cube.width, cube.height, cube.tiles)
    sphere = Equirect(200, 100)

    found, expected = (resample_by_lookup(image, each, sphere, filter) for each in (cube, faces))

    torch.testing.assert_close(found, expected, atol=1e-4, rtol=0)


@pytest.mark.parametrize("source", [Equirect(96, 48), CubeStrip(24)], ids=["sphere", "cube"])
def test_many_planes_give_what_each_does_alone(source, monkeypatch):
    image = torch.rand(
        2, 9, source.height, source.width, generator=torch.Generator().manual_seed(0)
    )
    warp = Warp(source, Equirect(100, 50, yaw=30, pitch=50), "sharp")
    alone = torch.cat([warp(plane) for plane in image.split(1, 1)], 1)
    monkeypatch.setattr(many_planes, "RUN", 999)
    calls, kernel = [], many_planes.bicubic_in_many_planes
    spy = lambda *words: calls.append(1) or kernel(*words)  # noqa: E731
    monkeypatch.setattr(interpolation, "bicubic_in_many_planes", spy)

    torch.testing.assert_close(warp(image), alone, atol=3e-4, rtol=0)
    assert calls
