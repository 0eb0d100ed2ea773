"""The node that writes panoramas."""

import json
from itertools import count
from pathlib import Path

import folder_paths
from comfy.cli_args import args
from comfy_api.latest import io, ui
from torch import Tensor

from ..sphere_core.files.picture import Picture
from ..sphere_core.files.publishing import Publication
from ..sphere_core.files.skybox import AXES, WORDS
from ..sphere_core.files.writing import QUALITY
from ..sphere_core.geometry import Perspective
from .cameras import Camera, CameraSocket
from .folders.names import prefix_fault
from .screen import BROWSER_FORMATS, thumbnail
from .sockets import from_transparent

FORMATS = {
    "png": (".png", 8),
    "png 16-bit": (".png", 16),
    "jpeg": (".jpg", 8),
    "webp": (".webp", 8),
    "tiff 16-bit": (".tif", 16),
    "exr": (".exr", 32),
    "hdr": (".hdr", 32),
}
SKYBOXES = {"none": (), "front, right, back...": WORDS, "px, nx, py...": AXES}


def _switch(name: str, default: bool, tooltip: str) -> io.Input:
    return io.Boolean.Input(name, default=default, optional=True, tooltip=tooltip)


class SavePanorama(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoSave",
            display_name="Save Panorama",
            category="omnipano/files",
            description="Save panoramas in the output folder, tagged to show as 360°.",
            inputs=[
                io.Image.Input("panorama", tooltip="Each picture of a batch gets its own file."),
                io.String.Input(
                    "filename_prefix",
                    default="omnipano/panorama",
                    tooltip="A name inside the output folder. A number is added to it.",
                ),
                io.Combo.Input(
                    "format",
                    options=list(FORMATS),
                    optional=True,
                    tooltip="Google and Facebook want jpeg. Only exr and hdr keep values above 1.",
                ),
                io.Int.Input(
                    "quality",
                    default=QUALITY,
                    min=1,
                    max=100,
                    optional=True,
                    tooltip="For jpeg and webp. At 100, webp is lossless.",
                ),
                io.Float.Input(
                    "heading",
                    default=0.0,
                    min=0.0,
                    max=360.0,
                    optional=True,
                    tooltip="The compass bearing of the panorama's centre, in degrees.",
                ),
                io.Combo.Input(
                    "skybox",
                    options=list(SKYBOXES),
                    optional=True,
                    tooltip="Also save six cube faces, named this way.",
                ),
                _switch("web_viewer", False, "Also save one HTML file that shows it offline."),
                _switch("tag_360", True, "Turn off for a 2:1 picture that is not equirectangular."),
                _switch("keep_workflow", True, "Turn off to publish without your prompts."),
                _switch("raw_floats", False, "For exr and hdr: match the same switch on Load."),
                CameraSocket.Input("camera", optional=True, tooltip="The view that it opens on."),
                io.Mask.Input(
                    "mask",
                    optional=True,
                    tooltip="1 where it is missing: transparent, or cropped from a jpeg.",
                ),
            ],
            hidden=[io.Hidden.prompt, io.Hidden.extra_pnginfo],
            is_output_node=True,
        )

    @classmethod
    def validate_inputs(cls, filename_prefix: str | None) -> bool | str:
        """A prefix that comes from another node is None here, and is checked when it arrives."""
        return filename_prefix is None or prefix_fault(filename_prefix) or True

    @classmethod
    def execute(
        cls,
        panorama: Tensor,
        filename_prefix: str,
        format: str = "png",
        quality: int = QUALITY,
        heading: float = 0.0,
        skybox: str = "none",
        web_viewer: bool = False,
        tag_360: bool = True,
        keep_workflow: bool = True,
        raw_floats: bool = False,
        camera: Camera | None = None,
        mask: Tensor | None = None,
    ) -> io.NodeOutput:
        if fault := prefix_fault(filename_prefix):
            raise ValueError(fault)
        graphs = {"prompt": cls.hidden.prompt, **(cls.hidden.extra_pnginfo or {})}
        kept = keep_workflow and not args.disable_metadata
        notes = {name: json.dumps(graph) for name, graph in graphs.items() if kept}
        view = None if camera is None else _opening_view(camera)
        publication = Publication(
            quality, tag_360, heading, view, SKYBOXES[skybox], web_viewer, notes
        )
        suffix, bits = FORMATS[format]
        colours, holes = from_transparent(panorama, mask, "The panorama")
        pictures = [
            Picture(
                colour[None],
                None if holes is None else holes[k, None],
                bits,
                raw_floats and bits == 32,
            )
            for k, colour in enumerate(colours)
        ]
        return io.NodeOutput(ui=_save(pictures, publication, filename_prefix, suffix))


def _opening_view(camera: Camera) -> Perspective:
    """Viewers have only the one lens."""
    fov = camera.fov if isinstance(camera, Perspective) else min(camera.fov, 120)
    return Perspective(1, 1, fov, yaw=camera.yaw, pitch=camera.pitch, roll=camera.roll)


def _save(
    pictures: list[Picture], publication: Publication, prefix: str, suffix: str
) -> dict[str, list[ui.SavedResult]]:
    """`files` lists all that was written, and `images` what the canvas can show of it."""
    height, width = pictures[0].colour.shape[-2:]
    root = folder_paths.get_output_directory()
    folder, stem, first, subfolder, _ = folder_paths.get_save_image_path(
        prefix, root, width, height
    )
    sets = (publication.paths(Path(folder, f"{stem}_{n:05}_{suffix}")) for n in count(first))
    free = (paths for paths in sets if not any(path.exists() for path in paths))
    images, files = [], []
    for picture, paths in zip(pictures, free, strict=False):
        publication.write(paths[0], picture)
        saved = [ui.SavedResult(path.name, subfolder, io.FolderType.output) for path in paths]
        images.append(saved[0] if suffix in BROWSER_FORMATS else thumbnail(picture.shown()))
        files += saved
    return {"images": images, "files": files}
