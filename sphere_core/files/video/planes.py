"""Reproject a video's Y, Cb and Cr planes as they are stored, with no trip through RGB.

Chroma has a quarter of luma's samples, so that halves the work. Frames that are turned alike are
warped together, as the channels of one picture.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import av
import numpy as np
import torch
from torch import Tensor

from ...frames.frame import Frame
from ...geometry import Chart, Equirect, Filter, Perspective, Projection, Stereographic, Warp
from ...runtime.memory import bands
from ...runtime.overlap import in_threads
from ...steps.clip import Clip
from ...steps.reprojection import reproject_frame
from ...steps.step import key_frame
from .colour import Colour, planes_of
from .footage import Recording, VideoFile

LEFT_SITED = ("h264", "hevc")  # whose chroma lies on the even columns of luma, and between its rows
HALF_SIZE_CHROMA = ("yuv420p", "yuvj420p")  # in 8 bits, of limited and of full range
TARGETS = Equirect, Perspective, Stereographic  # one chart that fills its picture
MOST_FRAMES = 16  # of a batch
MOST_PIXELS = 90_000_000  # of a batch, which are 12 frames at 3840 wide and take 135 MB
BATCHES_AT_ONCE = 2  # One is warped while the last is encoded, and two while the encoder waits.


class _Batch(NamedTuple):
    """Successive frames that are turned alike, as `_stacked` gives their planes."""

    first_number: int
    luma: Tensor
    chroma: Tensor


def can_warp_planes(clip: Clip[Recording], size: tuple[int, int], colour: Colour) -> bool:
    """Whether a clip, to be encoded at a size, is one reprojection of a sphere in 8-bit 4:2:0."""
    footage = clip.footage
    if not isinstance(footage, VideoFile) or not isinstance(footage.projection, Equirect):
        return False
    is_left_sited = footage.codec in LEFT_SITED and footage.pixel_format in HALF_SIZE_CHROMA
    keeps_coding = is_left_sited and colour == footage.colour
    if not keeps_coding or footage.quarter_turns or not clip.is_one_resampling:
        return False
    frame, eye = key_frame(clip), clip.eye_size or footage.metadata.packing.eye_size(*footage.size)
    is_even = not any(side % 2 for side in (*footage.size, *eye, *frame.size))
    return is_even and frame.packed_size == size and type(frame.projection) in TARGETS


def warped_planes(clip: Clip[Recording], coded_size: tuple[int, int]) -> Iterator[av.VideoFrame]:
    """The frames of a clip that `can_warp_planes`, ready for its encoder."""

    def warp(batch: _Batch) -> list[av.VideoFrame]:
        luma = _reprojected(clip, batch.luma, batch.first_number, is_chroma=False)
        chroma = _reprojected(clip, batch.chroma, batch.first_number, is_chroma=True)
        return _unstacked(luma, chroma, clip.footage.colour)

    warped = in_threads(warp, _batches(clip, coded_size), lambda: BATCHES_AT_ONCE)
    return chain.from_iterable(warped)


def _batches(clip: Clip[Recording], coded_size: tuple[int, int]) -> Iterator[_Batch]:
    footage = clip.footage
    assert isinstance(footage, VideoFile)
    size = footage.size_for(clip.eye_size)
    to_coded = footage.colour.to_coded(size)
    decoded = (to_coded(frame) for _, frame in footage.decode(clip.numbers))
    pixels = max(math.prod(size), math.prod(coded_size))
    count = 1 if clip.has_moving_view else max(1, min(MOST_FRAMES, MOST_PIXELS // pixels))
    for first_number in clip.numbers[::count]:
        yield _Batch(first_number, *_stacked(islice(decoded, count)))


def _stacked(frames: Iterable[av.VideoFrame]) -> tuple[Tensor, Tensor]:
    """The luma (1, N, H, W) and the chroma (1, 2 * N, H / 2, W / 2) of N frames.

    Their channels lie last, as `many_planes` reads them.
    """
    stacks = []
    for planes in _luma_and_chroma(frames):
        stack = np.empty((*planes[0].shape, len(planes)), np.uint8)
        for plane, channel in _paired_rows(planes, stack):
            channel[:] = plane
        stacks.append(torch.from_numpy(stack).movedim(-1, 0)[None])
    return stacks[0], stacks[1]


def _unstacked(luma: Tensor, chroma: Tensor, colour: Colour) -> list[av.VideoFrame]:
    """Undo `_stacked`."""
    count, height, width = luma.shape[1:]
    frames = [av.VideoFrame(width, height, colour.coded_format) for _ in range(count)]
    for frame in frames:
        frame.colorspace, frame.color_range = colour.matrix, colour.range
    for planes, stack in zip(_luma_and_chroma(frames), (luma, chroma), strict=True):
        for plane, channel in _paired_rows(planes, stack[0].movedim(0, -1).numpy()):
            plane[:] = channel
    return frames


def _luma_and_chroma(frames: Iterable[av.VideoFrame]) -> tuple[list[np.ndarray], list[np.ndarray]]:
    planes = [planes_of(frame) for frame in frames]
    return [y for y, _, _ in planes], [each for _, *both in planes for each in both]


def _paired_rows(
    planes: list[np.ndarray], stack: np.ndarray
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each plane beside its channel of a stack (H, W, N), by bands that stay in a core's cache."""
    height, width, count = stack.shape
    for rows in bands(height, width * count):
        for index, plane in enumerate(planes):
            yield plane[rows], stack[rows, :, index]


def _reprojected(clip: Clip[Recording], planes: Tensor, number: int, is_chroma: bool) -> Tensor:
    """Stored planes (1, K, H, W), as the clip draws its frame of that number."""
    assert isinstance(clip.footage, VideoFile)
    warp = _warp_chroma if is_chroma else None
    frame = clip.footage.frame_of(planes, number, clip.eye_size)
    frame = clip.offload(partial(reproject_frame, clip.reprojections, warp=warp), frame)
    return frame.metadata.packing.pack(frame.pixels)


def _warp_chroma(frame: Frame, source: Projection, target: Projection, filter: Filter) -> Frame:
    """`warp_frame` for chroma, given the projections of its luma."""
    warp = Warp(_chroma_of(source), _chroma_of(target), filter)
    return replace(frame, pixels=warp(frame.pixels))


def _chroma_of(luma: Projection) -> Projection:
    """The chroma of a picture: a half-size one, moved left by half a pixel of luma."""
    assert isinstance(luma, Chart)
    width, height = luma.width // 2, luma.height // 2
    if isinstance(luma, Equirect):
        return luma.mount(Equirect(width, height, yaw=-180 / luma.width))
    return _Chroma(width, height, luma)


@dataclass(frozen=True)
class _Chroma(Chart):
    """The chroma of a view."""

    luma: Chart

    def unproject(self, u: Tensor, v: Tensor) -> Tensor:
        return self.luma.directions(u - 1 / self.luma.width, v)

    def project(self, rays: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        u, v, weight = self.luma.locate(rays)
        return u + 1 / self.luma.width, v, weight
