"""Check that a depth map lies as its picture does, and turn it if the picture was turned."""

from dataclasses import replace

import torch
from torch import Tensor

from ...choices import DISTANCE
from ...filters.spatial import scale
from ...frames.frame import Encoding, Frame
from ...frames.warping import warp_frame
from ...geometry import Equirect, resample
from ...geometry.projection import Aimed
from ...runtime.report import Report
from .facets import steps_of
from .scale import DepthMap

# The next three were tuned on three rendered rooms, and on two photographs with depth from stereo.
CHECKED_SIZE = torch.Size((128, 256))  # at which a map is checked against its picture
SLOWEST_WAVE = 16  # cycles around the sphere. Slower ones tell only where a picture is busy.
LEAST_MATCH = 2.5  # standard deviations of the matches at all turns
CHOICE_SIZE = torch.Size((512, 1024))  # at which poses are told apart, to about half a degree
POLAR_SHARE = 3 / 16  # of the rows at each pole, which take no part


def matches_picture(inverse: Tensor, colours: Tensor) -> bool:
    """Whether a map's edges meet a picture's clearly better as they lie than after a turn."""
    small = (scale(planes[None], CHECKED_SIZE)[0] for planes in (inverse[None], colours))
    matches = _matches_by_turn(*small)
    return bool(matches[[-1, 0, 1]].amax() >= LEAST_MATCH * matches.std())


def aligned(depth: DepthMap, pose: Aimed, colours: Tensor, report: Report) -> DepthMap:
    """A map in the axes of a picture's `colours` (3, H, W), where the camera has that `pose`.

    A map may have been made from the camera's file, or from the picture after any levelling or
    turn. Of those, the one whose edges meet the picture's best is taken.
    """
    candidates = list(dict.fromkeys([pose, *depth.poses, Aimed()]))
    if len(candidates) == 1:
        return depth
    nearness = depth.values
    if depth.kind == DISTANCE:
        nearness = nearness.reciprocal().nan_to_num_(posinf=0)
    small, picture = (scale(planes[None], CHOICE_SIZE) for planes in (nearness[None], colours))
    sphere = Equirect.of(small)

    def match_of(own: Aimed) -> float:
        turned = resample(small, own.unmount(sphere), pose.unmount(sphere))
        return float(_matches_by_turn(turned[0], picture[0])[0])

    best = max(candidates, key=match_of)
    if best == pose:
        return depth
    report.note("The panorama was levelled or turned, so its depth was turned to match.")
    frame = Frame(depth.values.expand(1, 3, -1, -1), encoding=Encoding.DISTANCE)
    sphere = frame.require_sphere()
    turned = warp_frame(frame, best.unmount(sphere), pose.unmount(sphere))
    return replace(depth, values=turned.pixels[0, 0], is_estimate=True)


def _matches_by_turn(depth: Tensor, picture: Tensor) -> Tensor:
    """The correlation (W,) of the outlines of two panoramas (C, H, W), at each whole-pixel yaw."""
    polar = round(POLAR_SHARE * depth.shape[1])
    first, second = (torch.fft.rfft(_outlines(each)[polar:-polar]) for each in (depth, picture))
    cross_spectrum = (first * second.conj()).sum(0)
    cross_spectrum[:SLOWEST_WAVE] = 0
    matches: Tensor = torch.fft.irfft(cross_spectrum)
    return matches


def _outlines(planes: Tensor) -> Tensor:
    """The square root (H, W) of the gradient of planes (C, H, W), so that faint edges count too."""
    across, down = (steps_of(planes, dim).abs().mean(0) for dim in (-1, -2))
    return torch.hypot(across, down).sqrt()
