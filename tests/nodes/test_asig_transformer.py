"""ASIG on ComfyUI's own flow transformers, at tiny size."""

import pytest
import torch

from harness.server import PromptError
from omnipano.sphere_core.asig.padding import seam_pad
from support.flow_training import trained_and_sampled
from support.graphs import node, ours, run_latent


@pytest.mark.parametrize("architecture", ["flux dev", "z-image", "klein", "qwen", "krea 2"])
def test_it_trains_a_lora_that_the_stock_loader_applies_too(server, architecture):
    name = f"patches_{architecture.split()[0]}"
    graph = trained_and_sampled(architecture, name, review_every=2 * (architecture == "qwen"))

    shape, _ = server.wait(server.queue(graph))["probe"]["probe"]
    trained = run_latent(server, graph)
    graph["sampler"]["inputs"] |= {"model": ["tiny", 0], "allow_untrained": True}
    plain = run_latent(server, graph)
    graph["sampler"]["inputs"]["model"] = ["lora", 0]
    lora = {"lora_name": f"{name}.safetensors", "strength_model": 1}
    graph["lora"] = node("LoraLoaderModelOnly", model=["tiny", 0], **lora)

    assert shape == [1, 128, 256, 3] and torch.equal(trained, seam_pad(trained))
    assert (trained - plain).abs().mean() > 0.002 * plain.std()
    torch.testing.assert_close(run_latent(server, graph), trained)


def test_an_encoded_sphere_comes_back_at_denoise_0_and_a_wrong_level_is_named(server):
    graph = trained_and_sampled("klein", "klein_levels")
    graph["load"] = ours("Load", image="example: room.png")
    graph["empty"] = ours("EncodeSphere", panorama=["load", 0], vae=["tiny", 2], level=2)
    graph["sampler"]["inputs"]["denoise"] = 0

    kept = run_latent(server, graph)
    graph["saver"]["inputs"]["samples"] = ["empty", 0]

    assert kept.shape == (10, 128, 4, 4) and torch.equal(kept, run_latent(server, graph))
    graph["empty"]["inputs"]["level"] = 3
    with pytest.raises(PromptError, match="level 2, but the latent is ten patches at level 3"):
        server.run(graph)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"rank": 0}, "only as a LoRA"), ({"vae": ["vae", 0]}, "model's own VAE")],
)
def test_what_can_t_be_trained_is_refused(server, change, message):
    graph = trained_and_sampled("flux dev", "refused")
    graph["vae"] = node("VAELoader", vae_name="sdxl_vae.safetensors")
    graph["trainer"]["inputs"] |= change

    with pytest.raises(PromptError, match=message):
        server.run(graph)
