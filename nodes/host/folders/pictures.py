"""Pictures to load."""

from pathlib import Path, PurePath

import folder_paths

from ....sphere_core.files.formats import pictures_in

EXAMPLES = Path(__file__).parents[3] / "assets" / "examples"
EXAMPLE_PREFIX = "example: "
MASK_EDITOR = "clipspace-"  # how the names of its copies begin
EXAMPLE_TOUR = f"{EXAMPLE_PREFIX}two tilted photographs"


def picture_names() -> list[str]:
    """The bundled examples, then the pictures in the input folder."""
    own = pictures_in(Path(folder_paths.get_input_directory()))
    return [*_examples(), *(path.name for path in own)]


def folder_names() -> list[str]:
    """The folders right inside the input folder."""
    root = Path(folder_paths.get_input_directory())
    return sorted(path.name for path in root.glob("[!.]*") if path.is_dir())


def folder_path(name: str) -> Path:
    """The folder behind a listed name."""
    if name == EXAMPLE_TOUR:
        return EXAMPLES.with_name("example_tour")
    if name not in folder_names():
        raise FileNotFoundError(
            f"The input folder has no folder {name}. Put your panoramas in one."
        )
    return Path(folder_paths.get_input_directory(), name)


def host_folders() -> tuple[Path, ...]:
    """The folders that a link to a picture may lead into."""
    own = (folder_paths.get_directory_by_type(kind) for kind in ("input", "output", "temp"))
    return (*map(Path, own), EXAMPLES.parent)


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


def _examples() -> dict[str, Path]:
    return {EXAMPLE_PREFIX + path.name: path for path in pictures_in(EXAMPLES)}
