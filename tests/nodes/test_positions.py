"""Wrap Model's periodic positions, inside each of ComfyUI's transformers."""

import math

import pytest
import torch

from support.graphs import node, ours

TRANSFORMERS = ["flux kontext", "klein", "qwen edit", "z-image", "krea 2", "wan"]
TOKENS = 24  # across the picture


def report(server, name, model):
    graph = {
        "tiny": node("Tiny", name=name),
        "wrap": ours("WrapModel", model=["tiny", 0]),
        "image": node("EmptyImage", width=16 * TOKENS, height=32, batch_size=1, color=0x406080),
        "latent": node("VAEEncode", pixels=["image", 0], vae=["tiny", 2]),
        "words": node("CLIPTextEncode", clip=["tiny", 1], text=""),
        "text": node("ReferenceLatent", conditioning=["words", 0], latent=["latent", 0]),
    }
    text = "words" if name in ("wan", "z-image") else "text"
    return rotations(server, graph, model, text)


def rotations(server, graph, model, text):
    graph["it"] = node("Rotations", model=[model, 0], text=[text, 0], latent=["latent", 0])
    return server.wait(server.queue(graph))["it"]["rope"][0]


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_fast_bands_close_on_themselves_and_nothing_else_changes(server, name):
    stock, wrapped = (report(server, name, model) for model in ("tiny", "wrap"))

    assert_periodic(
        stock, wrapped, text=[] if name == "wan" else range(7)
    )  # Wan's has no positions


def test_qwen_image_2_1_s_text_is_told_from_pictures_that_lie_among_it(server):
    sizes = {"square": (8, 8), "odd": (5, 2), "target": (TOKENS, 2)}
    graph = {
        key: node("EmptyImage", width=16 * width, height=16 * height, batch_size=1, color=0x406080)
        for key, (width, height) in sizes.items()
    }
    pictures = {"images.image_1": ["square", 0], "images.image_2": ["odd", 0], "vae": ["tiny", 2]}
    graph |= {
        "tiny": node("StandIn", name="qwen 2.1"),
        "wrap": ours("WrapModel", model=["tiny", 0]),
        "text": node("StandInText", prompt="", negative_prompt="", **pictures),
        "latent": node("VAEEncode", pixels=["target", 0], vae=["tiny", 2]),
    }

    stock, wrapped = (rotations(server, graph, model, "text") for model in ("tiny", "wrap"))

    assert [3, 3, 3] in stock["ids"][3:67]  # a picture's token on the text's diagonal
    assert [column for *_, column in stock["ids"][67:72]] == [-2.5, -1.5, -0.5, 0.5, 1.5]
    assert [column for *_, column in stock["ids"][-TOKENS:]] == [*range(-12, 12)]
    assert_periodic(stock, wrapped, text=[0, 1, 2, 77, 78, 79, 80])


def assert_periodic(stock, wrapped, text):
    """The fast bands of all tokens but the `text` have whole turns, and the rest is untouched."""
    ids, before, after = (
        torch.tensor(x) for x in (stock["ids"], stock["angles"], wrapped["angles"])
    )
    channels, first = stock["axes"][2], sum(stock["axes"][:2]) // 2
    turns = TOKENS / math.tau / stock["theta"] ** (torch.arange(0, channels, 2) / channels)
    fast = first + (turns > 0.5).nonzero()[:, 0]
    image, slow = (torch.ones(length, dtype=torch.bool) for length in before.shape)
    image[[*text]], slow[fast] = False, False
    assert torch.equal(after[:, slow], before[:, slow]) and torch.equal(
        after[~image], before[~image]
    )
    for shift in (0, TOKENS):  # column x has the phase that column x + W would have
        phases = (ids[image, 2:3] + shift) * turns[turns > 0.5].round() * (math.tau / TOKENS)
        assert (after[image][:, fast] - phases).cos().min() > 1 - 1e-6
    assert len(fast) > 2 and wrapped["flops"] == stock["flops"]
