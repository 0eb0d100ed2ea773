"""Teach a decoder the patches' borders, by distilling what it makes of real corners.

The loss is taken before the decoder first enlarges its maps. That is a twelfth of its work, and
nearly all of what copied corners cost.
"""

import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim import Optimizer

from ...files.atomic import write_files
from ...files.tensors import map_tensors
from ...training.cache import content_key
from ...training.fitting import encode_together, run_id
from ...training.loop import Schedule, TrainingTask, train
from ...training.muon import Muon
from ...training.run import CHECKPOINT, Run, work_folder
from ..adapter import BorderAdapter
from ..autoencoder import SphereVae
from ..padding import own_cells
from .decoders import decoder_copy
from .scenes import cache_decoded

STAGE = "the decoder's adapter"
FILE = Path("adapter", "adapter.safetensors")  # within a run's work folder
TIME_SHARE = 0.5  # of what is left, in a run that has a budget of time
WARMUP = 3  # steps
DECAY = 0.6  # the share of the steps over which the rates fall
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


def has_adapter(run: Run, is_wanted: bool) -> bool:
    """Whether a run's field reads an adapted decoder. One that has begun keeps its choice."""
    earlier = _earlier_work(run)
    return (earlier / FILE).exists() if earlier else is_wanted


def forget_adapter(run: Run) -> None:
    """Delete the adapter that an earlier run of this name left."""
    (run.work / FILE).unlink(missing_ok=True)


def tune_borders(
    adapter: BorderAdapter,
    vae: SphereVae,
    scenes: tuple[Sequence[Path], Sequence[Path]],
    schedule: Schedule,
    run: Run,
) -> str:
    """Train and freeze `adapter`, or load that of a field that has begun. Give its digest.

    `scenes` are a training set and a validation set, from `cache_scenes`.
    """
    file, earlier = run.work / FILE, _earlier_work(run)
    if earlier is None:
        frozen = decoder_copy(vae, run.world.device)
        frozen.module.requires_grad_(False).to(frozen.device, memory_format=torch.channels_last)
        own = replace(run, folder=file.parent, spent=_part_of(run.spent, TIME_SHARE))
        _train(adapter, frozen, scenes, replace(schedule, warmup=WARMUP, decay=DECAY), own)
        weights = {name: weight.half().cpu() for name, weight in adapter.state_dict().items()}
        write_files({file: partial(save_file, weights)}, replace=True)
    elif earlier != run.work:
        write_files({file: partial(shutil.copyfile, earlier / FILE)}, replace=True)
    adapter.requires_grad_(False).load_state_dict(map_tensors(file))
    return content_key(file)


def _earlier_work(run: Run) -> Path | None:
    """The work folder of the field that this run goes on from, if there is one."""
    if (run.work / CHECKPOINT).exists():
        return run.work
    return work_folder(run.resume) if run.resume else None


def _part_of(spent: Callable[[], float], share: float) -> Callable[[], float]:
    """The used part of a budget of time that is that `share` of what is left of another."""
    begun = spent()
    length = share * max(1 - begun, 1e-6)
    return lambda: (spent() - begun) / length


def _train(
    adapter: BorderAdapter,
    vae: SphereVae,
    scenes: tuple[Sequence[Path], Sequence[Path]],
    schedule: Schedule,
    run: Run,
) -> None:
    """Train `adapter` in place, through the frozen `vae`."""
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
