"""Retrain the Omni² starter. Run it again with the same arguments to resume."""

import argparse
from pathlib import Path

from tqdm import tqdm

from omnipano.omni_core.any2omni.dataset import MANIFEST, pictures_of, read_dataset, write_dataset
from omnipano.omni_core.latents import encode_files
from omnipano.omni_core.starter.data import starter_scenes
from omnipano.omni_core.starter.network import LAYOUT
from omnipano.omni_core.starter.training import train_starter
from omnipano.sphere_core.files.atomic import require_absent
from omnipano.sphere_core.training.progress import loss_bar
from omnipano.sphere_core.vae import load_codec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of real panoramas")
    parser.add_argument("work", type=Path, help="a folder for the data and the result")
    parser.add_argument("--rooms", type=int, default=640)
    parser.add_argument("--steps", type=int, default=6200)
    args = parser.parse_args()

    data, output = args.work / "data", args.work / "omni_starter.safetensors"
    require_absent(output)
    if not (data / MANIFEST).exists():
        write_dataset(data, tqdm(starter_scenes(args.photos, args.rooms), "Scenes"))
    records = read_dataset(data)
    paths = tqdm(pictures_of(records), "Encoding")
    latents = encode_files(paths, LAYOUT, load_codec().encode, args.work / "latents")
    with loss_bar(args.steps) as report:
        train_starter(records, latents, args.steps, args.work / "checkpoint.pt", output, report)
    print(output)


if __name__ == "__main__":
    main()
