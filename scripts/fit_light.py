"""Refit the weights of Expand HDR, on CC0 pictures.

HDRIS is a folder in which Debian's blender-data and npm's @pmndrs/assets 1.7.0 are unpacked. PHOTOS
holds the JPEGs that `suns.json` labels, and others that have no sun.
"""

import argparse
import base64
import json
import math
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import minimize
from torch import Tensor
from torch.nn import functional as F

from omnipano.sphere_core.files.reading import Reading, read_picture
from omnipano.sphere_core.filters.colour import luminance, to_srgb
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, pixel_directions
from omnipano.sphere_core.geometry.projection import Aimed, angles_of
from omnipano.sphere_core.runtime.memory import to_bytes
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.steps.light import fitted_weights
from omnipano.sphere_core.steps.light.highlights import clipped_shares, highlight_cues
from omnipano.sphere_core.steps.light.regressions import LightFit
from omnipano.sphere_core.steps.light.small_sphere import SMALL, SmallSphere
from omnipano.sphere_core.steps.sun.candidates import CANDIDATES, sun_candidates
from omnipano.sphere_core.steps.sun.strength import strength_cues
from omnipano.sphere_core.views.coarse_mask import cell_areas

SUNS = json.loads(Path(__file__).with_name("suns.json").read_text(encoding="utf-8"))["suns"]
DAMAGED = {"hdri/park", "hdri/sunrise"}  # their suns overflowed, and the second is world/sunrise
SUNNY = {"world/city", "world/sunrise", "world/sunset", "hdri/sky", "hdri/sunset"}
SUN_CAP = 3  # degrees around an HDRI's peak that count as its sun
SAME_SUN, OTHER_PLACE = 6, 15  # degrees from a label: a candidate is that sun, or is not
CC0_FOLDERS = ("panoramas", "camera/tours/campus")
EXPOSURES = (-1, 0, 1)  # stops from an HDRI's own
# The first faces up, and counts as much as the rest together.
NORMALS = torch.tensor([[0.0, 1, 0], [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, -1, 0]])
NORMAL_WEIGHTS = np.array([1, 0.2, 0.2, 0.2, 0.2, 0.2])
PIXEL_WEIGHT = 0.3  # of the pixels against the surfaces
OUTLIER = 0.5  # of a surface's log irradiance, beyond which an error counts linearly
SAMPLES = 800  # of each picture's clipped pixels
# Five suns are few, so their fit is drawn towards a clear day: a high sun has 7 times the
# irradiance of a sky of clearness 0.65, and half that of a grey one.
STRENGTH_PRIOR, STRENGTH_PULL = np.array([-0.65, 4.0, -3.0]), np.array([0.7, 0.5, 0.3])
HIGHLIGHT_PULL, SUN_PULL = 0.1, 0.01  # the ridge penalties


class Example(NamedTuple):
    """A candidate for the sun."""

    picture: str
    cues: tuple[float, ...]
    is_sun: bool


class Exposure(NamedTuple):
    """An HDRI clipped to 8 bits. Its irradiances are those of `NORMALS`, without the sun."""

    scene: str
    shown: np.ndarray  # (6,)
    truth: np.ndarray  # (6,)
    cues: np.ndarray  # (n, 2, k), of clipped pixels, for both planes of `lost_light`
    shares: np.ndarray  # (n, 2), as `clipped_shares`
    reach: np.ndarray  # (n, 6): the irradiance that each pixel gives as it is shown
    gains: np.ndarray  # (n,): its true light over that
    strength: tuple[tuple[float, ...], float] | None  # the sun's cues, and its log strength


def read_hdris(folder: Path) -> dict[str, Tensor]:
    """The linear light (1, 3, H, W) of each scene, by its name."""
    lights = {f"world/{path.stem}": read_picture(path) for path in folder.rglob("world/*.exr")}
    with tempfile.TemporaryDirectory() as scratch:
        for module in folder.rglob("hdri/*.exr.js"):
            path = Path(scratch, module.stem)
            path.write_bytes(base64.b64decode(module.read_bytes().split(b",")[1].split(b"'")[0]))
            lights[f"hdri/{path.stem}"] = read_picture(path)
    if missing := SUNNY - lights.keys():
        raise SystemExit(
            f"{folder} lacks {', '.join(sorted(missing))}. Unpack both packages there."
        )
    names = sorted(lights.keys() - DAMAGED)
    return {name: lights[name].linear_values().clamp(min=0) for name in names}


def clipped(light: Tensor) -> Frame:
    """The 8-bit picture that a camera with no tone curve takes."""
    return Frame(to_bytes(to_srgb(light)), Equirect.of(light))


def receivers(sphere: Equirect, normals: Tensor) -> Tensor:
    """(H, W, n): the irradiance that each normal gets from a pixel of radiance 1."""
    rays = pixel_directions(sphere)
    solid_angles = cell_areas(rays) * 2 * math.pi**2 / (sphere.width * sphere.height)
    return (rays @ normals.T).clamp(min=0) * solid_angles[..., None]


def irradiance(light: Tensor, normals: Tensor = NORMALS) -> np.ndarray:
    """The luminance (n,) that falls on each normal."""
    weights = receivers(Equirect.of(light), normals)
    return torch.einsum("hw,hwn->n", luminance(light)[0, 0], weights).double().numpy()


def peak_of(light: Tensor) -> Aimed:
    ray = pixel_directions(Equirect.of(light)).flatten(0, 1)[luminance(light).argmax()]
    yaw, pitch = angles_of(*ray.tolist())
    return Aimed(yaw=yaw, pitch=pitch)


def degrees_between(first: Aimed, second: Aimed) -> float:
    return math.degrees(math.acos(min(1, first.axes()[2] @ second.axes()[2])))


def exposure_of(scene: str, light: Tensor) -> Exposure:
    small, sky, strength = SmallSphere.of(clipped(light)), light, None
    if scene in SUNNY:
        sun = peak_of(light)
        towards = sun.axes()[2:].float()
        is_sun = pixel_directions(Equirect.of(light)) @ towards[0] > math.cos(math.radians(SUN_CAP))
        sky = torch.where(is_sun, light.clamp(max=1), light)
        ratio = irradiance(light - sky, towards)[0] / irradiance(sky)[0]
        strength = strength_cues(small, sun.pitch), math.log(ratio)
    cues = torch.stack(torch.broadcast_tensors(*highlight_cues(small).values()), -1).movedim(0, 2)
    shares, shown = clipped_shares(small.clipped)[0].movedim(0, 2), luminance(small.light)[0, 0]
    reach = shown[..., None] * receivers(SMALL, NORMALS)
    gains = (F.adaptive_avg_pool2d(luminance(sky), shown.shape)[0, 0] / shown).clamp(min=1)
    is_clipped = shares[..., 0] > 1e-6
    step = int(is_clipped.sum()) // SAMPLES + 1
    pixels = (
        each[is_clipped][::step].double().numpy() for each in (cues, shares, reach * step, gains)
    )
    return Exposure(scene, irradiance(small.light), irradiance(sky), *pixels, strength)


def exposures_of(hdris: dict[str, Tensor]) -> list[Exposure]:
    return [exposure_of(name, hdris[name] * 2.0**stops) for name in hdris for stops in EXPOSURES]


def fit_highlights(exposures: list[Exposure]) -> np.ndarray:
    """Fit the log irradiance of six surfaces, robustly, and each clipped pixel's log gain.

    The first sets how much light there is, and the second where it lies.
    """

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, slope = HIGHLIGHT_PULL * weights @ weights, 2 * HIGHLIGHT_PULL * weights
        for each in exposures:
            planes = each.shares * np.exp(each.cues @ weights)
            added = planes.sum(1)
            total = each.shown + added @ each.reach
            surfaces, pixels = np.log(total / each.truth), np.log((1 + added) / each.gains)
            softened = np.hypot(surfaces, OUTLIER)
            value += NORMAL_WEIGHTS @ softened + PIXEL_WEIGHT * np.square(pixels).mean()
            by_added = each.reach @ (NORMAL_WEIGHTS * surfaces / softened / total)
            by_added += 2 * PIXEL_WEIGHT * pixels / (1 + added) / len(pixels)
            slope += np.tensordot(by_added[:, None] * planes, each.cues)
        return value, slope

    return minimize(loss, np.zeros(exposures[0].cues.shape[-1]), jac=True).x


def fit_sun_strength(exposures: list[Exposure]) -> np.ndarray:
    """Ridge regression on the log of the sun's irradiance over the sky's."""
    cues, strengths = zip(*(each.strength for each in exposures if each.strength), strict=True)
    rows = np.concatenate([cues, np.diag(STRENGTH_PULL)])
    return np.linalg.lstsq(rows, [*strengths, *STRENGTH_PULL * STRENGTH_PRIOR], rcond=None)[0]


def sun_examples(photos: Path) -> list[Example]:
    """One example of each visible sun, and one of each other candidate."""
    examples = []
    for path in sorted(path for folder in CC0_FOLDERS for path in photos.glob(f"{folder}/*.jpg")):
        label = SUNS.get(name := path.relative_to(photos).as_posix())
        if label == "hidden":
            continue
        frame, suns = Reading().placed(path, Report()), []
        for aim, _, cues in sun_candidates(frame, SmallSphere.of(frame)):
            off = degrees_between(aim, Aimed(yaw=label[0], pitch=label[1])) if label else math.inf
            if off < SAME_SUN:
                suns.append(Example(name, (1, *cues), True))
            elif off > OTHER_PLACE:
                examples.append(Example(name, (1, *cues), False))
        examples += suns[:1]
    return examples


def fit_sun(examples: list[Example]) -> np.ndarray:
    """Logistic regression, in which each cue can only speak for a sun.

    A sun counts as much as all the candidates of a picture that has none.
    """
    _, cues, is_sun = map(np.array, zip(*examples, strict=True))
    signs = np.where(is_sun, 1, -1)

    def loss(weights: np.ndarray) -> float:
        log_loss = np.logaddexp(0, -signs * (cues @ weights)) @ np.where(is_sun, CANDIDATES, 1)
        return log_loss + SUN_PULL * np.square(weights[1:]).sum()

    bounds = [(None, None)] + [(0, None)] * (cues.shape[1] - 1)
    return minimize(loss, np.zeros(cues.shape[1]), bounds=bounds).x


def source_of(fit: LightFit) -> str:
    """The text of `fitted_weights.py`."""
    rows = [
        f"    {name}={tuple(round(float(w), 2) for w in ws)},\n"
        for name, ws in fit._asdict().items()
    ]
    head = '"""Written by `scripts/fit_light.py`."""\n\nfrom .regressions import LightFit\n\n'
    return f"{head}FITTED = LightFit(\n{''.join(rows)})\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hdris", metavar="HDRIS", type=Path)
    parser.add_argument("photos", metavar="PHOTOS", type=Path)
    parser.add_argument("--write", action="store_true", help="replace fitted_weights.py")
    args = parser.parse_args()
    if not any(args.photos.glob("panoramas/*.jpg")):
        parser.error(f"{args.photos} has no panoramas/*.jpg. Give the folder above that one.")
    exposures = exposures_of(read_hdris(args.hdris))
    sun = fit_sun(sun_examples(args.photos))
    source = source_of(LightFit(sun, fit_sun_strength(exposures), fit_highlights(exposures)))
    print(source)
    if args.write:
        Path(fitted_weights.__file__).write_text(source, encoding="utf-8")


if __name__ == "__main__":
    main()
