"""The socket that takes a picture's metadata past nodes that aren't ours."""

from dataclasses import dataclass, replace

from comfy_api.latest import io

from ...sphere_core.frames.frame import Encoding, Frame
from ...sphere_core.frames.metadata import Metadata
from ...sphere_core.frames.projections import FrameProjection

InfoSocket = io.Custom("OMNIPANO_INFO")


@dataclass(frozen=True)
class Info:
    """A frame without its pixels and its missing parts."""

    projection: FrameProjection | None
    encoding: Encoding
    metadata: Metadata

    @classmethod
    def of(cls, frame: Frame) -> "Info":
        """What a frame says of itself, as a picture that is no longer a video's."""
        return cls(frame.projection, frame.encoding, replace(frame.metadata, frame_number=None))


def info_input() -> io.Input:
    """The input of a node that passes metadata on or writes it."""
    return InfoSocket.Input(
        "info",
        optional=True,
        tooltip="Name, credit, heading, bit depth and eyes, after a node of another pack. Between "
        "this pack's nodes they need no wire.",
    )


def info_output() -> io.Output:
    """The output of a node that knows a picture's metadata."""
    tooltip = "The metadata, to take past a node of another pack."
    return InfoSocket.Output(display_name="info", tooltip=tooltip)
