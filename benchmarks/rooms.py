"""Time the renderer of rooms, on a CUDA card if there is one."""

import time

import torch

from omnipano.omni_core.rooms.pairs import render_pairs
from omnipano.sphere_core.datasets.tasks import TASKS

ON_CARD = torch.cuda.is_available()
DEVICE, ROOMS = ("cuda", 64) if ON_CARD else ("cpu", 4)


def clock() -> float:
    """Seconds: by the wall once a card is idle, or else of the processor's work."""
    if not ON_CARD:
        return time.process_time()
    torch.cuda.synchronize()
    return time.perf_counter()


def main() -> None:
    seeds = [f"timed_{index}" for index in range(ROOMS)]
    render_pairs(seeds[:1], TASKS, 64, DEVICE)
    for width in (512, 1024):
        for name, tasks in (("one panorama", ["text"]), ("all nine tasks", TASKS)):
            start = clock()
            render_pairs(seeds, tasks, width, DEVICE)
            print(f"{DEVICE}, {width} wide, {name}: {(clock() - start) / ROOMS:.3f} s a room")


if __name__ == "__main__":
    main()
