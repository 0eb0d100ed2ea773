"""Omni²'s training objective: draw a batch of mixed tasks and score the model on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ...sphere_core.datasets.manifest import Record
from ...sphere_core.runtime.devices import upload
from ...sphere_core.training.noise import noise_like
from ..model.prefix import Prefix, token_count
from ..model.transformer import OmniTransformer
from ..prompts import UNCONDITIONAL, tokenize
from .losses import WEIGHTED_TASKS, change_weights, flow_loss, noised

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


class Draw(NamedTuple):
    """A sample, with its noise and its time."""

    sample: Sample
    noise: Tensor
    t: Tensor


def sample_of(record: Record, latents: dict[Path, Tensor], tokenizer: Tokenizer) -> Sample:
    """A record, with the latents of its files."""
    inputs = [latents[path] for path in record.input_images]
    target = latents[record.output_image]
    change = (inputs[0], target) if inputs and record.task in WEIGHTED_TASKS else None
    return Sample(tokenize(tokenizer, record.instruction, inputs), target, change)


class FlowObjective(nn.Module):
    """The loss on samples that are drawn in proportion to `odds` (evenly by default).

    The logit of the time is normal, with the mean and deviation `times`.
    """

    def __init__(
        self,
        model: OmniTransformer,
        tokenizer: Tokenizer,
        samples: Sequence[Sample],
        odds: Tensor | None = None,
        times: tuple[float, float] = (0.0, 1.0),
    ) -> None:
        super().__init__()
        self.model, self.samples, self.times = model, samples, times
        self.odds = torch.ones(len(samples)) if odds is None else odds
        self.unconditional = tokenize(tokenizer, UNCONDITIONAL)

    def forward(self, generators: Sequence[torch.Generator]) -> Tensor:
        # Samples with as many images have about the same length, so they share a pass.
        groups: dict[int, list[Draw]] = {}
        for draw in map(self._draw, generators):
            groups.setdefault(len(draw.sample.prefix.pieces), []).append(draw)
        return torch.cat([self._losses(group) for group in groups.values()]).mean()

    def _draw(self, generator: torch.Generator) -> Draw:
        sample = self.samples[int(torch.multinomial(self.odds, 1, generator=generator))]
        if torch.rand((), generator=generator) < DROPOUT:
            sample = Sample(self.unconditional, sample.target)
        noise = noise_like(sample.target, generator)
        return Draw(sample, noise, torch.normal(*self.times, (), generator=generator).sigmoid())

    def _losses(self, draws: list[Draw]) -> Tensor:
        device = self.model.pos_embed.device
        parts = ((sample.target, sample.weights, noise, t) for sample, noise, t in draws)
        data, weights, noise, t = (
            upload(torch.stack(part), device) for part in zip(*parts, strict=True)
        )
        prefixes = [draw.sample.prefix for draw in draws]
        cache = self.model.prefill(prefixes, token_count(data), device)
        return flow_loss(self.model(noised(data, noise, t), t, cache), data, noise, weights)
