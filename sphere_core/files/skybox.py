"""A cube as six files, named by their faces."""

import re
from dataclasses import replace
from pathlib import Path

import torch

from .images import read_picture
from .picture import Picture

# Each in the order front, right, back, left, up, down. The axes are OpenGL's.
WORDS = ("front", "right", "back", "left", "up", "down")
AXES = ("pz", "px", "nz", "nx", "py", "ny")
NAMINGS = (
    WORDS,
    (*WORDS[:4], "top", "bottom"),
    AXES,
    ("posz", "posx", "negz", "negx", "posy", "negy"),
)


def face_paths(path: Path, names: tuple[str, ...] = WORDS) -> list[Path]:
    """The six files that stand for `path`."""
    return [path.with_stem(f"{path.stem.rstrip('_')}_{name}") for name in names]


def find_faces(path: Path) -> list[Path]:
    """The six files of which `path` is one, whatever the case of their names."""
    siblings = {file.name.lower(): file for file in path.parent.iterdir()}
    stem, lacking = path.stem.lower(), []
    for names in NAMINGS:
        if match := re.fullmatch(f"(.*)(?:{'|'.join(names)})([^a-z]*)", stem):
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


def read_faces(path: Path) -> Picture:
    """The cube of which `path` is one face, as a batch of six."""
    paths = find_faces(path)
    faces = [read_picture(face) for face in paths]
    side = faces[0].colour.shape[-1]
    for name, face in zip(paths, faces, strict=True):
        if face.colour.shape[-2:] != (side, side):
            raise ValueError(f"{name.name} is not {side}x{side}. Make all six faces that square.")
    holes = [
        face.colour.new_zeros(1, 1, side, side) if face.holes is None else face.holes
        for face in faces
    ]
    return replace(faces[0], colour=torch.cat([f.colour for f in faces]), holes=torch.cat(holes))
