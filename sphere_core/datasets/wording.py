"""How a scene's caption is worded in each task's records, and how a correction spreads."""

import re
from difflib import SequenceMatcher

PLAIN_CAPTION = "A 360 view"
# By task: the words around a caption, and the words where there is none.
FORMS = {
    "text": ("{}", ""),
    "inpaint": ("Inpaint: {}", "Inpaint"),
    "outpaint": ("outpaint: {}", "outpaint"),
    "depth": ("{}", PLAIN_CAPTION),
    "semantic": ("{}", PLAIN_CAPTION),
}


def worded(task: str, caption: str) -> str:
    """The instruction of a task's record, for a `caption` that may be empty."""
    form, bare = FORMS[task]
    return form.format(caption) if caption else bare


def caption_in(task: str, instruction: str) -> str:
    """The caption that `worded` put into an instruction."""
    form, bare = FORMS[task]
    return "" if instruction == bare else instruction.removeprefix(form.format(""))


def holds_caption(task: str, instruction: str) -> bool:
    """Whether an instruction is one that `worded` makes."""
    return task in FORMS and worded(task, caption_in(task, instruction)) == instruction


def correct_alike(old: str, new: str, other: str) -> str:
    """Make in `other` the changes that turned `old` into `new`, wherever it has those words once.

    So a chair that is renamed in "Remove the chair." is renamed in "Add the chair." too.
    """
    before, after = (re.findall(r"\w+|\W", text) for text in (old, new))
    changes = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for kind, start, end, new_start, new_end in changes:
        is_insertion = kind == "insert"
        if kind == "equal" or (is_insertion and start == 0):
            continue
        anchor = "".join(before[end : end + 2] or before[-2:]) if is_insertion else ""
        was = "".join(before[start:end]) + anchor
        becomes = "".join(after[new_start:new_end])
        becomes = anchor + becomes if end == len(before) else becomes + anchor
        whole_words = rf"(?:(?<!\w)|(?=\W)){re.escape(was)}(?:(?!\w)|(?<=\W))"
        parts = re.split(whole_words, other)
        if len(parts) == len(re.split(whole_words, old)) == 2:
            other = becomes.join(parts)
    return other
