"""Train the starter from nothing."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor
from torch.optim import Optimizer

from omnipano.omni_core.model.transformer import OmniTransformer
from omnipano.omni_core.prompts import UNCONDITIONAL, words_of
from omnipano.omni_core.training.objective import FlowObjective, Sample, sample_of
from omnipano.omni_core.weights.checkpoint import save_checkpoint
from omnipano.omni_core.weights.metadata import ModelMetadata
from omnipano.sphere_core.datasets.manifest import Record
from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.run import Run

from .network import LAYOUT, build_network, build_tokenizer

BATCH_SIZE = 8
# The paper's objective teaches the model to copy its input, but hardly to read. Flat walls show
# their colour from t = 0.1 on, so words matter only before that, where it draws 1% of its times.
COPYING_STEPS = 1200
NOISY_TIMES = (-1.2, 1.5)
SHARES = {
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


def train_starter(
    records: Sequence[Record],
    latents: dict[Path, Tensor],
    steps: int,
    run: Run,
) -> None:
    """Train every weight on all nine tasks, and write the model."""
    words = tuple(sorted(words_of(*(record.instruction for record in records))))
    tokenizer = build_tokenizer(words)
    torch.manual_seed(0)
    model = build_network(tokenizer.get_vocab_size())
    counts = Counter(record.task for record in records)
    odds = torch.tensor([SHARES[record.task] / counts[record.task] for record in records])
    samples = [sample_of(record, latents, tokenizer) for record in records]
    whole = Schedule(steps, BATCH_SIZE, BATCH_SIZE)
    stages = [
        (samples, (0.0, 1.0), replace(whole, steps=min(steps, COPYING_STEPS), warmup=50)),
        (_stress_furniture(samples, records, latents), NOISY_TIMES, replace(whole, decay=0.5)),
    ]
    for chosen, times, schedule in stages:  # the second resumes from the first's checkpoint
        objective = FlowObjective(model, tokenizer, chosen, odds, times)
        train(TrainingTask(objective, optimizers(model), schedule, f"starter {len(odds)}"), run)
    metadata = ModelMetadata(
        LAYOUT,
        single_views=False,
        words=words,
        negative_prompt=UNCONDITIONAL,
        text_guidance=2.0,
        edit_guidance=1.0,
        image_guidance=1.0,
    )
    save_checkpoint(run.output, model, tokenizer, metadata)


def _stress_furniture(
    samples: Sequence[Sample], records: Sequence[Record], latents: dict[Path, Tensor]
) -> list[Sample]:
    """Weigh all of a room's furniture in object edits. Else removing it all is the safe guess."""
    furniture = {
        record.output_image.parent: (latents[record.input_images[0]], latents[record.output_image])
        for record in records
        if record.task == "decorate"
    }
    return [
        replace(sample, change=furniture[record.output_image.parent])
        if record.task in ("remove", "add")
        else sample
        for sample, record in zip(samples, records, strict=True)
    ]


def optimizers(model: OmniTransformer) -> list[Optimizer]:
    """Muon for the layers' matrices, which suits a short run, and AdamW for the rest."""
    matrices = {weight for weight in model.llm.layers.parameters() if weight.ndim == 2}
    weights = list(model.parameters())
    return [
        torch.optim.Muon(
            [weight for weight in weights if weight in matrices],
            lr=2e-3,
            weight_decay=0.03,
            adjust_lr_fn="match_rms_adamw",
        ),
        torch.optim.AdamW(
            [weight for weight in weights if weight not in matrices],
            lr=2e-3,
            betas=(0.9, 0.98),
            weight_decay=0.0,
        ),
    ]
