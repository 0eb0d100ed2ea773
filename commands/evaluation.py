"""`omnipano evaluate`."""

import argparse
from pathlib import Path

from ..omni_core.any2omni.defaults import NONE
from ..sphere_core.datasets.tasks import TASKS
from ..sphere_core.runtime.standards import STANDARD_CLIP, STANDARD_INCEPTION
from .arguments import Commands, positive
from .datasets import name_left_out
from .omni_options import Choice, add_sampling_options, request_of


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

    from ..omni_core.training import evaluation
    from ..sphere_core.files.atomic import require_writable
    from ..sphere_core.vae.codec import load_codec

    require_writable(args.output)
    name_left_out(*filter(None, (args.data, args.results)))
    real, clip = evaluation.read_set(args.data), None if args.clip == NONE else args.clip
    if args.results:
        made = evaluation.read_set(args.results)
        networks = evaluation.load_networks([*real, *made], args.features, clip, tqdm)
        return evaluation.write_report(args.output, made, real, *networks, {}, tqdm)
    choice, request = Choice.of(args), request_of(args, "")
    records = evaluation.choose_records(args.data, args.tasks, args.count, args.seed)
    evaluation.check_records(records, choice.spec, choice.layout, request)
    real = evaluation.targets_of(records, real)
    networks = evaluation.load_networks(real, args.features, clip, tqdm)
    sampler = choice.load(), load_codec(args.vae), choice.layout, request
    made, tasks = evaluation.sample_tasks(records, *sampler, args.output / "results", tqdm)
    return evaluation.write_report(args.output, made, real, *networks, tasks, tqdm)
