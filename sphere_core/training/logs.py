"""Logging: a plot of the training and validation loss, and sample panoramas."""

import io
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image
from torch import Tensor

from ..files.atomic import write_files
from ..files.eight_bit import pillow_writer, to_pillow
from ..files.text import text_writer
from ..files.writing import write_image
from .run import PLOT, Status

Curve = Sequence[tuple[int, float]]
WIDTH, PLOT_HEIGHT, POINTS = 768, 320, 200


@contextmanager
def _unless_open() -> Iterator[None]:
    """Windows won't replace a file that a program has open, which is no reason to stop a run."""
    try:
        yield
    except PermissionError as error:
        logging.warning(
            "omnipano: close %s to let it be updated", error.filename2 or error.filename
        )


def plot(losses: Curve, held_out: Curve) -> Image.Image:
    """One step's loss is mostly noise, so a longer run is drawn as the means of stretches."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(WIDTH / 100, PLOT_HEIGHT / 100), layout="constrained")
    axes = figure.subplots()
    stretches = np.array_split(
        np.array(losses), min(POINTS, max(20, len(losses) // 10), len(losses))
    )
    axes.plot(*np.transpose([stretch.mean(0) for stretch in stretches]), label="training")
    if held_out:
        axes.plot(*np.transpose(held_out), "o-", label="held out")
    axes.set(xlabel="step", ylabel="loss")
    axes.legend(loc="upper right")
    axes.grid(alpha=0.3)
    file = io.BytesIO()
    figure.savefig(file, format="png", dpi=100)
    return Image.open(file).convert("RGB")


def dashboard(status: Status) -> Image.Image:
    """The plot, with the last sample below it."""
    curves = plot(status.losses, status.held_out)
    if status.sample is None:
        return curves
    page = Image.new("RGB", (WIDTH, PLOT_HEIGHT + WIDTH // 2))
    page.paste(curves)
    page.paste(to_pillow(status.sample).resize((WIDTH, WIDTH // 2)), (0, PLOT_HEIGHT))
    return page


@_unless_open()
def save_plot(work: Path, losses: Curve, held_out: Curve) -> None:
    """As a picture, and as a table."""
    scored = dict(held_out)
    rows = (f"{step},{loss},{scored.get(step, '')}\n" for step, loss in losses)
    table = text_writer("".join(["step,training,held_out\n", *rows]))
    picture = pillow_writer(plot(losses, held_out), "PNG")
    write_files({work / PLOT: picture, work / "loss.csv": table}, replace=True)


@_unless_open()
def save_sample(work: Path, step: int, panorama: Tensor) -> None:
    """A resumed run may draw a step's sample again."""
    path = work / "samples" / f"step_{step:06}.jpg"
    path.unlink(missing_ok=True)
    write_image(path, panorama)
