"""Optional libraries, and other people's models by their hub name or folder."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

USUAL_REMEDY = "Check the name and your connection, or choose another."
EXTRAS_SCRIPT = Path(__file__).parents[2] / "extras.py"


def library(name: str) -> Any:
    """Import what only `extras.py` installs, or give the command that runs it in this Python."""
    try:
        return import_module(name)
    except (ImportError, RuntimeError) as error:  # diffusers and transformers raise the second
        words = [sys.executable, *["-s"] * sys.flags.no_user_site, str(EXTRAS_SCRIPT)]
        command = subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
        raise OSError(
            f"This needs {name}, which didn't load ({error}). Run this command, which changes no "
            f"package that you have, and then start again:\n{command}"
        ) from error


def require_training_libraries() -> None:
    """Find out before any slow work whether one is missing."""
    for name in ("accelerate", "diffusers", "lpips", "matplotlib", "peft"):
        library(name)


@contextmanager
def fetching(name: str, role: str, remedy: str = USUAL_REMEDY) -> Iterator[None]:
    """Say which model couldn't be had."""
    try:
        yield
    except (OSError, ValueError, KeyError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise OSError(f"Couldn't load the {role} {name} ({cause}). {remedy}") from error


def load_pretrained(
    name: str, role: str, kinds: Sequence[str], device: torch.device
) -> tuple[Any, Any]:
    """A processor and a model of the first of transformers' `kinds` that suits it.

    Only tensors are read, and none of a repository's own code is run.
    """
    transformers, safe = library("transformers"), {"trust_remote_code": False}
    with fetching(name, role):
        config = transformers.AutoConfig.from_pretrained(name, **safe)
        classes = (getattr(transformers, kind) for kind in kinds)
        kind = next((each for each in classes if type(config) in each._model_mapping), None)
        if kind is None:
            raise ValueError(f"a {config.model_type} model is no {role}")
        if getattr(config, "use_pretrained_backbone", False):  # the model's own file holds it
            config.use_pretrained_backbone = False
        model = kind.from_pretrained(name, config=config, weights_only=True, **safe)
        processor = transformers.AutoProcessor.from_pretrained(name, **safe)
    return processor, model.to(device, torch.float32).eval()
