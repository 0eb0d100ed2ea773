"""The ComfyUI nodes: schemas, and adapters from ComfyUI's objects to plain tensors."""

from comfy_api.latest import ComfyExtension, io

from . import asig, seamless
from .cameras import CameraNode
from .dataset_review import ReviewDataset
from .datasets import AddPair, DatasetFromFolder, DatasetFromObjects, DatasetFromPairs
from .load import LoadPanorama
from .measure import Measure
from .omni_loader import OmniLoader
from .omni_sampler import OmniSampler
from .omni_trainer import OmniTrainer
from .preview import PreviewPanorama
from .reproject import Reproject
from .save import SavePanorama
from .view_edits import ExtractView, InsertView
from .views import DecodeViews, EncodeViews, SplitViews, StitchViews


class OmniPanoExtension(ComfyExtension):
    async def get_node_list(self) -> list[type[io.ComfyNode]]:
        return [
            LoadPanorama,
            SavePanorama,
            PreviewPanorama,
            Measure,
            CameraNode,
            ExtractView,
            InsertView,
            Reproject,
            OmniLoader,
            SplitViews,
            EncodeViews,
            OmniSampler,
            DecodeViews,
            StitchViews,
            OmniTrainer,
            DatasetFromFolder,
            DatasetFromPairs,
            DatasetFromObjects,
            AddPair,
            ReviewDataset,
            *asig.NODES,
            *seamless.NODES,
        ]
