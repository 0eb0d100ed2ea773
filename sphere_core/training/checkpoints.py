"""The state of an unfinished training run, on disk."""

import pickle
from collections.abc import Mapping, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.optim import Optimizer

from ..files.atomic import atomic_write

VERSION = 1


def store(
    path: Path,
    run_id: str,
    step: int,
    weights: Mapping[str, Tensor],
    optimizers: Sequence[Optimizer],
) -> None:
    """Replace the run's checkpoint."""
    state = {
        "version": VERSION,
        "run_id": run_id,
        "step": step,
        "weights": {name: weight.detach() for name, weight in weights.items()},
        "optimizers": [optimizer.state_dict() for optimizer in optimizers],
    }
    with atomic_write(path, replace=True) as temporary:
        torch.save(state, temporary)


def restore(
    path: Path, run_id: str, weights: Mapping[str, Tensor], optimizers: Sequence[Optimizer]
) -> int:
    """Load a checkpoint into `weights` and `optimizers`, and say how many steps it has done."""
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
        raise ValueError(f"{path} is cut off or damaged. Delete it to start afresh.") from error
    if state["version"] != VERSION:
        raise ValueError(f"{path} is from a newer omnipano. Update omnipano to resume it.")
    if state["run_id"] != run_id:
        raise ValueError(
            f"{path} belongs to a run with other data or settings. Repeat that run's command to "
            "resume it, or choose another output name."
        )
    with torch.no_grad():
        for name, weight in weights.items():
            weight.copy_(state["weights"][name])
    for optimizer, saved in zip(optimizers, state["optimizers"], strict=True):
        optimizer.load_state_dict(saved)
    return int(state["step"])
