"""The largest picture that the pack reads or makes."""

MAX_WIDTH = 16384
MAX_PIXELS = MAX_WIDTH * MAX_WIDTH // 2


def require_size(width: int, height: int, name: str, remedy: str = "Scale it down first.") -> None:
    """Refuse a picture with more pixels than a 16K panorama, whatever its shape."""
    if width * height > MAX_PIXELS:
        raise ValueError(
            f"{name} is {width}x{height}, more pixels than the limit of "
            f"{MAX_WIDTH}x{MAX_WIDTH // 2}. {remedy}"
        )
