"""Train an Omni² LoRA on a dataset folder."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..sphere_core.files.atomic import require_writable
from ..sphere_core.files.images import read_whole
from ..sphere_core.geometry import Viewports
from ..sphere_core.training.loop import Lesson, Schedule, finish, train, trainable_in_fp32
from ..sphere_core.training.run import Run
from ..sphere_core.vae import SCALE, Codec
from .any2omni.dataset import Record, pictures_of, read_dataset, scenes_of
from .generation import Request, generate, plan, require_fits_grid
from .latents import encode_files
from .model.transformer import OmniTransformer
from .objective import FlowObjective, sample_of
from .presets import PRESETS
from .prompts import tokenize, words_of
from .sources import read_source
from .views import Views, latent_shape, map_views, stitch
from .weights.checkpoint import Checkpoint
from .weights.loading import Omni, load_model
from .weights.lora import CONFIG_FILE, WEIGHTS_FILE, open_lora, save_lora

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
    usual = base.traits.layout or Viewports()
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
    for path in run.watch(pictures_of(records)):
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

    with run.exclusive():
        cache = run.work / "latents"
        encode = partial(encode_files, layout=recipe.layout, encode=codec.encode, cache=cache)
        latents = run.cached(encode, pictures_of(records))
        taught, unseen = run.split(records, scenes_of(records))

        large = base.config.hidden_size >= LARGE_WIDTH
        model = load_model(base, dtype=run.dtype if large else torch.float32)
        model.network.recompute = large
        torch.manual_seed(recipe.seed)
        settings, weights = add_lora(model.network, recipe.rank)

        def objective(chosen: Sequence[Record]) -> FlowObjective:
            samples = [sample_of(record, latents, base.tokenizer) for record in chosen]
            return FlowObjective(model.network, base.tokenizer, samples)

        at_once = 1 if large else recipe.batch_size
        lesson = Lesson(
            objective(taught),
            [torch.optim.AdamW(weights, recipe.learning_rate, weight_decay=0.0)],
            Schedule(recipe.steps, recipe.batch_size, at_once, seed=recipe.seed),
            _run_id(records, latents, base, recipe),
            base.family,
            objective(unseen) if unseen else None,
            partial(_sample, model, codec, (unseen or taught)[0], latents, recipe.layout),
            {"view_size": recipe.layout.size, "fov": recipe.layout.fov, "rank": recipe.rank},
        )
        train(lesson, run)
        if run.team.leads:
            words = (
                words_of(*(record.instruction for record in records)) if base.traits.words else ()
            )
            factors = get_peft_model_state_dict(model.network, save_embedding_layers=False)
            open_lora(
                save_lora(run.output, factors, settings, base.family, recipe.layout, words), base
            )
            finish(run)


def _sample(
    model: Omni, codec: Codec, record: Record, latents: dict[Path, Tensor], layout: Viewports
) -> Tensor:
    """The same record from the same noise each time, so that samples show progress."""
    card = replace(model, traits=replace(model.traits, words=None))
    request = Request(record.instruction.strip() or ".", steps=SAMPLE_STEPS)
    checked = plan(card, request, [latents[p] for p in record.input_images], latent_shape(layout))
    views = generate(model.network, checked, model.network.pos_embed.device)
    return stitch(Views(map_views(codec.decode, views / SCALE), layout))[0]


def _run_id(
    records: Sequence[Record], latents: dict[Path, Tensor], base: Checkpoint, recipe: Recipe
) -> str:
    """What a resumed run must share with its start: all but its length and its rate."""
    fixed = replace(recipe, steps=0, learning_rate=0)
    texts = [(record.task, record.instruction) for record in records]
    digest = hashlib.sha256(repr((base.family, fixed, texts)).encode())
    for encoded in latents.values():
        digest.update(encoded.numpy().tobytes())
    return digest.hexdigest()
