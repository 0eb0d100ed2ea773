"""Real panoramas through six views and the real VAE, beside the VAE on the flat picture."""

import argparse
from pathlib import Path

from torch.nn import functional as F

from omnipano.omni_core.views import Views, map_views, split, stitch
from omnipano.sphere_core.files.reading import read_image
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.metrics import seam_ratio, ws_psnr
from omnipano.sphere_core.vae.codec import load_codec


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("panoramas", type=Path, nargs="+")
    args = parser.parse_args()
    codec, layout = load_codec(), Viewports()

    def through(pixels):
        return codec.decode(codec.encode(pixels))

    print("| Panorama | Size | Views, dB | Flat, dB | Seam: views | flat | source |")
    print("|---|---|---|---|---|---|---|")
    for path in args.panoramas:
        for width in (512, 1024):
            source = F.interpolate(read_image(path)[0], (width // 2, width), mode="area")
            views = stitch(Views(map_views(through, split(source, layout).pixels), layout), width)
            flat = through(source)
            cells = [f"{ws_psnr(result, source):.1f}" for result in (views, flat)]
            cells += [f"{seam_ratio(result):.2f}" for result in (views, flat, source)]
            print(f"| {path.stem} | {width}x{width // 2} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
