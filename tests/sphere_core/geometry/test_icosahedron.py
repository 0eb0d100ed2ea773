import math

import pytest
import torch
from torch.nn import functional as F

from omnipano.sphere_core.asig.padding import own_cells, seam_pad, stack, unstack
from omnipano.sphere_core.geometry import Equirect, Icosahedron, pixel_directions, resample
from support.sphere import erp_rays, psnr, ray, waves

A = math.degrees(math.atan(0.5))


def corners(patch):
    """Top, left, right and bottom, from their published longitudes and latitudes."""
    yaw = 36 * patch
    if patch % 2:
        return [ray(yaw, A), ray(yaw - 36, -A), ray(yaw + 36, -A), ray(0, -90)]
    return [ray(0, 90), ray(yaw - 36, A), ray(yaw + 36, A), ray(yaw, -A)]


def triangles(patch, level):
    """By (row, column), each triangle's left edge and third vertex. Split one at a time."""
    n, (top, left, right, bottom) = 2**level, corners(patch)
    points = {(0, 0): top, (n, 0): left, (0, n): right, (n, n): bottom}

    def split(*face):
        pairs = [(face[k], face[k - 1]) for k in range(3)]
        if any((p[axis] + q[axis]) % 2 for p, q in pairs for axis in (0, 1)):
            return
        middles = [((p[0] + q[0]) // 2, (p[1] + q[1]) // 2) for p, q in pairs]
        for middle, (p, q) in zip(middles, pairs, strict=True):
            points[middle] = F.normalize(points[p] + points[q], dim=0)
        for child in (middles, *([face[k], middles[k], middles[k - 2]] for k in range(3))):
            split(*child)

    split((0, 0), (n, 0), (0, n))
    split((n, n), (n, 0), (0, n))
    found = {}
    for a in range(n):
        for b in range(n):
            for row, first in ((a + b, (a, b)), (a + b + 1, (a + 1, b + 1))):
                found[row, n - 1 + b - a] = torch.stack(
                    [points[k] for k in (first, (a + 1, b), (a, b + 1))]
                )
    return found


def rays_of(level):
    return unstack(
        pixel_directions(Icosahedron.at_level(level), torch.float64).movedim(-1, 0)[None]
    )


@pytest.mark.parametrize("level", [0, 1, 3])
def test_each_triangle_has_one_cell_and_their_areas_sum_to_4_pi(level):
    rays, total = rays_of(level), 0.0
    for patch in range(10):
        found = triangles(patch, level)
        assert sorted(found) == [
            tuple(cell) for cell in own_cells(2 ** (level + 1)).nonzero().tolist()
        ]
        for (row, column), (a, b, c) in found.items():
            total += 2 * math.atan2(abs(a @ b.cross(c, dim=0)), 1 + a @ b + b @ c + c @ a)
            torch.testing.assert_close(rays[patch, :, row, column], F.normalize(a + b, dim=0))

    assert total == pytest.approx(4 * math.pi)


def test_the_test_s_mesh_is_the_published_one():
    x, y, z = triangles(1, 6)[40, 70].sum(0).tolist()

    place = math.degrees(math.atan2(x, z)), math.degrees(math.atan2(y, math.hypot(x, z)))
    assert place == pytest.approx((40.178, -8.3992), abs=1e-3)


@pytest.mark.parametrize("level", [1, 2, 4, 6])
def test_a_padded_corner_holds_the_neighbour_unfolded_across_the_edge(level):
    n, rays = 2**level, rays_of(level)
    own = own_cells(2 * n)
    padded = seam_pad(torch.where(own, rays, math.nan))
    offsets = (torch.arange(2 * n).double() + 0.5) / n - 1
    v, u = torch.meshgrid(offsets, offsets, indexing="ij")
    cell = math.radians(116.6) / (2 * n)  # the height of a row

    for patch in range(10):
        top, left, right, bottom = corners(patch)
        for across, down in ((-1, -1), (1, -1), (-1, 1), (1, 1)):
            tip, side, far = (top if down < 0 else bottom), *([left, right][::-across])
            normal = F.normalize(tip.cross(side, dim=0), dim=0)
            apex = far - 2 * (far @ normal) * normal
            here = (u * across > 0) & (v * down > 0) & ~own
            x, y = u[here].abs()[:, None], v[here].abs()[:, None]
            flat = (1 - x + y) / 2 * tip + (1 - y) * side + (x + y - 1) / 2 * apex
            unfolded = F.normalize(flat, dim=1)  # within 1.3° of the subdivided mesh
            held = padded[patch].movedim(0, -1)[here]
            assert (held - unfolded).norm(dim=1).max() < cell + math.radians(1.3)
    assert (padded - rays).norm(dim=1).max() < 0.7 * cell
    assert torch.equal(padded[..., own], rays[..., own])


def test_padding_is_idempotent_commutes_with_a_fifth_of_a_turn_and_keeps_scenes_apart():
    maps = torch.rand(20, 2, 16, 16, generator=torch.Generator().manual_seed(0))

    padded = seam_pad(maps)

    assert torch.equal(seam_pad(padded), padded)
    assert torch.equal(seam_pad(maps[10:].roll(2, 0)), padded[10:].roll(2, 0))


@pytest.mark.parametrize(
    ("shape", "message"), [((6, 4, 8, 8), "multiple of 10"), ((10, 4, 8, 6), "squares")]
)
def test_other_batches_are_refused(shape, message):
    with pytest.raises(ValueError, match=message):
        seam_pad(torch.zeros(shape))


def test_geometry_keeps_its_precision_while_a_model_trains_in_bf16():
    picture, sphere, mesh = waves(erp_rays(128)), Equirect(128, 64, yaw=10), Icosahedron(32)

    def round_trip():
        return resample(resample(picture, sphere, mesh), mesh, sphere, "sharp")

    with torch.autocast("cpu", torch.bfloat16):
        mixed = round_trip()

    assert torch.equal(mixed, round_trip())


def test_a_panorama_comes_back_from_its_patches():
    picture, sphere, mesh = waves(erp_rays(1024)), Equirect(1024, 512), Icosahedron(256)

    patches = unstack(resample(picture, sphere, mesh))

    assert psnr(resample(stack(patches), mesh, sphere), picture) > 65
    assert psnr(resample(stack(seam_pad(patches)), mesh, sphere), picture) > 55
