"""Give a model its depth map in the encoding that it was trained on."""

from torch import Tensor

from ..sphere_core.choices import AUTO, DISTANCE, INVERTED_DISPARITY, NOT_DEPTH
from ..sphere_core.filters.depth import DIMMEST, encode_depth_map, kind_of_depth, looks_like_depth
from ..sphere_core.frames.frame import Encoding, Frame

WHITE = 5.0  # metres, for a model whose encoding is distance
NEAREST, FARTHEST = 1.25, 4.0  # metres in that model's usual room, for a map that has no scale


def depth_held_by(frame: Frame, kind: str = AUTO) -> str:
    """The kind of depth in a frame, unless `kind` says so. It is empty for any other picture."""
    if kind != AUTO:
        return "" if kind == NOT_DEPTH else kind
    pixels = frame.in_floats().pixels
    is_depth = frame.encoding is Encoding.DISTANCE or looks_like_depth(pixels)
    return kind_of_depth(pixels) if is_depth else ""


def depth_for_model(maps: Tensor, kind: str, encoding: str) -> Tensor:
    """A depth map (1, 3, H, W) of any `kind` in a model's `encoding`. With none, it stays."""
    if not encoding:
        return maps
    if encoding == INVERTED_DISPARITY:
        return encode_depth_map(maps, kind)
    kind = kind_of_depth(maps) if kind == AUTO else kind
    farthest = float(maps.amax())
    if kind == DISTANCE and farthest > DIMMEST:
        return (maps / WHITE).clamp(max=1) if farthest > 1 else maps
    disparity = 1 / NEAREST + encode_depth_map(maps, kind) * (1 / FARTHEST - 1 / NEAREST)
    return (WHITE * disparity).reciprocal()


def model_pixels(frame: Frame, kind: str, encoding: str) -> Tensor:
    """A frame as a model's input (1, 3, H, W), given the `kind` of depth that it holds, if any."""
    if kind and encoding:
        return depth_for_model(frame.in_floats().pixels, kind, encoding)
    return frame.screen_values()


def require_encoding(kind: str, encoding: str) -> None:
    """Refuse views that hold another `kind` of depth than the model's `encoding`."""
    if kind and encoding and kind != encoding:
        raise ValueError(
            f"An input is a depth map of {kind}, but the model was trained on {encoding}. "
            "Connect the model to Split Views, which then converts the map."
        )


def depth_note(kind: str, encoding: str) -> str:
    """Say how a picture was read, and what the model gets."""
    given = (
        f"The model gets {encoding}, as in its training." if encoding else "It goes in as it is."
    )
    return f"Read as a depth map of {kind}. {given}"
