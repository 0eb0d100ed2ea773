import pytest
import torch
from torch.nn import functional as F

from omnipano.sphere_core.asig.autoencoder import SphereVae
from omnipano.sphere_core.asig.cube import cube_pad, on_cube, shared_attention
from omnipano.sphere_core.asig.meshes import decode_cube, encode_cube, laid_out
from omnipano.sphere_core.geometry import CubeStrip, Equirect, resample
from omnipano.sphere_core.seamless.wrap import own_padding
from omnipano.sphere_core.vae.codec import load_vae
from support.diffusion import tiny_sd15, tiny_vae
from support.sphere import edge_step, erp_rays, face_rays, waves

FACES = torch.randn(6, 4, 8, 8, generator=torch.Generator().manual_seed(0))
TEXT = torch.randn(6, 2, 768, generator=torch.Generator().manual_seed(1))


@pytest.mark.parametrize(("size", "margin"), [(1, 1), (12, 1), (32, 3)])
def test_a_padded_cell_is_the_neighbour_s_cell_in_its_direction(size, margin):
    rays = torch.stack(face_rays(size)).movedim(-1, 1)

    padded = cube_pad(rays, margin)

    assert torch.equal(padded[..., margin:-margin, margin:-margin], rays)
    assert torch.equal(padded[0, :, margin:-margin, -margin], rays[1, :, :, 0])  # front to right
    assert torch.equal(padded[4, :, margin:-margin, -margin], rays[1, :, 0].flip(-1))  # up to right
    steps = [padded.diff(dim=axis).norm(dim=1).max() for axis in (-1, -2)]
    assert max(steps) <= 2.1 * 2 / size


@torch.no_grad()
def test_with_zeros_for_padding_and_nothing_shared_the_unet_is_the_stock_one():
    unet, changed = tiny_sd15(), FACES.clone()
    changed[2] += 1
    stock = unet(FACES, 500, TEXT).sample

    with own_padding([unet], lambda maps, padding: F.pad(maps, [padding[0]] * 4), both=True):
        torch.testing.assert_close(unet(FACES, 500, TEXT).sample, stock, atol=1e-5, rtol=0)
    with on_cube(unet):
        joined = unet(torch.cat([FACES, changed]), 500, TEXT.repeat(2, 1, 1)).sample
        torch.testing.assert_close(unet(FACES, 500, TEXT).sample, joined[:6], atol=1e-4, rtol=0)
    assert (joined[6] - joined[0]).abs().max() > 1e-3
    assert torch.equal(unet(changed, 500, TEXT).sample[0], stock[0])


@torch.no_grad()
def test_self_attention_spans_the_six_faces():
    block = torch.nn.ModuleDict(
        {"block": tiny_sd15().mid_block.attentions[0].transformer_blocks[0]}
    )
    attention, tokens = block.block.attn1, torch.randn(6, 5, block.block.attn1.to_q.in_features)

    with shared_attention(block):
        shared = attention(tokens)

    torch.testing.assert_close(shared, attention(tokens.view(1, 30, -1)).view(6, 5, -1))


@torch.no_grad()
def test_face_by_face_the_vae_gives_what_it_does_on_all_six():
    picture, module = waves(erp_rays(128)), tiny_vae()
    whole, apart = (
        SphereVae(module, torch.device("cpu"), torch.float32, None, n) for n in (999, 1)
    )

    latents = encode_cube(whole, picture, 2)

    torch.testing.assert_close(encode_cube(apart, picture, 2), latents, atol=1e-3, rtol=0)
    torch.testing.assert_close(
        decode_cube(apart, latents), decode_cube(whole, latents), atol=1e-3, rtol=0
    )


@pytest.mark.slow
@torch.no_grad()
def test_a_plain_ceiling_with_no_grain_passes_the_real_vae_within_2_of_255():
    vae, rays = SphereVae(*load_vae()), erp_rays(256)
    plain = (0.7 + 0.08 * rays[..., 1] + 0.04 * rays[..., 0]).float().expand(1, 3, -1, -1)

    faces = decode_cube(vae, encode_cube(vae, plain, 8)).cpu()

    result = resample(laid_out(faces), CubeStrip(64), Equirect.of(plain))
    assert edge_step(faces) < 1.3
    assert (result - plain).square().mean().sqrt() < 2 / 255
