"""The node that reads pictures."""

from dataclasses import replace

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.choices import AUTO, HOLDS
from ...sphere_core.files.placement import place
from ...sphere_core.files.reading import Reading, read_picture
from ...sphere_core.files.skybox import find_faces, read_faces
from ...sphere_core.frames.frame import Encoding, Frame
from ...sphere_core.frames.recognition import recognise_layout
from ...sphere_core.runtime.memory import as_float
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.reproject import Reproject
from ...sphere_core.steps.step import run_steps
from ..host.folders.pictures import MASK_EDITOR, picture_names, picture_path
from ..host.frames import image_of, mask_of, painted_mask_of
from ..host.info import Info, info_output
from ..host.losses import remember_loaded
from ..host.progress import reported
from ..host.search import aliases
from ..host.staleness import stamp

# The canvas saves the word "image" for its upload button, after the last widget. In an older
# workflow that word lands on the next one, so `open_as` and `tags_from` accept it. The canvas
# takes it off `holds`.
TAGGED, UNTAGGED, SKYBOX = "image", "untagged image", "skybox (all six faces)"
MASKED = "image, keeping what its alpha hides"
GAIN_MAP = "Ultra HDR, with its gain map"
VR_PHOTO = "VR photo, with both eyes"
SAME_PICTURE = 0.06  # the median difference, which leaves room for a browser's colours


def holds_input() -> io.Input:
    """Of a node that reads a picture."""
    return io.Combo.Input(
        "holds",
        options=list(HOLDS),
        optional=True,
        advanced=True,
        tooltip="Depth and labels stay exact through each node that runs no model. auto tells "
        "them from the file, and says so.",
    )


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
    frame: Frame, node_id: str, raw_floats: bool = False
) -> tuple[Tensor, Tensor, float, Info]:
    """What those outputs give for a frame that the node `node_id` has read."""
    frame = frame if raw_floats else frame.encoded_as(Encoding.HDR)
    remember_loaded(node_id, frame)
    return image_of([frame]), mask_of([frame]), frame.metadata.heading or 0.0, Info.of(frame)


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
                    options=[TAGGED, UNTAGGED, SKYBOX, MASKED, GAIN_MAP, VR_PHOTO],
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
                    tooltip="Give the numbers of an EXR or HDR as stored, in linear light. "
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
                holds_input(),
            ],
            outputs=picture_outputs(),
            hidden=[io.Hidden.unique_id],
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
        cls,
        image: str,
        open_as: str = TAGGED,
        raw_floats: bool = False,
        tags_from: str = "",
        holds: str = AUTO,
    ) -> io.NodeOutput:
        path, report = picture_path(image), Report()
        is_copy = path.name.startswith(MASK_EDITOR)
        reading = Reading(
            holds,
            grey_as_stored=raw_floats,
            keep_hidden=is_copy or open_as == MASKED,
            gain_map=open_as == GAIN_MAP,
            both_eyes=open_as == VR_PHOTO,
        )
        if open_as == SKYBOX:
            sphere = run_steps([Reproject()], read_faces(path, reading, report), report)
            values = picture_values(sphere, cls.hidden.unique_id, raw_floats)
            return io.NodeOutput(*values, ui=reported(report))
        stored = reading.stored(path, report)
        stored = _with_tags_of(stored, tags_from) if is_copy else stored
        if open_as == UNTAGGED:
            stored = stored.with_metadata(placement={})
        identify = recognise_layout if open_as == UNTAGGED else place
        frame = identify(stored, report)
        if not reading.keep_hidden:
            values = picture_values(frame, cls.hidden.unique_id, raw_floats)
            return io.NodeOutput(*values, ui=reported(report))
        # Its alpha is the user's mask, and the picture under that is not missing.
        opaque = identify(replace(stored, missing=None), Report())
        picture, _, heading, info = picture_values(opaque, cls.hidden.unique_id, raw_floats)
        mask = painted_mask_of([frame])
        return io.NodeOutput(picture, mask, heading, info, ui=reported(report))


def _with_tags_of(copy: Frame, name: str) -> Frame:
    """The copy with its original's tags, if `name` is still there and shows the same picture."""
    try:
        original = read_picture(picture_path(name))
    except (OSError, ValueError):
        return copy
    if original.size != copy.size:
        return copy
    difference = (original.display_values() - as_float(copy.pixels))[..., ::4, ::4].abs().median()
    return replace(copy, metadata=original.metadata) if difference < SAME_PICTURE else copy
