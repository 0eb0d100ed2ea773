"""Refuse the edits that the starter can't do, or can do only on its own simple rooms."""

import torch
from torch import Tensor
from torch.nn import functional as F

from ..sphere_core.filters.spatial import box_blur, erode
from ..sphere_core.views.edits.edit import Kind
from .instructions import kind_of
from .prompts import SMALL_ABILITIES
from .rewording import asks_for_several_edits, asks_to_recolour
from .weights.metadata import ModelMetadata

PAINTS, SAME_PAINT = 4, 0.003  # how many chromaticities are counted, and their radius
# Between the most of 53 Poly Haven photographs and the least of sixteen rooms, as PNG or JPEG.
PLAIN = 0.34


def plainness(views: Tensor) -> float:
    """The share of six views (6, 3, S, S) that is smooth, times that in a few flat paints."""
    views = F.adaptive_avg_pool2d(views, min(128, views.shape[-1]))
    known, mean = erode(views.amax(1), 1) > 0.02, box_blur(views)
    if known.sum() < 100:
        return 1
    roughness = (views - mean).abs().amax(1) / (mean.amax(1) + 0.2)
    colours = mean.movedim(1, -1)[known] + 0.055  # so that shading changes no ratio
    chromas = F.normalize(colours[:: max(1, len(colours) // 3000)], p=1, dim=1)
    alike = (chromas[::10, None] - chromas).norm(dim=-1) < SAME_PAINT
    unpainted = torch.ones_like(alike[0])
    for _ in range(PAINTS):
        unpainted &= ~alike[(alike & unpainted).sum(1).argmax()]
    return float((roughness[known] < 1 / 255).float().mean() * (1 - unpainted.float().mean()))


def is_photograph(views: Tensor) -> bool:
    """Whether any panorama of views (B, 6, 3, S, S) is richer than a ray-cast room or a map."""
    return any(plainness(panorama) < PLAIN for panorama in views)


def require_editable(metadata: ModelMetadata, instruction: str, photograph: bool) -> None:
    """For a model with no LoRA. Only a starter has a list of words."""
    if metadata.words and asks_to_recolour(instruction):
        raise ValueError(f"The starter can't give things another colour. {SMALL_ABILITIES}")
    if metadata.words and asks_for_several_edits(instruction):
        raise ValueError(f"The starter makes one edit at a time. {SMALL_ABILITIES}")
    if photograph and metadata.words and kind_of(instruction) is not Kind.LIGHT:
        raise ValueError(
            "This looks like a photograph, and on those the starter can only change the light. Any "
            "other edit would smear it. To edit or fill it, open a template of the Edit "
            "shelf, such as Remove or add an object. To grow a photo, open Panorama from a photo. "
            "To see the starter's attempt anyway, turn on allow_untrained."
        )
