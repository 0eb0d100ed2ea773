"""Stage 2 on a flow transformer, as a LoRA. The network stays its host's."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ...datasets.manifest import Example
from ...files.tensors import map_tensors
from ...training.fitting import Job, fit, run_id
from ...training.loop import Schedule, TrainingTask
from ...training.run import Run
from ..autoencoder import SphereVae
from ..padding import seam_pad
from ..unet_files import UnetMetadata, save_unet
from .denoising import STEPS, sample_picture
from .scenes import cache_scenes
from .unet import LORA_RATE, TEXT_DROPOUT, UnetRecipe


class FlowModel(NamedTuple):
    """A host's network, ready to be run on patches."""

    denoise: Callable[[Tensor, Tensor, Any], Tensor]  # (noisy, sigma, text) -> clean, padded
    linears: Mapping[str, Any]  # the layers to adapt, by their names in a LoRA file
    sigmas: Tensor  # rising, with the model's own shift
    scale: Callable[[Tensor], Tensor]  # from the VAE's latents to the network's
    unscale: Callable[[Tensor], Tensor]


class Adapter(nn.Module):
    """A LoRA (Hu et al., 2021) as a forward hook, so its layer may be quantised or offloaded."""

    def __init__(self, layer: Any, rank: int) -> None:
        super().__init__()
        self.lora_down = nn.Linear(layer.in_features, rank, bias=False)
        self.lora_up = nn.Linear(rank, layer.out_features, bias=False)
        nn.init.zeros_(self.lora_up.weight)

    def forward(self, _: nn.Module, inputs: tuple[Tensor], output: Tensor) -> Tensor:
        change: Tensor = self.lora_up(self.lora_down(inputs[0]))
        return output + change.to(output.dtype)


class PaddedFlowObjective(nn.Module):
    """The squared error of the velocity, at logit-normal times (Esser et al., 2024)."""

    def __init__(
        self, model: FlowModel, adapters: nn.Module, scenes: Sequence[tuple[Path, Any]], empty: Any
    ) -> None:
        super().__init__()
        self.model, self.adapters, self.scenes, self.empty = model, adapters, scenes, empty

    def forward(self, generators: Sequence[torch.Generator]) -> Tensor:
        return torch.stack([self._loss(generator) for generator in generators]).mean()

    def _loss(self, generator: torch.Generator) -> Tensor:
        sigmas = self.model.sigmas
        file, text = self.scenes[int(torch.randint(len(self.scenes), (), generator=generator))]
        dropped = torch.rand((), generator=generator) < TEXT_DROPOUT
        clean = self.model.scale(map_tensors(file)["latents"].to(sigmas.device))
        noise = seam_pad(torch.randn(clean.shape, generator=generator)).to(clean)
        sigma = sigmas[int(torch.randn((), generator=generator).sigmoid() * (len(sigmas) - 1))]
        noisy = clean.lerp(noise, sigma)
        denoised = self.model.denoise(noisy, sigma, self.empty if dropped else text)
        return F.mse_loss((noisy - denoised) / sigma, noise - clean)


def sample_euler(model: FlowModel, text: Any, shape: torch.Size) -> Tensor:
    """One scene's unscaled latents, with no guidance."""
    steps = torch.linspace(len(model.sigmas) - 1, 0, STEPS + 1).long().tolist()
    noise = torch.randn(shape, generator=torch.Generator().manual_seed(0))
    x = seam_pad(noise).to(model.sigmas.device)
    for sigma, next_sigma in pairwise(model.sigmas[step] for step in steps):
        x = model.denoise(x, sigma, text).lerp(x, next_sigma / sigma)
    return model.unscale(x)


def train_flow(
    examples: Sequence[Example],
    texts: Mapping[str, Any],
    load: Callable[[ExitStack, torch.Size], FlowModel],
    metadata: UnetMetadata,
    vae: SphereVae,
    recipe: UnetRecipe,
    run: Run,
) -> None:
    """Train and save. `load` readies the model for latents of a shape, once they are encoded."""
    copies = [example for example in examples for _ in range(recipe.turns)]
    captions = [example.caption for example in copies]

    def prepare(files: list[Path], training_set: list[int], validation_set: list[int]) -> Job:
        shape = map_tensors(files[0])["latents"].shape
        model = load(hooks, shape)
        torch.manual_seed(recipe.seed)
        adapters = {name: Adapter(layer, recipe.rank) for name, layer in model.linears.items()}
        for name, adapter in adapters.items():
            hooks.enter_context(model.linears[name].register_forward_hook(adapter))
        trained = nn.ModuleDict(adapters)
        text, steps = texts[captions[(validation_set or training_set)[0]]], recipe.steps
        rate = recipe.learning_rate or LORA_RATE

        def objective(chosen: list[int]) -> PaddedFlowObjective:
            scenes = [(files[index], texts[captions[index]]) for index in chosen]
            return PaddedFlowObjective(model, trained, scenes, texts[""])

        def save() -> None:
            alphas = {f"{name}.alpha": torch.tensor(float(recipe.rank)) for name in adapters}
            save_unet(run.output, trained.state_dict() | alphas, metadata)

        return TrainingTask(
            objective(training_set),
            [torch.optim.AdamW(trained.parameters(), rate, weight_decay=0.01)],
            Schedule(steps, recipe.batch_size, 1, steps // 25, 0.5, recipe.seed),
            run_id(recipe, metadata.family, [file.name for file in files], captions),
            metadata.family,
            objective(validation_set) if validation_set else None,
            partial(sample_picture, partial(sample_euler, model, text, shape), vae, run),
            {"level": metadata.level},
        ), save

    def encode(paths: Iterable[Path]) -> list[Path]:
        return cache_scenes(paths, vae, metadata.level, recipe.turns, False, run.work)

    paths, scenes = [each.path for each in examples], [each.scene for each in copies]
    with ExitStack() as hooks:
        fit(run, paths, encode, range(len(copies)), scenes, prepare)
