"""What becomes of a clip's sound: ambisonics turn with the picture, or are mixed to stereo."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...frames.projections import is_whole
from ...geometry.projection import Aimed
from ...runtime.report import Report
from ...steps.clip import Clip
from ...steps.step import key_frame
from .footage import Recording
from .sound import Block, Sound, mixed
from .spherical import is_taggable

COPIED_CODECS = ("aac", "ac3", "eac3", "alac")  # that players take in an MP4


def sounds_of(clip: Clip[Recording], report: Report) -> list[Sound]:
    """Each track as it is to be heard. One keeps its `stream` only if that can be copied."""
    return [_as_heard(clip, sound, report) for sound in clip.footage.sounds]


def _as_heard(clip: Clip[Recording], sound: Sound, report: Report) -> Sound:
    if sound.codec and sound.codec not in COPIED_CODECS:
        report.note(f"The sound was {sound.codec}, and is now AAC, which players take.")
    if not clip.is_untrimmed or sound.codec not in COPIED_CODECS:
        sound = replace(sound, stream=None)
    layout, frame = sound.ambisonics, key_frame(clip)
    if layout is None:
        return sound
    is_flat = bool(frame.projection) and not is_taggable(frame) and not is_whole(frame.projection)
    is_turned = any(each.moves for each in clip.reprojections)
    can_stay = layout.order == 1 or sound.stream is not None
    if can_stay and not is_flat and not is_turned:
        return sound
    if is_flat:
        report.note("The ambisonic sound was mixed to stereo, as the camera faces.")
    elif layout.order > 1:
        report.doubt(f"The ambisonic sound is of order {layout.order}. Only the first was kept.")
    else:
        report.note("The ambisonic sound turned with the picture.")
    matrix_for = layout.stereo_matrix if is_flat else layout.matrix

    def matrix_at(time: float) -> np.ndarray:
        pose = clip.pose(clip.index_at(time - clip.start))
        return matrix_for(pose.mount(clip.footage.sound_axes))

    def blocks(start: float) -> Iterator[Block]:
        return mixed(sound.blocks(start), matrix_at)

    new_layout = None if is_flat else layout.first_order()
    count = len(matrix_for(Aimed()))
    return replace(sound, channel_count=count, blocks=blocks, ambisonics=new_layout, stream=None)
