"""FFmpeg's codecs for 16-bit PNG and Radiance pixels, through the PyAV that ComfyUI has."""

from typing import Any

import numpy as np

PNG_LAYOUTS = {1: "gray16be", 3: "rgb48be", 4: "rgba64be"}  # by the number of channels


def decode(codec: str, data: bytes) -> np.ndarray:
    """Samples (H, W, C) of 16 bits or floats."""
    import av

    decoder: Any = av.CodecContext.create(codec, "r")
    try:
        (frame,) = decoder.decode(av.Packet(data)) or decoder.decode()
    except (av.FFmpegError, ValueError) as error:
        raise OSError("its pixels can't be decoded") from error
    if frame.format.is_planar:
        return np.asarray(frame.to_ndarray())
    channels = len(frame.format.components)
    rows = np.frombuffer(frame.planes[0], ">u2").reshape(frame.height, -1)
    return rows[:, : frame.width * channels].reshape(frame.height, frame.width, channels)


def encode(codec: str, samples: np.ndarray) -> bytes:
    """A file's content, from grey, RGB or RGBA (H, W, C) of 16 bits, or RGB floats."""
    import av

    if samples.shape[-1] == 2:  # PyAV takes no grey with alpha
        samples = samples[..., [0, 0, 0, 1]]
    layout = "gbrpf32le" if codec == "hdr" else PNG_LAYOUTS[samples.shape[-1]]
    samples = np.ascontiguousarray(samples[..., 0] if samples.shape[-1] == 1 else samples)
    encoder: Any = av.CodecContext.create(codec, "w")
    encoder.height, encoder.width, encoder.pix_fmt = *samples.shape[:2], layout
    encoder.options = {"pred": "paeth", "compression_level": "4"} if codec == "png" else {}
    packets = encoder.encode(av.VideoFrame.from_ndarray(samples, layout)) + encoder.encode()
    return b"".join(map(bytes, packets))
