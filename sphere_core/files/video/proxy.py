"""A small, silent copy of a clip, which any browser plays."""

from dataclasses import replace

from ...geometry import Equirect
from ...runtime.progress import Progress
from ...steps.clip import Clip
from ...steps.step import key_frame
from .colour import UNSPECIFIED, Colour
from .footage import Recording
from .muxing import NewVideo
from .tracks import Encoder, picture_track

WIDEST = 1536
ENCODER = Encoder("h264", 25, "superfast")


def proxy_of(clip: Clip[Recording], progress: Progress) -> NewVideo:
    """The left eye of a sphere, or all of any other picture."""
    frame = key_frame(clip)
    width, height = frame.packed_size
    if isinstance(frame.projection, Equirect):
        width = max(4, min(WIDEST, frame.size[0]) // 4 * 4)
        clip, height = clip.reduced_sphere(width), width // 2
    shrink = max(1, max(width, height) / WIDEST)
    width, height = (max(2, round(side / shrink / 2) * 2) for side in (width, height))
    colour = replace(clip.footage.colour, bits=8)
    if UNSPECIFIED in (colour.primaries, colour.transfer):  # Chromium then ignores the matrix too.
        colour = Colour()
    return NewVideo([picture_track(clip, (width, height), colour, ENCODER, progress)])
