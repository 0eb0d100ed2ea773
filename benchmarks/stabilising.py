"""Score Stabilise.

`shake`, `walk` and `roof` film folders of panoramas with a known camera, which only turns, or also
travels, or sits on a roof. `drift` levels a long walk through each panorama. `clip` measures the
shake of video files with OpenCV's tracker, and `speed` times the analysis of one.
"""

import argparse
import math
import time
import zlib
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import av
import cv2
import numpy as np
import torch
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.transform import Rotation

from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.motion.gravity import UP
from omnipano.sphere_core.steps.motion.steadying import (
    DEFAULT_SECONDS,
    TRACKING_WIDTH,
    steady_views,
)

RATE = 30
FILMED_WIDTH = 2 * TRACKING_WIDTH
NOISE = 3.0  # grey levels in the tracked frames, which is 9 in a clip 1920 wide


def rays_at(columns: np.ndarray, rows: np.ndarray, width: int, height: int) -> np.ndarray:
    longitude = ((columns + 0.5) / width - 0.5) * math.tau
    latitude = (0.5 - (rows + 0.5) / height) * math.pi
    ring = np.cos(latitude)
    return np.stack([ring * np.sin(longitude), np.sin(latitude), ring * np.cos(longitude)], -1)


def look_up(panorama: np.ndarray, rays: np.ndarray) -> np.ndarray:
    x, y, z = torch.from_numpy(rays).movedim(-1, 0).contiguous()
    height, width = panorama.shape[:2]
    columns = (torch.atan2(x, z) / math.tau + 0.5) * width - 0.5
    rows = ((0.5 - torch.atan2(y, x.hypot(z)) / math.pi) * height - 0.5).clamp(0, height - 1)
    return cv2.remap(
        panorama, columns.numpy(), rows.numpy(), cv2.INTER_LINEAR, None, cv2.BORDER_WRAP
    )


def shaken(count: int, draw: np.random.Generator, most: float) -> Rotation:
    """Cameras that pan at 20° a second, and whose largest step of shake is `most` degrees."""
    shake = gaussian_filter1d(draw.normal(size=(count, 3)), 0.8, axis=0)
    shake *= most / np.linalg.norm(np.diff(shake, axis=0), axis=1).max()
    pan = np.arange(count)[:, None] * [0, 20 / RATE, 0]
    return Rotation.from_rotvec(pan, degrees=True) * Rotation.from_rotvec(shake, degrees=True)


def on_walls(rays: np.ndarray, place: np.ndarray, is_room: bool) -> np.ndarray:
    """Where rays from a place meet a room with one near wall, or open ground. Units are metres."""
    low, high = ([-1.5, -1.5, -8], [5, 2, 8]) if is_room else ([-99, -1.5, -99], [99, 99, 99])
    planes, place = np.moveaxis(rays, -1, 0).copy(), np.float32(place)[:, None, None]
    ahead, behind = (planes / (np.float32(side)[:, None, None] - place) for side in (high, low))
    return np.moveaxis(planes + place * np.maximum(ahead, behind).max(0), 0, -1)


def with_noise(grey: np.ndarray, draw: np.random.Generator) -> np.ndarray:
    return np.asarray((grey + draw.normal(0, NOISE, grey.shape)).round().clip(0, 255), np.uint8)


def film(path: Path, count: int, most: float, what: str) -> tuple[np.ndarray, Rotation]:
    """Grey frames and their cameras, with noise, flicker, a hand and an object that crosses.

    The hand and its owner's head cover 21% of the sphere, and the object 5%. Both have strong
    texture. In `roof`, a roof covers all that lies below the camera's own horizon, in their place.
    """
    draw = np.random.default_rng(zlib.crc32(path.name.encode()))
    panorama = cv2.resize(cv2.imread(str(path), 0), (2048, 1024), interpolation=cv2.INTER_AREA)
    size = FILMED_WIDTH, FILMED_WIDTH // 2
    rays = rays_at(*np.meshgrid(*map(np.arange, size)), *size).astype(np.float32)
    blots = cv2.resize(draw.normal(128, 50, (96, 192)), (2048, 1024), interpolation=cv2.INTER_CUBIC)
    blots = blots.clip(0, 255).astype(np.uint8)
    is_hand = (rays @ [0.26, -0.966, 0] > math.cos(0.85)) | (rays @ [0, -0.26, -0.966] > 0.92)
    is_hand = rays[..., 1] < 0 if what == "roof" else is_hand
    hand = look_up(blots, rays)[is_hand]
    cameras, is_room, frames = shaken(count, draw, most), draw.random() < 0.5, []
    for index, camera in enumerate(cameras.as_matrix().astype(np.float32)):
        moment, world = index / RATE, rays @ camera.T
        place = [0.03 * math.sin(6 * moment), 0.03 * math.sin(12 * moment), moment - count / 60]
        seen = on_walls(world, np.array(place), is_room) if what == "walk" else world
        frame = look_up(panorama, seen)
        course = Rotation.from_rotvec([0, 1 - 0.4 * moment, 0]).as_matrix().astype(np.float32)
        is_object = rays @ (course[:, 2] @ camera) > 0.9
        box = np.ix_(is_object.any(1), is_object.any(0))
        frame[is_object] = look_up(blots, world[box] @ course)[is_object[box]]
        frame[is_hand] = hand
        grey = cv2.resize(frame, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        frames.append(with_noise(grey * (1 + 0.1 * math.sin(3 * moment)), draw))
    return np.stack(frames), cameras


def locked(greys: np.ndarray, report: Report) -> Rotation:
    """The rotations from the locked view's rays to each frame's."""
    times = np.arange(len(greys)) / RATE
    aims = steady_views(greys, times, list, mode="lock", seconds=1, level=False, report=report)
    return rotations_of(aims)


def rotations_of(aims: list[Aimed]) -> Rotation:
    angles = [[aim.yaw, -aim.pitch, -aim.roll] for aim in aims]
    return Rotation.from_euler("YXZ", angles, degrees=True)


def rms(angles: np.ndarray) -> float:
    return math.degrees(math.sqrt(np.mean(np.square(angles))))


def score_known(options: argparse.Namespace) -> None:
    """The residual is the angle between each frame's locked view and the first frame's."""
    paths = [path for folder in options.paths for path in sorted(folder.glob("*.jpg"))]
    rows, is_doubted = [], []
    for path in paths[:: options.every]:
        name = f"{path.parent.name}-{path.stem}"
        kept = options.cache / f"{options.what}-{options.most}-{options.frames}-{name}.npz"
        if not kept.exists():
            greys, cameras = film(path, options.frames, options.most, options.what)
            np.savez(kept, greys=greys, cameras=cameras.as_quat())
        clip, report = np.load(kept), Report()
        views = Rotation.from_quat(clip["cameras"]) * locked(clip["greys"], report)
        residuals, steps = (views[0].inv() * views), (views[:-1].inv() * views[1:])
        rows.append(
            [rms(residuals.magnitude()), rms(residuals.magnitude().max()), rms(steps.magnitude())]
        )
        is_doubted.append(bool(report.doubts))
        print(f"{name:36}", np.round(rows[-1], 3), *report.doubts)
    print("Degrees: the residual's root mean square, its largest, and that of its change a frame")
    print("median", np.median(rows, 0).round(3), "worst", np.max(rows, 0).round(3))
    print(f"{sum(row[0] < 0.05 for row in rows)} of {len(rows)} scenes are under 0.05°")
    has_failed = np.array(rows)[:, 1] > 1
    print(
        f"{has_failed.sum()} are ever off by 1°, and {(has_failed & is_doubted).sum()} of them warn"
    )
    print(f"{(~has_failed & is_doubted).sum()} others warn")


def score_drift(options: argparse.Namespace) -> None:
    """Walk to and fro by a wall at 5 frames a second, as the camera pans and slowly tilts by 15°.

    The error is the angle between the locked view's up and the panorama's, for each quarter.
    """
    times, draw = np.arange(options.frames) / 5, np.random.default_rng(0)
    angles = [3 * times, 15 * np.sin(times / 23), 10 * np.sin(times / 37)]
    cameras = Rotation.from_euler("YXZ", np.transpose(angles), degrees=True)
    cameras = cameras * shaken(len(times), draw, options.most)
    places = np.transpose([0.5 * np.sin(times / 3), 0 * times, 1.5 * np.sin(times / 7)])
    rays = rays_at(*np.meshgrid(np.arange(1024), np.arange(512)), 1024, 512).astype(np.float32)
    for path in options.paths:
        panorama = cv2.resize(cv2.imread(str(path)), (2048, 1024), interpolation=cv2.INTER_AREA)

        def frame(index: int, panorama: np.ndarray = panorama) -> np.ndarray:
            world = rays @ cameras[index].as_matrix().astype(np.float32).T
            return look_up(panorama, on_walls(world, places[index], is_room=True))[..., ::-1].copy()

        def pictures(indices: Sequence[int]) -> Iterator[torch.Tensor]:
            return (torch.from_numpy(frame(each)).permute(2, 0, 1)[None] / 255 for each in indices)

        size, greys = (TRACKING_WIDTH, TRACKING_WIDTH // 2), []
        for index in range(len(times)):
            grey = cv2.resize(frame(index)[..., 1], size, interpolation=cv2.INTER_AREA)
            greys.append(with_noise(grey, draw))
        for level in (False, True):
            report = Report()
            aims = steady_views(
                greys, times, pictures, mode="lock", seconds=1, level=level, report=report
            )
            views = cameras * rotations_of(aims)
            wanted = UP if level else views[0].apply(UP)
            errors = np.linalg.norm(views.apply(UP) - wanted, axis=1)
            quarters = [round(rms(part), 2) for part in np.array_split(errors, 4)]
            print(path.stem, quarters, f"worst {rms(errors.max()):.2f}°.", *report.lines)


def decoded(path: Path, width: int, layout: str = "gray") -> Iterator[np.ndarray]:
    with av.open(str(path)) as clip:
        for frame in clip.decode(video=0):
            yield frame.reformat(width, width // 2, layout, interpolation="AREA").to_ndarray()


def opencv_steps(greys: list[np.ndarray]) -> np.ndarray:
    """Rotation vectors between frames: Shi-Tomasi corners from 30° down to 60° up, pyramidal
    Lucas-Kanade, and Kabsch's fit, refitted to the better 70% of the tracks."""
    height, width = greys[0].shape
    mask, steps = np.zeros((height, width), np.uint8), []
    mask[height // 6 : 2 * height // 3] = 255
    for first, second in pairwise(greys):
        corners = cv2.goodFeaturesToTrack(first, 500, 0.01, 8, mask=mask)
        moved, found, _ = cv2.calcOpticalFlowPyrLK(first, second, corners, None)
        before, after = (rays_at(*p[found > 0].T, width, height) for p in (corners, moved))
        kept = np.ones(len(before), bool)
        for _ in range(4):
            step, _ = Rotation.align_vectors(after[kept], before[kept])
            misses = np.linalg.norm(step.apply(before) - after, axis=1)
            kept = misses <= np.quantile(misses, 0.7)
        steps.append(step.as_rotvec())
    return np.array(steps)


def shake_of(steps: np.ndarray) -> dict[str, float]:
    """Degrees a frame: all rotation, what a Gaussian of half a second leaves, and its change."""
    quick = steps - gaussian_filter1d(steps, RATE / 2, axis=0)
    parts = {"rotation": steps, "shake": quick, "acceleration": np.diff(steps, axis=0)}
    return {name: round(rms(np.linalg.norm(part, axis=1)), 3) for name, part in parts.items()}


def score_clips(options: argparse.Namespace) -> None:
    for path in options.paths:
        shake = shake_of(opencv_steps(list(decoded(path, TRACKING_WIDTH))))
        print(path.name, shake, f"{path.stat().st_size} bytes")


def time_analysis(options: argparse.Namespace) -> None:
    for path in options.paths:
        greys = list(decoded(path, TRACKING_WIDTH))
        shown = [
            torch.from_numpy(rgb).permute(2, 0, 1)[None] for rgb in decoded(path, 1024, "rgb24")
        ]
        for level in (False, True):
            report, start = Report(), time.perf_counter()
            steady_views(
                greys,
                np.arange(len(greys)) / RATE,
                lambda indices, shown=shown: (shown[index] / 255 for index in indices),
                mode="smooth",
                seconds=DEFAULT_SECONDS,
                level=level,
                report=report,
            )
            taken = 1000 * (time.perf_counter() - start) / len(greys)
            print(f"{path.name}: {taken:.1f} ms a frame.", *report.lines)


if __name__ == "__main__":
    jobs = dict.fromkeys(["shake", "walk", "roof"], score_known)
    jobs |= {"drift": score_drift, "clip": score_clips, "speed": time_analysis}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=jobs)
    parser.add_argument("paths", type=Path, nargs="+", help="folders, panoramas or videos")
    parser.add_argument("--every", type=int, default=1, help="use only every nth panorama")
    parser.add_argument("--frames", type=int, default=60)
    parser.add_argument("--most", type=float, default=5.0, help="degrees of shake a frame")
    parser.add_argument("--cache", type=Path, default=Path(".cache/stabilising"))
    arguments = parser.parse_args()
    arguments.cache.mkdir(parents=True, exist_ok=True)
    jobs[arguments.what](arguments)
