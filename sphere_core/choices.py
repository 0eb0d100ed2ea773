"""The names by which users choose things. Imports no torch, for the sake of --help."""

from typing import NamedTuple


class ProjectionKind(NamedTuple):
    """What is fixed about one kind of picture."""

    shape: tuple[int, int] | None  # width to height; None is any, and square unless asked
    degrees: float  # across the picture's width, at the usual fov
    fov: float | None = None  # the usual one, where it can be chosen
    whole: bool = True  # whether it shows the whole sphere


AUTO = "auto"
HOLDS = (AUTO, "colour", "depth", "labels")
KINDS = {
    "equirect": ProjectionKind((2, 1), 360),
    "equirect-180": ProjectionKind((1, 1), 180, whole=False),
    "equirect-partial": ProjectionKind(None, 180, 180, whole=False),
    "cylindrical": ProjectionKind(None, 180, 180, whole=False),
    "perspective": ProjectionKind(None, 90, 90, whole=False),
    "fisheye": ProjectionKind(None, 180, 180, whole=False),
    "dual-fisheye": ProjectionKind((2, 1), 380, 190),
    "little-planet": ProjectionKind(None, 180, 270, whole=False),
    "cube-cross": ProjectionKind((4, 3), 360),
    "cube-strip": ProjectionKind((6, 1), 540),
    "cube-faces": ProjectionKind((1, 1), 90),
    "equi-angular-cube": ProjectionKind((3, 2), 270),  # a video's frame is stretched to any shape
}
BOTH_EYES = {"top and bottom": -2, "left and right": -1}  # and the axis along which they lie
EYES = ("mono", "top", "bottom", "left", "right", *BOTH_EYES)
FILTERS = ("smooth", "sharp", "bilinear", "nearest")
STABILISING = ("smooth", "lock")
CODECS = (AUTO, "h264", "hevc")
WORST_CRF = 51
VIDEO_SUFFIXES = (
    ".mp4",
    ".m4v",
    ".mov",
    ".mkv",
    ".webm",
    ".avi",
    ".ts",
    ".mts",
    ".insv",
    ".360",
    ".lrv",
)
FACE_NAMINGS = ("words", "axes", "unity")
LIKELY = {  # by width over height
    2: "It has the shape of equirect or dual-fisheye. For VR180, choose the eye: left and right.",
    6: "It has the shape of cube-strip.",
    1 / 6: "If it is six faces of a cube, choose cube-strip.",
    2 / 3: "If it is six faces of a cube, choose cube-strip. If it is a photo, choose perspective.",
    3 / 2: "If it is six faces of a cube, choose cube-strip. If they are YouTube's, choose "
    "equi-angular-cube. If it is a photo, choose perspective.",
    4 / 3: "If it is an unfolded cube, choose cube-cross. If it is a photo, choose perspective.",
    3 / 4: "If it is an unfolded cube, choose cube-cross. If it is a photo, choose perspective.",
    16 / 9: "If it is two circles above a black bar, choose dual-fisheye. If it is YouTube's two "
    "rows of faces, choose equi-angular-cube. If it is a photo, choose perspective.",
    4: "If it is a stereo pair, choose the eye: left or right. If it is a phone's sweep, choose "
    "cylindrical.",
    1: "If it is a stereo pair, choose the eye: top or bottom, or both. "
    "Else choose equirect-180, fisheye or cube-faces.",
}


def advice_for_shape(width: int, height: int) -> str:
    """How to make a sphere of a picture of this shape."""
    ratio = width / max(height, 1)
    where = "For another kind, set Reproject's source, or `omnipano convert --from`."
    if likely := [advice for shape, advice in LIKELY.items() if abs(ratio / shape - 1) < 0.005]:
        return f"{where} {likely[0]}"
    if ratio > 2.3:
        return f"{where} Choose cylindrical for a phone's sweep, or equirect-partial for a band."
    return (
        f"If it shows the whole sphere, resize it to {2 * height}x{height}. {where} "
        "If it is a photo, choose perspective."
    )


# What a depth map holds. In disparity near is bright, and in the other two it is dark.
DISTANCE, DISPARITY, INVERTED_DISPARITY = "distance", "disparity", "inverted-disparity"
DEPTH_KINDS = (AUTO, DISTANCE, DISPARITY, INVERTED_DISPARITY)
NOT_DEPTH = "not-depth"

USUAL_HEIGHT = 1.6  # metres from the floor to a camera, for a depth map that has no unit
USUAL_IPD = 65.0  # millimetres between two eyes
WIDEST_IPD = 500.0
DEPTH_ENDINGS = ("_depth", "-depth", ".depth")  # after a picture's name, in its depth map's
