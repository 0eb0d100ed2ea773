import pytest
import torch
from diffusers import OmniGenTransformer2DModel

from omnipano.omni_core.model.config import OmniConfig
from omnipano.omni_core.model.prefix import Prefix, token_count
from omnipano.omni_core.model.transformer import OmniTransformer
from omnipano.omni_core.weights.checkpoint import open_checkpoint
from omnipano.omni_core.weights.keys import expected_shapes, gather
from omnipano.omni_core.weights.loading import load_model
from support import omnigen

CPU = torch.device("cpu")


def pieces(images, shape, seed=0):
    torch.manual_seed(seed)
    parts = [torch.randint(3, 300, (5 + seed,))]
    for _ in range(images):
        parts += [torch.randn(shape), torch.randint(3, 300, (3,))]
    return tuple(parts)


def velocity(network, parts, noisy, t):
    cache = network.prefill([Prefix(parts)], token_count(noisy), CPU)
    return network(noisy[None], torch.tensor([t]), cache)[0]


@pytest.mark.parametrize("save", [omnigen.save_diffusers, omnigen.save_original])
@pytest.mark.parametrize("original_max", [4096, 16], ids=["short", "long"])
@pytest.mark.parametrize(
    ("images", "shape"),
    [(0, (6, 4, 4, 4)), (1, (6, 4, 6, 6)), (3, (6, 4, 4, 4)), (1, (1, 4, 6, 10))],
)
def test_the_forward_pass_matches_diffusers(tmp_path, save, original_max, images, shape):
    oracle = omnigen.tiny_diffusers(original_max)
    network = load_model(open_checkpoint(save(oracle, tmp_path / "model"))).network
    parts, noisy = pieces(images, shape), torch.randn(shape)

    expected = omnigen.diffusers_velocity(oracle, parts, noisy, 0.3)

    assert (velocity(network, parts, noisy, 0.3) - expected).abs().max() < 1e-4


@pytest.mark.parametrize("original_max", [4096, 57, 56, 16])  # the sequence has 57 tokens
def test_the_layers_match_phi3(tmp_path, original_max):
    oracle = omnigen.tiny_diffusers(original_max)
    network = load_model(open_checkpoint(omnigen.save_original(oracle, tmp_path / "m"))).network
    parts, noisy = pieces(1, (6, 4, 4, 4)), torch.randn(6, 4, 4, 4)
    embedded, hidden = [], []
    oracle.layers[0].register_forward_pre_hook(lambda _, inputs: embedded.append(inputs[0]))
    omnigen.diffusers_velocity(oracle, parts, noisy, 0.7)
    *_, mask, positions = omnigen.sequence(parts, 24)
    additive = (1 - mask[:, None]) * torch.finfo(torch.float32).min
    phi3 = omnigen.phi3_of(oracle)
    expected = phi3(inputs_embeds=embedded[0], attention_mask=additive, position_ids=positions)
    network.llm.norm.register_forward_hook(lambda *call: hidden.append(call[-1]))

    velocity(network, parts, noisy, 0.7)

    assert (hidden[0] - expected.last_hidden_state[:, -24:]).abs().max() < 1e-4


def test_a_padded_batch_equals_its_rows_each_with_its_own_rope(tmp_path):
    oracle = omnigen.tiny_diffusers(original_max=50)
    network = load_model(open_checkpoint(omnigen.save_diffusers(oracle, tmp_path))).network
    rows = [pieces(images, (6, 4, 4, 4), seed=images) for images in (0, 2, 1)]
    noisy, times = torch.randn(3, 6, 4, 4, 4), [0.1, 0.5, 0.9]

    batch = network(noisy, torch.tensor(times), network.prefill(list(map(Prefix, rows)), 24, CPU))

    for result, *row in zip(batch, rows, noisy, times, strict=True):
        assert (result - omnigen.diffusers_velocity(oracle, *row)).abs().max() < 1e-4


def test_recomputing_leaves_the_gradients_alone(tmp_path):
    folder = omnigen.save_diffusers(omnigen.tiny_diffusers(), tmp_path)
    network = load_model(open_checkpoint(folder)).network
    weight = network.llm.layers[0].self_attn.qkv_proj.weight.requires_grad_()
    parts, noisy = pieces(1, (6, 4, 4, 4)), torch.randn(6, 4, 4, 4)
    gradients = []

    for network.recompute in (False, True):
        gradients += torch.autograd.grad(velocity(network, parts, noisy, 0.5).sum(), weight)

    torch.testing.assert_close(*gradients)


def test_at_full_size_keys_and_shapes_match_both_layouts():
    rope = {"short_factor": [1.0] * 48, "long_factor": [1.0] * 48}
    config = OmniConfig(3072, 8192, 32, 32, 32064, (1.0,) * 48, (1.0,) * 48)
    with torch.device("meta"):
        oracle = OmniGenTransformer2DModel(rope_scaling=rope)  # its defaults are the real model's
        ours = OmniTransformer(config)
        phi3 = omnigen.phi3_of(oracle)
    published = oracle.state_dict()
    original = omnigen.original_state(published)

    shapes = expected_shapes(config)

    assert (len(published), len(original)) == (275, 211)
    assert sum(weight.numel() for weight in ours.parameters()) == 3_762_072_592
    assert shapes == {key: tuple(tensor.shape) for key, tensor in original.items()}
    assert shapes == {key: torch.cat(rows).shape for key, rows in gather(published).items()}
    assert {key: shape for key, shape in shapes.items() if key.startswith("llm.")} == {
        f"llm.{key}": tensor.shape for key, tensor in phi3.state_dict().items()
    }
