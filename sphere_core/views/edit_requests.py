"""Read an English instruction as edits, each at one place, or ask where that would be a guess.

A sentence is cut into clauses, one for each edit. A clause may name one place, or a list of places
for the same edit. Any other use of a place, such as a source or a thing to spare, asks.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from .place_phrases import Aim, Form, Phrase, combined, phrases_in, searchable, stray_direction
from .place_roles import COMMAND, POLITE, VERB, is_where_to_edit, removes_the_rig

_SENTENCE_END = re.compile(r"(?<=[.!?;]) +|\n")
_ABBREVIATION = re.compile(r"(?<![\w'])(?:mrs?|ms|dr|prof|st|mt|jr|sr|vs|approx|[a-z])\.$")
_BULLET = re.compile(r"^ *(?:[-*•]|\d+[.)]) +", re.MULTILINE)
_CONJUNCTION = re.compile(r"(?:,? (?:and|&|plus)|,)(?: then| also)? | then ")
_WITHIN_A_PLACE = re.compile(r",? (?:(?:and )?(?:slightly|a bit|a little) )?")
_WITHIN_A_LIST = re.compile(r",? (?:and|&) (?:also )?|/|")
_NOUN = re.compile(r"(?:the|an?|another|that|this|some|my|\d+|one|two|three) ")
_SEVERAL = re.compile(r"\b(?:\w+[^\Wsu]s|people|(?:wo)?men|children|both|all|every\w*)\b")
_THE_SAME_THING = re.compile(r"(?:the ones?|another(?: one)?|one)")
_ONE_THING = re.compile(r"(?: \w+){1,2} ")
_THAT_IS = re.compile(r"(?i) (?:that|which|who)(?:['\u2019]?s| is| are) $")
_PRONOUN = re.compile(r"\b(?:it|them|him|her)\b")
_TRACE = re.compile(r"\b(?:its|their|gap|hole|shadows?)\b")  # of the thing that was edited last
_ANY_VERB = rf"(?:{COMMAND.pattern}|{POLITE}(?:i |i'd )?\w+)(?: (?:up|down|out|off|away))?"
_HAS_AN_OBJECT = re.compile(rf"{_ANY_VERB} {_NOUN.pattern}")
# A clause goes on with the last edit if it names no thing that may be elsewhere.
_WAYS_TO_REFER_BACK = (
    rf"(?:{_ANY_VERB} )?(?:its?|them|they|their|him|her)\b",  # "make it red"
    rf"{_ANY_VERB}(?: in)? the (?:gap|hole)(?=$| with )",  # "fill the gap"
    rf"{POLITE}(?:add|put|place|insert|hang|draw)(?: (?!the |with )[\w-]+)+ "  # "add a lamp there"
    r"(?:there|instead|in (?:its|their) place|(?:on|in|to|under|above|beside) (?:it|them))$",
    rf"{POLITE}use (?!.* (?:to|for|on|in) )",  # "use a matte finish"
)
_REFERS_BACK = re.compile(
    rf"(?!.*\b(?:whole|entire|everywhere)\b)(?:{'|'.join(_WAYS_TO_REFER_BACK)})"
)
_REMARK = re.compile(  # on how to make any edit
    r"(?:please )?(?:keep|leave|preserve|maintain|match|make sure|change nothing|do not|don'?t"
    r"|thanks?|(?:photo-?)?realistic|high quality|natural|seamless|please$)\b"
)


class Request(NamedTuple):
    """An edit's `aim`, and its `words` for a flat editor. A surface alone is no side."""

    aim: Aim
    words: str
    names_a_side: bool


class UnsureError(ValueError):
    """An instruction whose camera would be a guess. Its text is the cause, with no remedy."""


class _Clause(NamedTuple):
    """The `words` of one edit, their `phrases` of place, and the `joint` that came before them."""

    joint: str
    words: str
    phrases: list[Phrase]


def requests_in(instruction: str) -> list[Request]:
    """The edits that an instruction asks for, in order. Raises `UnsureError` rather than guess."""
    edits: list[list[Request]] = []  # each at one or more places
    remarks = ""
    for sentence in _sentences(instruction):
        phrases = phrases_in(sentence)
        if _REMARK.match(searchable(sentence)) and not any(each.is_side for each in phrases):
            remarks += f". {_capital(sentence)}"
        else:
            edits = _with_sentence(edits, sentence, phrases)
    if not edits:
        raise UnsureError("The instruction names no place around you.")
    requests = _extended([request for edit in edits for request in edit], remarks)
    return [each._replace(words=each.words and f"{_capital(each.words)}.") for each in requests]


def mentions_a_side(instruction: str) -> bool:
    """Whether any of it names a side of the viewer in whatever role, or may do."""
    for sentence in _sentences(instruction):
        phrases = phrases_in(sentence)
        if any(each.is_side for each in phrases) or stray_direction(sentence, phrases):
            return True
    return False


def _sentences(instruction: str) -> list[str]:
    """Its lines and sentences, without bullets and final stops. A quotation stays whole."""
    text = _BULLET.sub("", re.sub(r"[^\S\n]+", " ", instruction))
    stops = filter(_ends_a_sentence, _SENTENCE_END.finditer(searchable(text)))
    cuts = [0, *(stop.end() for stop in stops), len(text)]
    sentences = (text[start:end].strip(" \n.!?;") for start, end in pairwise(cuts))
    return [sentence for sentence in sentences if sentence]


def _ends_a_sentence(gap: re.Match[str]) -> bool:
    """The stop of an abbreviation, as in "Mr. Smith", ends one only before a line or a command."""
    is_abbreviation = _ABBREVIATION.search(gap.string[: gap.start()])
    return gap[0] == "\n" or not is_abbreviation or bool(COMMAND.match(gap.string, gap.end()))


def _with_sentence(
    edits: list[list[Request]], sentence: str, phrases: list[Phrase]
) -> list[list[Request]]:
    """The edits so far, and a sentence's. A clause with no place must go on with the last edit."""
    if word := stray_direction(sentence, phrases):
        raise UnsureError(f'It is not clear what "{word}" means in "{sentence}".')
    opens_with_a_side = bool(phrases) and phrases[0].start == 0 and phrases[0].is_side
    for clause in _clauses(sentence, phrases):
        text = searchable(clause.words)
        goes_on = opens_with_a_side or _REFERS_BACK.match(text) or _REMARK.match(text)
        if own := _read_clause(clause, sentence):
            edits = [*edits, _following(edits[-1], own, clause) if edits else own]
        elif removes_the_rig(text):
            edits = [*edits, [Request(Aim(vertical=-1), clause.words, names_a_side=False)]]
        elif edits and goes_on:
            more = clause.joint + clause.words if clause.joint else f". {_capital(clause.words)}"
            edits = [*edits[:-1], _extended(edits[-1], more)]
        else:
            raise UnsureError(f'"{clause.words}" names no place around you.')
    return edits


def _clauses(sentence: str, phrases: list[Phrase]) -> list[_Clause]:
    """Cut a sentence at each conjunction that brings a new command or a new thing's place."""
    text = searchable(sentence)
    places = [phrase for phrase in phrases if phrase.form is not Form.HEIGHT]
    joints = [(0, 0)]
    for match in _CONJUNCTION.finditer(text):
        if _starts_a_clause(text, joints[-1][1], match, places):
            joints.append(match.span())
    clauses = []
    for (joint, start), (end, _) in pairwise([*joints, (len(text), 0)]):
        own = (phrase for phrase in phrases if start <= phrase.start < end)
        moved = [each._replace(start=each.start - start, end=each.end - start) for each in own]
        clauses.append(_Clause(sentence[joint:start], sentence[start:end], moved))
    return clauses


def _starts_a_clause(text: str, start: int, joint: re.Match[str], places: list[Phrase]) -> bool:
    """Whether a conjunction ends the clause that began at `start`."""
    before = [place for place in places if start <= place.start < joint.start()]
    after = [place for place in places if place.start >= joint.end()]
    opens_with_a_place = bool(before) and before[0].start == start
    has_a_command = bool(COMMAND.search(text, start, joint.start()))
    if COMMAND.match(text, joint.end()):
        return has_a_command or bool(before and after and not opens_with_a_place)
    if not before or not after:
        return False
    if not _is_a_joint(text[before[-1].end : after[0].start]):
        return True
    opens_the_next = COMMAND.match(text[after[0].end :].lstrip(", "))
    return bool(opens_the_next) and has_a_command


def _read_clause(clause: _Clause, sentence: str) -> list[Request]:
    """A clause's edit, once for each place that it lists."""
    text = searchable(clause.words)
    phrases = [each for each in clause.phrases if not _is_within_a_view(text, each, clause.phrases)]
    sides = [phrase for phrase in phrases if phrase.is_side]
    places = sides or [phrase for phrase in phrases if phrase.form is Form.SURFACE]
    if not places:
        return []
    surfaces = _tilting(phrases, sides) if sides else []
    listed = _listed_places(text, places, surfaces)
    aims = [_aim_of([*group, *surfaces]) for group in listed]
    if not listed or None in aims:
        raise UnsureError(f'"{sentence}" names places in different roles.')

    may_be_by_the_last_thing = places[0].form in (Form.BARE, Form.SURFACE) and clause.joint
    if may_be_by_the_last_thing or not is_where_to_edit(text, places):
        named = clause.words[places[0].start : places[0].end]
        raise UnsureError(f'In "{sentence}", "{named}" may not be where to edit.')
    return [
        Request(aim, _flat_words(clause.words, places, [] if sides else group), bool(sides))
        for aim, group in zip(aims, listed, strict=True)
        if aim
    ]


def _is_within_a_view(text: str, phrase: Phrase, phrases: list[Phrase]) -> bool:
    """Whether it only picks a thing out of another place, as "left" in "the left cup behind me"."""
    later = (each for each in phrases if each.form in (Form.VIEWER, Form.BARE))
    is_placed = any(_ONE_THING.fullmatch(text[phrase.end : each.start]) for each in later)
    return phrase.form is Form.ADJECTIVE and is_placed


def _tilting(phrases: list[Phrase], sides: list[Phrase]) -> list[Phrase]:
    """The surfaces that tilt a side up or down: "on the floor", or "the sky" right before it."""
    starts = {side.start for side in sides}
    return [
        phrase
        for phrase in phrases
        if phrase.form is Form.SURFACE or (phrase.form is Form.HEIGHT and phrase.end + 1 in starts)
    ]


def _listed_places(text: str, places: list[Phrase], surfaces: list[Phrase]) -> list[list[Phrase]]:
    """The phrases of each place in a clause, or nothing unless they form one place or one list."""
    for first, second in pairwise(sorted([*places, *surfaces], key=lambda each: each.start)):
        is_listed = _WITHIN_A_LIST.fullmatch(text[first.end : second.start])
        if first.is_side != second.is_side and is_listed:
            return []
    if not all(is_where_to_edit(text, [surface], tilts=True) for surface in surfaces):
        return []

    gaps = [text[first.end : second.start] for first, second in pairwise(places)]
    if _may_be_a_diagonal(text, places):
        is_one_thing = not _SEVERAL.search(text, 0, places[0].start) and places[0].start > 0
        return [places] if is_one_thing and len(places) == 2 else []
    is_a_list = any(_WITHIN_A_LIST.fullmatch(gap) for gap in gaps)
    groups = [places[:1]]
    for gap, (last, place) in zip(gaps, pairwise(places), strict=True):
        if _WITHIN_A_LIST.fullmatch(gap) or (is_a_list and gap == ", "):
            groups.append([place])
        elif _WITHIN_A_PLACE.fullmatch(gap) or place.aim == last.aim:
            groups[-1].append(place)
        else:
            return []
    return groups


def _may_be_a_diagonal(text: str, places: list[Phrase]) -> bool:
    """Whether two listed places may be one, as in "behind me and to the left"."""
    return any(
        _WITHIN_A_LIST.fullmatch(text[first.end : second.start])
        and any(text.startswith(("to ", "off to "), each.start) for each in (first, second))
        and _aim_of([first, second])
        for first, second in pairwise(places)
    )


def _aim_of(phrases: list[Phrase]) -> Aim | None:
    """The one place that some phrases describe together, if they can."""
    aim: Aim | None = Aim()
    for phrase in phrases:
        aim = aim and combined(aim, phrase.aim)
    return aim


def _flat_words(clause: str, places: list[Phrase], kept: list[Phrase]) -> str:
    """A clause without its `places` and what joins them, but for those that are `kept`."""
    words, position = "", 0
    for place in places:
        gap = clause[position : place.start]
        gap = _THAT_IS.sub(" ", gap) if place.is_side else gap
        words += " " if position and _is_a_joint(gap.lower()) else gap
        words += clause[place.start : place.end] if place in kept else ""
        position = place.end
    words = re.sub(r"\( *\)", "", words + clause[position:])
    words = re.sub(r" +(?=,)|(?<=,) *,", "", " ".join(words.split()))
    return re.sub(r"(?i)^(?:and|then) ", "", words.strip(" ,:-"))


def _is_a_joint(gap: str) -> bool:
    return bool(_WITHIN_A_LIST.fullmatch(gap) or _WITHIN_A_PLACE.fullmatch(gap))


def _following(last: list[Request], own: list[Request], clause: _Clause) -> list[Request]:
    """An edit after the `last`, from which it borrows a verb or a thing that it lacks."""
    before_its_place = searchable(clause.words)[: clause.phrases[0].start]
    may_be_by_the_last_thing = not own[0].names_a_side and _TRACE.search(before_its_place)
    is_elsewhere = own[0].aim != last[-1].aim
    if is_elsewhere and (may_be_by_the_last_thing or _PRONOUN.search(before_its_place)):
        raise UnsureError(f'"{clause.words}" takes something from another place.')

    previous, text = last[-1].words, searchable(own[0].words)
    if not text or _THE_SAME_THING.fullmatch(text):
        return [request._replace(words=previous) for request in own]
    is_a_thing = _NOUN.match(text)
    if not is_a_thing and (COMMAND.search(text) or _HAS_AN_OBJECT.match(text)):
        return own

    verb = VERB.match(searchable(previous))
    may_be_a_part = " with " in searchable(previous) and " with " not in text  # of the last thing
    if not (is_a_thing and verb and clause.joint) or may_be_a_part:
        raise UnsureError(f'"{clause.words}" does not say what to do there.')
    return [request._replace(words=previous[: verb.end()] + request.words) for request in own]


def _extended(requests: list[Request], words: str) -> list[Request]:
    return [each._replace(words=(each.words + words).lstrip(". ")) for each in requests]


def _capital(words: str) -> str:
    return words[:1].upper() + words[1:]
