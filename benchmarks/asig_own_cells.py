"""Train the ASIG starter's network from nothing, with transformer blocks on all cells or half."""

import argparse
import sys
from pathlib import Path
from statistics import mean

import torch
from measuring import DTYPE
from plain_rooms import rooms
from torch.utils.flop_counter import FlopCounterMode
from unet_speed import unet_inputs

from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.starter import LEVEL
from omnipano.sphere_core.asig.training.bases import starter_base
from omnipano.sphere_core.asig.training.denoising import sample_ddim
from omnipano.sphere_core.asig.training.scenes import cache_scenes
from omnipano.sphere_core.asig.training.unet import PaddedNoiseObjective
from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.run import Run
from omnipano.sphere_core.vae.codec import load_vae
from support.diffusion import full_sdxl

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from recipes.asig import prepare_to_train
from recipes.scores import border_step

ROOMS, HELD_OUT, STEPS, BATCH_SIZE = 48, 8, 600, 2


def sdxl_flops(own_cells: bool) -> int:
    """Of one call at level 6, on tensors with no values."""
    unet, (args, options) = full_sdxl().to(DTYPE), unet_inputs(10, 4, 128, 128, device="meta")
    with torch.no_grad(), seam_aware(unet, own_cells), FlopCounterMode(display=False) as counter:
        unet(*args, **options)
    return counter.get_total_flops()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the data")
    parser.add_argument("cells", choices=("all", "own"))
    args = parser.parse_args()

    own_cells, captions = args.cells == "own", rooms(args.work / "rooms", ROOMS)
    print(f"SDXL at level 6: {sdxl_flops(own_cells) / 1e12:.1f} TFLOP", flush=True)
    files = cache_scenes(captions, SphereVae(*load_vae()), LEVEL, 1, False, args.work / "latents")
    torch.manual_seed(0)
    base, encode = starter_base(trained=False)
    scenes = list(zip(files, map(encode, captions.values()), strict=True))
    seen, unseen = (
        PaddedNoiseObjective(base, part, encode(""))
        for part in (scenes[HELD_OUT:], scenes[:HELD_OUT])
    )
    schedule = Schedule(STEPS, BATCH_SIZE, BATCH_SIZE, warmup=50, decay=0.5)
    with seam_aware(base.unet, own_cells):
        task = TrainingTask(seen, prepare_to_train(base.unet), schedule, args.cells)
        train(task, Run(args.work / args.cells, folder=args.work / args.cells))
        with torch.no_grad():
            loss = mean(float(unseen([torch.Generator().manual_seed(k)])) for k in range(128))
            drawn = (sample_ddim(base, scenes[k][1], encode(""), 16, k) for k in range(4))
            print(f"Held-out loss {loss:.4f}, border step {mean(map(border_step, drawn)):.2f}")


if __name__ == "__main__":
    main()
