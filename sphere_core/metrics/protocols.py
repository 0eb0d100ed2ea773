"""The papers' comparisons between a set of panoramas and a set of real ones."""

import random
import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..filters.spatial import scale
from ..geometry import Chart, Equirect, Fisheye, Perspective, resample
from ..runtime.hub import library
from .networks import Classifier, Embedder
from .piqe import piqe
from .report import measure

WIDTH, SIDE = 1024, 256  # of the panoramas that are compared, as in Omni², and of their crops
CROPS = ("panorama", "patch", "perspective", "fisheye")
Figures = dict[str, float]


def crops_of(panorama: Tensor, rng: random.Random) -> dict[str, Tensor]:
    """Of (1, 3, H, W), by `CROPS`: itself, four squares of it, four views and two fisheyes."""
    sphere = Equirect(WIDTH, WIDTH // 2)
    whole = resample(panorama, Equirect.of(panorama), sphere, "sharp").clamp_(0, 1)

    def patch() -> Tensor:
        side = rng.randint(SIDE // 2, SIDE)
        top, left = rng.randint(0, sphere.height - side), rng.randrange(WIDTH)
        square = whole[..., top : top + side, :].roll(-left, -1)[..., :side]
        return scale(square, torch.Size((SIDE, SIDE)))

    def shot(lens: type[Perspective | Fisheye], fov: float) -> Tensor:
        camera: Chart = lens(SIDE, SIDE, fov, yaw=rng.uniform(0, 360), pitch=rng.uniform(-45, 45))
        return resample(whole, sphere, camera, "sharp").clamp_(0, 1)

    patches = [patch() for _ in range(4)]
    views = [shot(Perspective, rng.uniform(60, 100)) for _ in range(4)]
    parts = [whole], patches, views, [shot(Fisheye, 180) for _ in range(2)]
    return dict(zip(CROPS, map(torch.cat, parts), strict=True))


@torch.no_grad()
def survey(
    panoramas: Iterable[tuple[Tensor, str]], classifier: Classifier, embedder: Embedder | None
) -> dict[tuple[str, str], Tensor]:
    """By crop and by name, all that is measured on panoramas that each have a caption or ""."""
    found = defaultdict(list)
    for index, (panorama, caption) in enumerate(panoramas):
        seam, *poles, _ = measure(panorama)
        found["panorama", "seam ratio"].append(torch.tensor([seam]))
        found["panorama", "pole pinch"].append(torch.tensor(poles))
        for crop, pictures in crops_of(panorama, random.Random(index)).items():
            values = dict(zip(("features", "logits"), classifier.look(pictures), strict=True))
            values["PIQE"] = piqe(pictures)
            if embedder:
                values["embedded"] = embedder.look(pictures)
            if embedder and embedder.read and caption:
                similarity = F.cosine_similarity(values["embedded"], embedder.read(caption))
                values["CLIP score"] = 100 * similarity.clamp(min=0)
            for name, value in values.items():
                found[crop, name].append(value)
    return {key: torch.cat(values) for key, values in found.items()}


def compare(
    made: dict[tuple[str, str], Tensor], real: dict[tuple[str, str], Tensor]
) -> dict[str, Figures]:
    """For each crop, the distances between two surveys, and each one's own scores."""
    table: dict[str, Figures] = {}
    for crop in CROPS:
        features = real[crop, "features"], made[crop, "features"]
        size = min(1000, *map(len, features))
        row = table[crop] = {"FID": _run("fid.FrechetInceptionDistance", *features)}
        row["KID x100"] = 100 * _run("kid.KernelInceptionDistance", *features, subset_size=size)
        if (crop, "embedded") in made:
            embedded = real[crop, "embedded"], made[crop, "embedded"]
            row["CLIP-FID"] = _run("fid.FrechetInceptionDistance", *embedded)
        for suffix, survey in (("", made), (", real", real)):
            logits = survey[crop, "logits"]
            splits = max(1, min(10, len(logits) // 100))
            row["IS" + suffix] = _run("inception.InceptionScore", logits, splits=splits)
            for name in ("CLIP score", "PIQE", "seam ratio", "pole pinch"):
                if (crop, name) in survey:
                    row[name + suffix] = float(survey[crop, name].mean())
    return table


class _AsGiven(nn.Identity):
    """In place of torchmetrics' own network, so that each picture is looked at only once."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.num_features = count


def _run(name: str, *sets: Tensor, **options: Any) -> float:
    """One of torchmetrics' measures, on the features of one set, or of a real and a made one."""
    module, _, kind = name.partition(".")
    with warnings.catch_warnings(), torch.random.fork_rng(devices=[]):
        warnings.simplefilter("ignore", UserWarning)  # that it keeps the features in memory
        torch.default_generator.manual_seed(0)
        measures = library(f"torchmetrics.image.{module}")
        metric = getattr(measures, kind)(_AsGiven(sets[0].shape[1]), **options)
        for index, features in enumerate(sets):
            metric.update(features, **({"real": index == 0} if len(sets) == 2 else {}))
        result = metric.compute()
    return float(result[0] if isinstance(result, tuple) else result)
