"""Train a small denoiser on perspective views alone, and make panoramas with it in several ways."""

import argparse
import sys
from itertools import pairwise
from pathlib import Path

import torch
from diffusers import UNet2DModel

from omnipano.sphere_core.asig.cube import on_cube
from omnipano.sphere_core.asig.meshes import laid_out, on_patches
from omnipano.sphere_core.datasets.listing import Listing
from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.files.writing import write_picture
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import CubeStrip, Equirect, Perspective, resample
from omnipano.sphere_core.metrics import pole_pinch, seam_ratio
from omnipano.sphere_core.seamless.noise_levels import NoiseLevels
from omnipano.sphere_core.seamless.planning import plan
from omnipano.sphere_core.seamless.preparing import Scene
from omnipano.sphere_core.seamless.repainting import repaint
from omnipano.sphere_core.seamless.wrap import circular_convolutions
from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.progress import loss_bar
from omnipano.sphere_core.training.run import Run

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.sphere import edge_step

SIZE, FOV, WIDTH, STEPS = 48, 76, 192, 25
DEVIATION = 0.25  # of pictures, so that the model sees unit variance


def prompt(pitch: float) -> int:
    """Horizon, sky or ground."""
    return 1 if pitch > 40 else 2 if pitch < -40 else 0


class FlatModel(torch.nn.Module):
    """Convolutions on pixels, preconditioned as by Karras et al. 2022."""

    def __init__(self, photos: list[Path]) -> None:
        super().__init__()
        self.unet = UNet2DModel(
            block_out_channels=(16, 32, 64),
            down_block_types=("DownBlock2D",) * 3,
            up_block_types=("UpBlock2D",) * 3,
            layers_per_block=1,
            norm_num_groups=8,
            add_attention=False,
            num_class_embeds=3,
        )
        sphere = Equirect(2 * WIDTH, WIDTH)
        small = torch.cat([resample(p, Equirect.of(p), sphere) for p in map(read_whole, photos)])
        aims = [
            (yaw, pitch) for yaw in range(0, 360, 24) for pitch in (-90, -55, -20, 0, 20, 55, 90)
        ]
        cameras = [Perspective(SIZE, SIZE, FOV, yaw=yaw, pitch=pitch) for yaw, pitch in aims]
        self.views = (
            torch.cat([resample(small, sphere, each) for each in cameras]) - 0.5
        ) / DEVIATION
        self.prompts = torch.tensor([prompt(pitch) for _, pitch in aims]).repeat_interleave(
            len(photos)
        )

    def denoise(self, noisy, sigma, prompts):
        gain = (1 + sigma**2) ** -0.5
        output = self.unet(noisy * gain, 100 * sigma.log().flatten(), prompts).sample
        return gain**2 * noisy + sigma * gain * output

    def forward(self, generators):
        (generator,) = generators
        picks, device = torch.randint(len(self.views), (12,), generator=generator), self.unet.device
        sigma = (1.5 * torch.randn(12, 1, 1, 1, generator=generator)).exp().to(device)
        clean = self.views[picks].to(device)
        noisy = clean + sigma * torch.randn(clean.shape, generator=generator).to(device)
        error = self.denoise(noisy, sigma, self.prompts[picks].to(device)) - clean
        return (error.square() * (1 + sigma**-2)).mean()

    def paint(self, picture, free, strength, *pitches):
        """DPM++ 2M SDE on a Karras schedule, holding what is not `free`."""
        start = NoiseLevels(False, 0.03, 14.6).start(strength)
        sigmas = torch.linspace(start ** (1 / 7), 0.605, int(STEPS * strength)) ** 7
        known, prompts = (picture - 0.5) / DEVIATION, torch.tensor([*map(prompt, pitches)])
        noise, last = torch.randn_like(known), None
        x = known + sigmas[0] * noise
        for sigma, lower in pairwise(sigmas):
            clean = known.lerp(
                self.denoise((known + sigma * noise).lerp(x, free), sigma, prompts), free
            )
            step, kept = (sigma / lower).log(), (lower / sigma) ** 2
            aim = clean if last is None else clean + (clean - last[0]) * step / (2 * last[1])
            x, last = (
                aim.lerp(x, kept) + lower * (1 - kept).sqrt() * torch.randn_like(x),
                (clean, step),
            )
        return (self.denoise(x, sigmas[-1], prompts) * DEVIATION + 0.5).clamp(0, 1)


def every_way(model: FlatModel, seed: int) -> list[torch.Tensor]:
    grey, everything = (
        torch.full((1, 3, WIDTH // 2, WIDTH), 0.5),
        torch.ones(1, 1, WIDTH // 2, WIDTH),
    )
    torch.manual_seed(seed)
    stock = model.paint(grey, everything, 1, 0)
    torch.manual_seed(seed)
    with circular_convolutions([model]):
        wrapped = model.paint(grey, everything, 1, 0)

    def paint(views):
        return [
            model.paint(*view[:2], view.view_pass.strength, view.view_pass.camera.pitch)
            for view in views
        ]

    def faces(start, strength):
        torch.manual_seed(seed)
        return model.paint(start, torch.ones_like(start), strength, 0, 0, 0, 0, 90, -90)

    blank = torch.full((6, 3, SIZE, SIZE), 0.5)
    with on_cube(model):
        cubes = [faces(blank, 1), faces(on_patches(wrapped, CubeStrip(SIZE)), 0.55)]
    repainted = repaint(
        paint, Scene(Frame(wrapped), everything), plan(everything, SIZE, FOV, 0.55, 2)
    ).pixels
    return [stock, wrapped, repainted, faces(blank, 1), *cubes]


def as_panorama(picture: torch.Tensor) -> torch.Tensor:
    sphere = Equirect.at_width(WIDTH)
    return picture if len(picture) == 1 else resample(laid_out(picture), CubeStrip(SIZE), sphere)


def evaluations() -> dict[str, int]:
    """For each way, in pictures of a view's size."""
    first, groups = (
        STEPS * WIDTH**2 // (2 * SIZE**2),
        plan(torch.ones(1, 1, 96, 192), SIZE, FOV, 0.55, 2),
    )
    again = sum(int(STEPS * each.strength) for group in groups for each in group)
    return {
        "Stock": first,
        "Wrapped": first,
        "Wrapped and Repaint": first + again,
        "Six faces apart": 6 * STEPS,
        "The cube": 6 * STEPS,
        "Wrapped, then the cube": first + 6 * int(STEPS * 0.55),
    }


def with_weak_spots(panorama: torch.Tensor) -> torch.Tensor:
    """Turned so that the wrap is in the middle, above views of the zenith and nadir."""
    poles = (Perspective(WIDTH // 2, WIDTH // 2, 60, pitch=pitch) for pitch in (90, -90))
    views = torch.cat([resample(panorama, Equirect.of(panorama), each) for each in poles], -1)
    return torch.nn.functional.pad(
        torch.cat([panorama.roll(WIDTH // 2, -1), views], -2), [2] * 4, value=1
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder of real panoramas")
    parser.add_argument("work", type=Path, help="a folder for the checkpoint and the picture")
    parser.add_argument("--steps", type=int, default=1500)
    args = parser.parse_args()

    torch.manual_seed(0)
    model = FlatModel(
        [path for path in Listing.of(args.photos).pictures if "puresky" not in path.stem]
    )
    optimizer, schedule = (
        torch.optim.AdamW(model.parameters(), 2e-3),
        Schedule(args.steps, 1, 1, 50, 0.5),
    )
    with loss_bar() as report:
        train(
            TrainingTask(model, [optimizer], schedule, "flat"),
            Run(args.work, report, folder=args.work),
        )
    with torch.no_grad():
        scenes = [every_way(model.cpu(), seed) for seed in range(8)]
    print("| | Seam ratio | Zenith pinch | Nadir pinch | Step at cube edges | Evaluations |")
    for (name, cost), results in zip(evaluations().items(), zip(*scenes, strict=True), strict=True):
        figures = torch.tensor([(seam_ratio(p), *pole_pinch(p)) for p in map(as_panorama, results)])
        edges = f"{sum(map(edge_step, results)) / 8:.2f}" if len(results[0]) == 6 else ""
        print(
            "| {} | {:.2f} | {:.2f} | {:.2f} | {} | {} |".format(
                name, *figures.mean(0), edges, cost
            )
        )
    shown = [with_weak_spots(as_panorama(each)) for each in scenes[0]]
    sheet = torch.cat([torch.cat(shown[:3], -1), torch.cat(shown[3:], -1)], -2)
    (args.work / "flat_model.png").unlink(missing_ok=True)
    write_picture(args.work / "flat_model.png", Frame(sheet))


if __name__ == "__main__":
    main()
