"""Score Level, Heal and Expand HDR on real panoramas.

A rule of Heal, and one of Expand HDR, was chosen on these scenes, so theirs are tuning scores.
"""

import argparse
import math
import random
from pathlib import Path
from statistics import mean, median

import torch

from omnipano.sphere_core.files.eight_bit import to_pillow
from omnipano.sphere_core.files.reading import read_image, read_picture
from omnipano.sphere_core.filters.colour import hdr_from_display, to_srgb
from omnipano.sphere_core.filters.spatial import blur, push_pull, scale
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, Perspective, pixel_directions, resample
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.metrics.perceptual import Perceptual
from omnipano.sphere_core.runtime.memory import to_bytes
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.expand_hdr import ExpandHDR
from omnipano.sphere_core.steps.heal import Heal, disc_mask
from omnipano.sphere_core.steps.step import run_steps
from omnipano.sphere_core.steps.sun import find_sun
from omnipano.sphere_core.steps.tilt import find_tilt

OPEN_LAND = ("puresky", "park", "garden", "night", "forest", "terrain", "dawn", "kloo", "golf")
OPEN_LAND += ("road", "teien", "grass", "trail", "sunrise", "sunset", "twilight")
FLOORS = ("brown_photostudio_01", "brown_photostudio_06", "canary_wharf", "hotel_room", "lebombo")
FLOORS += ("leadenhall_market", "noon_grass", "royal_esplanade", "thatch_chapel", "vestibule")


def level(photos: Path) -> None:
    """Each scene once as it is, and under three random tilts of up to 10°."""
    built, harm, left = {True: [], False: []}, 0, 0
    for index, path in enumerate(sorted(photos.glob("*.jpg"))):
        picture, draw = read_image(path)[0], random.Random(path.name).uniform
        for turn in range(4):
            bearing, amount = draw(0, math.tau), draw(0, 10) * (turn > 0)
            aim = {"pitch": amount * math.cos(bearing), "roll": amount * math.sin(bearing)}
            camera = Equirect(1024, 512, yaw=draw(0, 360), **aim)
            found = find_tilt(resample(picture, Equirect.of(picture), camera, "sharp"))
            guess = Equirect(1, 1, pitch=found.pitch, roll=found.roll) if found else Equirect(1, 1)
            error = math.degrees(math.acos(min(1, camera.axes()[:, 1] @ guess.axes()[:, 1])))
            harm, left = max(harm, error - amount), left + (turn > 0 and found is None)
            if error - amount > 0.8:
                print(f"{path.stem}: {amount:.1f}° became {error:.1f}°")
            if turn and not any(word in path.stem for word in OPEN_LAND):
                built[index % 2 == 0].append(error)
    tuned, unseen = median(built[True]), median(built[False])
    print(f"Median error on built scenes: {unseen:.2f}° unseen, {tuned:.2f}° on those tuned on")
    print(f"Worst harm: {harm:.2f}°. Left alone: {left} of {3 * (index + 1)} tilts")


def floors(photos: Path, sheet: Path, names=FLOORS, others=None) -> None:
    """All within 15° of the nadir is hidden. Grain is the fine detail's strength in the hole."""
    camera, lpips, rows, views = Perspective(160, 160, 50, pitch=-90), Perceptual(), {}, []
    for name in names:
        truth = read_image(photos / f"{name}.jpg")[0]
        sphere = Equirect.of(truth)
        mask = disc_mask(sphere, Aimed(pitch=-90), 15)
        seen, hole = (resample(each, sphere, camera, "sharp").clamp(0, 1) for each in (truth, mask))
        hole = (hole > 0.5).float()
        healed = run_steps([Heal(mask)], Frame(truth * (1 - mask)), Report()).pixels
        fills = {
            "Heal": resample(healed, sphere, camera, "sharp").clamp(0, 1),
            "A smooth fill": seen.lerp(push_pull(seen * (1 - hole), 1 - hole, 160), hole),
            **{label: fill(truth, mask, camera) for label, fill in (others or {}).items()},
        }
        for label, fill in fills.items():
            grain = [((x - blur(x, 1.5)).abs() * hole).sum() for x in (fill, seen)]
            rows.setdefault(label, []).append(
                (float(grain[0] / grain[1]), float(lpips(fill, seen)))
            )
        views.append(torch.cat([seen, *fills.values()], -2))
    for label, row in rows.items():
        grains, distances = zip(*row, strict=True)
        each = ", ".join(f"{grain:.2f}" for grain in grains)
        print(f"{label}: grain {median(grains):.2f} ({each}), LPIPS {mean(distances):.3f}")
    to_pillow(torch.cat(views, -1)[0]).save(sheet)


def shading(light: torch.Tensor) -> torch.Tensor:
    """The brightness of a diffuse white sphere, for each of 512 normals."""
    rays = pixel_directions(Equirect.of(light))
    power = (light[0].mean(0) * rays[..., [0, 2]].norm(dim=-1)).flatten()
    normals = pixel_directions(Equirect(32, 16)).flatten(0, 1)
    return torch.stack(
        [(rays.flatten(0, 1) @ n).clamp(min=0) @ power * n[[0, 2]].norm() for n in normals]
    )


def hdris(files: list[Path]) -> None:
    """Each file is clipped to 8 bits at its own exposure."""
    errors = []
    for path in files:
        light = read_picture(path).pixels.clamp(min=0)
        clipped = to_bytes(to_srgb(light)) / 255
        rebuilt, truth = run_steps([ExpandHDR()], Frame(clipped), Report()).pixels, shading(light)
        sun = find_sun(scale(clipped, torch.Size((256, 512))))
        both = (shading(hdr_from_display(each)) for each in (clipped, rebuilt))
        errors.append([float((each - truth).abs().sum() / truth.sum()) for each in both])
        peak = pixel_directions(Equirect.of(light)).flatten(0, 1)[light.mean(1).argmax()]
        off = sun and math.degrees(math.acos(min(1, peak @ sun.axes()[2].float())))
        place = f"the sun {off:.1f}° off" if sun else "no sun"
        print(f"{path.stem}: {errors[-1][0]:.0%} clipped, {errors[-1][1]:.0%} expanded, {place}")
    print("Mean: {:.0%} clipped, {:.0%} expanded".format(*map(mean, zip(*errors, strict=True))))


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("level", "heal", "hdr"))
    parser.add_argument("paths", type=Path, nargs="+", help="a folder of panoramas, or HDR files")
    parser.add_argument(
        "--sheet", type=Path, default=Path("floors.png"), help="of the healed floors"
    )
    args = parser.parse_args()
    if args.job == "hdr":
        hdris(args.paths)
    elif args.job == "heal":
        floors(args.paths[0], args.sheet)
    else:
        level(args.paths[0])


if __name__ == "__main__":
    main()
