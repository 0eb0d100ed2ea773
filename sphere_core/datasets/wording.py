"""How a scene's caption is worded in each task's records, and how a correction spreads."""

import re

PLAIN_CAPTION = "A 360 view"
MAP_TASKS = ("depth", "semantic")  # whose instruction is a caption of the result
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
    """Make in `other` the change that turned `old` into `new`, if it has those words once.

    So a chair that is renamed in "Remove the chair." is renamed in "Add the chair." too.
    """
    before, after, words = (re.findall(r"\w+|\W", text) for text in (old, new, other))
    head = _shared_length(before, after)
    tail = _shared_length(before[head:][::-1], after[head:][::-1])
    is_insertion = head + tail == len(before)
    if is_insertion:  # which is placed by the word after it
        tail = max(0, tail - 1)
    was, becomes = before[head : len(before) - tail], after[head : len(after) - tail]
    starts = [index for index in range(len(words)) if words[index : index + len(was)] == was]
    if not was or len(starts) != 1:
        return other
    return "".join([*words[: starts[0]], *becomes, *words[starts[0] + len(was) :]])


def _shared_length(one: list[str], other: list[str]) -> int:
    """How many items both start with."""
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
