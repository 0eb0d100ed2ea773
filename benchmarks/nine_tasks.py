"""Score the starter on all nine tasks, in rooms that it never saw, beside trivial baselines."""

import argparse
import json
import sys
from itertools import count
from pathlib import Path
from statistics import fmean

import torch

from omnipano.omni_core.depth_inputs import depth_for_model
from omnipano.omni_core.generation import Request
from omnipano.omni_core.pipeline import make_panorama
from omnipano.omni_core.rooms.boxes.pairs import box_room_scene
from omnipano.omni_core.sources import Source
from omnipano.omni_core.weights.checkpoint import STARTER, open_checkpoint
from omnipano.omni_core.weights.loading import load_model
from omnipano.sphere_core.choices import INVERTED_DISPARITY
from omnipano.sphere_core.datasets.tasks import TASKS
from omnipano.sphere_core.files.writing import write_image
from omnipano.sphere_core.runtime.devices import best_device, fast_dtype
from omnipano.sphere_core.vae.codec import load_codec

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from recipes.report import spread
from recipes.scores import crps, distance

WIDTH = 512


def case(name, task):
    """(instruction, sources, the true result)."""
    scene = box_room_scene(name, WIDTH, [task])
    record = next(record for record in scene.records if record.task == task)
    inputs = [scene.pictures[path][None].clamp(0, 1) for path in record.input_images]
    holed = task in ("inpaint", "outpaint")
    sources = [Source(x, (x == 0).all(1, keepdim=True).float() if holed else None) for x in inputs]
    return record.instruction, sources, scene.pictures[record.output_image][None]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a new folder for the pictures and scores")
    parser.add_argument("--model", type=Path, default=STARTER)
    parser.add_argument("--rooms", type=int, default=10)
    parser.add_argument("--fast", action="store_true", help="sample with the fast preset")
    parser.add_argument("--tasks", nargs="+", choices=TASKS, default=TASKS)
    args = parser.parse_args()
    device = best_device()
    model, codec = load_model(open_checkpoint(args.model), dtype=fast_dtype(device)), load_codec()
    model.network.to(device)
    mean = torch.stack([case(f"train_{index:04}", "text")[2] for index in range(100)]).mean(0)
    scores = {}

    print("| Task | Starter | Copy the input | The mean picture | Lead over the better |")
    for task in args.tasks:
        rows, seeds = [], count(2 * args.rooms * TASKS.index(task))
        for index in range(args.rooms):
            prompt, sources, truth = case(f"unseen_{index}", task)
            if task == "depth":
                maps, encoding = sources[0].panorama, model.metadata.depth_encoding
                sources = [Source(depth_for_model(maps, INVERTED_DISPARITY, encoding))]
            requests = [Request(prompt, seed=next(seeds), fast=args.fast) for _ in range(2)]
            draws = [
                make_panorama(model, codec, r, model.metadata.layout, sources) for r in requests
            ]
            given = sources[0].panorama if sources else torch.zeros_like(truth)
            rows.append((crps(draws, truth), distance(given, truth), distance(mean, truth)))
            for part, picture in {"input": given, "result": draws[0], "truth": truth}.items():
                write_image(args.work / f"{task}_{index}_{part}.png", picture[0])
        ours, *baselines = scores[task] = list(zip(*rows, strict=True))
        leads = [theirs - own for own, theirs in zip(ours, min(baselines, key=fmean), strict=True)]
        means = " | ".join(f"{fmean(column):.2f}" for column in (ours, *baselines))
        print(f"| {task} | {means} | {spread(leads)} |", flush=True)
    (args.work / "scores.json").write_text(json.dumps(scores))


if __name__ == "__main__":
    main()
