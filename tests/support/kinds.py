"""Every kind of picture, in files that are written and read without the code under test."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
import OpenEXR
import OpenImageIO as oiio
import torch

from .files import crop_tags, exiftool, v360, write_tags
from .graphs import pixels
from .paths import EXAMPLES
from .sphere import cap, erp_rays, turned

WIDTH = 384
HEADING, CREDIT, CITY = 120, "Ana Example", "Brest"
POSE = {"PosePitchDegrees": 10, "PoseRollDegrees": -4}
NEAR, FAR = (0.2, 0.3), (6.0, 9.0)  # the depths of a thing and of the room, with none between
CLASSES = [(120, 120, 120), (80, 50, 50), (6, 230, 230), (204, 5, 255), (11, 102, 255)]
PACKET = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""
 xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/"
 xmlns:GPano="http://ns.google.com/photos/1.0/panorama/" {}/></rdf:RDF></x:xmpmeta>"""


class Stored(NamedTuple):
    """A file's colour (C, H, W), its alpha (H, W), the bits of a sample, and its tags."""

    colour: np.ndarray
    alpha: np.ndarray
    bits: int
    tags: dict


@dataclass(frozen=True)
class Kind:
    """The `pictures` (1, C, H, W) of its files by name, and how they are stored."""

    pictures: dict
    bits: int = 8
    gpano: dict = field(default_factory=dict)
    holds: str = "colour"

    def write(self, folder):
        """The paths of its files in a new folder."""
        folder.mkdir(parents=True)
        return [store(folder / n, p, self.bits, self.gpano) for n, p in self.pictures.items()]


def store(path, picture, bits, gpano):
    """Write a picture with a credit, a city and a heading."""
    tags = {
        f"GPano:{name}": value for name, value in {"PoseHeadingDegrees": HEADING, **gpano}.items()
    }
    tags |= {"photoshop:Credit": CREDIT, "photoshop:City": CITY}
    packet = PACKET.format(" ".join(f'{name}="{value}"' for name, value in tags.items()))
    samples = picture[0].permute(1, 2, 0).float().contiguous().numpy()
    if path.suffix == ".exr":
        OpenEXR.File({"xmp": packet}, {"RGB": samples}).write(str(path))
        return path
    spec = oiio.ImageSpec(
        *samples.shape[1::-1], samples.shape[2], {8: "uint8", 16: "uint16", 32: "float"}[bits]
    )
    spec.attribute("oiio:UnassociatedAlpha", 1)
    file = oiio.ImageOutput.create(str(path))
    assert file.open(str(path), spec) and file.write_image(samples) and file.close()
    sidecar = path.with_name("tags.xmp")
    sidecar.write_text(packet)
    write_tags(path, f"-xmp<={sidecar.absolute()}")
    sidecar.unlink()
    return path


def read(path):
    """What OpenImageIO and ExifTool find in a file."""
    config = oiio.ImageSpec()
    config.attribute("oiio:UnassociatedAlpha", 1)
    file = oiio.ImageInput.open(str(path), config)
    bits, planes = 8 * file.spec().format.size(), np.moveaxis(file.read_image("float"), -1, 0)
    file.close()
    has_alpha = len(planes) in (2, 4)
    colour = np.broadcast_to(planes[: len(planes) - has_alpha], (3, *planes.shape[1:]))
    alpha = planes[-1] if has_alpha else np.ones_like(planes[0])
    tagged = Path(path)
    if tagged.suffix == ".exr":
        tagged = tagged.with_suffix(".xmp")
        tagged.write_text(OpenEXR.File(str(path)).header()["xmp"], encoding="utf-8")
    return Stored(colour, alpha, bits, exiftool(tagged))


def make_kinds():
    """Each kind by its name. The photographs lean by 6°, so that Level has work to do."""
    room, size = pixels(EXAMPLES / "hotel_room.jpg"), f"w={WIDTH}:h={WIDTH // 2}"
    photo, other = (
        v360(room, f"e:e:pitch={pitch}:yaw={yaw}:interp=lanczos:{size}")
        for pitch, yaw in ((6, 0), (-5, 140))
    )
    rays = turned(erp_rays(WIDTH), pitch=6)
    height, thing = rays[..., 1].float()[None, None], cap(WIDTH, 20, -70, 14)
    light = (photo**2.2).masked_fill(cap(WIDTH, 40, 35, 1.2), 3000)
    depth = torch.where(thing, 0.25 + 0.05 * height, 7.5 + 1.5 * height)
    classes = (2 * height + 2).long().clamp(max=3).masked_fill(thing, 4)[:, 0]
    labels = torch.tensor(CLASSES)[classes].permute(0, 3, 1, 2) / 255
    fine = torch.rand(photo.shape, generator=torch.Generator().manual_seed(0)) / 255
    faces = v360(room, "e:c6x1:out_forder=frblud:w=576:h=96:interp=lanczos").chunk(6, -1)
    names = (f"sky_{face}.png" for face in ("front", "right", "back", "left", "up", "down"))
    band = photo[..., 40:, :]
    return {
        "8-bit": Kind({"a.png": photo}),
        "16-bit": Kind({"a.png": photo * (254 / 255) + fine}, 16),
        "HDR with a sun": Kind({"a.exr": light}, 32, holds="light"),
        "depth": Kind({"a.tif": depth}, 32, holds="depth"),
        "labels": Kind({"a.png": labels}, holds="labels"),
        "partial": Kind({"a.png": band}, gpano=crop_tags(WIDTH, 0, 40, WIDTH, band.shape[-2])),
        "transparent": Kind({"a.png": torch.cat([photo, ~cap(WIDTH, -60, 10, 20)], 1)}),
        "pose-tagged": Kind({"a.png": photo}, gpano=POSE),
        "stereo": Kind({"a.png": torch.cat([photo, photo.roll(1, -1)], -2)}),
        "cube faces": Kind(dict(zip(names, faces, strict=True))),
        "batch": Kind({"a.png": photo, "b.png": other}),
    }


def assert_exact(holds, result):
    """No label is mixed, and no depth lies between a thing and the room behind it."""
    if holds == "labels":
        colours = np.unique((255 * result.colour).reshape(3, -1).T.round(3), axis=0)
        assert {tuple(colour) for colour in colours} <= {*CLASSES}
    if holds == "depth":
        values = result.colour.ravel()
        within = [(low - 1e-4 <= values) & (values <= high + 1e-4) for low, high in (NEAR, FAR)]
        assert (within[0] | within[1]).all()
