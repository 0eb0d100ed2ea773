"""Weights on disk, and the versioned header that our own files carry."""

import json
import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from .atomic import Writer, write_files

HEADER_KEY = "omnipano"


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read `path` into a message with its remedy."""
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing. Download or copy it there.")
    try:
        yield
    except (SafetensorError, pickle.UnpicklingError, EOFError, RuntimeError, ValueError) as error:
        if "mmap" in str(error):
            raise OSError(
                f"There is not enough memory to map {path}. Close other programs, enlarge the "
                "swap or page file, or use a smaller checkpoint."
            ) from error
        raise ValueError(
            f"{path} is cut off or damaged ({str(error).partition(chr(10))[0]}). "
            "Download or copy it again."
        ) from error


WORK_SUFFIX = ".omnipano-training"  # of the folder in which a training makes a file


def read_json(path: Path) -> dict[str, Any]:
    """A JSON object."""
    with reading(path):
        fields = json.loads(path.read_bytes())
        if not isinstance(fields, dict):
            raise ValueError("it holds no JSON object")
    return fields


def map_tensors(path: Path) -> dict[str, Tensor]:
    """A file's tensors, mapped into memory: their values are read only when used."""
    with reading(path):
        if path.suffix == ".safetensors":
            return load_file(path)
        return dict(torch.load(path, map_location="cpu", weights_only=True, mmap=True))


def read_header(path: Path, kind: str, version: int) -> dict[str, Any] | None:
    """Our header of a safetensors file, or None if someone else wrote the file."""
    with reading(path), safe_open(path, "pt") as file:
        header: dict[str, Any] | None = json.loads((file.metadata() or {}).get(HEADER_KEY, "null"))
    if header is not None and header["format"] != kind:
        raise ValueError(f"{path.name} holds an {header['format']}. Choose an {kind} here.")
    if header is not None and header["version"] > version:
        raise ValueError(f"{path.name} was saved by a newer omnipano. Update omnipano to load it.")
    return header


def tensor_writer(
    tensors: Mapping[str, Tensor], kind: str, version: int, header: Mapping[str, Any]
) -> Writer:
    """As safetensors, with our header."""
    text = json.dumps({"format": kind, "version": version, **header})
    plain = {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}
    return lambda file: save_file(plain, file, {"format": "pt", HEADER_KEY: text})


def write_tensors(
    path: Path, tensors: Mapping[str, Tensor], kind: str, version: int, header: Mapping[str, Any]
) -> None:
    """Write a new safetensors file with our header."""
    write_files({path: tensor_writer(tensors, kind, version, header)})
