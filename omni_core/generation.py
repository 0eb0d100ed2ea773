"""Check a request against a model, then sample it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from ..sphere_core.geometry import Viewports
from ..sphere_core.vae.codec import STRIDE
from .model.config import PATCH
from .model.prefix import Prefix, token_count
from .model.transformer import Cache, OmniTransformer
from .prompts import image_tags, require_known_words, tokenize
from .sampling import (
    OnStep,
    guidance_weights,
    sample_euler,
    sample_multistep,
    uniform_times,
)
from .views import VIEW_STRIDE
from .weights.loading import ModelSpec
from .weights.metadata import ModelMetadata

MAX_TOKENS = 32768
MAX_BATCH_TOKENS = 3 * 1536  # the branches of an edit on six views of 256 px; more fill a GPU alone
MAX_STEPS = 1000
FAST_SHARE, GUIDED_UNTIL = 0.36, 0.8  # the fast way's share of the steps, and the time it guides to
# OmniGen edits a picture badly from the noise that made it, so edits draw from other seeds.
_EDIT_SEED_OFFSET = 0x9E3779B9


@dataclass(frozen=True)
class Request:
    """What to sample. An empty `negative` and a guidance of 0 stand for the model's own."""

    prompt: str
    negative: str = ""
    seed: int = 0
    steps: int = 50
    guidance: float = 0.0
    image_guidance: float = 0.0
    fast: bool = False

    def __post_init__(self) -> None:
        if not 1 <= self.steps <= MAX_STEPS:
            raise ValueError(f"Can't take {self.steps} steps. Use 1 to {MAX_STEPS}.")

    @property
    def times(self) -> list[float]:
        """The times that bound the steps that are really taken."""
        return uniform_times(max(1, round(self.steps * (FAST_SHARE if self.fast else 1))))


class Branch(NamedTuple):
    """One term of the guided velocity."""

    weight: float
    prefix: Prefix


class Plan(NamedTuple):
    """A checked request: its branches, its noise (1, V, C, h, w) and its times."""

    branches: list[Branch]
    noise: Tensor
    times: list[float]
    fast: bool = False

    @property
    def lengths(self) -> list[int]:
        """The tokens in each branch's sequence."""
        return [len(b.prefix.order) + 1 + token_count(self.noise) for b in self.branches]


def choose_layout(
    metadata: ModelMetadata, given: Sequence[Viewports], allow_untrained: bool
) -> Viewports:
    """The layout to sample, which the model and every input panorama must share."""
    if metadata.layout is None and not allow_untrained:
        raise ValueError(
            "Stock OmniGen was never trained on panoramas, so its six views would not match. Add "
            "an Omni² LoRA (`omnipano train omni` makes one), choose the starter as in the "
            "text_to_360 template, or edit a single view. To see the result anyway, turn on "
            "allow_untrained."
        )
    layout = metadata.layout or (given[0] if given else Viewports())
    for other in given:
        if other != layout:
            raise ValueError(
                f"An input was split into {other}, but the model samples {layout}. "
                "Connect the model to Split Views, which then takes its layout."
            )
    return layout


def require_single_views(metadata: ModelMetadata) -> None:
    """Reject an ordinary picture for weights that know only whole panoramas."""
    if not metadata.single_views:
        raise ValueError(
            f"This model was trained on {metadata.layout}, not on single pictures. Give it a "
            "panorama through Split Views and Encode Views, or load stock OmniGen."
        )


def require_fits_grid(shape: Sequence[int], grid_size: int) -> None:
    """Reject latents (..., h, w) that are not whole patches inside the position table."""
    if any(side % PATCH or not 0 < side <= PATCH * grid_size for side in shape[-2:]):
        height, width = (side * STRIDE for side in shape[-2:])
        raise ValueError(
            f"This model can't take a {width}x{height} view. Resize it so that each side is a "
            f"multiple of {VIEW_STRIDE}, and at most {grid_size * VIEW_STRIDE}."
        )


def plan(
    model: ModelSpec, request: Request, images: Sequence[Tensor], shape: Sequence[int]
) -> Plan:
    """Make every check, quickly. `images` are scaled latents, and like `shape` are (V, C, h, w)."""
    metadata = model.metadata
    for size in (shape, *(image.shape for image in images)):
        require_fits_grid(size, model.config.grid_size)
    if not request.prompt.strip():
        raise ValueError("The prompt is empty. Describe the panorama, or the edit to make.")
    negative = request.negative.strip() or metadata.negative_prompt
    prefixes = [
        tokenize(model.tokenizer, request.prompt, images),
        tokenize(model.tokenizer, image_tags(len(images)), images),
        tokenize(model.tokenizer, negative),
    ]
    if metadata.words:
        require_known_words(f"{request.prompt} {negative}", metadata.words)

    text = request.guidance or (metadata.edit_guidance if images else metadata.text_guidance)
    image = (request.image_guidance or metadata.image_guidance) if images else text
    if request.negative.strip() and image == 1:
        setting = "image_guidance" if images else "guidance"
        raise ValueError(
            f"With {setting} at 1, the negative prompt has no effect. Raise it above 1."
        )
    terms = zip(guidance_weights(text, image), prefixes, strict=True)
    seed = (request.seed + len(images) * _EDIT_SEED_OFFSET) % 2**64
    checked = Plan(
        [Branch(weight, prefix) for weight, prefix in terms if weight],
        torch.randn(1, *shape, generator=torch.Generator().manual_seed(seed)),
        request.times,
        request.fast,
    )
    if max(checked.lengths) > MAX_TOKENS:
        raise ValueError(
            f"These images make {max(checked.lengths)} tokens, and the limit is {MAX_TOKENS}. "
            "Use smaller or fewer images."
        )
    return checked


@torch.no_grad()
def generate(
    network: OmniTransformer, checked: Plan, device: torch.device, on_step: OnStep | None = None
) -> Tensor:
    """Scaled latents (1, V, C, h, w), on the CPU."""
    noisy_tokens = token_count(checked.noise)
    caches = [network.prefill([b.prefix], noisy_tokens, device) for b in checked.branches]

    batch = _branches_in_batch(checked)

    def predict(x: Tensor, t: float, together: Sequence[Cache]) -> Tensor:
        copies = x.expand(len(together), *x.shape[1:])
        velocities: Tensor = network(copies, x.new_full((len(together),), t), *together)
        return velocities

    def velocity(x: Tensor, t: float) -> Tensor:
        if checked.fast and t > GUIDED_UNTIL:
            return predict(x, t, caches[:1])
        starts = range(0, len(caches), batch)
        velocities = torch.cat([predict(x, t, caches[start : start + batch]) for start in starts])
        guided = torch.zeros_like(x)
        for branch, own in zip(checked.branches, velocities, strict=True):
            guided += branch.weight * own
        return guided

    def progress(done: int, clean: Tensor) -> None:
        if done == 1:  # asking at every step would make the GPU wait, and a NaN stays to the end
            _require_finite(clean, network.dtype)
        if on_step:
            on_step(done, clean)

    solve = sample_multistep if checked.fast else sample_euler
    result = solve(velocity, checked.noise.to(device), checked.times, progress)
    return _require_finite(result.cpu(), network.dtype)


def working_bytes(network: OmniTransformer, checked: Plan) -> int:
    """An estimate of the memory that `generate` needs beside the weights."""
    config, size = network.settings, network.dtype.itemsize
    prefixes = [len(branch.prefix.order) for branch in checked.branches]
    cache = sum(prefixes) * config.num_hidden_layers * 2 * config.hidden_size * size
    per_token = (4 * config.intermediate_size + 8 * config.hidden_size) * size
    per_token += 6 * config.hidden_size * torch.float32.itemsize
    mask = max(prefixes) ** 2 * (1 + 2 * size)
    tokens = max(*checked.lengths, _branches_in_batch(checked) * token_count(checked.noise))
    return cache + tokens * per_token + mask


def _branches_in_batch(checked: Plan) -> int:
    """All, which then read each weight once between them, or one where the views are large."""
    count = len(checked.branches)
    return count if count * token_count(checked.noise) <= MAX_BATCH_TOKENS else 1


def _require_finite(latents: Tensor, dtype: torch.dtype) -> Tensor:
    if latents.isfinite().all():
        return latents
    raise FloatingPointError(
        "The model overflowed in fp16, whose limit is 65504. Set precision to bf16 or fp32."
        if dtype == torch.float16
        else "The model gave NaN or infinite values. Lower the guidance and the LoRA strengths, or "
        "download the weights again."
    )
