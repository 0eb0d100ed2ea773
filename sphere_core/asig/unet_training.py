"""Stage 2 (Eq. 8): train a UNet on patches, as a LoRA or in full."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from ..devices import best_device, fast_dtype
from ..files.tensors import map_tensors
from ..geometry.icosahedron import PATCHES
from ..training.loop import Schedule, train, work_folder
from ..vae import STRIDE
from .autoencoder import SphereVae
from .bases import Base, Text
from .hooks import seam_aware
from .padding import seam_pad
from .scenes import cache_scenes
from .starter import words_in
from .unet_files import Card, read_card, save_unet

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

    def level_for(self, card: Card | None) -> int:
        """The one asked for, or the model's own, or the paper's."""
        return self.level or (card.level if card else 6)


def size_conditioning(latent_size: int) -> list[int]:
    """SDXL's original size, crop and target size: each patch is a whole picture."""
    side = STRIDE * latent_size
    return [side, side, 0, 0, side, side]


class PaddedNoiseObjective(nn.Module):
    """The mean squared error over all cells, with one timestep for each scene's ten patches."""

    def __init__(
        self, base: Base, scenes: Sequence[tuple[Path, Text]], empty: Text, at_once: int
    ) -> None:
        super().__init__()
        self.unet, self.base, self.scenes, self.empty = base.unet, base, scenes, empty
        self.at_once = at_once

    def forward(self, generator: torch.Generator) -> Tensor:
        base, device, count = self.base, self.unet.device, self.at_once
        picks = torch.randint(len(self.scenes), (count,), generator=generator).tolist()
        files, texts = zip(*(self.scenes[pick] for pick in picks), strict=True)
        dropped = torch.rand(count, generator=generator) < TEXT_DROPOUT
        given = [self.empty if drop else text for text, drop in zip(texts, dropped, strict=True)]
        clean = torch.cat([map_tensors(file)["latents"] for file in files]) * base.latent_scale
        noise = seam_pad(torch.randn(clean.shape, generator=generator))
        times = torch.randint(len(base.signal), (count,), generator=generator)
        times = times.repeat_interleave(PATCHES)
        signal = base.signal[times, None, None, None]
        noisy = signal.sqrt() * clean + (1 - signal).sqrt() * noise
        target = signal.sqrt() * noise - (1 - signal).sqrt() * clean if base.predicts_v else noise

        def by_patch(parts: Iterable[Tensor]) -> Tensor:
            return torch.cat([part.expand(PATCHES, *part.shape[1:]) for part in parts]).to(device)

        added = {}
        if self.unet.config.addition_embed_type:
            sizes = torch.tensor(size_conditioning(clean.shape[-1]), device=device)
            pooled = by_patch(text.pooled for text in given if text.pooled is not None)
            added = {"text_embeds": pooled.float(), "time_ids": sizes.expand(len(clean), -1)}
        context = by_patch(text.context for text in given).float()
        output = self.unet(noisy.to(device), times.to(device), context, added_cond_kwargs=added)
        return F.mse_loss(output.sample.float(), target.to(device))


def train_unet(
    samples: Sequence[tuple[Path, str]],
    texts: Mapping[str, Text],
    output: Path,
    base: Base,
    vae: SphereVae,
    recipe: UnetRecipe,
    report: Callable[[int, float], None],
    watch: Callable[[Sequence[Path]], Iterable[Path]] = iter,
) -> Card:
    """Train on (panorama, caption) pairs and save. `texts` encodes each caption, and "" too.

    Until the file has loaded back, a folder beside `output` holds the latents and a checkpoint.
    """
    work, unet = work_folder(output), base.unet
    level = recipe.level_for(base.card)
    files = cache_scenes(
        watch([path for path, _ in samples]), vae, level, recipe.turns, False, work
    )
    captions = [caption for _, caption in samples for _ in range(recipe.turns)]
    scenes = [(file, texts[caption]) for file, caption in zip(files, captions, strict=True)]

    large = unet.num_parameters() > LARGE
    torch.manual_seed(recipe.seed)
    weights = _make_trainable(unet, recipe.rank, large)
    at_once = 1 if large else recipe.batch_size
    usual = (LORA_RATE if large else STARTER_RATE) if recipe.rank else FULL_RATE
    fixed = (
        replace(recipe, steps=0, learning_rate=0),
        base.family,
        [f.name for f in files],
        captions,
    )
    with seam_aware(unet):  # also while the backward pass recomputes
        train(
            PaddedNoiseObjective(base, scenes, texts[""], at_once),
            [torch.optim.AdamW(weights, recipe.learning_rate or usual, weight_decay=0.01)],
            Schedule(
                recipe.steps, recipe.batch_size // at_once, recipe.steps // 25, 0.5, recipe.seed
            ),
            work / "checkpoint.pt",
            hashlib.sha256(repr(fixed).encode()).hexdigest(),
            report,
        )

    words = words_in(*base.card.words, *captions) if base.card and base.card.words else ()
    trained = _lora_weights(unet, recipe.rank) if recipe.rank else unet.state_dict()
    save_unet(output, trained, Card(base.family, level, bool(recipe.rank), words))
    if map_tensors(output).keys() != trained.keys():
        raise OSError(f"{output} didn't load back whole. Check the disk, and run again to resume.")
    shutil.rmtree(work)
    return read_card(output)


def _make_trainable(unet: Any, rank: int, large: bool) -> list[Tensor]:
    """The weights to train, in fp32."""
    from peft import LoraConfig, inject_adapter_in_model

    unet.to(fast_dtype(best_device()) if large and rank else torch.float32).requires_grad_()
    if rank:
        config = LoraConfig(r=rank, lora_alpha=rank, target_modules=LORA_TARGETS)
        inject_adapter_in_model(config, unet)
    if large:
        unet.enable_gradient_checkpointing()
    weights = [weight for weight in unet.train().parameters() if weight.requires_grad]
    for weight in weights:
        weight.data = weight.data.float()
    return weights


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
