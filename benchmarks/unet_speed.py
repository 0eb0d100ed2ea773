"""What ASIG's padding and Wrap Model add to a UNet, and what the steps around it cost."""

import argparse
from contextlib import nullcontext
from dataclasses import replace

import torch
from diffusers import AutoencoderKL, UNet2DConditionModel
from measuring import DEVICE, DTYPE, GB, best_of, peak_growth, randomise

from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.cube import on_cube
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.rendering import Sphere, decode_sphere, render
from omnipano.sphere_core.asig.training.unet import make_trainable
from omnipano.sphere_core.geometry import Perspective
from omnipano.sphere_core.runtime.devices import mixed_precision
from omnipano.sphere_core.seamless.wrap import circular_convolutions
from support.diffusion import full_sdxl

# The side of a patch's latent for the UNet and for the decoder, and of its picture for rendering.
SIZES = {"toy": (4, 2, 32), "mid": (16, 16, 1024), "full": (128, 128, 1024)}


def sdxl_vae():
    """On the meta device."""
    with torch.device("meta"):
        return AutoencoderKL(
            down_block_types=["DownEncoderBlock2D"] * 4,
            up_block_types=["UpDecoderBlock2D"] * 4,
            block_out_channels=(128, 256, 512, 512),
            layers_per_block=2,
        )


def unet_inputs(*shape, device=DEVICE):
    like = {"device": device, "dtype": DTYPE}
    added = {
        "text_embeds": torch.randn(shape[0], 1280, **like),
        "time_ids": torch.ones(shape[0], 6, **like),
    }
    return (torch.randn(shape, **like), 500, torch.randn(shape[0], 77, 2048, **like)), {
        "added_cond_kwargs": added
    }


def sdxl_unet(size):
    unet = full_sdxl()
    if size == "toy":
        with torch.device("meta"):
            unet = UNet2DConditionModel.from_config(unet.config, transformer_layers_per_block=1)
    return randomise(unet)


def overheads(size, unet, rounds):
    side = SIZES[size][0]
    cases = {
        "Seam-aware padding": (lambda: seam_aware(unet), (10, 4, side, side)),
        "The same, on own cells": (lambda: seam_aware(unet, True), (10, 4, side, side)),
        "The cube": (lambda: on_cube(unet), (6, 4, side, side)),
        "Wrap Model": (
            lambda: circular_convolutions([unet]),
            (2, 4, max(side, 32), 2 * max(side, 32)),
        ),
    }
    print("\n| SDXL's UNet | Latents | Stock, s | With it, s | Ratio |")
    for title, (patch, shape) in cases.items():
        args, options = unet_inputs(*shape)

        def run(context, args=args, options=options):
            with context():
                unet(*args, **options)

        stock, ours = best_of(rounds, a=lambda: run(nullcontext), b=lambda p=patch: run(p)).values()
        print(f"| {title} | {shape} | {stock:.2f} | {ours:.2f} | {ours / stock:.3f} |", flush=True)


def decoding(size, field):
    side, vae = SIZES[size][1], randomise(sdxl_vae()).to(memory_format=torch.channels_last)
    latents, whole = torch.randn(10, 4, side, side), SphereVae(vae, DEVICE, DTYPE, None, 10**9)
    print(f"\n| Decoding {8 * side} px patches, with the field | s | GB |")
    for title, codec in (("Patch by patch", replace(whole, patchwise_from=0)), ("At once", whole)):
        taken, peak = peak_growth(lambda codec=codec: decode_sphere(codec, latents, field))
        print(f"| {title} | {taken:.1f} | {peak / GB:.2f} |", flush=True)


def rendering(size, field, rounds):
    print("\n| Patches | View | s |")
    for side in (SIZES[size][2] // 2, SIZES[size][2]):
        sphere = Sphere(
            *(torch.rand(10, side, side, n, device=DEVICE).movedim(-1, 1) for n in (3, 16))
        )
        for zoom in (1, 3.16):  # ten times the pixels
            width = round(SIZES[size][2] * zoom)
            camera = Perspective(width, width * 3 // 4, 50, yaw=20, pitch=10)
            (taken,) = best_of(
                rounds, a=lambda s=sphere, c=camera: next(render(s, field, [c]))
            ).values()
            print(f"| {side} px | {camera.width}x{camera.height} | {taken:.2f} |", flush=True)


@torch.enable_grad()
def training_step(size, unet):
    args, options = unet_inputs(10, 4, *[SIZES[size][0]] * 2)
    make_trainable(unet, 32, True, DTYPE)

    def step():
        with mixed_precision(DEVICE, DTYPE):
            loss = unet(*args, **options).sample.float().square().mean()
        loss.backward()

    with seam_aware(unet, own_cells=True):
        taken, peak = peak_growth(step)
    print(f"One sample of LoRA training: {taken:.1f} s, and {peak / GB:.1f} GB beside the weights.")


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="mid")
    parser.add_argument("--rounds", type=int, default=6)
    args = parser.parse_args()
    field = load_field(SHIPPED).field.to(DEVICE)
    decoding(args.size, field)
    rendering(args.size, field, args.rounds)
    unet = sdxl_unet(args.size)
    overheads(args.size, unet, args.rounds)
    training_step(args.size, unet)


if __name__ == "__main__":
    main()
