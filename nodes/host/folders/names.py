"""Names for new files."""

import re
from datetime import datetime
from pathlib import PureWindowsPath

MAX_PREFIX_BYTES = 200
CLOCK_FIELDS = {
    "year": "yyyy",
    "month": "MM",
    "day": "dd",
    "hour": "hh",
    "minute": "mm",
    "second": "ss",
}


def prefix_fault(prefix: str) -> str | None:
    """Judged by Windows' rules for anchors and separators, which are the stricter."""
    path = PureWindowsPath(prefix)
    if path.anchor or ".." in path.parts or not path.name:
        return f"{prefix!r} is not a name inside the output folder. Use one like omnipano/room."
    if forbidden := re.search(r'[\x00-\x1f:?*"<>|]', prefix):
        return (
            f"A file name can't hold {forbidden[0]!r} on Windows. Take it out of the prefix. "
            "For the date, write %date:yyyy-MM-dd%."
        )
    if len(prefix.encode()) > MAX_PREFIX_BYTES:
        return f"The filename prefix is longer than {MAX_PREFIX_BYTES} bytes. Shorten it."
    return None


def with_names(prefix: str, name: str, folder: str = "", subfolder: str = "") -> str:
    """Fill in %name% and %folder%, with words that any system accepts.

    A picture's `subfolder` follows %folder%, or else comes before the part that holds %name%.
    """
    fields = sum(map(prefix.count, ("%name%", "%folder%")))
    room = (MAX_PREFIX_BYTES - len(prefix.encode())) // max(1, fields)

    def plain(word: str) -> str:
        allowed = re.sub(r'[\x00-\x1f:?*"<>|/\\%]', "_", word).encode(errors="replace")
        return allowed[: max(1, room)].decode(errors="ignore").strip(". ") or "panorama"

    below = [plain(part) for part in subfolder.split("/") if part]
    if "%folder%" not in prefix and "%name%" in prefix:
        start = prefix.rfind("/", 0, prefix.index("%name%")) + 1
        prefix = prefix[:start] + "/".join([*below, prefix[start:]])
    words = {"%name%": plain(name), "%folder%": "/".join([plain(folder), *below])}
    return re.sub("|".join(words), lambda field: words[field[0]], prefix)


def with_date(prefix: str) -> str:
    """Fill in %date:yyyy-MM-dd% and its like, as the canvas does for Save Image.

    ComfyUI's own %year% to %second% are filled in too, so that the folder is known beforehand.
    """
    for field, pattern in CLOCK_FIELDS.items():
        prefix = prefix.replace(f"%{field}%", f"%date:{pattern}%")
    now = datetime.now()
    parts = {"d": now.day, "M": now.month, "h": now.hour, "m": now.minute, "s": now.second}

    def filled(field: re.Match[str]) -> str:
        text = field[0]
        return str(now.year)[-len(text) :] if "y" in text else f"{parts[text[0]]:0{len(text)}}"

    fields = "yyyy|yy|dd?|MM?|hh?|mm?|ss?"
    return re.sub("%date:([^%]*)%", lambda date: re.sub(fields, filled, date[1]), prefix)
