"""Tell ComfyUI's cache when a file or a dataset has changed."""

from collections.abc import Callable, Hashable
from pathlib import Path


def stamp(path: Path) -> tuple[int, int]:
    """Changes when the file does, so that ComfyUI's cache lets go of what it loaded."""
    return path.stat().st_mtime_ns, path.stat().st_size


class Staleness:
    """Whether a folder is still as a node left it. `look` sums up what matters of it.

    A node's fingerprint is taken before it runs, and can't see its connected inputs. So a stamp of
    the folder won't do: the node's own writing would make it, and each trainer after it, run again.
    """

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
