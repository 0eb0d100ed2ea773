"""Where an instruction's English words, or a mask, say to look."""

import re
from dataclasses import replace
from typing import NamedTuple

from torch import Tensor

from ..geometry import Perspective
from ..geometry.perspective import fov_of
from ..geometry.projection import angles_of, camera_axes
from .coarse_mask import CoarseMask, normalised_radius
from .framing import Framing

YAWS = {"front": 0, "right": 90, "back": 180, "left": -90}
_SIDE = r"(?:front|back|rear)[- ](?:left|right)|left|right|front|back|rear"
# The viewer's own sides, which mean nothing in a flat view and so are taken out of the words.
SIDES = re.compile(
    rf"\b(?:(?:on|to|at|in|from) )?(?:my (?:{_SIDE}|top|bottom)(?:[- ]hand)?(?: side)?"
    r"|the (?:left|right)(?:[- ]hand)?(?: side)?(?=$|[,.!]| and\b)"
    r"|(?:behind|above|over|below|beneath|under|ahead of|in front of) me"
    r"|(?:straight )?(?:ahead|overhead|above|below|behind)(?=$|[,.!]| and\b))\b",
    re.IGNORECASE,
)
SURFACES = re.compile(r"\b(?:on|from|in|off|to) the (floor|ground|ceiling|sky)\b", re.IGNORECASE)
AIM_WORDS = {
    "front": r"front|ahead",
    "right": r"right",
    "back": r"back|rear|behind",
    "left": r"left",
    "up": r"top|above|over|ceiling|sky",
    "down": r"bottom|below|beneath|under|floor|ground",
}
CLAUSES = re.compile(r",? and then |,? and |, then |; |[.,] ")
VERB = re.compile(r"(?:please )?(?:take (?:away|out)|get rid of|\w+) ", re.IGNORECASE)
ARTICLE = re.compile(r"(?:the|an?|that|this|some|my|\d+|two|three) ", re.IGNORECASE)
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


def named_aims(text: str, surfaces: bool = True) -> list[str]:
    """The keys of `AIM_WORDS` that a text names as places around the viewer."""
    rules = (SIDES, SURFACES) if surfaces else (SIDES,)
    phrases = " ".join(match[0] for rule in rules for match in rule.finditer(text))
    return [aim for aim, words in AIM_WORDS.items() if re.search(rf"\b({words})", phrases.lower())]


def places_in(instruction: str, size: int, fov: float = 0) -> list[Place]:
    """A view for each place that the words name."""
    clauses = _clauses(instruction)
    if not any(map(named_aims, clauses)):
        raise ValueError(
            "The instruction names no place. Add one, such as on my left, behind me, above me or "
            "on the floor. Or connect a mask."
        )
    texts: dict[tuple[float, float], list[str]] = {}
    for clause, words in zip(clauses, _flat_words(clauses), strict=True):
        texts.setdefault(_aim(named_aims(clause)), []).append(words)
    return [
        Place(Perspective(size, size, fov or WORDS_FOV, yaw=yaw, pitch=pitch), " ".join(words))
        for (yaw, pitch), words in texts.items()
    ]


def places_of(mask: Tensor, instruction: str, size: int, fov: float = 0) -> list[Place]:
    """A view around each part of a mask (1, 1, H, W), or only those on the sides that are named."""
    parts = CoarseMask.of(mask, 0.5).parts()
    clauses = _clauses(instruction)
    if any(SIDES.search(clause) for clause in clauses):
        sides = [place.camera for place in places_in(instruction, size, FRAMING.max_fov)]
        parts = [part for part in parts if any(_is_in_view(part, side) for side in sides)]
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
    words = " ".join(dict.fromkeys(_flat_words(clauses)))
    return [Place(framing.perspective(group), words) for group in groups]


def _is_in_view(part: CoarseMask, camera: Perspective) -> bool:
    return bool(normalised_radius(camera, part.rays().mean(0)) < 1)


def _clauses(instruction: str) -> list[str]:
    """Each ends with its place. Words with none belong to the next, or else to the last."""
    text = " ".join(instruction.split()).rstrip(".!")
    ends = [match.span() for match in CLAUSES.finditer(text)]
    clauses, start = [], 0
    for end, following in ends:
        if named_aims(text[start:end]) and named_aims(text[following:]):
            clauses.append(text[start:end])
            start = following
    return [*clauses, text[start:]]


def _flat_words(clauses: list[str]) -> list[str]:
    """Less the viewer's sides. A clause with no verb, or no words, borrows the last one's."""
    texts: list[str] = []
    for clause in clauses:
        words = " ".join(SIDES.sub("", clause).split()).strip(", ").replace(" ,", ",")
        verb = VERB.match(texts[-1]) if texts else None
        if texts and not words:
            words = texts[-1].rstrip(".")
        elif verb and ARTICLE.match(words):
            words = verb[0] + words
        texts.append(f"{words[:1].upper()}{words[1:]}." if words else "")
    return texts


def _aim(aims: list[str]) -> tuple[float, float]:
    """The yaw and pitch of some of `AIM_WORDS` together."""
    vertical = ("up" in aims) - ("down" in aims)
    forwards = [camera_axes(YAWS[aim], 0, 0)[2] for aim in aims if aim in YAWS]
    if not forwards:
        return 0, 90 * vertical
    yaw, _ = angles_of(*map(sum, zip(*forwards, strict=True)))
    return round(yaw), SLANT * vertical or LEVEL_PITCH
