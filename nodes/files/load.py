"""The node that reads pictures."""

from dataclasses import replace
from pathlib import Path

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.files.info import Info
from ...sphere_core.files.picture import Picture
from ...sphere_core.files.reading import place, read_picture
from ...sphere_core.files.skybox import find_faces, read_faces
from ...sphere_core.runtime.memory import empty_mask
from ...sphere_core.steps.reproject import Conversion
from ..host.folders.pictures import picture_names, picture_path
from ..host.info import info_output, paired
from ..host.search import aliases
from ..host.sockets import to_image
from ..host.staleness import stamp

# The canvas saves the word "image" for its upload button, after the last widget. In an older
# workflow that word lands on the next one, so `open_as` and `tags_from` must both accept it.
TAGGED, UNTAGGED, SKYBOX = "image", "untagged image", "skybox (all six faces)"
MASKED = "image, keeping what its alpha hides"
GAIN_MAP = "Ultra HDR, with its gain map"
MASK_EDITOR = "clipspace-"  # how the names of its copies begin
SAME_PICTURE = 0.06  # the median difference, which leaves room for a browser's colours


def picture_outputs() -> list[io.Output]:
    """Of a node that reads a picture."""
    return [
        io.Image.Output(display_name="panorama"),
        io.Mask.Output(
            display_name="mask", tooltip="1 where the picture is transparent or missing."
        ),
        io.Float.Output(display_name="heading", tooltip="The compass bearing of the centre, or 0."),
        info_output(),
    ]


def picture_values(
    picture: Picture, raw_floats: bool = False
) -> tuple[Tensor, Tensor, float, Info]:
    """What those outputs give."""
    colour, info = picture.colour if raw_floats else picture.shown(), picture.info
    holes = empty_mask(colour) if picture.holes is None else picture.holes
    return paired(to_image(colour), info), holes[:, 0], info.heading or 0.0, info


class LoadPanorama(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoLoad",
            display_name="Load Panorama",
            search_aliases=aliases(
                "360, equirectangular, HDRI, EXR, skybox, cubemap, open, import"
            ),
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
                    options=[TAGGED, UNTAGGED, SKYBOX, MASKED, GAIN_MAP],
                    optional=True,
                    advanced=True,
                    tooltip="An image is levelled and placed on the sphere if its 360 tags ask "
                    "for that. For a skybox, choose any one face: all six become a panorama.",
                ),
                io.Boolean.Input(
                    "raw_floats",
                    default=False,
                    optional=True,
                    advanced=True,
                    tooltip="Give the numbers of an EXR or HDR as stored, as for depth. "
                    "Otherwise those in 0..1 get the sRGB curve. Neither way clips.",
                ),
                io.String.Input(
                    "tags_from",
                    default="",
                    optional=True,
                    advanced=True,
                    tooltip="The original of a copy that the Mask Editor made, which has no tags. "
                    "The canvas fills this in.",
                ),
            ],
            outputs=picture_outputs(),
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
    def execute(
        cls, image: str, open_as: str = TAGGED, raw_floats: bool = False, tags_from: str = ""
    ) -> io.NodeOutput:
        path = picture_path(image)
        if open_as == SKYBOX:
            picture = _read_skybox(path)
        else:
            is_copy = path.name.startswith(MASK_EDITOR)
            keep_hidden = is_copy or open_as == MASKED
            picture = read_picture(
                path,
                grey_as_stored=raw_floats,
                keep_hidden=keep_hidden,
                gain_map=open_as == GAIN_MAP,
            )
            picture = _with_tags_of(picture, tags_from) if is_copy else picture
            picture = picture if open_as == UNTAGGED else place(picture)
        return io.NodeOutput(*picture_values(picture, raw_floats))


def _read_skybox(path: Path) -> Picture:
    faces, unfold = read_faces(path), Conversion("cube-faces")
    colour, holes = unfold(faces.colour, faces.holes)
    return replace(
        faces, colour=colour, holes=holes, info=faces.info.converted(unfold, *faces.size)
    )


def _with_tags_of(copy: Picture, name: str) -> Picture:
    """The copy with its original's tags, if `name` is still there and shows the same picture."""
    try:
        original = read_picture(picture_path(name))
    except (OSError, ValueError):
        return copy
    if original.size != copy.size:
        return copy
    difference = (original.shown() - copy.colour)[..., ::4, ::4].abs().median()
    return (
        replace(copy, info=original.info, tags=original.tags) if difference < SAME_PICTURE else copy
    )
