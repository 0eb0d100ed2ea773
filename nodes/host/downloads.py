"""Fetch a hub repository into ComfyUI's models folder, with a bar and Cancel."""

import json
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import comfy.utils
import folder_paths

from ...sphere_core.runtime.progress import check_interrupt
from .folders.models import HELPERS
from .progress import announce

HELPER_FILES = ("*.json", "*.txt", "*.jinja", "model*.safetensors")
# In a process of its own, since the hub's client can't be stopped from outside.
FETCH = """
import json, sys
from huggingface_hub import HfApi, snapshot_download, utils
name, patterns, folder = json.loads(sys.argv[1])
files = HfApi().model_info(name, files_metadata=True).siblings
wanted = utils.filter_repo_objects(files, allow_patterns=patterns, key=lambda file: file.rfilename)
open(folder + ".size", "w").write(str(sum(file.size or 0 for file in wanted)))
snapshot_download(name, allow_patterns=patterns, local_dir=folder)
"""


def downloaded(name: str, patterns: Sequence[str], kind: str, node_id: str) -> Path:
    """A repository's folder under models/`kind`. A copy in the hub's cache serves as it is."""
    from huggingface_hub import snapshot_download

    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        raise ValueError("that is no owner/name")
    folder = Path(folder_paths.models_dir, kind, name.replace("/", "--"))
    if folder.exists():
        return folder
    with suppress(OSError):
        cached = Path(snapshot_download(name, allow_patterns=[*patterns], local_files_only=True))
        if any(cached.rglob("*.safetensors")):
            return cached
    partial = Path(folder_paths.models_dir, ".downloading", folder.name)
    partial.mkdir(parents=True, exist_ok=True)
    _fetch(name, patterns, partial, node_id)
    folder.parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(partial, folder))


def fetch_helper(name: str, node_id: str) -> str:
    """The files of a dataset's model, from a path, `owner/name` or `owner/name/file`."""
    if Path(name).is_absolute():
        return name
    repository, file = "/".join(name.split("/")[:2]), "/".join(name.split("/")[2:])
    folder = downloaded(repository, [file] if file else HELPER_FILES, HELPERS, node_id)
    return str(folder / file) if any(folder.rglob("*.safetensors")) else name


def _fetch(name: str, patterns: Sequence[str], folder: Path, node_id: str) -> None:
    size, log, bar = Path(f"{folder}.size"), Path(f"{folder}.log"), comfy.utils.ProgressBar(1)
    command = [sys.executable, "-c", FETCH, json.dumps([name, patterns, str(folder)])]
    with log.open("wb") as sink, subprocess.Popen(command, stderr=sink) as process:
        try:
            while process.poll() is None:
                time.sleep(0.25)
                check_interrupt()
                with suppress(OSError, ValueError):  # files come and go meanwhile
                    done = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
                    bar.update_absolute(done, total := int(size.read_bytes()))
                    announce(
                        f"Downloading {name}: {done / 1e9:.1f} of {total / 1e9:.1f} GB", node_id
                    )
        finally:
            process.kill()
    cause = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
    for file in (size, log):
        file.unlink(missing_ok=True)
    if process.returncode:
        raise OSError(cause)
