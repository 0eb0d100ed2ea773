"""Recover a logo's transparency from its file, after Load Image or a resize has dropped it."""

import math
from typing import Any

from comfy_execution.utils import get_executing_context
from torch import Tensor
from torch.nn.functional import adaptive_avg_pool2d

from ...sphere_core.files.reading import Reading
from ...sphere_core.filters.spatial import scale
from ...sphere_core.runtime.report import Report
from .folders.pictures import MASK_EDITOR, picture_path
from .prompts import OURS, is_link, running_prompt, upstream

STOCK_LOADER, OUR_LOADER = "LoadImage", f"{OURS}Load"
THUMBNAIL = 16  # cells along each side, whose means hardly depend on how a picture was resized
SAME_CELL = 0.1  # the largest difference between two such means
SAME_SHAPE = 0.03  # the share by which rounding a size may change its aspect ratio


def file_transparency(view: Tensor, report: Report) -> Tensor | None:
    """The transparency (1, 1, H, W) of the file that the running node's `view` (B, 3, H, W) shows.

    There is none if the file is opaque, or if the view is no longer that picture.
    """
    loader = _loader_of_view()
    name = loader["inputs"]["image"] if loader else None
    if not loader or not isinstance(name, str) or MASK_EDITOR in name:  # whose alpha is a mask
        return None
    try:
        reading = Reading(keep_hidden=loader["class_type"] == STOCK_LOADER)
        file = reading.stored(picture_path(name), Report())
    except (OSError, ValueError):  # the stock loader also reads formats that ours doesn't
        return None
    if file.missing is None:
        return None
    if not _is_resized(view, file.display_values()):
        report.doubt(
            f"{name} is partly transparent, but it was changed on its way here, so all of the view "
            "was used. To cut it out, connect its mask to `transparency`."
        )
        return None
    return scale(file.missing_mask(), view.shape[-2:])


def _loader_of_view() -> dict[str, Any] | None:
    """The loader of the running node's view, if it has just one and the panorama has another."""
    prompt, context = running_prompt(), get_executing_context()
    inputs = prompt.get(context.node_id, {}).get("inputs", {}) if context else {}
    before_view, before_panorama = (
        upstream(prompt, inputs[name][:1] if is_link(inputs.get(name)) else ())
        for name in ("view", "panorama")
    )
    loaders = [n for n in before_view if prompt[n]["class_type"] in (STOCK_LOADER, OUR_LOADER)]
    is_a_logo = len(loaders) == 1 and loaders[0] not in before_panorama
    return prompt[loaders[0]] if is_a_logo else None


def _is_resized(view: Tensor, picture: Tensor) -> bool:
    """Whether a view is a picture as it was, or at another size."""
    shapes = (each.shape[-1] / each.shape[-2] for each in (view, picture))
    ours, theirs = (adaptive_avg_pool2d(each, THUMBNAIL).cpu() for each in (view, picture))
    is_alike = bool((ours - theirs).abs().max() < SAME_CELL)
    return is_alike and math.isclose(*shapes, rel_tol=SAME_SHAPE)
