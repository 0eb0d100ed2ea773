"""A trained field on disk."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ..files.tensors import map_tensors, read_header, reading, write_tensors
from .autoencoder import SphereVae
from .field import Field, FieldConfig

KIND, VERSION = "asig-field", 2
SHIPPED = Path(__file__).parents[2] / "assets" / "asig_field.safetensors"
DECODER = "vae."  # the prefix of a tuned decoder's weights
ADAPTER = "adapter."  # that of an adapter's, which are stored in 16 bits


@dataclass(frozen=True)
class TrainedField:
    """A field, the signature of the VAE that it started from, and its decoder if tuned whole."""

    field: Field
    signature: Tensor
    decoder: Mapping[str, Tensor]

    def is_for(self, vae: SphereVae) -> bool:
        """Another decoder's features mean other things, even if it reads the same latents."""
        theirs = vae.signature()
        alike = theirs.shape == self.signature.shape
        return alike and bool((theirs - self.signature).norm() <= 0.01 * self.signature.norm())

    def require_vae(self, vae: SphereVae) -> None:
        """Refuse a VAE that the field wasn't trained for."""
        if not self.is_for(vae):
            raise ValueError(
                "This field was trained for another VAE. The bundled field needs "
                "sdxl_vae.safetensors from stabilityai/sdxl-vae. Load the field's own VAE, "
                "or disconnect the field."
            )


def save_field(path: Path, trained: TrainedField) -> None:
    """Write a new file."""
    header = {"config": asdict(trained.field.config), "signature": trained.signature.tolist()}
    decoder = {DECODER + name: weight for name, weight in trained.decoder.items()}
    weights = {
        name: weight.half() if name.startswith(ADAPTER) else weight
        for name, weight in trained.field.state_dict().items()
    }
    write_tensors(path, {**weights, **decoder}, KIND, VERSION, header)


def load_field(path: Path) -> TrainedField:
    """Read one, on the CPU."""
    header = read_header(path, KIND, VERSION)
    if header is None:
        raise ValueError(f"{path.name} is not a field. Make one with `omnipano train field`.")
    tensors = {name: tensor.clone() for name, tensor in map_tensors(path).items()}
    decoder = {n.removeprefix(DECODER): tensors.pop(n) for n in [*tensors] if n.startswith(DECODER)}
    sizes: dict[str, Any] = {
        name: tuple(size) if isinstance(size, list) else size
        for name, size in header["config"].items()
    }
    field = Field(FieldConfig(**sizes)).requires_grad_(False)
    with reading(path):
        field.load_state_dict(tensors)
    return TrainedField(field, torch.tensor(header["signature"]), decoder)
