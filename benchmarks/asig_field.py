"""Score fields on held-out panoramas through the real SDXL VAE, beside other layouts."""

import argparse
import math
import sys
from collections import defaultdict
from pathlib import Path

import torch
from einops import rearrange
from PIL import Image
from safetensors.torch import load_file, save_file
from transformers import AutoModel

from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field
from omnipano.sphere_core.asig.padding import stack
from omnipano.sphere_core.asig.rendering import Sphere, render
from omnipano.sphere_core.asig.training.scenes import cache_scenes
from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.files.writing import write_image
from omnipano.sphere_core.geometry import CubeStrip, Equirect, Icosahedron, resample
from omnipano.sphere_core.geometry.projection import centres
from omnipano.sphere_core.metrics import ws_psnr
from omnipano.sphere_core.metrics.perceptual import Perceptual
from omnipano.sphere_core.vae.codec import load_codec, load_vae

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from recipes.data import HELD_OUT

BORDER = 8  # pixels each side of a patch's edge


def other_layouts(truth, size, codec, cache: Path):
    """Stock round trips with as many pixels as the patches have cells of their own."""
    if not cache.exists():
        sphere, cube = Equirect.of(truth), CubeStrip(round(size * math.sqrt(5 / 6) / 8) * 8)
        strip = resample(truth, sphere, cube, "sharp").clamp(0, 1)
        faces = codec.decode(codec.encode(rearrange(strip, "1 c h (f w) -> f c h w", f=6)))
        pictures = {
            "Equirectangular": codec.decode(codec.encode(truth)),
            "Cube map": resample(rearrange(faces, "f c h w -> 1 c h (f w)"), cube, sphere, "sharp"),
        }
        save_file({name: picture.contiguous() for name, picture in pictures.items()}, cache)
    return load_file(cache)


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
        with torch.autocast("cpu", torch.bfloat16):
            lpips = float(self.lpips(*faces))
            tokens = [self.dino((x - 0.45) / 0.226).last_hidden_state[:, 1:].float() for x in faces]
        dino = 1 - float(torch.cosine_similarity(*tokens, dim=-1).mean())
        detail = picture.diff(dim=-2).square().mean() / truth.diff(dim=-2).square().mean()
        fidelity = ws_psnr(picture, truth), ws_psnr(picture, truth, self.border)
        return [*fidelity, lpips, dino, float(detail)]

    def report(self, rows):
        print("| | WS-PSNR | At borders | LPIPS | DINOv2 | Detail |")
        for label, row in rows.items():
            line = "| {} | {:.2f} | {:.2f} | {:.3f} | {:.3f} | {:.2f} |"
            print(line.format(label, *torch.tensor(row).mean(0)))


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder with the held-out panoramas")
    parser.add_argument("work", type=Path, help="a folder for features and pictures")
    parser.add_argument("--fields", type=Path, nargs="*", default=[SHIPPED])
    parser.add_argument("--level", type=int, default=4)
    parser.add_argument("--scenes", nargs="+", default=HELD_OUT)
    args = parser.parse_args()

    args.work.mkdir(parents=True, exist_ok=True)
    vae, codec, score = SphereVae(*load_vae()), load_codec(), Scorer(args.level)
    size, sphere, height = score.size, score.sphere, score.sphere.height
    fields, rows = {path.stem: load_field(path).field for path in args.fields}, defaultdict(list)
    for name in args.scenes:
        path = args.work / f"{name} {args.level} truth.png"  # every layout starts from this
        Image.open(args.photos / f"{name}.jpg").resize((2 * height, height), Image.LANCZOS).save(
            path
        )
        truth, (file,) = read_whole(path), cache_scenes([path], vae, args.level, 1, True, args.work)
        scene = load_file(file)
        rgb, pictures = (
            scene["rgb"],
            other_layouts(truth, size, codec, file.with_suffix(".flat")),
        )
        (pictures["No field"],) = render(Sphere(rgb), None, [sphere])
        pictures["No field, bilinear"] = resample(stack(rgb), Icosahedron(size), sphere)
        for label, field in fields.items():
            thin = [field.thin(k, scene[str(k)].movedim(-1, 1).float()) for k in range(4)]
            (pictures[label],) = render(Sphere(rgb, field.refine(thin, rgb)), field, [sphere])
        for label, picture in pictures.items():
            rows[label].append(score(picture, truth))
            shown = args.work / f"{name} {args.level} {label}.png"
            shown.unlink(missing_ok=True)
            write_image(shown, picture[0])
        print(name, {label: round(row[-1][0], 2) for label, row in rows.items()}, flush=True)
    score.report(rows)


if __name__ == "__main__":
    main()
