import pytest
import torch

from omnipano.omni_core.prompts import tokenize
from omnipano.omni_core.training.losses import change_weights, flow_loss, noised
from omnipano.omni_core.training.objective import FlowObjective, Sample, sample_of
from omnipano.sphere_core.datasets.manifest import Record
from omnipano.sphere_core.datasets.tasks import TASKS
from support import omnigen


def test_the_path_runs_from_noise_to_data_at_the_target_velocity():
    data, noise = torch.randn(2, 2, 6, 4, 2, 2)
    velocity = noised(data, noise, torch.ones(2)) - noised(data, noise, torch.zeros(2))

    torch.testing.assert_close(noised(data, noise, torch.tensor([0.0, 1.0]))[0], noise[0])
    loss = flow_loss(velocity + 2, data, noise, torch.tensor(3.0))
    assert loss.tolist() == pytest.approx([12, 12], rel=1e-5)


@pytest.mark.parametrize(
    ("changed", "inside", "outside"),
    [(0, 0, 0), (10, 64, 1), (100, 10, 1), (500, 5, 1), (900, 1, 1)],
)
def test_a_smaller_change_weighs_more(changed, inside, outside):
    target = (torch.arange(1000) < changed).float()

    weights = change_weights(torch.zeros(1000), target)

    assert (weights[0], weights[-1]) == pytest.approx((inside, outside), abs=1e-3)


def test_only_object_and_light_edits_are_weighted():
    latents = {"in": torch.zeros(6, 4, 2, 2), "out": torch.zeros(6, 4, 2, 2)}
    latents["out"][0] = 1
    records = [Record(task, "do", ("in",), "out") for task in TASKS]

    samples = {r.task: sample_of(r, latents, omnigen.tiny_tokenizer()) for r in records}

    assert {t for t, s in samples.items() if s.weights.max() > 1} == {"remove", "add", "light"}


class Exact(torch.nn.Module):
    """The true velocity for data that is all 2s. It notes the prefixes and times that it gets."""

    def __init__(self):
        super().__init__()
        self.pos_embed, self.prefixes, self.times = torch.zeros(1), [], []

    def prefill(self, prefixes, *_):
        self.prefixes += prefixes

    def forward(self, x, t, _):
        self.times += t.tolist()
        return (2 - x) / (1 - t.view(-1, 1, 1, 1, 1))


def test_the_true_velocity_has_no_loss_and_a_tenth_of_conditions_are_dropped():
    tokenizer, model, data = omnigen.tiny_tokenizer(), Exact(), torch.full((6, 4, 2, 2), 2.0)
    sample = Sample(tokenize(tokenizer, "edit", [data]), data)

    loss = FlowObjective(model, tokenizer, [sample])([torch.Generator().manual_seed(0)] * 2000)

    dropped = [prefix for prefix in model.prefixes if len(prefix.pieces) == 1]
    assert loss < 1e-8
    assert len(dropped) == pytest.approx(200, abs=40)  # three standard deviations
    assert torch.equal(dropped[0].pieces[0], tokenize(tokenizer, "<cfg>").pieces[0])
    assert torch.tensor(model.times).logit().std() == pytest.approx(1, abs=0.05)
