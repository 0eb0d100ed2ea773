"""Tell the place of an edit from a heading, a thing to copy and a thing to spare."""

import re

from .place_phrases import Form, Phrase

_REMOVALS = r"take (?:away|out)|get rid of|clean up|remove|erase|delete|clear"
_VERBS = (
    rf"{_REMOVALS}|add|put|place|insert|hang|draw|take|clean|replace|swap|change|turn|make|paint"
    r"|fix|fill|blur|hide|cover|open|close|brighten|darken|give|move|set|switch"
)
_POLITE = r"(?:(?:also|then|now|please|can you|could you) )*"
COMMAND = re.compile(rf"\b{_POLITE}(?:{_VERBS})\b")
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
    r"\b(?:rotate|tilt|flip|extend|swing|turn|aim|fac(?:e|ing)|(?:point|look|walk|lean|run)\w*"
    r"|moving|going|driving|flying)\b|\b(?:slightly|bit|little|more|further|farther) $"
)
_HEADING = re.compile(r"(?:\w+ )?(?:to|towards?) |straight (?:up|down)")
_EXCHANGE = re.compile(r"(?:swap|switch|flip|mirror|reverse|pan|turn|look)\b(?!.*\bthe $)")
_RELOCATION = re.compile(r"\b(?:move|shift|slide|drag|push|pull|nudge|bring|relocate)\b")
_BY_A_THING = re.compile(
    r"\b(?:next to|near|beside|by|under|behind|in front of|above|over|between) (?:the|an?|that)\b"
)


def is_where_to_edit(text: str, places: list[Phrase], tilts: bool = False) -> bool:
    """Whether the rest of a lower-case clause leaves no doubt that its places are the edit's.

    A surface that only `tilts` a side needn't say where a thing is by itself.
    """
    first, last = places[0], places[-1]
    before, own, after = text[: first.start], text[first.start : first.end], text[last.end :]
    has_another_verb = before != "the " and not COMMAND.search(text)
    doubts = (
        _SPARES_OR_COMPARES.search(before),  # "all but the chair on my left"
        _IS_SPARED.match(after),  # "the chair on my left stays"
        after.startswith(" or "),
        own in ("left", "right") and _EXCHANGE.match(before),  # "swap left and right"
        _MOTION.search(before) and _HEADING.match(own),  # "make him look to the left"
        _RELOCATION.search(before) and not own.startswith("on "),  # "move it behind me"
        first.is_side and "from " in own and not _REMOVAL.search(before),  # "light from above"
        first.form is Form.BARE and re.search(r"\bwith\b", before),  # "a bed with a lamp above"
        first.form is Form.ADJECTIVE and has_another_verb,  # "pick the right lamp"
        not first.is_side and not tilts and _BY_A_THING.search(text),  # "on the floor by the bed"
    )
    return not any(doubts)
