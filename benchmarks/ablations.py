"""Omni²'s ablations and its route from flat pictures, with small models. Run it again to resume."""

import argparse
import copy
import sys
from dataclasses import replace
from pathlib import Path

import torch
from torch.nn import functional as F
from tqdm import tqdm

from omnipano.omni_core.any2omni.room_pairs import room_job, room_scene
from omnipano.omni_core.generation import Request, generate, plan
from omnipano.omni_core.model.layers import Block
from omnipano.omni_core.prompts import UNCONDITIONAL, words_of
from omnipano.omni_core.training.finetune import add_lora
from omnipano.omni_core.training.latents import encode_files
from omnipano.omni_core.training.objective import FlowObjective, Sample, sample_of
from omnipano.omni_core.views import Views, latent_shape, split, stitch
from omnipano.omni_core.weights.loading import ModelSpec
from omnipano.omni_core.weights.metadata import ModelMetadata
from omnipano.sphere_core.datasets.building import build_dataset
from omnipano.sphere_core.datasets.manifest import pictures_of, read_dataset
from omnipano.sphere_core.files.writing import write_picture
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.metrics.fidelity import edit_fidelity, view_agreement
from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.progress import loss_bar
from omnipano.sphere_core.training.run import Run
from omnipano.sphere_core.vae.codec import SCALE, load_codec

sys.path.append(str(Path(__file__).parents[1] / "scripts"))
from recipes.network import build_network, build_tokenizer
from recipes.training import NOISY_TIMES, optimizers

LAYOUT, WIDTH, ROOMS, UNSEEN = Viewports(64, 110.0), 256, 500, 16
TASKS, SHAPE, TOKENS = ("text", "remove", "decorate"), latent_shape(LAYOUT), 16
METADATA = ModelMetadata(LAYOUT, True, None, UNCONDITIONAL, 2.0, 1.0, 1.0)


class CausalBlock(Block):
    """OmniGen's own mask: a view sees itself whole, and only the views before it."""

    def forward(self, x, angles, prefix, padding_mask):
        queries, own = self.project(x, angles)
        keys, values = (torch.cat(pair, 2) for pair in zip(prefix, own, strict=True))
        order = (torch.arange(x.shape[1], device=x.device) + TOKENS - 1) // TOKENS
        attention_mask = F.pad(order[:, None] >= order, (prefix.keys.shape[2], 0), value=True)
        attention_mask = attention_mask if padding_mask is None else attention_mask & padding_mask
        return self.absorb(x, F.scaled_dot_product_attention(queries, keys, values, attention_mask))


class Study:
    """The data that all the models share, and their training and sampling."""

    def __init__(self, work: Path, steps: int) -> None:
        self.work, self.steps, self.codec = work, steps, load_codec()
        jobs = [room_job(f"train_{index:04}", WIDTH, TASKS) for index in range(ROOMS)]
        build_dataset(work / "rooms", jobs, tqdm)
        self.records = read_dataset(work / "rooms")
        paths = tqdm(pictures_of(self.records))
        self.latents = encode_files(paths, LAYOUT, self.codec.encode, work / "latents")
        self.tokenizer = build_tokenizer(words_of(*(each.instruction for each in self.records)))
        self.rooms = [room_scene(f"unseen_{index}", WIDTH, TASKS) for index in range(UNSEEN)]

    def samples(self, task):
        return [sample_of(r, self.latents, self.tokenizer) for r in self.records if r.task == task]

    def network(self):
        torch.manual_seed(0)
        return build_network(self.tokenizer.get_vocab_size(), grid=4)

    def trained(self, name, network, samples, batch, chosen=None):
        objective = FlowObjective(network, self.tokenizer, samples, times=NOISY_TIMES)
        schedule, folder = Schedule(self.steps, batch, batch, 50, 0.5), self.work / name
        with loss_bar() as report:
            task = TrainingTask(objective, chosen or optimizers(network), schedule, name)
            train(task, Run(folder, report, folder=folder, review_every=0))
        return network

    def draw(self, network, prompt, seed, images=(), shape=SHAPE):
        spec = ModelSpec(network.settings, self.tokenizer, METADATA)
        checked = plan(spec, Request(prompt, seed=seed, steps=25), images, shape)
        return generate(network, checked, network.pos_embed.device)[0]

    def encode(self, panorama):
        return self.codec.encode(split(panorama[None], LAYOUT).pixels[0]) * SCALE

    def decode(self, latents):
        return self.codec.decode(latents / SCALE)

    def picture(self, latents):
        return stitch(Views(self.decode(latents)[None], LAYOUT))


def mean_and_error(values):
    values = torch.tensor(values)
    return f"{values.mean():.1f} ± {values.std() / len(values) ** 0.5:.1f}"


def agreement(study, title, make):
    """Print the agreement of `make(room, seed)`, and return a row of its pictures."""
    latents = [make(room, seed) for seed, room in enumerate(study.rooms)]
    scores = [view_agreement(study.decode(each), LAYOUT) for each in latents]
    print(f"| {title} | {mean_and_error(scores)} |", flush=True)
    return torch.cat([study.picture(each) for each in latents[:4]], -1)


def views_study(study):
    def together(network):
        return lambda room, seed: study.draw(network, room.records[0].instruction, seed)

    def apart(room, seed):
        prompt, shape = room.records[0].instruction, (1, *SHAPE[1:])
        return torch.cat([study.draw(flat, prompt, 6 * seed + k, (), shape) for k in range(6)])

    texts, causal = study.samples("text"), study.network()
    for block in causal.llm.layers:
        block.__class__ = CausalBlock
    singles = [Sample(text.prefix, view[None]) for text in texts for view in text.target]
    flat = study.trained("flat", study.network(), singles, 48)
    adapted = copy.deepcopy(flat)
    _, factors = add_lora(adapted, 16)
    adam = [torch.optim.AdamW(factors, 1e-3, weight_decay=0.0)]
    makers = {
        "True rooms, through the VAE": lambda r, _: study.encode(r.pictures[Path("room.png")]),
        "Bidirectional": together(study.trained("bidirectional", study.network(), texts, 16)),
        "Causal": together(study.trained("causal", causal, texts, 16)),
        "Flat model, view by view": apart,
        "Flat model, six views at once": together(flat),
        "Flat model with a LoRA": together(study.trained("lora", adapted, texts, 16, adam)),
    }
    print("| Model | Agreement, dB |")
    return [agreement(study, title, make) for title, make in makers.items()]


def loss_study(study, task):
    samples = study.samples(task)
    variants = {
        "weighted": [replace(s, change=(s.prefix.pieces[1], s.target)) for s in samples],
        "plain": [replace(s, change=None) for s in samples],
    }
    cases = []
    for room in study.rooms:
        record = next(record for record in room.records if record.task == task)
        source, truth = (study.encode(room.pictures[path]) for path in pictures_of([record]))
        cases.append((record.instruction, source, study.picture(source), study.picture(truth)))
    results = {"copy the input": [case[2] for case in cases]}
    for name, chosen in variants.items():
        network = study.trained(f"{task}_{name}", study.network(), chosen, 8)
        drawn = (study.draw(network, case[0], seed, [case[1]]) for seed, case in enumerate(cases))
        results[name] = [*map(study.picture, drawn)]
    print(f"| {task} | Inside the change, dB | Outside, dB |")
    for name, pictures in results.items():
        scores = [edit_fidelity(x, *case[2:]) for x, case in zip(pictures, cases, strict=True)]
        print(f"| {name} | {' | '.join(map(mean_and_error, zip(*scores, strict=True)))} |")
    return [torch.cat(row[:4], -1) for row in results.values()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="a folder for the data, models and pictures")
    parser.add_argument("--steps", type=int, default=700)
    args = parser.parse_args()

    study = Study(args.work, args.steps)
    sheets = {"views": views_study(study)}
    sheets["losses"] = [*loss_study(study, "remove"), *loss_study(study, "decorate")]
    for name, rows in sheets.items():
        (args.work / f"{name}.png").unlink(missing_ok=True)
        write_picture(args.work / f"{name}.png", Frame(torch.cat(rows, -2)))


if __name__ == "__main__":
    main()
