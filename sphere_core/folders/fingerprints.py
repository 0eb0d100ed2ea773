"""Tell whether files have changed, and read them for that only if they may have."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ..runtime.progress import check_interrupt

BLOCK = 2**20  # bytes
SAMPLED_BLOCKS = 16


@dataclass(frozen=True)
class Fingerprint:
    """The `digest` of some files' content, and the `stamp` that they had when it was taken."""

    digest: str
    stamp: str = field(compare=False)

    @classmethod
    def of(cls, paths: Sequence[Path], known: "Fingerprint | None" = None) -> "Fingerprint":
        """The files' fingerprint. They aren't read if they still have the stamp of `known`."""
        stamps = [_status(path) for path in paths]
        stamp = digest_of(stamps)
        if known and known.stamp == stamp:
            return known
        return cls(digest_of(list(map(_content_digest, paths, stamps))), stamp)

    def matches(self, paths: Sequence[Path]) -> bool:
        """Whether the files are there, and have this content."""
        try:
            return self == Fingerprint.of(paths, self)
        except OSError:
            return False


def digest_of(value: object) -> str:
    """128 bits of the SHA-256 of a value's JSON."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def sampled_digest(path: Path) -> str:
    """A digest of a file's size and of evenly spaced blocks, for a model of many gigabytes."""
    size, digest = path.stat().st_size, hashlib.sha256()
    with path.open("rb") as file:
        for index in range(SAMPLED_BLOCKS):
            file.seek(max(0, size - BLOCK) * index // (SAMPLED_BLOCKS - 1))
            digest.update(file.read(BLOCK))
    return digest_of([size, digest.hexdigest()])


def _status(path: Path) -> tuple[int, ...]:
    """What git's index also keeps. An editor can put the modification time back, but not these."""
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


@lru_cache(maxsize=4096)
def _content_digest(path: Path, _stamp: object) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(BLOCK):
            check_interrupt()
            digest.update(block)
    return digest.hexdigest()
