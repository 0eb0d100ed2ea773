"""The latent cache: encoded pictures on disk, named by content, so an edit is encoded again."""

import hashlib
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from safetensors.torch import save_file
from torch import Tensor

from ..files.atomic import write_files


def content_key(path: Path, settings: bytes = b"") -> str:
    """A digest of a file's bytes, and of what else its latents depend on."""
    return hashlib.sha256(path.read_bytes() + settings).hexdigest()[:32]


def cached(file: Path, encode: Callable[[], Mapping[str, Tensor]]) -> Path:
    """`file`, which gets the tensors of `encode` unless it exists."""
    if not file.exists():
        tensors = {name: tensor.cpu().contiguous() for name, tensor in encode().items()}
        write_files({file: partial(save_file, tensors)}, replace=True)
    return file
