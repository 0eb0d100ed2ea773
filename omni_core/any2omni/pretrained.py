"""The models that find, cut out, paint over and describe things. Each loads on its first use."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from ...sphere_core.files.eight_bit import to_pillow
from ...sphere_core.files.tensors import map_tensors
from ...sphere_core.filters.inpainting.patches.blending import fill_from_patches
from ...sphere_core.filters.spatial import scale
from ...sphere_core.runtime.devices import best_device, mixed_precision
from ...sphere_core.runtime.hub import fetching, library, load_pretrained
from .defaults import BOXES, CAPTIONER, CLASSES, DETECTOR, INPAINTER, NONE, PATCHES, SEGMENTER
from .objects import Box

OPENING = "A 360 view of"
QUESTION = (
    "Describe this panorama in one detailed sentence: the place, what is in it, and its colours."
)


@dataclass
class Pretrained:
    """`name` is a hub name or a folder. On first use, `fetch` may say where its files are."""

    name: str
    device: torch.device = field(default_factory=best_device, repr=False, kw_only=True)
    fetch: Callable[[str], str] = field(default=str, repr=False, kw_only=True)

    def _load(self, role: str, *kinds: str) -> tuple[Any, Any]:
        with fetching(self.name, role):
            source = self.fetch(self.name)
        return load_pretrained(source, role, kinds, self.device)


@dataclass
class HubDetector(Pretrained):
    """Any object detector of transformers. One with an open vocabulary looks for `classes`."""

    name: str = DETECTOR
    classes: str = CLASSES
    threshold: float = 0.0  # 0 suits the kind of model

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        kinds = "AutoModelForObjectDetection", "AutoModelForZeroShotObjectDetection"
        return self._load("detector", *kinds)

    @torch.no_grad()
    def __call__(self, view: Tensor) -> list[Box]:
        processor, model = self._parts
        picture, sizes = to_pillow(view[0]), [view.shape[-2:]]
        if hasattr(processor, "tokenizer"):
            wanted = [name.strip().lower() for name in self.classes.split(",") if name.strip()]
            inputs = processor(images=picture, text=[wanted], return_tensors="pt").to(self.device)
            outputs, bar = model(**inputs), self.threshold or 0.35
            (found,) = processor.post_process_grounded_object_detection(
                outputs, threshold=bar, target_sizes=sizes, text_labels=[wanted]
            )
            # Grounding DINO answers with any of the prompt's words, perhaps of several classes.
            labels = [
                next((name for name in wanted if re.search(rf"\b{re.escape(name)}\b", said)), "")
                if said not in wanted
                else said
                for said in found["text_labels"]
            ]
        else:
            outputs = model(**processor(images=picture, return_tensors="pt").to(self.device))
            (found,) = processor.post_process_object_detection(
                outputs, self.threshold or 0.8, sizes
            )
            labels = [model.config.id2label[index].lower() for index in found["labels"].tolist()]
        kept = library("torchvision.ops").nms(found["boxes"], found["scores"], 0.7)
        return [Box(labels[k], *found["boxes"][k].tolist()) for k in kept.tolist() if labels[k]]


@dataclass
class HubSegmenter(Pretrained):
    """A model of the first Segment Anything's design, or the boxes as they are."""

    name: str = SEGMENTER

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        return self._load("segmenter", "AutoModelForMaskGeneration")

    @torch.no_grad()
    def __call__(self, view: Tensor, boxes: Sequence[Box]) -> Tensor:
        if self.name == BOXES:
            masks = view.new_zeros(len(boxes), 1, *view.shape[-2:])
            for mask, box in zip(masks, boxes, strict=True):
                left, top, right, bottom = map(round, box[1:])
                mask[:, top:bottom, left:right] = 1
            return masks
        processor, model = self._parts
        corners = [[list(box[1:]) for box in boxes]]
        inputs = processor(to_pillow(view[0]), input_boxes=corners, return_tensors="pt")
        inputs = inputs.to(self.device, torch.float32)
        with mixed_precision(self.device):  # the boxes' coordinates need more than bf16
            embeddings = model.get_image_embeddings(inputs["pixel_values"])
        prompts = {"input_boxes": inputs["input_boxes"], "multimask_output": False}
        logits = model(image_embeddings=embeddings.float(), **prompts).pred_masks
        return (scale(logits[0].cpu(), view.shape[-2:]) > 0).float()  # a square view has no padding


@dataclass
class HubInpainter(Pretrained):
    """LaMa, from a safetensors file or `owner/repository/file`, or else the view's own patches."""

    name: str = INPAINTER

    @cached_property
    def _model(self) -> Any:
        from huggingface_hub import hf_hub_download

        spandrel, file = library("spandrel"), Path(self.name)
        with fetching(self.name, "inpainter", f'Name a LaMa .safetensors file, or "{PATCHES}".'):
            if file.suffix != ".safetensors":
                raise ValueError("it is no safetensors file")
            if not (file := Path(self.fetch(self.name))).is_file():
                owner, repository, name = self.name.split("/", 2)
                file = Path(hf_hub_download(f"{owner}/{repository}", name))
            tensors = map_tensors(file).items()  # copies of LaMa differ in their keys' prefix
            weights = {re.sub(r"^.*?model\.(?=\d)", "model.model.", k): v for k, v in tensors}
            if "model.model.1.bn_l.running_mean" not in weights:
                raise ValueError("it is not LaMa")
            return spandrel.ModelLoader(self.device).load_from_state_dict(weights).eval()

    @torch.no_grad()
    def __call__(self, view: Tensor, mask: Tensor) -> Tensor:
        if self.name == PATCHES:
            return fill_from_patches(view.to(self.device), mask.to(self.device)).cpu()
        painted: Tensor = self._model(view.to(self.device), mask.to(self.device))
        return painted.cpu()


@dataclass
class HubCaptioner(Pretrained):
    """Any vision-language chat model of transformers."""

    name: str = CAPTIONER

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        return self._load("captioner", "AutoModelForImageTextToText")

    @torch.no_grad()
    def __call__(self, panorama: Tensor) -> str:
        """It is made to begin as the paper's captions do, and to stop after a sentence."""
        processor, model = self._parts
        turns = [
            {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": QUESTION}]},
            {"role": "assistant", "content": [{"type": "text", "text": OPENING}]},
        ]
        prompt = processor.apply_chat_template(turns, continue_final_message=True)
        picture = to_pillow(scale(panorama, torch.Size((512, 1024)))[0])
        whole = {"do_image_splitting": False}
        options = whole if whole.keys() <= vars(processor.image_processor).keys() else {}
        inputs = processor(text=prompt, images=[picture], return_tensors="pt", **options)
        with mixed_precision(self.device):
            tokens = model.generate(**inputs.to(self.device), max_new_tokens=48, do_sample=False)
        said = processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        return " ".join([OPENING, *said.partition(".")[0].split()])


def choose_captioner(name: str, **hosting: Any) -> HubCaptioner | None:
    """None for an empty name, or for the word that says so."""
    return None if name.strip() in ("", NONE) else HubCaptioner(name.strip(), **hosting)
