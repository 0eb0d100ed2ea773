"""Omni²'s training objective: draw a batch of mixed tasks and score the model on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from .any2omni.dataset import Record
from .losses import WEIGHTED_TASKS, change_weights, flow_loss, noised
from .model.prefix import Prefix, token_count
from .model.transformer import OmniTransformer
from .prompts import UNCONDITIONAL, tokenize

DROPOUT = 0.1  # the share of samples that lose their condition, which trains guidance


@dataclass(frozen=True)
class Sample:
    """A condition and its target. With a `change`, the loss stresses where that pair differs."""

    prefix: Prefix
    target: Tensor
    change: tuple[Tensor, Tensor] | None = None

    @property
    def weights(self) -> Tensor:
        return change_weights(*self.change) if self.change else torch.ones_like(self.target)


def sample_of(record: Record, latents: dict[Path, Tensor], tokenizer: Tokenizer) -> Sample:
    """A record, with the latents of its files."""
    inputs = [latents[path] for path in record.input_images]
    target = latents[record.output_image]
    change = (inputs[0], target) if inputs and record.task in WEIGHTED_TASKS else None
    return Sample(tokenize(tokenizer, record.instruction, inputs), target, change)


class FlowObjective(nn.Module):
    """The loss on `batch_size` samples, drawn in proportion to `odds` (evenly by default).

    The logit of the time is normal, with the mean and deviation `times`.
    """

    def __init__(
        self,
        model: OmniTransformer,
        tokenizer: Tokenizer,
        samples: Sequence[Sample],
        batch_size: int,
        odds: Tensor | None = None,
        times: tuple[float, float] = (0.0, 1.0),
    ) -> None:
        super().__init__()
        self.model, self.samples, self.batch_size = model, samples, batch_size
        self.odds = torch.ones(len(samples)) if odds is None else odds
        self.times = times
        self.unconditional = tokenize(tokenizer, UNCONDITIONAL)

    def forward(self, generator: torch.Generator) -> Tensor:
        picks = torch.multinomial(self.odds, self.batch_size, True, generator=generator)
        dropped = torch.rand(self.batch_size, generator=generator) < DROPOUT
        # Samples with as many images have about the same length, so they share a pass.
        groups: dict[int, list[Sample]] = {}
        for index, drop in zip(picks.tolist(), dropped.tolist(), strict=True):
            sample = self.samples[index]
            sample = Sample(self.unconditional, sample.target) if drop else sample
            groups.setdefault(len(sample.prefix.pieces), []).append(sample)
        return torch.cat([self._losses(group, generator) for group in groups.values()]).mean()

    def _losses(self, samples: list[Sample], generator: torch.Generator) -> Tensor:
        device = self.model.pos_embed.device
        data = torch.stack([sample.target for sample in samples]).to(device)
        weights = torch.stack([sample.weights for sample in samples]).to(device)
        noise = torch.randn(data.shape, generator=generator).to(device)
        t = torch.normal(*self.times, (len(samples),), generator=generator).sigmoid().to(device)
        cache = self.model.prefill([sample.prefix for sample in samples], token_count(data), device)
        return flow_loss(self.model(noised(data, noise, t), t, cache), data, noise, weights)
