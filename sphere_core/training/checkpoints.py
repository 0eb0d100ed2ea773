"""The state of a training run, on disk."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

from ..files.atomic import write_files

VERSION = 1


@dataclass
class State:
    """`run_id` names the data and settings, and `base` the model that training started from.

    A run that goes on from this one keeps its `settings`, unless it is given others.
    """

    run_id: str
    base: str
    weights: Mapping[str, Tensor]
    optimizers: Sequence[Optimizer]
    settings: dict[str, float] = field(default_factory=dict)
    step: int = 0
    losses: list[tuple[int, float]] = field(default_factory=list)
    held_out: list[tuple[int, float]] = field(default_factory=list)

    def store(self, path: Path) -> None:
        """Replace the run's checkpoint, once the new one is safely on the disk."""
        saved = {
            **vars(self),
            "version": VERSION,
            "weights": {name: weight.detach() for name, weight in self.weights.items()},
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
        }

        def write(path: Path) -> None:
            with path.open("wb") as file:
                torch.save(saved, file)

        write_files({path: write}, replace=True)

    def restore(self, path: Path) -> None:
        """Take up this same run where it stopped."""
        saved = _read(path)
        if saved["run_id"] != self.run_id:
            raise ValueError(
                f"{path} belongs to a run with other data or settings. To resume it, change only "
                "its steps and learning rate, and no pair. Or choose another output name."
            )
        self._load(saved)

    def inherit(self, path: Path) -> None:
        """Go on from another run of the same model, whose data may differ."""
        saved = _read(path)
        ours, theirs = (
            {name: weight.shape for name, weight in weights.items()}
            for weights in (self.weights, saved["weights"])
        )
        if (ours, self.base) != (theirs, saved["base"]):
            raise ValueError(
                f"{path} is from another model or rank. Resume it with the ones that it had."
            )
        self._load(saved)

    def _load(self, saved: dict[str, Any]) -> None:
        with torch.no_grad():
            for name, weight in self.weights.items():
                weight.copy_(saved["weights"][name])
        for optimizer, its in zip(self.optimizers, saved["optimizers"], strict=True):
            optimizer.load_state_dict(its)
        self.step = saved["step"]
        self.losses, self.held_out = saved.get("losses", []), saved.get("held_out", [])


def read_settings(path: Path) -> dict[str, float]:
    """The settings that a stored state hands on."""
    return dict(_read(path, mmap=True).get("settings", {}))


def _read(path: Path, mmap: bool = False) -> dict[str, Any]:
    try:
        saved: dict[str, Any] = torch.load(path, "cpu", weights_only=True, mmap=mmap)
    except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
        raise ValueError(f"{path} is cut off or damaged. Delete it to start afresh.") from error
    if saved["version"] != VERSION:
        raise ValueError(f"{path} is from a newer omnipano. Update omnipano to resume it.")
    return saved
