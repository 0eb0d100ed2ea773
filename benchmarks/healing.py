"""Score Heal where the truth is known: on the floors and the skies of real panoramas.

The scenes that Heal was tuned on, such as every second floor, are reported apart.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path
from statistics import mean, median

import torch
from torch import Tensor

from omnipano.sphere_core.files.eight_bit import to_pillow
from omnipano.sphere_core.files.reading import read_image
from omnipano.sphere_core.filters.spatial import blur, push_pull
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Chart, Equirect, Perspective, Stereographic, resample
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.metrics.perceptual import Perceptual
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.heal import Heal, disc_mask
from omnipano.sphere_core.steps.step import run_steps

MAX_WIDTH = 2048
SKY_FROM = 38  # degrees above the horizon
SKIES = (
    "puresky",
    "dawn",
    "kloo",
    "klop",
    "sunset",
    "sunrise",
    "terrain",
    "noon",
    "rooitou",
    "pad",
)
TUNING_SKIES = ("cumulus", "qwantani", "kloppenheim", "venice_sunset", "noon_grass")


def healed_views(
    paths: list[Path], centre: Aimed, radius: float, camera: Chart
) -> Iterator[tuple[Tensor, Tensor, Tensor, bool]]:
    """For each scene, views of the truth, of the fill and of the hole, and whether Heal doubted."""
    for path in paths:
        truth = read_image(path)[0]
        sphere = Equirect.at_width(min(MAX_WIDTH, truth.shape[-1]))
        if sphere.width < truth.shape[-1]:
            truth = resample(truth, Equirect.of(truth), sphere)
        mask, report = disc_mask(sphere, centre, radius), Report()
        healed = run_steps([Heal(mask)], Frame(truth * (1 - mask)), report).pixels
        seen, fill, hole = (
            resample(each, sphere, camera, "sharp").clamp(0, 1) for each in (truth, healed, mask)
        )
        yield seen, fill, (hole > 0.5).float(), bool(report.doubts)


def grain(picture: Tensor, where: Tensor) -> float:
    """The mean strength of the fine detail in a part of a picture."""
    return float(((picture - blur(picture, 1.5)).abs() * where).sum() / where.sum())


def floors(paths: list[Path], label: str) -> list[Tensor]:
    """All within 15° of the nadir is hidden."""
    camera, lpips = Perspective(160, 160, 44, pitch=-90), Perceptual()
    rows, views, doubts = {"Heal": [], "a smooth fill": []}, [], 0
    for seen, fill, hole, doubted in healed_views(paths, Aimed(pitch=-90), 15, camera):
        smooth = seen.lerp(push_pull(seen * (1 - hole), 1 - hole, 160), hole)
        for row, each in zip(rows.values(), (fill, smooth), strict=True):
            row.append((grain(each, hole) / grain(seen, hole), float(lpips(each, seen))))
        views.append(torch.cat([seen, fill], -2))
        doubts += doubted
    for name, row in rows.items():
        grains, distances = zip(*row, strict=True)
        print(f"{label}, {name}: grain {median(grains):.2f}, LPIPS {mean(distances):.3f}")
    print(f"{label}: {doubts} of {len(paths)} doubted")
    return views


def skies(paths: list[Path], label: str) -> list[Tensor]:
    """All above `SKY_FROM` is hidden. Blobs are what varies over a few degrees in the fill."""
    camera = Stereographic(384, 384, 150, pitch=90)
    errors, blobs, views, doubts = [], [], [], 0
    for seen, fill, hole, doubted in healed_views(paths, Aimed(pitch=90), 90 - SKY_FROM, camera):
        inner = blur(hole, 8) > 0.95
        errors.append(255 * float(((fill - seen).abs().mean(1) * hole).sum() / hole.sum()))
        bands = (blur(fill, 3) - blur(fill, 9)).mean(1, keepdim=True)
        blobs.append(255 * float(bands[inner].square().mean().sqrt()))
        views.append(torch.cat([seen, fill], -2))
        doubts += doubted
    print(f"{label}: error {mean(errors):.1f} and blobs {mean(blobs):.2f}, in levels of 255")
    print(f"{label}: {doubts} of {len(paths)} doubted")
    return views


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("floors", "skies"))
    parser.add_argument("photos", type=Path, help="a folder of panoramas with clean nadirs")
    parser.add_argument("--sheet", type=Path, help="a picture to write, of each truth and its fill")
    args = parser.parse_args()
    paths = sorted(args.photos.glob("*.jpg"))
    if args.job == "floors":
        score, paths = floors, [path for path in paths if "puresky" not in path.stem]
        tuning = paths[::2]
    else:
        score, paths = skies, [path for path in paths if any(word in path.stem for word in SKIES)]
        tuning = [path for path in paths if path.stem.startswith(TUNING_SKIES)]
    views = score(tuning, "Tuning") + score([each for each in paths if each not in tuning], "Other")
    if args.sheet:
        to_pillow(torch.cat(views, -1)[0]).save(args.sheet)


if __name__ == "__main__":
    main()
