"""The sizes and places of a template's nodes, such that all are readable on one screen."""

import re
import textwrap
from typing import Any, NamedTuple

Fields = dict[str, Any]
Columns = list[list[Fields]]
# In the canvas's pixels.
TITLE, SLOT, TEXT_BOX, GAP, BORDER, GROUP_TITLE = 30, 20, 66, 20, 12, 44
ROW = 28  # of a widget: Nodes 2.0 draws them taller
NOTE_WIDTH, NOTE_LINE, NOTE_LETTERS = 380, 21, 54
SCREEN = 1510, 790  # of a window of 1600x950, which web/templates.mjs fills
# By pattern, a node's width, and the height of what it shows besides its inputs.
SHAPES = {
    "subgraph": (380, 30),
    "OmniPanoControls": (330, 290),
    "OmniPanoPreview": (440, 370),
    "OmniPanoLoad": (360, 330),
    "OmniPanoSave": (400, 400),
    "OmniPanoSaveTour": (720, 600),
    "LoadVideo": (340, 350),
    "PreviewImage": (260, 220),
    "OmniPanoMeasure|SaveWEBM": (340, 240),
    "OmniPanoLoadFolder": (340, 550),
    "OmniPano(Level|Stabilise|Balance|ExpandHDR|SplitViews|Heal|ToneMap)": (320, 100),
    "OmniPano(Stereo|Scene)": (340, 140),
    "SaveGLB": (420, 460),
    "OmniPanoReviewDataset": (480, 520),
    r"OmniPano\w+Trainer": (400, 455),
    r"OmniPanoDataset\w+": (400, 250),
    "OmniPanoOmniSampler": (400, 210),
    "OmniPanoWrapModel|OmniPanoAddPair": (320, 80),
    "OmniPanoRepaint|OmniPanoCamera|OmniPano(Insert|Extract)View|OmniPanoFindView": (320, 70),
    "OmniPanoTileSphere": (300, 70),
    "OmniPanoReproject|OmniPanoOmniLoader|VAELoader": (340, 26),
    "PreviewAny": (300, 100),
    r"\w+Loader\w*|CLIPTextEncode": (340, 0),
    ".*": (300, 0),
}


class Shown(NamedTuple):
    """A group as the user sees it. With no title, it has no frame."""

    title: str
    columns: Columns


def node_size(kind: str, slots: int, widgets: int, text_boxes: int) -> list[int]:
    width, shown = next(shape for kinds, shape in SHAPES.items() if re.fullmatch(kinds, kind))
    return [width, 40 + SLOT * slots + ROW * widgets + TEXT_BOX * text_boxes + shown]


def note_size(markdown: str) -> list[int]:
    """Room for all of a note. Its heading takes three lines, and each gap one."""
    words = re.sub(r"\]\(.*?\)|[*`]", "", markdown)
    lines = sum(len(textwrap.wrap(line, NOTE_LETTERS)) or 1 for line in words.split("\n"))
    return [NOTE_WIDTH, 40 + NOTE_LINE * (lines + 2)]


def lay_out_screen(note: Fields, shown: list[Shown]) -> list[Fields]:
    """Place a note and some groups. Returns the groups' frames."""
    blocks = [Shown("", [[note]]), *shown]
    heights = range(400, 1300, 20)
    best = max(heights, key=lambda height: _scale(_extent(_lay_out(blocks, height))))
    frames = _lay_out(blocks, best)
    return [
        {"id": number, "title": block.title, "bounding": frame, "color": "#3f789e"}
        for number, (block, frame) in enumerate(zip(blocks, frames, strict=True))
        if block.title
    ]


def lay_out_row(columns: Columns, left: int, top: int, header: int = GROUP_TITLE) -> list[int]:
    """Place columns side by side, and return the frame around them."""
    x = left + BORDER
    for column in columns:
        y = top + header + TITLE
        for fields in column:
            fields["pos"] = [x, y]
            y += fields["size"][1] + TITLE + GAP
        x += max(fields["size"][0] for fields in column) + GAP
    return [left, top, x - GAP + BORDER - left, _framed_height(columns, header)]


def _lay_out(blocks: list[Shown], height: int) -> list[list[int]]:
    """Place blocks in reading order, each below the last while they fit in `height`."""
    frames, left, top, right = [], 0, 0, 0
    for title, columns in blocks:
        header = GROUP_TITLE if title else 0
        columns = _stacked(columns, height)
        if top and top + _framed_height(columns, header) > height:
            left, top = right + GAP, 0
        frames.append(lay_out_row(columns, left, top, header))
        top += frames[-1][3] + GAP
        right = max(right, left + frames[-1][2])
    return frames


def _stacked(columns: Columns, height: int) -> Columns:
    """Fewer columns: each is put below the one before it, while they fit in `height`."""
    stacked = [columns[0]]
    for column in columns[1:]:
        if _framed_height([stacked[-1] + column], GROUP_TITLE) <= height:
            stacked[-1] = stacked[-1] + column
        else:
            stacked.append(column)
    return stacked


def _framed_height(columns: Columns, header: int) -> int:
    heights = (sum(fields["size"][1] + TITLE + GAP for fields in column) for column in columns)
    return header + max(heights) - GAP + BORDER


def _extent(frames: list[list[int]]) -> list[int]:
    return [max(frame[axis] + frame[axis + 2] for frame in frames) for axis in (0, 1)]


def _scale(extent: list[int]) -> float:
    """The zoom at which the canvas opens a template of this extent."""
    return min(1, *(room / own for room, own in zip(SCREEN, extent, strict=True)))
