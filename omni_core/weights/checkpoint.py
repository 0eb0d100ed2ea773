"""Open a base model: either public OmniGen layout, or one file of our own."""

import hashlib
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from ...sphere_core.files.tensors import map_tensors, read_header, read_json, write_tensors
from ..model.config import OmniConfig
from ..model.transformer import OmniTransformer
from .keys import expected_shapes, gather
from .metadata import ModelMetadata

KIND, VERSION = "omni-model", 1
STARTER = Path(__file__).parents[2] / "assets" / "omni_starter.safetensors"
OMNIGEN = "Shitao/OmniGen-v1-diffusers"
_UNUSED = "additional_embeddings.a_e.weight"  # Omni²'s authors define it and never read it


@dataclass(frozen=True)
class Checkpoint:
    """A checked base model. `blocks` are as `gather` gives them, and not yet read from disk.

    LoRAs fit the bases of one `family`: OmniGen with its fine-tunes, or a single file of ours.
    """

    path: Path
    name: str
    family: str
    config: OmniConfig
    tokenizer: Tokenizer
    metadata: ModelMetadata
    blocks: dict[str, list[Tensor]]


def open_checkpoint(path: Path) -> Checkpoint:
    """Open a file of ours, an OmniGen folder or the weights inside one. This is quick."""
    if not path.exists():
        raise FileNotFoundError(f"There is no model at {path}. Check the name, or download it.")
    header = read_header(path, KIND, VERSION) if path.suffix == ".safetensors" else None
    checkpoint = _open_own(path, header) if header else _open_public(path)
    _require_whole(checkpoint)
    return checkpoint


def save_checkpoint(
    path: Path, model: OmniTransformer, tokenizer: Tokenizer, metadata: ModelMetadata
) -> None:
    """Write a whole model as one new file, in half precision."""
    header = {
        "config": asdict(model.settings),
        "traits": metadata.to_json(),
        "tokenizer": tokenizer.to_str(),
    }
    tensors = {key: tensor.to(torch.float16) for key, tensor in model.state_dict().items()}
    write_tensors(path, tensors, KIND, VERSION, header)


def into_the_cache(name: str, patterns: Sequence[str]) -> Path:
    """Fetch some files of a repository into the Hugging Face cache."""
    from huggingface_hub import snapshot_download

    return Path(snapshot_download(name, allow_patterns=[*patterns]))


def download(name: str, fetch: Callable[[str, Sequence[str]], Path] = into_the_cache) -> Path:
    """The folder of an OmniGen repository, less its VAE."""
    wanted = ["config.json", "tokenizer.json", "model*.safetensors", "tokenizer/tokenizer.json"]
    wanted += ["transformer/config.json", "transformer/*.safetensors"]
    try:
        return fetch(name, wanted)
    except (OSError, ValueError) as error:
        raise OSError(
            f"Couldn't download {name!r} from Hugging Face ({error}). Check the name and your "
            "connection, or download the folder yourself and choose that."
        ) from error


def _open_own(path: Path, header: Mapping[str, Any]) -> Checkpoint:
    tensors = map_tensors(path)
    head = tensors.get("final_layer.linear.weight", torch.empty(0)).float().numpy().tobytes()
    fields: dict[str, Any] = {
        k: tuple(v) if isinstance(v, list) else v for k, v in header["config"].items()
    }
    return Checkpoint(
        path,
        path.stem,
        hashlib.sha256(head).hexdigest()[:16],
        OmniConfig(**fields),
        Tokenizer.from_str(header["tokenizer"]),
        ModelMetadata.from_json(header["traits"]),
        gather(tensors),
    )


def _open_public(path: Path) -> Checkpoint:
    root = path if path.is_dir() else path.parent
    root = root.parent if root.name == "transformer" else root
    diffusers = (root / "transformer").is_dir()
    folder = root / "transformer" if diffusers else root
    if not (folder / "config.json").exists():
        raise FileNotFoundError(
            f"{folder / 'config.json'} is missing, so {path.name} is not a whole OmniGen model. "
            f"Download all of {OMNIGEN} into one folder."
        )
    tokenizer_file = root / ("tokenizer" if diffusers else "") / "tokenizer.json"
    read_json(tokenizer_file)  # tokenizers' own errors name neither file nor cause
    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.no_padding()
    tokenizer.no_truncation()

    files = sorted(folder.glob("[!.]*.safetensors")) or [folder / "model.pt"]
    if not files[0].exists():
        raise FileNotFoundError(f"{folder} holds no .safetensors weights. Download them into it.")
    files = [path] if path.is_file() and "-of-" not in path.name else files
    blocks = gather(_join(files))
    blocks.pop(_UNUSED, None)
    grid = math.isqrt(blocks["pos_embed"][0].shape[1]) if "pos_embed" in blocks else 1
    return Checkpoint(
        path,
        root.name,
        "OmniGen-v1",
        _public_config(folder / "config.json", grid),
        tokenizer,
        ModelMetadata(depth_encoding=""),
        blocks,
    )


def _join(shards: list[Path]) -> dict[str, Tensor]:
    tensors: dict[str, Tensor] = {}
    for shard in shards:
        more = map_tensors(shard)
        if more.keys() & tensors.keys():
            raise ValueError(
                f"{shard.parent} holds more than one model, {shard.name} among them. "
                "Give each its own folder."
            )
        tensors.update(more)
    return tensors


def _public_config(path: Path, grid_size: int) -> OmniConfig:
    fields = read_json(path)
    try:
        return OmniConfig(
            hidden_size=fields["hidden_size"],
            intermediate_size=fields["intermediate_size"],
            num_hidden_layers=fields.get("num_hidden_layers") or fields["num_layers"],
            num_attention_heads=fields["num_attention_heads"],
            vocab_size=fields["vocab_size"],
            short_factor=tuple(fields["rope_scaling"]["short_factor"]),
            long_factor=tuple(fields["rope_scaling"]["long_factor"]),
            grid_size=grid_size,
            rms_norm_eps=fields["rms_norm_eps"],
            rope_theta=fields.get("rope_theta") or fields["rope_base"],
            max_position_embeddings=fields["max_position_embeddings"],
            original_max_position_embeddings=fields["original_max_position_embeddings"],
        )
    except (KeyError, TypeError, ValueError) as error:
        raise ValueError(
            f"{path} doesn't describe OmniGen v1 (missing or wrong: {error}). "
            f"Use {OMNIGEN}; OmniGen2 is another architecture."
        ) from error


def _require_whole(checkpoint: Checkpoint) -> None:
    expected = expected_shapes(checkpoint.config)
    found = {
        key: (sum(len(block) for block in blocks), *blocks[0].shape[1:]) if blocks[0].ndim else ()
        for key, blocks in checkpoint.blocks.items()
    }
    wrong = sorted(key for key in {*expected, *found} if expected.get(key) != found.get(key))
    if wrong:
        raise ValueError(
            f"{checkpoint.name} is incomplete or not OmniGen v1: {len(wrong)} tensors don't fit "
            f"its config, such as {wrong[0]} (expected {expected.get(wrong[0], 'nothing')}, found "
            f"{found.get(wrong[0], 'nothing')}). Download every weight file of {OMNIGEN} again."
        )
