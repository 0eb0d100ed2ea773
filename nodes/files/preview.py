"""The node behind the viewer, whose own code is in web/."""

from dataclasses import asdict
from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.files.video.footage import Recording
from ...sphere_core.filters.spatial import scale
from ...sphere_core.frames.frame import Frame
from ...sphere_core.geometry import Equirect, require_full_sphere
from ...sphere_core.runtime.memory import empty_mask
from ...sphere_core.runtime.report import Report
from ...sphere_core.steps.clip import Clip
from ...sphere_core.views.edits.changes import centre_of_change
from ...sphere_core.views.extraction import extract_view
from ...sphere_core.views.strokes import COLOURS, paint, painting_time, parse_strokes
from ..geometry.cameras import CameraSocket, camera_inputs, cameras_of, make_camera
from ..host.frames import frames_of, image_of
from ..host.moments import mark_time
from ..host.prompts import is_connected
from ..host.screen import viewer_pictures, viewer_video
from ..host.search import aliases
from ..host.sockets import joined
from ..host.videos import Video, clip_of, either_input

VIEW = 1  # the number of that output, which is drawn only if it is connected
LOCAL = 60  # degrees, the radius of a change that is worth turning to


class PreviewPanorama(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoPreview",
            display_name="Preview Panorama",
            search_aliases=aliases("360, viewer, look around, paint mask, compare, VR"),
            category="omnipano/files",
            description="Look around a panorama, aim a camera by looking, and paint masks on it.",
            inputs=[
                either_input("panorama", "Equirectangular, 2:1. A batch or a VIDEO can play."),
                *camera_inputs(170.0, advanced=True),
                io.Float.Input(
                    "fps",
                    default=12.0,
                    min=0.1,
                    max=120.0,
                    advanced=True,
                    tooltip="How fast a batch plays.",
                ),
                io.String.Input("strokes", default="", tooltip="What was painted in the viewer."),
                io.Image.Input("before", optional=True, tooltip="A panorama to compare with."),
                io.Float.Input(
                    "time",
                    default=0.0,
                    min=0.0,
                    max=1e6,
                    step=0.01,
                    optional=True,
                    advanced=True,
                    tooltip="For a VIDEO: the second that the viewer is on, and its outputs show.",
                ),
            ],
            outputs=[
                CameraSocket.Output(display_name="camera", tooltip="Where the viewer looks."),
                io.Image.Output(
                    display_name="view", tooltip="That view, from the full-size source."
                ),
                *(io.Mask.Output(display_name=f"{colour}_mask") for colour in COLOURS),
            ],
            hidden=[io.Hidden.unique_id],
            is_output_node=True,
        )

    @classmethod
    def validate_inputs(cls, strokes: str | None) -> bool | str:
        try:
            parse_strokes(strokes or "")
        except ValueError as error:
            return str(error)
        return True

    @classmethod
    def fingerprint_inputs(cls, **_: object) -> object:
        return is_connected(cls.hidden.unique_id, VIEW)

    @classmethod
    def execute(
        cls,
        panorama: Tensor | Video,
        yaw: float,
        pitch: float,
        roll: float,
        fov: float,
        width: int,
        height: int,
        fps: float,
        strokes: str,
        before: Tensor | None = None,
        time: float = 0.0,
    ) -> io.NodeOutput:
        clip = None if isinstance(panorama, Tensor) else clip_of(panorama, Report())
        frames = frames_of(panorama) if clip is None else [_still_of(clip, time)]
        pixels = _spheres(frames, "The panorama")
        sphere = Equirect.of(pixels)
        camera = make_camera(yaw, pitch, roll, fov, width, height, "perspective")
        panoramas = viewer_pictures(pixels) if clip is None else [viewer_video(clip)]
        aim = {name: value for name, value in asdict(camera).items() if name != "position"}
        shown: dict[str, Any] = {"panoramas": panoramas, "camera": [aim]}
        if before is not None:
            earlier = _spheres(frames_of(before, "The picture before"), "The picture before")
            shown |= {
                "before": viewer_pictures(earlier),
                "change": _change(earlier[:1], pixels[:1]),
            }
        view = None
        if is_connected(cls.hidden.unique_id, VIEW):
            cameras_of(camera, len(pixels))
            view = image_of([extract_view(frame, camera) for frame in frames])
        parsed = parse_strokes(strokes)
        painted = paint(parsed, sphere).split(1)
        masks = [mask.float() if mask.any() else empty_mask(pixels[:1])[0] for mask in painted]
        if clip is not None:
            mark_time(camera, time)
            for mask, colour in zip(masks, COLOURS, strict=True):
                painted_at = painting_time(parsed, colour)
                mark_time(mask, time if painted_at is None else painted_at)
        return io.NodeOutput(camera, view, *masks, ui=shown)


def _still_of(clip: Clip[Recording], time: float) -> Frame:
    """The frame that shows at a time."""
    frame = clip[clip.index_at(time)]
    frame.require_sphere("The video")
    return frame


def _spheres(frames: list[Frame], name: str) -> Tensor:
    """Panoramas (B, 3, H, W) as a screen shows them. A stereo pair gives one for each eye."""
    require_full_sphere(frames[0].pixels, name)
    return joined([frame.screen_values() for frame in frames])


def _change(before: Tensor, after: Tensor) -> list[dict[str, float]]:
    """The direction in which two panoramas differ, if there is just one."""
    small = [scale(each, torch.Size((128, 256))).clamp(0, 1) for each in (before, after)]
    if torch.equal(*small):
        return []
    yaw, pitch, radius = centre_of_change(*small)
    return [{"yaw": yaw, "pitch": pitch}] if radius < LOCAL else []
