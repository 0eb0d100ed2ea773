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
    graph["it"] = node("Rotations", model=[model, 0], text=[text, 0], latent=["latent", 0])
    return server.wait(server.queue(graph))["it"]["rope"][0]


@pytest.mark.parametrize("name", TRANSFORMERS)
def test_fast_bands_close_on_themselves_and_nothing_else_changes(server, name):
    stock, wrapped = (report(server, name, model) for model in ("tiny", "wrap"))

    ids, before, after = (
        torch.tensor(x) for x in (stock["ids"], stock["angles"], wrapped["angles"])
    )
    channels, first = stock["axes"][2], sum(stock["axes"][:2]) // 2
    turns = TOKENS / math.tau / stock["theta"] ** (torch.arange(0, channels, 2) / channels)
    fast = first + (turns > 0.5).nonzero()[:, 0]
    image, slow = torch.arange(len(ids)) >= 7, torch.ones(before.shape[1], dtype=torch.bool)
    slow[fast] = False
    if name == "wan":  # whose text has no positions
        image[:] = True
    assert torch.equal(after[:, slow], before[:, slow]) and torch.equal(
        after[~image], before[~image]
    )
    for shift in (0, TOKENS):  # column x has the phase that column x + W would have
        phases = (ids[image, 2:3] + shift) * turns[turns > 0.5].round() * (math.tau / TOKENS)
        assert (after[image][:, fast] - phases).cos().min() > 1 - 1e-6
    assert len(fast) > 2 and wrapped["flops"] == stock["flops"]
