"""Times as users write them."""

import re

TIME = re.compile(r"(?:(\d{1,4}):)?(\d{1,6}(?:\.\d*)?|\.\d+)s?")


def seconds(text: str) -> float:
    """The seconds of a text such as 2.5, or with minutes 1:10."""
    if not (match := TIME.fullmatch(text)):
        raise ValueError(f'The time "{text[:40]}" can\'t be read. Write it like 2.5, or 1:10.')
    return 60 * int(match[1] or 0) + float(match[2])
