"""The node that moves a camera through some views."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from comfy_api.latest import io

from ...sphere_core.geometry import Equirect
from ...sphere_core.geometry.paths import ANGLES, AnyLens, retimed, smooth_path, timed_path
from ...sphere_core.runtime import timecodes
from ...sphere_core.runtime.report import Report
from ..host.moments import time_of
from ..host.search import aliases
from .cameras import CATEGORY, Camera, CameraSocket, PathSocket

SEPARATORS = re.compile(r"[,;\s]+")


class TimedPath(list[AnyLens]):
    """The cameras of a path for pictures, with the `keys` and `times` that a VIDEO takes."""

    def __init__(self, keys: Sequence[AnyLens], times: Sequence[float], frames: int) -> None:
        order = np.argsort(times)
        poses = ({name: getattr(keys[k], name) for name in (*ANGLES, "position")} for k in order)
        self.keys, self.times = [replace(keys[0], **each) for each in poses], sorted(times)
        moments = np.linspace(self.times[0], self.times[-1], frames).tolist()
        super().__init__(timed_path(self.keys, self.times, moments))


def cameras_at(moving: Camera | list[Any], moments: Sequence[float], report: Report) -> list[Any]:
    """One camera, or a path's camera at each of a clip's moments. With no times, it spans them."""
    if not isinstance(moving, list):
        return [moving]
    if not isinstance(moving, TimedPath):
        report.note("The path has no times, so it is spread over the whole video.")
        return retimed(moving, len(moments))
    if moving.times[-1] > moments[-1] + 1:
        report.doubt(
            f"The path's last key is at {moving.times[-1]:g} s, but the video ends at "
            f"{moments[-1]:.1f} s. Times count from its start, after any trim."
        )
    return timed_path(moving.keys, moving.times, moments)


class CameraPath(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        words = "A view to pass through, from a viewer or a Camera. The first gives the size."
        return io.Schema(
            node_id="OmniPanoCameraPath",
            display_name="Camera Path",
            search_aliases=aliases("fly-through, video, animation, keyframes, reframe"),
            category=CATEGORY,
            description="A smooth move through views, for Extract View or Render Sphere to film.",
            inputs=[
                *(
                    CameraSocket.Input(f"camera_{k}", optional=k > 2, tooltip=words)
                    for k in range(1, 7)
                ),
                io.Int.Input(
                    "frames",
                    default=96,
                    min=2,
                    max=4096,
                    tooltip="Of the whole move. A VIDEO keeps its own.",
                ),
                io.Boolean.Input("loop", default=False, tooltip="Go on back to the first view."),
                io.String.Input(
                    "times",
                    default="",
                    optional=True,
                    tooltip="The second of each view, such as 0, 2.5, 1:10. Empty, they are the "
                    "times on which the viewers of a VIDEO were left.",
                ),
            ],
            outputs=[PathSocket.Output(display_name="path")],
        )

    @classmethod
    def execute(cls, frames: int, loop: bool, times: str = "", **cameras: Camera) -> io.NodeOutput:
        keys = [camera for _, camera in sorted(cameras.items())]
        lenses = [camera for camera in keys if not isinstance(camera, Equirect)]
        if len(lenses) < len(keys):
            raise ValueError("A path can't use the whole sphere. Choose another lens.")
        written = [timecodes.seconds(word) for word in SEPARATORS.split(times) if word]
        seconds = written or _viewers_times(keys)
        if not seconds:
            return io.NodeOutput(smooth_path(lenses, frames, loop))
        if len(set(seconds)) != len(keys) or len(seconds) != len(keys):
            listed = ", ".join(f"{each:g}" for each in seconds)
            raise ValueError(
                f"Each of the path's {len(keys)} views needs a time of its own, but the times are "
                f"{listed}. Move the viewers' sliders, or write them all in `times`."
            )
        if loop:
            raise ValueError(
                "A path with times doesn't loop. Turn that off, and connect the first view again "
                "as the last."
            )
        return io.NodeOutput(TimedPath(lenses, seconds, frames))


def _viewers_times(keys: Sequence[Camera]) -> list[float]:
    """The times at which viewers gave some keys. Viewers that were all left at 0 give none."""
    times = [time for key in keys if (time := time_of(key)) is not None]
    return times if any(times) else []
