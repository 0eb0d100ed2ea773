"""One meaning of `strength` on every model: the noise-to-signal ratio at which sampling starts.

That ratio is sigma on a diffusion model, and sigma / (1 - sigma) on a flow model.
"""

from dataclasses import dataclass

import numpy as np

SHARED_UP_TO = 0.8  # the strength from which the ratio leaves SDXL's, for the model's own maximum
_BETAS = np.linspace(0.00085**0.5, 0.012**0.5, 1000) ** 2
SDXL_RATIOS = np.sqrt(1 / np.cumprod(1 - _BETAS) - 1)


@dataclass(frozen=True)
class NoiseLevels:
    """A model's sigmas, from the `least` to the `most` that it was trained on."""

    is_flow: bool
    least: float
    most: float

    def ratio(self, sigma: float) -> float:
        """The noise-to-signal ratio, which is no more than SDXL's greatest."""
        ratio = sigma / max(1 - sigma, 1e-9) if self.is_flow else sigma
        return min(ratio, float(SDXL_RATIOS[-1]))

    def sigma(self, ratio: float) -> float:
        """The model's own sigma for a noise-to-signal ratio."""
        return ratio / (1 + ratio) if self.is_flow else ratio

    def start(self, strength: float) -> float:
        """The first sigma: where SDXL's `simple` schedule starts at this denoise.

        Above `SHARED_UP_TO`, the noise's share of the mix bends smoothly up to the model's `most`.
        """
        if strength >= 1:
            return self.most
        ratio = np.interp(strength * 1000 - 1, np.arange(1000), SDXL_RATIOS)
        own = self.most if self.is_flow else _share(self.most)
        bend = (max(0, strength - SHARED_UP_TO) / (1 - SHARED_UP_TO)) ** 2
        share = _share(ratio) + bend * (own - _share(SDXL_RATIOS[-1]))
        return min(max(self.sigma(share / (1 - share)), self.least), self.most)


def steps_at(strength: float, steps: int) -> int:
    """That share of a checkpoint's usual steps. One alone would only blur."""
    return max(min(2, steps), int(steps * strength + 1e-6))


def respaced(schedule: list[float], start: float, steps: int) -> list[float]:
    """`steps` steps from `start` to 0, spaced as is the part of a long `schedule` below it."""
    places = np.arange(len(schedule))
    first = np.interp(-start, -np.array(schedule), places)
    sigmas = np.interp(np.linspace(first, places[-1], steps + 1), places, schedule)
    return [start, *sigmas[1:].tolist()]


def cut(schedule: list[float], start: float) -> list[float]:
    """`start`, and then those of a user's own sigmas that lie clearly below it."""
    return [start, *(sigma for sigma in schedule[:-1] if sigma < 0.97 * start), 0.0]


def _share(ratio: float) -> float:
    return float(ratio / (1 + ratio))
