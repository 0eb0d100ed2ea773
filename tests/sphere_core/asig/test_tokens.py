import pytest
import torch

from omnipano.sphere_core.asig.padding import own_cells, unstack
from omnipano.sphere_core.asig.tokens import pad_tokens
from omnipano.sphere_core.asig.training.flow import FlowModel, PaddedFlowObjective, sample_euler
from omnipano.sphere_core.geometry import Icosahedron, pixel_directions
from omnipano.sphere_core.training.cache import cached


@pytest.mark.parametrize(("token", "multiple"), [(1, 1), (2, 1), (2, 96)])
def test_a_corner_token_comes_from_the_token_that_looks_its_way(token, multiple):
    side = 32 // token
    rays = unstack(pixel_directions(Icosahedron(side)).movedim(-1, 0)[None]).flatten(2).mT
    kept = own_cells(32).view(side, token, side, token).any(3).any(1).flatten()
    text, filler = torch.rand(10, 7, 3), torch.rand(10, -(side**2) % multiple, 3)
    given = torch.cat([text, rays * kept[:, None], filler], 1)

    padded = pad_tokens(given, 32, token, multiple)

    words, tokens, rest = padded.split([7, side**2, filler.shape[1]], 1)
    assert torch.equal(words, text) and torch.equal(rest, filler)
    assert torch.equal(tokens[:, kept], rays[:, kept])
    assert (tokens - rays).norm(dim=-1).max() < 2.04 / side  # a row of the patch, in radians


def test_an_exact_denoiser_has_no_flow_loss_and_samples_its_scene(tmp_path):
    scene = torch.full((10, 4, 8, 8), 0.5)
    file = cached(tmp_path / "scene.safetensors", lambda: {"latents": scene})
    scales = (lambda x: 2 * x), (lambda x: x / 2)
    exact = FlowModel(lambda *_: 2 * scene, {}, torch.linspace(1e-4, 1, 1000), *scales)
    idle = exact._replace(denoise=lambda noisy, *_: noisy)
    draws = [torch.Generator().manual_seed(seed) for seed in range(8)]

    losses = [PaddedFlowObjective(m, None, [(file, "")], "")(draws) for m in (exact, idle)]

    assert losses == [pytest.approx(0, abs=1e-6), pytest.approx(2, rel=0.05)]  # E(noise - 1)²
    torch.testing.assert_close(sample_euler(exact, "", scene.shape), scene, atol=1e-3, rtol=0)
