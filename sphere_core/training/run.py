"""How a model is trained, as against what it learns: where, how precisely, and who watches."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor

from ..devices import fast_dtype, mixed_precision
from ..files.atomic import locked
from .checkpoints import read_settings
from .team import Team

Item = TypeVar("Item")
Result = TypeVar("Result")
Watch = Callable[[Sequence[Any]], Iterable[Any]]  # wraps a slow loop, as tqdm does
PRECISIONS = {"bf16": torch.bfloat16, "fp32": torch.float32}
WORK_SUFFIX = ".omnipano-training"
CHECKPOINT, FINISHED, PLOT = "checkpoint.pt", "finished.state", "loss.png"


class Example(NamedTuple):
    """A panorama to learn from. Those of one `scene` are held out together."""

    path: Path
    caption: str
    scene: str


class Status(NamedTuple):
    """A run so far: (step, loss) on training and held-out data, and its last sample (3, H, W)."""

    step: int
    steps: int
    losses: list[tuple[int, float]]
    held_out: list[tuple[int, float]]
    sample: Tensor | None = None


@dataclass(frozen=True)
class Run:
    """A run that ends in the file `output`, and may `resume` the finished run that made another.

    A share of the scenes is `held_out`. Their loss is taken, and a sample drawn, every
    `review_every` steps and at the end; 0 is never. `watch` wraps slow loops over files.
    """

    output: Path
    report: Callable[[Status], None] = lambda _: None
    watch: Watch = iter
    team: Team = field(default_factory=Team.alone)
    precision: str = "auto"
    held_out: float = 0.05
    review_every: int = 250
    resume: Path | None = None
    folder: Path | None = None  # to work in, if not the one beside `output`

    def __post_init__(self) -> None:
        if not 0 <= self.held_out <= 0.5:
            raise ValueError(f"Can't hold out {self.held_out:g} of the scenes. Use 0 to 0.5.")
        if self.resume and not (work_folder(self.resume) / FINISHED).is_file():
            raise FileNotFoundError(
                f"There is no finished run to resume at {work_folder(self.resume)}. Name what an "
                "earlier run saved. A run that was stopped goes on by itself, under its own name."
            )

    @property
    def work(self) -> Path:
        return self.folder or work_folder(self.output)

    @property
    def dtype(self) -> torch.dtype:
        return PRECISIONS.get(self.precision) or fast_dtype(self.team.device)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Keep other trainings out of the work folder, so that the second fails at its start."""
        self.work.mkdir(parents=True, exist_ok=True)
        refusal = f"Another training is saving to {self.output}. Choose another name, or stop it."
        with locked(self.work, refusal) if self.team.leads else nullcontext():
            yield

    def inherited(self) -> dict[str, float]:
        """The settings of the finished run that this one resumes, if any."""
        return read_settings(work_folder(self.resume) / FINISHED) if self.resume else {}

    def cached(self, encode: Callable[[Iterable[Path]], Result], paths: Sequence[Path]) -> Result:
        """`encode(paths)`, which keeps its work on disk, after each process has done its share."""
        if self.team.size > 1:
            encode(self.watch(self.team.share(paths)))
            self.team.wait()
        return encode(self.watch(paths))

    def split(self, items: Sequence[Item], scenes: Sequence[str]) -> tuple[list[Item], list[Item]]:
        """Those to train on, and those held out. The choice follows from the scenes' names."""
        ranked = sorted({*scenes}, key=lambda name: hashlib.sha256(ascii(name).encode()).digest())
        held = set(ranked[: int(self.held_out * len(ranked))])
        pairs = list(zip(items, scenes, strict=True))
        return [i for i, s in pairs if s not in held], [i for i, s in pairs if s in held]

    def autocast(self) -> torch.autocast:
        """Compute in the run's precision. The weights that train stay in fp32."""
        return mixed_precision(self.team.device, self.dtype)


def work_folder(output: Path) -> Path:
    """Where a run keeps its checkpoint, plot and samples."""
    return Path(f"{output.resolve()}{WORK_SUFFIX}")
