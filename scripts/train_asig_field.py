"""Retrain the bundled field, or one of its ablations. Run it again to resume."""

import argparse
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.field import FieldConfig
from omnipano.sphere_core.asig.training.field import FieldRecipe, train_field
from omnipano.sphere_core.datasets.listing import Listing
from omnipano.sphere_core.datasets.manifest import Example
from omnipano.sphere_core.files.atomic import require_absent
from omnipano.sphere_core.training.progress import loss_bar
from omnipano.sphere_core.training.run import Run
from omnipano.sphere_core.vae.codec import load_vae
from recipes.data import HELD_OUT

VARIANTS = {
    "asig_field": FieldConfig(),
    "no_blocks": FieldConfig(blocks=0),
    "no_padding": FieldConfig(padded=False),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of real panoramas")
    parser.add_argument("work", type=Path, help="a folder for the features and the result")
    parser.add_argument("--variant", choices=VARIANTS, default="asig_field")
    parser.add_argument("--steps", type=int, default=FieldRecipe.steps)
    args = parser.parse_args()

    output = args.work / f"{args.variant}.safetensors"
    require_absent(output)
    unused = (*HELD_OUT, "_puresky")  # tests, and scenes with a synthetic ground
    photos = [path for path in Listing.of(args.photos).pictures if not path.stem.endswith(unused)]
    recipe = replace(FieldRecipe(), steps=args.steps, config=VARIANTS[args.variant])
    vae = SphereVae(*load_vae())
    with loss_bar() as report:
        examples = [Example(path, "", path.stem) for path in photos]
        run = Run(output, report, tqdm, held_out=0)
        train_field(examples, vae, recipe, run, args.work / "features")
    print(output)


if __name__ == "__main__":
    main()
