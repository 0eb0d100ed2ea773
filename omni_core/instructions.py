"""What an instruction's English words say of the edit."""

import re

from ..sphere_core.views.edit_requests import UnsureError, requests_in
from ..sphere_core.views.edits.edit import Kind
from .prompts import without_images

_OBJECT = re.compile(
    r"(please )?(remove|erase|delete|take (away|out)|get rid of|add|put|place|insert) "
    r"(the|a|an|that|this|my) "
)
_SEVERAL = re.compile(r"\b(and|all|every\w*|each|both|then|also)\b|[,;]|\. ")
_PLACE = re.compile(r" (?:on|in|to|at|from|beside|next|near|behind|above|below|by) ")
_NO_THING = re.compile(  # weather, a look, the whole scene, or a plural
    r"\b(snow|fog|haze|mist|rain|sky|tint|cast|noise|filter|glow|tone|furniture|people|sunset"
    r"|sunrise|atmosphere|mood|look|feel|effect|style|vignette|grain|room|scene|panorama)\b"
    r"|(warm|cold|cool|soft|golden) light|[^su]s$"
)
_ADDS = re.compile(r"(please )?(add|put|place|insert) ")
# An instruction is about light alone if it has one word of the first list, and only these words.
_LIGHT_WORDS = (
    r"(warm|cold|cool|dim|bright|dark|light|soft)(er|en)?(light)?|relight|lighting|lit|exposure"
    r"|warmth|brightness"
)
_OTHER_WORDS = (
    r"turn|make|change|set|give|increase|decrease|reduce|raise|lower|the|this|it|its|a|an|to|into|in"
    r"|of|and|with|more|less|much|bit|little|slightly|very|up|down|please|image|picture|photo|scene"
    r"|panorama|room|whole|tone|colou?r|temperature|golden|natural|neutral|lights"
)


def kind_of(instruction: str) -> Kind:
    """A light edit, an object edit or, when in doubt, any other."""
    text = _plain(instruction)
    words = re.findall(r"\w+", text)
    if any(re.fullmatch(_LIGHT_WORDS, word) for word in words) and all(
        re.fullmatch(f"{_LIGHT_WORDS}|{_OTHER_WORDS}", word) for word in words
    ):
        return Kind.LIGHT
    thing = _PLACE.split(text)[0]
    unplaced = _ADDS.match(text) and thing == text and not side_of(text)
    if _OBJECT.match(thing) and not (unplaced or _SEVERAL.search(text) or _NO_THING.search(thing)):
        return Kind.OBJECT
    return Kind.OTHER


def side_of(instruction: str) -> tuple[float, float] | None:
    """The yaw and pitch of the side of the viewer that it names, if it names just one."""
    try:
        first, *others = requests_in(without_images(instruction))
    except UnsureError:
        return None
    if not first.names_a_side or any(other.aim != first.aim for other in others):
        return None
    yaw, vertical = first.aim
    return (0, 90 * vertical) if yaw is None else (yaw % 360, 0)


def _plain(instruction: str) -> str:
    return " ".join(without_images(instruction).lower().split()).rstrip(".! ")
