"""Put everyday English into the few sentences that a starter was taught."""

import re
from collections.abc import Collection

from ..sphere_core.views.place_phrases import YAWS
from .prompts import SMALL_ABILITIES, require_known_words, without_images, words_of

ROOM = "A 360 view of a room"
COLOUR = "red|orange|yellow|green|blue|purple|pink|brown|white|gr[ae]y|black"
PIECE = "sofa|bed|table|wardrobe|cabinet"
FLOOR = "wooden|tiled|carpeted"
SYNONYMS = {  # applied in this order, to lower-case words with no punctuation
    r"(?:living|sitting|dining) room|bedroom|lounge|interior": "room",
    r"couch|settee": "sofa",
    r"(?:coffee|dining) table|desk": "table",
    r"closet": "wardrobe",
    r"cupboard|dresser|chest of drawers|sideboard": "cabinet",
    r"(?:hard)?wood|parquet": "wooden",
    r"tiles?": "tiled",
    r"carpet": "carpeted",
    r"floors|flooring": "floor",
    r"wall": "walls",
    r"violet": "purple",
    r"navy(?: blue)?": "blue",
    rf"(?:light|dark|bright|pale|deep) ({COLOUR})": r"\1",
    r"(?:in front|ahead)(?: of me)?|(?:at|in|to) (?:the|my) front": "on my front",
    r"behind(?: me)?(?! (?:the|an?)\b)|(?:at|in|to) (?:the|my) (?:back|rear)": "on my back",
    r"(?:on|to|at|from) (?:the|my) (left|right)(?: hand)?(?: side| walls| of me)*": r"on my \1",
    rf"the (left|right) ((?:(?:{COLOUR}) )?(?:{PIECE}))": r"the \2 on my \1",
    r"take (?:away|out)|get rid of|erase|delete": "remove",
    r"(?:turn|switch) (?:the lights? )?(up|down)": r"lights \1",
}
# Words that ask for nothing by themselves.
FILLER = (
    r"please|thanks|can|could|would|you|i|d|s|want|like|me|my|for|it|its|is|this|that|the|an?|to|of"
    r"|in|into|from|with|and|has|there|make|turn|change|give|show|draw|create|generate|use|using"
    r"|360|degrees?|view|panorama|image|picture|photo|scene|room|whole|simple|nice"
)
LIGHT_FILLER = (
    r"lights?|lighting|lit|tones?|colou?rs?|temperature|look|feel|more|much|bit|little|slightly"
    r"|very|lot|set|add|increase|raise|so|here|glow"
)
TONES = {
    "warm": r"warm(?:er|th)?(?: up)?|warmlight|cos[iy](?:er)?|coz[iy](?:er)?|golden",
    "cold": r"co(?:ld|ol)(?:er)?(?: down)?|coldlight|chilly",
    "dim": r"dim(?:mer)?(?: down)?|dimlight|dark(?:er|en)?(?: down)?|darkness|lights down",
    "bright": r"bright(?:er|en)?(?: up)?|brightlight|brightness|light(?:er|en)(?: up)?|lights up",
}
OPPOSITES = {"warm": "cold", "cold": "warm", "dim": "bright", "bright": "dim"}
LESS = r"less|too|lower|reduce|decrease"
STATEMENT = r"^(?!.*\b(?:too|make|turn|change)\b).*\b(?:is|s|its)\b"
MAP = r"depth|semantic|segmentation|labels?|map|layout|following|based|on"
FILLS = {
    "Inpaint": r"inpaint|(?:fill|fix|patch|repair)(?: in)? (?:the|this) (?:hole|gap|mask"
    r"|(?:missing|masked|black|blank|empty) (?:part|area))",
    "outpaint": r"outpaint|extend|expand|complete|continue|fill(?: in)? the rest",
}
DECORATE = r"decorate|furnish|(?:add|put) (?:some )?furniture|fill \w+ room with furniture"
SIDE = rf" on my (?P<side>{'|'.join(YAWS)})(?! of (?:the|an?|my) (?!room))"  # not of another piece
OBJECT = rf"(?:(?P<colour>{COLOUR}) )?(?P<piece>{PIECE})(?:{SIDE})?"
EDIT_ORDER = r"\s*(?:remove the|add the|make the light)\b"
RECOLOUR = rf"\b(?:make|turn|change|paint) (?:the|my|this) (?:\w+ ){{1,5}}(?:{COLOUR})\b(?! walls)"


class _Unread:
    """The words of a prompt that no rule has taken yet."""

    def __init__(self, text: str) -> None:
        self.text = text

    def take(self, pattern: str) -> list[re.Match[str]]:
        """Take out each run of whole words that matches."""
        whole = re.compile(rf"\b(?:{pattern})\b")
        matches = [*whole.finditer(self.text)]
        self.text = whole.sub("_", self.text)
        return matches

    def words(self) -> set[str]:
        """Those that would ask for something."""
        return {word for word in self.text.split() if not re.fullmatch(f"_|{FILLER}", word)}


def reworded(prompt: str, known: Collection[str] | None, has_image: bool) -> str:
    """A prompt in a small model's `known` words. One that has no others stays as it is.

    Every word must be accounted for, so no part of a request is dropped unnoticed.
    """
    lacks_its_image = not has_image and re.match(EDIT_ORDER, prompt, re.IGNORECASE)
    if not known or (words_of(prompt) <= {*known} and not lacks_its_image):
        return prompt
    text, leftovers = _in_usual_words(prompt), []
    edits = _light, _object_edit, _decoration, _filling
    for read in (*edits, _map) if has_image else (_caption, *edits):
        unread = _Unread(text)
        sentence = read(unread)
        is_understood = sentence and not unread.words() and words_of(sentence) <= {*known}
        if is_understood and read in edits and not has_image:
            raise ValueError(
                "This prompt asks for an edit, but no panorama is given. Give one, as in the "
                "template Omni2 edits a panorama, or describe a room to draw."
            )
        if is_understood:
            return sentence
        leftovers.append(unread.words())
    not_understood = min(leftovers, key=len) & words_of(prompt)
    require_known_words(" ".join(not_understood), known)
    raise ValueError(f"This small model can't follow that prompt. {SMALL_ABILITIES}")


def rewording_notes(prompt: str, read_as: str) -> list[str]:
    """Say how a prompt was read, if not as it was written."""
    return [] if read_as == prompt else [f'Read as "{read_as}"']


def asks_to_recolour(prompt: str) -> bool:
    """Whether it would give a part of a picture another colour, which is none of the nine tasks."""
    text = _in_usual_words(prompt)
    return bool(re.search(RECOLOUR, text)) and not re.search(r"\b(?:map|with)\b", text)


def asks_for_several_edits(prompt: str) -> bool:
    """Whether it would remove or add more than one piece, set two tones, or do one of each."""
    unread = _Unread(_in_usual_words(prompt))
    pieces = unread.take(PIECE) if unread.take("remove|add") else []
    tones = [tone for tone, words in TONES.items() if unread.take(words)]
    return len(pieces) + len(tones) > 1


def _in_usual_words(prompt: str) -> str:
    text = " ".join(re.findall(r"[^\W_]+", without_images(prompt).lower()))
    for pattern, usual in SYNONYMS.items():
        text = re.sub(rf"\b(?:{pattern})\b", usual, text)
    return text


def _light(unread: _Unread) -> str:
    """One tone. "Less bright" and "too bright" ask for its opposite.

    A statement such as "It's so dark" may be a wish or a complaint, and is not read.
    """
    if re.search(STATEMENT, unread.text):
        return ""
    unread.text = re.sub(r"\b(warm|cool|brighten|lighten) (.+) (?:up|down)$", r"\1 \2", unread.text)
    unread.text = re.sub(r"\blights (up|down) the brightness", r"lights \1", unread.text)
    unread.text = re.sub(r"\b(more|less) light$", r"\1 bright", unread.text)
    tones = set()
    for tone, words in TONES.items():
        for match in unread.take(rf"(?P<less>(?:{LESS}) (?:the |so )?)?(?:{words})"):
            tones.add(OPPOSITES[tone] if match["less"] else tone)
    unread.take(LIGHT_FILLER)
    return f"Make the light {tones.pop()}." if len(tones) == 1 else ""


def _object_edit(unread: _Unread) -> str:
    """One piece. A new one stands in front, unless a side is named."""
    removals, additions = unread.take("remove"), unread.take("add|put|place|insert|want(?= an? )")
    pieces = unread.take(OBJECT)
    if len(removals + additions) != 1 or len(pieces) != 1:
        return ""
    if removals:
        return f"Remove the {pieces[0][0]}."
    return f"Add the {pieces[0][0]}{'' if pieces[0]['side'] else ' on my front'}."


def _decoration(unread: _Unread) -> str:
    if not unread.take(DECORATE):
        return ""
    unread.take("empty|well|nicely")
    return "Well decorate this room."


def _filling(unread: _Unread) -> str:
    tasks = [task for task, words in FILLS.items() if unread.take(words)]
    if len(tasks) != 1:
        return ""
    unread.take("full|around|all")
    task, caption = tasks[0], _caption(unread)
    return task if (task, caption) == ("outpaint", ROOM) else f"{task}: {caption}"


def _map(unread: _Unread) -> str:
    """A depth or semantic map comes with a caption, which a change of colour only looks like."""
    if asks_to_recolour(unread.text):
        return ""
    names_a_scene = re.search(r"\b(?:map|room)\b", unread.text)
    caption = _caption(unread)
    unread.take(MAP)
    return caption if names_a_scene else ""


def _caption(unread: _Unread) -> str:
    """The walls, the floor and the pieces, in that order."""
    pieces = [match[0] for match in unread.take(OBJECT)]
    floors = unread.take(rf"({FLOOR}) floor|(tiled|carpeted)")
    walls = unread.take(rf"({COLOUR}) walls") or unread.take(rf"({COLOUR}) room")
    walls = walls or unread.take(rf"walls (?:are |in |painted )?({COLOUR})")
    unread.take("co[sz]y")
    parts = [
        *(f"{match[1]} walls" for match in walls),
        *(f"a {match[1] or match[2]} floor" for match in floors),
        *(f"{'an' if piece.startswith('orange') else 'a'} {piece}" for piece in pieces),
    ]
    if not parts:
        return ROOM
    *first, last = parts
    return f"{ROOM} with {', '.join(first)}{' and ' if first else ''}{last}"
