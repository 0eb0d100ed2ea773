"""Time the nodes through /prompt, with default settings, beside those of another release.

The photograph is resized to each width, and gets a sensor's grain where that enlarges it. Tiles
come back slightly blurred, so that all of each has changed. A view of 1024 pixels comes back from
an editor with a part cloned over, as a PNG and as a JPEG, and once with all of it brightened.

A job's first run pays for imports and tables, and the server's memory is polled during it. The
ratios are those of the least times in later rounds, when that polling doesn't compete for a core.
"""

import argparse
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
from measuring import GB, peak_growth
from PIL import Image, ImageOps

from omnipano.omni_core.rooms.drawing import draw_room
from omnipano.omni_core.rooms.rendering import render, render_geometry
from omnipano.sphere_core.files.eight_bit import to_pillow
from omnipano.sphere_core.filters.depth import encode_depth
from omnipano.sphere_core.geometry import Equirect

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
import harness.server
from harness.server import Server, serve
from support.graphs import node, ours
from support.paths import EXAMPLES

WIDTHS = 2560, 8192  # the second has ten times the pixels
DEPTH_WIDTH = 1024  # of the rendered room and its depth, for the nodes that need that
GRAIN = 2  # of 255
NADIR = 15  # degrees, of the disc that is healed
LENS = {"yaw": 30, "pitch": -10, "roll": 0, "fov": 60, "width": 1024, "height": 1024}
CLONED_FROM, CLONED_TO = (600, 700, 860, 940), (300, 400)  # in the view
GIVEN, AIM = {"panorama": ["l", 0]}, {"camera": ["c", 0]}
COMPARED = "Reproject", "Tile", "Merge", "Insert", "Heal", "Tone", "Expand"  # with the release
TILING = "Tile Sphere", "Merge Tiles"

Cost = tuple[float, float, int]  # the least seconds, those of the first run, and the bytes it adds


def write_inputs(photo: Path, folder: Path, width: int) -> None:
    """The panorama at a width, the mask of its nadir, and an HDR picture."""
    source, height = Image.open(photo).convert("RGB"), width // 2
    pixels = np.array(source.resize((width, height), Image.Resampling.LANCZOS))
    if width > source.width:
        grain = GRAIN * np.random.default_rng(0).standard_normal((height, width, 1), np.float32)
        pixels = (pixels + grain).round().clip(0, 255).astype(np.uint8)
    Image.fromarray(pixels).save(folder / f"{width}.jpg", quality=95)
    mask = Image.new("L", (width, height))
    mask.paste(255, (0, height - round(width * NADIR / 360), width, height))
    mask.save(folder / f"{width}_mask.png")
    shutil.copy(EXAMPLES / "sunset.exr", folder)
    rooms, small = [draw_room("timed")], Equirect.at_width(DEPTH_WIDTH)
    grey = 1 - encode_depth(render_geometry(rooms, small).depth)
    to_pillow(grey[0].expand(3, -1, -1)).save(folder / "depth.png")
    room = to_pillow(render(rooms, small)[0])
    room.resize((width, height), Image.Resampling.LANCZOS).save(folder / f"{width}_room.jpg")


def aimed_at(width: int) -> dict:
    return {"l": ours("Load", image=f"{width}.jpg"), "c": ours("Camera", **LENS)}


def write_edits(server: Server, width: int) -> None:
    """Save the server's own view, and edit it as a paint program would."""
    save = node("SaveImage", images=["v", 0], filename_prefix="view")
    (path,) = server.run(aimed_at(width) | {"v": ours("ExtractView", **GIVEN, **AIM), "s": save})
    view, folder = Image.open(path).convert("RGB"), server.base / "input"
    view.point(lambda value: round(1.1 * value)).save(folder / f"{width}_brightened.png")
    view.paste(ImageOps.mirror(view.crop(CLONED_FROM)), CLONED_TO)
    view.save(folder / f"{width}_cloned.png")
    view.save(folder / f"{width}_cloned.jpg", quality=90)


def graphs(width: int) -> dict[str, dict]:
    """In each, the node `x` is the one that is timed."""
    load = {"l": ours("Load", image=f"{width}.jpg")}
    cut = ours("TileSphere", **GIVEN, size=1024)
    blur = node("ImageBlur", image=["t", 3], blur_radius=1, sigma=0.5)
    merge = ours("MergeTiles", layout=["t", 0], images=["b", 0])
    mask = node("LoadImageMask", image=f"{width}_mask.png", channel="red")
    size = {"width": width, "height": width // 2, "crop": "disabled"}
    enlarged = node("ImageScale", image=["l", 0], upscale_method="bilinear", **size)
    light = {"l": ours("Load", image="sunset.exr"), "s": enlarged}

    tilt = ours("Reproject", image=["l", 0], source="equirect", pitch=7, roll=3)
    room = {"l": ours("Load", image=f"{width}_room.jpg"), "d": ours("Load", image="depth.png")}
    scene = {**GIVEN, "depth": ["d", 0]}
    moved = {"c": ours("Camera", **LENS, right=0.3)}

    def inserted(name: str) -> dict:
        view = node("LoadImage", image=f"{width}_{name}")
        return aimed_at(width) | {"v": view, "x": ours("InsertView", view=["v", 0], **GIVEN, **AIM)}

    return {
        "Load": {"x": load["l"]},
        "Load, stock": {"x": node("LoadImage", image=f"{width}.jpg")},
        "Save": load | {"x": ours("Save", **GIVEN, format="auto")},
        "Save, stock": load | {"x": node("SaveImage", images=["l", 0], filename_prefix="a")},
        "Preview": load | {"x": ours("Preview", **GIVEN)},
        "Preview, stock": load | {"x": node("PreviewImage", images=["l", 0])},
        "Reproject": load | {"x": tilt},
        "Level": load | {"t": tilt, "x": ours("Level", panorama=["t", 0])},
        "Balance": load | {"x": ours("Balance", **GIVEN, adjust="exposure and white", exposure=0)},
        "Stereo": room | {"x": ours("Stereo", **scene, layout="top and bottom", ipd=65)},
        "Extract View, moved": room | moved | {"x": ours("ExtractView", **scene, **AIM)},
        "Scene": room | {"x": ours("Scene", **scene, width=2048, max_move=0.3)},
        "Tile Sphere": load | {"x": cut},
        "Merge Tiles": load | {"t": cut, "b": blur, "x": merge},
        "Insert View, PNG": inserted("cloned.png"),
        "Insert View, JPEG": inserted("cloned.jpg"),
        "Insert View, all changed": inserted("brightened.png"),
        "Heal": load | {"m": mask, "x": ours("Heal", **GIVEN, mask=["m", 0])},
        "Tone Map": light | {"x": ours("ToneMap", image=["s", 0])},
        "Expand HDR": load | {"x": ours("ExpandHDR", **GIVEN)},
    }


@contextmanager
def server_of(pack: Path, base: Path, inputs: Path) -> Iterator[Server]:
    """ComfyUI with the pack that lies in some folder."""
    shutil.copytree(inputs, base / "input")
    with ExitStack() as stack:
        with patch.object(harness.server, "ROOT", pack):
            server = stack.enter_context(serve(base, base / "output", options=["--cache-classic"]))
        yield server


def prepare(server: Server, graph: dict) -> dict:
    """Cache all of a graph's nodes but `x`, and give the prompt that then runs that alone."""
    links = [value for value in graph["x"]["inputs"].values() if isinstance(value, list)]
    before = {key: each for key, each in graph.items() if key != "x"}
    before |= {f"after {link[0]}": node("PreviewAny", source=link) for link in links}
    before |= {
        "blank": node("PreviewAny", source=["zero", 0]),
        "zero": node("PrimitiveInt", value=0),
    }
    server.wait(server.queue(before))  # which also drops an earlier `x` from the cache
    return before | graph | ending(graph["x"]["class_type"].removeprefix("OmniPano"))


def ending(kind: str) -> dict:
    """Output nodes that cost nothing, unless the node `x` is one itself."""
    if kind.startswith(("Save", "Preview")):
        return {}
    if kind == "Scene":
        return {"end": node("PreviewAny", source=["x", 2])}
    image = ["x", int(kind == "TileSphere")]
    return {
        "size": node("GetImageSize", image=image),
        "end": node("PreviewAny", source=["size", 0]),
    }


def timed(server: Server, prompt: dict) -> float:
    """The seconds of a prompt, by the server's own clock."""
    server.wait(job := server.queue(prompt))
    (_, first), *_, (_, last) = server.call(f"/history/{job}")[job]["status"]["messages"]
    return (last["timestamp"] - first["timestamp"]) / 1000


def first_run(server: Server, graph: dict) -> tuple[float, int]:
    """The seconds of a graph's node `x`, and the most bytes that it adds."""
    prompt, times = prepare(server, graph), []
    process = psutil.Process(server.process.pid)
    _, added = peak_growth(lambda: times.append(timed(server, prompt)), process)
    return times[0], added


def measure(servers: list[Server], graph: dict, rounds: int) -> list[Cost]:
    """Each server's cost. They take turns, so that noise hurts all alike."""
    firsts = [first_run(server, graph) for server in servers]
    turns = [[timed(server, prepare(server, graph)) for server in servers] for _ in range(rounds)]
    least = np.min(turns, 0).tolist()
    return [(seconds, *first) for seconds, first in zip(least, firsts, strict=True)]


def row(title: str, width: int, costs: list[Cost]) -> str:
    cells = [
        f"{least:.2f} s (first {first:.2f}), {added / GB:.2f} GB" for least, first, added in costs
    ]
    ratios = [f"{least / costs[0][0]:.1f}" for least, *_ in costs[1:]]
    return f"| {' | '.join([title, str(width), *cells, *ratios])} |"


def compare(servers: list[Server], width: int, only: list[str], rounds: int) -> Iterator[str]:
    """A row of a table for each job whose title starts with one of `only`."""
    for server in servers:
        write_edits(server, width)
    costs = {}
    for title, graph in graphs(width).items():
        if title.startswith(tuple(only)):
            costs[title] = measure(
                servers if title.startswith(COMPARED) else servers[:1], graph, rounds
            )
            yield row(title, width, costs[title])
    if costs.keys() >= set(TILING):
        both = np.sum([costs[title] for title in TILING], 0).tolist()
        yield row(" with ".join(TILING), width, both)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photo", type=Path, help="a full panorama")
    parser.add_argument("--release", type=Path, help="the folder of another release of the pack")
    parser.add_argument("--widths", type=int, nargs="+", default=WIDTHS)
    parser.add_argument("--only", nargs="+", default=[""], help="the starts of some jobs' titles")
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    packs = [harness.server.ROOT, *([args.release.resolve()] if args.release else [])]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        (inputs := folder / "inputs").mkdir()
        for width in args.widths:
            write_inputs(args.photo, inputs, width)
        servers = [
            stack.enter_context(server_of(pack, folder / str(number), inputs))
            for number, pack in enumerate(packs)
        ]
        print(f"| Job | Width | This tree |{' The release | Ratio |' * bool(args.release)}")
        for width in args.widths:
            for line in compare(servers, width, args.only, args.rounds):
                print(line, flush=True)


if __name__ == "__main__":
    main()
