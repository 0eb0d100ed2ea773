import pytest
import torch

from harness.server import PromptError
from omnipano.omni_core.prompts import OMNIGEN_NEGATIVE, tokenize
from omnipano.sphere_core.metrics import ws_psnr
from support import omnigen
from support.graphs import IDS, latent_graph, node, pixels, run_latent, template, value_at
from support.paths import EXAMPLES

TINY = {"model": "original"}
TINY_LORA = "tiny/adapter_model.safetensors"
EMPTY = {"empty": node("EmptyLatentImage", width=64, height=32, batch_size=1)}
SINGLE = {"single_view": ["empty", 0], "prompt": "a cat"}


@pytest.mark.parametrize(
    "loader",
    [TINY, {"model": "diffusers"}, {"model": "download hub_name", "hub_name": "tiny/gen"}],
    ids=["original", "diffusers", "hub"],
)
def test_a_single_view_on_comfyui_s_layers_matches_diffusers(server, loader):
    graph = latent_graph({**loader, "precision": "fp32"}, {**SINGLE, "seed": 5}, **EMPTY)

    latent = run_latent(server, graph)

    oracle, tokenizer = omnigen.tiny_diffusers(), omnigen.tiny_tokenizer()
    branches = [tokenize(tokenizer, text).pieces for text in ("a cat", OMNIGEN_NEGATIVE)]
    x = torch.randn(1, 4, 4, 8, generator=torch.Generator().manual_seed(5))
    for t in (0.0, 0.5):
        c, u = (omnigen.diffusers_velocity(oracle, pieces, x, t) for pieces in branches)
        x = x + 0.5 * (u + 3 * (c - u))
    torch.testing.assert_close(latent * 0.13025, x, atol=3e-4, rtol=0)


def test_stock_omnigen_edits_one_picture_between_the_stock_vae_nodes(server):
    graph = template("text_to_360", loader=TINY, sampler={"steps": 2, "image_1": ["in", 0]})
    graph["photo"] = node("LoadImage", image="photo.png")
    graph["in"] = node("VAEEncode", pixels=["photo", 0], vae=["2", 0])
    graph["5"] = node("VAEDecode", samples=["3", 0], vae=["2", 0])

    (path,) = server.run(graph)

    assert pixels(path).shape == (1, 3, 64, 96)


def test_the_sampler_says_how_it_read_an_everyday_prompt(server):
    graph = latent_graph({}, {"prompt": "A red bedroom, please", "steps": 1})

    outputs = server.wait(server.queue(graph))

    assert outputs["3"]["note"] == ['Read as "A 360 view of a room with red walls"']


def test_a_controlnet_gets_disparity_and_the_starter_gets_its_distances_back(server):
    own = template("depth_to_360")
    graph = {key: own[key] for key in (IDS["loader"], IDS["load"], IDS["split"])}
    graph["hint"] = node("OmniPanoDepthHint", depth=[IDS["load"], 0])
    graph["again"] = node(
        "OmniPanoSplitViews", **graph[IDS["split"]]["inputs"] | {"panorama": ["hint", 0]}
    )

    hint, views, again = (
        value_at(server, graph, link) for link in (["hint", 0], [IDS["split"], 1], ["again", 1])
    )

    disparity = 1 / pixels(EXAMPLES / "room_depth.png")[0, 0]
    stretched = (disparity - disparity.min()) / (disparity.max() - disparity.min())
    assert (hint[0, ..., 0] - stretched).abs().mean() < 0.02
    assert (again - views).abs().mean() < 0.04  # 20 cm, since disparity has no scale


def test_lora_strengths_add_up_and_do_not_linger(server):
    def sample(**slots):
        return run_latent(server, latent_graph({**TINY, **slots}, SINGLE, **EMPTY))

    plain, whole = sample(), sample(lora_1=TINY_LORA)
    parts = sample(lora_1=TINY_LORA, strength_1=0.25, lora_3=TINY_LORA, strength_3=0.75)

    assert not torch.allclose(plain, whole, atol=0.1)
    assert (parts - whole).norm() < 0.05 * (plain - whole).norm()
    assert torch.equal(sample(lora_1=TINY_LORA, strength_1=0), plain)


def test_three_batched_panoramas_give_a_batch(server):
    graph = template("instruction_edit", split={"size": 32})
    extra = {key: graph[key] for key in (IDS["load"], IDS["split"], IDS["encode"])}
    extra["twice"] = node("RepeatImageBatch", image=[IDS["load"], 0], amount=2)
    extra[IDS["split"]]["inputs"]["panorama"] = ["twice", 0]
    images = {f"image_{number}": [IDS["encode"], 0] for number in (1, 2, 3)}
    prompt = "Light <|image_3|> like <|image_1|> and <|image_2|>"
    sampler = {**images, "prompt": prompt, "allow_untrained": True}

    latent = run_latent(server, latent_graph(TINY, sampler, **extra))

    assert latent.shape == (12, 4, 4, 4)
    assert not torch.allclose(latent[:6], latent[6:])


def test_fp16_overflow_is_an_error_and_never_a_picture(server):
    def sample(precision):
        loader = {"model": "loud", "precision": precision}
        return run_latent(server, latent_graph(loader, SINGLE, **EMPTY))

    assert sample("bf16").isfinite().all()
    with pytest.raises(PromptError, match=r"fp16.*bf16 or fp32"):
        sample("fp16")


def test_split_and_stitch_give_the_panorama_back(server):
    graph = template("instruction_edit", split={"size": 512})
    del graph[IDS["split"]]["inputs"]["model"]
    graph[IDS["stitch"]]["inputs"] = {"views": [IDS["split"], 0], "width": 1024}
    graph = {key: part for key, part in graph.items() if part["class_type"] != "PreviewImage"}

    (path,) = server.run(graph)

    assert ws_psnr(pixels(path), pixels(EXAMPLES / "hotel_room.jpg")) > 38


def without_model(graph):
    del graph[IDS["split"]]["inputs"]["model"]
    graph[IDS["split"]]["inputs"]["size"] = 32
    return graph


PHOTO = {"photo": node("LoadImage", image="photo.png")}
FAULTS = {
    "96x64.*2:1.*choose perspective": template("instruction_edit", load={"image": "photo.png"}),
    "The original is 96x64": template("text_to_360", stitch={"original": ["photo", 0]}) | PHOTO,
    "Connect both": template("text_to_360", stitch={"mask": ["photo", 1]}) | PHOTO,
    "photograph.*Remove or add an object": template(
        "remove_object", load={"image": "example: hotel_room.jpg"}
    ),
    "mask marks nothing": template("outpaint", load={"image": "example: room.png"}),
    "negative prompt has no effect": template(
        "text_to_360", sampler={"negative": "red", "guidance": 1}
    ),
    "can't hold ':'": template("text_to_360", save={"filename_prefix": "at 12:30"}),
    "not the SDXL VAE": template("text_to_360", vae={"vae_name": "other.safetensors"}),
    "tiny doesn't fit omni_starter": template("text_to_360", loader={"lora_1": TINY_LORA}),
    "32 px views.*128 px views.*Connect the model": without_model(template("instruction_edit")),
    "cut off or damaged.*again": template("text_to_360", loader={"model": "cut"}),
    "value_not_in_list|not in models/omnigen": template(
        "text_to_360", loader={"model": "../../input"}
    ),
    "Couldn't download": template("text_to_360", loader={"model": "download hub_name"}),
    "Shorten it": template("text_to_360", sampler={"prompt": "red " * 2000}),
    "know: castle.*knows are: .*walls": template("text_to_360", sampler={"prompt": "A castle"}),
    "never trained on panoramas": template("text_to_360", loader=TINY),
    "not on single pictures": template("text_to_360", sampler=SINGLE) | EMPTY,
    "Start at image_1": template("text_to_360", sampler={"image_2": ["empty", 0]}) | EMPTY,
    "with VAE Decode": template("text_to_360", decode={"latent": ["empty", 0]}) | EMPTY,
    "not a name inside": template("text_to_360", save={"filename_prefix": "../escape"}),
    "outside ComfyUI's folders": template("instruction_edit", load={"image": "../comfyui.log"}),
    "no picture gone.png": template("instruction_edit", load={"image": "gone.png"}),
}


@pytest.mark.parametrize("message", FAULTS)
def test_bad_input_is_refused_with_its_remedy_before_sampling(server, message):
    FAULTS[message][IDS["sampler"]]["inputs"]["seed"] = 999  # so that no cache hides a sampling

    with pytest.raises(PromptError, match=message) as refusal:
        server.run(FAULTS[message])

    assert IDS["sampler"] not in refusal.value.executed


def test_fp8_weights_follow_full_ones_and_fast_sampling_follows_the_paper_s(server):
    def sample(loader, **sampler):
        return run_latent(server, latent_graph(loader, sampler))

    full, small = sample({"precision": "fp32"}), sample({"precision": "fp8 weights"})
    paper, fast, short = sample({}, steps=50), sample({}, steps=50, fast=True), sample({}, steps=3)

    assert 0 < (small - full).norm() < 0.1 * full.norm()
    assert 0 < (fast - paper).norm() < 0.5 * (short - paper).norm()
