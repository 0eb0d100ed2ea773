"""A video's colour tags, and the conversion of its samples to and from RGB planes."""

from dataclasses import dataclass
from typing import Any

import av
import numpy as np
import torch
from av.filter import Graph
from torch import Tensor

from ...runtime.memory import as_float, zeros
from ..samples import to_samples

# The code points of ITU-T H.273, and FFmpeg's ranges.
BT709, UNSPECIFIED, BT601, BT2020 = 1, 2, 6, 9
MATRICES = {1: "bt709", 4: "fcc", 5: "bt470", 6: "smpte170m", 7: "smpte240m", 9: "bt2020"}
HDR_TRANSFERS = {16: "PQ", 18: "HLG"}
LIMITED, FULL = 1, 2
SD_SIZE = 1279, 576  # the largest untagged video that players take for BT.601
# Without accurate rounding, luma comes back 1.2 of 255 too dark.
EXACT = "accurate_rnd+full_chroma_int+full_chroma_inp"
# FFmpeg centres full-range chroma half a step low, which at 8 bits would turn grey green.
FULL_RANGE_DETOUR = "yuv420p14le"
DEEP_WHITE = 255 << 8  # of FFmpeg's 16-bit RGB, where that comes from YUV or goes to it
PLANE_ORDER = (1, 2, 0)  # FFmpeg's planes are green, blue and red. Packed RGB is 3 times as slow.


@dataclass(frozen=True)
class Colour:
    """How a video's samples are coded. RGB values keep its primaries and its transfer."""

    bits: int = 8
    matrix: int = BT709
    primaries: int = BT709
    transfer: int = BT709
    range: int = LIMITED

    @classmethod
    def of(cls, codec: Any, frame: av.VideoFrame) -> "Colour":
        """The tags of a decoder that has given a frame. With no matrix, it is a player's guess."""
        is_sd = frame.width <= SD_SIZE[0] and frame.height <= SD_SIZE[1]
        matrix = int(frame.colorspace)
        is_full = frame.color_range == FULL and not frame.format.is_rgb
        return cls(
            bits=max(component.bits for component in frame.format.components),
            matrix=matrix if matrix in MATRICES else (BT601 if is_sd else BT709),
            primaries=int(codec.color_primaries) or UNSPECIFIED,
            transfer=int(codec.color_trc) or UNSPECIFIED,
            range=FULL if is_full else LIMITED,
        )

    @classmethod
    def for_pictures(cls, bits: int, hdr_transfer: str) -> "Colour":
        """The tags for pictures in sRGB, or for those that an HDR video gave."""
        transfers = [code for code, name in HDR_TRANSFERS.items() if name == hdr_transfer]
        return cls(max(bits, 10), BT2020, BT2020, transfers[0]) if transfers else cls(bits)

    @property
    def is_deep(self) -> bool:
        """Whether bytes would lose precision."""
        return self.bits > 8

    @property
    def hdr_transfer(self) -> str:
        """The name of its transfer, if that is one for HDR."""
        return HDR_TRANSFERS.get(self.transfer, "")

    @property
    def coded_format(self) -> str:
        """The samples to encode, which are those that players take."""
        return "yuv420p10le" if self.is_deep else "yuv420p"

    @property
    def rgb_format(self) -> str:
        """The samples that stand between the video's and a tensor."""
        return "gbrp16le" if self.is_deep else "gbrp"

    def tag(self, codec: Any) -> None:
        """Give an encoder these tags."""
        codec.pix_fmt = self.coded_format
        codec.colorspace, codec.color_range = self.matrix, self.range
        codec.color_primaries, codec.color_trc = self.primaries, self.transfer

    def to_rgb(self, size: tuple[int, int]) -> "Scaler":
        """What makes planar RGB of a decoded frame, at a size."""
        return Scaler(size, [self.rgb_format], self._scaler_options("in"))

    def from_rgb(self, size: tuple[int, int]) -> "Scaler":
        """What makes a frame for the encoder of planar RGB, at a size."""
        detour = [FULL_RANGE_DETOUR] if self.range == FULL else []
        return Scaler(size, [*detour, self.coded_format], self._scaler_options("out"))

    def to_coded(self, size: tuple[int, int]) -> "Scaler":
        """What makes a frame for the encoder of a decoded one, at a size."""
        options = f"{self._scaler_options('in')}:{self._scaler_options('out')}"
        return Scaler(size, [self.coded_format], options)

    def _scaler_options(self, side: str) -> str:
        range_name = "full" if self.range == FULL else "limited"
        return f"{side}_color_matrix={MATRICES[self.matrix]}:{side}_range={range_name}"


class Scaler:
    """Converts frames with FFmpeg's `scale`, which alone takes its accuracy flags in PyAV 16."""

    def __init__(self, size: tuple[int, int], formats: list[str], options: str) -> None:
        self._size, self._formats, self._options = size, formats, options
        self._graph: Any = None
        self._input: tuple[object, ...] = ()

    def __call__(self, frame: av.VideoFrame) -> av.VideoFrame:
        given = frame.width, frame.height, frame.format.name, frame.colorspace, frame.color_range
        if given != self._input:
            self._graph, self._input = self._graph_for(frame), given
        self._graph.push(frame)
        converted: av.VideoFrame = self._graph.pull()
        return converted

    def _graph_for(self, frame: av.VideoFrame) -> Any:
        width, height = self._size
        kernel = "area" if 2 * width <= frame.width else "bicubic"
        source = (
            f"video_size={frame.width}x{frame.height}:pix_fmt={frame.format.name}:time_base=1"
            f":colorspace={int(frame.colorspace)}:range={int(frame.color_range)}"
        )
        graph = Graph()
        nodes = [graph.add("buffer", source)]
        for format in self._formats:
            nodes.append(
                graph.add("scale", f"{width}:{height}:flags={kernel}+{EXACT}:{self._options}")
            )
            nodes.append(graph.add("format", format))
        graph.link_nodes(*nodes, graph.add("buffersink")).configure()
        return graph


def to_pixels(frame: av.VideoFrame, colour: Colour) -> Tensor:
    """A frame of planar RGB as (1, 3, H, W): bytes, or floats if it is deep."""
    like = torch.empty(0, dtype=torch.float32 if colour.is_deep else torch.uint8)
    pixels = zeros((1, 3, frame.height, frame.width), like)
    for channel, plane in zip(PLANE_ORDER, planes_of(frame), strict=True):
        pixels[0, channel].numpy()[:] = plane
    if not colour.is_deep:
        return pixels
    white = 2**16 - 2 ** (16 - colour.bits) if colour.range == FULL else DEEP_WHITE
    return pixels.div_(white).clamp_(max=1)


def from_pixels(pixels: Tensor, colour: Colour) -> av.VideoFrame:
    """A picture (1, 3, H, W) in 0..1 as a frame of planar RGB."""
    frame = av.VideoFrame(pixels.shape[-1], pixels.shape[-2], colour.rgb_format)
    for channel, plane in zip(PLANE_ORDER, planes_of(frame), strict=True):
        values = pixels[:, channel]
        if colour.is_deep:
            values = as_float(values).clamp(max=1).mul_(DEEP_WHITE / 65535)
        plane[:] = to_samples(values, 16 if colour.is_deep else 8)[..., 0]
    return frame


def planes_of(frame: Any) -> list[np.ndarray]:
    """Views (h, w) of a frame's own memory."""
    dtype = np.uint16 if frame.format.components[0].bits > 8 else np.uint8
    return [np.frombuffer(it, dtype).reshape(it.height, -1)[:, : it.width] for it in frame.planes]
