"""The node that writes panoramas."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from comfy.cli_args import args
from comfy_api.latest import io, ui
from torch import Tensor

from ...sphere_core.choices import AUTO, CODECS, WORST_CRF
from ...sphere_core.files.page import SCREEN_WIDTH
from ...sphere_core.files.publishing import NO_LOCATION, TAG_CHOICES, Publication
from ...sphere_core.files.skybox import split_faces
from ...sphere_core.files.video.writing import VideoPublication
from ...sphere_core.files.writing import QUALITY, WriteOptions
from ...sphere_core.folders.results import ResultWriter
from ...sphere_core.frames.frame import Encoding, Frame
from ...sphere_core.frames.metadata import Metadata, OpeningView
from ...sphere_core.geometry import Equirect, Perspective
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.step import key_frame
from ..geometry.cameras import Camera, CameraSocket
from ..host.folders.names import prefix_fault, with_date, with_names
from ..host.frames import frames_of, is_missing_mask
from ..host.info import Info, info_input
from ..host.losses import describe_losses
from ..host.progress import noted, progress, reported
from ..host.prompts import is_link
from ..host.screen import BROWSER_FORMATS, viewer_camera, viewer_pictures
from ..host.search import aliases
from ..host.steps import fit_each
from ..host.videos import Video, clip_of, either_input
from .destinations import BY_DEPTH, FORMATS, HALF, SKYBOXES, NewFiles, prefix_of
from .folder_run import running_attempt
from .save_video import save_video


def _switch(name: str, default: bool, tooltip: str) -> io.Input:
    return io.Boolean.Input(
        name, default=default, optional=True, tooltip=tooltip, advanced=name != "web_viewer"
    )


class SavePanorama(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoSave",
            display_name="Save Panorama",
            search_aliases=aliases(
                "360, HDRI, EXR, skybox, cubemap, export, publish, GPano, web viewer, web page, "
                "video, mp4, spherical metadata, VR180"
            ),
            category="omnipano/files",
            description="Save panoramas in the output folder, tagged to show as 360°.",
            inputs=[
                either_input("panorama", "Each picture of a batch gets a file. A VIDEO is an MP4."),
                io.String.Input(
                    "filename_prefix",
                    default="omnipano/panorama",
                    tooltip="A name inside the output folder, to which a number is added. "
                    "%name% is the loaded file's, and %folder% is Load Folder's.",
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
                    advanced=True,
                    tooltip="For jpeg and webp. At 100, webp is lossless.",
                ),
                io.Float.Input(
                    "heading",
                    default=0.0,
                    min=0.0,
                    max=360.0,
                    optional=True,
                    advanced=True,
                    tooltip="The compass bearing of the panorama's centre, in degrees. "
                    "0 takes the loaded file's, if it has one; for due north, write 360.",
                ),
                io.Combo.Input(
                    "skybox",
                    options=list(SKYBOXES),
                    optional=True,
                    advanced=True,
                    tooltip="Also save six cube faces, named this way.",
                ),
                _switch("web_viewer", False, "Also save a page that shows it offline, and in VR."),
                _switch("tag_360", True, "Turn off for a 2:1 picture that is not equirectangular."),
                _switch("keep_workflow", True, "Keep the graph inside a png, webp or mp4."),
                _switch(
                    "raw_floats",
                    False,
                    "Write the IMAGE's numbers as they are, with no tone curve.",
                ),
                CameraSocket.Input("camera", optional=True, tooltip="The view that it opens on."),
                io.Mask.Input(
                    "mask",
                    optional=True,
                    tooltip="1 where it is missing: transparent, or cropped from a jpeg. A picture "
                    "from this pack's nodes brings its own.",
                ),
                info_input(),
                io.Combo.Input(
                    "camera_tags",
                    options=list(TAG_CHOICES),
                    optional=True,
                    advanced=True,
                    tooltip="Which of the loaded file's credit, date, camera and place to publish.",
                ),
                _switch("workflow_file", False, "Also save the graph beside it, as JSON."),
                _switch(
                    "numbered",
                    True,
                    "Off, the prefix is the whole name. Only a folder's own results are replaced.",
                ),
                _switch(
                    "tone_map", True, "For an HDR file that goes to 8 or 16 bits. Off, it clips."
                ),
                io.Int.Input(
                    "crf",
                    default=0,
                    min=0,
                    max=WORST_CRF,
                    optional=True,
                    advanced=True,
                    tooltip="A VIDEO's quality: lower is better and larger. 0 copies it if only "
                    "tags change, and else takes 18, or 20 for hevc.",
                ),
                io.Combo.Input(
                    "codec",
                    options=list(CODECS),
                    optional=True,
                    advanced=True,
                    tooltip="For a VIDEO. auto is h264, or hevc past 4096 pixels or 8 bits.",
                ),
            ],
            hidden=[io.Hidden.prompt, io.Hidden.extra_pnginfo, io.Hidden.unique_id],
            is_output_node=True,
        )

    @classmethod
    def validate_inputs(cls, filename_prefix: str | None) -> bool | str:
        """A prefix that comes from another node is None here, and is checked when it arrives."""
        return filename_prefix is None or prefix_fault(with_date(filename_prefix)) or True

    @classmethod
    def execute(
        cls,
        panorama: Tensor | Video,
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
        camera_tags: str = NO_LOCATION,
        workflow_file: bool = False,
        numbered: bool = True,
        tone_map: bool = True,
        crf: int = 0,
        codec: str = AUTO,
    ) -> io.NodeOutput:
        if fault := prefix_fault(with_date(filename_prefix)):
            raise ValueError(fault)
        attempt, result = running_attempt(), None
        if attempt and (state := attempt.states.get(cls.hidden.unique_id)):
            if not state.is_due:
                return io.NodeOutput(ui=noted([f"Not saved again: {state.value}."]) | {"files": []})
            result = attempt.writers[cls.hidden.unique_id]
        report = Report()
        graphs = {"prompt": cls.hidden.prompt, **(cls.hidden.extra_pnginfo or {})}
        notes = {name: json.dumps(graph) for name, graph in graphs.items()}
        embedded = notes if keep_workflow and not args.disable_metadata else {}
        graph_file = (notes.get("workflow") or notes["prompt"]) if workflow_file else ""
        view = None if camera is None else _opening_view(camera)
        if not isinstance(panorama, Tensor):
            _doubt_unused(
                "A VIDEO is saved as MP4",
                report,
                format=format not in (AUTO, "png"),
                heading=heading,
                skybox=SKYBOXES[skybox],
                raw_floats=raw_floats,
                mask=mask is not None and not is_missing_mask(mask),
            )
            sink = VideoPublication(
                codec=codec,
                crf=crf or None,
                tag_360=tag_360,
                view=view,
                camera_tags=camera_tags,
                notes=embedded,
                tone_map=tone_map,
                progress=progress,
            )
            clip = clip_of(panorama, report, info=info)
            frame = key_frame(clip)
            prefix = _prefix(filename_prefix, frame.metadata, result)
            files = NewFiles(prefix, ".mp4", numbered, frame.packed_size, result)
            shown = save_video(clip, sink, files, graph_file, web_viewer, report)
            if attempt and result:
                attempt.show(cls.hidden.unique_id, frame)
                result.finish()
            return io.NodeOutput(ui=shown | reported(report))
        _doubt_unused("An IMAGE is saved as pictures", report, crf=crf, codec=codec != AUTO)
        frames = frames_of(panorama, missing=mask, info=info, report=report)
        first = frames[0]
        for line in describe_losses(cls.hidden.unique_id, frames, is_named=result is not None):
            report.doubt(line)
        suffix, bits = FORMATS[BY_DEPTH[first.metadata.bits] if format == AUTO else format]
        own_inputs = cls.hidden.prompt.get(cls.hidden.unique_id, {}).get("inputs", {})
        publication = Publication(
            bits=bits,
            is_jpeg=format == "jpeg",
            options=WriteOptions(quality, half=format == HALF, notes=embedded),
            tag_360=tag_360,
            heading=heading if heading or is_link(own_inputs.get("heading")) else None,
            view=view,
            face_names=() if first.metadata.packing.faces else SKYBOXES[skybox],
            page=web_viewer,
            workflow_file=graph_file,
            camera_tags=camera_tags,
            clip=raw_floats or not tone_map,
        )
        if raw_floats and not first.encoding.is_data:
            as_stored = Encoding.LINEAR if bits == 32 else Encoding.DISPLAY
            frames = [replace(frame, encoding=as_stored) for frame in frames]
        size = panorama.shape[2], panorama.shape[1]
        files = NewFiles(
            _prefix(filename_prefix, first.metadata, result), suffix, numbered, size, result
        )
        shown = _save(_prepared(frames, publication, report), len(panorama), publication, files)
        if attempt and result:
            as_tagged = first if tag_360 else replace(first, projection=None)
            attempt.show(cls.hidden.unique_id, as_tagged)
            result.finish()
        return io.NodeOutput(ui=shown | reported(report))


def _doubt_unused(cause: str, report: Report, **are_set: object) -> None:
    """Name the inputs that were set, and that are for the other kind of panorama."""
    if unused := [name for name, is_set in are_set.items() if is_set]:
        report.doubt(f"{cause}, so these were not used: {', '.join(unused)}.")


def _prefix(given: str, metadata: Metadata, result: ResultWriter | None) -> str:
    """The prefix with its fields filled in. That of a folder's result was chosen beforehand."""
    if result:
        return prefix_of(result.target)
    folder = metadata.folder
    names = (folder.name, folder.subfolder) if folder else ()
    return with_names(with_date(given), metadata.name, *names)


def _prepared(frames: list[Frame], publication: Publication, report: Report) -> Iterator[Frame]:
    """Each picture of the batch, ready to write. A cube is prepared whole, and then split."""
    for prepare, frame in zip(fit_each(publication, frames, report), frames, strict=True):
        ready = prepare(frame)
        yield from split_faces(ready) if ready.metadata.packing.faces else [ready]


def _opening_view(camera: Camera) -> OpeningView:
    """Viewers have only the one lens."""
    fov = camera.fov if isinstance(camera, Perspective) else min(getattr(camera, "fov", 360), 120)
    return OpeningView(camera.yaw, camera.pitch, camera.roll, fov)


def _save(
    frames: Iterable[Frame],
    batch: int,
    publication: Publication,
    files: NewFiles,
) -> dict[str, list[Any]]:
    """All the `files`, the `images` of them that a browser can show, and the viewer's pictures."""
    shown: dict[str, list[Any]] = {"images": [], "files": [], "panoramas": []}
    for index, frame in enumerate(frames):
        saved = files.write(index, partial(publication.writers, frame=frame))
        picture = _viewer_picture(frame, saved[0], batch)
        picture["flat"] = not (publication.tag_360 and isinstance(frame.projection, Equirect))
        plain = {key: picture[key] for key in saved[0]}
        shown["images"].append(saved[0] if files.suffix in BROWSER_FORMATS else plain)
        shown["files"] += saved
        shown["panoramas"].append(picture)
    return shown | {"camera": viewer_camera(frame.metadata.view)}


def _viewer_picture(frame: Frame, file: ui.SavedResult, batch: int) -> dict[str, Any]:
    """The saved file itself, if the viewer can show that as it is, and else its left eye."""
    is_plain = frame.missing is None and not frame.is_stereo
    is_small = frame.size[0] <= SCREEN_WIDTH and batch == 1
    if file["filename"].endswith(BROWSER_FORMATS) and is_plain and is_small:
        return {**file}
    widest = SCREEN_WIDTH // math.isqrt(batch) // 2 * 2
    return viewer_pictures(frame.eye(0).flattened().screen_values(), widest)[0]
