"""The node that reads pictures."""

from pathlib import Path

import torch
from comfy_api.latest import io

from ..sphere_core.conversion import Conversion
from ..sphere_core.files.gpano import number
from ..sphere_core.files.images import read_panorama, read_picture
from ..sphere_core.files.picture import Picture
from ..sphere_core.files.skybox import find_faces, read_faces
from .folders.pictures import EXAMPLE_PREFIX, picture_names, picture_path
from .screen import BROWSER_FORMATS, thumbnail
from .sockets import to_image
from .staleness import stamp

# The canvas saves the word "image" for its upload button, after the last widget. In a workflow
# with no `open_as`, that word lands on it, so the default must keep this name.
TAGGED, UNTAGGED, SKYBOX = "image", "untagged image", "skybox (all six faces)"


class LoadPanorama(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoLoad",
            display_name="Load Panorama",
            category="omnipano/files",
            description="Load a picture from the input folder, or a bundled example.",
            inputs=[
                io.Combo.Input(
                    "image",
                    options=picture_names(),
                    upload=io.UploadType.image,
                    tooltip="PNG, JPEG, WebP, TIFF, EXR or HDR, up to 16384x8192.",
                ),
                io.Combo.Input(
                    "open_as",
                    options=[TAGGED, UNTAGGED, SKYBOX],
                    optional=True,
                    tooltip="An image is levelled and placed on the sphere if its 360 tags ask "
                    "for that. For a skybox, choose any one face: all six become a panorama.",
                ),
                io.Boolean.Input(
                    "raw_floats",
                    default=False,
                    optional=True,
                    tooltip="Give the numbers of an EXR or HDR as stored, as for depth. "
                    "Otherwise those in 0..1 get the sRGB curve. Neither way clips.",
                ),
            ],
            outputs=[
                io.Image.Output(display_name="panorama"),
                io.Mask.Output(
                    display_name="mask", tooltip="1 where the picture is transparent or missing."
                ),
                io.Float.Output(
                    display_name="heading", tooltip="The compass bearing of the centre, for Save."
                ),
            ],
        )

    @classmethod
    def validate_inputs(cls, image: str) -> bool | str:
        try:
            picture_path(image)
        except (OSError, ValueError) as error:
            return str(error)
        return True

    @classmethod
    def fingerprint_inputs(cls, image: str, open_as: str = TAGGED, **_: object) -> object:
        path = picture_path(image)
        return [stamp(file) for file in (find_faces(path) if open_as == SKYBOX else [path])]

    @classmethod
    def execute(cls, image: str, open_as: str = TAGGED, raw_floats: bool = False) -> io.NodeOutput:
        path = picture_path(image)
        picture = {TAGGED: read_panorama, UNTAGGED: read_picture, SKYBOX: _read_skybox}[open_as](
            path
        )
        colour = picture.colour if raw_floats else picture.shown()
        holes = torch.zeros_like(colour[:, :1]) if picture.holes is None else picture.holes
        # The canvas shows most files of the input folder by itself.
        shown = path.suffix.lower() in BROWSER_FORMATS and not image.startswith(EXAMPLE_PREFIX)
        return io.NodeOutput(
            to_image(colour),
            holes[:, 0],
            number(picture.tags, "PoseHeadingDegrees") % 360,
            ui=None if shown else {"images": [thumbnail(colour)]},
        )


def _read_skybox(path: Path) -> Picture:
    faces = read_faces(path)
    return Picture(*Conversion("cube-faces")(faces.colour, faces.holes), faces.bits, faces.linear)
