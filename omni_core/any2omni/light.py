"""Exact light edits: tinting every lamp in a scene scales its linear colours."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from torch import Tensor

from ...sphere_core.datasets.manifest import Record
from ...sphere_core.datasets.placing import Scene
from ...sphere_core.filters.colour import to_linear, to_srgb

GAINS = {
    "warm": (1.35, 0.92, 0.45),
    "cold": (0.55, 0.9, 1.45),
    "dim": (0.35, 0.35, 0.38),
    "bright": (2.1, 2.1, 2.0),
}
WORDINGS = ("Turn the image into {}light tone.", "Make the light {}.")


def relight(image: Tensor, tone: str) -> Tensor:
    """An sRGB picture (..., 3, H, W) under light of another `tone`."""
    return exposed(to_linear(image), tone)


def brightened(image: Tensor) -> Tensor:
    """An sRGB picture (..., 3, H, W) under bright light, with a shoulder that keeps white white.

    For pictures that are well exposed already: the plain gain would clip half of a pale room.
    """
    light, gain = to_linear(image), max(GAINS["bright"])
    peak = light.amax(-3, keepdim=True)
    return to_srgb(light * gain / (1 + (gain - 1) * peak))


def exposed(light: Tensor, tone: str) -> Tensor:
    """Linear light in another `tone`, as sRGB. From an HDR, what was clipped comes out right."""
    return to_srgb(light * light.new_tensor(GAINS[tone])[:, None, None])


def light_scene(source: Path, panorama: Tensor, tones: Sequence[str]) -> Scene:
    """Pairs that relight a panorama (3, H, W), stored as `source`, in each wording."""
    scene = Scene({source: panorama}, [])
    add_light_pairs(scene, source, {tone: relight(panorama, tone) for tone in tones})
    return scene


def add_light_pairs(scene: Scene, source: Path, relit: Mapping[str, Tensor]) -> None:
    """Add a picture for each tone, as what becomes of the scene's `source`."""
    for tone, picture in relit.items():
        target = source.with_stem(f"{source.stem}_{tone}")
        scene.pictures[target] = picture
        for wording in WORDINGS:
            scene.records.append(Record("light", wording.format(tone), (source,), target))
