"""Retrain the Omni² starter. Run it again with the same arguments to resume."""

import argparse
from pathlib import Path

from tqdm import tqdm

from omnipano.omni_core.training.latents import encode_files
from omnipano.sphere_core.datasets.building import build_dataset
from omnipano.sphere_core.datasets.manifest import pictures_of, read_dataset
from omnipano.sphere_core.files.atomic import require_absent
from omnipano.sphere_core.training.progress import loss_bar
from omnipano.sphere_core.training.run import Run
from omnipano.sphere_core.vae.codec import load_codec
from recipes.data import starter_jobs
from recipes.network import LAYOUT
from recipes.training import train_starter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of real panoramas")
    parser.add_argument("work", type=Path, help="a folder for the data and the result")
    parser.add_argument("--rooms", type=int, default=640)
    parser.add_argument("--steps", type=int, default=6200)
    args = parser.parse_args()

    data, output = args.work / "data", args.work / "omni_starter.safetensors"
    require_absent(output)
    build_dataset(data, starter_jobs(args.photos, args.rooms), tqdm)
    records = read_dataset(data)
    paths = tqdm(pictures_of(records), "Encoding")
    latents = encode_files(paths, LAYOUT, load_codec().encode, args.work / "latents")
    with loss_bar() as report:
        train_starter(records, latents, args.steps, Run(output, report, folder=args.work))
    print(output)


if __name__ == "__main__":
    main()
