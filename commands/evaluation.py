"""`omnipano evaluate`."""

import argparse
import random
from pathlib import Path
from typing import TYPE_CHECKING

from ..omni_core.any2omni.defaults import NONE, TASKS
from ..sphere_core.kinds import STANDARD_CLIP, STANDARD_INCEPTION
from .arguments import Commands, positive
from .datasets import name_left_out
from .omni_options import Choice, add_sampling_options, request_of

if TYPE_CHECKING:
    from ..omni_core.any2omni.dataset import Record


def add_commands(commands: Commands) -> None:
    parser = commands.add_parser("evaluate", help="score a model, or a folder of results")
    parser.set_defaults(run=evaluate)
    add = parser.add_argument
    add("data", metavar="DATA", type=Path, help="a dataset, or a folder of real panoramas")
    add("-o", "--output", type=Path, required=True, help="a new folder for the report")
    add("--results", type=Path, help="panoramas from any method; without it, the model samples")
    add("--tasks", nargs="+", choices=TASKS, default=TASKS, help="which records to sample")
    add("--count", type=positive, help="how many of them, chosen by the seed (default: all)")
    add("--features", default=STANDARD_INCEPTION, help="for FID, KID and IS: also any timm/ name")
    add("--clip", default=STANDARD_CLIP, help=f"for CLIP-FID and CLIP score: a hub name, or {NONE}")
    add_sampling_options(parser)


def evaluate(args: argparse.Namespace) -> Path:
    from tqdm import tqdm

    from ..omni_core.evaluation import Table, read_set, sample_tasks, write_report
    from ..sphere_core.devices import best_device
    from ..sphere_core.files.atomic import require_writable
    from ..sphere_core.files.images import read_whole
    from ..sphere_core.metrics.networks import load_classifier, load_embedder
    from ..sphere_core.vae import load_codec

    require_writable(args.output)
    name_left_out(*filter(None, (args.data, args.results)))
    real, made = read_set(args.data), read_set(args.results) if args.results else []
    if not args.results:
        choice = Choice.of(args)
        records = _chosen_records(args, choice)
        targets = {record.output_image for record in records}
        real = kept if len(kept := [one for one in real if one.path in targets]) > 1 else real
    for example in tqdm([*real, *made], "Checking", leave=False):
        read_whole(example.path)
    classifier = load_classifier(args.features, best_device())
    embedder = None if args.clip == NONE else load_embedder(args.clip, best_device())
    tasks: Table = {}
    if not args.results:
        sampler = choice.load(), load_codec(args.vae), choice.layout, request_of(args, "")
        made, tasks = sample_tasks(records, *sampler, args.output / "results", tqdm)
    return write_report(args.output, made, real, classifier, embedder, tasks, tqdm)


def _chosen_records(args: argparse.Namespace, choice: Choice) -> list["Record"]:
    from ..omni_core.any2omni.dataset import read_dataset
    from ..omni_core.pipeline import check_request
    from ..omni_core.sources import read_source

    records = [record for record in read_dataset(args.data) if record.task in args.tasks]
    if args.count and args.count < len(records):
        records = random.Random(args.seed).sample(records, args.count)
    if len(records) < 2:
        raise ValueError("Comparing sets takes at least two records. Choose more, or other tasks.")
    for record in records:
        sources = [read_source(path) for path in record.input_images]
        check_request(
            choice.card, request_of(args, record.instruction), choice.layout, len(sources)
        )
    return records
