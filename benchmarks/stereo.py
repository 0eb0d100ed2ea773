"""Score Stereo against the renderer's true eyes, beside a plain backward remap."""

import argparse
import math
import zlib

import torch
from torch.nn import functional as F

from omnipano.omni_core.rooms.drawing import draw_room
from omnipano.omni_core.rooms.rendering import Viewpoint, render, render_geometry
from omnipano.sphere_core.choices import DISPARITY, DISTANCE
from omnipano.sphere_core.filters.spatial import blur, dilate, enlarge
from omnipano.sphere_core.frames.frame import SKY, Frame
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.scene.eyes import scan_eye
from omnipano.sphere_core.steps.scene.scale import DepthMap
from omnipano.sphere_core.steps.stereo import Stereo

EYE = 0.0325
PAD = Equirect(2, 1).pad
HALO = 0.25, 1.0  # degrees outside a near object, between which a halo is looked for


def misjudged(depth: torch.Tensor, seed: str) -> torch.Tensor:
    """Distances that are 5% wrong (RMS), with the sky as far as MoGe puts it."""
    far = 5 * depth[depth < SKY][::97].quantile(0.95)
    random = torch.Generator().manual_seed(zlib.crc32(seed.encode()))
    error = blur(torch.randn(1, 1, 64, 128, generator=random), 5, PAD)
    error = enlarge((error - error.mean()) / error.std(), depth.shape[-2:], PAD)
    return depth.clamp(max=far) * (0.05 * error).exp()


def estimated(depth: torch.Tensor, seed: str) -> torch.Tensor:
    """Distances as a model gives them: `misjudged`, a quarter of the size, and blurred."""
    return blur(F.avg_pool2d(misjudged(depth, seed).log(), 4), 1.5, PAD).exp()


def as_grey(distances: torch.Tensor) -> torch.Tensor:
    """Disparity from black to white in 8 bits, with no scale or offset left."""
    inverse = 1 / distances
    return ((inverse - inverse.min()) / (inverse.max() - inverse.min()) * 255).round() / 255


def latitudes_of(picture: torch.Tensor) -> torch.Tensor:
    height = picture.shape[-2]
    return (0.5 - (torch.arange(height)[:, None] + 0.5) / height) * math.pi


def shifts(depth: torch.Tensor, function=torch.atan) -> torch.Tensor:
    """The columns by which an eye's ray of some length parts from the camera's, below 60°."""
    ratio = (EYE / (depth * latitudes_of(depth).cos())).clamp(max=1)
    return function(ratio) * depth.shape[-1] / math.tau


def remapped(picture: torch.Tensor, shift: torch.Tensor) -> torch.Tensor:
    """The usual method: each pixel looks back by the shift of its own place in the depth map."""
    height, width = picture.shape[-2:]
    u = (2 * (torch.arange(width) + width - shift[0]) + 1) / (3 * width) - 1
    v = ((2 * torch.arange(height) + 1) / height - 1)[:, None].expand_as(u)
    grid = torch.stack([u, v], -1)
    return F.grid_sample(picture.repeat(1, 1, 1, 3), grid, "bicubic", "border", False).clamp(0, 1)


def around_near_things(true_shift: torch.Tensor) -> torch.Tensor:
    """The background that lies just outside something with 2 px more disparity, at 4096 wide."""
    width = true_shift.shape[-1]
    inner, outer = (dilate(true_shift, round(each * width / 360), PAD) for each in HALO)
    step = width / 4096
    return (outer > true_shift + step) & (inner < true_shift + step / 4)


def scores(eye, shift, unblurred, true_eye, true_shift, ring) -> list[float]:
    """The share with the disparity right to 0.5 px at 4096, the squared error, and the halo.

    The disparity is twice one eye's shift. The halo is the mean by which it exceeds that of the
    `unblurred` depth in the `ring`, beyond what it does on the whole.
    """
    latitude = latitudes_of(eye)
    weights = (latitude.cos() * (latitude.abs() < math.radians(60))).expand_as(true_shift)
    error, excess = (2 * (shift - each) * 4096 / eye.shape[-1] for each in (true_shift, unblurred))
    squared = (255 * (eye - true_eye)).square().mean(1, keepdim=True)

    def mean(values, where=weights):
        return float((values * where).sum() / where.sum())

    halo = mean(excess, weights * ring) - mean(excess)
    return [100 * mean(error.abs() < 0.5), mean(squared), halo]


def score_room(seed: str, width: int, side: int) -> dict[str, list[float]]:
    """Each method's scores on one eye: the left for a `side` of -1, and the right for 1."""
    rooms, sphere, viewpoint = (
        [draw_room(seed)],
        Equirect.at_width(width),
        Viewpoint(eye=side * EYE),
    )
    picture, depth = render(rooms, sphere), render_geometry(rooms, sphere).depth
    eye_depth = render_geometry(rooms, sphere, viewpoint=viewpoint).depth
    true_shift = shifts(eye_depth)
    unblurred = {"exact": true_shift, "estimated": shifts(misjudged(eye_depth, seed))}
    truth = render(rooms, sphere, viewpoint=viewpoint), true_shift, around_near_things(true_shift)
    soft, height = estimated(depth, seed), rooms[0].eye_height
    steps = {
        "exact": Stereo(DepthMap(depth[0, 0], DISTANCE, in_metres=True)),
        "estimated": Stereo(DepthMap(soft[0, 0], DISTANCE), camera_height=height),
        "estimated, 8-bit": Stereo(DepthMap(as_grey(soft)[0, 0], DISPARITY), camera_height=height),
    }
    rows = {}
    for name, step in steps.items():
        report = Report()
        scene = step.scene(Frame(picture, sphere), report)
        eye = step.pair(scene, report).frame.pixels[(side + 1) // 2, None]
        shift = scan_eye(scene, side * EYE).shift
        rows[f"Stereo, {name}"] = scores(eye, shift, unblurred[name.partition(",")[0]], *truth)
        for doubt in report.doubts:
            print(f"{seed}, {name}: {doubt}")
    for name, distances in (("exact", depth), ("estimated", enlarge(soft, depth.shape[-2:], PAD))):
        shift = shifts(distances, torch.asin)
        rows[f"remap, {name}"] = scores(
            remapped(picture, -side * shift), shift, unblurred[name], *truth
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=4)
    parser.add_argument("--width", type=int, default=4096)
    parser.add_argument("--seeds", default="unseen", help="the rules were tuned on 'tune'")
    args = parser.parse_args()
    sides = {f"{args.seeds}_{k}": (-1, 1)[k % 2] for k in range(args.rooms)}
    results = [score_room(seed, args.width, side) for seed, side in sides.items()]
    print("method: % within 0.5 px (worst room), squared error (each room), halo in px")
    for name in results[0]:
        right, squared, halo = torch.tensor([rows[name] for rows in results]).T
        each = ", ".join(f"{value:.1f}" for value in squared)
        print(
            f"{name}: {right.mean():.2f} ({right.min():.2f}), {squared.mean():.2f} ({each}), "
            f"{halo.mean():.2f}"
        )


if __name__ == "__main__":
    main()
