"""Retrain the ASIG starter from nothing, on ray-cast rooms. Run it again to resume."""

import argparse
import random
from pathlib import Path

import torch
from tqdm import tqdm

from omnipano.omni_core.any2omni.raycast import render
from omnipano.omni_core.any2omni.rooms import random_room
from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.starter import LEVEL, TEXT_WIDTH, words_in
from omnipano.sphere_core.asig.training.bases import starter_base
from omnipano.sphere_core.asig.training.scenes import cache_scenes
from omnipano.sphere_core.asig.training.unet import PaddedNoiseObjective
from omnipano.sphere_core.asig.unet_files import UnetMetadata, save_unet
from omnipano.sphere_core.files.atomic import require_absent
from omnipano.sphere_core.files.writing import write_image
from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.progress import loss_bar
from omnipano.sphere_core.training.run import Run
from omnipano.sphere_core.vae.codec import load_vae

BATCH_SIZE, WIDTH = 3, 768


def rooms(folder: Path, count: int) -> dict[Path, str]:
    """Each room's file, and a caption of its walls and, for half, its floor."""
    captions = {}
    for index in range(count):
        room, path = random_room(random.Random(f"asig_{index}")), folder / f"{index:04}.png"
        if not path.exists():
            write_image(path, render(room, WIDTH).colour)
        captions[path] = f"{room.walls} walls" + index % 2 * f" and a {room.floor} floor"
    return captions


def optimizers(unet) -> list[torch.optim.Optimizer]:
    """The size conditioning never varies, so its 1,536 inputs stay at weight 0."""
    mixer = unet.add_embedding.linear_1.weight
    varies = torch.arange(mixer.shape[1]) < TEXT_WIDTH
    with torch.no_grad():
        mixer.mul_(5 * varies)
        unet.conv_out.weight.zero_()
    mixer.register_hook(lambda gradient: gradient * varies.to(gradient.device))
    return [torch.optim.AdamW(unet.parameters(), 1.5e-3, betas=(0.9, 0.98), weight_decay=0.01)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the data and the result")
    parser.add_argument("--rooms", type=int, default=300)
    parser.add_argument("--steps", type=int, default=3000)
    args = parser.parse_args()

    output = args.work / "asig_starter.safetensors"
    require_absent(output)
    captions, vae = rooms(args.work / "rooms", args.rooms), SphereVae(*load_vae())
    files = cache_scenes(tqdm(captions, "Encoding"), vae, LEVEL, 1, False, args.work / "latents")
    torch.manual_seed(0)
    base, encode = starter_base(trained=False)
    scenes = list(zip(files, map(encode, captions.values()), strict=True))
    objective = PaddedNoiseObjective(base, scenes, encode(""))
    schedule = Schedule(args.steps, BATCH_SIZE, BATCH_SIZE, warmup=100, decay=0.5)
    with loss_bar() as report, seam_aware(base.unet):
        task = TrainingTask(objective, optimizers(base.unet), schedule, f"asig {args.rooms}")
        train(task, Run(output, report, folder=args.work))
    metadata = UnetMetadata(base.family, LEVEL, lora=False, words=words_in(*captions.values()))
    save_unet(output, base.unet.state_dict(), metadata)
    print(output)


if __name__ == "__main__":
    main()
