"""The files that a graph may name: bundled ones, and those inside ComfyUI's folders."""

import os
from pathlib import Path, PurePath

import folder_paths

from ..sphere_core.files.picture import FORMATS

EXAMPLES = Path(__file__).parents[1] / "assets" / "examples"
EXAMPLE_PREFIX = "example: "
MODELS = "omnigen"

folder_paths.add_model_folder_path(MODELS, str(Path(folder_paths.models_dir, MODELS)))


def picture_names() -> list[str]:
    """The bundled examples, then the pictures in the input folder."""
    root = Path(folder_paths.get_input_directory())
    own = (path.name for path in root.glob("[!.]*") if path.suffix.lower() in FORMATS)
    return [*_examples(), *sorted(own)]


def picture_path(name: str) -> Path:
    """The file behind a listed name, an upload, or a name that ends in [output] or [temp]."""
    if name in _examples():
        return _examples()[name]
    relative, base = folder_paths.annotated_filepath(name)
    root = Path(base or folder_paths.get_input_directory())
    # Judged as text first: on Windows, resolving a network path would contact its host.
    escapes = PurePath(relative).anchor or ".." in PurePath(relative).parts
    if escapes or not (root / relative).resolve().is_relative_to(root.resolve()):
        raise ValueError(f"{name} is outside ComfyUI's folders. Upload the picture instead.")
    if not (root / relative).is_file():
        raise FileNotFoundError(f"There is no picture {name}. Upload it, or choose another.")
    return Path(root, relative)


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
    return [name for name in names if name.endswith(".safetensors")]


def lora_path(name: str) -> Path:
    """The file behind a listed LoRA."""
    return Path(folder_paths.get_full_path_or_raise("loras", name))


def stamp(path: Path) -> tuple[int, int]:
    """Changes when the file does, so that ComfyUI's cache lets go of what it loaded."""
    return path.stat().st_mtime_ns, path.stat().st_size


def _examples() -> dict[str, Path]:
    return {EXAMPLE_PREFIX + path.name: path for path in sorted(EXAMPLES.iterdir())}
