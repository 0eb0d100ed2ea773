"""The RAM that the SeedVR2 template adds to ComfyUI, with a negative standing in for the model."""

import argparse
import sys
import tempfile
from pathlib import Path

import psutil
from measuring import GB, peak_growth

sys.path.append(str(Path(__file__).parents[1] / "scripts"))

from harness.server import serve
from support.graphs import node, template


def graph_of(source: int, width: int, as_list: bool) -> dict:
    """The template with no Save. Each tile takes as much room between nodes as with the model."""
    graph = template("upscale_with_seedvr2")
    ids = {part["class_type"].removeprefix("OmniPano"): key for key, part in graph.items()}
    inputs = {kind: graph[key]["inputs"] for kind, key in ids.items()}
    size = {"width": source, "height": source // 2, "crop": "disabled"}
    graph["source"] = node("ImageScale", image=[ids["Load"], 0], upscale_method="bilinear", **size)
    inputs["TileSphere"] |= {"panorama": ["source", 0], "width": width}
    graph[ids["VAEDecodeTiled"]] = node("ImageInvert", image=[ids["ImageScaleBy"], 0])
    inputs["SeedVR2PostProcessing"]["original_resized_images"] = [ids["SeedVR2Preprocess"], 0]
    inputs["SeedVR2PostProcessing"]["color_correction_method"] = "none"
    if as_list:
        del inputs["MergeTiles"]["each_tile"]
        inputs["MergeTiles"]["images"] = inputs["EachTile"]["images"]
    del graph[ids["Save"]], graph[ids["Preview"]]
    corner = node("ImageCrop", image=[ids["MergeTiles"], 0], width=8, height=8, x=0, y=0)
    return graph | {"corner": corner, "end": node("PreviewImage", images=["corner", 0])}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=int, help="the width of the panorama")
    parser.add_argument("width", type=int, help="the width of the result")
    parser.add_argument("--as-list", action="store_true", help="without One Tile at a Time")
    graph = graph_of(**vars(parser.parse_args()))
    with tempfile.TemporaryDirectory() as base, serve(Path(base), Path(base) / "output") as server:
        seconds, peak = peak_growth(lambda: server.run(graph), psutil.Process(server.process.pid))
    print(f"{seconds:.0f} s, {peak / GB:.2f} GB")


if __name__ == "__main__":
    main()
