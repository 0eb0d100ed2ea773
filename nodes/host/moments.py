"""The moment of a VIDEO at which a viewer aimed a camera, or painted a mask."""

from torch.utils.weak import WeakIdKeyDictionary

_times = WeakIdKeyDictionary()  # a camera or a MASK -> seconds


def mark_time(thing: object, seconds: float) -> None:
    """Note that a viewer made a camera or a MASK at this time of its VIDEO."""
    _times[thing] = seconds


def time_of(thing: object) -> float | None:
    """The time that `mark_time` noted, if it did."""
    seconds: float | None = _times.get(thing)
    return seconds
