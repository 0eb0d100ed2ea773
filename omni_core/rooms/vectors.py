"""Vectors as tensors (3, ...), whose three planes broadcast and need no matrix product."""

import torch
from torch import Tensor


def dot(a: Tensor, b: Tensor) -> Tensor:
    """The dot product (...) of vectors (3, ...)."""
    return (a[0] * b[0]).addcmul_(a[1], b[1]).addcmul_(a[2], b[2])


def length(vectors: Tensor) -> Tensor:
    """The lengths (...) of vectors (3, ...), which are never quite zero."""
    return dot(vectors, vectors).add_(1e-12).sqrt_()


def unit(vectors: Tensor) -> Tensor:
    """Vectors (3, ...) scaled to length 1."""
    return vectors / length(vectors)


def rotate(axes: Tensor, vectors: Tensor) -> Tensor:
    """Vectors (3, ...) in the frame whose axes are the rows of (3, 3, ...)."""
    turned = axes[:, 0] * vectors[0]
    return turned.addcmul_(axes[:, 1], vectors[1]).addcmul_(axes[:, 2], vectors[2])


def largest(vectors: Tensor) -> Tensor:
    """The largest (...) of the three components."""
    return torch.maximum(torch.maximum(vectors[0], vectors[1]), vectors[2])


def smallest(vectors: Tensor) -> Tensor:
    """The smallest (...) of the three components."""
    return torch.minimum(torch.minimum(vectors[0], vectors[1]), vectors[2])


def slab_share(offset: Tensor, half: Tensor, radius: Tensor | float) -> Tensor:
    """The share of a kernel of that `radius` in a slab, whose middle is `offset` from its own.

    The kernel is half a period of a cosine, so the share is exactly 0 once they don't touch.
    """
    quarter = torch.pi / 2
    scale = quarter / radius
    upper = (offset + half).mul_(scale).clamp_(-quarter, quarter).sin_()
    lower = (offset - half).mul_(scale).clamp_(-quarter, quarter).sin_()
    return upper.sub_(lower).mul_(0.5)
