"""The `omnipano` command's arguments and exit status."""

import argparse
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from . import commands
from .sphere_core.kinds import EYES, FILTERS, KINDS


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
        remedy = "Sample in ComfyUI, which can offload the model, or train with smaller pictures."
        print(f"omnipano: the GPU ran out of memory. {remedy}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("omnipano: stopped.", file=sys.stderr)
        return 130
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="omnipano", description="Make and edit 360° panoramas.")
    verbs = parser.add_subparsers(required=True, metavar="COMMAND")

    convert = verbs.add_parser(
        "convert",
        help="change a picture's projection or format",
        epilog=f"KIND: {', '.join(KINDS)}.",
    )
    convert.set_defaults(run=commands.run_convert)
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

    generate = verbs.add_parser("generate", parents=[model], help="make or edit a panorama")
    generate.set_defaults(run=commands.run_generate)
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

    models = verbs.add_parser("train", help="train a model").add_subparsers(required=True)
    omni = models.add_parser("omni", parents=[model], help="train an Omni² LoRA")
    omni.set_defaults(run=commands.run_train_omni)
    add = omni.add_argument
    add("data", metavar="DATA", type=Path, help="a dataset, or panoramas with .txt captions")
    add("-o", "--output", type=Path, required=True, help="a peft folder, or a .safetensors file")
    add("--steps", type=_positive, default=1000)
    add("--batch-size", type=_positive, default=16)
    add("--learning-rate", type=float, default=1e-3)
    add("--rank", type=_positive, default=16)
    add("--view-size", type=_positive, help="pixels (default: the model's, else 256)")
    add("--fov", type=float, help="of each view, in degrees (default: the model's, else 110)")

    job = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    add = job.add_argument
    add("data", metavar="DATA", type=Path, help="a dataset, or a folder of panoramas")
    add("-o", "--output", type=Path, required=True, help="a new .safetensors file")
    add("--steps", type=_positive)
    add("--level", type=_level, help="of the patches to train on")
    add("--turns", type=_positive, help="how many ways each panorama is turned")
    add("--learning-rate", type=float)
    add("--seed", type=_natural)
    quiet: dict[str, Any] = {"parents": [job], "argument_default": argparse.SUPPRESS}
    asig = models.add_parser("asig", help="train a UNet on ASIG's patches", **quiet)
    asig.set_defaults(run=commands.run_train_asig)
    add = asig.add_argument
    add("--model", help="SDXL or SD 1.5: a hub name or diffusers folder (default: the starter)")
    add("--batch-size", type=_positive, help="scenes a step")
    add("--rank", type=_natural, help="of the LoRA; 0 trains every weight")
    field = models.add_parser("field", help="train ASIG's neural field", **quiet)
    field.set_defaults(run=commands.run_train_field)
    add = field.add_argument
    add("--vae", help="a hub name or diffusers folder (default: the SDXL VAE)")
    add("--perceptual", type=float, help="the weight of LPIPS beside L1")
    add("--adversarial", type=float, help="the critic's weight beside L1")
    add("--tune-decoder", action="store_true", help="train a copy of the decoder too")
    add("--vgg", help="VGG16 for LPIPS: a hub name or safetensors file")

    kinds = verbs.add_parser("dataset", help="build a dataset").add_subparsers(required=True)
    rooms = kinds.add_parser("rooms", help="ray-cast rooms, with pairs for all nine tasks")
    rooms.set_defaults(run=commands.run_dataset_rooms)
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


def _level(text: str) -> int:
    return _natural(text, 2, 7)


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
