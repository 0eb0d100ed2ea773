"""Score new starters on unseen rooms and photographs, beside trivial baselines."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, cycle
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor

from omnipano.omni_core.any2omni.light import GAINS
from omnipano.omni_core.generation import Request
from omnipano.omni_core.pipeline import make_panorama
from omnipano.omni_core.rooms.pairs import Pair, render_pairs
from omnipano.omni_core.sources import Source
from omnipano.omni_core.suitability import is_photograph
from omnipano.omni_core.views import split
from omnipano.omni_core.weights.checkpoint import open_checkpoint
from omnipano.omni_core.weights.loading import Omni, load_model
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.training.bases import Base, Text, starter_base
from omnipano.sphere_core.asig.training.denoising import sample_ddim, sample_picture
from omnipano.sphere_core.datasets.tasks import TASKS
from omnipano.sphere_core.files.tensors import map_tensors
from omnipano.sphere_core.filters.spatial import resize
from omnipano.sphere_core.geometry import Icosahedron
from omnipano.sphere_core.metrics.fidelity import edit_fidelity, ws_psnr
from omnipano.sphere_core.runtime.devices import fast_dtype
from omnipano.sphere_core.training.distributed import World
from omnipano.sphere_core.training.run import Run
from omnipano.sphere_core.vae.codec import build_codec

from .asig import panorama_width
from .data import (
    captioned_pairs,
    held_out_photos,
    light_pairs,
    read_photo,
    training_seeds,
    unseen_seeds,
)
from .halves import HALVES, build_sphere_vae, read_halves
from .plan import Plan
from .report import Section, mean_and_error, spread, table
from .scores import crps, distance

EDITS = ("remove", "add", "light", "decorate")  # held against copying, and the rest the mean
TARGET_RATIO, TARGET_REMOVAL = 0.5, 28.0  # of the baseline's CRPS, and dB inside the object
CRPS_HEADER = ("Task", "CRPS", "Copy the input", "The mean picture", "Ratio", "At most half")


def load_omni(plan: Plan, weights: Path) -> Omni:
    """A model through the released loader, on the plan's device."""
    model = load_model(open_checkpoint(weights), dtype=fast_dtype(plan.device))
    model.network.to(plan.device)
    return model


def load_unet(plan: Plan, weights: Path) -> tuple[Base, Callable[[str], Text]]:
    """An ASIG starter with those weights on the plan's device, and its text encoder."""
    base, encode_text = starter_base(trained=False)
    base.unet.load_state_dict(map_tensors(weights))
    base.unet.to(plan.device)
    return base, encode_text


def unseen_pairs(plan: Plan, rooms: int, tasks: Sequence[str], width: int) -> list[Pair]:
    """The first pair of each task in each unseen room, on the CPU, where the pack stitches."""
    firsts = {}
    for pair in render_pairs(unseen_seeds(rooms), tasks, width, plan.device):
        firsts.setdefault((pair.scene, pair.task), pair)
    return [
        replace(
            pair,
            inputs=tuple(each.cpu() for each in pair.inputs),
            output=pair.output.cpu(),
            missing=None if pair.missing is None else pair.missing.cpu(),
        )
        for pair in firsts.values()
    ]


def sources_of(pair: Pair) -> list[Source]:
    """A pair's inputs as the sampler takes them."""
    mask = None if pair.missing is None else pair.missing[None]
    return [Source(picture[None], mask) for picture in pair.inputs]


def score_omni(plan: Plan, weights: Path) -> Section:
    """Sample every task as the command does, with two draws of each unseen pair."""
    model, width = load_omni(plan, weights), plan.size.omni.panorama_width
    codec, seeds = build_codec(read_halves(plan.vae, HALVES), plan.device, 6), count()

    def draw(pair: Pair) -> Tensor:
        request = Request(pair.instruction, seed=next(seeds), steps=plan.size.sampling_steps)
        return make_panorama(model, codec, request, model.metadata.layout, sources_of(pair))

    def count_refused(panoramas: list[Tensor]) -> str:
        views = (split(panorama[None], model.metadata.layout).pixels for panorama in panoramas)
        return f"{sum(map(is_photograph, views))} of {len(panoramas)}"

    pairs, mean = unseen_pairs(plan, plan.size.scored_rooms, TASKS, width), _mean(plan, width)
    scores, removals, shown, rooms = defaultdict(list), [], {}, []
    for pair in pairs:
        draws, truth = [draw(pair), draw(pair)], pair.output[None]
        given = pair.inputs[0][None] if pair.inputs else torch.zeros_like(truth)
        scores[pair.task].append((crps(draws, truth), *_baselines(given, mean, truth)))
        shown.setdefault(pair.task, [given, draws[0], truth])
        if pair.task == "text":
            rooms.append(draws[0])
        if pair.task == "remove":
            removals.append([edit_fidelity(each, given, truth)[0] for each in (draws[0], given)])

    photos = [read_photo(path, width, torch.device("cpu")) for path in held_out_photos(plan.photos)]
    lights = []
    for photo, tone in zip(photos[: plan.size.scored_rooms], cycle(GAINS)):
        pair = light_pairs("photo", photo, [tone], random.Random(tone))[0]
        given, result, truth = photo[None], draw(pair), pair.output[None]
        lights.append([ws_psnr(result, truth), ws_psnr(given, truth)])
        shown.setdefault("photograph", [given, result, truth])

    is_removed = mean_and_error(ours for ours, _ in removals)[0] >= TARGET_REMOVAL
    truths = [pair.output for pair in pairs if pair.task == "text"]
    paragraphs = [
        f"## Omni², on {plan.size.scored_rooms} unseen rooms",
        table(CRPS_HEADER, (_crps_row(task, scores[task]) for task in TASKS if task in scores)),
        f"A removal, inside the object and its shadow: {_decibels(removals)}. "
        f"That {'meets' if is_removed else 'misses'} the target of {TARGET_REMOVAL:g} dB.",
        f"Light edits of {len(lights)} held-out photographs: {_decibels(lights)}.",
        f"The guard takes {count_refused(photos)} held-out photographs for photographs, and "
        f"{count_refused(truths)} unseen rooms. On those it refuses all edits but of the light.",
        f"The sheet has an input, a result and the truth for each of: {', '.join(shown)}. "
        "More rooms from text follow.",
    ]
    return Section(paragraphs, [*(each for row in shown.values() for each in row), *rooms[1:]], 3)


def score_asig(plan: Plan, weights: Path) -> Section:
    """Draw each unseen room's caption twice, and render it with no field."""
    (base, encode_text), level = load_unet(plan, weights), plan.size.unet.level
    vae = build_sphere_vae(read_halves(plan.vae, ["decoder"]), plan.device)
    run, side = Run(weights, world=World(plan.device)), Icosahedron.at_level(level).size
    seeds, width = count(), panorama_width(level)

    def draw(caption: str) -> Tensor:
        texts = encode_text(caption), encode_text("")
        sample = partial(sample_ddim, base, *texts, side, next(seeds), plan.size.sampling_steps)
        with seam_aware(base.unet):
            return sample_picture(sample, vae, run)[None].clamp(0, 1)

    pairs = captioned_pairs(unseen_seeds(plan.size.scored_rooms), width, plan.device)
    mean, scores, pictures = _mean(plan, width), [], []
    for pair in pairs:
        draws, truth = [draw(pair.instruction), draw(pair.instruction)], pair.output[None].cpu()
        scores.append((crps(draws, truth), *_baselines(torch.zeros_like(truth), mean, truth)))
        pictures += [*draws, truth]
    paragraphs = [
        f"## ASIG at level {level}, on {len(pairs)} unseen rooms",
        table(CRPS_HEADER, [_crps_row("text", scores)]),
        "The sheet has two draws and the truth for each caption:",
        "\n".join(f"- {pair.instruction}" for pair in pairs),
    ]
    return Section(paragraphs, pictures, 3)


def _mean(plan: Plan, width: int) -> Tensor:
    """The mean picture (1, 3, H, W) of some training rooms. It has no detail, so they are small."""
    seeds = training_seeds(0, plan.size.mean_rooms)
    rooms = [pair.output for pair in captioned_pairs(seeds, width // 4, plan.device)]
    mean = torch.stack(rooms).mean(0, keepdim=True).cpu()
    return resize(mean, mean.new_empty(1, 3, width // 2, width))


def _baselines(given: Tensor, mean: Tensor, truth: Tensor) -> tuple[float, float]:
    return distance(given, truth), distance(mean, truth)


def _crps_row(task: str, scores: Iterable[tuple[float, float, float]]) -> list[str]:
    ours, copied, mean = zip(*scores, strict=True)
    ratio = fmean(ours) / fmean(copied if task in EDITS else mean)
    copying = "" if task == "text" else spread(copied)
    verdict = "yes" if ratio <= TARGET_RATIO else "no"
    return [task, spread(ours), copying, spread(mean), f"{ratio:.2f}", verdict]


def _decibels(scores: Sequence[Sequence[float]]) -> str:
    ours, copied = (spread((row[column] for row in scores), 1) for column in range(2))
    return f"{ours} dB, against {copied} for copying the input"
