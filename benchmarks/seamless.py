"""What the real SDXL VAE does to the wrap, and what Repaint's rounds cost through it."""

import argparse
from pathlib import Path

import torch

from omnipano.sphere_core.files.whole_spheres import read_whole
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect, resample
from omnipano.sphere_core.metrics import seam_ratio, ws_psnr
from omnipano.sphere_core.metrics.fidelity import row_areas
from omnipano.sphere_core.seamless.planning import plan
from omnipano.sphere_core.seamless.preparing import Scene
from omnipano.sphere_core.seamless.repainting import repaint
from omnipano.sphere_core.seamless.tiles import in_tiles
from omnipano.sphere_core.vae.codec import STRIDE, load_codec

VIEW, WIDTH = 256, 640  # a quarter of the text-to-360 template's


@torch.no_grad()
def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panoramas", type=Path, nargs="+")
    parser.add_argument("--repaint", action="store_true", help="also run the default rounds")
    args = parser.parse_args()

    codec, band = load_codec(), (torch.arange(WIDTH) + 8) % WIDTH < 16

    def wrapped(picture, tile, overlap):
        return in_tiles(
            codec.decode, in_tiles(codec.encode, picture, tile, overlap, STRIDE), tile, overlap
        )

    def keep(views):
        return [codec.decode(codec.encode(view.pixels)) for view in views]

    print("| Panorama | Path | Seam | Band, dB | Sphere, dB | Mean shift, of 255 |")
    for path in args.panoramas:
        source = read_whole(path)
        truth = resample(source, Equirect.of(source), Equirect(WIDTH, WIDTH // 2))
        results = {
            "source": truth,
            "stock": codec.decode(codec.encode(truth)),
            "wrapped": wrapped(truth, WIDTH, 32),
        }
        if args.repaint:
            everything = torch.ones_like(truth[:, :1])
            results["tiles of 256"] = wrapped(truth, 32, 16)
            groups = plan(everything, VIEW, 100, 0.55, 2)
            results["Repaint"] = repaint(keep, Scene(Frame(truth), everything), groups).pixels
        for name, result in results.items():
            area = row_areas(truth)
            shift = 255 * ((result - truth) * area).mean((0, 2, 3)).abs().max() / area.mean()
            figures = (
                seam_ratio(result),
                ws_psnr(result, truth, band),
                ws_psnr(result, truth),
                shift,
            )
            print(
                "| {} | {} | {:.2f} | {:.1f} | {:.1f} | {:.1f} |".format(path.stem, name, *figures),
                flush=True,
            )


if __name__ == "__main__":
    main()
