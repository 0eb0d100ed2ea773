"""The node that takes a flat view out of a panorama."""

from dataclasses import replace
from functools import partial
from itertools import cycle, product

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.frames.frame import Frame
from ...sphere_core.frames.recognition import is_clip
from ...sphere_core.geometry import Filter, resample
from ...sphere_core.geometry.paths import retimed
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.reframing import reframe
from ...sphere_core.steps.step import key_frame
from ...sphere_core.views.extraction import extract_view
from ..host.clip_masks import clip_mask
from ..host.frames import frames_of, image_of, masks_of, painted_mask_of
from ..host.offloading import frame_on_best_device
from ..host.progress import progress, reported
from ..host.search import aliases
from ..host.videos import LazyVideo, Video, clip_of, matched_input, matched_output
from .camera_path import cameras_at
from .cameras import CATEGORY, Camera, MovingSocket, cameras_of

MOST_STILLS = 8  # in a batch that a path goes through one by one


class ExtractView(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoExtractView",
            display_name="Extract View",
            search_aliases=aliases("perspective, crop, reframe, fisheye"),
            category=CATEGORY,
            description="Photograph a panorama with a camera, to get an ordinary picture.",
            inputs=[
                matched_input("panorama", "Equirectangular, 2:1. A VIDEO becomes a flat film."),
                MovingSocket.Input("camera", tooltip="From Camera, Preview or Camera Path."),
                io.Mask.Input("mask", optional=True, tooltip="A mask of the panorama."),
            ],
            outputs=[
                matched_output("view"),
                io.Mask.Output(display_name="mask", tooltip="The mask, as the camera sees it."),
            ],
        )

    @classmethod
    def execute(
        cls, panorama: Tensor | Video, camera: Camera | list[Camera], mask: Tensor | None = None
    ) -> io.NodeOutput:
        if not isinstance(panorama, Tensor):
            return _extract_video(panorama, camera, mask)
        frames = frames_of(panorama)
        frames[0].require_sphere("The panorama")
        masks = [None] * len(frames) if mask is None else masks_of(mask, panorama, frames)
        scenes = [*zip(cycle(frames), masks)]
        filter: Filter = "sharp" if isinstance(camera, list) else "smooth"
        if isinstance(camera, list) and _is_video(frames, len(camera)):
            path = cameras_of(retimed(camera, len(scenes)))  # type: ignore[type-var]
            shots = [*zip(scenes, path, strict=True)]
        else:
            shots = [*product(scenes, cameras_of(camera, len(scenes)))]
        views, marks = [], []
        for (frame, own_mask), each in progress(shots):
            extract = partial(extract_view, camera=each, filter=filter)
            views.append(frame_on_best_device(extract, frame))
            marks.append(replace(views[-1], missing=_mask_in_view(own_mask, frame, each)))
        return io.NodeOutput(image_of(views), painted_mask_of(marks))


def _extract_video(
    video: Video, camera: Camera | list[Camera], mask: Tensor | None
) -> io.NodeOutput:
    """A VIDEO as a camera or a path sees it, and the mask as its first frame does."""
    report = Report()
    clip = clip_of(video, report)
    cameras = cameras_at(camera, clip.times, report)
    reframed, frame = reframe(clip, cameras, report), key_frame(clip)
    view = key_frame(reframed)
    planes = _mask_in_view(None if mask is None else clip_mask(mask, frame), frame, cameras[0])
    marked = replace(view, missing=None if planes is None else planes[: len(view.pixels)])
    return io.NodeOutput(LazyVideo(reframed), painted_mask_of([marked]), ui=reported(report))


def _is_video(frames: list[Frame], cameras: int) -> bool:
    """Whether each picture of a batch takes one camera of a path, and not all of them in turn."""
    if len(frames) == cameras or len(frames) > MOST_STILLS:
        return True
    return is_clip([frame.pixels[:1] for frame in frames])


def _mask_in_view(mask: Tensor | None, frame: Frame, camera: Camera) -> Tensor | None:
    """A panorama's mask as a camera sees it. It is also 1 outside a fisheye's circle."""
    outside = 1 - camera.valid_mask(frame.pixels.new_empty(0))
    if mask is None or not mask.any():
        return outside.expand(len(frame.pixels), -1, -1, -1) if outside.any() else None
    return resample(mask, frame.require_sphere(), camera).clamp_(0, 1).maximum(outside)
