"""The ComfyUI nodes: schemas, and adapters from ComfyUI's objects to plain tensors."""

from comfy_api.latest import ComfyExtension, io

from .files import LoadPanorama, SavePanorama
from .omni_loader import OmniLoader
from .omni_sampler import OmniSampler
from .views import DecodeViews, EncodeViews, SplitViews, StitchViews


class OmniPanoExtension(ComfyExtension):
    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        return [
            LoadPanorama,
            SavePanorama,
            OmniLoader,
            SplitViews,
            EncodeViews,
            OmniSampler,
            DecodeViews,
            StitchViews,
        ]
