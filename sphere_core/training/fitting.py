"""What every trainer does around the loop: lock, encode, split, name the run, save and finish."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any, TypeVar

from torch import Tensor

from ..files.atomic import locked
from ..files.digests import spelled
from .loop import TrainingTask, train
from .run import CHECKPOINT, FINISHED, Run

RECIPES = ("Recipe", "UnetRecipe", "FieldRecipe")  # as digests label them
Encoded = TypeVar("Encoded")
Item = TypeVar("Item")
Job = tuple[TrainingTask, Callable[[], object]]  # and what saves the result, and loads it back


def fit(
    run: Run,
    paths: Sequence[Path],
    encode: Callable[[Iterable[Path]], Encoded],
    items: Sequence[Item],
    scenes: Sequence[str],
    prepare: Callable[[Encoded, list[Item], list[Item]], Job],
) -> None:
    """Train what `prepare` makes of the encoded files, a training set and a validation set.

    `encode` caches its work on disk. `scenes` names the scene of each of the `items`.
    """
    world = run.world
    run.work.mkdir(parents=True, exist_ok=True)
    refusal = f"Another training is saving to {run.output}. Choose another name, or stop it."
    with locked(run.work, refusal) if world.is_main_process else nullcontext():
        encoded = encode_together(run, paths, encode)
        task, save = prepare(encoded, *split(items, scenes, run.held_out))
        train(task, run)
        if world.is_main_process:
            save()
            earlier_stages = run.work.glob(f"*/{CHECKPOINT}")
            for checkpoint in (*earlier_stages, run.work / CHECKPOINT):
                checkpoint.replace(checkpoint.with_name(FINISHED))
            shutil.rmtree(run.work / "latents", ignore_errors=True)
            for scene in run.work.glob("*.safetensors"):
                scene.unlink()


def encode_together(
    run: Run, paths: Sequence[Path], encode: Callable[[Iterable[Path]], Encoded]
) -> Encoded:
    """What `encode` makes of all `paths`, once each process has cached its share of them."""
    if run.world.size > 1:
        encode(run.progress(run.world.share(paths)))
        run.world.barrier()
    return encode(run.progress(paths))


def split(
    items: Sequence[Item], scenes: Sequence[str], share: float
) -> tuple[list[Item], list[Item]]:
    """A training set, and a validation set of that `share` of the scenes, chosen by their names."""
    ranked = sorted({*scenes}, key=lambda name: hashlib.sha256(ascii(name).encode()).digest())
    held = set(ranked[: int(share * len(ranked))])
    pairs = list(zip(items, scenes, strict=True))
    return [i for i, s in pairs if s not in held], [i for i, s in pairs if s in held]


def run_id(*parts: Any, tensors: Iterable[Tensor] = ()) -> str:
    """A digest of what a resumed run shares with its start. Checkpoints store it.

    It hashes plain values and a recipe's stored fields, less its length and rate.
    """
    fixed = tuple(spelled(part, *RECIPES, steps=0, learning_rate=0) for part in parts)
    digest = hashlib.sha256(repr(fixed).encode())
    for tensor in tensors:
        digest.update(tensor.numpy().tobytes())
    return digest.hexdigest()
