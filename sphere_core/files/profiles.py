"""The colour spaces that files declare, and their pictures in sRGB."""

import io
import struct
from collections.abc import Callable
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from PIL import ImageCms
from torch import Tensor

from ..filters.colour import SRGB_CHROMATICITIES, primaries, to_linear, to_srgb, to_srgb_primaries

D65, ACES_WHITE = (0.3127, 0.3290), (0.32168, 0.33767)
# By the names of the Color Interop Forum.
GAMUTS = {
    "rec709": SRGB_CHROMATICITIES,
    "p3d65": (0.680, 0.320, 0.265, 0.690, 0.150, 0.060, *D65),
    "rec2020": (0.708, 0.292, 0.170, 0.797, 0.131, 0.046, *D65),
    "adobergb": (0.64, 0.33, 0.21, 0.71, 0.15, 0.06, *D65),
    "ap0": (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, *ACES_WHITE),
    "ap1": (0.713, 0.293, 0.165, 0.830, 0.128, 0.044, *ACES_WHITE),
    "ciexyzd65": (1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1 / 3, 1 / 3),
}
Curve = Callable[[Tensor], Tensor]  # stored values to linear light


def power_curve(gamma: float) -> Curve:
    """A plain power, which is odd about 0."""
    return lambda values: values.sign() * values.abs() ** gamma


CURVES: dict[str, Curve] = {
    "lin": lambda values: values,
    "srgb": to_linear,
    **{f"g{tenths}": power_curve(tenths / 10) for tenths in (18, 22, 24, 26)},
}
# ITU-T H.273's numbers. Browsers show the curves of video as sRGB's.
CICP_GAMUTS = {1: "rec709", 2: "rec709", 9: "rec2020", 12: "p3d65"}
CICP_CURVES = {4: "g22", 8: "lin", **dict.fromkeys([1, 2, 6, 13, 14, 15], "srgb")}


class Managed(Enum):
    """Which pictures are converted from the colour space that their file declares."""

    ALL = auto()
    ALL_BUT_GREY = auto()
    NONE = auto()

    def covers(self, is_grey: bool) -> bool:
        """Whether such a picture is converted. Any other keeps its stored numbers."""
        return self is Managed.ALL or (self is Managed.ALL_BUT_GREY and not is_grey)


class ColourSpace(NamedTuple):
    """A tone curve, and the matrix from its linear RGB to XYZ."""

    curve: Curve
    to_xyz: Tensor

    @classmethod
    def named(cls, curve: str, gamut: str) -> "ColourSpace":
        """One of `CURVES` on one of `GAMUTS`."""
        return cls(CURVES[curve], primaries(GAMUTS[gamut]))

    def light(self, values: Tensor) -> Tensor:
        """Stored values (1, 3, H, W) as linear light in sRGB's primaries. Nothing is clipped."""
        return to_srgb_primaries(self.curve(values), self.to_xyz)

    def srgb(self, values: Tensor) -> Tensor:
        """Stored values (1, 3, H, W) as sRGB in 0..1."""
        return to_srgb(self.light(values))


ADOBE_RGB = ColourSpace(power_curve(563 / 256), primaries(GAMUTS["adobergb"]))


def from_interop_id(identifier: str, file_name: str) -> ColourSpace:
    """An EXR's `colorInteropID`, such as lin_ap1_scene."""
    curve, _, rest = identifier.rpartition(":")[2].partition("_")
    gamut = rest.partition("_")[0]
    if curve not in CURVES or gamut not in GAMUTS:
        raise ValueError(
            f"{file_name} is in the colour space {identifier}, which omnipano doesn't know. "
            "Export it as linear Rec.709, Rec.2020, ACEScg or ACES2065-1."
        )
    return ColourSpace.named(curve, gamut)


def from_cicp(gamut: int, curve: int, file_name: str) -> ColourSpace | None:
    """A PNG's or an AVIF's code points. None is sRGB."""
    if gamut not in CICP_GAMUTS or curve not in CICP_CURVES:
        kind = "HDR (PQ or HLG)" if curve in (16, 18) else f"in the colour space {gamut}/{curve}"
        raise ValueError(
            f"{file_name} is {kind}, which omnipano can't read from this format. Export it as EXR, "
            "or as an ordinary sRGB picture."
        )
    names = CICP_CURVES[curve], CICP_GAMUTS[gamut]
    return None if names == ("srgb", "rec709") else ColourSpace.named(*names)


def from_profile(icc: bytes, file_name: str) -> ColourSpace | None:
    """A matrix or grey ICC profile, for depths that Pillow's colour engine lacks. None is sRGB."""
    try:
        profile = ImageCms.ImageCmsProfile(io.BytesIO(icc)).profile
        if str(profile.profile_description).startswith("sRGB IEC61966"):
            return None
        count = int.from_bytes(icc[128:132], "big")
        table = struct.iter_unpack(">4sII", icc[132 : 132 + 12 * count])
        tags = {name: icc[start : start + size] for name, start, size in table}
        if profile.xcolor_space == "GRAY":
            return ColourSpace(_icc_curve(tags[b"kTRC"]), primaries(SRGB_CHROMATICITIES))
        curves = [_icc_curve(tags[name]) for name in (b"rTRC", b"gTRC", b"bTRC")]
        columns = [np.frombuffer(tags[n], ">i4", 3, 8) / 65536 for n in (b"rXYZ", b"gXYZ", b"bXYZ")]
    except (OSError, KeyError, ValueError, struct.error) as error:
        raise ValueError(
            f"{file_name} has a colour profile that can't be used above 8 bits. Export it as sRGB, "
            "Adobe RGB, Display P3 or ProPhoto."
        ) from error
    return ColourSpace(partial(_each_channel, curves), torch.from_numpy(np.stack(columns, 1)))


def _each_channel(curves: list[Curve], values: Tensor) -> Tensor:
    return torch.stack([curve(values[:, k]) for k, curve in enumerate(curves)], 1)


def _icc_curve(tag: bytes) -> Curve:
    """A `curv` or `para` tag (ICC.1:2022, §10.6 and §10.18)."""
    if tag.startswith(b"curv"):
        table = np.frombuffer(tag, ">u2", int.from_bytes(tag[8:12], "big"), 12)
        if len(table) < 2:
            return power_curve(int(table[0]) / 256 if len(table) else 1)
        inputs, outputs = np.linspace(0, 1, len(table)), table / 65535
        return lambda x: torch.from_numpy(np.interp(x.numpy(), inputs, outputs)).to(x)
    kind = int.from_bytes(tag[8:10], "big")
    count = {0: 1, 1: 3, 2: 4, 3: 5, 4: 7}[kind]
    numbers = (np.frombuffer(tag, ">i4", count, 12) / 65536).tolist()
    if kind == 0:
        return power_curve(numbers[0])
    gamma, a, b, c, d, e, f = [*numbers, 0, 0, 0, 0][:7]
    if kind < 3:
        return lambda x: (a * x + b).clamp(min=0) ** gamma + c
    return lambda x: torch.where(x >= d, (a * x + b).clamp(min=0) ** gamma + e, c * x + f)
