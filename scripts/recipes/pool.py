"""Latents on the training device, made shard by shard as training goes, and kept on disk too."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from omnipano.omni_core.rooms.pairs import Pair
from omnipano.sphere_core.files.tensors import map_tensors, read_header, write_tensors

from .timing import Timer

KIND, VERSION = "recipe-shard", 1
MEMORY_SHARE = 0.25  # of the device's, beyond which the oldest shards leave


class Entry(NamedTuple):
    """A pair, whose pictures are places in its shard's latents."""

    scene: str
    task: str
    instruction: str
    inputs: list[int]
    output: int


@dataclass(frozen=True)
class Shard:
    """Some pairs, and the latents (N, ...) of their distinct pictures."""

    entries: Sequence[Entry]
    latents: Tensor

    @classmethod
    def of(cls, pairs: Sequence[Pair], encode: Callable[[Tensor], Tensor]) -> "Shard":
        """Encode the pairs' panoramas (N, 3, H, W) together, and each only once."""
        pictures = {id(each): each for pair in pairs for each in (*pair.inputs, pair.output)}
        places = {key: place for place, key in enumerate(pictures)}

        def entry(pair: Pair) -> Entry:
            inputs, output = [places[id(each)] for each in pair.inputs], places[id(pair.output)]
            return Entry(pair.scene, pair.task, pair.instruction, inputs, output)

        return cls([*map(entry, pairs)], encode(torch.stack([*pictures.values()])))


class Pool:
    """The training items that `unpack` finds in the newest shards. `make` gives shard number k.

    The shards lie in the `timer`'s folder, and `seconds` is all the time that making them took.
    """

    def __init__(
        self, timer: Timer, make: Callable[[int], Shard], unpack: Callable[[Shard], list]
    ) -> None:
        self.timer, self._make, self._unpack = timer, make, unpack
        self._items: dict[Path, list] = {}
        self.made, self.pictures, self.seconds = 0, 0, 0.0
        for file in sorted((timer.folder / "pool").glob("*.safetensors")):
            self._load(file)

    def __iter__(self) -> Iterator:
        return (item for items in self._items.values() for item in items)

    def grow(self) -> None:
        """Add the next shard. In a full pool, it takes the oldest one's place."""
        start, file = self.timer.used, self.timer.folder / "pool" / f"{self.made:07}.safetensors"
        with torch.no_grad():
            shard = self._make(self.made)
        tensors = {"latents": shard.latents.cpu()}  # which waits, so that the time is true
        self._items[file] = self._unpack(shard)
        self.made, self.pictures = self.made + 1, self.pictures + len(shard.latents)
        self.seconds += self.timer.used - start
        totals = [self.made, self.pictures, self.seconds]
        write_tensors(file, tensors, KIND, VERSION, {"entries": shard.entries, "totals": totals})
        capacity = max(1, MEMORY_SHARE * self.timer.plan.memory // shard.latents.nbytes)
        while len(self._items) > capacity:
            oldest = next(iter(self._items))
            del self._items[oldest]
            oldest.unlink()

    def _load(self, file: Path) -> None:
        header = read_header(file, KIND, VERSION)
        latents = map_tensors(file)["latents"].to(self.timer.plan.device, copy=True)
        self._items[file] = self._unpack(Shard([Entry(*row) for row in header["entries"]], latents))
        self.made, self.pictures, self.seconds = header["totals"]
