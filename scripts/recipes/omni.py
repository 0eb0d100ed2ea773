"""The stage that trains the Omni² starter from nothing, on all nine tasks."""

import random
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from omnipano.omni_core.any2omni.light import GAINS
from omnipano.omni_core.prompts import UNCONDITIONAL, tokenize
from omnipano.omni_core.rooms.pairs import Pair, render_pairs, vocabulary
from omnipano.omni_core.training.losses import WEIGHTED_TASKS
from omnipano.omni_core.training.objective import FlowObjective, Sample
from omnipano.omni_core.views import split
from omnipano.omni_core.weights.checkpoint import STARTER, save_checkpoint
from omnipano.omni_core.weights.metadata import ModelMetadata
from omnipano.sphere_core.training.fitting import run_id
from omnipano.sphere_core.training.loop import TrainingTask
from omnipano.sphere_core.vae.codec import SCALE, build_codec

from .data import light_pairs, read_photo, training_photos, training_seeds, vary
from .halves import read_halves
from .network import build_network, build_optimizers, build_tokenizer
from .plan import OmniSize, Plan
from .pool import Entry, Pool, Shard
from .timing import Timer
from .training import timed_schedule, train_while_growing

DATA_SHARE = 0.35  # of the stage's time
WARMUP = 50
# The paper's objective teaches the model to copy its input, but hardly to read. Flat walls show
# their colour from t = 0.1 on, so words matter only before that, where it draws 1% of its times.
COPYING_SHARE = 0.25  # of the stage's time, which is about a fifth of its steps
PAPERS_TIMES, NOISY_TIMES = (0.0, 1.0), (-1.2, 1.5)
TASK_SHARES = {
    "text": 0.25,
    "light": 0.2,
    "remove": 0.17,
    "outpaint": 0.13,
    "add": 0.09,
    "decorate": 0.05,
    "inpaint": 0.05,
    "depth": 0.03,
    "semantic": 0.03,
}
# These tasks share their pictures, so they cost little to encode. Each room has them all.
CHEAP_TASKS = ("text", "remove", "add", "decorate")
# Each of these needs a picture of its own, so the shards take turns.
DEAR_TASKS = ("outpaint", "depth", "inpaint", "outpaint", "semantic", "light")
ROOMS_PER_PHOTO = 4
# The bytes of training's activations for each token, channel and layer, and of the encoder's for
# each pixel. Both are rounded up from counts in fp32, with a fused attention.
ACTIVATION_BYTES, ENCODER_BYTES = 128, 4096
MOST_VIEWS = 48  # that the encoder takes at once, which is enough to fill an H100


class OmniTrainee:
    """A new Omni² on the plan's device, with all that trains it and saves it."""

    def __init__(self, plan: Plan, size: OmniSize) -> None:
        self.plan, self.size, self.words = plan, size, tuple(sorted(vocabulary()))
        self.tokenizer = build_tokenizer(self.words)
        torch.manual_seed(0)
        self.network = build_network(size, self.tokenizer.get_vocab_size()).to(plan.device)
        self.objective = FlowObjective(self.network, self.tokenizer, [], times=NOISY_TIMES)

    def sample(self, entry: Entry, latents: Tensor, change: Iterable[int] = ()) -> Sample:
        """An entry of a shard. Its loss stresses where the two pictures of a `change` differ."""
        prefix = tokenize(self.tokenizer, entry.instruction, [latents[k] for k in entry.inputs])
        return Sample(prefix, latents[entry.output], tuple(latents[k] for k in change) or None)

    def study(self, items: Iterable[tuple[str, Sample]], shares: Mapping[str, float]) -> None:
        """Draw from these (task, sample) from now on, each task as often as its share says."""
        tasks, self.objective.samples = zip(*items, strict=True)
        counts = Counter(tasks)
        self.objective.odds = torch.tensor([shares[task] / counts[task] for task in tasks])

    def training_task(self, name: str) -> TrainingTask:
        """The task for the loop. As many samples pass together as fit half the device's memory."""
        size = self.size
        tokens = 2 * 6 * size.grid**2
        fitting = self.plan.memory // 2 // (ACTIVATION_BYTES * tokens * size.width * size.layers)
        schedule = timed_schedule(self.plan, size.batch_size, max(1, fitting), WARMUP)
        optimizers = build_optimizers(self.network)
        return TrainingTask(self.objective, optimizers, schedule, run_id(name, size, self.words))

    def save(self, path: Path) -> None:
        """Write the model. Its list of words marks a starter, which is kept off photographs."""
        metadata = ModelMetadata(
            self.size.layout,
            single_views=False,
            words=self.words,
            negative_prompt=UNCONDITIONAL,
            text_guidance=2.0,
            edit_guidance=1.0,
            image_guidance=1.0,
        )
        save_checkpoint(path, self.network, self.tokenizer, metadata)


def view_encoder(plan: Plan, size: OmniSize) -> Callable[[Tensor], Tensor]:
    """A function from panoramas (N, 3, H, W) on the device to scaled latents (N, 6, 4, h, w)."""
    fitting = plan.memory // 4 // (ENCODER_BYTES * size.view_size**2)
    batch_size = max(1, min(MOST_VIEWS, fitting))
    codec = build_codec(read_halves(plan.vae, ["encoder"]), plan.device, batch_size)

    def encode(panoramas: Tensor) -> Tensor:
        views = split(panoramas, size.layout).pixels
        return codec.encode(views.flatten(0, 1)).unflatten(0, views.shape[:2]) * SCALE

    return encode


def train_omni(plan: Plan) -> None:
    """Train every weight, or go on with that."""
    timer, size = Timer(plan, "omni", plan.seconds("omni")), plan.size.omni
    if timer.is_finished:
        return
    with timer.running():
        paths = training_photos(plan.photos)
        photos = [read_photo(path, size.panorama_width, plan.device) for path in paths]
        model, encode = OmniTrainee(plan, size), view_encoder(plan, size)
        pool = Pool(
            timer,
            lambda shard: Shard.of(_shard_pairs(plan, photos, shard), encode),
            partial(_samples, model),
        )

        def refresh() -> None:
            model.study(pool, TASK_SHARES)
            model.objective.times = PAPERS_TIMES if timer.spent() < COPYING_SHARE else NOISY_TIMES

        task, output = model.training_task("omni"), plan.results / STARTER.name
        train_while_growing(task, pool, DATA_SHARE, refresh, model.save, output)


def _shard_pairs(plan: Plan, photos: list[Tensor], shard: int) -> list[Pair]:
    """Some new rooms, and the next photographs, each turned anew and relit in two tones."""
    rooms, rng = plan.size.rooms_per_shard, random.Random(shard)
    tasks = (*CHEAP_TASKS, DEAR_TASKS[shard % len(DEAR_TASKS)])
    width = plan.size.omni.panorama_width
    pairs = render_pairs(training_seeds(shard, rooms), tasks, width, plan.device)
    for room in range(shard * rooms, (shard + 1) * rooms):
        turn, is_skipped = divmod(room, ROOMS_PER_PHOTO)
        if not is_skipped:
            photo = vary(photos[turn % len(photos)], rng)
            pairs += light_pairs(f"photo_{turn}", photo, rng.sample(sorted(GAINS), 2), rng)
    return pairs


def _samples(model: OmniTrainee, shard: Shard) -> list[tuple[str, Sample]]:
    """Weigh all of a room's furniture in object edits. Else removing it all is the safe guess."""
    decorations = (entry for entry in shard.entries if entry.task == "decorate")
    furniture = {entry.scene: (*entry.inputs, entry.output) for entry in decorations}

    def change(entry: Entry) -> tuple[int, ...]:
        own = (*entry.inputs, entry.output) if entry.task in WEIGHTED_TASKS else ()
        return furniture.get(entry.scene, own) if entry.task in ("remove", "add") else own

    return [(each.task, model.sample(each, shard.latents, change(each))) for each in shard.entries]
