"""Match the tone of new content to the picture around it."""

from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import Pad, blur, dilate, erode, push_pull, ramp, repeat_edges
from ...geometry import Chart, Equirect, resample, resample_masked
from .changes import ROUNDING

BAND = 6  # pixels each side of the border on which tone is compared
DRIFT = (0.2, 0.35)  # a difference grows from a shift of tone into other content
COARSE = 512  # pixels round the sphere
PHOTO_DECAY = 12  # degrees from a photo, over which its shift of tone dies away
INNER_TRUST = 0.02  # of the band inside the border, where the content may differ


def match_tone(
    new: Tensor,
    old: Tensor,
    region: Tensor,
    known: Tensor,
    decay: float = 0,
    pad: Pad = repeat_edges,
) -> Tensor:
    """Shift `new` (1, 3, h, w) smoothly, so that it meets `old` along the border of `region`.

    Just outside the region both show the same things, so a difference there counts the most.
    `old` counts only where it is `known`. With a `decay`, the shift dies away over about that many
    pixels from the pixels that stay. Both masks are (1, 1, h, w).
    """
    inside = (region > 0).to(new)
    if not known.all():  # beside a hole, what is known is drawn a little way into it
        old = push_pull(old * known, known, max(known.shape), pad).lerp(old, known)
    error = old - new
    size = error.abs().amax(1, keepdim=True)
    if pad is repeat_edges and not decay:  # a view's own edge is a border too
        core = erode(F.pad(inside, [1] * 4), BAND)[..., 1:-1, 1:-1]
    else:
        core = erode(inside, BAND, pad)
    outer = (1 - dilate(inside, 1, pad)) * dilate(inside, BAND, pad) * known * (size > ROUNDING)
    inner = (inside - core) * dilate(known, BAND, pad)
    trust = (outer + INNER_TRUST * inner) * (1 - ramp(size, *DRIFT))
    shift = push_pull(error * trust, trust, pad=pad)
    if decay:
        shift *= (4 * blur(1 - inside, decay, pad)).clamp(max=1)
    return (new + shift).clamp(new.min().clamp(max=0), new.max().clamp(min=1))


def meet_photo(panorama: Tensor, photo: Tensor, camera: Chart) -> Tensor:
    """Shift a panorama (1, 3, H, W) near a photo, so that it meets the tone of the photo's rim."""
    sphere, small = Equirect.of(panorama), Equirect.at_width(COARSE)
    drawn = resample(panorama.clamp(0, 1), sphere, small)
    own, outside = resample_masked(photo.clamp(0, 1), None, camera, small)
    inside = erode((outside == 0).to(own), 1, small.pad)
    rim = inside * dilate(1 - inside, 3, small.pad)
    shift = push_pull((own - drawn) * rim, rim, COARSE // 4, small.pad)
    shift *= (4 * blur(inside, PHOTO_DECAY * COARSE / 360, small.pad)).clamp(max=1)
    return (panorama + resample(shift, small, sphere)).clamp_(min=0).minimum(panorama.clamp(min=1))
