"""Writes that either finish or leave nothing."""

import errno
import os
import shutil
import socket
import uuid
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import psutil
from filelock import FileLock, Timeout

Writer = Callable[[Path], object]  # fills the file that it is given, or raises
NO_ROOM = 2**20  # bytes
PARTIAL = f".omnipano-{zlib.crc32(socket.gethostname().encode()):08x}"  # then the process's id


def require_absent(path: Path) -> None:
    """Refuse to write where something already is."""
    if path.exists():
        raise FileExistsError(f"{path} already exists. Choose another name, or delete it first.")


def require_writable(path: Path) -> None:
    """Refuse, before the work that would fill it, a new file that can't be made."""
    require_absent(path)
    require_writable_folder(path.absolute().parent)


def require_writable_folder(folder: Path) -> None:
    """Refuse a folder, which need not exist yet, in which no file can be made."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise PermissionError(f"{nearest} is not a folder that you can write to. Choose another.")


@contextmanager
def locked(folder: Path, refusal: str) -> Iterator[None]:
    """Be the only one at work in a folder. The system frees the lock of a killed process."""
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise OSError(refusal) from None
    try:
        yield
    finally:
        lock.release()


def write_files(
    writers: Mapping[Path, Writer],
    *,
    replace: bool = False,
    before_naming: Callable[[Mapping[Path, Path]], None] | None = None,
) -> None:
    """Write a set of files, which take their names only once all are whole on the disk.

    `before_naming` is given each path's finished draft, and may raise to leave all as it was.
    """
    drafts = {
        path: path.with_name(f"{PARTIAL}-{os.getpid()}-{uuid.uuid4().hex}.part") for path in writers
    }
    placed = []
    try:
        for path, write in writers.items():
            _write_draft(path, drafts[path], write)
        if before_naming:
            before_naming(drafts)
        for path, draft in drafts.items():
            if not replace:
                require_absent(path)
            placed.append(draft.replace(path))
    except BaseException:
        for path in (*drafts.values(), *(() if replace else placed)):
            path.unlink(missing_ok=True)
        raise


def _write_draft(path: Path, draft: Path, write: Writer) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(path.parent.absolute())
    try:
        draft.touch()
        usual = draft.stat().st_mode
        write(draft)
        if draft.stat().st_mode != usual:  # safetensors makes its files private
            draft.chmod(usual)
        with draft.open("rb+") as file:
            os.fsync(file.fileno())  # a network drive reports a full disk only now
    except Exception as error:  # each library has its own way to say that a write failed
        cut_off = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        if cut_off or shutil.disk_usage(path.parent).free < NO_ROOM:
            raise OSError(
                f"{path} couldn't be written whole: the disk is full, or limits a file's size. "
                "Nothing was saved. Free some space or choose another disk, and run again."
            ) from error
        raise


@cache
def _remove_abandoned_drafts(folder: Path) -> None:
    """Delete what this machine's killed processes left. Once is enough for a large folder."""
    for draft in folder.glob(f"{PARTIAL}-*.part"):
        owner = draft.name.split("-")[2]
        if owner.isdecimal() and not psutil.pid_exists(int(owner)) and os.access(folder, os.W_OK):
            draft.unlink(missing_ok=True)
