"""Read a picture as the kind that its user says it is."""

from dataclasses import dataclass, replace

import torch
from einops import rearrange
from torch import Tensor
from torch.nn import functional as F

from ..choices import AUTO, BOTH_EYES, advice_for_shape
from ..frames.frame import Frame
from ..frames.packing import Packing
from ..frames.projections import has_shape, make_projection, shape_fault
from ..geometry import Equirect
from ..runtime.memory import as_float
from ..runtime.report import Report
from .cube_faces import ENGINE_ORDER, OWN_ORDER, find_arrangement
from .step import Source, Transform

THETA_FRAME = 16 / 9  # a Ricoh Theta's video: two circles, tops outwards, above a black bar
BLACK_BAR = 0.1  # the brightest that its median may be
ONE_SPHERE_SHAPES = 1.3, 3.0  # from 4:3 to past 21:9. Beyond them, a video holds two eyes.
FACE_GRIDS = ((1, 6), (6, 1), (2, 3), (3, 2))  # rows and columns of a cube's faces in one picture


@dataclass(frozen=True)
class ReadAs:
    """Choose the `eye`, and lay the picture out as the projection `kind` has it.

    With `AUTO`, a frame keeps the projection that it has. `fov` and `latitude` are those of
    `make_projection`.
    """

    kind: str = AUTO
    eye: str = "mono"
    fov: float = 0.0
    latitude: float = 0.0

    def fit(self, frames: Source, report: Report) -> Transform:
        """Check the picture's shape, and find the order of a strip's faces."""
        first = self._eyes_of(frames[0])
        if self.kind == AUTO:
            return self._with_own_projection
        if self.kind != "cube-strip" or first.metadata.packing.faces:
            may_stretch = self._may_be_stretched(frames[0])
            return lambda frame: self._laid_out(self._eyes_of(frame), may_stretch)
        faces = Packing(faces=True)
        strip = _as_strip(first.eye(0).screen_values())
        arrange = find_arrangement(faces.pack(strip), (OWN_ORDER, ENGINE_ORDER), report)

        def arranged(planes: Tensor) -> Tensor:
            eyes = _as_strip(planes).split(1)
            return torch.cat([faces.unpack(arrange(faces.pack(eye))) for eye in eyes])

        return lambda frame: self._laid_out(self._eyes_of(frame).map_planes(arranged))

    def _eyes_of(self, frame: Frame) -> Frame:
        """The chosen eye, or both. With no choice, a frame keeps those that it has.

        Of a known pair, top and left both name the left eye, however the two were stored.
        """
        packing = frame.metadata.packing
        if self.eye == "mono":
            are_spheres = isinstance(frame.projection, Equirect)
            is_overruled = are_spheres and self.kind not in (AUTO, "equirect", "dual-fisheye")
            return frame.repacked(replace(packing, eyes=None)) if is_overruled else frame
        pair = next(name for name in BOTH_EYES if self.eye in name)
        packing = replace(packing, eyes=pair)
        frame = frame.with_metadata(packing=packing) if frame.is_stereo else frame.repacked(packing)
        return frame if self.eye == pair else frame.eye(pair.split(" and ").index(self.eye))

    def _with_own_projection(self, frame: Frame) -> Frame:
        as_sphere = replace(self, kind="equirect")
        may_stretch = as_sphere._may_be_stretched(frame)
        frame = self._eyes_of(frame)
        if frame.projection is not None:
            return frame
        if self.eye == "mono":
            frame.require_sphere("The source")
        return as_sphere._laid_out(frame, may_stretch)

    def _may_be_stretched(self, frame: Frame) -> bool:
        """Whether a frame is a video's, whose eyes may have any shape once they are known."""
        if frame.metadata.frame_number is None or frame.projection is not None:
            return False
        if frame.is_stereo or self.eye != "mono":
            return self.kind in ("equirect", "equirect-180")
        narrowest, widest = ONE_SPHERE_SHAPES
        return self.kind == "equirect" and narrowest < frame.size[0] / frame.size[1] < widest

    def _laid_out(self, frame: Frame, may_stretch: bool = False) -> Frame:
        width, height = frame.size
        is_theta_frame = self.kind == "dual-fisheye" and abs(width / height - THETA_FRAME) < 0.01
        if is_theta_frame:
            frame = _circles_of(frame)
        elif self.kind == "cube-cross" and 4 * width == 3 * height:
            frame = frame.map_planes(_lying_cross)
        has_faces = frame.metadata.packing.faces
        width, height = frame.size
        own_width = width // 6 if has_faces else width
        fits = may_stretch or has_shape(self.kind, own_width, height)
        if not fits or has_faces != (self.kind == "cube-faces"):
            raise ValueError(_shape_error(self.kind, own_width, height, has_faces))
        projection = make_projection(self.kind, width, height, self.fov, self.latitude)
        projection = replace(projection, roll=90) if is_theta_frame else projection
        return replace(frame, projection=projection).with_metadata(lookalike="")


def _shape_error(kind: str, width: int, height: int, has_faces: bool) -> str:
    if has_faces and kind != "cube-faces":
        return f"The source is six faces of a cube, not {kind}. Choose cube-faces or auto."
    return f"{shape_fault(kind, width, height, 'The source')} {advice_for_shape(width, height)}"


def _as_strip(planes: Tensor) -> Tensor:
    """Six faces in rows (B, C, H, W) as one row, in the order in which text is read."""
    height, width = planes.shape[-2:]
    for rows, columns in FACE_GRIDS:
        if width * rows == height * columns and height % rows == 0:
            return rearrange(planes, "b c (y h) (x w) -> b c h (y x w)", y=rows, x=columns)
    raise ValueError(
        f"The source is {width}x{height}, but cube-strip is six square faces, at exactly 6:1, 1:6, "
        f"3:2 or 2:3. {advice_for_shape(width, height)}"
    )


def _circles_of(frame: Frame) -> Frame:
    """A Theta's video frame without its black bar."""
    width, height = frame.size
    if as_float(frame.pixels[..., width // 2 :, :]).median() > BLACK_BAR:
        raise ValueError(
            f"This {width}x{height} picture has no black bar below its circles. Crop it to the two "
            "circles, at 2:1. If they lie on their sides, level it with roll 90."
        )
    side = width // 4 * 2
    return frame.map_planes(lambda planes: planes[..., :side, : 2 * side])


def _lying_cross(planes: Tensor) -> Tensor:
    """A 4:3 cross from an upright one, whose back face hangs below, upside down."""
    width = planes.shape[-1]
    side = width // 3
    cross = F.pad(planes[..., :width, :], [0, side])
    cross[..., side : 2 * side, width:] = planes[..., width:, side : 2 * side].flip(-2, -1)
    return cross
