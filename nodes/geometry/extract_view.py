"""The node that takes a flat view out of a panorama."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, cycle, islice
from typing import TYPE_CHECKING

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.choices import AUTO
from ...sphere_core.frames.frame import Frame
from ...sphere_core.frames.recognition import is_clip
from ...sphere_core.geometry import Filter, resample
from ...sphere_core.geometry.paths import has_moved, retimed
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.reframing import reframe
from ...sphere_core.steps.step import key_frame
from ...sphere_core.views.extraction import extract_view
from ..host.clip_masks import clip_mask
from ..host.depths import Depth, depth_input, scale_inputs, with_depths
from ..host.frames import frames_of, image_of, masks_of, painted_mask_of
from ..host.offloading import device_for, frame_on_best_device
from ..host.progress import noted, progress, reported
from ..host.search import aliases
from ..host.videos import LazyVideo, Video, clip_of, matched_input, matched_output
from .camera_path import cameras_at
from .cameras import CATEGORY, Camera, MovingSocket, cameras_of, require_unmoved

if TYPE_CHECKING:
    from ...sphere_core.steps.scene.scale import DepthMap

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
                depth_input("For a camera that has moved.", optional=True),
                *scale_inputs(advanced=True),
            ],
            outputs=[
                matched_output("view"),
                io.Mask.Output(
                    display_name="mask",
                    tooltip="The mask as the camera sees it, and what was filled after a move.",
                ),
            ],
        )

    @classmethod
    def execute(
        cls,
        panorama: Tensor | Video,
        camera: Camera | list[Camera],
        mask: Tensor | None = None,
        depth: Depth | None = None,
        camera_height: float = 0,
        depth_kind: str = AUTO,
    ) -> io.NodeOutput:
        cameras = camera if isinstance(camera, list) else [camera]
        if not isinstance(panorama, Tensor):
            require_unmoved(cameras)
            return _extract_video(panorama, camera, mask)
        frames = frames_of(panorama)
        frames[0].require_sphere("The panorama")
        masks = [None] * len(frames) if mask is None else masks_of(mask, panorama, frames)
        frames = list(islice(cycle(frames), len(masks)))
        if isinstance(camera, list) and _is_video(frames[: len(panorama)], len(camera)):
            path = cameras_of(retimed(camera, len(frames)))  # type: ignore[type-var]
            plans = [[each] for each in path]
        else:
            plans = [cameras_of(camera, len(frames))] * len(frames)
        if depth is not None and has_moved(cameras):
            scenes = with_depths(frames, depth, depth_kind)
            return _extract_moved(scenes, masks, plans, camera_height)
        require_unmoved(cameras, "Connect that, or set its right, up and forward to 0.")

        filter: Filter = "sharp" if isinstance(camera, list) else "smooth"
        shots = [(number, each) for number, plan in enumerate(plans) for each in plan]
        views, marks = [], []
        for number, each in progress(shots):
            extract = partial(extract_view, camera=each, filter=filter)
            views.append(frame_on_best_device(extract, frames[number]))
            seen = _mask_in_view(masks[number], frames[number], each)
            marks.append(replace(views[-1], missing=seen))
        note = "" if depth is None else "The camera hasn't moved, so the depth is not used."
        return io.NodeOutput(image_of(views), painted_mask_of(marks), ui=noted([note]))


def _extract_moved(
    scenes: Sequence[tuple[Frame, "DepthMap"]],
    masks: Sequence[Tensor | None],
    plans: Sequence[list[Camera]],
    camera_height: float,
) -> io.NodeOutput:
    """The views of each panorama with its depth, through the cameras that are planned for it."""
    from ...sphere_core.steps.parallax import Parallax, render_view

    report = Report()
    views, marks = [], []
    most_filled = 0.0
    cameras = list(dict.fromkeys(chain(*plans)))
    for (frame, depth), mask, plan in zip(scenes, masks, plans, strict=True):
        parallax = Parallax(depth, cameras, camera_height)
        device = device_for(frame.pixels)
        device_mask = None if mask is None else mask.to(device)
        scene = parallax.scene(frame, report).to(device)
        for camera in progress(plan):
            view, view_mask, filled_share = render_view(scene, camera, device_mask)
            views.append(view.to("cpu"))
            marks.append(replace(views[-1], missing=view_mask.cpu()))
            most_filled = max(most_filled, filled_share)
    parallax.report(most_filled, report)
    return io.NodeOutput(image_of(views), painted_mask_of(marks), ui=reported(report))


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
