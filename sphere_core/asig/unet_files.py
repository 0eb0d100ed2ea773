"""A UNet or transformer that was trained on patches, on disk: a LoRA, or all its weights."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from torch import Tensor

from ..files.tensors import map_tensors, read_header, write_tensors

KIND, VERSION = "asig-unet", 1
FAMILIES = {2048: "SDXL", 1024: "SD 2", 768: "SD 1.5", 64: "the ASIG starter"}  # by text width


@dataclass(frozen=True)
class UnetMetadata:
    """What trained weights need. `words` are all that a starter knows; other models have none.

    With `own_cells`, the UNet's transformer blocks were trained without the corners.
    """

    family: str
    level: int
    lora: bool
    words: tuple[str, ...] = ()
    own_cells: bool = False


def save_unet(
    path: Path, weights: Mapping[str, Tensor], metadata: UnetMetadata, **more: Any
) -> None:
    """Write a new file in fp16, and see that it loads. A UNet's weights have diffusers' names."""
    halves = {name: weight.half() for name, weight in weights.items()}
    write_tensors(path, halves, KIND, VERSION, {**asdict(metadata), **more})
    if map_tensors(path).keys() != weights.keys():
        raise OSError(f"{path} isn't whole. Delete it, and run again to resume.")


def read_metadata(path: Path) -> UnetMetadata:
    """From the file's header alone."""
    header = read_header(path, KIND, VERSION)
    if header is None:
        raise ValueError(
            f"{path.name} was not trained on patches. Choose a file from the ASIG Trainer or "
            "`omnipano train asig`, and add other LoRAs after this node with Load LoRA."
        )
    words, own_cells = tuple(header["words"]), header.get("own_cells", False)
    return UnetMetadata(header["family"], header["level"], header["lora"], words, own_cells)
