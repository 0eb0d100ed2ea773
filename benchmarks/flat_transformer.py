"""Train a small RoPE transformer on flat views alone, and close its seam in two ways."""

import argparse
from itertools import pairwise
from pathlib import Path

import torch
from einops import rearrange
from torch import nn
from torch.nn import functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.flop_counter import FlopCounterMode

from omnipano.sphere_core.datasets.listing import Listing
from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.files.writing import write_picture
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from omnipano.sphere_core.metrics import seam_ratio
from omnipano.sphere_core.seamless.rope import periodic_frequencies
from omnipano.sphere_core.seamless.wrap import fold, margin_for, widen
from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.progress import loss_bar
from omnipano.sphere_core.training.run import Run

HEIGHT, WIDTH, PATCH, STEPS, SAMPLES = 12, 64, 2, 20, 64
CHANNELS, HEADS, DEPTH, THETA = 64, 2, 4, 10_000
AXIS = CHANNELS // HEADS // 2  # channels that encode a row, and as many for a column
DEVIATION = 0.25


class Transformer(nn.Module):
    """A flow model on pixels, whose only sense of place is rotary, as in Flux."""

    def __init__(self, views: torch.Tensor) -> None:
        super().__init__()
        self.views, self.time = views, nn.Sequential(nn.Linear(8, CHANNELS), nn.SiLU())
        self.first, self.last = nn.Linear(3 * PATCH**2, CHANNELS), nn.Linear(CHANNELS, 3 * PATCH**2)
        sizes = {"scale": (1, 1), "qkv": (1, 3), "out": (1, 1), "up": (1, 2), "down": (2, 1)}
        self.blocks = nn.ModuleList(
            nn.ModuleDict({k: nn.Linear(a * CHANNELS, b * CHANNELS) for k, (a, b) in sizes.items()})
            for _ in range(DEPTH)
        )

    def velocity(self, noisy, sigma, periodic=False):
        rows, columns = (side // PATCH for side in noisy.shape[-2:])
        down = THETA ** -(torch.arange(0, AXIS, 2) / AXIS)
        fast = periodic_frequencies(AXIS, THETA, columns) if periodic else []
        across = torch.cat([torch.tensor(fast), down[len(fast) :]])
        y, x = torch.cartesian_prod(torch.arange(rows), torch.arange(columns)).T[..., None]
        turn = torch.polar(torch.ones(()), torch.cat([y * down, x * across], 1))

        def rotated(vectors):
            pairs = torch.view_as_complex(vectors.float().unflatten(-1, (-1, 2)).contiguous())
            return torch.view_as_real(pairs * turn).flatten(-2).to(vectors)

        time = self.time((sigma.view(-1, 1, 1) * 3 * torch.arange(8)).cos())
        tokens = self.first(F.pixel_unshuffle(noisy, PATCH).flatten(2).mT) + time
        for block in self.blocks:
            fused = block.qkv(F.layer_norm(tokens, [CHANNELS]))
            q, k, v = rearrange(fused, "b n (p h d) -> p b h n d", p=3, h=HEADS)
            seen = F.scaled_dot_product_attention(rotated(q), rotated(k), v, scale=0.5)
            tokens = tokens + block.out(rearrange(seen, "b h n d -> b n (h d)"))
            scaled = F.layer_norm(tokens, [CHANNELS]) * (1 + block.scale(time))
            tokens = tokens + block.down(F.gelu(block.up(scaled)))
        return F.pixel_shuffle(self.last(tokens).mT.unflatten(2, (rows, columns)), PATCH)

    def forward(self, generators):
        (generator,) = generators
        clean = self.views[torch.randint(len(self.views), (16,), generator=generator)]
        noise = torch.randn(clean.shape, generator=generator)
        sigma = (1.3 * torch.randn(16, 1, 1, 1, generator=generator)).sigmoid()
        return F.mse_loss(self.velocity(clean.lerp(noise, sigma), sigma).float(), noise - clean)


def flat_views(photos: list[Path]) -> torch.Tensor:
    sphere = Equirect(256, 128)
    small = torch.cat([resample(p, Equirect.of(p), sphere) for p in map(read_whole, photos)])
    aims = [(yaw, pitch) for yaw in range(0, 360, 12) for pitch in (-20, -7, 7, 20)]
    cameras = (Perspective(WIDTH, HEIGHT, 90, yaw=yaw, pitch=pitch) for yaw, pitch in aims)
    return (torch.cat([resample(small, sphere, each) for each in cameras]) - 0.5) / DEVIATION


def sample(velocity) -> torch.Tensor:
    x = torch.randn(SAMPLES, 3, HEIGHT, WIDTH, generator=torch.Generator().manual_seed(0))
    for sigma, lower in pairwise(torch.linspace(1, 0, STEPS + 1)):
        x = x + (lower - sigma) * velocity(x, sigma)
    return (x * DEVIATION + 0.5).clamp(0, 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of real panoramas")
    parser.add_argument("work", type=Path, help="a folder for the checkpoint and the picture")
    parser.add_argument("--steps", type=int, default=2000)
    args = parser.parse_args()

    torch.manual_seed(0)
    model = Transformer(flat_views(Listing.of(args.photos).pictures))
    optimizer, schedule = (
        torch.optim.AdamW(model.parameters(), 3e-3),
        Schedule(args.steps, 1, 1, 50, 0.5),
    )
    with loss_bar() as report:
        run = Run(args.work, report, folder=args.work, precision="fp32")
        train(TrainingTask(model, [optimizer], schedule, "flat transformer"), run)
    margin, rows = margin_for(WIDTH), []
    ways = {
        "Stock": model.velocity,
        "Margins": lambda x, sigma: fold(model.velocity(widen(x, margin), sigma), margin),
        "Periodic positions": lambda x, sigma: model.velocity(x, sigma, periodic=True),
    }
    print("| | Seam ratio | Mean step inside, of 255 | MFLOP a step |")
    for name, velocity in ways.items():
        with torch.no_grad():
            pictures = sample(velocity)
            with sdpa_kernel(SDPBackend.MATH), FlopCounterMode(display=False) as flops:
                velocity(pictures[:1], torch.tensor(0.5))
        rough = 255 * pictures.diff(dim=-1).abs().mean()
        print(
            f"| {name} | {seam_ratio(pictures):.2f} | {rough:.1f} | "
            f"{flops.get_total_flops() / 1e6:.0f} |"
        )
        rows.append(torch.cat([*F.pad(pictures[:6].roll(WIDTH // 2, -1), [1] * 4, value=1)], -1))
    sheet = F.interpolate(torch.cat(rows, -2)[None], scale_factor=4)
    (args.work / "flat_transformer.png").unlink(missing_ok=True)
    write_picture(args.work / "flat_transformer.png", Frame(sheet))


if __name__ == "__main__":
    main()
