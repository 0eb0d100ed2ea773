"""Paint a view with a model that works on latents."""

from collections.abc import Callable

from torch import Tensor
from torch.nn import functional as F

from ..image.filters import blur
from ..runtime.vae import Codec


def paint_latents(
    sample: Callable[[Tensor, Tensor], Tensor], codec: Codec, view: Tensor, mask: Tensor
) -> Tensor:
    """`sample` takes a latent and a mask of the cells that it may change.

    A VAE shifts colour a little, the same way every time, and rounds would add that up. So the
    view also goes through it unchanged, and the broad part of that error is taken out.
    """
    latent = codec.encode(view)
    cells = F.adaptive_max_pool2d(mask, (latent.shape[-2], latent.shape[-1]))
    drift = blur(view - codec.decode(latent)[:, :3], view.shape[-1] / 16)
    return codec.decode(sample(latent, cells))[:, :3] + drift  # some VAEs add an alpha
