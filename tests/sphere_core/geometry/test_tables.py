import random
from collections import namedtuple

import pytest
import torch

from omnipano.sphere_core.geometry import (
    CubeCross,
    CubeStrip,
    Equirect,
    Fisheye,
    Perspective,
    Viewports,
    Warp,
    pixel_directions,
    resample,
)
from omnipano.sphere_core.geometry import remap as tables
from omnipano.sphere_core.geometry.atlas import Atlas


def resample_by_lookup(image, source, target, filter):
    return Warp(source, target, filter).render(Atlas(image, source))


@pytest.mark.parametrize("seed", range(24))
def test_a_table_gives_what_the_general_lookup_does(seed, monkeypatch):
    rng = random.Random(seed)
    aims = [
        {k: rng.choice([0, rng.uniform(-180, 180)]) for k in ("yaw", "pitch", "roll")} for _ in "st"
    ]
    source = [Equirect(160, 80, **aims[0]), CubeStrip(48, **aims[0]), CubeCross(40, **aims[0])][
        seed % 3
    ]
    target = rng.choice(
        [
            Equirect(150, 75, **aims[1]),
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
    filter = rng.choice(["smooth", "bilinear"])
    monkeypatch.setattr(tables, "SIDE", 32)
    tables.clear_remap_cache()

    first, again = (resample(image, source, target, filter) for _ in range(2))

    # On noise. At a cube's corners the two ways fill the missing pixel differently.
    error = (first - resample_by_lookup(image, source, target, filter)).abs()
    if source.tiles[1:]:  # exactly on an edge, the lookup blends two faces and a table takes one
        u, v, _ = source.faces_of(pixel_directions(target))
        error *= u.abs().maximum(v.abs()) < 1 - 1e-5
    assert tables.cached_bytes() and torch.equal(first, again)
    assert error.max() < 1e-3 or (source.tiles[1:] and (error > 0.02).float().mean() < 1e-3)
    assert error.mean() < 1e-4


def test_kept_tables_are_bounded_in_bytes_and_one_too_large_is_not_kept(monkeypatch):
    monkeypatch.setattr(tables, "CACHE_BYTES", 10**6)
    tables.clear_remap_cache()
    image, sphere = torch.rand(1, 3, 64, 128), Equirect(128, 64)

    resample(image, sphere, Equirect(256, 128), "bilinear")
    assert tables.cached_bytes() == 0
    for yaw in range(10):
        resample(image, sphere, Perspective(100, 100, yaw=yaw), "bilinear")
    assert tables.cached_bytes() == 3 * 100 * 100 * 4 * 8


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
