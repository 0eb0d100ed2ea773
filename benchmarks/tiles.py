"""The time of Tile Sphere and Merge Tiles, and their memory beyond inputs and outputs."""

import argparse

import torch
from measuring import MIB, peak_growth

from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.runtime.report import Report
from omnipano.sphere_core.views.tiles import tile_sphere


def measure(width: int, size: int) -> str:
    frame, report, made = Frame(torch.rand(1, 3, width // 2, width)), Report(), {}

    def cost(name: str, job, output) -> str:
        seconds, peak = peak_growth(lambda: made.update({name: job()}))
        return f"{seconds:.0f} s, {(peak - output().nbytes) / MIB:.0f} MiB"

    tiling = cost("tiling", lambda: tile_sphere(frame, size, report), lambda: made["tiling"].tiles)
    edited = (0.9 * made["tiling"].tiles).split(1)
    merging = cost(
        "merged", lambda: made["tiling"].merge(edited, report).pixels, lambda: made["merged"]
    )
    return f"| {width} | {len(edited)} of {size} px | {tiling} | {merging} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("width", type=int)
    parser.add_argument("size", type=int)
    print(measure(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
