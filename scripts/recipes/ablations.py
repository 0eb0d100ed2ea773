"""The stage that trains small models which differ in one of the papers' claims each.

The arms of a study share their first weights, their data, their draws and their number of steps.
"""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from omnipano.omni_core.model.layers import Block
from omnipano.omni_core.model.transformer import OmniTransformer
from omnipano.omni_core.rooms.pairs import render_pairs
from omnipano.omni_core.training.objective import Sample
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.training.loop import train

from .asig import UnetTrainee, shard_maker
from .data import training_seeds
from .omni import OmniTrainee, view_encoder
from .plan import Plan
from .pool import Pool, Shard
from .timing import Timer, require_time
from .training import replace_weights

# The slowest arm of a study comes first. Its time runs out at a step, where the others stop too.
OMNI_ARMS, UNET_ARMS = ("causal", "plain", "weighted"), ("padded", "unpadded")
TASK_SHARES = {"text": 1.0, "remove": 1.0, "decorate": 1.0}
# Shares of the stage's time: for each study's data, and for each of its arms.
OMNI_DATA, OMNI_ARM = 0.17, 0.18
UNET_DATA, UNET_ARM = 0.09, 0.1


class CausalBlock(Block):
    """OmniGen's own mask: a noisy view sees itself whole, and only the views before it."""

    def attend(
        self, queries: Tensor, keys: Tensor, values: Tensor, padding_mask: Tensor | None
    ) -> Tensor:
        noisy = queries.shape[2]
        views = torch.arange(noisy, device=queries.device) // (noisy // 6)
        mask = F.pad(views[:, None] >= views, (keys.shape[2] - noisy, 0), value=True)
        return super().attend(
            queries, keys, values, mask if padding_mask is None else mask & padding_mask
        )


def set_attention(network: OmniTransformer, arm: str) -> None:
    """Give a network the attention between views that its arm has."""
    for block in network.llm.layers:
        block.__class__ = CausalBlock if arm == "causal" else Block


def padding(unet: nn.Module, arm: str) -> AbstractContextManager[None]:
    """The padding of its arm's convolutions. Both arms have their latents' seams enforced."""
    return seam_aware(unet) if arm == "padded" else nullcontext()


def weights_of(plan: Plan, arm: str) -> Path:
    """Where an arm's model lies once it is trained."""
    return plan.work / "ablations" / f"{arm}.safetensors"


def train_ablations(plan: Plan) -> None:
    """Train the arms that aren't finished."""
    _train_omni_arms(plan)
    _train_unet_arms(plan)


def _train_omni_arms(plan: Plan) -> None:
    size = plan.size.ablated_omni
    encode = view_encoder(plan, size)

    def make(seeds: list[str]) -> Shard:
        pairs = render_pairs(seeds, list(TASK_SHARES), size.panorama_width, plan.device)
        return Shard.of(pairs, encode)

    shards = _make_data(plan, "views", OMNI_DATA, make)
    for arm in OMNI_ARMS:
        if not weights_of(plan, arm).exists():
            model = OmniTrainee(plan, size)
            set_attention(model.network, arm)
            samples = partial(_samples, model, is_weighted=arm == "weighted")
            model.study((item for shard in shards for item in samples(shard)), TASK_SHARES)
            _train_arm(plan, model, arm, OMNI_ARMS[0], OMNI_ARM)


def _train_unet_arms(plan: Plan) -> None:
    size = plan.size.ablated_unet
    shards = _make_data(plan, "patches", UNET_DATA, shard_maker(plan, size.level))
    for arm in UNET_ARMS:
        if not weights_of(plan, arm).exists():
            model = UnetTrainee(plan, size)
            model.study(scene for shard in shards for scene in model.scenes(shard))
            with padding(model.base.unet, arm):
                _train_arm(plan, model, arm, UNET_ARMS[0], UNET_ARM)


def _samples(model: OmniTrainee, shard: Shard, is_weighted: bool) -> list[tuple[str, Sample]]:
    samples = []
    for entry in shard.entries:
        change = (*entry.inputs, entry.output) if is_weighted and entry.inputs else ()
        samples.append((entry.task, model.sample(entry, shard.latents, change)))
    return samples


def _timer(plan: Plan, name: str, share: float) -> Timer:
    return Timer(plan, f"ablations/{name}", share * plan.seconds("ablations"))


def _make_data(
    plan: Plan, name: str, share: float, make: Callable[[list[str]], Shard]
) -> list[Shard]:
    """As many shards as that share of the time pays for."""
    timer, rooms = _timer(plan, name, share), plan.size.ablation_rooms_per_shard
    pool = Pool(timer, lambda shard: make(training_seeds(shard, rooms)), lambda shard: [shard])
    if not timer.is_finished:
        with timer.running():
            while not pool.made or timer.spent() < 1:
                require_time(plan)
                pool.grow()
    return list(pool)


def _train_arm(
    plan: Plan, model: OmniTrainee | UnetTrainee, arm: str, first_arm: str, share: float
) -> None:
    task, output = model.training_task(arm), weights_of(plan, arm)
    timer = _timer(plan, arm, share if arm == first_arm else math.inf)
    if arm != first_arm:
        steps = _timer(plan, first_arm, share).steps
        task = task._replace(schedule=replace(task.schedule, steps=steps))
    with timer.running():
        train(task, timer.run(output))
    replace_weights(output, model.save, timer)
