"""The ASIG nodes through /prompt."""

import subprocess
import sys
import uuid
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from harness.environment import ROOT, comfyui_path
from harness.environment import VAE as VAE_FILE
from harness.server import PromptError
from omnipano.cli import main
from omnipano.sphere_core.asig.field_files import SHIPPED, load_field, save_field
from omnipano.sphere_core.asig.hooks import seam_aware
from omnipano.sphere_core.asig.padding import seam_pad
from omnipano.sphere_core.asig.training.bases import starter_base
from omnipano.sphere_core.asig.training.denoising import predict
from omnipano.sphere_core.asig.unet_files import read_metadata, save_unet
from omnipano.sphere_core.files.tensors import read_header
from omnipano.sphere_core.metrics import seam_ratio
from omnipano.sphere_core.vae.codec import SCALE
from recipes.scores import border_step, wall_colour
from support.diffusion import save_pipeline, tiny_vae
from support.graphs import node, ours, pixels, run_latent, template, value_at
from support.paths import EXAMPLES

SETTINGS = {
    "seed": 0,
    "steps": 3,
    "cfg": 2,
    "sampler_name": "euler",
    "scheduler": "normal",
    "denoise": 1,
}
TINY = {"0": node("CheckpointLoaderSimple", ckpt_name="tiny_sd15.safetensors")}
VAE = node("VAELoader", vae_name="sdxl_vae.safetensors")
EXAMPLE = "example: one hotel room"


def sampling(prompt="blue walls", level=3, scenes=1, stock=False, loader=None, **settings):
    """With the starter, or with what `loader` gives."""
    inputs = {**SETTINGS, "model": ["1", 0], "positive": ["2", 0], "negative": ["3", 0], **settings}
    sampler = ours("SAPSampler", **{"latent": ["4", 0], "allow_untrained": False, **inputs})
    return {
        "1": loader or ours("ASIGLoader", weights="none"),
        "2": node("CLIPTextEncode", clip=["1", 1], text=prompt),
        "3": node("CLIPTextEncode", clip=["1", 1], text=""),
        "4": ours("EmptySphere", level=level, batch_size=scenes),
        "5": node("KSampler", latent_image=["4", 0], **inputs) if stock else sampler,
        "saver": node(
            "SaveLatent", samples=["5", 0], filename_prefix=f"latents/{uuid.uuid4().hex}"
        ),
    }


def on_tiny(weights, **settings):
    loader = ours("ASIGLoader", weights=weights, model=["0", 0], clip=["0", 1])
    return {**TINY, **sampling(level=2, steps=2, loader=loader, **settings)}


def decoded(graph):
    extra = {"vae": VAE, "6": ours("DecodeSphere", latent=["5", 0], vae=["vae", 0])}
    return {**graph, **extra, "7": ours("RenderSphere", sphere=["6", 0], width=0, frames=2)}


@torch.no_grad()
def test_a_step_equals_diffusers_unet_under_the_padding(server):
    ours_ = run_latent(server, sampling(steps=1, cfg=1))

    base, encode = starter_base()
    noise = seam_pad(torch.randn(10, 4, 16, 16, generator=torch.Generator().manual_seed(0)))
    context, pooled = encode("blue walls")
    sizes = torch.tensor([[128, 128, 0, 0, 128, 128]] * 10)
    for name, layer in base.unet.named_modules():  # Eq. 4: every convolution of stride 1
        if isinstance(layer, torch.nn.Conv2d) and "downsamplers" not in name:
            layer.register_forward_pre_hook(lambda _, maps: seam_pad(maps[0]))
    v = base.unet(noise, 999, context, added_cond_kwargs={"text_embeds": pooled, "time_ids": sizes})
    torch.testing.assert_close(ours_ * SCALE, seam_pad(-v.sample), atol=5e-3, rtol=0)


@pytest.mark.parametrize("loader", [None, TINY["0"]], ids=["starter", "sd15"])
def test_the_padding_never_leaks_into_another_branch_or_prompt(server, loader):
    level = 2 if loader else 3
    plain = sampling(level=level, stock=True, loader=loader)
    run_latent(server, plain)  # on a GPU, ComfyUI rounds a model's first run differently
    plain["3"]["inputs"]["text"] = "  "
    before = run_latent(server, plain)

    padded = run_latent(
        server,
        sampling(level=level, loader=loader, allow_untrained=True, sampler_name="euler_ancestral"),
    )
    plain["3"]["inputs"]["text"] = " "  # the same tokens, but nothing comes from the cache
    after = run_latent(server, plain)

    assert torch.equal(after, before)
    assert torch.equal(padded, seam_pad(padded)) and not torch.equal(before, seam_pad(before))


def test_scenes_of_a_batch_are_separate_and_partial_denoising_keeps_the_room(server):
    one, two = run_latent(server, sampling()), run_latent(server, sampling(scenes=2))
    source = {"vae": VAE, "load": ours("Load", image="example: room.png")}
    source["4"] = ours("EncodeSphere", panorama=["load", 0], vae=["vae", 0], level=3)
    kept, lightly = (
        run_latent(server, {**sampling(denoise=share), **source}) for share in (0, 0.2)
    )

    torch.testing.assert_close(two[:10], one, atol=0.02, rtol=0)
    assert (two[10:] - one).abs().mean() > 0.1
    assert 0 < (lightly - kept).abs().mean() < 0.3 * (one - kept).abs().mean()


def test_the_template_draws_its_room_and_a_new_camera_only_renders(server):
    graph = template("asig_text_to_sphere")

    panorama = pixels(*server.run(graph))
    graph["9"]["inputs"]["yaw"] = 77
    prompt_id = server.queue(graph)
    server.wait(prompt_id)

    assert wall_colour(panorama) == "green" and seam_ratio(panorama) < 2
    events = dict(server.call(f"/history/{prompt_id}")[prompt_id]["status"]["messages"])
    reused = {graph[name]["class_type"] for name in events["execution_cached"]["nodes"]}
    assert {"OmniPanoSAPSampler", "OmniPanoDecodeSphere"} <= reused


def test_padding_makes_the_starter_s_patches_meet(server):
    padded, plain = (run_latent(server, sampling(stock=stock, steps=20)) for stock in (False, True))

    assert border_step(padded) < 0.7 * border_step(plain)


def test_a_fly_through_in_an_irregular_shape(server):
    graph = decoded(sampling(level=2, allow_untrained=True))
    graph["a"], graph["b"] = (ours("Camera", yaw=yaw, width=32, height=32) for yaw in (0, 360))
    graph["disc"] = ours("Load", image="example: logo.png")
    graph["shape"] = node("InvertMask", mask=["disc", 1])
    graph["7"]["inputs"] |= {
        "camera": ["a", 0],
        "last_camera": ["b", 0],
        "frames": 3,
        "shape": ["shape", 0],
    }
    graph["8"] = ours("Save", panorama=["7", 0], mask=["7", 1])

    first, middle, last = map(pixels, server.run(graph))

    assert (first - last).abs().max() < 0.005 < (first - middle).abs().max()
    assert first[0, :, 0, 0].tolist() == [0] * 4 and first[0, 3, 16, 16] == 1


def refusals():
    cut = {
        **sampling(latent=["cut", 0]),
        "cut": node("LatentFromBatch", samples=["4", 0], batch_index=0, length=7),
    }
    flat = {**sampling(), "4": node("EmptyLatentImage", width=128, height=128, batch_size=10)}
    area = node(
        "ConditioningSetArea", conditioning=["2", 0], width=64, height=64, x=0, y=0, strength=1
    )
    flux = {"flux": node("UNETLoader", unet_name="tiny_flux.safetensors", weight_dtype="default")}
    flux |= {"4": ours("EmptySphere", level=2, batch_size=1, mesh="cube", face_size=64)}
    other = {**decoded(sampling()), "8": ours("Save", panorama=["7", 0])}
    other["vae"] = node("VAELoader", vae_name="tiny_flux.safetensors")
    return {
        "multiple of 10": cut,
        "not a sphere's ten patches": flat,
        "trained at level 3": sampling(level=4),
        "doesn't know castle": sampling("a castle"),
        "sets area": {**sampling(positive=["area", 0]), "area": area},
        "not trained on patches": sampling(level=2, loader=TINY["0"]),
        "never seen patches": on_tiny("none"),
        "cube needs a UNet": {
            **sampling(model=["flux", 0], allow_untrained=True),
            **flux,
        },
        "16 channels are needed": other,
    }


@pytest.mark.parametrize("message", refusals())
def test_what_can_t_work_is_refused(server, message):
    with pytest.raises(PromptError, match=message):
        server.run(refusals()[message])


def test_the_training_template_makes_a_lora_that_both_loaders_apply_alike(server):
    graph = template("asig_train")
    graph["3"]["inputs"] |= {"steps": 12, "batch_size": 1, "level": 2, "name": "hotel"}
    graph["3"]["inputs"]["review_every"] = 0  # test_card.py draws its samples
    graph["4"]["inputs"] |= {
        "steps": 1,
        "level": 2,
        "turns": 1,
        "review_every": 0,
        "name": "hotel",
        "tune_decoder": True,
        "adapter_steps": 1,
        "perceptual": 0,
    }
    source = {"vae": VAE, "5": ours("EmptySphere", level=2, batch_size=1)}

    server.run(graph)

    loader, untrained = ours("ASIGLoader", weights="hotel.safetensors"), {"allow_untrained": True}
    by_ours = run_latent(server, sampling(level=2, loader=loader))
    stock = node(
        "LoraLoaderModelOnly", model=["1", 0], lora_name="hotel.safetensors", strength_model=1
    )
    by_stock = run_latent(
        server, {**sampling(level=2, model=["lora", 0], **untrained), "lora": stock}
    )
    assert torch.equal(by_ours, by_stock)
    assert (by_ours - run_latent(server, sampling(level=2, **untrained))).abs().mean() > 0.05
    run_latent(server, sampling("a hotel", level=2, loader=loader))

    tuned = {**decoded(source), "f": ours("FieldLoader", field="hotel.safetensors")}
    tuned["6"]["inputs"]["field"] = ["f", 0]
    (saved,) = server.run({**tuned, "8": ours("Save", panorama=["7", 0])})
    assert pixels(saved).shape == (1, 3, 128, 256)
    assert load_field(server.output / "asig_fields" / "hotel.safetensors").field.adapter
    with pytest.raises(PromptError, match="already exists"):
        server.run({**graph, "3": {**graph["3"], "inputs": {**graph["3"]["inputs"], "steps": 5}}})


def test_a_field_s_whole_tuned_decoder_replaces_the_vae_s_for_that_field_alone(server):
    bundled, name = load_field(SHIPPED), "decoder.conv_out.bias"
    brighter = {name: load_file(VAE_FILE)[name] + 0.2}  # in the decoder's range of -1 to 1
    save_field(
        server.output / "asig_fields" / "whole.safetensors", replace(bundled, decoder=brighter)
    )

    def patches(field):
        graph = decoded({"5": ours("EmptySphere", level=2, batch_size=1)})
        graph["6"]["inputs"]["field"] = ["f", 0]
        return value_at(server, graph | {"f": ours("FieldLoader", field=field)}, ["6", 1])

    tuned, plain = map(patches, ("whole.safetensors", "bundled (for the SDXL VAE)"))

    assert (tuned - plain - 0.1).abs().median() < 0.005


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    tokenizer = comfyui_path() / "comfy" / "sd1_tokenizer"
    return save_pipeline(tmp_path_factory.mktemp("pipeline") / "sd15", tokenizer)


@pytest.mark.parametrize("rank", [4, 0])
def test_the_command_s_weights_and_the_node_s_are_interchangeable(server, pipeline, rank):
    loras = server.output / "loras"
    sizes = {"steps": 2, "level": 2, "batch_size": 1, "rank": rank, "review_every": 0}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in sizes.items()]
    trainer = ours(
        "ASIGTrainer",
        model=["0", 0],
        clip=["0", 1],
        vae=["tiny", 2],
        dataset=EXAMPLE,
        name=f"node{rank}",
        turns=1,
        seed=0,
        learning_rate=1e-3,
        **sizes,
    )

    words = [
        "train",
        "asig",
        EXAMPLES,
        "-o",
        loras / f"command{rank}.safetensors",
        "--model",
        pipeline,
    ]
    assert main([*map(str, words), *options, "--learning-rate=1e-3"]) == 0
    server.run({**TINY, "tiny": node("Tiny", name="sd15"), "train": trainer})

    names = [f"{maker}{rank}.safetensors" for maker in ("command", "node")]
    first, second = ({k: v.shape for k, v in load_file(loras / name).items()} for name in names)
    assert first == second and all(read_metadata(loras / name).own_cells for name in names)
    assert read_header(loras / names[0], "asig-unet", 1) == read_header(
        loras / names[1], "asig-unet", 1
    )
    untrained = run_latent(
        server, sampling(level=2, steps=2, loader=TINY["0"], allow_untrained=True)
    )
    for name in names:
        assert not torch.allclose(run_latent(server, on_tiny(name)), untrained, rtol=0, atol=0.01)
    with pytest.raises(PromptError, match=r"is for SD 1\.5, not the ASIG starter"):
        server.run(sampling(loader=ours("ASIGLoader", weights=names[0])))


def test_the_command_s_field_loads_in_the_node_and_refuses_another_vae_before_sampling(
    server, tmp_path
):
    tiny_vae().save_pretrained(tmp_path / "vae")
    output = server.base / "models" / "asig_fields" / "other.safetensors"
    words = ["train", "field", EXAMPLES, "-o", output, "--vae", tmp_path / "vae", "--perceptual", 0]
    assert main([*map(str, words), "--steps=2", "--level=2", "--turns=1"]) == 0
    graph = {**decoded(sampling(seed=99)), "f": ours("FieldLoader", field=output.name)}
    graph["6"]["inputs"]["field"] = ["f", 0]
    graph["saver"] = ours("Save", panorama=["7", 0])

    with pytest.raises(PromptError, match="trained for another VAE") as refusal:
        server.run(graph)

    assert "5" not in refusal.value.executed


def test_a_real_panorama_is_rendered_again(server, hotel):
    panorama = pixels(*server.run(template("asig_rerender")))

    truth = torch.nn.functional.interpolate(hotel, panorama.shape[-2:], mode="area")
    assert (panorama - truth).abs().mean() < 0.03


def test_comfyui_s_own_vae_gives_the_same_patch_by_patch():
    program = ROOT / "tests" / "support" / "native_vae.py"

    assert (
        subprocess.run([sys.executable, program], cwd=comfyui_path(), check=False).returncode == 0
    )


@torch.no_grad()
def test_weights_are_sampled_on_their_own_cells_if_they_were_trained_so(server):
    base, encode = starter_base()
    metadata = replace(base.metadata, own_cells=True)
    save_unet(server.output / "loras" / "own.safetensors", base.unet.state_dict(), metadata)
    loader = ours("ASIGLoader", weights="own.safetensors")

    sampled = run_latent(server, sampling(steps=1, cfg=1, loader=loader))

    noise = seam_pad(torch.randn(10, 4, 16, 16, generator=torch.Generator().manual_seed(0)))
    with seam_aware(base.unet, own_cells=True):
        v = predict(base, noise, torch.tensor(999), [encode("blue walls")])
    torch.testing.assert_close(sampled * SCALE, seam_pad(-v), atol=5e-3, rtol=0)
