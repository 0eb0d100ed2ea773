"""What each command does. Each imports what it needs, so that --help is instant."""

import argparse
import re
import sys
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .omni_core.weights.checkpoint import Checkpoint


def run_convert(args: argparse.Namespace) -> str:
    from .sphere_core.conversion import Conversion
    from .sphere_core.files.converting import convert_file

    (width, height), aim = args.size, (args.yaw, args.pitch, args.roll)
    options = args.fov, args.from_fov, args.level, args.eye, args.filter
    conversion = Conversion(args.source, args.target, width, height, *aim, *options)
    return "\n".join(map(str, convert_file(args.input, args.output, conversion)))


def _open_model(name: str | None) -> "Checkpoint":
    from .omni_core.weights.checkpoint import STARTER, download, open_checkpoint

    path = Path(name) if name else STARTER
    is_hub_name = name and re.fullmatch(r"\w[\w.-]*/[\w.-]+", name) and not path.parent.exists()
    return open_checkpoint(download(path.as_posix()) if is_hub_name else path)


def run_generate(args: argparse.Namespace) -> Path:
    from tqdm import tqdm

    from .omni_core.generation import Request, choose_layout
    from .omni_core.pipeline import check_request, make_panorama
    from .omni_core.sources import read_source
    from .omni_core.weights.loading import describe, load_model
    from .omni_core.weights.lora import open_lora
    from .sphere_core.devices import best_device, fast_dtype
    from .sphere_core.files.atomic import require_writable
    from .sphere_core.files.picture import image_format
    from .sphere_core.files.writing import write_image
    from .sphere_core.vae import load_codec

    output: Path = args.output
    require_writable(output)
    image_format(output)
    if len(args.strength) > len(args.lora):
        raise ValueError("There are more --strength values than LoRAs. Give one for each --lora.")
    request = Request(
        args.prompt, args.negative, args.seed, args.steps, args.guidance, args.image_guidance
    )
    sources = [read_source(path) for path in args.image]
    if sources:
        image_format(output, sources[0].panorama.shape[-1])
    base = _open_model(args.model)
    strengths = zip(args.lora, chain(args.strength, repeat(1.0)), strict=False)
    loras = [open_lora(path, base, strength) for path, strength in strengths if strength]
    card = describe(base, loras)
    layout = choose_layout(card.traits, [], args.allow_untrained)
    check_request(card, request, layout, len(sources))
    if sources and sources[0].mask is not None:
        print(f"Only the transparent part of {args.image[0]} will change.", file=sys.stderr)
    codec, device = load_codec(args.vae), best_device()
    model = load_model(base, loras, dtype=fast_dtype(device))
    model.network.to(device)
    with tqdm(desc="Sampling", total=request.steps) as bar:
        panorama = make_panorama(model, codec, request, layout, sources, lambda *_: bar.update())
    write_image(output, panorama[0])
    return output


def run_train_omni(args: argparse.Namespace) -> Path:
    from tqdm import tqdm

    from .omni_core.finetune import Recipe, check_job, train_lora
    from .sphere_core.geometry import Viewports
    from .sphere_core.training.progress import loss_bar
    from .sphere_core.vae import load_codec

    base = _open_model(args.model)
    usual = base.traits.layout or Viewports()
    layout = Viewports(args.view_size or usual.size, args.fov or usual.fov)
    recipe = Recipe(layout, args.steps, args.batch_size, args.learning_rate, args.rank, args.seed)
    records = check_job(args.data, args.output, base, recipe)
    encode = load_codec(args.vae).encode
    with loss_bar(recipe.steps) as report:
        return train_lora(
            records, args.output, base, recipe, encode, report, lambda all: tqdm(all, "Encoding")
        )


def _job(args: argparse.Namespace) -> tuple[Path, Path, dict[str, Any]]:
    """The data, the output, and the options that were given. The rest keep a recipe's defaults."""
    from .sphere_core.files.atomic import require_writable

    if args.output.suffix != ".safetensors":
        raise ValueError(f"ComfyUI wouldn't list {args.output}. End its name in .safetensors.")
    require_writable(args.output)
    options = {k: v for k, v in vars(args).items() if k not in ("run", "data", "output")}
    return args.data, args.output, options


def run_train_asig(args: argparse.Namespace) -> Path:
    from tqdm import tqdm

    from .omni_core.any2omni.dataset import captioned_panoramas
    from .sphere_core.asig.autoencoder import SphereVae
    from .sphere_core.asig.bases import pipeline_base, starter_base
    from .sphere_core.asig.unet_training import UnetRecipe, train_unet
    from .sphere_core.training.progress import loss_bar
    from .sphere_core.vae import load_vae

    data, output, options = _job(args)
    source, recipe, samples = (
        options.pop("model", None),
        UnetRecipe(**options),
        captioned_panoramas(data),
    )
    base, encode, vae = (
        pipeline_base(source) if source else (*starter_base(), SphereVae(*load_vae()))
    )
    texts = {text: encode(text) for text in tqdm({"", *(text for _, text in samples)}, "Captions")}
    with loss_bar(recipe.steps) as report:
        train_unet(
            samples, texts, output, base, vae, recipe, report, lambda all: tqdm(all, "Encoding")
        )
    return output


def run_train_field(args: argparse.Namespace) -> Path:
    from tqdm import tqdm

    from .omni_core.any2omni.dataset import training_panoramas
    from .sphere_core.asig.autoencoder import SphereVae
    from .sphere_core.asig.field_training import FieldRecipe, train_field
    from .sphere_core.training.progress import loss_bar
    from .sphere_core.vae import SDXL_VAE, load_vae

    data, output, options = _job(args)
    source, recipe, paths = (
        options.pop("vae", SDXL_VAE),
        FieldRecipe(**options),
        training_panoramas(data),
    )
    vae = SphereVae(*load_vae(source))
    with loss_bar(recipe.steps) as report:
        train_field(paths, output, vae, recipe, report, lambda all: tqdm(all, "Encoding"))
    return output


def run_dataset_rooms(args: argparse.Namespace) -> Path:
    from tqdm import trange

    from .omni_core.any2omni.dataset import write_dataset
    from .omni_core.any2omni.room_pairs import room_scene

    output: Path = args.output
    names = (f"room_{args.seed}_{index:05}" for index in trange(args.count, desc="Rooms"))
    write_dataset(output, (room_scene(name, args.width) for name in names))
    return output
