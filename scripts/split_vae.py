"""Write the SDXL VAE's halves in fp16 and in pieces, for train_starters.py on a machine offline."""

import argparse
from functools import partial
from pathlib import Path

from huggingface_hub import hf_hub_download
from safetensors.torch import save_file

from omnipano.sphere_core.files.atomic import write_files
from omnipano.sphere_core.files.tensors import map_tensors
from omnipano.sphere_core.metrics.perceptual import VGG16
from omnipano.sphere_core.vae.codec import SDXL_VAE
from recipes.halves import VGG_FILE, write_pieces

MIB = 2**20


def write_vgg(path: Path) -> None:
    """Write VGG16's convolutions in fp16, which are all of it that LPIPS uses."""
    weights = map_tensors(Path(hf_hub_download(VGG16, "model.safetensors")))
    kept = {name: each.half() for name, each in weights.items() if name.startswith("features.")}
    write_files({path: partial(save_file, kept)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new folder, to give to --vae")
    parser.add_argument("--vae", default=SDXL_VAE, help="a hub name or a diffusers folder")
    parser.add_argument("--mebibytes", type=float, default=36, help="the most in one piece")
    parser.add_argument("--vgg", action="store_true", help="add VGG16, for the field's LPIPS")
    args = parser.parse_args()

    files = write_pieces(args.vae, args.folder, args.mebibytes * MIB)
    if args.vgg:
        files.append(args.folder / VGG_FILE)
        write_vgg(files[-1])
    for file in files:
        print(f"{file}: {file.stat().st_size / MIB:.1f} MiB")


if __name__ == "__main__":
    main()
