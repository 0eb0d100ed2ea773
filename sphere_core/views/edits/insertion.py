"""Put a flat picture onto a panorama: an edited view, a photo or a logo."""

import logging
import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from ...filters.spatial import blur, erode, scale
from ...geometry import Chart, Equirect, Perspective, resample_masked
from ...runtime.limits import PLACED_WIDTH
from .alignment import Alignment, find_alignment
from .changes import is_exact
from .compositing import TINT, Composite, Edit, Kind, composite
from .regions import changes_detail
from .registration import locate_photo
from .tone import meet_photo

FARTHEST = 0.15  # of its width, that an editor moves a view whose shape it keeps
STRETCH = 1.05  # models round sizes, which changes a view's shape by less than this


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
    report: Callable[[str], None] = logging.warning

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
            self.report("The mask marks nothing in this view, so nothing changed. Paint inside it.")
        height, width = view.shape[-2:]
        edit = Edit(
            self.kind, self.camera, view, None, mask, transparency, match_tone=self.match_tone
        )
        if self.kind is Kind.REPLACE:
            edit = replace(edit, frame=replace(self.camera, width=width, height=height))
        else:
            source = panorama if source is None else source
            before, _ = resample_masked(source, None, Equirect.of(source), self.camera)
            edit = self._understood(replace(edit, before=before), before)
        feather = 0 if isinstance(self.camera, Equirect) and mask is None else self.feather
        feather *= edit.after.shape[-1] / self.camera.width
        size = edit.after.shape[-2:]
        mask, transparency = (
            None if m is None else scale(m, size) for m in (mask, edit.transparency)
        )
        edit = replace(edit, feather=feather, mask=mask, transparency=transparency)
        return composite(edit, panorama, missing)

    def _understood(self, edit: Edit, before: Tensor) -> Edit:
        """The edit where it was, and told from the faint change that a VAE makes everywhere."""
        view, (height, width) = edit.after, edit.after.shape[-2:]
        shape = (width / height) / (self.camera.width / self.camera.height)
        fits = 1 / STRETCH < shape < STRETCH
        if fits and is_exact(view, before):
            return edit
        warp = find_alignment(view, before)
        if warp is None and not fits:
            raise ValueError(
                f"The view is {width}x{height}, another shape than the camera's "
                f"{self.camera.width}x{self.camera.height}, and it can't be aligned with what that "
                'sees. If it is a photo or logo, set kind to "photo or logo".'
            )
        if warp is None or (
            fits and warp.movement(before.shape[-2:]) > FARTHEST * before.shape[-1]
        ):
            self.report(
                "The view can't be aligned, as too little is unchanged. It went back as it is."
            )
            return edit
        if warp != Alignment():
            moved = warp.movement(before.shape[-2:])
            self.report(f"The editor moved the view by up to {moved:.1f} pixels, which was undone.")
            size = torch.Size((round(height * warp.down), round(width * warp.across)))
            size = before.shape[-2:] if size[1] < STRETCH**2 * before.shape[-1] else size
            aligned, inside = warp.undo(view, size)
            inside = erode(inside, 2)
            aligned = aligned.clamp_(0, max(1, float(view.max())))
            view = scale(before.clamp(0, 1), size).lerp(aligned, inside)
        shown = scale(before.clamp(0, 1), view.shape[-2:])
        regraded = blur(view - shown, 4).abs().amax(1).median() > TINT and not self.match_tone
        faint = edit.mask is None and not (regraded or changes_detail(shown, view))
        return replace(edit, after=view, through_vae=faint)

    def _restore(self, photo: Tensor, panorama: Tensor, missing: Tensor | None) -> Composite:
        """Put a photo's own pixels where a model redrew it."""
        height, width = photo.shape[-2:]
        if not isinstance(self.camera, Perspective):
            raise ValueError(
                "Only a perspective photo can be looked for. Change the camera's lens."
            )
        camera = locate_photo(photo, panorama, replace(self.camera, width=width, height=height))
        if camera is None:
            self.report(
                "The photo was NOT put back: the model drew nothing like it near the camera's aim. "
                'Try another seed, or set kind to "photo or logo" to paste it anyway.'
            )
            nothing = torch.zeros_like(panorama[:, :1])
            return Composite(panorama, nothing if missing is None else missing, nothing)
        self.report(
            f"Found at yaw {camera.yaw:.1f}°, pitch {camera.pitch:.1f}° and roll "
            f"{camera.roll:.1f}°, with a fov of {camera.fov:.1f}°."
        )
        edit = Edit(Kind.REPLACE, camera, photo, feather=self.feather * width / self.camera.width)
        result = composite(edit, meet_photo(panorama, photo, camera), missing)
        return result._replace(changed=(result.panorama != panorama).any(1, True).to(photo))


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
