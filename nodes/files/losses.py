"""Find what another pack's node dropped between a loader and Save, and the wire to restore it."""

import json
from collections import OrderedDict, deque
from typing import Any

from ...sphere_core.frames.frame import Encoding, Frame
from ...sphere_core.frames.tags import Tags
from ..host.prompts import running_prompt

Prompt = dict[str, Any]
OURS = "OmniPano"
PASS_INFO = {f"{OURS}{name}" for name in ("Reproject", "Level", "ToneMap", "ExpandHDR")}
NOT_THE_PICTURE = {"camera", "sun", "info", "mask", "missing", "transparency", "lenses_from"}
MISSING = "transparency"
REMEMBERED = 256  # loaders
BLACK_SHARE = 0.002  # of a picture that is pure black, if its missing parts were never filled

_loaded = OrderedDict[str, list[str]]()  # the traits of each loader's picture, by its inputs


def remember_loaded(node_id: str, frame: Frame) -> None:
    """Note what a loader's picture has, which stays known when ComfyUI serves it from its cache."""
    if node := running_prompt().get(node_id):
        _loaded[_key(node)] = _traits(frame)
        _loaded.move_to_end(_key(node))
    while len(_loaded) > REMEMBERED:
        _loaded.popitem(last=False)


def describe_losses(save_id: str, frame: Frame) -> list[str]:
    """Sentences on what the nearest loader's picture had, and a frame that Save got has not."""
    prompt = running_prompt()
    path = _path_from_loader(prompt, save_id)
    foreign = [k for k, each in enumerate(path) if not prompt[each]["class_type"].startswith(OURS)]
    if not foreign:
        return []
    before, after = path[: foreign[0]], path[foreign[-1] + 1 :]
    giver = next((n for n in reversed(before) if prompt[n]["class_type"] in PASS_INFO), path[0])
    taker = next((n for n in after if prompt[n]["class_type"] in PASS_INFO), save_id)
    culprit, source, target = (_title(prompt, n) for n in (path[foreign[0]], giver, taker))
    had, lines = _loaded[_key(prompt[path[0]])], []
    lost = [trait for trait in had if trait not in (MISSING, *_traits(frame))]
    if lost and not frame.metadata.name:
        lines.append(
            f"Lost at {culprit}: the file's {', '.join(lost)}. To restore that, connect info from "
            f"{source} to {target}."
        )
    if MISSING in had and frame.missing is None and _has_black_parts(frame):
        lines.append(
            f"Lost at {culprit}: the file's {MISSING}, so missing parts are black. To restore "
            f"that, connect mask from {source} to {target}."
        )
    return lines


def _traits(frame: Frame) -> list[str]:
    metadata = frame.metadata
    traits = {
        "name": bool(metadata.name),
        "credit and camera tags": metadata.tags != Tags(),
        "heading": metadata.heading is not None,
        "opening view": metadata.view is not None,
        "camera pose": metadata.camera is not None,
        f"{metadata.bits} bits": metadata.bits > 8,
        "HDR": frame.encoding.is_light,
        "depth encoding": frame.encoding is Encoding.DISTANCE,
        "stereo layout": frame.is_stereo,
        MISSING: frame.missing is not None,
    }
    return [name for name, is_there in traits.items() if is_there]


def _has_black_parts(frame: Frame) -> bool:
    return bool((frame.pixels[..., ::4, ::4] == 0).all(1).float().mean() > BLACK_SHARE)


def _path_from_loader(prompt: Prompt, save_id: str) -> list[str]:
    """The ids from the nearest loader to Save, along the wires that carry its picture, or none."""
    paths, seen = deque([[save_id]] if save_id in prompt else []), {save_id}
    while paths:
        path = paths.popleft()
        if _key(prompt[path[0]]) in _loaded:
            return path
        inputs = prompt[path[0]]["inputs"]
        names = ["panorama"] if "panorama" in inputs else inputs.keys() - NOT_THE_PICTURE
        links = (inputs[name] for name in sorted(names) if isinstance(inputs[name], list))
        for source, *_ in filter(None, links):
            if isinstance(source, str) and source in prompt and source not in seen:
                seen.add(source)
                paths.append([source, *path])
    return []


def _key(node: dict[str, Any]) -> str:
    return json.dumps([node["class_type"], node["inputs"]], sort_keys=True)


def _title(prompt: Prompt, node_id: str) -> str:
    node = prompt[node_id]
    title = node.get("_meta", {}).get("title") or node["class_type"].removeprefix(OURS)
    return f"{title} (#{node_id})"
