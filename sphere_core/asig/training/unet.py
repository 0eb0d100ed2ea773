"""Stage 2 (Eq. 8): train a UNet on patches, as a LoRA or in full."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...datasets.manifest import Example
from ...files.tensors import map_tensors
from ...geometry import Icosahedron
from ...geometry.icosahedron import PATCHES
from ...runtime.devices import upload
from ...runtime.progress import Progress
from ...training.checkpoints import read_settings
from ...training.fitting import Encoded, Job, fit, run_id
from ...training.loop import Schedule, TrainingTask, trainable_in_fp32
from ...training.noise import noise_like
from ...training.run import CHECKPOINT, Run
from ..autoencoder import SphereVae
from ..hooks import seam_aware
from ..padding import seam_pad
from ..starter import words_in
from ..unet_files import UnetMetadata, save_unet
from .bases import Base, Text
from .denoising import predict, sample_ddim, sample_picture
from .scenes import cache_scenes

TEXT_DROPOUT = 0.1
LARGE = 20_000_000  # parameters, from which memory matters more than speed
LORA_TARGETS = ["to_q", "to_k", "to_v", "to_out.0", "conv1", "conv2"]
FULL_RATE, LORA_RATE, STARTER_RATE = 3e-5, 1e-4, 2e-3  # the first is the paper's


@dataclass(frozen=True)
class UnetRecipe:
    """Rank 0 trains every weight. A level or rate of 0 is chosen to suit the model."""

    level: int = 0
    turns: int = 1
    steps: int = 1000
    batch_size: int = 4
    learning_rate: float = 0.0
    rank: int = 32
    seed: int = 0

    def __post_init__(self) -> None:
        if self.level == 1:
            raise ValueError("No sphere can be sampled at level 1. Use 2 to 7, or 0.")

    def level_for(self, metadata: UnetMetadata | None, run: Run) -> int:
        """The one asked for, or a resumed run's, or the model's own, or the paper's."""
        return self.level or int(run.inherited().get("level", metadata.level if metadata else 6))


class PaddedNoiseObjective(nn.Module):
    """The mean squared error over all cells, with one timestep for each scene's ten patches.

    A scene is its unscaled latents, or a file that holds them, and its text.
    """

    def __init__(
        self, base: Base, scenes: Sequence[tuple[Tensor | Path, Text]], empty: Text
    ) -> None:
        super().__init__()
        self.unet, self.base, self.scenes, self.empty = base.unet, base, scenes, empty

    def forward(self, generators: Sequence[torch.Generator]) -> Tensor:
        texts, *parts = zip(*map(self._draw, generators), strict=True)
        latents, unpadded, times = map(torch.cat, parts)
        clean, noise = latents * self.base.latent_scale, seam_pad(unpadded)
        alphas_cumprod = upload(self.base.alphas_cumprod[times, None, None, None], clean.device)
        noisy = alphas_cumprod.sqrt() * clean + (1 - alphas_cumprod).sqrt() * noise
        velocity = alphas_cumprod.sqrt() * noise - (1 - alphas_cumprod).sqrt() * clean
        output = predict(self.base, noisy, times, texts)
        return F.mse_loss(output, (velocity if self.base.predicts_v else noise).to(output))

    def _draw(self, generator: torch.Generator) -> tuple[Text, Tensor, Tensor, Tensor]:
        """A scene's text, latents, noise and times."""
        stored, text = self.scenes[int(torch.randint(len(self.scenes), (), generator=generator))]
        dropped = torch.rand((), generator=generator) < TEXT_DROPOUT
        latents = map_tensors(stored)["latents"] if isinstance(stored, Path) else stored
        noise = noise_like(latents, generator)
        time = torch.randint(len(self.base.alphas_cumprod), (), generator=generator)
        return self.empty if dropped else text, latents, noise, time.repeat(PATCHES)


def encode_captions(
    examples: Sequence[Example], encode: Callable[[str], Encoded], progress: Progress
) -> dict[str, Encoded]:
    """The `texts` of `train_unet`: each caption once, and the empty one."""
    captions = [*{"", *(example.caption for example in examples)}]
    return {caption: encode(caption) for caption in progress(captions)}


def train_unet(
    examples: Sequence[Example],
    texts: Mapping[str, Text],
    base: Base,
    vae: SphereVae,
    recipe: UnetRecipe,
    run: Run,
) -> None:
    """Train, save, and return once the file has loaded back."""
    unet, level, rank = base.unet, recipe.level_for(base.metadata, run), recipe.rank
    copies = [example for example in examples for _ in range(recipe.turns)]
    captions, large = [example.caption for example in copies], unet.num_parameters() > LARGE
    own_cells = _uses_own_cells(base.metadata, run)

    def prepare(files: list[Path], training_set: list[int], validation_set: list[int]) -> Job:
        torch.manual_seed(recipe.seed)
        weights = make_trainable(unet, rank, large, run.dtype)
        hooks.enter_context(seam_aware(unet, own_cells))  # also in the backward pass
        usual = (LORA_RATE if large else STARTER_RATE) if rank else FULL_RATE
        steps, size, side = recipe.steps, recipe.batch_size, Icosahedron.at_level(level).size
        text = texts[captions[(validation_set or training_set)[0]]]

        def objective(chosen: list[int]) -> PaddedNoiseObjective:
            scenes = [(files[index], texts[captions[index]]) for index in chosen]
            return PaddedNoiseObjective(base, scenes, texts[""])

        return TrainingTask(
            objective(training_set),
            [torch.optim.AdamW(weights, recipe.learning_rate or usual, weight_decay=0.01)],
            Schedule(steps, size, 1 if large else size, steps // 25, 0.5, recipe.seed),
            run_id(recipe, base.family, [file.name for file in files], captions),
            base.family,
            objective(validation_set) if validation_set else None,
            partial(sample_picture, partial(sample_ddim, base, text, texts[""], side), vae, run),
            {"level": level, "own_cells": own_cells},
        ), save

    def save() -> None:
        known = base.metadata.words if base.metadata else ()
        words = words_in(*known, *captions) if known else ()
        trained = _lora_weights(unet, rank) if rank else unet.state_dict()
        metadata = UnetMetadata(base.family, level, bool(rank), words, own_cells)
        save_unet(run.output, trained, metadata)

    def encode(paths: Iterable[Path]) -> list[Path]:
        return cache_scenes(paths, vae, level, recipe.turns, False, run.work)

    paths, scenes = [each.path for each in examples], [each.scene for each in copies]
    with ExitStack() as hooks:
        fit(run, paths, encode, range(len(copies)), scenes, prepare)


def _uses_own_cells(metadata: UnetMetadata | None, run: Run) -> bool:
    """Weights go on in the way that they began. A stock model begins with the cheaper one."""
    for state in (run.work / CHECKPOINT, *[run.resumed_state()] * bool(run.resume)):
        if state.exists():
            return bool(read_settings(state).get("own_cells"))
    return metadata.own_cells if metadata else True


def make_trainable(unet: Any, rank: int, large: bool, dtype: torch.dtype) -> list[Tensor]:
    """The weights to train, in fp32. A large model's frozen ones are kept in `dtype`."""
    from peft import LoraConfig, inject_adapter_in_model

    unet.to(dtype if large and rank else torch.float32).requires_grad_()
    if rank:
        config = LoraConfig(r=rank, lora_alpha=rank, target_modules=LORA_TARGETS)
        inject_adapter_in_model(config, unet)
    if large:
        unet.enable_gradient_checkpointing()
    return trainable_in_fp32(unet.train())


def _lora_weights(unet: Any, rank: int) -> dict[str, Tensor]:
    """Under the names that both ComfyUI's Load LoRA and diffusers read."""
    weights = {}
    for name, layer in unet.named_modules():
        if hasattr(layer, "lora_A"):
            key = f"lora_unet_{name.replace('.', '_')}"
            weights[f"{key}.lora_down.weight"] = layer.lora_A["default"].weight
            weights[f"{key}.lora_up.weight"] = layer.lora_B["default"].weight
            weights[f"{key}.alpha"] = torch.tensor(float(rank))
    return weights
