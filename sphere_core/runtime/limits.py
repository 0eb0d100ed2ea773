"""The largest picture and the longest video that the pack reads or makes."""

import psutil

BYTES_A_PIXEL = 24  # floats of three channels, and a copy for the next node
MAX_WIDTH = 16384
MAX_PIXELS = MAX_WIDTH * MAX_WIDTH // 2
PLACED_WIDTH = 8192  # the most that a photo is given unasked, when it goes onto a sphere
MAX_VIDEO_SIDE = 8192
MAX_FRAMES = 1_000_000  # nine hours at 30 frames a second


def require_size(width: int, height: int, name: str, remedy: str = "Scale it down first.") -> None:
    """Refuse a picture with more pixels than a 16K panorama, whatever its shape."""
    if width * height > MAX_PIXELS:
        raise ValueError(
            f"{name} is {width}x{height}, more pixels than the limit of "
            f"{MAX_WIDTH}x{MAX_WIDTH // 2}. {remedy}"
        )


def require_video_size(width: int, height: int, name: str, remedy: str) -> None:
    """Refuse a video with a side longer than 8K, which no common decoder takes."""
    if max(width, height) > MAX_VIDEO_SIDE:
        raise ValueError(
            f"{name} is {width}x{height}, but a video may be {MAX_VIDEO_SIDE} pixels a side. "
            f"{remedy}"
        )


def require_room(count: int, width: int, height: int) -> None:
    """Refuse a batch of pictures that would exhaust the memory, and so end the process."""
    needed, free = BYTES_A_PIXEL * count * width * height, psutil.virtual_memory().available
    if needed > free + psutil.swap_memory().free:
        raise ValueError(
            f"{count} pictures of {width}x{height} need {needed / 1e9:.0f} GB, but "
            f"{free / 1e9:.0f} GB are free. Ask for fewer frames, or smaller ones."
        )
