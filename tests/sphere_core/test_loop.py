import pytest
import torch

from omnipano.sphere_core.training.loop import Schedule, train


class NoisyBowl(torch.nn.Module):
    """The mean squared distance to points scattered about 3."""

    def __init__(self):
        super().__init__()
        self.centre = torch.nn.Parameter(torch.zeros(2))

    def forward(self, generator):
        return (self.centre - 3 - 0.3 * torch.randn(8, 2, generator=generator)).square().mean()


class Killed(Exception):
    pass


def run(path, steps, die_at=None, run_id="bowl", rate=0.2):
    bowl, seen = NoisyBowl(), []

    def report(step, _loss):
        seen.append(step)
        if step == die_at:
            raise Killed

    schedule = Schedule(steps, accumulation=2, warmup=2, decay=0.7, checkpoint_every=3)
    train(bowl, [torch.optim.Adam(bowl.parameters(), rate)], schedule, path, run_id, report)
    return bowl.centre.detach().cpu(), seen


def test_training_finds_the_minimum(tmp_path):
    assert (run(tmp_path / "state.pt", 150)[0] - 3).abs().max() < 0.05


def test_a_killed_run_resumes_exactly(tmp_path):
    with pytest.raises(Killed):
        run(tmp_path / "killed.pt", 6, die_at=4)

    resumed, steps = run(tmp_path / "killed.pt", 6)

    assert steps == [4, 5, 6]
    assert torch.equal(resumed, run(tmp_path / "whole.pt", 6)[0])


def test_another_run_s_checkpoint_is_not_resumed(tmp_path):
    run(tmp_path / "state.pt", 3)

    with pytest.raises(ValueError, match="other data or settings"):
        run(tmp_path / "state.pt", 6, run_id="another")


def test_a_loss_that_blows_up_stops_the_run(tmp_path):
    with pytest.raises(FloatingPointError, match="lower learning rate"):
        run(tmp_path / "state.pt", 6, rate=1e30)
