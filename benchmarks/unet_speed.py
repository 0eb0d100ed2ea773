"""What ASIG's padding and Wrap Model add to a UNet, and the cost of decoding and rendering."""

import argparse
from contextlib import nullcontext
from dataclasses import replace

import torch
from diffusers import AutoencoderKL, UNet2DConditionModel
from measuring import DEVICE, DTYPE, GB, MIB, best_of, peak_growth, randomise

from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.rendering import Sphere, decode_sphere, render
from omnipano.sphere_core.geometry import Perspective
from omnipano.sphere_core.geometry.coverage import matching_fov
from omnipano.sphere_core.seamless.planning import plan
from omnipano.sphere_core.seamless.repainting import repaint
from omnipano.sphere_core.seamless.wrap import circular_convolutions
from support.diffusion import full_sdxl
from support.sphere import cap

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


def overheads(size, rounds):
    side, unet = SIZES[size][0], full_sdxl()
    if size == "toy":
        with torch.device("meta"):
            unet = UNet2DConditionModel.from_config(unet.config, transformer_layers_per_block=1)
    randomise(unet)
    cases = {
        "Seam-aware padding": (lambda: seam_aware(unet), (10, 4, side, side)),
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


def repainting(size):
    """With a painter that costs nothing, so this is Repaint's own work. It runs on the CPU."""
    view = SIZES[size][2] // 2
    print(f"\n| Panorama | Mask's radius | Views of {view} px | s | MiB | The panorama's MiB |")
    for width, radius in ((4 * view, 15), (4 * view, 60), (12 * view, 5), (12 * view, 20)):
        panorama, mask = torch.rand(1, 3, width // 2, width), cap(width, 0, 0, radius).float()
        visits = plan(mask, view, matching_fov(width, view), 0.5, 1)
        taken, peak = peak_growth(
            lambda job=(panorama, mask, visits): repaint(
                lambda views: [v.pixels for v in views], *job
            )
        )
        sizes = f"{peak / MIB:.0f} | {panorama.nbytes / MIB:.0f}"
        print(f"| {width} | {radius}° | {sum(map(len, visits))} | {taken:.1f} | {sizes} |")


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", choices=SIZES, default="mid")
    parser.add_argument("--rounds", type=int, default=6)
    args = parser.parse_args()
    field = load_field(SHIPPED).field.to(DEVICE)
    if DEVICE.type == "cpu":
        repainting(args.size)
    decoding(args.size, field)
    rendering(args.size, field, args.rounds)
    overheads(args.size, args.rounds)


if __name__ == "__main__":
    main()
