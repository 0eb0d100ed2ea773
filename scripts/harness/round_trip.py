"""The demo's check that a chain of nodes loses nothing. It runs in the pack's environment.

`tag IN OUT` gives the bundled tilted photograph a camera's pose tags. `compare IN OUT` says what a
result has kept of its source, and fails if anything was lost.
"""

import struct
import sys
from pathlib import Path

from omnipano.sphere_core.files.raster import JPEG_XMP
from omnipano.sphere_core.files.reading import read_panorama
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.frames.xmp import make_property

POSE = {"PoseHeadingDegrees": "120", "PosePitchDegrees": "6", "PoseRollDegrees": "-4"}
LEAST_LIGHT = 0.5  # of a sun's, under an edit that may tint it


def tag(source: Path, output: Path) -> None:
    """Add `POSE` to the XMP of a JPEG that the pack wrote."""
    content = source.read_bytes()
    added = "".join(make_property(f"GPano:{name}", text) for name, text in POSE.items()).encode()
    start, end = content.index(JPEG_XMP), content.index(b"</rdf:Description>")
    (length,) = struct.unpack(">H", content[start - 2 : start])
    parts = content[: start - 2], struct.pack(">H", length + len(added)), content[start:end]
    output.write_bytes(b"".join([*parts, added, content[end:]]))


def compare(source: Path, result: Path) -> None:
    """Print what was kept, or exit with what was lost."""
    before, after = read_panorama(source), read_panorama(result)
    old, new = before.metadata, after.metadata
    checks = {
        "name": old.name in new.name,
        "size": after.size == before.size and after.missing is None,
        f"{old.bits} bits": new.bits == old.bits,
    }
    if artist := old.tags.text("Artist"):
        checks[f"credit ({artist})"] = new.tags.text("Artist") == artist
    if old.heading is not None:
        checks[f"heading ({old.heading:g}°)"] = new.heading == old.heading
    if old.camera is not None:
        is_same = new.camera and (new.camera.axes() - old.camera.axes()).abs().max() < 1e-3
        checks["camera's pose"] = bool(is_same)
    if before.encoding.is_light:
        share = _light_above_white(after) / _light_above_white(before)
        checks[f"light above 1 ({share:.0%}, after the edit)"] = share > LEAST_LIGHT
    if lost := [name for name, is_kept in checks.items() if not is_kept]:
        sys.exit(f"{result.name} lost its {', '.join(lost)}.")
    print(f"Kept with no extra wire: {', '.join(checks)}.")


def _light_above_white(frame: Frame) -> float:
    return float((frame.linear_values() - 1).clamp(min=0).sum())


if __name__ == "__main__":
    {"tag": tag, "compare": compare}[sys.argv[1]](*map(Path, sys.argv[2:]))
