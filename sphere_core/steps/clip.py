"""A video as a lazy source of frames, with the fitted steps that each will pass through."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from typing import Generic, Protocol, TypeVar, overload

from ..frames.frame import Frame
from ..geometry import Equirect
from ..geometry.projection import Aimed
from ..runtime.progress import check_interrupt
from ..runtime.report import Report
from .reprojection import Reprojection, pose_after, reproject_frame
from .step import Step, Transform, key_frame, unchanged

KEPT_FRAMES = 3  # that were last asked for by index. Most fits ask for the middle one.
INSTANT = 1e-4  # seconds, within which two times are the same


class Footage(Protocol):
    """Frames that can be read by their numbers, which each carries in its metadata."""

    @property
    def times(self) -> Sequence[float]:
        """The second at which each frame begins, and then that at which the last one ends."""

    def frames(self, numbers: Iterable[int], eye_size: tuple[int, int] | None) -> Iterator[Frame]:
        """Read frames in rising order. If a size is given, each eye is reduced to it."""


AnyFootage = TypeVar("AnyFootage", bound=Footage, covariant=True)


def _run_in_place(transform: Transform, frame: Frame) -> Frame:
    return transform(frame)


@dataclass(frozen=True, eq=False)
class Clip(Sequence[Frame], Generic[AnyFootage]):
    """The frames `numbers` of some `footage`, after its `stages`. None is made until it is read.

    A stage is a `Reprojection`, or else a retouch, which moves nothing. `offload` runs each
    resampling, perhaps on another device.
    """

    footage: AnyFootage
    numbers: range
    stages: tuple[Transform, ...] = ()
    offload: Callable[[Transform, Frame], Frame] = _run_in_place
    eye_size: tuple[int, int] | None = None  # at which the footage is read
    _kept: dict[object, Frame] = field(default_factory=dict)  # shared by clips of one footage

    @classmethod
    def of(cls, footage: AnyFootage) -> "Clip[AnyFootage]":  # type: ignore[misc]
        """All of some footage, as it is."""
        return cls(footage, range(len(footage.times) - 1))

    def __len__(self) -> int:
        return len(self.numbers)

    @overload
    def __getitem__(self, index: int) -> Frame: ...

    @overload
    def __getitem__(self, index: slice) -> "Clip[AnyFootage]": ...

    def __getitem__(self, index: int | slice) -> "Frame | Clip[AnyFootage]":
        if isinstance(index, slice):
            return replace(self, numbers=self.numbers[index])
        key = self.numbers[index], self.eye_size, tuple(map(_Identity, self.stages))
        if key in self._kept:
            frame = self._kept.pop(key)
        elif self.stages:  # from the stored frame, since seeking it again may take seconds
            frame = replace(self, stages=())[index]
            for transform in _passes(self.stages, self.offload):
                frame = transform(frame)
        else:
            (frame,) = self.read([index])
        self._kept[key] = frame
        for oldest in list(self._kept)[:-KEPT_FRAMES]:
            del self._kept[oldest]
        return frame

    def __iter__(self) -> Iterator[Frame]:
        self._kept.clear()  # Their room is needed now.
        return self.read(range(len(self)))

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        """Make the frames of some rising indices, in one pass through the footage."""
        passes = _passes(self.stages, self.offload)
        numbers = (self.numbers[index] for index in indices)
        for frame in self.footage.frames(numbers, self.eye_size):
            check_interrupt()
            for transform in passes:
                frame = transform(frame)
            yield frame

    @property
    def start(self) -> float:
        """The second of the footage at which it begins."""
        return self.footage.times[self.numbers[0]]

    @property
    def duration(self) -> float:
        """Its length in seconds."""
        return self.footage.times[self.numbers.stop] - self.start

    @property
    def times(self) -> list[float]:
        """The second at which each frame begins, from 0."""
        return [self.footage.times[number] - self.start for number in self.numbers]

    @property
    def reprojections(self) -> list[Reprojection]:
        """Its stages, less the retouches."""
        return [stage for stage in self.stages if isinstance(stage, Reprojection)]

    @property
    def is_untrimmed(self) -> bool:
        """Whether it has all the frames of its footage."""
        return len(self) == len(self.footage.times) - 1

    @property
    def is_copy(self) -> bool:
        """Whether it is all its footage as that is stored, under other 360 tags at most."""
        are_copies = (isinstance(stage, Reprojection) and stage.is_copy for stage in self.stages)
        return self.is_untrimmed and all(are_copies)

    @property
    def is_one_resampling(self) -> bool:
        """Whether its stages only move the pixels of its footage as that comes, and all at once."""
        chain = self.reprojections
        if not chain or len(chain) < len(self.stages):
            return False
        return chain[0].prepare is unchanged and all(b.can_follow(a) for a, b in pairwise(chain))

    @property
    def has_moving_view(self) -> bool:
        """Whether its frames are turned differently, as by Stabilise."""
        return any(each.path for each in self.reprojections)

    def index_at(self, seconds: float) -> int:
        """The index of the frame that shows at a time, or else of the nearest."""
        begun = bisect_right(self.numbers, self.start + seconds + INSTANT, key=self._time_of)
        return max(0, begun - 1)

    def pose(self, index: int) -> Aimed:
        """How the footage's axes lie in one of its frames."""
        return pose_after(each.at(self.numbers[index]) for each in self.reprojections)

    def offloaded(self, offload: Callable[[Transform, Frame], Frame]) -> "Clip[AnyFootage]":
        """This clip with another way to run its resamplings."""
        return replace(self, offload=offload)

    def then(self, transform: Transform) -> "Clip[AnyFootage]":
        """This clip with one more stage."""
        return self if transform is unchanged else replace(self, stages=(*self.stages, transform))

    def after(self, steps: Iterable[Step], report: Report) -> "Clip[AnyFootage]":
        """Fit each step once, to what those before it make of the clip."""
        clip = self
        for step in steps:
            clip = clip.then(step.fit(clip, report))
        return clip

    def unturned(self) -> "Clip[AnyFootage]":
        """This clip before the turns of its sphere, where the camera's support lies still."""
        first_turn = len(self.stages)
        for index, stage in reversed([*enumerate(self.stages)]):
            if isinstance(stage, Reprojection) and not stage.is_between_spheres:
                break
            if isinstance(stage, Reprojection) and stage.is_turn:
                first_turn = index
        return replace(self, stages=self.stages[:first_turn])

    def turn_at(self, index: int) -> Aimed:
        """How the axes of a frame of `unturned` lie in this clip's."""
        return self.pose(index).mount(self.unturned().pose(index).unmount(Aimed()))

    def retouched(self, retouch: Transform) -> "Clip[AnyFootage]":
        """This clip with a retouch of `unturned`, so that its turns stay one resampling."""
        unturned = self.unturned()
        later = self.stages[len(unturned.stages) :]
        return replace(self, stages=(*unturned.then(retouch).stages, *later))

    def without_retouches(self) -> "Clip[AnyFootage]":
        """This clip with only what moves its pixels, which is quicker to analyse."""
        return replace(self, stages=tuple(self.reprojections))

    def trimmed(self, start: float, duration: float = 0) -> "Clip[AnyFootage]":
        """The frames that begin within `duration` seconds of `start`, or with 0 all from there."""
        begins = self.start + start - INSTANT
        first = bisect_left(self.numbers, begins, key=self._time_of)
        last = bisect_left(self.numbers, begins + duration, key=self._time_of) if duration else None
        if not self.numbers[first:last]:
            raise ValueError(
                f"No frame is left after the trim: the clip lasts {self.duration:.2f} s, and the "
                f"trim starts at {start:g} s. Choose an earlier start, or a longer duration."
            )
        return self[first:last]

    def reduced_sphere(self, width: int) -> "Clip[AnyFootage]":
        """A small copy of the left eye of a whole sphere.

        The decoder reduces footage that is only turned, twenty times as fast as a warp would.
        """
        sphere, small = key_frame(self).require_sphere(), Equirect(width, width // 2)
        clip = self.then(Reprojection(sphere, small, filter="smooth", left_eye_only=True))
        stored = replace(self, stages=())
        is_only_turned = all(
            isinstance(stage, Reprojection)
            and stage.is_between_spheres
            and stage.prepare is unchanged
            for stage in self.stages
        )
        if is_only_turned and isinstance(key_frame(stored).projection, Equirect):
            return replace(clip, eye_size=(small.width, small.height))
        return clip

    def _time_of(self, number: int) -> float:
        return self.footage.times[number]


@dataclass(frozen=True, eq=False)
class _Identity:
    """A key for an object that may not be hashable. It keeps that alive, so its id stays unique."""

    thing: object

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Identity) and other.thing is self.thing

    def __hash__(self) -> int:
        return id(self.thing)


def _passes(
    stages: Sequence[Transform], offload: Callable[[Transform, Frame], Frame]
) -> list[Transform]:
    """The stages, with each run of reprojections as one resampling."""
    passes: list[Transform] = []
    run: list[Reprojection] = []
    for stage in stages:
        if not isinstance(stage, Reprojection):
            passes.append(stage)
            run = []
        elif run and stage.can_follow(run[-1]):
            run.append(stage)
        else:
            run = [stage]
            passes.append(partial(offload, partial(reproject_frame, run)))
    return passes
