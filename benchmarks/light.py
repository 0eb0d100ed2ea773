"""Score Balance and Expand HDR on real panoramas.

HDRIS and PHOTOS are the folders of `scripts/fit_light.py`.
"""

import argparse
import math
import re
import sys
from itertools import combinations, pairwise, permutations
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from omnipano.sphere_core.files.reading import Reading
from omnipano.sphere_core.filters.colour import SRGB_CHROMATICITIES, primaries, to_srgb
from omnipano.sphere_core.filters.reduction import reduced
from omnipano.sphere_core.filters.spatial import ramp
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, pixel_directions
from omnipano.sphere_core.geometry.projection import Aimed
from omnipano.sphere_core.runtime.memory import to_bytes
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.balance import Balance
from omnipano.sphere_core.steps.expand_hdr import ExpandHDR
from omnipano.sphere_core.steps.light.colour_survey import ColourSurvey
from omnipano.sphere_core.steps.light.fitted_weights import FITTED
from omnipano.sphere_core.steps.light.gains import Gains
from omnipano.sphere_core.steps.light.small_sphere import SmallSphere
from omnipano.sphere_core.steps.step import Step, run_steps
from omnipano.sphere_core.steps.sun.finding import LIKELY, find_sun
from omnipano.sphere_core.views.coarse_mask import cell_areas

sys.path.append(str(Path(__file__).parents[1] / "scripts"))

import fit_light
from fit_light import SUNS, clipped, degrees_between, irradiance

SPHERE = Equirect(512, 256)
TO_XYZ = primaries(SRGB_CHROMATICITIES).float()
CEILING = 60  # degrees of elevation, which is above the orange blinds
# The door's painted panels in 02 to 05, model-labelled: left, right, bottom and top in degrees.
DOORS = [(141, 178, -26, -13), (-140, -122, -22, -11), (175, 180, -14, -6), (-160, -155, -8, -5)]
INTERIORS = "room|shop|studio|hall|market|lebombo|plant|esplanade|chapel|hangar|vestibule|warehouse"
CREAM = 5000  # kelvin of the daylight that has this paint's colour
CASTS = [(5500, 1), (5500, -1), (7500, 1), (7500, -1)]  # kelvin, from 6500, and stops
TUNGSTEN, NOON = (0.4234, 0.3990), (0.3324, 0.3410)  # CIE xy of black bodies of 3200 and 5500 K


class Tour(NamedTuple):
    """A folder in memory."""

    frames: list[Frame]

    def survey(self, measure, enough=None):
        return {k: found for k, frame in enumerate(self.frames) if (found := measure(frame))}


def applied(step: Step, frame: Frame) -> Frame:
    return run_steps([step], frame, Report())


def read_small(path: Path) -> Frame:
    frame = Reading().placed(path, Report())
    return Frame(to_bytes(reduced(frame.pixels[:1], torch.Size((256, 512)))), SPHERE)


def lab(frame: Frame) -> Tensor:
    """CIELAB (h, w, 3) under D65."""
    xyz = frame.linear_values()[0].movedim(0, -1) @ TO_XYZ.T / TO_XYZ.sum(1)
    x, y, z = torch.where(xyz > 0.008856, xyz ** (1 / 3), 7.787 * xyz + 16 / 116).unbind(-1)
    return torch.stack([116 * y - 16, 500 * (x - y), 200 * (y - z)], -1)


def region_mean(values: Tensor, region: Tensor | float = 1.0) -> Tensor:
    """The mean of (h, w, n) by solid angle."""
    weights = cell_areas(pixel_directions(SPHERE)) * region
    return (values * weights[..., None]).sum((0, 1)) / weights.sum()


def distance(first: Frame, second: Frame) -> float:
    """The mean CIELAB distance over the sphere."""
    return float(region_mean((lab(first) - lab(second)).norm(dim=-1, keepdim=True)))


def room(photos: Path) -> None:
    """Four stops of one room."""
    tour = Tour([read_small(path) for path in sorted(photos.glob("camera/tours/school_lab/*.jpg"))])
    frames = tour.frames[1:5]
    x, y, z = pixel_directions(SPHERE).unbind(-1)
    yaw, pitch = x.atan2(z).rad2deg(), y.asin().rad2deg()
    is_ceiling = pitch > CEILING
    sources = [lab(frame) for frame in frames]
    doors = [(yaw > a) & (yaw < b) & (pitch > c) & (pitch < d) for a, b, c, d in DOORS]

    def chromas(labs: list[Tensor]) -> np.ndarray:
        colours = map(region_mean, labs, doors)
        return np.array([float(colour[1:].norm()) for colour in colours])

    results = {
        "As shot": frames,
        "As a folder": [applied(Balance(), frame.with_metadata(folder=tour)) for frame in frames],
        "Each by itself": [applied(Balance(), frame) for frame in frames],
    }
    for number, reference in enumerate(frames, 2):
        results[f"To 0{number}"] = [applied(Balance(reference=reference), each) for each in frames]
    for name, result in results.items():
        labs = list(map(lab, result))
        ceilings = [region_mean(each, is_ceiling) for each in labs]
        worst = max(float((a - b).norm()) for a, b in combinations(ceilings, 2))
        changes = ", ".join(f"{each:+.1%}" for each in chromas(labs) / chromas(sources) - 1)
        print(f"{name}: ceilings differ by up to {worst:.1f}. The doors' chroma: {changes}")


def daylight(kelvin: float) -> Tensor:
    """Linear sRGB of luminance 1, on the CIE's daylight locus up to about 7500 K."""
    x = 0.244063 + 99.11 / kelvin + 2.9678e6 / kelvin**2 - 4.607e9 / kelvin**3
    return colour_at(x, -3 * x * x + 2.87 * x - 0.275)


def colour_at(x: float, y: float) -> Tensor:
    """Linear sRGB of luminance 1, at a CIE chromaticity."""
    return torch.linalg.solve(TO_XYZ, torch.tensor([x / y, 1, (1 - x - y) / y]))


def cast_gains(kelvin: float, stops: float) -> Tensor:
    return (daylight(kelvin) / daylight(6504) * 2.0**stops).view(1, 3, 1, 1)


def lit(frame: Frame, kelvin: float, stops: float = 0, share: Tensor | float = 1.0) -> Frame:
    """A picture under another daylight, or a `share` (h, w) of it, clipped to 8 bits again."""
    gains = cast_gains(kelvin, stops)
    return Frame(to_bytes(to_srgb(frame.linear_values() * gains**share)), SPHERE)


def paint(photos: Path) -> None:
    """Studio interiors, whose white is taken to be right: with cream paint, or under warm light."""
    is_ceiling = ramp(pixel_directions(SPHERE)[..., 1], 0.3, 0.4)
    errors: dict[str, list[tuple[float, float]]] = {}
    paths = sorted(photos.glob("panoramas/*.jpg"))
    for path in (path for path in paths if re.search(INTERIORS, path.stem)):
        source = read_small(path)
        painted = lit(source, CREAM, -0.2, is_ceiling)
        cases = {"As it is": (source, source), "With a cream ceiling": (painted, painted)}
        cases |= {f"Under {kelvin} K": (lit(source, kelvin), source) for kelvin in (4500, 7500)}
        for name, (given, truth) in cases.items():
            balanced = applied(Balance("white"), given)
            errors.setdefault(name, []).append((distance(given, truth), distance(balanced, truth)))
    for name, row in errors.items():
        before, after = zip(*row, strict=True)
        within = f"{sum(each < 4 for each in after)} of {len(after)} within 4"
        print(f"{name}: median {median(before):.1f}, balanced {median(after):.1f}, {within}")


def casts(photos: Path) -> None:
    """Each camera's picture under 1,000 K and one stop, each way, clipped to 8 bits again."""
    errors: dict[str, list[tuple[float, str]]] = {}
    for path in sorted(photos.glob("camera/t*/**/*.jpg")):
        source = read_small(path)
        by_itself = applied(Balance(), source)
        for kelvin, stops in CASTS:
            cast = lit(source, kelvin, stops)
            pairs = {
                "As cast": (cast, source),
                "To its reference": (applied(Balance(reference=source), cast), source),
                "By the true gains": (Gains(1 / cast_gains(kelvin, stops))(cast), source),
                "Both by themselves": (applied(Balance(), cast), by_itself),
            }
            for name, (first, second) in pairs.items():
                error = distance(first, second)
                row = errors.setdefault(f"{name}, {stops:+} stop", [])
                row.append((error, f"{path.stem}, {kelvin} K"))
    for name, row in sorted(errors.items()):
        values, (worst, where) = [error for error, _ in row], max(row)
        within = f"{sum(value < 4 for value in values)} of {len(values)} within 4"
        print(f"{name}: median {median(values):.1f}, {within}, worst {worst:.1f} ({where})")


def lamps(photos: Path) -> None:
    """Tungsten against daylight, each way. The truth is the same pair, balanced with no cast."""
    frames = {path: read_small(path) for path in sorted(photos.glob("camera/t*/**/*.jpg"))}
    stops = [frame for path, frame in frames.items() if path.parent.name == "school_lab"][1:5]
    singles = [frame for path, frame in frames.items() if path.parent.name == "tripods"]
    rooms = [frame for frame in singles if ColourSurvey.of(frame).is_white_room]
    references = {
        "Its original": [(frame, frame) for frame in frames.values()],
        "Another stop of its room": list(permutations(stops, 2)),
        "Another room": list(pairwise(rooms)),
    }
    warm = (colour_at(*TUNGSTEN) / colour_at(*NOON)).view(1, 3, 1, 1)
    for name, pairs in references.items():
        truths = [applied(Balance(reference=reference), frame) for frame, reference in pairs]
        for direction, gains in {"warmer": warm, "colder": 1 / warm}.items():
            errors, silent = [], 0
            for (frame, reference), truth in zip(pairs, truths, strict=True):
                light, report = frame.linear_values() * gains / gains.max(), Report()
                cast = Frame(to_bytes(to_srgb(light)), SPHERE)
                matched = run_steps([Balance(reference=reference)], cast, report)
                errors.append(distance(matched, truth))
                silent += errors[-1] >= 4 and not any("unlike" in each for each in report.doubts)
            within = f"{sum(each < 4 for each in errors)} of {len(errors)} within 4"
            print(f"{name}, {direction}: median {median(errors):.1f}, {within}, {silent} unwarned")


def suns(photos: Path) -> None:
    """Each picture with the shipped weights, and with weights that were fitted without it."""
    examples, tallies = fit_light.sun_examples(photos), {}
    for path in sorted([*photos.glob("panoramas/*.jpg"), *photos.glob("camera/**/*.jpg")]):
        label = SUNS.get(name := path.relative_to(photos).as_posix())
        frame = Reading().placed(path, Report())
        small, rest = SmallSphere.of(frame), [each for each in examples if each.picture != name]
        for fit, weights in {"shipped": FITTED.sun, "left out": fit_light.fit_sun(rest)}.items():
            sun = find_sun(frame, small, weights)
            kind, outcome = "hidden" if label else "no sun", "none"
            if sun and sun.confidence >= LIKELY:
                outcome = "found"
            if isinstance(label, list):
                off = degrees_between(sun.aim, Aimed(yaw=label[0], pitch=label[1]))
                kind, outcome = "visible", outcome + (" within 2°" if off <= 2 else " further off")
                print(f"{name}, {fit}: {off:.1f}° off, {sun.confidence:.0%}, ±{sun.spread:.1f}°")
            elif outcome == "found":
                print(f"{name} ({kind}), {fit}: {sun.confidence:.0%}")
            tallies[fit, kind, outcome] = tallies.get((fit, kind, outcome), 0) + 1
    for key, count in sorted(tallies.items()):
        print(f"{', '.join(key)}: {count}")


def hdris(folder: Path) -> None:
    """Each HDRI is clipped at its own exposure, and expanded by weights fitted to the others."""
    lights = fit_light.read_hdris(folder)
    exposures, rows = fit_light.exposures_of(lights), []
    normals = pixel_directions(Equirect(8, 4)).flatten(0, 1)
    normals, areas = torch.cat([fit_light.NORMALS[:1], normals]), cell_areas(normals).numpy()
    for name, light in lights.items():
        rest = [each for each in exposures if each.scene != name]
        fits = fit_light.fit_sun_strength(rest), fit_light.fit_highlights(rest)
        weights = FITTED._replace(sun_strength=fits[0].tolist(), highlights=fits[1].tolist())
        frame, truth, row = clipped(light), irradiance(light, normals), []
        for each in (frame, applied(ExpandHDR(weights=weights), frame)):
            found = irradiance(each.linear_values(), normals)
            shading = abs(found - truth)[1:] @ areas / (truth[1:] @ areas)
            row += [math.log2(found[0] / truth[0]), shading]
        print(f"{name}: the ground is {row[0]:+.1f} stops off when clipped, {row[2]:+.1f} expanded")
        rows.append(row)
    columns = list(zip(*rows, strict=True))
    for label, stops, shading in (("Clipped", *columns[:2]), ("Expanded", *columns[2:])):
        within = f"{sum(abs(each) <= 1 for each in stops)} of {len(stops)} within one stop"
        error = f"median {median(map(abs, stops)):.2f} stops"
        print(f"{label}: {within}, {error}. A diffuse sphere's error: {mean(shading):.0%}")


@torch.no_grad()
def main() -> None:
    jobs = {job.__name__: job for job in (room, paint, casts, lamps, suns, hdris)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("folder", type=Path, help="HDRIS for hdris, and else PHOTOS")
    args = parser.parse_args()
    jobs[args.job](args.folder)


if __name__ == "__main__":
    main()
