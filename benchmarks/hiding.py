"""How much of some signs remains after the template that hides faces, in JPEG and in EXR.

Only the signs have red in them, and that channel of each tile stands in for SAM 3.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont

sys.path.extend(str(Path(__file__).parents[1] / name) for name in ("scripts", "tests"))

from harness.server import serve
from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.geometry import Equirect, Perspective, resample
from support import kinds
from support.graphs import node, template

SPHERE = Equirect(4096, 2048)
PLACES = {3: (-120, 0), 6: (-70, 30), 12: (0, -75), 25: (60, 10), 40: (180, -15)}  # by degrees
SIGNS = [Perspective(320, 100, fov, yaw=yaw, pitch=pitch) for fov, (yaw, pitch) in PLACES.items()]


def scene(ink: float, paper: float) -> torch.Tensor:
    """A noisy panorama (1, 3, H, W) with a number plate in each of `SIGNS`."""
    plate = Image.new("L", (320, 100), 255)
    ImageDraw.Draw(plate).text((160, 50), "KX 472", 0, ImageFont.load_default(88), "mm")
    writing = ink + (paper - ink) * torch.from_numpy(np.array(plate))[None, None] / 255
    panorama = 0.3 + 0.1 * torch.rand(1, 3, SPHERE.height, SPHERE.width)
    panorama[:, 0] = 0
    for camera in SIGNS:
        placed = resample(writing, camera, SPHERE)
        panorama = torch.where(placed > 0, placed, panorama)
    return panorama


def graph_of(file: str) -> dict:
    """The template on a file, with the stand-in."""
    graph = template("blur_faces")
    ids = {part["class_type"]: number for number, part in graph.items()}
    tiles = graph[ids["SAM3_Detect"]]["inputs"]["image"]
    graph["red"] = node("ImageToMask", image=tiles, channel="red")
    graph[ids["SAM3_Detect"]] = node("ThresholdMask", mask=["red", 0], value=0.15)
    graph[ids["OmniPanoLoad"]]["inputs"]["image"] = file
    graph[ids["OmniPanoSave"]]["inputs"]["format"] = "jpeg" if file.endswith("jpg") else "exr"
    del graph[ids["OmniPanoPreview"]]
    return graph


def correlation(source: torch.Tensor, result: torch.Tensor, camera: Perspective) -> float:
    """Of the green of two panoramas, over all of a sign. It is 0 if either is flat."""
    views = [resample(each[:, 1:2], SPHERE, camera).double().flatten() for each in (source, result)]
    return float(torch.corrcoef(torch.stack(views))[0, 1]) if views[1].std() > 1e-5 else 0.0


def main() -> None:
    with tempfile.TemporaryDirectory() as base, serve(Path(base), Path(base) / "output") as server:
        inputs = Path(base) / "input"
        display = (255 * scene(0.25, 0.95)[0].permute(1, 2, 0)).byte()
        Image.fromarray(display.numpy()).save(inputs / "signs.jpg", quality=95, subsampling=0)
        kinds.store(inputs / "signs.exr", scene(0.4, 4), 32, {})
        for file in ("signs.jpg", "signs.exr"):
            (saved,) = server.run(graph_of(file))
            pair = [read_picture(path).in_floats().pixels for path in (inputs / file, saved)]
            print(file, *(f"{each.fov}°: {correlation(*pair, each):.3f}" for each in SIGNS))


if __name__ == "__main__":
    main()
