"""The English phrases that name a place around the viewer."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

YAWS = {"front": 0, "right": 90, "back": 180, "left": -90}
DIRECTION_WORDS = {
    "front": r"front|ahead|forwards?|before",
    "right": r"right|rightmost",
    "back": r"back|rear|behind",
    "left": r"left|leftmost",
    "up": r"up|upper|top|above|over|overhead|zenith|ceiling|sky",
    "down": r"down|lower|bottom|below|beneath|under|underneath|nadir|feet|floor|ground",
}
DEGREES_AN_HOUR = 30


class Aim(NamedTuple):
    """A `yaw` in degrees, or None at a pole. `vertical` is 1 above, -1 below, and 0 if level."""

    yaw: float | None = None
    vertical: int = 0


class Form(Enum):
    """How a phrase names its place, which decides how far it can be trusted."""

    VIEWER = "on my left"
    BARE = "above"  # which may also mean above the thing that was named last
    ADJECTIVE = "the left chair"  # which beside another place means left within that view
    SURFACE = "on the floor"
    HEIGHT = "the floor"  # too wide for a view, so it only tilts another place


class Phrase(NamedTuple):
    """The characters from `start` to `end` of a text, and the place that they name."""

    start: int
    end: int
    form: Form
    aim: Aim

    @property
    def is_side(self) -> bool:
        """Whether it is a side of the viewer, which means nothing to a flat editor."""
        return self.form not in (Form.SURFACE, Form.HEIGHT)


_VIEWER = r"(?:me|us|(?:the|my) (?:camera|viewer))\b(?!')"
_WHOLE = rf"(?: of (?:{_VIEWER}|the (?:room|scene|panorama|image|photo|view)\b))"
_EXACTLY = r"(?:(?:right|directly|straight|just|immediately|dead|high|over|off|up|down) ){0,2}"
_AT = r"(?:on|to|at|in|from|towards?)"
_LATERAL = (
    r"(?:(?:front|back|rear|top|bottom|upper|lower|far)[- ])?(?:left|right)(?:[- ](?:front|rear))?"
)
_SIDE = r"(?:[- ]hand)?(?: sides?| corner)?"
_AROUND = (
    r"(?:in front of|in back of|ahead of|before|behind|above|over|below|beneath|under(?:neath)?)"
)
_BARE = r"(?:in front|in back|ahead|above|below|underneath|(?<!left )behind)"
COLOUR = (
    r"(?:(?:light|dark|pale|bright|deep) )?"
    r"(?:red|orange|yellow|green|blue|purple|pink|brown|white|gr[ae]y|black)"
)
_BODY_PARTS = (  # and what is worn on them
    r"hand|arm|leg|foot|eye|ear|shoulder|knee|cheek|wrist|elbow|ankle|thumb|sleeve|shoe|sock|glove"
)
_PARTS = rf"{_BODY_PARTS}|wing|wheel|half|part|edge|end|side|turn|lane|of"
_QUALITIES = (  # before which "right" means "correct"
    r"colou?r|size|shade|tone|amount|way|place|spot|angle|height|scale|perspective|light|lighting"
    r"|exposure|look|kind|proportions?|position|direction|time"
)
_NOT_OF = rf"(?![- ](?:{_PARTS}|{_QUALITIES}|one)s?\b)(?! \w+ of\b)"
_NOT_OF_A_BODY = rf"(?![- ](?:{_BODY_PARTS})s?\b)(?!(?: sides?)? of\b)"
_OF_A_HOUSE = r"(?:front|back|rear) (?:yard|garden|door|porch)"
# What can follow a whole phrase, but can't be a noun that its last word describes.
_ENDS = (
    r"(?= ?(?:$|[^\w\s'-]|- )| (?:and|or|but|then|with|into|to|for|so|by|as|an?|the|that|which"
    r"|is|are|there|in|on|at|from|off|out|away|up|down|near|next|beside|behind|above|below|under"
    rf"|please|pls|too|more|less|look|add|put|remove|make|{COLOUR}"
    r"|(?:bigg|small|bright|dark|light)er)\b)"
)
_FIXTURES = r"fan|lamp|light|vent|speaker|projector|fixture|beam|panel|tile"
_PATTERNS = {  # of two that overlap, the earlier wins
    Form.VIEWER: [
        rf"{_EXACTLY}(?:from )?{_AROUND} (?:{_VIEWER}|(?:my|our) (?:head|feet))",
        rf"{_AROUND}(?= and {_AROUND} {_VIEWER})",
        rf"{_EXACTLY}(?:{_AT} (?:the )?)?{_LATERAL}{_SIDE}{_WHOLE}",
        rf"{_AT} the (?:front|back|rear|top|bottom){_WHOLE}",
        rf"{_EXACTLY}(?:{_AT} )?(?:my|our) (?!{_OF_A_HOUSE})"
        rf"(?:{_LATERAL}|front|back|rear|top|bottom)(?:[- ]hand side| sides?)?{_NOT_OF_A_BODY}",
        rf"{_EXACTLY}{_AT} (?:the )?{_LATERAL}{_SIDE}{_ENDS}",
        rf"{_AT} the (?:front|back|rear)(?: side)?{_ENDS}",
        r"(?:at|by|around) (?:my|our) feet|(?:at|in|on|from) the (?:nadir|zenith)",
        r"(?<!clock )(?<!watch )at (?:my )?(?:1[0-2]|[1-9]) o'? ?clock(?! in the| at night)",
        r"(?:(?:straight|dead|directly|up) ahead|straight (?:up|down))(?! of)",
        r"(?<!the )(?<!its )(?:left(?= and right$)|right(?= and left$))",
        rf"overhead{_ENDS}",
        rf"^look(?:ing)? (?:to the )?(?:up|down|left|right|back|behind){_ENDS}",
        rf"(?:^|(?<=\())(?:{_LATERAL}|front|back|behind|up|down){_SIDE}(?= -|[:)])",
    ],
    Form.BARE: [rf"{_EXACTLY}(?:from )?{_BARE}(?! (?:an?|the|that|{COLOUR}) ){_ENDS}"],
    Form.ADJECTIVE: [
        rf"(?<=the ){_LATERAL}(?:-?most|[- ]hand)?(?= [a-z]){_NOT_OF}",
        r"(?<=the )(?:front|back|rear)(?= wall\b(?! of))",
    ],
    Form.SURFACE: [
        r"(?:on|onto|from|in|off|to|across) the (?:floor|ground|ceiling|sky)(?! floor| of| lamp)",
        rf"(?:ceiling|overhead) (?:{_FIXTURES})s?",
    ],
    Form.HEIGHT: [r"the (?:floor|ground|ceiling|sky)(?! floor| lamp)"],
}
_RULES = [(form, re.compile(rf"\b(?:{each})\b")) for form in Form for each in _PATTERNS[form]]
_BOTH_SIDES = re.compile(rf"\b{_AT} (?:both sides|either side|each side)(?:{_WHOLE}|(?! of))")
# The second half of "on my left and right", which borrows the first half's words.
_ELLIPSIS = re.compile(
    rf"(?:,? and |, | & |/)(?P<place>(?:my |the )?(?:{_LATERAL}|front|back){_SIDE}{_WHOLE}?)\b"
    r"(?! next| beside| by| of| there| here)"
)
# A direction that isn't the viewer's: "left of the bed", "its right", "was left", "right next to".
_NO_PLACE = re.compile(
    rf"\b{_LATERAL}{_SIDE} of\b|(?:'s|\b(?:its|his|her|their)) (?:left|right)\b"
    r"|\b(?:is|are|was|were|got|someone|somebody|i|we|they) left\b"
    r"|\bleft[- ](?:over|behind|by|handed)\b"
    r"|\bright (?:next|beside|by|now|away|there|here|on|in|at|above|below|under|behind)\b"
    rf"|\bthe (?:left|right) (?:{_PARTS})\b|\b(?:my|our) (?:left|right) (?:{_BODY_PARTS})\b"
    rf"|\bthe right (?:{_QUALITIES})\b|\blooks? right\b|\bright (?:side|way) up\b"
)
# As in "right behind me" and "over on the left", where these name no direction.
_EMPHASIS = re.compile(rf"\b(?:right|over|up|down) (?={_AT}\b|{_AROUND}|ahead|straight)")
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)")


def searchable(text: str) -> str:
    """A text of the same length, in lower case and with whatever it quotes blanked out."""
    lowered = re.sub(r"[A-Z]", lambda letter: letter[0].lower(), text).replace("\u2019", "'")
    return _QUOTED.sub(lambda quote: "_" * len(quote[0]), lowered)


def phrases_in(sentence: str) -> list[Phrase]:
    """The phrases of a sentence that name a place, in order."""
    text, phrases = searchable(sentence), list[Phrase]()
    for match in _BOTH_SIDES.finditer(text):
        start, end = match.span()
        phrases.append(Phrase(start, end - 1, Form.VIEWER, Aim(YAWS["left"])))
        phrases.append(Phrase(end - 1, end, Form.VIEWER, Aim(YAWS["right"])))
    for form, rule in _RULES:
        for match in rule.finditer(text):
            if not _is_taken(match, phrases):
                phrases.append(Phrase(*match.span(), form, aim_of(match[0])))
    listed = [
        more for side in phrases if side.is_side for more in _listed_after(side, text, phrases)
    ]
    return sorted([*phrases, *listed], key=lambda phrase: phrase.start)


def _listed_after(side: Phrase, text: str, taken: list[Phrase]) -> Iterator[Phrase]:
    """The places that borrow a side's words, as "right" does in "on my left and right"."""
    position = side.end
    while (more := _ELLIPSIS.match(text, position)) and not _is_taken(more, taken):
        yield Phrase(*more.span("place"), side.form, aim_of(more["place"]))
        position = more.end()


def stray_direction(sentence: str, phrases: list[Phrase]) -> str:
    """A "left" or "right" that is in none of the phrases, and has no other known meaning."""
    text = searchable(sentence)
    spans = [phrase[:2] for phrase in phrases] + [each.span() for each in _NO_PLACE.finditer(text)]
    for word in re.finditer(r"\b(?:left|right)\b", text):
        if not any(start <= word.start() < end for start, end in spans):
            return word[0]
    return ""


def aim_of(words: str) -> Aim:
    """The aim that the direction words of one phrase add up to."""
    if hour := re.search(r"\d+", words):
        return Aim(_wrapped(int(hour[0]) * DEGREES_AN_HOUR))
    words = _EMPHASIS.sub("", words)
    named = {name for name, rule in DIRECTION_WORDS.items() if re.search(rf"\b(?:{rule})\b", words)}
    aim = Aim(vertical=("up" in named) - ("down" in named))
    for name in named & YAWS.keys():
        aim = combined(aim, Aim(YAWS[name])) or aim
    return aim


def combined(first: Aim, second: Aim) -> Aim | None:
    """The one place that two aims describe, such as behind and left. None if they are opposed."""
    if first.vertical * second.vertical < 0:
        return None
    vertical = first.vertical or second.vertical
    if first.yaw is None or second.yaw is None:
        return Aim(second.yaw if first.yaw is None else first.yaw, vertical)
    turn = _wrapped(second.yaw - first.yaw)
    return Aim(_wrapped(first.yaw + turn / 2), vertical) if abs(turn) <= 90 else None


def _wrapped(yaw: float) -> float:
    """The same yaw, above -180 and up to 180."""
    return 180 - (180 - yaw) % 360


def _is_taken(match: re.Match[str], phrases: list[Phrase]) -> bool:
    return any(each.start < match.end() and match.start() < each.end for each in phrases)
