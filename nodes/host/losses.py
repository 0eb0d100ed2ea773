"""Find what another pack's node dropped between a loader and ours, and the wire to restore it."""

import json
from collections import OrderedDict, deque
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...sphere_core.frames.frame import Encoding, Frame
from ...sphere_core.frames.tags import Tags
from .prompts import OURS, Prompt, is_link, running_prompt, upstream

PASS_MASK = {"Reproject", "Level"}  # the nodes with such an input and such an output
PASS_INFO = {*PASS_MASK, "ToneMap", "ExpandHDR", "Balance"}
TAKE_INFO = {*PASS_INFO, "Heal", "InsertView"}
NOT_THE_PICTURE = {
    "camera",
    "sun",
    "info",
    "mask",
    "missing",
    "transparency",
    "lenses_from",
    "reference",
}
CHANGE_MISSING = {*PASS_MASK, "Heal", "InsertView", "Repaint"}
MISSING, POSE, NAME = "transparency", "camera pose", "name"
RANGE = ("HDR", "32 bits")  # what Tone Map takes away on purpose
STOCK_LOADERS = {"LoadImage", "LoadImageMask"}
REMEMBERED = 256  # loaders
BLACK_SHARE = 0.002  # of a picture that is pure black, if its missing parts were never filled


class _Loaded(NamedTuple):
    traits: list[str]
    has_360_tags: bool


_loaded = OrderedDict[str, _Loaded]()  # each loader's picture, by its inputs


def remember_loaded(node_id: str, frame: Frame) -> None:
    """Note what a loader's picture has, which stays known when ComfyUI serves it from its cache."""
    if node := running_prompt().get(node_id):
        _loaded[_key(node)] = _Loaded(_traits(frame), bool(frame.metadata.placement))
        _loaded.move_to_end(_key(node))
    while len(_loaded) > REMEMBERED:
        _loaded.popitem(last=False)


def comes_from_an_untagged_file(node_id: str, name: str) -> bool:
    """Whether an input comes from a file whose pixels neither 360 tags nor our nodes have moved."""
    prompt = running_prompt()
    link = prompt.get(node_id, {}).get("inputs", {}).get(name)
    nodes = [prompt[each] for each in upstream(prompt, link[:1] if link else ())]
    ours = [node for node in nodes if node["class_type"].startswith(OURS)]
    if not ours:
        return any(node["class_type"] in STOCK_LOADERS for node in nodes)
    pictures = [_loaded.get(_key(node)) for node in ours]
    return all(picture and not picture.has_360_tags for picture in pictures)


def describe_losses(save_id: str, frames: list[Frame], is_named: bool) -> list[str]:
    """Sentences on what the nearest loader's picture had, and the frames that Save got have not.

    Files that `is_named` after their sources in any case have not lost their names.
    """
    if not (gap := _Gap.before(save_id)):
        return []
    frame, lines = frames[0], gap.stale_wires()
    kept = [MISSING, *_traits(frame)]
    kept += [NAME] if is_named else []
    kept += RANGE if gap.passes("ToneMap") else ()
    lost = [] if frame.metadata.name else [trait for trait in gap.had if trait not in kept]
    if len(frames) > 1 and gap.joins_files():
        has = f"those of {frame.metadata.name}" if frame.metadata.name else "none"
        lines.append(
            f"Lost at {gap.culprit}: each file's own name and tags, so all the pictures have "
            f"{has}. To keep them, take the files through Load Folder."
        )
    elif lost:
        lines.append(f"Lost at {gap.culprit}: the file's {', '.join(lost)}. {gap.info_remedy()}")
    if MISSING in gap.had and frame.missing is None and _has_black_parts(frame):
        lines.append(
            f"Lost at {gap.culprit}: the file's {MISSING}, so missing parts are black. To restore "
            f"that, connect mask {gap.wire(PASS_MASK, PASS_MASK)}."
        )
    return lines


def describe_lost_nadir(node_id: str, frame: Frame) -> list[str]:
    """Sentences for a node that looks for the tripod, if the camera's pose didn't reach it."""
    if not (gap := _Gap.before(node_id)):
        return []
    if POSE not in gap.had or frame.metadata.camera is not None:
        return gap.stale_wires()
    return [
        f"Lost at {gap.culprit}: the {POSE}, so the tripod is not where this node looked. "
        f"{gap.info_remedy()}"
    ]


@dataclass(frozen=True)
class _Gap:
    """Nodes of other packs on a picture's way, with the ids of ours on either side of them."""

    prompt: Prompt
    earlier: list[str]  # from the loader on
    first_foreign: str
    later: list[str]  # up to the node that asks

    @classmethod
    def before(cls, node_id: str) -> "_Gap | None":
        prompt = running_prompt()
        path = _path_from_loader(prompt, node_id)
        foreign = [k for k, n in enumerate(path) if not prompt[n]["class_type"].startswith(OURS)]
        if not foreign:
            return None
        return cls(prompt, path[: foreign[0]], path[foreign[0]], path[foreign[-1] + 1 :])

    @property
    def culprit(self) -> str:
        return _title(self.prompt, self.first_foreign)

    @property
    def had(self) -> list[str]:
        return _loaded[_key(self.prompt[self.earlier[0]])].traits

    def passes(self, kind: str) -> bool:
        return any(_kind(self.prompt, each) == kind for each in (*self.earlier, *self.later))

    def joins_files(self) -> bool:
        """Whether a batch was made of several loaders' pictures."""
        nodes = upstream(self.prompt, self.later[:1])
        loaders = [each for each in nodes if _key(self.prompt[each]) in _loaded]
        return len(loaders) > 1 and any("Batch" in _kind(self.prompt, each) for each in nodes)

    def wire(self, givers: set[str], takers: set[str]) -> str:
        """From the last giver before the gap to the first taker after it."""
        giver = self._last_of(self.earlier, givers) or self.earlier[0]
        taker = self._last_of(self.later[::-1], takers) or self.later[-1]
        return f"from {_title(self.prompt, giver)} to {_title(self.prompt, taker)}"

    def info_remedy(self) -> str:
        return f"To restore that, connect info {self.wire(PASS_INFO, TAKE_INFO)}."

    def stale_wires(self) -> list[str]:
        """Sentences on wires from before one of our nodes changed the picture."""
        lines = []
        changers = {"info": PASS_INFO}
        if _kind(self.prompt, self.later[-1]) == "Save":  # whose mask is the missing parts
            changers["mask"] = CHANGE_MISSING
        for socket, kinds in changers.items():
            link = self.prompt[self.later[-1]]["inputs"].get(socket)
            if not (is_link(link) and link[0] in self.earlier):
                continue
            if changer := self._last_of(self.earlier[self.earlier.index(link[0]) + 1 :], kinds):
                can_give = _kind(self.prompt, changer) in PASS_INFO
                remedy = "Connect it from there." if can_give else "Disconnect it."
                lines.append(
                    f"The {socket} wire describes the picture before "
                    f"{_title(self.prompt, changer)} changed it. {remedy}"
                )
        return lines

    def _last_of(self, ids: list[str], kinds: set[str]) -> str | None:
        return next((each for each in reversed(ids) if _kind(self.prompt, each) in kinds), None)


def _traits(frame: Frame) -> list[str]:
    metadata = frame.metadata
    traits = {
        NAME: bool(metadata.name),
        "credit and camera tags": metadata.tags != Tags(),
        "heading": metadata.heading is not None,
        "opening view": metadata.view is not None,
        POSE: metadata.camera is not None,
        f"{metadata.bits} bits": metadata.bits > 8,
        "HDR": frame.encoding.is_light,
        "depth encoding": frame.encoding is Encoding.DISTANCE,
        "stereo layout": frame.is_stereo,
        MISSING: frame.missing is not None,
    }
    return [name for name, is_there in traits.items() if is_there]


def _has_black_parts(frame: Frame) -> bool:
    return bool((frame.pixels[..., ::4, ::4] == 0).all(1).float().mean() > BLACK_SHARE)


def _path_from_loader(prompt: Prompt, node_id: str) -> list[str]:
    """The ids from the nearest loader to a node, along the wires of its picture, or none."""
    paths, seen = deque([[node_id]] if node_id in prompt else []), {node_id}
    while paths:
        path = paths.popleft()
        if _key(prompt[path[0]]) in _loaded:
            return path
        inputs = prompt[path[0]]["inputs"]
        names = ["panorama"] if "panorama" in inputs else inputs.keys() - NOT_THE_PICTURE
        links = (inputs[name] for name in sorted(names) if is_link(inputs[name]))
        for source, _ in links:
            if source in prompt and source not in seen:
                seen.add(source)
                paths.append([source, *path])
    return []


def _key(node: dict[str, Any]) -> str:
    return json.dumps([node["class_type"], node["inputs"]], sort_keys=True)


def _kind(prompt: Prompt, node_id: str) -> str:
    return str(prompt[node_id]["class_type"]).removeprefix(OURS)


def _title(prompt: Prompt, node_id: str) -> str:
    title = prompt[node_id].get("_meta", {}).get("title") or _kind(prompt, node_id)
    return f"{title} (#{node_id})"
