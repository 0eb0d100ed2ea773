"""Train the starter from nothing."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import torch
from torch import Tensor
from torch.optim import Optimizer

from ...sphere_core.training.loop import Schedule, train
from ..any2omni.dataset import Record
from ..model.transformer import OmniTransformer
from ..objective import FlowObjective, sample_of
from ..prompts import UNCONDITIONAL, words_of
from ..weights.checkpoint import save_checkpoint
from ..weights.traits import Traits
from .network import LAYOUT, build_network, build_tokenizer

BATCH_SIZE = 8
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
    checkpoint: Path,
    output: Path,
    report: Callable[[int, float], None],
) -> None:
    """Train every weight on all nine tasks, and write the model to `output`."""
    words = tuple(sorted(set().union(*(words_of(record.instruction) for record in records))))
    tokenizer = build_tokenizer(words)
    torch.manual_seed(0)
    model = build_network(tokenizer.get_vocab_size())
    counts = Counter(record.task for record in records)
    odds = torch.tensor([SHARES[record.task] / counts[record.task] for record in records])
    samples = [sample_of(record, latents, tokenizer) for record in records]
    objective = FlowObjective(model, tokenizer, samples, BATCH_SIZE, odds)
    schedule = Schedule(steps, warmup=50, decay=0.5)
    train(objective, _optimizers(model), schedule, checkpoint, f"starter {len(records)}", report)
    traits = Traits(
        LAYOUT,
        single_views=False,
        words=words,
        negative_prompt=UNCONDITIONAL,
        text_guidance=2.0,
        edit_guidance=1.0,
        image_guidance=1.0,
    )
    save_checkpoint(output, model, tokenizer, traits)


def _optimizers(model: OmniTransformer) -> list[Optimizer]:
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
