"""What padding costs the patches' round trip through the real SDXL VAE, and what wins it back."""

import argparse
import random
import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import torch
from asig_field import Scorer
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional as F

from omnipano.sphere_core.asig.autoencoder import SphereVae, to_patches
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.padding import own_cells, seam_pad
from omnipano.sphere_core.asig.rendering import Sphere, decode_sphere, render
from omnipano.sphere_core.asig.training.scenes import posed, reduced
from omnipano.sphere_core.files.eight_bit import from_pillow
from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.vae.codec import CHANNELS, SCALE, load_codec, load_vae

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from recipes.data import HELD_OUT

LEVEL, SIZE, WIDTH, TURNS, STEPS = 3, 16, 48, 4, 2000
# The turn's width and weight decay were chosen on these.
VALIDATION = ("brown_photostudio_02", "empty_warehouse_01", "forest_slope")
VALIDATION += ("potsdamer_platz", "vestibule", "kloppenheim_05")
OFFSETS = 2 * torch.arange(SIZE) + 1 - SIZE
BEYOND = ((OFFSETS + 1).abs() + OFFSETS.abs()[:, None] - SIZE + 1) // 2  # cells past an edge


class CornerTurn(nn.Module):
    """Guesses each corner's latents from copies, which lie turned where patches share a pole."""

    def __init__(self) -> None:
        super().__init__()
        lower = OFFSETS[:, None] > 0
        kind = 1 + 4 * lower + 2 * (OFFSETS > 0) + BEYOND % 2
        kinds = F.one_hot(kind * (torch.stack([~lower, lower]) & ~own_cells(SIZE)))
        depths = F.one_hot(BEYOND.clamp(0, 3)).expand(2, -1, -1, -1)
        self.codes = torch.cat([kinds, depths], -1).movedim(-1, 1).float().repeat(5, 1, 1, 1)
        self.read = nn.Conv2d(CHANNELS, WIDTH, 5, padding=2)
        self.gains = nn.Conv2d(self.codes.shape[1], 2 * WIDTH, 1)
        self.write = nn.ModuleList(nn.Conv2d(WIDTH, WIDTH, 3, padding=1) for _ in range(3))
        self.out = nn.Conv2d(WIDTH, CHANNELS, 3, padding=1)
        for weight in self.out.parameters():
            nn.init.zeros_(weight)

    def forward(self, latents: Tensor) -> Tensor:
        gain, bias = self.gains(self.codes).chunk(2, 1)
        hidden = seam_pad(self.read(SCALE * latents)) * (1 + gain) + bias
        for convolution in self.write:
            hidden = hidden + convolution(F.silu(hidden))
        return latents + self.out(hidden).float().masked_fill(own_cells(SIZE), 0) / SCALE


def real_corners(vae: SphereVae, path: Path, turn: int, work: Path) -> Tensor:
    """The unpadded latents of a turned scene."""
    if not (file := work / f"{path.stem}_{turn}.pt").exists():
        draw = random.Random(f"{path.stem}{turn}").uniform
        pose = [draw(-most, most) if turn else 0.0 for most in (180, 60, 60)]
        panorama = reduced(read_whole(path), LEVEL, turn)
        torch.save({"z": vae.encode(to_patches(posed(panorama, pose), panorama, LEVEL))}, file)
    return torch.load(file)["z"]


@torch.enable_grad()
def trained_turn(scenes: list[Tensor]) -> CornerTurn:
    torch.manual_seed(0)
    turn, nearness = CornerTurn(), 0.5 ** BEYOND.clamp(0, 3)
    optimizer = torch.optim.AdamW(turn.parameters(), betas=(0.9, 0.99), weight_decay=0.3)
    rates = torch.optim.lr_scheduler.OneCycleLR(optimizer, 3e-3, STEPS, cycle_momentum=False)
    for index in torch.randint(len(scenes), (STEPS,)):
        optimizer.zero_grad()
        error = SCALE * (turn(seam_pad(scenes[index])) - scenes[index])
        (error.square() * nearness).mean().backward()
        optimizer.step()
        rates.step()
    return turn


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of panoramas, the held-out ones too")
    parser.add_argument("work", type=Path, help="a folder for latents")
    args = parser.parse_args()

    args.work.mkdir(parents=True, exist_ok=True)
    padded, flat, score = SphereVae(*load_vae()), load_codec(), Scorer(LEVEL)
    vae, field, rows = replace(padded, padded=False), load_field(SHIPPED).field, defaultdict(list)
    unused = (*HELD_OUT, *VALIDATION, "_puresky")
    photos = [path for path in sorted(args.photos.glob("*.jpg")) if not path.stem.endswith(unused)]
    turn = trained_turn([real_corners(vae, p, k, args.work) for p in photos for k in range(TURNS)])
    for name in HELD_OUT:
        size = score.sphere.width, score.sphere.height
        truth = from_pillow(Image.open(args.photos / f"{name}.jpg").resize(size, Image.LANCZOS))
        patches = to_patches(score.sphere, truth, LEVEL)
        real = vae.encode(patches)
        copied, on_edge = seam_pad(real), OFFSETS.abs() + OFFSETS.abs()[:, None] <= SIZE
        today = decode_sphere(padded, copied, field)
        spheres = {
            "Patches, no VAE": Sphere(patches),
            "Real corners": Sphere(vae.decode(real)[0]),
            "Copied corners, both copies of an edge": Sphere(
                vae.decode(torch.where(on_edge, real, copied))[0]
            ),
            "Copied corners, a learned turn": Sphere(vae.decode(turn(copied))[0]),
            "Copied corners, padded decoder": Sphere(today.rgb),
            "The field": today,
        }
        for label, sphere in spheres.items():
            rows[label].append(score(next(render(sphere, field, [score.sphere])), truth))
        rows["Equirectangular"].append(score(flat.decode(flat.encode(truth)), truth))
    score.report(rows)


if __name__ == "__main__":
    main()
