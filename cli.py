"""The `omnipano` command. Each command imports what it needs, so that --help is instant."""

import argparse
import re
import sys
from collections.abc import Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from .sphere_core.kinds import EYES, FILTERS, KINDS

if TYPE_CHECKING:
    from .omni_core.weights.checkpoint import Checkpoint


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, print the path that it wrote, and return the exit status."""
    args = _parser().parse_args(argv)
    try:
        print(args.run(args))
    except (OSError, ValueError, FloatingPointError) as error:
        print(f"omnipano: {error}", file=sys.stderr)
        return 1
    except RuntimeError as error:
        if "out of memory" not in str(error):
            raise
        remedy = (
            "Sample in ComfyUI, which can offload the model, or train with a smaller --view-size."
        )
        print(f"omnipano: the GPU ran out of memory. {remedy}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("omnipano: stopped.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="omnipano", description="Make and edit 360° panoramas.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    convert = commands.add_parser(
        "convert",
        help="change a picture's projection or format",
        epilog=f"KIND: {', '.join(KINDS)}.",
    )
    convert.set_defaults(run=_convert)
    add = convert.add_argument
    add("input", metavar="IN", type=Path, help="a picture, or any one face of a cube")
    add("output", metavar="OUT", type=Path, help="a new .png, .jpg, .webp, .tif, .exr or .hdr file")
    for flag, name in (("--from", "source"), ("--to", "target")):
        add(
            flag,
            dest=name,
            choices=KINDS,
            default="equirect",
            metavar="KIND",
            help="(default: equirect)",
        )
    add("--size", type=_size, default=(0, 0), metavar="WxH", help="(default: the source's density)")
    add("--yaw", type=_degrees, default=0, help="degrees to the right")
    add("--pitch", type=_degrees, default=0, help="degrees up")
    add("--roll", type=_degrees, default=0, help="degrees clockwise")
    add("--fov", type=_degrees, default=0, help="degrees across the result, or else the source")
    add("--from-fov", type=_degrees, default=0, help="of the source, when both have one")
    add("--level", action="store_true", help="the angles are the source's tilt: undo it")
    add("--eye", choices=EYES, default="mono", help="the half of a stereo pair to read")
    add("--filter", choices=FILTERS, default="smooth")

    model = argparse.ArgumentParser(add_help=False)
    add = model.add_argument
    add("--model", help="an OmniGen folder, a model file or a hub name (default: the starter)")
    add("--vae", default="stabilityai/sdxl-vae", help="the SDXL VAE's hub name or diffusers folder")
    add("--seed", type=_natural, default=0)

    generate = commands.add_parser("generate", parents=[model], help="make or edit a panorama")
    generate.set_defaults(run=_generate)
    add = generate.add_argument
    add("prompt", metavar="PROMPT", help="a caption, or with --image an instruction")
    add("-o", "--output", type=Path, required=True, help="a new .png, .jpg, .webp or .tif file")
    add("--image", type=Path, action="append", default=[], help="an input panorama; up to three")
    add("--lora", type=Path, action="append", default=[], help="a LoRA file or folder; repeatable")
    add("--strength", type=float, action="append", default=[], help="of each --lora (default: 1)")
    add("--negative", default="", help="what to steer away from (default: the model's own)")
    add("--steps", type=_positive, default=50)
    add("--guidance", type=float, default=0, help="of the text (default: the model's own)")
    add("--image-guidance", type=float, default=0, help="of the images (default: the model's own)")
    add("--allow-untrained", action="store_true", help="sample six views from stock OmniGen")

    models = commands.add_parser("train", help="train a model").add_subparsers(required=True)
    omni = models.add_parser("omni", parents=[model], help="train an Omni² LoRA")
    omni.set_defaults(run=_train_omni)
    add = omni.add_argument
    add("data", metavar="DATA", type=Path, help="a dataset, or panoramas with .txt captions")
    add("-o", "--output", type=Path, required=True, help="a peft folder, or a .safetensors file")
    add("--steps", type=_positive, default=1000)
    add("--batch-size", type=_positive, default=16)
    add("--learning-rate", type=float, default=1e-3)
    add("--rank", type=_positive, default=16)
    add("--view-size", type=_positive, help="pixels (default: the model's, else 256)")
    add("--fov", type=float, help="of each view, in degrees (default: the model's, else 110)")

    kinds = commands.add_parser("dataset", help="build a dataset").add_subparsers(required=True)
    rooms = kinds.add_parser("rooms", help="ray-cast rooms, with pairs for all nine tasks")
    rooms.set_defaults(run=_dataset_rooms)
    add = rooms.add_argument
    add("-o", "--output", type=Path, default=Path("rooms"), help="a new folder (default: rooms)")
    add("--count", type=_positive, default=100, help="how many rooms (default: 100)")
    add("--width", type=_room_width, default=1024, help="of each panorama (default: 1024)")
    add("--seed", type=_natural, default=0)
    return parser


def _natural(text: str, least: int = 0, most: int = 2**64 - 1) -> int:
    if not text.isdecimal() or not least <= int(text) <= most:
        raise argparse.ArgumentTypeError(f"use a whole number from {least} to {most}, not {text}")
    return int(text)


def _positive(text: str) -> int:
    return _natural(text, 1, 10**7)


def _room_width(text: str) -> int:
    return _natural(text, 64, 8192)


def _size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"([1-9]\d*)[xX]([1-9]\d*)", text)):
        raise argparse.ArgumentTypeError(f"write a size like 4096x2048, not {text}")
    return int(match[1]), int(match[2])


def _degrees(text: str) -> float:
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)", text):
        raise argparse.ArgumentTypeError(f"write degrees like -22.5, not {text}")
    return float(text)


def _convert(args: argparse.Namespace) -> str:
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


def _generate(args: argparse.Namespace) -> Path:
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


def _train_omni(args: argparse.Namespace) -> Path:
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


def _dataset_rooms(args: argparse.Namespace) -> Path:
    from tqdm import trange

    from .omni_core.any2omni.dataset import write_dataset
    from .omni_core.any2omni.room_pairs import room_scene

    output: Path = args.output
    names = (f"room_{args.seed}_{index:05}" for index in trange(args.count, desc="Rooms"))
    write_dataset(output, (room_scene(name, args.width) for name in names))
    return output
