"""Teach a decoder the patches' borders, by distilling what it makes of real corners.

The loss is taken before the decoder first enlarges its maps. That is a twelfth of its work, and
nearly all of what copied corners cost.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim import Optimizer

from ...files.tensors import map_tensors
from ...training.fitting import encode_together, run_id
from ...training.loop import Schedule, TrainingTask, train
from ...training.muon import Muon
from ...training.run import Run
from ..adapter import BorderAdapter
from ..autoencoder import SphereVae
from ..padding import own_cells
from .scenes import cache_decoded

STAGE = "the decoder's adapter"
# Learning rates, tuned on runs of 80 steps with the SDXL VAE at level 3.
MATRIX_RATE = 6e-3
GATE_RATE = 1.5e-3
PLACE_RATE = 2e-2


def feature_distance(features: Tensor, wanted: Tensor) -> Tensor:
    """The mean over own cells of their RMS error, in each channel's deviations.

    Both are (10, C, size, size). A cell counts by the share of it that is still its patch's own
    when the maps are doubled.
    """
    error = (features - wanted) / wanted.std((0, 2, 3), keepdim=True)
    distances = error.square().mean(1).add(1e-6).sqrt()
    own_share = F.avg_pool2d(own_cells(2 * error.shape[-1])[None].to(error), 2)
    return (distances * own_share).mean() / own_share.mean()


class BorderObjective(nn.Module):
    """A sample is one scene, decoded from copied corners by a frozen `vae` with the adapter."""

    def __init__(self, adapter: BorderAdapter, vae: SphereVae, scenes: Sequence[Path]) -> None:
        super().__init__()
        self.adapter, self.vae, self.scenes = adapter, replace(vae, adapter=adapter), scenes

    def forward(self, generators: Sequence[torch.Generator]) -> Tensor:
        return self.loss_on(self.scenes, generators)

    def loss_on(self, files: Sequence[Path], generators: Sequence[torch.Generator]) -> Tensor:
        """The mean loss of one of `files` for each generator."""
        drawn = (int(torch.randint(len(files), (), generator=each)) for each in generators)
        return torch.stack([self._loss(map_tensors(files[index])) for index in drawn]).mean()

    def _loss(self, scene: dict[str, Tensor]) -> Tensor:
        features = self.vae.coarse_features(scene["latents"]).float()
        return feature_distance(features, scene["wanted"].movedim(-1, 1).to(features))


def train_adapter(
    adapter: BorderAdapter,
    vae: SphereVae,
    scenes: tuple[Sequence[Path], Sequence[Path]],
    schedule: Schedule,
    run: Run,
) -> None:
    """Train `adapter` in place, on a training set and a validation set of cached `scenes`.

    Gradients pass through `vae`, which is frozen. A run that has ended only loads its checkpoint.
    """
    stock = replace(vae, padded=False)

    def wanted(scene: dict[str, Tensor]) -> dict[str, Tensor]:
        with run.autocast():
            return {"wanted": stock.coarse_features(scene["unpadded"]).movedim(1, -1).bfloat16()}

    def with_targets(files: Iterable[Path]) -> list[Path]:
        return [cache_decoded(file, "wanted", wanted) for file in files]

    trained_on, held_out = (encode_together(run, files, with_targets) for files in scenes)
    objective = BorderObjective(adapter, vae, trained_on)
    task = TrainingTask(
        objective,
        _optimizers(adapter),
        schedule,
        run_id(schedule.seed, [file.name for file in trained_on]),
        validation=partial(objective.loss_on, held_out) if held_out else None,
    )
    run.work.mkdir(exist_ok=True)
    train(task, replace(run, report=lambda status: run.report(status._replace(stage=STAGE))))


def _optimizers(adapter: BorderAdapter) -> list[Optimizer]:
    def named(*endings: str) -> list[Tensor]:
        return [weight for name, weight in adapter.named_parameters() if name.endswith(endings)]

    groups = [
        {"params": named("gates.weight", "read.bias"), "lr": GATE_RATE},
        {"params": named("edges.weight", "vertices.weight"), "lr": PLACE_RATE},
    ]
    return [
        Muon(named("down.weight", "read.weight", "up.weight"), MATRIX_RATE),
        torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.0),
    ]
