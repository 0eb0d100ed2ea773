"""A cube as six files, named by their faces."""

import re
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F

from ..filters.spatial import scale
from ..frames.tags import LENS_AND_AIM
from .atomic import Writer
from .picture import Picture
from .reading import read_picture
from .writing import QUALITY, picture_writers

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
EDGE = 64  # samples along each edge, when faces are fitted together
CLEARLY = 0.7  # the share of the misfit that another arrangement must get under


def face_paths(path: Path, names: tuple[str, ...] = WORDS) -> list[Path]:
    """The six files that stand for `path`."""
    return [path.with_stem(f"{path.stem.rstrip('_')}_{name}") for name in names]


def face_writers(
    path: Path, faces: Picture, names: tuple[str, ...], quality: int = QUALITY
) -> dict[Path, Writer]:
    """The files of a batch of six faces, which keep the credit but no 360 tags."""
    metadata = faces.info.metadata.without(LENS_AND_AIM)
    info = replace(faces.info, metadata=metadata, projection=None, heading=None, view=None)
    writers: dict[Path, Writer] = {}
    for index, name in enumerate(face_paths(path, names)):
        holes = None if faces.holes is None else faces.holes[index, None]
        face = replace(faces, colour=faces.colour[index, None], holes=holes, info=info)
        writers |= picture_writers(name, face, quality=quality)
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


def read_faces(path: Path) -> Picture:
    """The cube of which `path` is one face, as a batch of six whose edges meet."""
    paths = find_faces(path)
    faces = [read_picture(face) for face in paths]
    side = max(face.size[0] for face in faces)
    planes = []
    for name, face in zip(paths, faces, strict=True):
        if face.size[0] != face.size[1]:
            raise ValueError(f"{name.name} is not square, as a cube's face is. Export it again.")
        colour = face.light() if faces[0].linear else face.shown()
        holes = torch.zeros_like(colour[:, :1]) if face.holes is None else face.holes
        planes.append(scale(torch.cat([colour, holes], 1), torch.Size((side, side))))
    colour, holes = fit_together(torch.cat(planes)).split(3, 1)
    title = re.sub(r"[-_ ]?[^-_ ]*$", "", paths[0].stem) or path.parent.name
    return replace(faces[0], colour=colour, holes=holes, info=replace(faces[0].info, name=title))


def fit_together(faces: Tensor) -> Tensor:
    """Reorder the sides of a cube (6, C, S, S) and turn its caps, if they then meet clearly better.

    Engines agree on the faces' names, but not on which side each names, or how the caps lie.
    """
    shown = faces[:, :3].clamp(0, 1)
    borders = [shown[..., 0, :], shown[..., -1], shown[..., -1, :].flip(-1), shown[..., 0].flip(-1)]
    edges = torch.stack([F.adaptive_avg_pool1d(edge, EDGE) for edge in borders], 1)  # clockwise
    # misfit[a, i, b, j]: edge i of face a, against edge j of face b. Edge 0 is the top.
    misfit = (edges[:, :, None, None] - edges.flip(-1)).abs().mean((-2, -1)).tolist()

    def total(choice: tuple[tuple[int, ...], int, int]) -> float:
        others, up, down = choice
        ring = (0, *others)
        return sum(
            misfit[side][1][ring[(k + 1) % 4]][3]
            + misfit[side][0][4][(2 - k + up) % 4]
            + misfit[side][2][5][(k + down) % 4]
            for k, side in enumerate(ring)
        )

    named = (1, 2, 3), 0, 0
    others, up, down = best = min(product(permutations((1, 2, 3)), range(4), range(4)), key=total)
    gain = total(named) - total(best)
    if gain < (1 - CLEARLY) * total(named) or gain < 1 / 255:
        return faces
    caps = [faces[4:5].rot90(up, (2, 3)), faces[5:].rot90(down, (2, 3))]
    return torch.cat([faces[[0, *others]], *caps])
