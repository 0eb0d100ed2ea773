"""The files that a graph may name: bundled ones, and those inside ComfyUI's folders."""

import os
import re
from pathlib import Path, PurePath, PureWindowsPath

import folder_paths

from ..omni_core.any2omni.dataset import MANIFEST, pictures_of, read_all
from ..sphere_core.files.atomic import require_writable
from ..sphere_core.files.picture import FORMATS
from ..sphere_core.training.run import WORK_SUFFIX

EXAMPLES = Path(__file__).parents[1] / "assets" / "examples"
EXAMPLE_PREFIX = "example: "
EXAMPLE_DATASET = "example: one hotel room"
MODELS, FIELDS, HELPERS = "omnigen", "asig_fields", "omnipano_helpers"
MAX_PREFIX_BYTES = 200

for _name in (MODELS, HELPERS):
    folder_paths.add_model_folder_path(_name, str(Path(folder_paths.models_dir, _name)))
for _root in (folder_paths.models_dir, folder_paths.get_output_directory()):
    folder_paths.add_model_folder_path(FIELDS, str(Path(_root, FIELDS)))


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


def dataset_names() -> list[str]:
    """The bundled example, then the folders right inside the input folder."""
    root = Path(folder_paths.get_input_directory())
    return [EXAMPLE_DATASET, *sorted(path.name for path in root.glob("[!.]*") if path.is_dir())]


def dataset_path(name: str) -> Path:
    """The folder behind a listed dataset."""
    if name not in dataset_names():
        raise FileNotFoundError(
            f"The input folder has no folder {name}. Put your panoramas in one."
        )
    if name == EXAMPLE_DATASET:
        return EXAMPLES
    root = Path(os.path.normpath(folder_paths.get_input_directory()))
    for path in pictures_of(read_all(root / name)) if (root / name / MANIFEST).exists() else ():
        if not Path(os.path.normpath(path)).is_relative_to(root):
            raise ValueError(
                f"The manifest of {name} names {path}, which is outside ComfyUI's input folder. "
                "Copy the pictures into the dataset, or use the command line."
            )
    return root / name


def new_dataset_path(name: str) -> Path:
    """Where a dataset is built: right inside the input folder, which the trainers list."""
    name = name.strip()
    if prefix_fault(name) or re.search(r"[/\\]|^\.|\.$", name):
        raise ValueError(f"{name!r} can't name a folder. Use a plain name, like my_dataset.")
    return Path(folder_paths.get_input_directory(), name)


def folder_stamp(name: str) -> object:
    """Changes with what lies right inside a listed folder."""
    listed = name != EXAMPLE_DATASET and name in dataset_names()
    paths = Path(folder_paths.get_input_directory(), name).glob("[!.]*") if listed else ()
    return [(path.name, stamp(path)) for path in sorted(paths) if path.exists()]


def helper_source(name: str) -> str:
    """The path of a model in the folder for helpers, or else its hub name."""
    name = name.strip()
    if name and not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)*", name):
        raise ValueError(f"{name!r} is neither a hub name nor a name in models/{HELPERS}.")
    found = (Path(root, name) for root in folder_paths.get_folder_paths(HELPERS))
    return next((str(path) for path in found if name and path.exists()), name)


def weights_path(folder: str, name: str) -> Path:
    """Where a trainer saves: in a part of the output folder that the loaders list."""
    if fault := prefix_fault(name):
        raise ValueError(fault)
    file = f"{name.removesuffix('.safetensors')}.safetensors"
    return Path(folder_paths.get_output_directory(), folder, file)


def new_weights_path(folder: str, name: str) -> Path:
    """The same, if nothing is there yet."""
    require_writable(path := weights_path(folder, name))
    return path


def prefix_fault(prefix: str) -> str | None:
    """Judged by Windows' rules for anchors and separators, which are the stricter."""
    path = PureWindowsPath(prefix)
    if path.anchor or ".." in path.parts or not path.name:
        return f"{prefix!r} is not a name inside the output folder. Use one like omnipano/room."
    if forbidden := re.search(r'[\x00-\x1f:?*"<>|]', prefix):
        return (
            f"A file name can't hold {forbidden[0]!r} on Windows. Take it out of the prefix. "
            "For the date, write %year%-%month%-%day%."
        )
    if len(prefix.encode()) > MAX_PREFIX_BYTES:
        return f"The filename prefix is longer than {MAX_PREFIX_BYTES} bytes. Shorten it."
    return None


def stamp(path: Path) -> tuple[int, int]:
    """Changes when the file does, so that ComfyUI's cache lets go of what it loaded."""
    return path.stat().st_mtime_ns, path.stat().st_size


def _is_weights(name: str) -> bool:
    """An unfinished training keeps its latents in safetensors too."""
    return name.endswith(".safetensors") and WORK_SUFFIX not in name


def _examples() -> dict[str, Path]:
    pictures = (path for path in sorted(EXAMPLES.iterdir()) if path.suffix in FORMATS)
    return {EXAMPLE_PREFIX + path.name: path for path in pictures}
