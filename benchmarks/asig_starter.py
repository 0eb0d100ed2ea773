"""Score the ASIG starter's rooms, sampled with and without seam-aware padding."""

import argparse
import sys
from pathlib import Path
from unittest.mock import patch

import torch
from safetensors.torch import load_file

from omnipano.omni_core.rooms.boxes.scene import COLOURS, FLOORS
from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.rendering import decode_sphere, render
from omnipano.sphere_core.asig.training.bases import starter_base
from omnipano.sphere_core.asig.training.denoising import sample_ddim
from omnipano.sphere_core.files.writing import write_image
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.vae.codec import load_vae

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from recipes.scores import border_step, wall_colour


def sample(base, text, padded: bool, seed: int) -> torch.Tensor:
    """25 steps with no guidance."""
    unpadded = patch("omnipano.sphere_core.asig.training.denoising.seam_pad", torch.clone)
    with seam_aware(base.unet) if padded else unpadded:
        return sample_ddim(base, text, text, 16, seed, 25, 1)


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a new folder")
    parser.add_argument("--latents", type=Path, help="the training latents, to look for copies")
    parser.add_argument("--count", type=int, default=len(COLOURS))
    args = parser.parse_args()

    (base, encode), vae, field = starter_base(), SphereVae(*load_vae()), load_field(SHIPPED).field
    right, steps, made = 0, [], []
    for seed, colour in enumerate([*COLOURS][: args.count]):
        text = encode(f"{colour} walls and a {FLOORS[seed % 3]} floor")
        padded, plain = (sample(base, text, each, seed) for each in (True, False))
        (panorama,) = render(decode_sphere(vae, padded, field), field, [Equirect(512, 256)])
        write_image(args.pictures / f"{colour}.png", panorama[0])
        right += wall_colour(panorama) == colour
        steps.append([border_step(padded), border_step(plain)])
        made.append(padded.flatten())
    print(f"Wall colour: {right} of {len(made)}")
    print("Border step: {:.2f} with padding, {:.2f} without".format(*torch.tensor(steps).mean(0)))
    if args.latents:
        rooms = torch.stack(
            [load_file(path)["latents"].flatten() for path in args.latents.iterdir()]
        )
        ours = torch.cdist(torch.stack(made), rooms).amin(1)
        among = torch.cdist(rooms, rooms).fill_diagonal_(torch.inf).amin(1)
        print(f"Nearest training room: {ours.min():.0f} at least; among them, {among.median():.0f}")


if __name__ == "__main__":
    main()
