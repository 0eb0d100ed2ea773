"""LPIPS (Zhang et al. 2018) on VGG16."""

import warnings
from pathlib import Path

from safetensors import safe_open
from torch import Tensor, nn

VGG16 = "timm/vgg16.tv_in1k"  # torchvision's weights, as safetensors


class Perceptual(nn.Module):
    """`source` is a hub name, or a safetensors file with torchvision's names for VGG16."""

    def __init__(self, source: str = VGG16) -> None:
        from huggingface_hub import hf_hub_download
        from lpips import LPIPS

        super().__init__()
        try:
            path = (
                source if Path(source).is_file() else hf_hub_download(source, "model.safetensors")
            )
        except (OSError, ValueError) as error:
            raise OSError(
                f"Couldn't get VGG16 from {source} ({error}). Check your connection, or set the "
                "perceptual weight to 0."
            ) from error
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of the way that it calls torchvision
            self.lpips = LPIPS(net="vgg", pnet_rand=True, verbose=False)
        with safe_open(path, "pt") as file:
            for name, weight in self.lpips.net.state_dict().items():
                weight.copy_(file.get_tensor(f"features.{name.partition('.')[2]}"))
        self.requires_grad_(False).eval()

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        """The mean distance between pictures (N, 3, H, W) in 0..1."""
        distances: Tensor = self.lpips(first, second, normalize=True)
        return distances.mean()
