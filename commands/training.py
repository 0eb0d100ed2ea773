"""`omnipano train`. Under `accelerate launch`, the processes share each step's batch."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from ..omni_core.training.presets import PRESETS
from .arguments import Commands, amount, given, natural, positive
from .datasets import name_left_out
from .omni_options import add_model_options, open_base

if TYPE_CHECKING:
    from ..sphere_core.training.run import Run

SHARED = ("steps", "batch_size", "learning_rate", "seed")


def add_commands(commands: Commands) -> None:
    models = commands.add_parser("train", help="train a model").add_subparsers(required=True)
    parser = models.add_parser("omni", help="train an Omni² LoRA")
    parser.set_defaults(run=train_omni)
    _add_run_options(parser, "a peft folder, or a .safetensors file")
    add_model_options(parser)
    add = parser.add_argument
    add("--preset", choices=PRESETS, default="short", help="other options override it")
    add("--rank", type=positive, help="(default: 16)")
    add("--view-size", type=positive, help="pixels (default: the model's, else 256)")
    add("--fov", type=amount, help="of each view, in degrees (default: the model's, else 110)")

    parser = models.add_parser("asig", help="train a UNet on ASIG's patches")
    parser.set_defaults(run=train_asig)
    _add_patch_options(parser)
    add = parser.add_argument
    add("--model", help="SDXL or SD 1.5: a hub name or diffusers folder (default: the starter)")
    add("--rank", type=natural, help="of the LoRA; 0 trains every weight")

    parser = models.add_parser("field", help="train ASIG's neural field")
    parser.set_defaults(run=train_field)
    _add_patch_options(parser)
    add = parser.add_argument
    add("--vae", help="a hub name or diffusers folder (default: the SDXL VAE)")
    add("--perceptual", type=amount, help="the weight of LPIPS beside L1")
    add("--adversarial", type=amount, help="the critic's weight beside L1")
    add("--tune-decoder", action="store_true", help="first teach the decoder the borders")
    add(
        "--adapter-steps", type=natural, help="for that; 0 trains the whole decoder (default: 1000)"
    )
    add("--vgg", help="VGG16 for LPIPS: a hub name or safetensors file")


def _add_run_options(parser: argparse.ArgumentParser, output: str) -> None:
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="a dataset, or panoramas with .txt captions")
    add("-o", "--output", type=Path, required=True, help=output)
    add("--steps", type=positive, help="in all, those of a resumed run included")
    add("--batch-size", type=positive, help="samples a step, over all processes")
    add("--learning-rate", type=amount)
    add("--precision", choices=["auto", "bf16", "fp32"], help="auto is bf16 where it is native")
    add("--held-out", type=amount, help="the share of scenes to score on (default: 0.05)")
    add("--review-every", type=natural, help="steps between samples; 0 is never (default: 250)")
    add("--resume", type=Path, metavar="OUT", help="go on from the run that saved this")


def _add_patch_options(parser: argparse.ArgumentParser) -> None:
    _add_run_options(parser, "a new .safetensors file")
    add = parser.add_argument
    add("--level", type=partial(natural, least=2, most=7), help="of the patches to train on")
    add("--turns", type=positive, help="how many ways each panorama is turned")
    add("--seed", type=natural)


@contextmanager
def _running(args: argparse.Namespace) -> Iterator["Run"]:
    from tqdm import tqdm

    from ..sphere_core.runtime.hub import require_training_libraries
    from ..sphere_core.training.distributed import World
    from ..sphere_core.training.progress import loss_bar
    from ..sphere_core.training.run import Run

    require_training_libraries()
    name_left_out(args.data)
    world, options = (
        World.launched(),
        given(args, "precision", "held_out", "review_every", "resume"),
    )
    with loss_bar() as report:
        progress = partial(tqdm, desc="Preparing", leave=False, disable=not world.is_main_process)
        yield Run(args.output, report, progress, world, **options)
    world.barrier()


def _require_new_weights(output: Path) -> None:
    from ..sphere_core.files.atomic import require_writable

    if output.suffix != ".safetensors":
        raise ValueError(f"ComfyUI wouldn't list {output}. End its name in .safetensors.")
    require_writable(output)


def train_omni(args: argparse.Namespace) -> Path:
    from ..omni_core.training.finetune import check_job, choose_recipe, train_lora
    from ..omni_core.weights.lora import weights_file
    from ..sphere_core.vae.codec import load_codec

    with _running(args) as run:
        base = open_base(args.model)
        settings = given(args, *SHARED, "preset", "rank", "view_size", "fov")
        recipe = choose_recipe(base, run.inherited(), **settings)
        records = check_job(args.data, base, recipe, run)
        train_lora(records, base, recipe, load_codec(args.vae), run)
    return weights_file(run.output)


def train_asig(args: argparse.Namespace) -> Path:
    from ..sphere_core.asig.autoencoder import SphereVae
    from ..sphere_core.asig.training.bases import pipeline_base, starter_base
    from ..sphere_core.asig.training.unet import UnetRecipe, encode_captions, train_unet
    from ..sphere_core.datasets.manifest import captioned_panoramas
    from ..sphere_core.vae.codec import load_vae

    _require_new_weights(args.output)
    recipe = UnetRecipe(**given(args, *SHARED, "level", "turns", "rank"))
    with _running(args) as run:
        examples = captioned_panoramas(args.data)
        base, encode, vae = (
            pipeline_base(args.model) if args.model else (*starter_base(), SphereVae(*load_vae()))
        )
        texts = encode_captions(examples, encode, run.progress)
        train_unet(examples, texts, base, vae, recipe, run)
    return run.output


def train_field(args: argparse.Namespace) -> Path:
    from ..sphere_core.asig.autoencoder import SphereVae
    from ..sphere_core.asig.training import field as field_training
    from ..sphere_core.datasets.manifest import training_panoramas
    from ..sphere_core.vae.codec import SDXL_VAE, load_vae

    _require_new_weights(args.output)
    own = "level", "turns", "perceptual", "adversarial", "tune_decoder", "adapter_steps", "vgg"
    recipe = field_training.FieldRecipe(**given(args, *SHARED, *own))
    with _running(args) as run:
        examples, vae = training_panoramas(args.data), SphereVae(*load_vae(args.vae or SDXL_VAE))
        field_training.train_field(examples, vae, recipe, run)
    return run.output
