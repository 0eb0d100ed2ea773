"""Writes that either finish or leave nothing."""

import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

NO_ROOM = 2**20  # bytes


def require_absent(path: Path) -> None:
    """Refuse to write where something already is."""
    if path.exists():
        raise FileExistsError(f"{path} already exists. Choose another name, or delete it first.")


def require_writable(path: Path) -> None:
    """Refuse, before the work that would fill it, a new file that can't be made."""
    require_absent(path)
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise PermissionError(f"{folder} is not a folder that you can write to. Choose another.")


@contextmanager
def atomic_write(path: Path, *, replace: bool = False) -> Iterator[Path]:
    """Give a temporary file to fill, which becomes `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        temporary.touch()
        usual = temporary.stat().st_mode
        yield temporary
        if temporary.stat().st_mode != usual:  # safetensors makes its files private
            temporary.chmod(usual)
        if not replace:
            require_absent(path)
        temporary.replace(path)
    except Exception as error:  # each library has its own way to say that a write failed
        if shutil.disk_usage(path.parent).free < NO_ROOM:
            raise OSError(
                f"The disk is full, so {path} couldn't be written. Free some space and run again."
            ) from error
        raise
    finally:
        temporary.unlink(missing_ok=True)


def remove_partial_files(folder: Path) -> None:
    """Delete what killed writes left in a folder of ours."""
    for partial in folder.glob(".*.part"):
        partial.unlink()
