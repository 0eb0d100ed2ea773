"""Tell the place of an edit from a heading, a thing to copy and a thing to spare."""

import re

from .place_phrases import COLOUR, Form, Phrase

_REMOVALS = r"take (?:away|out)|get rid of|clean up|remove|erase|delete|clear"
_VERBS = (
    rf"{_REMOVALS}|add|put|place|insert|hang|draw|take|clean|replace|swap|change|turn|make|paint"
    r"|fix|fill|blur|hide|cover|open|close|brighten|darken|give|move|set|switch"
)
POLITE = r"(?:(?:also|then|now|please|can you|could you) )*"
COMMAND = re.compile(rf"\b{POLITE}(?:{_VERBS})\b")
VERB = re.compile(rf"{COMMAND.pattern} ")
_REMOVAL = re.compile(rf"\b(?:{_REMOVALS})\b(?!.*\b(?:first|second|third|fourth|last|\d\w\w)\b)")
_SPARES_OR_COMPARES = re.compile(
    r"\b(?:not|never|don'?t|without|except|apart from|but|keep(?:ing)?|leav(?:e|ing)|spare|ignore"
    r"|instead of|(?<!'d )(?<!would )like|same|similar|match(?:es|ing)?|than|copy|duplicate|clone"
    r"|opposite|across from|away from|between|with the one|if|unless|degrees?)\b|°"
)
_IS_SPARED = re.compile(
    r"(?: (?!and|but|so|that|with|look)[a-z]+){0,3}? "
    r"(?:stays?|remains?|fine|ok|okay|good|alone|unchanged|untouched|as (?:it )?is|not|\w+n't)\b"
)
_MOTION = re.compile(
    r"\b(?:rotate|tilt|flip|extend|swing|turn|aim|(?:fac|gaz|star)(?:e|ing)|moving|going"
    r"|driving|flying|(?:point|look|walk|lean|run)(?:s|ed|n?ing)?)\b"
    r"|\b(?:slightly|bit|little|more|further|farther) $"
)
# Words of motion that name or describe a thing: "the face", "a running dog".
_MOTION_AS_A_THING = re.compile(
    r"(?:\b(?:the|an?|my|his|its|their)|'s) (?:face|swing|\w+ing(?= \w))\b"
)
_TURN = re.compile(r"\bturn\b")
_TURN_ON = re.compile(r"\bturn (?:on|off)\b")
_NEW_STATE = re.compile(rf" (?:into an?|{COLOUR}|(?:on|off)$)\b")
_VERB_AND_PARTICLE = re.compile(rf"{POLITE}\w+ (?:in|off) the\b")
_HEADING = re.compile(r"(?:\w+ )?(?:to|towards?) |straight (?:up|down)")
_ANOTHER_THING = re.compile(r",? and the (?!.*\b(?:it|them)\b)")  # which may be anywhere
_EXCHANGE = re.compile(r"(?:swap|switch|flip|mirror|reverse|pan|turn|look)\b(?!.*\bthe $)")
_RELOCATION = re.compile(r"\b(?:move|shift|slide|drag|push|pull|nudge|bring|relocate)\b")
_BY_A_THING = re.compile(
    r"\b(?:next to|near|beside|by|under|behind|in front of|above|over|between) (?:the|an?|that)\b"
)
_RIG = (  # and any parts of it
    r"(?:(?:the|my|our) )?(?:camera )?(?:tripod|monopod|selfie stick|nadir)(?:'s)?"
    r"(?: legs| feet| base| shadow)?(?: and (?:its|the) shadows?)?"
)
_RIG_REMOVAL = re.compile(
    rf"{POLITE}(?:{_REMOVALS}|hide|cover|replace|blur|fix|patch|fill(?: in)?|paint (?:out|over)) "
    rf"{_RIG}(?: from the (?:panorama|image|photo|picture|scene))?(?: with .*)?(?:,? please)?"
)


def removes_the_rig(text: str) -> bool:
    """Whether a lower-case clause is about the camera's own support, which is at the nadir."""
    return bool(_RIG_REMOVAL.fullmatch(text) and not _BY_A_THING.search(text))


def is_where_to_edit(text: str, places: list[Phrase], tilts: bool = False) -> bool:
    """Whether the rest of a lower-case clause leaves no doubt that its places are the edit's.

    A surface that only `tilts` a side needn't say where a thing is by itself.
    """
    first, last = places[0], places[-1]
    before, own, after = text[: first.start], text[first.start : first.end], text[last.end :]
    if first.is_side:
        is_misread = _is_a_source(before, own) or _describes_a_thing(text, first)
    else:
        is_misread = not tilts and _is_only_a_surface(text)
    is_a_choice = after.startswith(" or ")
    leaves_a_thing_unplaced = _ANOTHER_THING.match(after)
    is_exchanged = own in ("left", "right") and _EXCHANGE.match(before)
    return not (
        is_misread
        or is_a_choice
        or leaves_a_thing_unplaced
        or is_exchanged
        or _is_spared(before, after)
        or _is_a_heading(before, own, after)
    )


def _is_spared(before: str, after: str) -> bool:
    """Whether it is spared or compared, as in "all but the chair on my left"."""
    return bool(_SPARES_OR_COMPARES.search(before) or _IS_SPARED.match(after))


def _is_a_heading(before: str, own: str, after: str) -> bool:
    """Whether a thing goes or points there, as in "make him look to the left"."""
    action = _MOTION_AS_A_THING.sub("", before)
    changes_state = _TURN_ON.search(before) or _NEW_STATE.match(after)  # "turn it blue"
    if changes_state:
        action = _TURN.sub("", action)
    points_there = _MOTION.search(action) and _HEADING.match(own)
    moves_there = _RELOCATION.search(before) and not own.startswith("on ")
    return bool(points_there or moves_there)


def _is_a_source(before: str, own: str) -> bool:
    """Whether something comes from there, as in "add light from above"."""
    return "from " in own and not _REMOVAL.search(before)


def _describes_a_thing(text: str, side: Phrase) -> bool:
    """Whether it may be a word about a thing: "a bed with a lamp above", "pick the right lamp"."""
    before = text[: side.start]
    if side.form is Form.BARE:
        return bool(re.search(r"\bwith\b", before))
    has_another_verb = before != "the " and not COMMAND.search(text)
    return side.form is Form.ADJECTIVE and has_another_verb


def _is_only_a_surface(text: str) -> bool:
    """Whether it may be any part of a surface: "on the floor by the bed", "fill in the floor"."""
    return bool(_BY_A_THING.search(text) or _VERB_AND_PARTICLE.match(text))
