"""Writes that either finish or leave nothing."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def require_absent(path: Path) -> None:
    """Refuse to write where something already is."""
    if path.exists():
        raise FileExistsError(f"{path} already exists. Choose another name, or delete it first.")


@contextmanager
def atomic_write(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Give a temporary file to fill, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        yield temporary
        if not replace:
            require_absent(path)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
