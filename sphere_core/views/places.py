"""The views that an instruction's English words, a direction or a mask say to edit."""

from dataclasses import replace
from typing import NamedTuple

from torch import Tensor

from ..geometry import Perspective
from ..geometry.perspective import fov_of
from .coarse_mask import CoarseMask, normalised_radius
from .edit_requests import Request, UnsureError, mentions_a_side, requests_in
from .framing import Framing
from .place_phrases import Aim

DIRECTIONS = {
    "front": Aim(0),
    "front right": Aim(45),
    "right": Aim(90),
    "back right": Aim(135),
    "back": Aim(180),
    "back left": Aim(-135),
    "left": Aim(-90),
    "front left": Aim(-45),
    "up": Aim(vertical=1),
    "down": Aim(vertical=-1),
}
WORDS_FOV = 100.0  # degrees
LEVEL_PITCH = -10.0  # things stand below the eye
SLANT = 35.0  # the pitch of a place that is both on a side and above or below
# Parts share a view while that stays under 70°, of which they then span 45.6°.
FRAMING = Framing(size=1, share=0.6, min_fov=30, max_fov=110, group_fov=45.6)
MAX_VIEWS = 16
MAX_PARTS = 4 * MAX_VIEWS


class Place(NamedTuple):
    """A `camera`, and the `instruction` for a flat editor of its view."""

    camera: Perspective
    instruction: str


def places_in(instruction: str, size: int, fov: float = 0, aim: Aim | None = None) -> list[Place]:
    """A view for each place that the words name, or one at an `aim` that overrides them."""
    requests = _requests(instruction, aim)
    return [
        Place(_camera(own, size, fov or WORDS_FOV), _words([r for r in requests if r.aim == own]))
        for own in dict.fromkeys(request.aim for request in requests)
    ]


def places_of(
    mask: Tensor, instruction: str, size: int, fov: float = 0, aim: Aim | None = None
) -> list[Place]:
    """A view around each part of a mask (1, 1, H, W), or only those on the sides that are named."""
    parts = CoarseMask.of(mask, 0.5).parts()
    is_sided = aim is not None or mentions_a_side(instruction)
    requests = _requests(instruction, aim) if is_sided else []
    if is_sided:
        parts = [part for part in parts if _at(part.rays().mean(0), requests)]
    groups = FRAMING.group(parts) if len(parts) <= MAX_PARTS else []
    if not 1 <= len(groups) <= MAX_VIEWS:
        raise ValueError(
            f"The mask marks {len(parts) or 'no'} places on the sides that the instruction allows. "
            f"Mark from 1 to {MAX_VIEWS}, or use Tile Sphere."
        )
    if any(fov_of(group.bounds.half_extent) > FRAMING.max_fov for group in groups):
        raise ValueError("The mask is too large for one view. Use Tile Sphere or Repaint.")
    framing = replace(FRAMING, size=size)
    if fov:
        framing = replace(framing, min_fov=fov, max_fov=fov)
    cameras = [framing.perspective(group) for group in groups]
    return [
        Place(camera, _words(_at(camera.axes()[2], requests) or requests) or instruction.strip())
        for camera in cameras
    ]


def _requests(instruction: str, aim: Aim | None) -> list[Request]:
    """What the words ask for. At an `aim`, words that aren't for one sure place stay as written."""
    try:
        requests = requests_in(instruction)
    except UnsureError as unsure:
        if aim is None:
            raise ValueError(
                f"{unsure} Give each edit a line of its own with one place, such as on my left, "
                "behind me, above me or on the floor. Or choose a direction. With a mask, no "
                "place is needed."
            ) from None
        requests = []
    if aim is None:
        return requests
    is_one_place = len({request.aim for request in requests}) == 1
    return [Request(aim, _words(requests) if is_one_place else instruction.strip(), True)]


def _at(direction: Tensor, requests: list[Request]) -> list[Request]:
    """The requests whose widest view holds a direction (3)."""
    views = ((each, _camera(each.aim, 1, FRAMING.max_fov)) for each in requests)
    return [request for request, view in views if normalised_radius(view, direction) < 1]


def _camera(aim: Aim, size: int, fov: float) -> Perspective:
    if aim.yaw is None:
        return Perspective(size, size, fov, pitch=90 * aim.vertical)
    return Perspective(size, size, fov, yaw=aim.yaw, pitch=SLANT * aim.vertical or LEVEL_PITCH)


def _words(requests: list[Request]) -> str:
    return " ".join(dict.fromkeys(request.words for request in requests))
