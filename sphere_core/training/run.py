"""How a model is trained, as against what it learns: where, how precisely, and who watches."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from ..files.tensors import WORK_SUFFIX
from ..runtime.devices import fast_dtype, mixed_precision
from ..runtime.progress import Progress
from .checkpoints import read_settings
from .distributed import World

PRECISIONS = {"bf16": torch.bfloat16, "fp32": torch.float32}
CHECKPOINT, FINISHED, PLOT = "checkpoint.pt", "finished.state", "loss.png"


class Status(NamedTuple):
    """A run so far: (step, loss) on training and held-out data, and its last sample (3, H, W)."""

    step: int
    steps: int
    losses: list[tuple[int, float]]
    held_out: list[tuple[int, float]]
    sample: Tensor | None = None
    batch_size: int = 1
    learning_rate: float = 0.0
    stage: str = ""  # what is learning, if a run trains two things in turn


@dataclass(frozen=True)
class Run:
    """A run that ends in the file `output`, and may `resume` another.

    A share of the scenes is `held_out`. Validation takes their loss, and draws a sample, every
    `review_every` steps and at the end; 0 is never. `progress` wraps slow loops over files.

    A run in one process may have a budget of time, of which `spent` gives the share that is used.
    Its rate then falls, and it ends, with its time or its steps, whichever runs out first.
    """

    output: Path
    report: Callable[[Status], None] = lambda _: None
    progress: Progress = iter
    world: World = field(default_factory=World)
    precision: str = "auto"
    held_out: float = 0.05
    review_every: int = 250
    resume: Path | None = None
    folder: Path | None = None  # to work in, if not the one beside `output`
    spent: Callable[[], float] = lambda: 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.held_out <= 0.5:
            raise ValueError(f"Can't hold out {self.held_out:g} of the scenes. Use 0 to 0.5.")
        if self.resume and not self.resumed_state().is_file():
            raise FileNotFoundError(
                f"There is no run to resume at {work_folder(self.resume)}. Name an earlier run."
            )

    def resumed_state(self) -> Path:
        """Where the run that this one resumes has finished, or else where it was stopped."""
        folder = work_folder(self.resume or self.output)
        return folder / (FINISHED if (folder / FINISHED).exists() else CHECKPOINT)

    @property
    def work(self) -> Path:
        return self.folder or work_folder(self.output)

    @property
    def dtype(self) -> torch.dtype:
        return PRECISIONS.get(self.precision) or fast_dtype(self.world.device)

    def inherited(self) -> dict[str, float]:
        """The settings of the run that this one resumes, if any."""
        return read_settings(self.resumed_state()) if self.resume else {}

    def autocast(self) -> torch.autocast:
        """Compute in the run's precision. The weights that train stay in fp32."""
        return mixed_precision(self.world.device, self.dtype)


def work_folder(output: Path) -> Path:
    """Where a run keeps its checkpoint, plot and samples."""
    return Path(f"{output.resolve()}{WORK_SUFFIX}")
