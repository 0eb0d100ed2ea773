"""Put a flat picture onto a panorama: an edited view, a photo or a logo."""

import math
from dataclasses import dataclass, field, replace

import torch
from torch import Tensor
from torch.nn import functional as F

from ...filters.spatial import erode, scale
from ...geometry import Chart, Equirect, resample_masked
from ...runtime.limits import PLACED_WIDTH
from ...runtime.report import Report
from .alignment import Alignment, find_alignment
from .changes import is_exact, unedited, without_decoder_bias
from .compositing import Composite, composite
from .edit import Edit, Kind
from .noise import is_redrawn
from .redrawn_photo import find_photo
from .tone import meet_photo

FARTHEST = 0.15  # of its width, that an editor moves a view whose shape it keeps
STRETCH = 1.05  # models round sizes, which changes a view's shape by less than this
NOTABLE_STRETCH = 0.01
RIM = 2  # pixels of a moved view, into which its padding may have been interpolated


@dataclass(frozen=True)
class Insertion:
    """How a view goes onto the sphere. `feather` is in the camera's pixels.

    A photo or logo is of the kind `REPLACE`, and has its own shape. One of the kind `RETOUCH` is
    looked for near the camera's aim. A view of any other kind was extracted with this camera.
    """

    camera: Chart
    kind: Kind = Kind.OTHER
    feather: float = 0
    match_tone: bool = False
    report: Report = field(default_factory=Report)

    def __call__(
        self,
        view: Tensor,
        panorama: Tensor,
        missing: Tensor | None = None,
        mask: Tensor | None = None,
        transparency: Tensor | None = None,
        source: Tensor | None = None,
    ) -> Composite:
        """One view (1, 3, h, w), with its `mask` and `transparency`, onto one panorama.

        `source` is the panorama that it was extracted from, if that has been edited since.
        """
        if self.kind is Kind.RETOUCH:
            return self._restore(view, panorama, missing)
        if mask is not None and not mask.any():
            self.report.doubt(
                "The mask marks nothing in this view, so nothing changed. Paint inside it."
            )
            return _unchanged(panorama, missing)
        view = view.contiguous()  # as planes, across which a CPU reduces several times as fast
        height, width = view.shape[-2:]
        edit = Edit(
            self.kind, self.camera, view, None, mask, transparency, match_tone=self.match_tone
        )
        if self.kind is Kind.REPLACE:
            edit = replace(edit, frame=replace(self.camera, width=width, height=height))
        else:
            source = panorama if source is None else source
            before, _ = resample_masked(source, None, Equirect.of(source), self.camera)
            edit = self._in_the_camera_s_shape(self._aligned(edit, before.contiguous()))
        feather = 0 if isinstance(self.camera, Equirect) and mask is None else self.feather
        feather *= edit.after.shape[-1] / self.camera.width
        size = edit.after.shape[-2:]
        mask, transparency = (
            None if m is None else scale(m, size) for m in (mask, edit.transparency)
        )
        edit = replace(edit, feather=feather, mask=mask, transparency=transparency)
        return composite(edit, panorama, missing, report=self.report)

    def _aligned(self, edit: Edit, extracted: Tensor) -> Edit:
        """The edit where it belongs, beside the `extracted` view as it would have come back."""
        view, (height, width) = edit.after, edit.after.shape[-2:]
        shape = (width / height) / (self.camera.width / self.camera.height)
        fits = 1 / STRETCH < shape < STRETCH
        edit = replace(edit, before=(before := unedited(extracted, view)))
        if is_exact(view, before):
            return edit
        warp = find_alignment(view, extracted)
        if warp is None and fits and not is_redrawn(before.clamp(0, 1), view.clamp(0, 1)):
            warp = Alignment()  # too plain to align, as a clear sky is
        if warp is None and not fits:
            raise ValueError(
                f"The view is {width}x{height}, another shape than the camera's "
                f"{self.camera.width}x{self.camera.height}, and it can't be aligned with what that "
                'sees. If it is a photo or logo, set kind to "photo or logo".'
            )
        moved = math.inf if warp is None else warp.movement(extracted.shape[-2:])
        if warp is None or (fits and moved > FARTHEST * extracted.shape[-1]):
            self.report.doubt(
                "The view can't be aligned, as too little is unchanged. It went back as it is."
            )
            # No object stands out from a view that changed all over.
            return replace(edit, kind=Kind.OTHER) if edit.kind is Kind.OBJECT else edit
        if warp != Alignment():
            self.report.note(
                f"The editor moved the view by up to {moved:.1f} pixels, which was undone."
            )
            view, before = _moved_back(view, extracted, warp)
        is_noisy = not is_redrawn(before.clamp(0, 1), view.clamp(0, 1))
        if not is_noisy and edit.mask is None and edit.kind is Kind.OTHER:
            self.report.note(
                "Most of the view's detail changed, so all of it counts as the edit. To take only "
                "a part, connect a mask."
            )
        if is_noisy:
            view = without_decoder_bias(view, before)
        return replace(edit, after=view, before=before, is_noisy=is_noisy)

    def _in_the_camera_s_shape(self, edit: Edit) -> Edit:
        """The edit with any stretch undone, by enlarging the side that is too short."""
        height, width = edit.after.shape[-2:]
        zoom = max(height / self.camera.height, width / self.camera.width)
        size = round(zoom * self.camera.height), round(zoom * self.camera.width)
        if edit.before is None or size == (height, width):
            return edit
        stretch = size[0] * size[1] / (height * width) - 1
        if stretch > NOTABLE_STRETCH:
            self.report.note(f"The editor stretched the view by {stretch:.0%}, which was undone.")
        pictures = torch.cat([edit.before, edit.after])
        enlarged = F.interpolate(pictures, size, mode="bicubic")
        before, after = enlarged.clamp_(0, max(1, float(pictures.max()))).split(1)
        return replace(edit, before=before, after=after)

    def _restore(self, photo: Tensor, panorama: Tensor, missing: Tensor | None) -> Composite:
        """Put a photo's own pixels where a model redrew it."""
        camera = find_photo(photo, panorama, self.camera, self.report)
        if camera is None:
            return _unchanged(panorama, missing)
        feather = self.feather * camera.width / self.camera.width
        edit = Edit(Kind.REPLACE, camera, photo, feather=feather)
        result = composite(edit, meet_photo(panorama, photo, camera), missing)
        return result._replace(changed=(result.panorama != panorama).any(1, True).to(photo))


def _moved_back(view: Tensor, extracted: Tensor, warp: Alignment) -> tuple[Tensor, Tensor]:
    """A view in the frame of the extracted one, which fills what it lost, and that at its size."""
    size = torch.Size((round(view.shape[-2] * warp.down), round(view.shape[-1] * warp.across)))
    size = extracted.shape[-2:] if size[1] < STRETCH**2 * extracted.shape[-1] else size
    aligned, inside = warp.undo(view, size)
    aligned.clamp_(0, max(1, float(view.amax())))
    before = unedited(extracted, aligned)
    inner = erode(F.pad(inside, [1] * 4), RIM)[..., 1:-1, 1:-1]
    return before.lerp(aligned, inner), before


def _unchanged(panorama: Tensor, missing: Tensor | None) -> Composite:
    nothing = torch.zeros_like(panorama[:, :1])
    return Composite(panorama, nothing if missing is None else missing, nothing)


def usual_kind(
    transparent: bool, panorama: Tensor | None, missing: Tensor | None, mask: Tensor | None
) -> Kind:
    """A view is a photo if it has transparency, starts a sphere, or adds to one with no mask."""
    adds = panorama is None or (missing is not None and mask is None)
    return Kind.REPLACE if transparent or adds else Kind.OTHER


def empty_sphere(camera: Chart, view: Tensor, kind: Kind, width: int) -> tuple[Tensor, Tensor]:
    """A panorama and its holes. At `width` 0 it is as dense as the view is at its sides."""
    if kind is not Kind.REPLACE:
        raise ValueError("An edit goes back into the panorama that it came from. Connect that.")
    camera = replace(camera, width=view.shape[-1], height=view.shape[-2])
    u = 1 - torch.tensor([0, 2], dtype=torch.float64) / camera.width
    natural = math.tau / float(camera.unproject(u, 0 * u).diff(dim=0).norm())
    sphere = Equirect.at_width(width or min(PLACED_WIDTH, math.ceil(natural / 128) * 128))
    return torch.zeros(1, 3, sphere.height, sphere.width), sphere.valid_mask(torch.empty(0))
