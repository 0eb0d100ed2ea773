"""The node that writes panoramas."""

import json
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import folder_paths
from comfy.cli_args import args
from comfy_api.latest import io, ui
from torch import Tensor

from ...sphere_core.files.atomic import write_files
from ...sphere_core.files.info import Info, View
from ...sphere_core.files.picture import Picture
from ...sphere_core.files.publishing import NO_PLACE, TAG_CHOICES, Publication
from ...sphere_core.files.skybox import AXES, UNITY, WORDS
from ...sphere_core.files.writing import QUALITY
from ...sphere_core.geometry import Perspective
from ..geometry.cameras import Camera, CameraSocket
from ..host.folders.names import prefix_fault, with_name
from ..host.info import info_input, info_of
from ..host.screen import BROWSER_FORMATS, thumbnail
from ..host.sockets import read_masked

AUTO, BY_DEPTH = "auto", {8: "png", 16: "png 16-bit", 32: "exr"}
FORMATS = {
    "png": (".png", 8),
    "png 16-bit": (".png", 16),
    "jpeg": (".jpg", 8),
    "webp": (".webp", 8),
    "tiff 16-bit": (".tif", 16),
    "exr": (".exr", 32),
    "hdr": (".hdr", 32),
}
SKYBOXES = {"none": (), "front, right, back...": WORDS, "px, nx, py...": AXES, "Unity": UNITY}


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
                    tooltip="A name inside the output folder, to which a number is added. "
                    "%name% is the loaded file's.",
                ),
                io.Combo.Input(
                    "format",
                    options=[*FORMATS, AUTO],
                    default=AUTO,
                    optional=True,
                    tooltip="auto keeps the loaded file's depth, as png or exr. Google and "
                    "Facebook want jpeg. Only exr and hdr keep values above 1.",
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
                    tooltip="The compass bearing of the panorama's centre, in degrees. "
                    "0 takes the loaded file's, if it has one; for due north, write 360.",
                ),
                io.Combo.Input(
                    "skybox",
                    options=list(SKYBOXES),
                    optional=True,
                    tooltip="Also save six cube faces, named this way.",
                ),
                _switch("web_viewer", False, "Also save one HTML file that shows it offline."),
                _switch("tag_360", True, "Turn off for a 2:1 picture that is not equirectangular."),
                _switch("keep_workflow", True, "Keep the graph inside a png or webp."),
                _switch("raw_floats", False, "For exr and hdr: match the same switch on Load."),
                CameraSocket.Input("camera", optional=True, tooltip="The view that it opens on."),
                io.Mask.Input(
                    "mask",
                    optional=True,
                    tooltip="1 where it is missing: transparent, or cropped from a jpeg.",
                ),
                info_input(),
                io.Combo.Input(
                    "camera_tags",
                    options=list(TAG_CHOICES),
                    optional=True,
                    tooltip="Which of the loaded file's credit, date, camera and place to publish.",
                ),
                _switch("workflow_file", False, "Also save the graph beside it, as JSON."),
            ],
            hidden=[io.Hidden.prompt, io.Hidden.extra_pnginfo, io.Hidden.unique_id],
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
        format: str = "png",  # for a prompt that names none
        quality: int = QUALITY,
        heading: float = 0.0,
        skybox: str = "none",
        web_viewer: bool = False,
        tag_360: bool = True,
        keep_workflow: bool = True,
        raw_floats: bool = False,
        camera: Camera | None = None,
        mask: Tensor | None = None,
        info: Info | None = None,
        camera_tags: str = NO_PLACE,
        workflow_file: bool = False,
    ) -> io.NodeOutput:
        if fault := prefix_fault(filename_prefix):
            raise ValueError(fault)
        info = info_of(panorama, info)
        graphs = {"prompt": cls.hidden.prompt, **(cls.hidden.extra_pnginfo or {})}
        notes = {name: json.dumps(graph) for name, graph in graphs.items()}
        own_inputs = cls.hidden.prompt.get(cls.hidden.unique_id, {}).get("inputs", {})
        publication = Publication(
            quality=quality,
            tag_360=tag_360,
            heading=heading if heading or isinstance(own_inputs.get("heading"), list) else None,
            view=None if camera is None else _opening_view(camera),
            face_names=SKYBOXES[skybox],
            page=web_viewer,
            notes=notes if keep_workflow and not args.disable_metadata else {},
            workflow_file=(notes.get("workflow") or notes["prompt"]) if workflow_file else "",
            camera_tags=camera_tags,
        )
        suffix, bits = FORMATS[BY_DEPTH[info.bits] if format == AUTO else format]
        linear = bits == 32 and (raw_floats or info.is_data)
        colours, holes = read_masked(panorama, mask, "The panorama", sphere=False)
        pictures = [
            Picture(colour[None], None if holes is None else holes[k, None], bits, linear, info)
            for k, colour in enumerate(colours)
        ]
        paths = _numbered_paths(with_name(filename_prefix, info.name), suffix, *pictures[0].size)
        return io.NodeOutput(ui=_save(pictures, publication, paths))


def _opening_view(camera: Camera) -> View:
    """Viewers have only the one lens."""
    fov = camera.fov if isinstance(camera, Perspective) else min(getattr(camera, "fov", 360), 120)
    return View(camera.yaw, camera.pitch, camera.roll, fov)


def _numbered_paths(
    prefix: str, suffix: str, width: int, height: int
) -> Iterator[tuple[Path, str]]:
    """Each path that Save Image would try in turn, and its subfolder."""
    root = folder_paths.get_output_directory()
    folder, stem, first, subfolder, _ = folder_paths.get_save_image_path(
        prefix, root, width, height
    )
    return ((Path(folder, f"{stem}_{n:05}_{suffix}"), subfolder) for n in count(first))


def _save(
    pictures: list[Picture], publication: Publication, paths: Iterator[tuple[Path, str]]
) -> dict[str, list[ui.SavedResult] | list[str]]:
    """`files` lists all that was written, `images` what the canvas can show, and `note` remarks."""
    images, files, remarks = [], [], []
    for given in pictures:
        picture, own_remarks = publication.prepare(given)
        for path, subfolder in paths:
            writers = publication.writers(path, picture)
            if not any(map(Path.exists, writers)):
                write_files(writers)
                saved = [ui.SavedResult(p.name, subfolder, io.FolderType.output) for p in writers]
                browsable = path.suffix in BROWSER_FORMATS
                images.append(saved[0] if browsable else thumbnail(picture.flattened().shown()))
                files += saved
                break
        remarks += own_remarks
    return {"images": images, "files": files, "note": ["\n".join(dict.fromkeys(remarks))]}
