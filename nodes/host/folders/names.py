"""Names for new files."""

import re
from pathlib import PureWindowsPath

MAX_PREFIX_BYTES = 200


def prefix_fault(prefix: str) -> str | None:
    """Judged by Windows' rules for anchors and separators, which are the stricter."""
    path = PureWindowsPath(prefix)
    if path.anchor or ".." in path.parts or not path.name:
        return f"{prefix!r} is not a name inside the output folder. Use one like omnipano/room."
    if forbidden := re.search(r'[\x00-\x1f:?*"<>|]', prefix):
        return (
            f"A file name can't hold {forbidden[0]!r} on Windows. Take it out of the prefix. "
            "For the date, write %year%-%month%-%day%."
        )
    if len(prefix.encode()) > MAX_PREFIX_BYTES:
        return f"The filename prefix is longer than {MAX_PREFIX_BYTES} bytes. Shorten it."
    return None


def with_name(prefix: str, name: str) -> str:
    """Fill in %name% with a file's name, as one plain word that any system accepts."""
    plain = re.sub(r'[\x00-\x1f:?*"<>|/\\%]', "_", name).encode(errors="replace")
    room = max(1, (MAX_PREFIX_BYTES - len(prefix.encode())) // max(1, prefix.count("%name%")))
    return prefix.replace("%name%", plain[:room].decode(errors="ignore").strip(". ") or "panorama")
