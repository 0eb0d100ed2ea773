"""Holes, suns and whole-pixel turns, which cost only what they change."""

import pytest
import torch

from omnipano.sphere_core.frames.frame import Encoding, Frame
from omnipano.sphere_core.frames.warping import warp_frame
from omnipano.sphere_core.geometry import (
    CubeStrip,
    Equirect,
    Warp,
    peaks,
    pieces,
    remap,
    resample,
    resample_masked,
)
from omnipano.sphere_core.geometry.atlas import Atlas
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.reproject import Reproject

SPHERE, TILTED = Equirect(128, 64), Equirect(128, 64, yaw=170, pitch=40)


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(remap, "PART", 16)
    monkeypatch.setattr(peaks, "PEAKS", 3)
    remap.clear_remap_cache()


def scene():
    """Two pictures of noise, with a sun on the seam, a lamp, and holes that are hard and soft."""
    shape = 2, 3, 64, 128
    image = torch.rand(shape, generator=torch.Generator().manual_seed(0))
    image[0, :, 10:12, 0], image[1, 0, 20:23, 40:43] = 500, 3
    mask = torch.zeros_like(image[:, :1])
    mask[0, :, 14:19, 70:80], mask[1, :, 18:22, 36:42] = 1, 0.5
    return image, mask


@pytest.mark.parametrize("filter", ["sharp", "smooth"])
@pytest.mark.parametrize(
    "target", [TILTED, Equirect(80, 40, pitch=10), CubeStrip(32)], ids=["turn", "shrink", "cube"]
)
def test_pieces_give_what_the_whole_picture_does(target, filter, monkeypatch):
    image, mask = scene()

    def results():
        frame = warp_frame(Frame(image, SPHERE, Encoding.LINEAR, mask), SPHERE, target, filter)
        masked = resample_masked(image, mask, SPHERE, target, filter)
        return frame.pixels, frame.missing, *masked

    found = results()
    monkeypatch.setattr(Atlas, "is_flat", False)
    monkeypatch.setattr(Atlas, "wraps", False)

    for own, expected in zip(found, results(), strict=True):
        torch.testing.assert_close(own, expected, atol=2e-3, rtol=1e-3)


def test_only_the_pieces_near_a_hole_or_a_sun_are_drawn_more_than_once(monkeypatch):
    image, mask = (each[:1] for each in scene())
    drawn, draw = [], pieces.Piece.draw

    def counted(piece, planes, filter):
        drawn.append(piece.lookup.grid[..., 0].numel())
        return draw(piece, planes, filter)

    monkeypatch.setattr(pieces.Piece, "draw", counted)
    warp_frame(Frame(image, SPHERE, Encoding.LINEAR, mask), SPHERE, Equirect(128, 64, pitch=5))

    assert 1 < sum(drawn) / (128 * 64) < 2


def test_no_colour_from_under_a_hole_spreads():
    image, mask = torch.full((1, 3, 64, 128), 0.25), scene()[1][:1]

    frame = warp_frame(Frame(image + 0.7 * mask, SPHERE, missing=mask), SPHERE, TILTED)

    assert ((frame.pixels - 0.25) * (frame.missing < 0.99)).abs().max() < 1e-4


@pytest.mark.parametrize("encoding", [Encoding.HDR, Encoding.DISTANCE])
@pytest.mark.parametrize("columns", [1, -37, 64])
def test_a_yaw_by_whole_pixels_is_an_exact_copy(columns, encoding):
    image, mask = scene()
    frame, yaw = Frame(image, SPHERE, encoding, mask), columns * 360 / 128

    turned = Reproject(yaw=yaw).fit([frame], Report())(frame)

    assert torch.equal(turned.pixels, image.roll(-columns, -1))
    assert torch.equal(turned.missing, mask.roll(-columns, -1))
    assert torch.equal(resample(image, SPHERE, Equirect(128, 64, yaw=yaw)), turned.pixels)


@pytest.mark.parametrize(
    "target", [Equirect(128, 64, yaw=1), Equirect(128, 64, roll=0.1), Equirect(64, 32)]
)
def test_no_other_warp_is_taken_for_a_copy(target):
    assert Warp(SPHERE, target).column_shift is None
