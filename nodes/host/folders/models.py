"""Models, LoRAs and fields to load, and the places where trainers save them."""

import os
import re
from pathlib import Path, PurePath

import folder_paths

from ....sphere_core.files.tensors import WORK_SUFFIX
from .names import prefix_fault

MODELS, FIELDS, HELPERS = "omnigen", "asig_fields", "omnipano_helpers"
NO_LORA = "none"

for _name in (MODELS, HELPERS):
    folder_paths.add_model_folder_path(_name, str(Path(folder_paths.models_dir, _name)))
for _root in (folder_paths.models_dir, folder_paths.get_output_directory()):
    folder_paths.add_model_folder_path(FIELDS, str(Path(_root, FIELDS)))


def model_paths() -> dict[str, Path]:
    """By name, each OmniGen folder and each lone weight file under models/omnigen."""
    paths = {}
    for name in folder_paths.get_filename_list(MODELS):
        relative, file = PurePath(name), Path(folder_paths.get_full_path(MODELS, name) or name)
        if file.suffix not in (".safetensors", ".pt") or "vae" in relative.parts[:-1]:
            continue
        if len(relative.parts) > 1 and file.with_name("config.json").exists():
            up = 1 if relative.parent.name == "transformer" and len(relative.parts) > 2 else 0
            relative, file = relative.parents[up], file.parents[up]
        paths[os.fspath(relative)] = file
    return paths


def lora_names() -> list[str]:
    """The safetensors files under models/loras."""
    names = folder_paths.get_filename_list("loras")
    return list(filter(_is_weights, names))


def lora_path(name: str) -> Path:
    """The file behind a listed LoRA."""
    return Path(folder_paths.get_full_path_or_raise("loras", name))


def field_names() -> list[str]:
    """The safetensors files in the folders for fields."""
    return list(filter(_is_weights, folder_paths.get_filename_list(FIELDS)))


def field_path(name: str) -> Path:
    """The file behind a listed field."""
    return Path(folder_paths.get_full_path_or_raise(FIELDS, name))


def helper_source(name: str) -> str:
    """The path of a model in the folder for helpers, or else its hub name."""
    name = name.strip()
    if name and not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", name):
        raise ValueError(f"{name!r} is neither a hub name nor a name in models/{HELPERS}.")
    found = (Path(root, name) for root in folder_paths.get_folder_paths(HELPERS))
    return next((str(path) for path in found if name and path.exists()), name)


def weights_path(folder: str, name: str) -> Path:
    """Where a trainer saves: in a part of the output folder that the loaders list."""
    if not PurePath(name.replace("\\", "/")).name.removesuffix(".safetensors").strip(". "):
        raise ValueError("The weights need a name. Write one, such as my_lora.")
    if fault := prefix_fault(name):
        raise ValueError(fault)
    file = f"{name.removesuffix('.safetensors')}.safetensors"
    return Path(folder_paths.get_output_directory(), folder, file)


def _is_weights(name: str) -> bool:
    """An unfinished training keeps its latents in safetensors too."""
    return name.endswith(".safetensors") and WORK_SUFFIX not in name
