"""LoRAs in peft's format: reading, checking and writing them."""

import json
import math
import re
from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from torch import Tensor

from ...sphere_core.files.atomic import write_files
from ...sphere_core.files.tensors import map_tensors, read_header, read_json, tensor_writer
from ...sphere_core.files.text import text_writer
from ...sphere_core.geometry import Viewports
from .checkpoint import Checkpoint
from .keys import Place, expected_shapes, place_of

KIND, VERSION = "omni-lora", 1
WEIGHTS_FILE, CONFIG_FILE = "adapter_model.safetensors", "adapter_config.json"
PEFT_PREFIX = "base_model.model."
# peft's ways to start a LoRA that leave the base as it is. PiSSA and its kin take a part out.
PLAIN_STARTS = (True, False, "gaussian", "eva", "orthogonal", "mica", "nora")
_FACTOR = re.compile(r"(?:base_model\.model\.|transformer\.)?(.+)\.lora_([AB])\.weight")


class Update(NamedTuple):
    """The weight at `place` gains scale * up @ down."""

    place: Place
    down: Tensor
    up: Tensor
    scale: float


@dataclass(frozen=True)
class Lora:
    """A LoRA at some strength. Ours also name their layout and the words that they teach.

    `depth_encoding` is empty if nothing names it, and None if the LoRA saw no depth map.
    """

    name: str
    updates: tuple[Update, ...]
    layout: Viewports | None
    words: tuple[str, ...]
    depth_encoding: str | None = ""


def open_lora(path: Path, base: Checkpoint, strength: float = 1.0) -> Lora:
    """Open a peft folder or a safetensors file, and check that it fits `base`."""
    file = path / WEIGHTS_FILE if path.is_dir() else path
    name = file.parent.name if file.name == WEIGHTS_FILE else file.name
    if file.suffix != ".safetensors":
        raise ValueError(f"{path} is not a LoRA. Name a .safetensors file or a peft folder.")
    header = read_header(file, KIND, VERSION)
    factors = _pair_factors(map_tensors(file), name, base)
    if header and header["base"] != base.family:
        raise ValueError(
            f"The LoRA {name} was trained on other weights than {base.name}. "
            "Load the model that it was trained on, or train it again on this one."
        )
    settings = header["peft"] if header else _peft_settings(file)
    if not settings.get("rank_pattern") and any(
        len(a) != settings.get("r") for a, _ in factors.values()
    ):
        raise ValueError(
            f"The {CONFIG_FILE} beside {name} gives another rank, so it belongs to another LoRA. "
            "Keep each LoRA in its own folder, with its own config."
        )
    updates = tuple(
        Update(place_of(f"{module}.weight"), down, up, strength * _scale(settings, module, down))
        for module, (down, up) in factors.items()
    )
    if header is None:
        return Lora(name, updates, None, ())
    layout, words = Viewports(**header["layout"]), tuple(header["words"])
    return Lora(name, updates, layout, words, header.get("depth_encoding", ""))


def weights_file(path: Path) -> Path:
    """Where `save_lora` puts the weights."""
    return path if path.suffix == ".safetensors" else path / WEIGHTS_FILE


def save_lora(
    path: Path,
    factors: Mapping[str, Tensor],
    settings: Mapping[str, Any],
    family: str,
    layout: Viewports,
    words: Collection[str],
    depth_encoding: str | None = None,
) -> Path:
    """Write peft's `factors` and `settings` as one .safetensors file, or else as a peft folder."""
    file = weights_file(path)
    header: dict[str, Any] = {
        "peft": settings,
        "base": family,
        "layout": asdict(layout),
        "words": sorted(words),
        "depth_encoding": depth_encoding,
    }
    tensors = {PEFT_PREFIX + name: factor for name, factor in factors.items()}
    config = (
        {} if file == path else {path / CONFIG_FILE: text_writer(json.dumps(settings, indent=2))}
    )
    write_files({file: tensor_writer(tensors, KIND, VERSION, header), **config})
    return file


def _pair_factors(
    tensors: Mapping[str, Tensor], name: str, base: Checkpoint
) -> dict[str, tuple[Tensor, Tensor]]:
    """(A, B) by module, once every tensor is known to fit the base."""

    def misfit(reason: str) -> ValueError:
        return ValueError(
            f"The LoRA {name} doesn't fit {base.name}: {reason}. It was made for another model, "
            "or is not a plain peft LoRA. Load the model that it was trained on, or remove it."
        )

    modules: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        match = _FACTOR.fullmatch(key)
        if not match:
            raise misfit(f"it holds {key}")
        modules.setdefault(match[1], {})[match[2]] = tensor
    if not modules:
        raise misfit("it is empty")
    shapes = expected_shapes(base.config)
    for module, pair in modules.items():
        key, third = place_of(f"{module}.weight")
        if key not in shapes:
            raise misfit(f"the model has no layer {module}")
        if len(pair) != 2 or pair["B"].shape[1] != len(pair["A"]):
            raise misfit(f"the two factors of {module} don't match")
        made = (len(pair["B"]) * (1 if third is None else 3), *pair["A"].shape[1:])
        if made != shapes[key]:
            raise misfit(f"it makes {module} {made}, where the model has {shapes[key]}")
    return {module: (pair["A"], pair["B"]) for module, pair in modules.items()}


def _peft_settings(file: Path) -> dict[str, Any]:
    if not file.with_name(CONFIG_FILE).exists():
        raise FileNotFoundError(
            f"{file.name} doesn't say how strong it is: {CONFIG_FILE} is missing beside it. "
            "Copy the LoRA's whole folder."
        )
    settings = read_json(file.with_name(CONFIG_FILE))
    if (start := settings.get("init_lora_weights", True)) not in PLAIN_STARTS:
        raise ValueError(
            f"The LoRA in {file.parent} was trained on a base that {start} had changed. Save it "
            "again as a plain one, with peft's path_initial_model_for_weight_conversion."
        )
    if option := next(filter(settings.get, ("alora_invocation_tokens", "layer_replication")), ""):
        raise ValueError(
            f"The LoRA in {file.parent} uses {option}, so it can't be merged. Train one without."
        )
    return settings


def _scale(settings: Mapping[str, Any], module: str, down: Tensor) -> float:
    """peft's alpha / rank, with its per-module alphas and its rank-stabilised variant."""
    patterns = (settings.get("alpha_pattern") or {}).items()
    own = (alpha for pattern, alpha in patterns if re.fullmatch(rf"(.*\.)?({pattern})", module))
    alpha = float(next(own, settings.get("lora_alpha", 8)))
    return alpha / (math.sqrt(len(down)) if settings.get("use_rslora") else len(down))
