"""Exact pairs for all nine tasks, from rendered rooms."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ...sphere_core.datasets.tasks import TASKS
from ..any2omni.room_pairs import room_scene
from ..prompts import words_of


@dataclass(frozen=True, eq=False)
class Pair:
    """Following `instruction` turns the `inputs`, of which text has none, into the `output`.

    Pictures are display-referred panoramas (3, H, W). One that several pairs of a `scene` show is
    the same tensor in each. An input to fill is black where `missing` (1, H, W) is 1.
    """

    scene: str
    task: str
    instruction: str
    inputs: tuple[Tensor, ...]
    output: Tensor
    missing: Tensor | None = None


def render_pairs(
    seeds: Sequence[str], tasks: Sequence[str], width: int, device: torch.device | str
) -> list[Pair]:
    """The pairs of `tasks` for each seed's room, room by room. The seed is the scene's name."""
    pairs = []
    for seed in seeds:
        scene = room_scene(seed, width, tasks)
        pictures = {path: picture.to(device) for path, picture in scene.pictures.items()}
        for record in scene.records:
            inputs = tuple(pictures[path] for path in record.input_images)
            has_hole = record.task in ("inpaint", "outpaint")
            missing = (inputs[0].amax(0, keepdim=True) == 0).float() if has_hole else None
            output = pictures[record.output_image]
            pairs.append(Pair(seed, record.task, record.instruction, inputs, output, missing))
    return pairs


def render_captioned(
    seeds: Sequence[str], width: int, device: torch.device | str
) -> list[tuple[str, Tensor]]:
    """A caption and the display-referred panorama (3, H, W) of each seed's room."""
    firsts = (render_pairs([seed], ["text"], width, device)[0] for seed in seeds)
    return [(pair.instruction, pair.output) for pair in firsts]


def vocabulary() -> set[str]:
    """Every word, in lower case, that a caption or an instruction can contain."""
    pairs = render_pairs([str(seed) for seed in range(60)], TASKS, 16, "cpu")
    return words_of(*(pair.instruction for pair in pairs))
