"""Stable Diffusion's VAE on the sphere. ComfyUI's module and diffusers' both serve."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ..geometry import Equirect, Icosahedron, resample
from ..vae import STRIDE, require_finite
from .hooks import seam_aware, shared_norms
from .padding import require_patches, seam_pad, unstack

FEATURE_LEVELS = 4
_LDM_NAMES = {
    r"up_blocks\.(\d)\.resnets": lambda m: f"up.{FEATURE_LEVELS - 1 - int(m[1])}.block",
    r"up_blocks\.(\d)\.upsamplers\.0": lambda m: f"up.{FEATURE_LEVELS - 1 - int(m[1])}.upsample",
    r"mid_block\.resnets\.(\d)": lambda m: f"mid.block_{int(m[1]) + 1}",
    r"mid_block\.attentions\.0\.(?:to_|group_)(\w+)(?:\.0)?": lambda m: (
        f"mid.attn_1.{'proj_out' if m[1] == 'out' else m[1]}"
    ),
    "conv_norm_out": lambda _: "norm_out",
    "conv_shortcut": lambda _: "nin_shortcut",
}


def to_patches(panorama: Equirect, pixels: Tensor, level: int) -> Tensor:
    """The pictures (10, 3, size, size) whose latents are at `level`, with real corners."""
    mesh = Icosahedron(STRIDE * Icosahedron.at_level(level).size)
    return unstack(resample(pixels, panorama, mesh, "sharp")).clamp(0, 1)


@dataclass(frozen=True)
class SphereVae:
    """`module` computes on `device` in `dtype`. Each call takes one scene, and gives fp32."""

    module: Any
    device: torch.device
    dtype: torch.dtype

    def __post_init__(self) -> None:
        parts = (getattr(self.module, name, None) for name in ("quant_conv", "post_quant_conv"))
        if (
            not all(isinstance(part, nn.Conv2d) for part in parts)
            or len(self._taps()) != FEATURE_LEVELS
        ):
            raise ValueError(
                "This VAE can't be patched for the sphere. Use the full VAE of SDXL or SD 1.5."
            )

    def encode(self, patches: Tensor) -> Tensor:
        """Pictures in 0..1 as unscaled latents, with their corners padded as in generation."""
        with shared_norms(self.module.encoder):
            moments = self.module.quant_conv(self.module.encoder(self._cast(2 * patches - 1)))
        return seam_pad(require_finite(moments.chunk(2, 1)[0].float()))

    def decode(
        self, latents: Tensor, keep: Callable[[int, Tensor], Tensor] | None = None
    ) -> tuple[Tensor, list[Tensor]]:
        """Padded pictures, and what `keep` makes of each level's features, coarsest first."""
        require_patches(latents)
        decoder = self.module.decoder
        kept: list[Tensor] = []

        def tap(_: object, __: object, maps: Tensor) -> None:
            if keep is not None:
                kept.append(keep(len(kept), maps))

        with seam_aware(decoder), shared_norms(decoder), ExitStack() as hooks:
            for layer in self._taps():
                hooks.enter_context(layer.register_forward_hook(tap))
            pixels = decoder(self.module.post_quant_conv(self._cast(latents)))
        return seam_pad(require_finite(pixels.float()) / 2 + 0.5), kept

    def feature_channels(self) -> tuple[int, ...]:
        """Of each level that `decode` offers."""
        return tuple(layer.conv2.out_channels for layer in self._taps())

    def signature(self) -> Tensor:
        """A few weights, which tell this decoder from others whatever their precision."""
        layers = [self.module.decoder.conv_in, self._taps()[0].conv2, self.module.decoder.conv_out]
        return torch.cat(
            [layer.weight.detach()[:3, :4].flatten().float().cpu() for layer in layers]
        )

    def decoder_weights(self) -> dict[str, Tensor]:
        """Under the names of a checkpoint file."""
        weights = {}
        for name, weight in self.module.state_dict().items():
            for pattern, replacement in _LDM_NAMES.items():
                name = re.sub(pattern, replacement, name)
            if name.startswith(("decoder.", "post_quant_conv.")):
                weights[name] = weight[..., None, None] if weight.ndim == 2 else weight
        return weights

    def _taps(self) -> list[Any]:
        """The last residual block of each level."""
        decoder = self.module.decoder
        if hasattr(decoder, "up_blocks"):
            return [level.resnets[-1] for level in decoder.up_blocks]
        return [level.block[-1] for level in reversed(getattr(decoder, "up", []))]

    def _cast(self, maps: Tensor) -> Tensor:
        return maps.to(self.device, self.dtype, memory_format=torch.channels_last)
