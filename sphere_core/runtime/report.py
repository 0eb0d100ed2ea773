"""What a job tells its user."""

from collections.abc import Sequence
from dataclasses import dataclass, field

MOST_NAMED = 12  # in one list


@dataclass
class Report:
    """`lines` say what was found and done, in order. `doubts` are those that the user should check.

    A line that is there already is not added again, so the frames of a clip say each thing once.
    """

    lines: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)

    def note(self, line: str) -> None:
        """Say what was found or done."""
        if line not in self.lines:
            self.lines.append(line)

    def doubt(self, line: str) -> None:
        """Say that a result is unsure, or that something was left undone."""
        self.note(line)
        if line not in self.doubts:
            self.doubts.append(line)

    def extend(self, other: "Report") -> None:
        """Say all that another report does."""
        for line in other.lines:
            say = self.doubt if line in other.doubts else self.note
            say(line)


def listed(names: Sequence[str], most: int = MOST_NAMED) -> str:
    """Names with commas between them, of which a long list gives only the first."""
    more = len(names) - most
    return ", ".join(names[:most]) + (f" and {more} more" if more > 0 else "")
