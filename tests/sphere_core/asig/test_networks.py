from dataclasses import replace
from unittest.mock import patch

import pytest
import torch
from torch.nn import functional as F

from omnipano.sphere_core.asig.adapter import BorderAdapter
from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.hooks import padded_convolutions, seam_aware, shared_norms
from omnipano.sphere_core.asig.padding import own_cells, seam_pad
from omnipano.sphere_core.vae.codec import load_vae
from support.diffusion import full_sdxl, tiny_sd15, tiny_vae

LATENTS = torch.randn(10, 4, 4, 4, generator=torch.Generator().manual_seed(0))


@pytest.mark.slow
def test_sdxl_has_49_convolutions_to_pad_and_its_decoder_35():
    unet = full_sdxl()

    assert unet.num_parameters() == 2_567_463_684
    assert len(padded_convolutions(unet)) == 49
    assert len(padded_convolutions(load_vae()[0].decoder)) == 35


@pytest.mark.parametrize("kind", ["unet", "decoder"])
def test_an_identity_table_gives_the_stock_network_and_the_real_one_joins_patches(kind):
    network = tiny_sd15() if kind == "unet" else tiny_vae().decoder
    text, changed = torch.ones(10, 2, 768), LATENTS.clone()
    changed[1] += 1

    def run(latents):
        return network(latents, 500, text).sample if kind == "unet" else network(latents)

    stock = run(LATENTS)
    with (
        seam_aware(network),
        patch("omnipano.sphere_core.asig.hooks.seam_pad", torch.clone),
    ):
        assert torch.equal(run(LATENTS), stock)
    with seam_aware(network):
        assert (run(changed) - run(LATENTS))[0].abs().max() > 1e-3
    with pytest.raises(ValueError, match="multiple of 10"), seam_aware(network):
        run(LATENTS[:7])
    assert torch.equal(run(changed)[0], stock[0])


@pytest.mark.parametrize("shape", [(20, 4, 6, 6), (20, 4, 36)])
def test_shared_norms_take_one_mean_and_variance_a_scene(shape):
    norm = torch.nn.GroupNorm(2, 4).requires_grad_(False)
    maps = torch.rand(shape) + torch.arange(20.0).view(-1, *[1] * (len(shape) - 1))
    groups = maps.view(2, 10, 2, -1)
    variance, mean = torch.var_mean(groups, (1, 3), correction=0, keepdim=True)

    with shared_norms(norm):
        shared = norm(maps)

    torch.testing.assert_close(shared, ((groups - mean) / (variance + 1e-5).sqrt()).view(shape))


def test_a_corner_s_own_values_never_reach_the_decoded_picture():
    vae = SphereVae(tiny_vae(), torch.device("cpu"), torch.float32)

    assert torch.equal(vae.decode(LATENTS)[0], vae.decode(seam_pad(LATENTS))[0])


def random_adapter(channels):
    adapter = BorderAdapter(channels, 4, 8).requires_grad_(False)
    for weight in adapter.parameters():
        weight.normal_(std=0.05)
    return adapter


@torch.no_grad()
def test_without_padding_the_decoder_is_that_of_diffusers_under_shared_norms():
    vae = SphereVae(tiny_vae(), torch.device("cpu"), torch.float32, padded=False)

    with shared_norms(vae.module.decoder):
        expected = vae.module.decode(LATENTS).sample / 2 + 0.5

    torch.testing.assert_close(vae.decode(LATENTS)[0], expected, atol=1e-4, rtol=0)


def test_an_adapter_is_plain_padding_beyond_three_cells_from_a_border():
    maps, (layer,) = torch.randn(20, 6, 16, 16), random_adapter([6])
    own = own_cells(16)[None].float()
    cross = torch.tensor([[[[0.0, 1, 0], [1, 1, 1], [0, 1, 0]]]])
    inside, outside = own, 1 - own
    for _ in range(4):  # a cell's ring is its distance from the border, in steps along the axes
        inside, outside = (F.conv2d(each, cross, padding=1).sign() for each in (inside, outside))
    far = (inside * outside)[0] == 0

    change = (layer(maps) - seam_pad(maps)).abs().amax((0, 1))

    assert far.sum() > 40 and not change[far].any()
    assert change[own_cells(16) ^ own_cells(16).roll(1, 0)].all()


@pytest.mark.parametrize("adapted", [False, True])
@torch.no_grad()
def test_patch_by_patch_gives_what_all_at_once_does(adapted):
    module = tiny_vae()
    for weight in module.parameters():  # so that the norms' own weights matter
        weight += 0.1 * torch.randn_like(weight) * (weight.ndim == 1)
    whole = SphereVae(module, torch.device("cpu"), torch.float32)
    whole = replace(whole, adapter=random_adapter(whole.adapter_channels()) if adapted else None)
    frugal, pictures = replace(whole, patchwise_from=0), torch.rand(10, 3, 32, 32)

    def keep(_level, features):
        return features[:, :5]

    close = {"atol": 1e-4, "rtol": 0}
    torch.testing.assert_close(frugal.decode(LATENTS, keep), whole.decode(LATENTS, keep), **close)
    torch.testing.assert_close(frugal.encode(pictures), whole.encode(pictures), **close)


def test_on_own_cells_is_the_plain_block_with_the_corners_masked_out_and_then_padded():
    network = tiny_sd15()
    block = next(
        m for m in network.modules() if hasattr(m, "transformer_blocks")
    ).transformer_blocks[0]
    cells, text = torch.randn(20, 64, block.norm1.normalized_shape[0]), torch.randn(20, 2, 768)
    mask = torch.where(own_cells(8), 0.0, -1e4).view(1, 1, 64).expand(20, -1, -1)

    plain = block(cells, mask, text).mT.unflatten(-1, (8, 8))
    with seam_aware(network, own_cells=True):
        cheap = block(cells, None, text).mT.unflatten(-1, (8, 8))

    torch.testing.assert_close(cheap, seam_pad(plain), atol=1e-4, rtol=0)
