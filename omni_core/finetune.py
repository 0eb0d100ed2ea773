"""Train an Omni² LoRA on a dataset folder."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from torch import Tensor

from ..sphere_core.devices import best_device, fast_dtype
from ..sphere_core.files.atomic import require_writable
from ..sphere_core.files.images import read_whole
from ..sphere_core.geometry import Viewports
from ..sphere_core.training.loop import Schedule, train, work_folder
from .any2omni.dataset import Record, pictures_of, read_dataset
from .generation import require_fits_grid
from .latents import encode_files
from .objective import FlowObjective, sample_of
from .prompts import tokenize, words_of
from .sources import read_source
from .views import latent_shape
from .weights.checkpoint import Checkpoint
from .weights.loading import load_model
from .weights.lora import CONFIG_FILE, WEIGHTS_FILE, open_lora, save_lora

LARGE_WIDTH = 1024  # from this hidden size on, memory matters more than speed


@dataclass(frozen=True)
class Recipe:
    """The paper's settings (§5.1.1), but for a shorter run."""

    layout: Viewports
    steps: int = 1000
    batch_size: int = 16
    learning_rate: float = 1e-3
    rank: int = 16
    seed: int = 0


def check_job(data: Path, output: Path, base: Checkpoint, recipe: Recipe) -> list[Record]:
    """Find every fault that would stop `train_lora` later, and return the records."""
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
    for path in pictures_of(records):
        (read_whole if path in targets else read_source)(path)
    return records


def train_lora(
    records: Sequence[Record],
    output: Path,
    base: Checkpoint,
    recipe: Recipe,
    encode: Callable[[Tensor], Tensor],
    report: Callable[[int, float], None],
    watch: Callable[[list[Path]], Iterable[Path]] = iter,
) -> Path:
    """Train, save, and return the file once it has loaded back. `watch` wraps the encoding.

    Latents and a checkpoint wait in a folder beside `output` until then, so a run can resume.
    """
    from peft import LoraConfig, get_peft_model_state_dict, inject_adapter_in_model

    work = work_folder(output)
    latents = encode_files(watch(pictures_of(records)), recipe.layout, encode, work / "latents")
    samples = [sample_of(record, latents, base.tokenizer) for record in records]

    large = base.config.hidden_size >= LARGE_WIDTH
    network = load_model(base, dtype=fast_dtype(best_device()) if large else torch.float32).network
    network.recompute = large
    settings = {
        "peft_type": "LORA",
        "r": recipe.rank,
        "lora_alpha": recipe.rank,
        "target_modules": ["qkv_proj", "o_proj"],
    }
    torch.manual_seed(recipe.seed)
    inject_adapter_in_model(LoraConfig(**settings, init_lora_weights="gaussian"), network)
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    for weight in weights:
        weight.data = weight.data.float()

    at_once = 1 if large else recipe.batch_size
    train(
        FlowObjective(network, base.tokenizer, samples, at_once),
        [torch.optim.AdamW(weights, recipe.learning_rate, weight_decay=0.0)],
        Schedule(recipe.steps, recipe.batch_size // at_once, seed=recipe.seed),
        work / "checkpoint.pt",
        _run_id(records, latents, base, recipe),
        report,
    )

    words = words_of(*(record.instruction for record in records)) if base.traits.words else ()
    factors = get_peft_model_state_dict(network, save_embedding_layers=False)
    file = save_lora(output, factors, settings, base.family, recipe.layout, words)
    open_lora(file, base)
    shutil.rmtree(work)
    return file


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
