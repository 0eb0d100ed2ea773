"""The camera socket, and the inputs that aim one."""

from collections.abc import Iterable
from typing import Any

from comfy_api.latest import io
from torch import Tensor
from torch.utils.weak import WeakIdKeyDictionary

from ...sphere_core.geometry import Chart, Equirect, Fisheye, Perspective, Stereographic
from ...sphere_core.geometry.paths import has_moved, moved
from ...sphere_core.geometry.perspective import fov_of
from ...sphere_core.runtime.limits import MAX_WIDTH, require_room, require_size
from ..host.frames import frames_of
from ..host.search import aliases

CATEGORY = "omnipano/geometry"
CameraSocket = io.Custom("OMNIPANO_CAMERA")
PathSocket = io.Custom("OMNIPANO_CAMERA_PATH")  # a list of cameras
MovingSocket = io.Custom("OMNIPANO_CAMERA,OMNIPANO_CAMERA_PATH")
Camera = Perspective | Fisheye | Stereographic | Equirect
WHOLE = "whole sphere"
FARTHEST_MOVE = 2.0  # metres along each axis
LENSES: dict[str, type[Perspective | Fisheye | Stereographic]] = {
    "perspective": Perspective,
    "fisheye": Fisheye,
    "stereographic": Stereographic,
}
_of_one_edit = WeakIdKeyDictionary()


def mark_as_one_edit(camera: Camera) -> Camera:
    """Note that a camera's view goes into the same panorama as the others of its list."""
    _of_one_edit[camera] = True
    return camera


def are_one_edit(cameras: list[Camera]) -> bool:
    """Whether several cameras all have that mark."""
    return len(cameras) > 1 and all(camera in _of_one_edit for camera in cameras)


def angle_inputs(advanced: bool | None = None) -> list[io.Input]:
    """Yaw, pitch and roll."""
    angles = {
        "yaw": (360.0, "Degrees to the right of the panorama's centre."),
        "pitch": (90.0, "Degrees up. -90 looks straight down."),
        "roll": (180.0, "Degrees that the camera turns clockwise."),
    }
    return [
        io.Float.Input(
            name, default=0.0, min=-most, max=most, step=0.1, tooltip=tooltip, advanced=advanced
        )
        for name, (most, tooltip) in angles.items()
    ]


def camera_inputs(widest: float, advanced: bool | None = None) -> list[io.Input]:
    """The angles, fov and size of a view."""
    fov = "Degrees from the left edge to the right."
    sizes = {"default": 1024, "min": 1, "max": MAX_WIDTH, "advanced": advanced}
    return [
        *angle_inputs(advanced),
        io.Float.Input(
            "fov", default=90.0, min=1.0, max=widest, step=0.1, tooltip=fov, advanced=advanced
        ),
        *(io.Int.Input(n, **sizes, tooltip="Of the view, in pixels.") for n in ("width", "height")),
    ]


def make_camera(
    yaw: float, pitch: float, roll: float, fov: float, width: int, height: int, lens: str
) -> Camera:
    """A camera with one of `LENSES`."""
    require_size(width, height, "The view", "Ask for a smaller width or height.")
    if lens == WHOLE:
        return Equirect(width // 2 * 2, width // 2, yaw=yaw, pitch=pitch, roll=roll)
    return LENSES[lens](width, height, fov, yaw=yaw, pitch=pitch, roll=roll)


def cameras_of(moving: Camera | list[Camera], pictures: int = 1) -> list[Camera]:
    """One camera, or those of a path, if memory holds what they would make of some pictures."""
    cameras = moving if isinstance(moving, list) else [moving]
    require_room(len(cameras) * pictures, cameras[0].width, cameras[0].height)
    return cameras


def require_unmoved(cameras: Iterable[Chart], remedy: str = "") -> None:
    """Refuse a camera with a position, for a job that has no depth."""
    if has_moved(cameras):
        raise ValueError(
            "The camera has moved from the panorama's centre, and only Extract View with a "
            f"picture's `depth` can follow it. {remedy or 'Set its right, up and forward to 0.'}"
        )


def _move_inputs() -> list[io.Input]:
    ways = {"right": "to its right", "up": "up", "forward": "forward, on the level"}
    return [
        io.Float.Input(
            name,
            default=0.0,
            min=-FARTHEST_MOVE,
            max=FARTHEST_MOVE,
            step=0.01,
            optional=True,
            tooltip=f"Metres that the camera moves {way}. Extract View then needs a depth.",
        )
        for name, way in ways.items()
    ]


class CameraNode(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> io.Schema:
        return io.Schema(
            node_id="OmniPanoCamera",
            display_name="Camera",
            search_aliases=aliases("lens, fisheye, field of view, aim"),
            category=CATEGORY,
            description="Set a view's angles once, for every node that needs them.",
            inputs=[
                *camera_inputs(360.0),
                io.Combo.Input(
                    "lens",
                    options=[*LENSES, WHOLE],
                    tooltip="Perspective keeps lines straight, and must stay under 180°. The whole "
                    "sphere is a smaller panorama.",
                ),
                io.Image.Input(
                    "photo",
                    optional=True,
                    tooltip="Straight from Load Panorama: its shape, and its lens if its tags "
                    "give one, take the place of the size and fov.",
                ),
                io.Custom("MOGE_GEOMETRY").Input(
                    "moge_geometry",
                    optional=True,
                    tooltip="From MoGe, on that photo: its lens, where the tags give none.",
                ),
                CameraSocket.Input(
                    "aim",
                    optional=True,
                    tooltip="A viewer's camera, to move. It takes the place of the angles, the "
                    "size and the lens.",
                ),
                *_move_inputs(),
            ],
            outputs=[CameraSocket.Output(display_name="camera")],
        )

    @classmethod
    def execute(
        cls,
        photo: Tensor | None = None,
        moge_geometry: dict[str, Tensor] | None = None,
        aim: Camera | None = None,
        right: float = 0,
        up: float = 0,
        forward: float = 0,
        **settings: Any,
    ) -> io.NodeOutput:
        note = ""
        if photo is not None:
            height, width = photo.shape[1:3]
            settings |= {"width": width, "height": height}
            note = f"The photo's tags give no lens, so its fov is taken as {settings['fov']:g}°."
        tags = None if photo is None else frames_of(photo, "The photo")[0].metadata.tags
        if tags and (fov := tags.fov(width, height)):
            settings["fov"], note = fov, f"The photo's tags give a fov of {fov:.1f}°."
        elif moge_geometry is not None:
            if "intrinsics" not in moge_geometry:
                raise ValueError("This geometry is a panorama's. Run MoGe on the flat photo.")
            fov = fov_of(0.5 / float(moge_geometry["intrinsics"][0, 0, 0]))  # in picture widths
            settings["fov"], note = fov, f"MoGe gives a fov of {fov:.1f}°."
        if aim is not None:
            note = "The view is that of `aim`, so this node's angles, size and lens are not used."
        camera = moved(aim or make_camera(**settings), right, up, forward)
        return io.NodeOutput(camera, ui={"note": [note]})
