"""Nodes that read and write panoramas."""

import json
import re
from itertools import count
from pathlib import Path, PureWindowsPath

import folder_paths
from comfy.cli_args import args
from comfy_api.latest import io, ui
from einops import rearrange
from torch import Tensor

from ..sphere_core.files.images import read_image, write_image
from .folders import EXAMPLE_PREFIX, picture_names, picture_path, stamp
from .sockets import to_image

MAX_PREFIX_BYTES = 200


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
                    tooltip="PNG, JPEG, WebP or TIFF, up to 16384x8192.",
                )
            ],
            outputs=[
                io.Image.Output(display_name="panorama"),
                io.Mask.Output(display_name="mask", tooltip="1 where the picture is transparent."),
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
    def fingerprint_inputs(cls, image: str) -> object:
        return stamp(picture_path(image))

    @classmethod
    def execute(cls, image: str) -> io.NodeOutput:
        panorama, holes = read_image(picture_path(image))
        pixels = to_image(panorama)
        # The canvas shows a file of the input folder by itself, but can't reach a bundled one.
        preview = ui.PreviewImage(pixels) if image.startswith(EXAMPLE_PREFIX) else None
        return io.NodeOutput(pixels, holes[:, 0], ui=preview)


class SavePanorama(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoSave",
            display_name="Save Panorama",
            category="omnipano/files",
            description="Save panoramas as PNG in the output folder, with the workflow inside.",
            inputs=[
                io.Image.Input("panorama", tooltip="Each picture of a batch gets its own file."),
                io.String.Input(
                    "filename_prefix",
                    default="omnipano/panorama",
                    tooltip="A name inside the output folder. A number is added to it.",
                ),
            ],
            hidden=[io.Hidden.prompt, io.Hidden.extra_pnginfo],
            is_output_node=True,
        )

    @classmethod
    def validate_inputs(cls, filename_prefix: str | None) -> bool | str:
        """A prefix that comes from another node is None here, and is checked when it arrives."""
        return filename_prefix is None or _prefix_fault(filename_prefix) or True

    @classmethod
    def execute(cls, panorama: Tensor, filename_prefix: str) -> io.NodeOutput:
        if fault := _prefix_fault(filename_prefix):
            raise ValueError(fault)
        pictures = rearrange(panorama, "b h w c -> b c h w")
        folder, stem, first, subfolder, _ = folder_paths.get_save_image_path(
            filename_prefix, folder_paths.get_output_directory(), *reversed(pictures.shape[-2:])
        )
        notes = {"prompt": cls.hidden.prompt, **(cls.hidden.extra_pnginfo or {})}
        text = {} if args.disable_metadata else {k: json.dumps(v) for k, v in notes.items()}
        paths = (Path(folder, f"{stem}_{number:05}_.png") for number in count(first))
        saved = []
        for picture, path in zip(pictures, (p for p in paths if not p.exists()), strict=False):
            write_image(path, picture, text)
            saved.append(ui.SavedResult(path.name, subfolder, io.FolderType.output))
        return io.NodeOutput(ui=ui.SavedImages(saved))


def _prefix_fault(prefix: str) -> str | None:
    """Judged by Windows' rules for anchors and separators, which are the stricter."""
    path = PureWindowsPath(prefix)
    if path.anchor or ".." in path.parts or not path.name:
        return f"{prefix!r} is not a name inside the output folder. Use one like omnipano/room."
    if forbidden := re.search(r'[\x00-\x1f:?*"<>|]', prefix):
        return (
            f"A file name can't hold {forbidden[0]!r} on Windows. Take it out of the prefix. "
            "For the date, write %year%-%month%-%day%."
        )
    if len(prefix.encode()) > MAX_PREFIX_BYTES:
        return f"The filename prefix is longer than {MAX_PREFIX_BYTES} bytes. Shorten it."
    return None
