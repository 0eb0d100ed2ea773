"""What became of each file of a folder, in words."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from ..runtime.report import listed
from .contents import LeftOut
from .results import State

REMEDY = "To redo, move or delete that result, or save to another folder."
NAME_REMEDY = "Rename the source."


@dataclass
class Summary:
    """The outcome of a run, by picture. `states` are those of its results before the run."""

    left_out: LeftOut = field(default_factory=dict)
    states: dict[str, list[State]] = field(default_factory=dict)
    converted: set[str] = field(default_factory=set)
    failed: dict[str, str] = field(default_factory=dict)  # the error's message
    cancelled: list[str] = field(default_factory=list)
    doubts: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # of the run as a whole

    @property
    def blocked(self) -> list[str]:
        """The pictures with a result that is wanted, but could not be redone."""
        return [name for name, own in self.states.items() if any(s.is_blocked for s in own)]

    @property
    def is_complete(self) -> bool:
        """Whether every picture's result is now known to come from its source and settings."""
        return not (self.failed or self.cancelled or self.blocked)

    def headline(self) -> str:
        """The counts, and the pictures that lack their result."""
        settled = (State.CURRENT, State.EDITED)
        current = sum(all(state in settled for state in own) for own in self.states.values())
        counts = f"{len(self.converted)} of {len(self.states)} converted"
        lists = {
            "Failed": [f"{name} ({_cause(name, error)})" for name, error in self.failed.items()],
            "Not redone": self.blocked,
            "Cancelled": self.cancelled,
        }
        sentences = [f"{counts}, {current} up to date." if current else f"{counts}."]
        sentences += [f"{label}: {listed(names)}." for label, names in lists.items() if names]
        return " ".join(sentences)

    def details(self) -> list[str]:
        """A line for each failure, doubt and reason, with the pictures that it concerns."""
        errors = _grouped(self.failed.items())
        doubts = _grouped((name, line) for name, own in self.doubts.items() for line in own)
        left_out = _grouped(self.left_out.items())
        return [
            *(_failure_line(names, error) for error, names in errors.items()),
            *(f"Check {', '.join(names)}: {doubt}" for doubt, names in doubts.items()),
            *self.state_lines(),
            *(f"Left out ({reason}): {listed(names)}." for reason, names in left_out.items()),
            *self.notes,
        ]

    def faults(self, name: str) -> list[str]:
        """Why a picture lacks its result, if it does."""
        lines = [f"Failed: {_cause(name, self.failed[name])}."] if name in self.failed else []
        lines += ["Cancelled."] if name in self.cancelled else []
        blocked = dict.fromkeys(state for state in self.states[name] if state.is_blocked)
        return lines + [f"Not redone, as {state.value}." for state in blocked]

    def note_sheet(self, path: object) -> None:
        """Say where the contact sheet is, and how many pictures lead it."""
        count = sum(bool(self.faults(name) or self.doubts.get(name)) for name in self.states)
        order = f", with the {count} to check first" if count else ""
        self.notes.append(f"Contact sheet{order}: {path}")

    def state_lines(self) -> list[str]:
        """A line for each reason to redo an earlier result, or to leave it."""
        lines = []
        pairs = ((name, state.name) for name, own in self.states.items() for state in set(own))
        groups = _grouped(pairs)
        for state in State:
            names = groups.get(state.name, [])
            if state.is_due and state is not State.NEW:
                names = [name for name in names if name in self.converted]
                lines += [f"Redone, as {state.value}: {listed(names)}."] if names else []
            elif names and (state.is_blocked or state is State.EDITED):
                remedy = NAME_REMEDY if state is State.NAME_TAKEN else REMEDY
                lines.append(f"Not redone, as {state.value}: {listed(names)}. {remedy}")
        return lines


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """The names of (name, text) pairs, by text."""
    groups = defaultdict(list)
    for name, text in pairs:
        groups[text].append(name)
    return groups


def _failure_line(names: Sequence[str], error: str) -> str:
    subject = ", ".join(names)
    return error if error.startswith(subject) else f"{subject} failed: {error}"


def _cause(name: str, error: str) -> str:
    """An error's first sentence, less the file's name and a library's own words."""
    if "truncated" in error.lower():
        return "truncated file"
    sentence = re.split(r"\.(?:\s|$)", error)[0]
    return re.sub(r" \(.*\)", "", sentence).removeprefix(f"{name.rpartition('/')[2]} is ")
