"""What, in a prompt, bears on the files of one Save."""

from functools import cache
from pathlib import Path, PurePath
from typing import Any

import folder_paths

from ...sphere_core.choices import AUTO
from ...sphere_core.files.skybox import find_faces
from ...sphere_core.folders.contents import files_of
from ...sphere_core.folders.fingerprints import Fingerprint, digest_of, sampled_digest
from ..host.folders.pictures import picture_path
from ..host.losses import NOT_THE_PICTURE
from ..host.prompts import Prompt, constant_inputs, is_link
from .load import SKYBOX

LOAD_FOLDER, SAVE, PREVIEW = "OmniPanoLoadFolder", "OmniPanoSave", "OmniPanoPreview"
VIEW_INPUTS = {"yaw", "pitch", "roll", "fov", "width", "height"}
FIRST_MASK = 2  # of Preview's outputs. Those before it follow where the viewer looks.
LOSSY = ("jpeg", "webp")
HOLDS_WORKFLOW = ("png", "png 16-bit", "webp", AUTO)


def folder_loaders(prompt: Prompt, save_id: str) -> list[str]:
    """The Load Folders that lead to a Save. The first is the one whose picture it saves."""
    seen: dict[str, None] = {}

    def visit(node_id: str) -> None:
        seen[node_id] = None
        inputs = prompt[node_id]["inputs"]
        for name in sorted(inputs, key=_picture_first):
            if is_link(link := inputs[name]) and link[0] in prompt and link[0] not in seen:
                visit(link[0])

    visit(save_id)
    return [node_id for node_id in seen if prompt[node_id]["class_type"] == LOAD_FOLDER]


def settings_digest(prompt: Prompt, save_id: str, loaders: list[str]) -> str:
    """A digest of the nodes that lead to a Save, and of the files that they load.

    Ids and titles don't count. Neither do those inputs of its `loaders` that choose the source.
    """

    @cache
    def output_digest(node_id: str, slot: int) -> str:
        if node_id in loaders:
            holds = constant_inputs(prompt, node_id).get("holds", AUTO)
            return digest_of([LOAD_FOLDER, loaders.index(node_id), slot, holds])
        kind, inputs = prompt[node_id]["class_type"], prompt[node_id]["inputs"]
        values = {
            name: output_digest(*value) if is_link(value) else _content(value, inputs)
            for name, value in inputs.items()
            if name not in _idle_inputs(kind, inputs, slot)
        }
        return digest_of([kind, values, slot])

    return output_digest(save_id, 0)


def _picture_first(name: str) -> tuple[bool, bool, bool, str]:
    """An `info` wire overrules the picture's own metadata, and a mask has none."""
    return name != "info", name != "panorama", name in NOT_THE_PICTURE, name


def _idle_inputs(kind: str, inputs: dict[str, Any], slot: int) -> set[str]:
    """The inputs that change no pixel or tag of one output of a node."""
    if kind == PREVIEW:
        return {"fps", "before", *(VIEW_INPUTS if slot >= FIRST_MASK else ["strokes"])}
    if kind != SAVE:
        return set()
    idle, format = {"filename_prefix", "numbered"}, inputs.get("format", "png")
    if not is_link(format) and format not in LOSSY:
        idle.add("quality")
    if not is_link(format) and format not in HOLDS_WORKFLOW:
        idle.add("keep_workflow")
    return idle


def _content(value: object, inputs: dict[str, Any]) -> object:
    """An input's value, with a digest of the file if it names a picture or a model."""
    if not isinstance(value, str) or not PurePath(value).suffix:
        return value
    try:
        if model := _model_path(value):
            return [value, sampled_digest(model)]
        path = picture_path(value)
        pictures = find_faces(path) if inputs.get("open_as") == SKYBOX else [path]
        return [
            value,
            Fingerprint.of([file for each in pictures for file in files_of(each)]).digest,
        ]
    except (OSError, ValueError):
        return value  # It is only a text.


def _model_path(name: str) -> Path | None:
    if PurePath(name).suffix.lower() not in {*folder_paths.supported_pt_extensions, ".gguf"}:
        return None
    found = (folder_paths.get_full_path(kind, name) for kind in folder_paths.folder_names_and_paths)
    return next((Path(path) for path in found if path), None)
