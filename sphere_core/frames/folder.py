"""The folder that a picture was loaded from, as a step sees it."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Protocol, TypeVar

if TYPE_CHECKING:
    from .frame import Frame

Finding = TypeVar("Finding")


class Folder(Protocol):
    """`subfolder` leads from the folder called `name` to the picture, and is empty at its top."""

    name: str
    subfolder: str

    def survey(
        self, measure: Callable[["Frame"], Finding | None], enough: int | None = None
    ) -> Mapping[str, Finding]:
        """What `measure` finds in each picture as it is loaded, by the name of its file.

        One picture is in memory at a time. Unreadable ones, and findings of None, are left out,
        and the survey ends once it has `enough`. The findings are kept until the folder changes,
        for any equal `measure`: so give a function or a frozen dataclass, and keep findings small.
        A result that was made with a survey is stale once any picture of the folder changes.
        """
