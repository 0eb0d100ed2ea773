"""The node behind the viewer, whose own code is in web/."""

from comfy_api.latest import io
from torch import Tensor

from ...sphere_core.edits.strokes import COLOURS, paint, parse_strokes
from ...sphere_core.geometry import Equirect, resample_masked
from ..geometry.cameras import CameraSocket, camera_inputs, make_camera
from ..host.screen import frames
from ..host.sockets import from_panorama, to_image


class PreviewPanorama(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoPreview",
            display_name="Preview Panorama",
            category="omnipano/files",
            description="Look around a panorama, aim a camera by looking, and paint masks on it.",
            inputs=[
                io.Image.Input("panorama", tooltip="Equirectangular, 2:1. A batch can play."),
                *camera_inputs(170.0),
                io.Float.Input(
                    "fps", default=12.0, min=0.1, max=120.0, tooltip="How fast a batch plays."
                ),
                io.String.Input("strokes", default="", tooltip="What was painted in the viewer."),
                io.Image.Input("before", optional=True, tooltip="A panorama to compare with."),
            ],
            outputs=[
                CameraSocket.Output(display_name="camera", tooltip="Where the viewer looks."),
                io.Image.Output(
                    display_name="view", tooltip="That view, from the full-size source."
                ),
                *(io.Mask.Output(display_name=f"{colour}_mask") for colour in COLOURS),
            ],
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
    def execute(
        cls,
        panorama: Tensor,
        yaw: float,
        pitch: float,
        roll: float,
        fov: float,
        width: int,
        height: int,
        fps: float,
        strokes: str,
        before: Tensor | None = None,
    ) -> io.NodeOutput:
        pixels = from_panorama(panorama, "The panorama")
        sphere = Equirect.of(pixels)
        camera = make_camera(yaw, pitch, roll, fov, width, height, "perspective")
        shown = {"panoramas": frames(pixels)}
        if before is not None:
            shown["before"] = frames(from_panorama(before, "The panorama before"))
        view = to_image(resample_masked(pixels, None, sphere, camera)[0])
        masks = paint(parse_strokes(strokes), sphere).float().split(1)
        return io.NodeOutput(camera, view, *masks, ui=shown)
