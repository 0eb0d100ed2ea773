"""Tell ComfyUI's cache when a dataset is no longer as a node left it.

A node's fingerprint is taken before it runs, and can't see its connected inputs. So a stamp of
the folder won't do: the node's own writing would make it, and every trainer after it, run again.
"""

from collections.abc import Callable, Hashable
from pathlib import Path


class Staleness:
    """`look` sums up what matters of a folder that a request left."""

    def __init__(self, look: Callable[[Path], object]) -> None:
        self._look, self._changes = look, dict[Hashable, int]()
        self._left: dict[tuple[Hashable, Path], object] = {}

    def remember(self, request: Hashable, folder: Path) -> None:
        """Call it once the node has done its work."""
        self._left[request, folder] = self._look(folder)

    def fingerprint(self, request: Hashable) -> int:
        """How often something else has since changed a folder that this request left."""
        for (asked, folder), state in list(self._left.items()):
            if asked == request and state != self._look(folder):
                del self._left[asked, folder]
                self._changes[request] = self._changes.get(request, 0) + 1
        return self._changes.get(request, 0)
