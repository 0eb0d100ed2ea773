"""Folders that can become tours, and the sites that were made of them."""

from pathlib import Path, PurePosixPath

import folder_paths

from ....sphere_core.folders.contents import PLAN_FILE, is_inside
from ....sphere_core.folders.record import RECORD
from ....sphere_core.folders.tour.source import TourFolder
from .names import prefix_fault
from .pictures import EXAMPLE_TOUR, folder_names, folder_path, host_folders

IN_OUTPUT = " [output]"


def tour_names() -> list[str]:
    """The example, the input folder's folders, and the results of runs over a folder."""
    return [EXAMPLE_TOUR, *folder_names(), *_results()]


def tour_folder(name: str) -> TourFolder:
    """The folder behind a listed name. The example's plan is the user's, and not the pack's."""
    root = (name.endswith(IN_OUTPUT) and _results().get(name)) or folder_path(name)
    plan_path = root / PLAN_FILE
    if name == EXAMPLE_TOUR:
        plan_path = Path(folder_paths.get_user_directory(), "omnipano", f"example_{PLAN_FILE}")
    elif not (is_inside(root, host_folders()) and is_inside(plan_path, host_folders())):
        raise ValueError(
            f"{name} or its {PLAN_FILE} is a link that leads outside ComfyUI's folders. Copy or "
            "upload it into the input folder."
        )
    return TourFolder(root, plan_path, bounds=host_folders())


def output_path(name: str) -> Path:
    """A file or folder inside the output folder."""
    root = Path(folder_paths.get_output_directory())
    if fault := prefix_fault(name):
        raise ValueError(fault)
    if not is_inside(root / name, [root]):
        raise ValueError(f"{name} is a link that leads outside the output folder. Choose another.")
    return root / name


def _results() -> dict[str, Path]:
    """Folders of results, down to the depth of output/tour/NAME."""
    root = Path(folder_paths.get_output_directory())
    records = sorted([*root.glob(f"*/{RECORD}"), *root.glob(f"*/*/{RECORD}")])
    folders = (record.parent for record in records)
    return {f"{PurePosixPath(*each.relative_to(root).parts)}{IN_OUTPUT}": each for each in folders}
