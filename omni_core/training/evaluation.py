"""Score a model on a dataset, or any folder of results against one."""

import json
import math
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import torch

from ...sphere_core.choices import AUTO
from ...sphere_core.datasets.manifest import Example, Record, examples_in, read_dataset
from ...sphere_core.files.atomic import write_files
from ...sphere_core.files.text import text_writer
from ...sphere_core.files.whole_spheres import read_whole
from ...sphere_core.files.writing import write_image
from ...sphere_core.filters.spatial import resize
from ...sphere_core.geometry import Viewports
from ...sphere_core.metrics.fidelity import edit_fidelity, view_agreement
from ...sphere_core.metrics.networks import Classifier, Embedder, load_classifier, load_embedder
from ...sphere_core.metrics.protocols import Figures, compare, survey
from ...sphere_core.runtime.devices import best_device
from ...sphere_core.runtime.progress import Progress
from ...sphere_core.runtime.standards import STANDARD_CLIP, STANDARD_INCEPTION
from ...sphere_core.vae.codec import Codec
from ..depth_inputs import depth_for_model
from ..generation import Request
from ..pipeline import check_request, finish_views, make_views
from ..sources import Source, read_source
from ..weights.loading import ModelSpec, Omni

Table = Mapping[str, Figures]
RELIABLE = 2048  # pictures, below which a FID is mostly its own bias
FILLED = ("inpaint", "outpaint")


def read_set(folder: Path) -> list[Example]:
    """The panoramas of one side of a comparison."""
    if len(examples := examples_in(folder)) < 2:
        raise ValueError(f"{folder} holds one panorama. Comparing sets takes at least two.")
    return examples


def choose_records(
    folder: Path, tasks: Sequence[str], count: int | None, seed: int
) -> list[Record]:
    """A dataset's records of these tasks, or a random `count` of them."""
    records = [record for record in read_dataset(folder) if record.task in tasks]
    if count and count < len(records):
        records = random.Random(seed).sample(records, count)
    if len(records) < 2:
        raise ValueError("Comparing sets takes at least two records. Choose more, or other tasks.")
    return records


def check_records(
    records: Sequence[Record], model: ModelSpec, layout: Viewports, request: Request
) -> None:
    """Reject a record that the model can't follow, before any is sampled."""
    for record in records:
        sources = [read_source(path) for path in record.input_images]
        check_request(model, replace(request, prompt=record.instruction), layout, len(sources))


def targets_of(records: Sequence[Record], real: list[Example]) -> list[Example]:
    """The records' own results among `real`, if they are enough to compare with."""
    targets = {record.output_image for record in records}
    return kept if len(kept := [one for one in real if one.path in targets]) > 1 else real


def load_networks(
    examples: Sequence[Example], features: str, clip: str | None, progress: Progress
) -> tuple[Classifier, Embedder | None]:
    """Those that score pictures, once each of the `examples` has been seen to load."""
    for example in progress(examples):
        read_whole(example.path)
    device = best_device()
    return load_classifier(features, device), load_embedder(clip, device) if clip else None


def sample_tasks(
    records: Sequence[Record],
    model: Omni,
    codec: Codec,
    layout: Viewports,
    request: Request,
    folder: Path,
    progress: Progress = iter,
) -> tuple[list[Example], Table]:
    """Follow each record with `request`'s settings, save the results, and score each task."""
    made, scores = [], defaultdict[str, list[Figures]](list)
    for index, record in enumerate(progress(records)):
        sources = [_source(record, path, model) for path in record.input_images]
        own = replace(request, prompt=record.instruction, seed=request.seed + index)
        views = make_views(model, codec, own, layout, sources)
        result, path = finish_views(views, sources), folder / f"{index:05}_{record.task}.png"
        write_image(path, result[0])
        caption = record.instruction if record.task == "text" else ""
        made.append(Example(path, caption, path.name))
        row = {"view agreement": view_agreement(views.pixels[0], layout)}
        if sources:
            source, truth = sources[0].panorama, resize(read_whole(record.output_image), result)
            for suffix, picture in (("", result), (", copying", source)):
                inside, outside = edit_fidelity(picture, source, truth)
                row |= {f"inside the change{suffix}": inside, f"outside it{suffix}": outside}
        scores[record.task].append(row)
    return made, {task: {"records": len(rows), **_means(rows)} for task, rows in scores.items()}


def write_report(
    folder: Path,
    made: Sequence[Example],
    real: Sequence[Example],
    classifier: Classifier,
    embedder: Embedder | None,
    tasks: Table,
    progress: Progress = iter,
) -> Path:
    """report.md and report.json. Returns the first."""
    surveys = (
        survey(((read_whole(path), text) for path, text, _ in progress(each)), classifier, embedder)
        for each in (made, real)
    )
    sets = compare(*surveys)
    notes = _notes(len(made), len(real), classifier, embedder, "CLIP score" in sets["panorama"])
    networks = {"features": classifier.name, "clip": embedder and embedder.name}
    fields = {"version": 1, **networks, "notes": notes, "sets": sets, "tasks": tasks}
    parts = ["# Evaluation", "\n".join(f"- {note}" for note in notes), _markdown(sets)]
    parts += ["Decibels, by task:", _markdown(tasks)] if tasks else []
    texts = {"json": json.dumps(fields, indent=2), "md": "\n\n".join(parts)}
    write_files(
        {folder / f"report.{kind}": text_writer(f"{text}\n") for kind, text in texts.items()}
    )
    return folder / "report.md"


def _source(record: Record, path: Path, model: ModelSpec) -> Source:
    """In a dataset, the holes to fill may be black rather than transparent."""
    source = read_source(path)
    if record.task == "depth":
        kind, encoding = record.depth_encoding or AUTO, model.metadata.depth_encoding
        return source._replace(panorama=depth_for_model(source.panorama, kind, encoding))
    if record.task not in FILLED or source.mask is not None:
        return source
    holes = (source.panorama == 0).all(1, keepdim=True)
    return Source(source.panorama, holes.to(torch.float32) if holes.any() else None)


def _means(rows: Sequence[Figures]) -> Figures:
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {n: [row[n] for row in rows if math.isfinite(row.get(n, math.nan))] for n in names}
    return {name: fmean(values) for name, values in columns.items() if values}


def _notes(
    made: int, real: int, classifier: Classifier, embedder: Embedder | None, scored_text: bool
) -> list[str]:
    def used(measures: str, name: str, standard: str) -> str:
        caveat = "" if name == standard else ", not the standard network: published figures differ"
        return f"{measures}: {name}{caveat}."

    notes = [f"{made} results against {real} real panoramas. The patches' FID is patch FID."]
    if min(made, real) < RELIABLE:
        notes.append("With so few, FID is biased upwards. Compare sets of one size, or use KID.")
    notes.append(used("FID, KID and IS", classifier.name, STANDARD_INCEPTION))
    if embedder:
        notes.append(used("CLIP-FID and CLIP score", embedder.name, STANDARD_CLIP))
    else:
        notes.append("Left out: CLIP-FID, since no network was chosen for it.")
    if not scored_text:
        notes.append("Left out: CLIP score, which needs captions and a network that reads them.")
    return [*notes, "Left out: FAED, which needs an autoencoder of its own."]


def _markdown(table: Table) -> str:
    names = sorted({name for row in table.values() for name in row}, key=str.lower)
    lines = [["", *table], ["---"] * (len(table) + 1)]
    lines += [[n, *(f"{r[n]:.4g}" if n in r else "" for r in table.values())] for n in names]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
