from dataclasses import replace
from types import SimpleNamespace

import pytest
import scipy.linalg
import torch
from diffusers import StableDiffusionXLPipeline
from safetensors.torch import load_file, save_file

from harness.environment import VAE
from omnipano.sphere_core.asig.autoencoder import SphereVae, to_patches
from omnipano.sphere_core.asig.field_files import load_field
from omnipano.sphere_core.asig.padding import own_cells, seam_pad
from omnipano.sphere_core.asig.rendering import decode_sphere, render
from omnipano.sphere_core.asig.training.bases import Base, Text, starter_base
from omnipano.sphere_core.asig.training.field import FieldRecipe, train_field
from omnipano.sphere_core.asig.training.unet import PaddedNoiseObjective, UnetRecipe, train_unet
from omnipano.sphere_core.datasets.manifest import Example
from omnipano.sphere_core.geometry import Equirect, resample
from omnipano.sphere_core.metrics import ws_psnr
from omnipano.sphere_core.metrics.perceptual import Perceptual
from omnipano.sphere_core.training.muon import Muon
from omnipano.sphere_core.training.run import Run
from omnipano.sphere_core.vae.codec import load_vae
from support.diffusion import tiny_vae
from support.paths import EXAMPLES

PHOTO = [Example(EXAMPLES / "hotel_room.jpg", "", "hotel")]
QUICK = FieldRecipe(level=1, turns=1, steps=4, views=2, perceptual=0)


def trained_field(folder, vae, recipe, examples=PHOTO, **options):
    train_field(examples, vae, recipe, Run(folder / "f.safetensors", **options))
    return load_field(folder / "f.safetensors")


@pytest.fixture
def vae():
    return SphereVae(tiny_vae(), torch.device("cpu"), torch.float32)


@pytest.mark.parametrize("predicts_v", [False, True])
def test_eq_8_is_zero_for_the_true_padded_noise_and_drops_a_tenth_of_the_texts(
    tmp_path, predicts_v
):
    clean, alphas_cumprod, seen = (
        seam_pad(torch.randn(10, 4, 4, 4)),
        torch.linspace(0.9, 0.1, 1000),
        [],
    )
    save_file({"latents": clean.contiguous() * 2}, tmp_path / "a.safetensors")

    class Oracle(torch.nn.Module):
        device, config = torch.device("cpu"), SimpleNamespace(addition_embed_type=None)

        def forward(self, noisy, times, context, added_cond_kwargs):
            seen.extend([noisy, times.view(-1, 10), context.view(-1, 10)])
            a, start = (
                alphas_cumprod[times].view(-1, 1, 1, 1),
                clean.repeat(len(noisy) // 10, 1, 1, 1),
            )
            noise = (noisy - a.sqrt() * start) / (1 - a).sqrt()
            return SimpleNamespace(
                sample=a.sqrt() * noise - (1 - a).sqrt() * start if predicts_v else noise
            )

    texts = [Text(torch.full((1, 1, 1), value), None) for value in (1.0, 0.0)]
    objective = PaddedNoiseObjective(
        Base(Oracle(), alphas_cumprod, predicts_v, 0.5),
        [(tmp_path / "a.safetensors", texts[0])],
        texts[1],
    )

    assert objective([torch.Generator().manual_seed(0)] * 600) < 1e-10

    noisy, times, given = seen
    assert torch.equal(noisy, seam_pad(noisy))
    assert (times == times[:, :1]).all() and (given == given[:, :1]).all()
    assert 1 - given.mean() == pytest.approx(0.1, abs=0.035)


def test_a_field_learns_to_undo_its_decoder_s_faults(tmp_path, vae, hotel):
    recipe, sphere = replace(QUICK, steps=40, learning_rate=1e-2), Equirect(96, 48)

    field = trained_field(tmp_path, vae, recipe).field

    scene = decode_sphere(vae, vae.encode(to_patches(Equirect.of(hotel), hotel, 1)), field)
    truth = resample(hotel, Equirect.of(hotel), sphere)
    corrected, plain = (ws_psnr(*render(scene, each, [sphere]), truth) for each in (field, None))
    assert corrected > plain + 1
    assert [path.name for path in tmp_path.rglob("*.safetensors")] == ["f.safetensors"]


def test_a_whole_tuned_decoder_is_saved_under_a_checkpoint_s_names_and_the_vae_is_left_alone(
    tmp_path, vae
):
    before = {name: weight.clone() for name, weight in vae.decoder_weights().items()}
    recipe = replace(QUICK, steps=2, tune_decoder=True, adapter_steps=0)

    tuned = trained_field(tmp_path, vae, recipe).decoder

    assert tuned.keys() == before.keys()
    assert (
        0
        < (tuned["decoder.conv_out.weight"] - before["decoder.conv_out.weight"]).abs().max()
        < 1e-3
    )
    assert all(torch.equal(weight, before[name]) for name, weight in vae.decoder_weights().items())


def test_an_adapter_brings_copied_corners_nearer_to_real_ones_and_is_kept_on_resuming(
    tmp_path, vae, hotel
):
    recipe, seen = replace(QUICK, steps=1, tune_decoder=True, adapter_steps=30), []

    trained = trained_field(tmp_path, vae, recipe, report=seen.append, review_every=0)
    further = Run(tmp_path / "g.safetensors", resume=tmp_path / "f.safetensors", review_every=0)
    train_field(PHOTO, vae, replace(QUICK, steps=2), further)

    stock, adapter = replace(vae, padded=False), trained.field.adapter
    real = stock.encode(to_patches(Equirect.of(hotel), hotel, 1))
    before, after = (
        (each.coarse_features(seam_pad(real)) - stock.coarse_features(real))[..., own_cells(4)]
        for each in (vae, replace(vae, adapter=adapter))
    )
    assert after.norm() < 0.6 * before.norm() and not trained.decoder
    assert [bool(status.stage) for status in seen] == [True] * 30 + [False]
    resumed = load_field(further.output).field.adapter
    torch.testing.assert_close(resumed.state_dict(), adapter.state_dict(), atol=0, rtol=0)


def test_a_deleted_field_s_name_is_free_for_an_adapter_on_other_pictures(tmp_path, vae):
    recipe = replace(QUICK, steps=1, tune_decoder=True, adapter_steps=1)
    others = [Example(EXAMPLES / "room.png", "", "room")]
    trained_field(tmp_path, vae, recipe, review_every=0)
    (tmp_path / "f.safetensors").unlink()

    assert trained_field(tmp_path, vae, recipe, others, review_every=0).field.adapter


def test_a_run_that_began_on_the_whole_decoder_goes_on_with_it(tmp_path, vae):
    recipe = replace(QUICK, steps=2, tune_decoder=True)

    def interrupt(_status):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        trained_field(tmp_path, vae, replace(recipe, adapter_steps=0), report=interrupt)
    trained = trained_field(tmp_path, vae, recipe)

    assert trained.decoder and trained.field.adapter is None


@pytest.mark.parametrize("shape", [(12, 4), (4, 12)])
def test_muon_steps_along_the_gradient_s_polar_factor(shape):
    weight = torch.zeros(shape)
    weight.grad = torch.randn(shape, generator=torch.Generator().manual_seed(0))

    Muon([weight], lr=0.1).step()

    polar = torch.from_numpy(scipy.linalg.polar(weight.grad.numpy())[0])
    expected = -0.1 * max(1, shape[0] / shape[1]) ** 0.5 * polar
    torch.testing.assert_close(weight, expected, atol=2e-4, rtol=0)


def test_both_trainers_score_held_out_scenes_and_draw_samples(tmp_path, vae):
    examples, seen = [*PHOTO, Example(EXAMPLES / "room.png", "", "room")], []
    options = {"held_out": 0.5, "review_every": 2, "report": seen.append}
    base, encode = starter_base()

    trained_field(tmp_path, vae, replace(QUICK, steps=2), examples, **options)
    recipe, run = UnetRecipe(2, steps=2, batch_size=1), Run(tmp_path / "u.safetensors", **options)
    train_unet(examples, {"": encode("")}, base, vae, recipe, run)

    for status, height in zip(seen[1::2], (64, 128), strict=True):
        (_, before), (step, after) = status.held_out
        assert step == 2 and before != after and status.sample.shape == (3, height, 2 * height)
    # diffusers reads the LoRA into peft's layers
    fresh = starter_base()[0].unet
    factors, alphas = StableDiffusionXLPipeline.lora_state_dict(load_file(run.output))
    fresh.load_lora_adapter(factors, prefix="unet", network_alphas=alphas, adapter_name="default")
    torch.testing.assert_close(fresh.state_dict(), base.unet.cpu().state_dict(), atol=3e-4, rtol=0)


@pytest.mark.slow
def test_decoder_weights_are_named_as_in_the_real_checkpoint():
    ours, theirs = SphereVae(*load_vae()).decoder_weights(), load_file(VAE)

    assert ours.keys() == {key for key in theirs if key.startswith(("decoder.", "post_quant"))}
    for name, weight in ours.items():
        torch.testing.assert_close(weight.cpu(), theirs[name].to(weight.dtype))


@pytest.mark.slow
def test_lpips_minds_a_blur_more_than_a_shift_of_the_same_error(hotel):
    lpips, picture = Perceptual(), hotel[..., 256:352, 300:396]
    blurred = torch.nn.functional.avg_pool2d(picture, 5, 1, 2, count_include_pad=False)
    shifted = picture + (blurred - picture).square().mean().sqrt()

    assert lpips(picture, picture) == 0
    assert lpips(blurred, picture) > 0.15 > 4 * lpips(shifted, picture)
