"""What a budget buys: the size of everything, and each stage's share of the time."""

import time
from dataclasses import dataclass
from pathlib import Path

import psutil
import torch

from omnipano.omni_core.views import VIEW_STRIDE
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.runtime.devices import fast_dtype

SHARES = {"omni": 0.45, "asig": 0.15, "field": 0.1, "ablations": 0.15, "scores": 0.15}
PROBE_SECONDS = 0.02  # of a product that is large enough to show a device's speed


@dataclass(frozen=True)
class OmniSize:
    """An Omni² with views of `view_size` pixels, and the samples of one of its steps."""

    view_size: int
    width: int
    mlp_width: int
    layers: int
    heads: int
    batch_size: int

    @property
    def layout(self) -> Viewports:
        return Viewports(self.view_size, 110.0)

    @property
    def grid(self) -> int:
        """The tokens along a view's side."""
        return self.view_size // VIEW_STRIDE

    @property
    def panorama_width(self) -> int:
        return 4 * self.view_size


@dataclass(frozen=True)
class UnetSize:
    """The ASIG starter's level, and the scenes of one of its steps. Its loader fixes its widths."""

    level: int
    batch_size: int


@dataclass(frozen=True)
class Size:
    """A recipe for a budget in which the device could do `least_flops` of matrix products."""

    least_flops: float
    omni: OmniSize
    unet: UnetSize
    ablated_omni: OmniSize
    ablated_unet: UnetSize
    field_level: int
    field_photos: int
    rooms_per_shard: int  # which are rendered and encoded together
    ablation_rooms_per_shard: int  # whose pictures are smaller
    read_every: int  # steps between readings of the loss, each of which waits for the device
    mean_rooms: int  # of training, whose mean picture is a baseline
    scored_rooms: int
    ablation_rooms: int
    sampling_steps: int


SIZES = {
    "toy": Size(
        least_flops=0,
        omni=OmniSize(32, 64, 64, 2, 2, batch_size=4),
        unet=UnetSize(2, batch_size=1),
        ablated_omni=OmniSize(32, 64, 64, 2, 2, batch_size=4),
        ablated_unet=UnetSize(2, batch_size=1),
        field_level=1,
        field_photos=1,
        rooms_per_shard=1,
        ablation_rooms_per_shard=1,
        read_every=1,
        mean_rooms=4,
        scored_rooms=2,
        ablation_rooms=2,
        sampling_steps=2,
    ),
    "small": Size(  # the bundled starters' size
        least_flops=5e14,
        omni=OmniSize(128, 192, 512, 6, 4, batch_size=8),
        unet=UnetSize(3, batch_size=3),
        ablated_omni=OmniSize(64, 192, 512, 4, 4, batch_size=16),
        ablated_unet=UnetSize(2, batch_size=4),
        field_level=3,
        field_photos=16,
        rooms_per_shard=4,
        ablation_rooms_per_shard=4,
        read_every=5,
        mean_rooms=32,
        scored_rooms=4,
        ablation_rooms=16,
        sampling_steps=20,
    ),
    "full": Size(  # the largest that fits the limit on shipped weights
        least_flops=1e17,
        omni=OmniSize(256, 256, 672, 8, 4, batch_size=32),
        unet=UnetSize(4, batch_size=32),
        ablated_omni=OmniSize(64, 192, 512, 4, 4, batch_size=96),
        ablated_unet=UnetSize(3, batch_size=32),
        field_level=3,
        field_photos=40,
        rooms_per_shard=8,
        ablation_rooms_per_shard=24,
        read_every=20,
        mean_rooms=64,
        scored_rooms=8,
        ablation_rooms=24,
        sampling_steps=25,
    ),
}


@dataclass(frozen=True)
class Plan:
    """One call's view of a run of `minutes` in `work`. It pauses at the monotonic `deadline`."""

    photos: Path
    work: Path
    vae: str
    size: Size
    minutes: float
    deadline: float
    device: torch.device

    @property
    def results(self) -> Path:
        """The folder of the weights, the report and the sheets."""
        return self.work / "results"

    @property
    def memory(self) -> int:
        """The bytes that the device has in all."""
        if self.device.type == "cuda":
            return torch.cuda.get_device_properties(self.device).total_memory
        return psutil.virtual_memory().total

    def seconds(self, stage: str) -> float:
        """A stage's part of the budget."""
        return 60 * self.minutes * SHARES[stage]


def choose_size(flops: float) -> str:
    """The name of the largest size that so many floating-point operations pay for."""
    return [name for name, size in SIZES.items() if size.least_flops <= flops][-1]


def measure_speed(device: torch.device) -> float:
    """The device's floating-point operations a second, on ever larger matrix products."""
    side, seconds = 128, 0.0
    while seconds < PROBE_SECONDS:
        side *= 2
        matrix = torch.rand(side, side, device=device, dtype=fast_dtype(device))
        seconds = min(_time_product(matrix) for _ in range(3))
    return 2 * side**3 / seconds


def _time_product(matrix: torch.Tensor) -> float:
    start = time.perf_counter()
    (matrix @ matrix)[0, 0].item()
    return time.perf_counter() - start
