"""Score fields on panoramas through the real SDXL VAE, beside other layouts."""

import argparse
import math
from collections import defaultdict
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from einops import rearrange
from PIL import Image
from safetensors.torch import load_file
from transformers import AutoModel

from omnipano.sphere_core.asig.autoencoder import SphereVae, to_patches
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.padding import seam_pad
from omnipano.sphere_core.asig.rendering import Sphere, decode_sphere, render
from omnipano.sphere_core.files.eight_bit import from_pillow
from omnipano.sphere_core.geometry import CubeStrip, Equirect, Icosahedron, resample
from omnipano.sphere_core.geometry.projection import centres
from omnipano.sphere_core.metrics import ws_psnr
from omnipano.sphere_core.metrics.perceptual import Perceptual
from omnipano.sphere_core.training.cache import cached, content_key
from omnipano.sphere_core.vae.codec import load_codec, load_vae

BORDER = 8  # pixels each side of a patch's edge


class Scorer:
    """Scores panoramas of the size `sphere`, which has as many pixels as the patches have cells."""

    def __init__(self, level: int) -> None:
        self.size = size = 8 * Icosahedron.at_level(level).size
        height, steps = round(size * math.sqrt(2.5) / 8) * 8, centres(size, torch.empty(0))
        edges = (steps.abs() + steps.abs()[:, None] > 1 - 2 * BORDER / size).float()
        self.sphere = Equirect(2 * height, height)
        self.border = resample(edges.repeat(1, 1, 10, 1), Icosahedron(size), self.sphere, "nearest")
        self.lpips, self.dino = Perceptual(), AutoModel.from_pretrained("facebook/dinov2-small")

    def __call__(self, picture, truth):
        """WS-PSNR, that at borders, two distances on cube faces, and the steps between rows."""
        picture, cube = picture.clamp(0, 1), CubeStrip(truth.shape[-1] // 4)
        strips = (resample(x, self.sphere, cube, "bilinear") for x in (picture, truth))
        faces = [rearrange(x, "1 c h (f w) -> f c h w", f=6) for x in strips]
        lpips = float(self.lpips(*faces))
        tokens = [self.dino((x - 0.45) / 0.226).last_hidden_state[:, 1:] for x in faces]
        dino = 1 - float(torch.cosine_similarity(*tokens, dim=-1).mean())
        detail = picture.diff(dim=-2).square().mean() / truth.diff(dim=-2).square().mean()
        fidelity = ws_psnr(picture, truth), ws_psnr(picture, truth, self.border)
        return [*fidelity, lpips, dino, float(detail)]

    def report(self, rows):
        print("| | WS-PSNR | At borders | LPIPS | DINOv2 | Detail |")
        for label, row in rows.items():
            line = "| {} | {:.2f} | {:.2f} | {:.3f} | {:.3f} | {:.2f} |"
            print(line.format(label, *torch.tensor(row).mean(0)))


def through_field(vae, field, latents, sphere):
    """As in generation: from copied corners, with a padded decoder."""
    scene = decode_sphere(vae, seam_pad(latents), field)
    return next(render(scene, field, [sphere]))


def from_real_corners(vae, latents, sphere):
    """What sampling can't have: each patch's corners, encoded from real pixels."""
    patches, _ = replace(vae, padded=False).decode(latents)
    return next(render(Sphere(patches), None, [sphere]))


def kept(file: Path, compute):
    """The tensor of `compute`, which is worked out only once."""
    return load_file(cached(file, lambda: {"tensor": compute()}))["tensor"]


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for latents and pictures")
    parser.add_argument("photos", type=Path, nargs="+", help="panoramas that no field trained on")
    parser.add_argument("--fields", type=Path, nargs="*", default=[SHIPPED])
    parser.add_argument("--level", type=int, default=3)
    parser.add_argument("--fields-only", action="store_true", help="leave out the other rows")
    args = parser.parse_args()

    args.work.mkdir(parents=True, exist_ok=True)
    vae, flat, score = SphereVae(*load_vae()), load_codec(), Scorer(args.level)
    sphere, rows = score.sphere, defaultdict(list)
    for photo in args.photos:
        size = sphere.width, sphere.height
        truth = from_pillow(Image.open(photo).convert("RGB").resize(size, Image.LANCZOS))
        stem = args.work / f"{content_key(photo)} {args.level}"
        encode = partial(replace(vae, padded=False).encode, to_patches(sphere, truth, args.level))
        latents = kept(Path(f"{stem} latents"), encode)
        ways = {
            f"{path.stem} {content_key(path)[:6]}": partial(
                through_field, vae, load_field(path).field.to(vae.device), latents, sphere
            )
            for path in args.fields
        }
        if not args.fields_only:
            ways["No field"] = partial(through_field, vae, None, latents, sphere)
            ways["Real corners"] = partial(from_real_corners, vae, latents, sphere)
            ways["Equirectangular"] = lambda truth=truth: flat.decode(flat.encode(truth))
        for label, draw in ways.items():
            rows[label].append(score(kept(Path(f"{stem} {label}"), draw), truth))
        print(photo, {label: [round(v, 3) for v in row[-1]] for label, row in rows.items()})
    score.report(rows)


if __name__ == "__main__":
    main()
