"""Answer each ablation, by the differences between two arms on the same unseen rooms and noise."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import torch
from scipy import stats
from torch import Tensor

from omnipano.omni_core.generation import Request
from omnipano.omni_core.pipeline import make_views
from omnipano.omni_core.views import Views, map_views, split, stitch
from omnipano.sphere_core.asig.training.denoising import sample_ddim
from omnipano.sphere_core.asig.training.unet import PaddedNoiseObjective
from omnipano.sphere_core.geometry import Icosahedron
from omnipano.sphere_core.metrics.fidelity import edit_fidelity, view_agreement
from omnipano.sphere_core.runtime.devices import mixed_precision
from omnipano.sphere_core.vae.codec import build_codec

from .ablations import OMNI_ARMS, TASK_SHARES, UNET_ARMS, padding, set_attention, weights_of
from .asig import shard_maker
from .data import unseen_seeds
from .halves import HALVES, read_halves
from .plan import Plan
from .report import Section, mean_and_error, spread, table
from .scores import border_step
from .starter_scores import load_omni, load_unet, sources_of, unseen_pairs

CONFIDENCE = 0.95
SHOWN = 4  # rooms on the sheet
LOSS_DRAWS = 8  # of noise and time, for each room's held-out loss
Scores = dict[tuple[str, str], list[float]]  # (arm, measure) -> a value for each room


class Claim(NamedTuple):
    """A paper expects the `favoured` arm to beat the `other`: by more of a measure, or by less."""

    title: str
    measure: str
    favoured: str
    other: str
    more_is_better: bool = True


CLAIMS = (
    Claim("Bidirectional attention joins the views", "view agreement, dB", "plain", "causal"),
    Claim("The weighted loss helps a removal", "remove, dB inside", "weighted", "plain"),
    Claim("The weighted loss helps a removal", "remove, dB outside", "weighted", "plain"),
    Claim("The plain loss suits decoration", "decorate, dB inside", "plain", "weighted"),
    Claim("The plain loss suits decoration", "decorate, dB outside", "plain", "weighted"),
    Claim("Seam-aware padding hides borders", "border step", "padded", "unpadded", False),
    Claim("Seam-aware padding helps learning", "held-out loss x 100", "padded", "unpadded", False),
)


def answer(gains: Sequence[float]) -> str:
    """Whether the rooms' gains are above zero or below it, by Student's two-sided paired test."""
    mean, error = mean_and_error(gains)
    freedom = sum(map(math.isfinite, gains)) - 1
    is_clear = abs(mean) > error * stats.t.ppf((1 + CONFIDENCE) / 2, freedom)
    if not is_clear:
        return "no clear difference"
    return "holds" if mean > 0 else "the reverse holds"


def score_ablations(plan: Plan) -> Section:
    """A table of the claims, and a sheet of the Omni² arms' pictures."""
    scores, rows = _score_omni_arms(plan)
    scores |= _score_unet_arms(plan)
    header = ("Claim", "Measure", "The paper's way", "The other way", "Gain", "Answer")
    paragraphs = [
        f"## Ablations, on {plan.size.ablation_rooms} unseen rooms",
        table(header, (_claim_row(claim, scores) for claim in CLAIMS)),
        f"An answer is clear at {CONFIDENCE:.0%} confidence over the rooms. Each arm was trained "
        "once, so the errors leave out the luck of training.",
        f"The sheet's rows: {'; '.join(rows)}.",
    ]
    columns = min(SHOWN, *map(len, rows.values()))
    return Section(paragraphs, [each for row in rows.values() for each in row[:columns]], columns)


def _claim_row(claim: Claim, scores: Scores) -> list[str]:
    ours, theirs = scores[claim.favoured, claim.measure], scores[claim.other, claim.measure]
    sign = 1 if claim.more_is_better else -1
    gains = [sign * (first - second) for first, second in zip(ours, theirs, strict=True)]
    return [claim.title, claim.measure, spread(ours), spread(theirs), spread(gains), answer(gains)]


def _score_omni_arms(plan: Plan) -> tuple[Scores, dict[str, list[Tensor]]]:
    """Nothing is composited, so an edit's input and truth go through the VAE as well."""
    size, steps = plan.size.ablated_omni, plan.size.sampling_steps
    codec = build_codec(read_halves(plan.vae, HALVES), plan.device, 6)
    models = {arm: load_omni(plan, weights_of(plan, arm)) for arm in OMNI_ARMS}
    for arm, model in models.items():
        set_attention(model.network, arm)

    def through_vae(panorama: Tensor) -> Tensor:
        latents = map_views(codec.encode, split(panorama[None], size.layout).pixels)
        return stitch(Views(map_views(codec.decode, latents), size.layout))

    scores, rows = defaultdict(list), defaultdict(list)
    pairs = unseen_pairs(plan, plan.size.ablation_rooms, list(TASK_SHARES), size.panorama_width)
    for seed, pair in enumerate(pairs):
        request, is_edit = Request(pair.instruction, seed=seed, steps=steps), bool(pair.inputs)
        if is_edit:
            source, truth = through_vae(pair.inputs[0]), through_vae(pair.output)
            rows[f"{pair.task}, the input"].append(source)
        for arm in ("weighted", "plain") if is_edit else ("plain", "causal"):
            views = make_views(models[arm], codec, request, size.layout, sources_of(pair))
            result = stitch(views)
            rows[f"{pair.task}, {arm}"].append(result)
            if is_edit:
                inside, outside = edit_fidelity(result, source, truth)
                scores[arm, f"{pair.task}, dB inside"].append(inside)
                scores[arm, f"{pair.task}, dB outside"].append(outside)
            else:
                agreement = view_agreement(views.pixels[0], size.layout)
                scores[arm, "view agreement, dB"].append(agreement)
    return scores, rows


def _score_unet_arms(plan: Plan) -> Scores:
    level, scores = plan.size.ablated_unet.level, defaultdict(list)
    unseen = shard_maker(plan, level)(unseen_seeds(plan.size.ablation_rooms))
    side, steps = Icosahedron.at_level(level).size, plan.size.sampling_steps
    for arm in UNET_ARMS:
        base, encode_text = load_unet(plan, weights_of(plan, arm))
        for seed, entry in enumerate(unseen.entries):
            text = encode_text(entry.instruction)
            objective = PaddedNoiseObjective(base, [(unseen.latents[entry.output], text)], text)
            with padding(base.unet, arm), mixed_precision(plan.device):
                loss = objective([torch.Generator().manual_seed(seed)] * LOSS_DRAWS)
                latents = sample_ddim(base, text, text, side, seed, steps, guidance=1)
            scores[arm, "held-out loss x 100"].append(100 * float(loss))
            scores[arm, "border step"].append(border_step(latents))
    return scores
