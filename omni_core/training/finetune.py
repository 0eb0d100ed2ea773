"""Train an Omni² LoRA on a dataset folder."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ...sphere_core.datasets.manifest import (
    Record,
    depth_encoding_of,
    maps_to_encode,
    pictures_of,
    read_dataset,
    scenes_of,
)
from ...sphere_core.files.atomic import require_writable
from ...sphere_core.files.whole_spheres import read_whole
from ...sphere_core.geometry import Viewports
from ...sphere_core.training.fitting import Job, fit, run_id
from ...sphere_core.training.loop import Schedule, TrainingTask, trainable_in_fp32
from ...sphere_core.training.run import Run
from ...sphere_core.vae.codec import SCALE, Codec
from ..generation import Request, generate, plan, require_fits_grid
from ..model.transformer import OmniTransformer
from ..prompts import tokenize, words_of
from ..sources import read_source
from ..views import Views, latent_shape, map_views, stitch
from ..weights.checkpoint import Checkpoint
from ..weights.loading import Omni, load_model
from ..weights.lora import CONFIG_FILE, WEIGHTS_FILE, open_lora, save_lora
from .latents import encode_files
from .objective import FlowObjective, sample_of
from .presets import PRESETS

LARGE_WIDTH = 1024  # from this hidden size on, memory matters more than speed
SAMPLE_STEPS = 20


@dataclass(frozen=True)
class Recipe:
    """The paper's settings (§5.1.1), but for a shorter run."""

    layout: Viewports
    steps: int = 1000
    batch_size: int = 16
    learning_rate: float = 1e-3
    rank: int = 16
    seed: int = 0


def choose_recipe(
    base: Checkpoint, inherited: Mapping[str, Any], preset: str = "short", **settings: Any
) -> Recipe:
    """A preset, on the base's own layout or else the paper's.

    What is `inherited` from a resumed run overrides those, and so does each setting but 0.
    """
    usual = base.metadata.layout or Viewports()
    chosen = {**PRESETS[preset], **inherited, **{k: v for k, v in settings.items() if v}}
    layout = Viewports(chosen.pop("view_size", usual.size), float(chosen.pop("fov", usual.fov)))
    return Recipe(layout, **chosen)


def check_job(data: Path, base: Checkpoint, recipe: Recipe, run: Run) -> list[Record]:
    """Find every fault that would stop `train_lora` later, and return the records."""
    output = run.output
    is_folder = output.is_dir() and output.suffix != ".safetensors"
    for path in (output / WEIGHTS_FILE, output / CONFIG_FILE) if is_folder else (output,):
        require_writable(path)
    require_fits_grid(latent_shape(recipe.layout), base.config.grid_size)
    records = read_dataset(data)
    for record in records:
        try:
            tokenize(
                base.tokenizer, record.instruction, [torch.empty(0)] * len(record.input_images)
            )
        except ValueError as error:
            raise ValueError(f"The text for {record.output_image}: {error}") from error
    targets = {record.output_image for record in records}
    for path in run.progress(pictures_of(records)):
        (read_whole if path in targets else read_source)(path)
    return records


def add_lora(network: OmniTransformer, rank: int) -> tuple[dict[str, Any], list[Tensor]]:
    """Make a new LoRA the only part that trains. Returns its peft settings and its weights."""
    from peft import LoraConfig, inject_adapter_in_model

    targets = ["qkv_proj", "o_proj"]
    settings = {"peft_type": "LORA", "r": rank, "lora_alpha": rank, "target_modules": targets}
    inject_adapter_in_model(LoraConfig(**settings, init_lora_weights="gaussian"), network)
    return settings, trainable_in_fp32(network)


def train_lora(
    records: Sequence[Record], base: Checkpoint, recipe: Recipe, codec: Codec, run: Run
) -> None:
    """Train on all tasks mixed, save, and return once the file has loaded back."""
    from peft import get_peft_model_state_dict

    layout, size = recipe.layout, recipe.batch_size
    texts = [(record.task, record.instruction) for record in records]

    def prepare(
        latents: dict[Path, Tensor], training_set: list[Record], validation_set: list[Record]
    ) -> Job:
        large = base.config.hidden_size >= LARGE_WIDTH
        model = load_model(base, dtype=run.dtype if large else torch.float32)
        model.network.recompute = large
        torch.manual_seed(recipe.seed)
        settings, weights = add_lora(model.network, recipe.rank)

        def objective(chosen: Sequence[Record]) -> FlowObjective:
            samples = [sample_of(record, latents, base.tokenizer) for record in chosen]
            return FlowObjective(model.network, base.tokenizer, samples)

        def save() -> None:
            words = words_of(*(text for _, text in texts)) if base.metadata.words else ()
            factors = get_peft_model_state_dict(model.network, save_embedding_layers=False)
            taught = layout, words, depth_encoding_of(records)
            open_lora(save_lora(run.output, factors, settings, base.family, *taught), base)

        return TrainingTask(
            objective(training_set),
            [torch.optim.AdamW(weights, recipe.learning_rate, weight_decay=0.0)],
            Schedule(recipe.steps, size, 1 if large else size, seed=recipe.seed),
            run_id(base.family, recipe, texts, tensors=latents.values()),
            base.family,
            objective(validation_set) if validation_set else None,
            partial(_sample, model, codec, (validation_set or training_set)[0], latents, layout),
            {"view_size": layout.size, "fov": layout.fov, "rank": recipe.rank},
        ), save

    encode = partial(
        encode_files,
        layout=layout,
        encode=codec.encode,
        cache=run.work / "latents",
        depth_maps=maps_to_encode(records),
    )
    fit(run, pictures_of(records), encode, records, scenes_of(records), prepare)


def _sample(
    model: Omni, codec: Codec, record: Record, latents: dict[Path, Tensor], layout: Viewports
) -> Tensor:
    """Draw a record from fixed noise, so that samples show progress."""
    spec = replace(model, metadata=replace(model.metadata, words=None))
    request = Request(record.instruction.strip() or ".", steps=SAMPLE_STEPS)
    checked = plan(spec, request, [latents[p] for p in record.input_images], latent_shape(layout))
    views = generate(model.network, checked, model.network.pos_embed.device)
    return stitch(Views(map_views(codec.decode, views / SCALE), layout))[0]
