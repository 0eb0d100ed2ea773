"""Draw a scene in omnidirectional stereo, where each eye circles the camera as the gaze turns."""

import math

import torch
from torch import Tensor

from ...geometry.projection import centres
from ...runtime.memory import bands
from ...runtime.progress import check_interrupt
from .facets import Facets, MapPoints, latitudes
from .layers import LayeredScene, Sources
from .scanlines import Scan, scan_layers

STEREO_FADE = (60.0, 75.0)  # the latitudes between which two eyes become one, as in Blender
SPARE_COLUMNS = 2  # that are wrapped past the seam, to find the edges there
LARGEST_SINE = 0.5  # of an eye's shift, for what is nearly on the circle of the eyes


def stereo_strength(latitude: Tensor) -> Tensor:
    """The share of their distance that two eyes keep, at latitudes in radians."""
    start, end = STEREO_FADE
    return ((end - latitude.abs().rad2deg()) / (end - start)).clamp(0, 1)


def draw_eye(scene: LayeredScene, offset: float, planes: Tensor, filled: Tensor) -> None:
    """Write what an eye sees from `offset` metres to the right into `planes` (C, H, W), and mark
    what was `filled` (H, W). Where the eyes are one, it is the panorama, bit for bit."""
    height, width = planes.shape[-2:]
    seen = scan_eye(scene, offset)
    shifts = Facets.of(seen.shift) if seen.shift.shape != filled.shape else None
    u, v = centres(width, seen.shift), centres(height, seen.shift)[:, None]
    is_mono = stereo_strength(latitudes(height, torch.empty(0))) == 0
    cap = int(is_mono.sum()) // 2  # rows at each pole
    for rows in (slice(cap), slice(height - cap, height)):
        planes[:, rows] = scene.planes[0, :, rows]
    for band in bands(height - 2 * cap, width):
        check_interrupt()
        rows = slice(cap + band.start, cap + band.stop)
        if shifts is None:
            own = Scan(*(field[rows] for field in seen))
        else:
            points = MapPoints.on_sphere(u, v[rows], seen.shift.shape)
            own = Scan(shifts.at(points), points.pick(seen.layer), points.pick(seen.is_filled))
        turn = own.shift * math.copysign(math.tau / seen.shift.shape[1], offset)
        sources = Sources(*_source_coordinates(u, v[rows], turn), own.layer)
        colours = scene.colours_at(sources)
        planes[:, rows] = colours if planes.is_floating_point() else colours.mul_(255).round_()
        filled[rows] = own.is_filled


def scan_eye(scene: LayeredScene, offset: float) -> Scan:
    """What an eye sees in each pixel of the scene's layers. A shift is away from the eye's side."""
    height, width = scene.inverse.shape
    latitude = latitudes(height, scene.inverse)
    radii = abs(offset) * stereo_strength(latitude) / latitude.cos()
    maps = [scene.inverse, *(layer.inverse for layer in scene.hidden)]
    parts = [
        _scan_rows([each[rows] for each in maps], radii[rows], is_right=offset > 0)
        for rows in bands(height, width)
    ]
    return Scan(*map(torch.cat, zip(*parts, strict=True)))


def _scan_rows(layers: list[Tensor], radii: Tensor, is_right: bool) -> Scan:
    """A point at the horizontal distance d shifts by asin(r / d), where r is the eye's offset."""
    check_interrupt()
    width = layers[0].shape[1]

    def shift_of(inverse: Tensor, _: float = 0) -> Tensor:
        return (inverse * radii).clamp_(max=LARGEST_SINE).asin_().mul_(width / math.tau)

    largest_shift = math.ceil(float(shift_of(layers[0]).amax()))
    margin = min(width, 2 * (largest_shift + SPARE_COLUMNS))
    rows = (each.flip(-1) if is_right else each for each in layers)
    wrapped = [torch.cat([each[:, -margin:], each, each[:, :SPARE_COLUMNS]], 1) for each in rows]
    fields = (field[:, margin:-SPARE_COLUMNS] for field in scan_layers(wrapped, shift_of))
    return Scan(*(field.flip(-1) if is_right else field for field in fields))


def _source_coordinates(u: Tensor, v: Tensor, turn: Tensor) -> tuple[Tensor, Tensor]:
    """The camera's chart coordinates of what an eye sees at its own, `turn` radians to the left.

    The eye is nearer to it by the cosine of that angle, and so sees it further from the horizon.
    """
    across = (turn / math.pi).add_(u + 1).remainder_(2).sub_(1)
    down = turn.square().mul_((v * math.pi).sin() / -math.tau).add_(v)
    return across, down
