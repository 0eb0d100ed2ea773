"""Count a job's share of the budget over all the calls that work on it, and pause in time."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from omnipano.sphere_core.files.atomic import locked
from omnipano.sphere_core.files.tensors import read_json
from omnipano.sphere_core.files.text import write_text
from omnipano.sphere_core.training.distributed import World
from omnipano.sphere_core.training.progress import summary
from omnipano.sphere_core.training.run import Run, Status

from .plan import Plan

ENDLESS = 10**9  # the steps of a schedule that only its time ends
LOG_SECONDS = 20


class Paused(Exception):
    """This call's time is up. The next call goes on from here."""


def require_time(plan: Plan, seconds: float = 0) -> None:
    """Pause, unless this call has that many seconds left."""
    if monotonic() + seconds > plan.deadline:
        raise Paused


class Timer:
    """The job `name` may take `seconds`, and works in the folder of that name."""

    def __init__(self, plan: Plan, name: str, seconds: float) -> None:
        self.plan, self.name, self.seconds, self.folder = plan, name, seconds, plan.work / name
        self._file = self.folder / "timer.json"
        stored = read_json(self._file) if self._file.exists() else {}
        self.is_finished, self.steps = stored.get("is_finished", False), stored.get("steps", 0)
        self._earlier, self._start = stored.get("used", 0.0), monotonic()
        self._logged = self._earlier

    @property
    def used(self) -> float:
        """The seconds so far."""
        return self._earlier + monotonic() - self._start

    def spent(self) -> float:
        """The share of the time that is used."""
        return self.used / self.seconds

    @contextmanager
    def running(self) -> Iterator[None]:
        """Do the job in this block, which finishes it unless it raises."""
        require_time(self.plan)
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder, f"Another call is at work in {self.folder}. Stop it, or wait."):
            try:
                yield
                self.is_finished = True
                print(f"{self.name}: done in {self.used:.0f} s, {self.steps} steps", flush=True)
            finally:
                self._store()

    def run(self, output: Path, between: Callable[[], None] = lambda: None) -> Run:
        """A run that ends with this time. It calls `between` at each reading of its loss."""

        def report(status: Status) -> None:
            self._note(status)
            is_over = status.step == status.steps or self.spent() >= 1
            if not is_over:
                require_time(self.plan)
                between()

        options = {"held_out": 0, "review_every": 0, "folder": self.folder / "training"}
        return Run(output, report, world=World(self.plan.device), spent=self.spent, **options)

    def _note(self, status: Status) -> None:
        self.steps = status.step
        if self.used >= self._logged + LOG_SECONDS:
            self._logged = self.used
            self._store()
            print(
                f"{self.name}: {self.used:.0f} s, step {self.steps}, {summary(status)}", flush=True
            )

    def _store(self) -> None:
        fields = {"used": self.used, "steps": self.steps, "is_finished": self.is_finished}
        write_text(self._file, json.dumps(fields), replace=True)
