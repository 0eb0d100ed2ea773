"""Where an instruction's English words, or a mask, say to look."""

import re
from typing import NamedTuple

from torch import Tensor

from ..geometry import Perspective
from ..geometry.framing import coarse, fov_of, frame, outwards, parts_of
from ..geometry.projection import angles_of, camera_axes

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
WORDS_FOV, LEVEL_PITCH, SLANT = 100.0, -10.0, 35.0  # degrees. Things stand below the eye.
CONTEXT, FOVS = 0.6, (30.0, 110.0)  # the share of a view that a mask takes, and its limits
MOST_VIEWS = 16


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
    marked, rays = coarse((mask > 0.5).to(mask))
    parts = parts_of(marked)
    if any(SIDES.search(clause) for clause in _clauses(instruction)):
        cameras = [place.camera for place in places_in(instruction, size, 110)]
        parts = [p for p in parts if any(outwards(c, rays[p].mean(0)) < 1 for c in cameras)]
    groups: list[Tensor] = []
    for part in parts[: 4 * MOST_VIEWS]:  # near ones share a view
        near = (k for k, group in enumerate(groups) if _fov(group | part, rays) < 70)
        if (index := next(near, None)) is None:
            groups.append(part)
        else:
            groups[index] |= part
    if not groups or len(groups) > MOST_VIEWS or len(parts) > 4 * MOST_VIEWS:
        raise ValueError(
            f"The mask marks {len(parts) or 'no'} places on the sides that the instruction allows. "
            f"Mark from 1 to {MOST_VIEWS}, or use Tile Sphere."
        )
    words, places = " ".join(dict.fromkeys(_flat_words(_clauses(instruction)))), []
    for group in groups:
        yaw, pitch, reach = frame(group, rays)
        if fov_of(reach) > FOVS[1]:
            raise ValueError("The mask is too large for one view. Use Tile Sphere or Repaint.")
        own = fov or min(max(_fov(group, rays), FOVS[0]), FOVS[1])
        places.append(Place(Perspective(size, size, own, yaw=yaw, pitch=pitch), words))
    return places


def _fov(marked: Tensor, rays: Tensor) -> float:
    return fov_of(frame(marked, rays)[2] / CONTEXT)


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
    rise = ("up" in aims) - ("down" in aims)
    forwards = [camera_axes(YAWS[aim], 0, 0)[2] for aim in aims if aim in YAWS]
    if not forwards:
        return 0, 90 * rise
    yaw, _ = angles_of(*map(sum, zip(*forwards, strict=True)))
    return round(yaw), SLANT * rise or LEVEL_PITCH
