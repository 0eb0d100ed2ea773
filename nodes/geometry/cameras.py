"""The camera socket, and the inputs that aim one."""

from comfy_api.latest import io

from ...sphere_core.geometry import Fisheye, Perspective, Stereographic
from ...sphere_core.runtime.limits import MAX_WIDTH, require_size

CATEGORY = "omnipano/geometry"
CameraSocket = io.Custom("OMNIPANO_CAMERA")
Camera = Perspective | Fisheye | Stereographic
LENSES: dict[str, type[Camera]] = {
    "perspective": Perspective,
    "fisheye": Fisheye,
    "stereographic": Stereographic,
}


def angle_inputs() -> list[io.Input]:
    """Yaw, pitch and roll."""
    angles = {
        "yaw": (360.0, "Degrees to the right of the panorama's centre."),
        "pitch": (90.0, "Degrees up. -90 looks straight down."),
        "roll": (180.0, "Degrees that the camera turns clockwise."),
    }
    return [
        io.Float.Input(name, default=0.0, min=-most, max=most, step=0.1, tooltip=tooltip)
        for name, (most, tooltip) in angles.items()
    ]


def camera_inputs(widest: float) -> list[io.Input]:
    """The angles, fov and size of a view."""
    fov = "Degrees from the left edge to the right."
    sizes = {"default": 1024, "min": 1, "max": MAX_WIDTH}
    return [
        *angle_inputs(),
        io.Float.Input("fov", default=90.0, min=1.0, max=widest, step=0.1, tooltip=fov),
        *(io.Int.Input(n, **sizes, tooltip="Of the view, in pixels.") for n in ("width", "height")),
    ]


def make_camera(
    yaw: float, pitch: float, roll: float, fov: float, width: int, height: int, lens: str
) -> Camera:
    """A camera with one of `LENSES`."""
    require_size(width, height, "The view", "Ask for a smaller width or height.")
    return LENSES[lens](width, height, fov, yaw=yaw, pitch=pitch, roll=roll)


class CameraNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoCamera",
            display_name="Camera",
            category=CATEGORY,
            description="Set a view's angles once, for every node that needs them.",
            inputs=[
                *camera_inputs(360.0),
                io.Combo.Input(
                    "lens",
                    options=list(LENSES),
                    tooltip="Perspective keeps lines straight, and must stay under 180°.",
                ),
            ],
            outputs=[CameraSocket.Output(display_name="camera")],
        )

    @classmethod
    def execute(
        cls, yaw: float, pitch: float, roll: float, fov: float, width: int, height: int, lens: str
    ) -> io.NodeOutput:
        return io.NodeOutput(make_camera(yaw, pitch, roll, fov, width, height, lens))
