"""A cube as six files, named by their faces."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from ..filters.spatial import scale
from ..frames.frame import Encoding, Frame
from ..frames.packing import Packing
from ..geometry import CubeStrip
from ..runtime.memory import as_float
from ..runtime.report import Report
from ..steps.cube_faces import OWN_ORDER, find_arrangement
from .atomic import Writer
from .placement import with_tagged_eyes
from .reading import Reading
from .writing import WriteOptions, picture_writers

# Each in the order front, right, back, left, up, down. The axes are OpenGL's. Unity names a side
# face as if it were seen from outside.
WORDS = ("front", "right", "back", "left", "up", "down")
AXES = ("pz", "px", "nz", "nx", "py", "ny")
UNITY = ("front", "left", "back", "right", "up", "down")
ENGINES = {"words": WORDS, "axes": AXES, "unity": UNITY}
NAMINGS = (
    ("0_front+z", "2_left+x", "1_back-z", "3_right-x", "4_up+y", "5_down-y"),
    WORDS,
    (*WORDS[:4], "top", "bottom"),
    ("posz", "posx", "negz", "negx", "posy", "negy"),
    ("zpos", "xpos", "zneg", "xneg", "ypos", "yneg"),
    ("positive_z", "positive_x", "negative_z", "negative_x", "positive_y", "negative_y"),
    AXES,
    ("+z", "+x", "-z", "-x", "+y", "-y"),
    ("ft", "rt", "bk", "lf", "up", "dn"),
    ("_f", "_r", "_b", "_l", "_u", "_d"),
)
FACE_NAME = re.compile(r"[-_ ]?[^-_ ]*$")  # the last word of a file's stem


def face_paths(path: Path, names: tuple[str, ...] = WORDS) -> list[Path]:
    """The six files that stand for `path`."""
    return [path.with_stem(f"{path.stem.rstrip('_')}_{name}") for name in names]


def split_faces(cube: Frame) -> list[Frame]:
    """A frame of six faces as six flat frames, which keep the credit but no direction."""
    packing = replace(cube.metadata.packing, faces=False)
    metadata = replace(cube.metadata.without_geometry(), packing=packing)
    flat = replace(cube, projection=None, metadata=metadata)
    return [flat.map_planes(partial(_face, index)) for index in range(6)]


def _face(index: int, strip: Tensor) -> Tensor:
    return strip.chunk(6, -1)[index]


def face_writers(
    path: Path, cube: Frame, names: tuple[str, ...], options: WriteOptions
) -> dict[Path, Writer]:
    """The writers of the files that stand for `path`, for a frame of six faces."""
    writers: dict[Path, Writer] = {}
    for name, face in zip(face_paths(path, names), split_faces(cube), strict=True):
        writers |= picture_writers(name, face, options)
    return writers


def find_faces(path: Path) -> list[Path]:
    """The six files of which `path` is one, whatever the case of their names."""
    siblings = {file.name.lower(): file for file in path.parent.iterdir()}
    stem, lacking = path.stem.lower(), []
    for names in NAMINGS:
        if match := re.fullmatch(
            f"(.*)(?:{'|'.join(map(re.escape, names))})([^a-z]*|[-_ ]\\w+)", stem
        ):
            wanted = [f"{match[1]}{name}{match[2]}{path.suffix.lower()}" for name in names]
            lacking.append([name for name in wanted if name not in siblings])
            if not lacking[-1]:
                return [siblings[name] for name in wanted]
    if lacking:
        fewest = min(lacking, key=len)
        raise FileNotFoundError(
            f"{path.name} is one face of a cube, but {', '.join(fewest)} can't be "
            "found. Put all six in one folder."
        )
    raise ValueError(
        f"{path.name} names no face of a cube. End the six names in {', '.join(WORDS)}, or in "
        f"{', '.join(AXES)}."
    )


def read_faces(path: Path, reading: Reading, report: Report) -> Frame:
    """The cube of which `path` is one face, with its faces arranged so that their edges meet."""
    paths = find_faces(path)
    reports = [Report() for _ in paths]
    faces = [with_tagged_eyes(reading.stored(*pair)) for pair in zip(paths, reports, strict=True)]
    for each, face in zip(paths, faces, strict=True):
        if face.size[0] != face.size[1] or face.is_stereo != faces[0].is_stereo:
            raise ValueError(f"{each.name} is not square, as a cube's face is. Export it again.")
    encoding = _shared_encoding(faces)
    typical = next(index for index, face in enumerate(faces) if face.encoding is encoding)
    for line in reports[typical].lines:
        report.note(line)

    side = max(face.size[0] for face in faces)
    eyes = torch.stack([_planes_of(face, encoding, side) for face in faces], 1)
    on_screen = Frame(eyes[0, :, :3], encoding=encoding).screen_values()
    arrange = find_arrangement(on_screen, [OWN_ORDER], report)
    strips = torch.cat([Packing(faces=True).unpack(arrange(eye)) for eye in eyes])
    pixels, missing = strips.split(3, 1)

    title = FACE_NAME.sub("", paths[0].stem) or path.parent.name
    packing = replace(faces[0].metadata.packing, faces=True)
    metadata = replace(faces[0].metadata.without_geometry(), name=title, packing=packing)
    return Frame(pixels, CubeStrip(side), encoding, None, metadata).with_missing(missing)


def _planes_of(face: Frame, encoding: Encoding, side: int) -> Tensor:
    """A face's colour and missing parts (eyes, 4, side, side), in the cube's encoding."""
    pixels = face.linear_values() if encoding.is_light else as_float(face.display_values())
    return scale(torch.cat([pixels, face.missing_mask()], 1), torch.Size((side, side)))


def _shared_encoding(faces: list[Frame]) -> Encoding:
    """What a cube holds. One face may be a single label, or a grey sky, and so not show that."""
    encodings = [face.encoding for face in faces]
    is_plain = [bool((face.pixels == face.pixels[..., :1, :1]).all()) for face in faces]
    varied = [each for each, plain in zip(encodings, is_plain, strict=True) if not plain]
    telling = varied or encodings
    return max(telling, key=telling.count)
