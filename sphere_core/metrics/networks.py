"""The networks whose features FID and its kin compare."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from ..files.eight_bit import to_pillow
from ..runtime.hub import fetching, library, load_pretrained
from ..runtime.memory import to_bytes
from ..runtime.standards import STANDARD_INCEPTION

INCEPTION_HASH = "6726825d"  # how the SHA-256 of torch-fidelity's file begins, as its name says


class Classifier(NamedTuple):
    """`look` gives the features and the logits of pictures (N, 3, H, W) in 0..1."""

    name: str
    look: Callable[[Tensor], tuple[Tensor, Tensor]]


class Embedder(NamedTuple):
    """`look` embeds pictures, and `read`, if it knows words, a text in the same space."""

    name: str
    look: Callable[[Tensor], Tensor]
    read: Callable[[str], Tensor] | None


def load_classifier(name: str, device: torch.device) -> Classifier:
    """The Inception of published FIDs, or any timm model on the hub."""
    if name == STANDARD_INCEPTION:
        return _standard_inception(device)
    timm = library("timm")
    with fetching(name, "feature network", "Name a timm model, like timm/inception_v3.tv_in1k."):
        from huggingface_hub import hf_hub_download

        hf_hub_download(name, "model.safetensors")  # without it, timm would take a pickle
        model = timm.create_model(f"hf-hub:{name}", pretrained=True).to(device).eval()
    config = model.pretrained_cfg
    mean, std = (torch.tensor(config[key], device=device)[:, None, None] for key in ("mean", "std"))

    def look(pictures: Tensor) -> tuple[Tensor, Tensor]:
        size = list(config["input_size"][1:])
        scaled = F.interpolate(pictures.to(device), size, mode="bicubic", antialias=True)
        maps = model.forward_features((scaled - mean) / std)
        return model.forward_head(maps, pre_logits=True).cpu(), model.forward_head(maps).cpu()

    return Classifier(name, look)


def _standard_inception(device: torch.device) -> Classifier:
    module = library("torch_fidelity.feature_extractor_inceptionv3")
    file = Path(torch.hub.get_dir(), "checkpoints", module.URL_INCEPTION_V3.rpartition("/")[2])
    remedy = "Check your connection, or choose --features timm/inception_v3.tv_in1k."
    with fetching(STANDARD_INCEPTION, "feature network", remedy):
        torch.hub.load_state_dict_from_url(
            module.URL_INCEPTION_V3, check_hash=True, weights_only=True
        )
        if not hashlib.sha256(file.read_bytes()).hexdigest().startswith(INCEPTION_HASH):
            raise ValueError(f"{file} is damaged; delete it")
    model = module.FeatureExtractorInceptionV3("inception", ["2048", "logits_unbiased"], str(file))
    model.to(device)

    def look(pictures: Tensor) -> tuple[Tensor, Tensor]:
        features, logits = model(to_bytes(pictures).to(device))
        return features.cpu(), logits.cpu()

    return Classifier(STANDARD_INCEPTION, look)


def load_embedder(name: str, device: torch.device) -> Embedder:
    """CLIP, or any vision model of transformers that pools its output."""
    processor, model = load_pretrained(name, "embedder", ["AutoModel"], device)
    knows_words = hasattr(model, "text_projection")

    def look(pictures: Tensor) -> Tensor:
        squares = F.interpolate(pictures, (224, 224), mode="bicubic", antialias=True)  # not cropped
        pixels = processor(images=[*map(to_pillow, squares)], return_tensors="pt")["pixel_values"]
        pooled = getattr(model, "vision_model", model)(pixels.to(device)).pooler_output.flatten(1)
        embedded: Tensor = model.visual_projection(pooled) if knows_words else pooled
        return embedded.cpu()

    def read(text: str) -> Tensor:
        tokens = processor.tokenizer([text], truncation=True, return_tensors="pt").to(device)
        embedded: Tensor = model.text_projection(model.text_model(**tokens).pooler_output)
        return embedded.cpu()

    return Embedder(name, look, read if knows_words else None)
