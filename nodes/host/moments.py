"""The moment of a VIDEO at which a viewer aimed a camera, or painted a mask."""

from torch.utils.weak import WeakIdKeyDictionary

_times = WeakIdKeyDictionary()  # a camera or a MASK -> seconds


def mark_time(seconds: float, *things: object) -> None:
    """Note that a viewer made some cameras or MASKs at this time of its VIDEO."""
    for thing in things:
        _times[thing] = seconds


def time_of(thing: object) -> float | None:
    """The time that `mark_time` noted, if it did."""
    seconds: float | None = _times.get(thing)
    return seconds
