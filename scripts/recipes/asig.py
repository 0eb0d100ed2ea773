"""The stage that trains the ASIG starter from nothing, on captioned rooms."""

from collections.abc import Callable, Iterable
from pathlib import Path

import torch
from torch import Tensor
from torch.optim import Optimizer

from omnipano.sphere_core.asig.autoencoder import to_patches
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.starter import STARTER, TEXT_WIDTH, words_in
from omnipano.sphere_core.asig.training.bases import starter_base
from omnipano.sphere_core.asig.training.unet import PaddedNoiseObjective
from omnipano.sphere_core.asig.unet_files import UnetMetadata, save_unet
from omnipano.sphere_core.geometry import Equirect, Icosahedron
from omnipano.sphere_core.geometry.icosahedron import PATCHES
from omnipano.sphere_core.runtime.devices import upload
from omnipano.sphere_core.training.fitting import run_id
from omnipano.sphere_core.training.loop import TrainingTask
from omnipano.sphere_core.vae.codec import STRIDE

from .data import captioned_pairs, training_seeds
from .halves import build_sphere_vae, read_halves
from .plan import Plan, UnetSize
from .pool import Pool, Shard
from .timing import Timer
from .training import timed_schedule, train_while_growing

DATA_SHARE = 0.45  # of the stage's time: a scene costs far more to encode than to train on
WARMUP = 100


class UnetTrainee:
    """A new ASIG starter on the plan's device, with all that trains it and saves it."""

    def __init__(self, plan: Plan, size: UnetSize) -> None:
        torch.manual_seed(0)
        self.plan, self.size, self.words = plan, size, ()
        self.base, self.encode_text = starter_base(trained=False)
        self.base.unet.to(plan.device)
        self.objective = PaddedNoiseObjective(self.base, [], self.encode_text(""))

    def scenes(self, shard: Shard) -> list[tuple]:
        """A shard's scenes as the objective takes them. Their words become known ones."""
        self.words = words_in(*self.words, *(entry.instruction for entry in shard.entries))
        return [(shard.latents[e.output], self.encode_text(e.instruction)) for e in shard.entries]

    def study(self, scenes: Iterable[tuple]) -> None:
        """Draw from these scenes from now on."""
        self.objective.scenes = list(scenes)

    def training_task(self, name: str) -> TrainingTask:
        """The task for the loop."""
        schedule = timed_schedule(self.plan, self.size.batch_size, self.size.batch_size, WARMUP)
        optimizers = prepare_to_train(self.base.unet)
        return TrainingTask(self.objective, optimizers, schedule, run_id(name, self.size))

    def save(self, path: Path) -> None:
        """Write all the weights."""
        metadata = UnetMetadata(self.base.family, self.size.level, lora=False, words=self.words)
        save_unet(path, self.base.unet.state_dict(), metadata)


def prepare_to_train(unet: torch.nn.Module) -> list[Optimizer]:
    """Give a new starter its first weights, and return its optimiser.

    The size conditioning never varies, so its 1,536 inputs stay at weight 0.
    """
    mixer = unet.add_embedding.linear_1.weight
    varies = torch.arange(mixer.shape[1]) < TEXT_WIDTH
    with torch.no_grad():
        mixer.mul_(5 * upload(varies, mixer.device))
        unet.conv_out.weight.zero_()
    mixer.register_hook(lambda gradient: gradient * upload(varies, gradient.device))
    return [torch.optim.AdamW(unet.parameters(), 1.5e-3, betas=(0.9, 0.98), weight_decay=0.01)]


def panorama_width(level: int) -> int:
    """The width of a panorama that has the detail of patches at that level."""
    return 4 * STRIDE * Icosahedron.at_level(level).size


def shard_maker(plan: Plan, level: int) -> Callable[[list[str]], Shard]:
    """A function from rooms' names to their captions and unscaled latents (N, 10, 4, h, w)."""
    vae = build_sphere_vae(read_halves(plan.vae, ["encoder"]), plan.device)

    def encode(panoramas: Tensor) -> Tensor:
        patches = to_patches(Equirect.of(panoramas), panoramas, level)
        return torch.stack([vae.encode(scene) for scene in patches.split(PATCHES)])

    width = panorama_width(level)
    return lambda seeds: Shard.of(captioned_pairs(seeds, width, plan.device), encode)


def train_asig(plan: Plan) -> None:
    """Train every weight, or go on with that."""
    timer, size = Timer(plan, "asig", plan.seconds("asig")), plan.size.unet
    if timer.is_finished:
        return
    with timer.running():
        model, make = UnetTrainee(plan, size), shard_maker(plan, size.level)
        rooms = plan.size.rooms_per_shard
        pool = Pool(timer, lambda shard: make(training_seeds(shard, rooms)), model.scenes)
        task, output = model.training_task("asig"), plan.results / STARTER.name
        with seam_aware(model.base.unet):
            train_while_growing(
                task, pool, DATA_SHARE, lambda: model.study(pool), model.save, output
            )
