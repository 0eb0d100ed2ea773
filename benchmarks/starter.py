"""Score the starter on what it never trained on, beside trivial baselines."""

import argparse
import sys
from itertools import count, islice
from pathlib import Path
from statistics import fmean

from omnipano.omni_core.generation import Request
from omnipano.omni_core.pipeline import make_panorama
from omnipano.omni_core.rooms.boxes.scene import COLOURS
from omnipano.omni_core.weights.checkpoint import STARTER, open_checkpoint
from omnipano.omni_core.weights.loading import load_model
from omnipano.sphere_core.datasets.manifest import read_dataset
from omnipano.sphere_core.files.reading import read_image
from omnipano.sphere_core.files.writing import write_image
from omnipano.sphere_core.runtime.devices import best_device, fast_dtype
from omnipano.sphere_core.vae.codec import load_codec

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from recipes import scores
from recipes.data import HELD_OUT


def report(title: str, rows: list[tuple[float, float, float]], third: str, worst) -> None:
    ours, copied, others = zip(*rows, strict=True)
    least = min(a - b for a, b, _ in rows)
    print(
        f"{title} ({len(rows)}): {fmean(ours):.1f} dB, copying {fmean(copied):.1f} dB, least gain "
        f"{least:+.1f}; {third} {worst(others):.3f} at worst",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="the folder of real panoramas, as .jpg")
    parser.add_argument(
        "data", type=Path, nargs="?", help="the training set, to score unseen captions"
    )
    parser.add_argument("--model", type=Path, default=STARTER)
    parser.add_argument("--prompts", type=int, default=50)
    parser.add_argument("--rooms", type=int, default=20)
    parser.add_argument("--tones", nargs="+", default=["warm", "cold", "dim", "bright"])
    parser.add_argument("--pictures", type=Path, help="a new folder for every result")
    args = parser.parse_args()
    device = best_device()
    model, codec = load_model(open_checkpoint(args.model), dtype=fast_dtype(device)), load_codec()
    model.network.to(device)
    seeds = count()

    def make(prompt, sources):
        request = Request(prompt, seed=next(seeds))
        panorama = make_panorama(model, codec, request, model.metadata.layout, sources)
        if args.pictures:
            write_image(args.pictures / f"{request.seed:03} {prompt.rstrip('.')}.jpg", panorama[0])
        return panorama

    if args.data:
        trained = [record.instruction for record in read_dataset(args.data)]
        prompts = islice(scores.unseen_prompts(trained), args.prompts)
        right = sum(scores.wall_colour(make(prompt, [])) == walls for prompt, walls in prompts)
        print(f"Wall colour: {right} of {args.prompts}; chance is 1 in {len(COLOURS)}", flush=True)
    removals = list(islice(scores.removal_scores(make, 1024), args.rooms))
    report("Removal, inside the object", removals, "opposite hemisphere changed", max)
    photos = [read_image(args.photos / f"{name}.jpg")[0] for name in HELD_OUT]
    for tone in args.tones:
        lit = [scores.light_score(make, photo, tone) for photo in photos]
        report(f"Light, {tone}", lit, "detail correlation", min)


if __name__ == "__main__":
    main()
