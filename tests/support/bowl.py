"""A training problem with a known answer. As a program, it trains until it is killed in a save."""

import os
import signal
import sys
from pathlib import Path

import torch

from omnipano.sphere_core.training.loop import Schedule, TrainingTask, train
from omnipano.sphere_core.training.run import Run


class NoisyBowl(torch.nn.Module):
    """The mean squared distance to points scattered about 3."""

    def __init__(self):
        super().__init__()
        self.centre = torch.nn.Parameter(torch.zeros(2))

    def forward(self, generators):
        points = torch.stack([3 + 0.3 * torch.randn(2, generator=each) for each in generators])
        return (self.centre - points.to(self.centre)).square().mean()


def learn(
    folder, steps, micro_batch_size=8, run_id="bowl", rate=0.2, extras=None, read_every=1, **run
):
    bowl = NoisyBowl()
    schedule = Schedule(
        steps, 16, micro_batch_size, 2, 0.7, checkpoint_every=3, read_every=read_every
    )
    task = TrainingTask(bowl, [torch.optim.Adam(bowl.parameters(), rate)], schedule, run_id)
    train(task._replace(**extras(bowl)) if extras else task, Run(folder / "bowl", **run))
    return bowl.centre.detach().cpu()


if __name__ == "__main__":
    save = torch.save

    def save_and_die(state, file):
        save(state, file)
        if state["step"] == 6:
            file.truncate(file.tell() // 2)
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    torch.save = save_and_die
    learn(Path(sys.argv[1]), 9)
