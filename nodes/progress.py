"""ComfyUI's progress bar, live preview and Cancel, for a sampler of ours."""

import comfy.latent_formats
import comfy.model_management as memory
import comfy.utils
import latent_preview
import torch
from einops import rearrange
from torch import Tensor

from ..sphere_core.geometry import Equirect, Viewports, resample


class Progress:
    """Call it after each step with the clean estimate, as scaled latents (1, V, C, h, w)."""

    def __init__(self, total: int, layout: Viewports | None, device: torch.device) -> None:
        self.bar, self.layout = comfy.utils.ProgressBar(total), layout
        self.previewer = latent_preview.get_previewer(device, comfy.latent_formats.SDXL())

    def __call__(self, _step: int, clean: Tensor) -> None:
        memory.throw_exception_if_processing_interrupted()
        preview = self.previewer and self.previewer.decode_latent_to_preview_image(
            "JPEG", self._picture(clean)
        )
        self.bar.update_absolute(self.bar.current + 1, preview=preview)

    def _picture(self, clean: Tensor) -> Tensor:
        stacked = rearrange(clean, "1 v c h w -> 1 c (v h) w")
        if self.layout is None:
            return stacked
        size = clean.shape[-1]
        cells = Viewports(size, self.layout.fov)
        return resample(stacked, cells, Equirect(4 * size, 2 * size), "bilinear")
