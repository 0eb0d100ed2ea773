"""Flow-matching sampling. Time runs from 0, which is noise, to 1, which is data."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from torch import Tensor

Velocity = Callable[[Tensor, float], Tensor]  # (state, t) -> data - noise
OnStep = Callable[[int, Tensor], None]  # (steps done, the clean estimate)


def uniform_times(steps: int) -> list[float]:
    """The times that bound `steps` equal steps."""
    return [step / steps for step in range(steps + 1)]


def sample_euler(
    velocity: Velocity, x: Tensor, times: Sequence[float], on_step: OnStep | None = None
) -> Tensor:
    """Follow the velocity from the noise `x` with Euler's method (Lipman et al., 2023)."""
    for done, (t, next_t) in enumerate(pairwise(times), 1):
        v = velocity(x, t)
        if on_step:
            on_step(done, x + (1 - t) * v)
        x = x + (next_t - t) * v
    return x


def sample_multistep(
    velocity: Velocity, x: Tensor, times: Sequence[float], on_step: OnStep | None = None
) -> Tensor:
    """Adams and Bashforth's method of second order, which costs what Euler's does."""
    last: tuple[Tensor, float] | None = None
    for done, (t, next_t) in enumerate(pairwise(times), 1):
        v = velocity(x, t)
        if on_step:
            on_step(done, x + (1 - t) * v)
        midway = v if last is None else v + (v - last[0]) * ((next_t - t) / (2 * (t - last[1])))
        x, last = x + (next_t - t) * midway, (v, t)
    return x


def guidance_weights(text: float, image: float) -> tuple[float, float, float]:
    """The weights of c, i and u in v = u + image (i - u) + text (c - i).

    c has the prompt and the images, i the images alone, and u the negative prompt. With no
    images, i is u: that is the case image = text.
    """
    return text, image - text, 1 - image
