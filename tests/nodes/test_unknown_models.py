"""Wrap Model and Repaint on models of unknown classes, and on those that other nodes changed."""

import asyncio
import uuid

import aiohttp
import pytest
import torch

from harness.server import PromptError
from support.graphs import node, ours, value_at

BEST, MARGINS = "exact if possible", "wrapped margins"
SAMPLING = {"seed": 0, "steps": 2, "cfg": 2, "sampler_name": "euler", "scheduler": "simple"}
TEXTS = {"positive": ["text", 0], "negative": ["text", 1]}
VIEWS = {"strength": 0.5, "rounds": 1, "view_size": 32, "fov": 100, "width": 0, "poles": True}
HOLDERS = {
    "control in a block": "FunControl",
    "control in a wrapper": "FunControl",
    "control in a closure": "controlled",
    "control in a list": "a model patch",
}


def changed(name, changes):
    """A graph whose "model" is a stand-in after these changes."""
    graph = {"tiny": node("StandIn", name=name)}
    graph["text"] = node("StandInText", prompt="a hall", negative_prompt="")
    link = ["tiny", 0]
    for change in changes:
        is_wrap = change in (BEST, MARGINS)
        wrap = ours("WrapModel", model=link, method=change)
        key = "wrap" if is_wrap else change
        graph[key] = wrap if is_wrap else node("Changed", model=link, change=change)
        link = [key, 0]
    return graph, link


def sampling(*changes, name="qwen 2.1"):
    graph, model = changed(name, changes)
    graph["empty"] = node("EmptyLatentImage", width=384, height=64, batch_size=1)
    inputs = {"model": model, "latent_image": ["empty", 0], "denoise": 1}
    return graph | {"it": node("KSampler", **inputs, **TEXTS, **SAMPLING)}


def repainting(*changes, name="qwen 2.1", **inputs):
    graph, model = changed(name, changes)
    graph["grey"] = node("EmptyImage", width=64, height=32, batch_size=1, color=0x808080)
    links = {"model": model, "vae": ["tiny", 2], "panorama": ["grey", 0]}
    return graph | {"it": ours("Repaint", **links | TEXTS | SAMPLING | VIEWS | inputs)}


def result(server, graph):
    return value_at(server, graph, ["it", 0])


def note_of(server, graph, key):
    graph |= {"show": node("PreviewAny", source=[key, 0])}
    return server.wait(server.queue(graph))[key]["note"][0]


def announced(server, graph):
    """The last note that Wrap Model showed while the graph ran."""

    async def watch():
        client, notes = uuid.uuid4().hex, []
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{server.url}/ws?clientId={client}") as socket,
        ):
            server.queue(graph | {"dump": node("Dump", value=["it", 0])}, client_id=client)
            while True:
                message = await socket.receive(timeout=120)
                event = message.json() if message.type == aiohttp.WSMsgType.TEXT else {"type": ""}
                notes += [event.get("data")] * (event["type"] == "omnipano.note")
                if event["type"] in ("execution_success", "execution_error"):
                    return [note["text"] for note in notes if note["node"] == "wrap"][-1]

    return asyncio.run(watch())


def test_an_unknown_class_is_wrapped_with_margins_and_the_node_says_so(server):
    graph = sampling(BEST, name="unknown")

    assert note_of(server, dict(graph), "wrap").startswith("No exact way is known")
    assert torch.equal(result(server, graph), result(server, sampling(MARGINS)))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (["compiled", BEST], "is compiled"),
        ([BEST, "compiled"], "is compiled"),
        (["own positions", BEST], "ran without the layers that wrap"),
    ],
)
def test_a_model_that_leaves_the_wrap_out_gets_margins_and_the_node_says_so(server, changes, cause):
    plain = result(server, sampling(*(change for change in changes if change != BEST)))

    note = announced(server, sampling(*changes))

    wrapped = result(server, sampling(*changes))
    assert cause in note and "Using wrapped margins" in note
    torch.testing.assert_close(wrapped, result(server, sampling(MARGINS)))
    assert (wrapped - plain).abs().max() > 0.01


def test_a_unet_that_skips_a_convolution_starts_again_with_its_controlnet_widened(server):
    def controlled(method):
        graph = sampling("fused block", method)
        graph["it"]["inputs"] |= {"positive": ["over", 0], "negative": ["text", 0], "cfg": 1}
        hinting = {"control_net": ["net", 0], "image": ["hint", 0], "strength": 1}
        return graph | {
            "tiny": node("Tiny", name="sdxl"),
            "text": node("CLIPTextEncode", clip=["tiny", 1], text="a hall"),
            "net": node("TinyControl"),
            "hint": node("EmptyImage", width=384, height=64, batch_size=1, color=0x406080),
            "over": node("ControlNetApply", conditioning=["text", 0], **hinting),
        }

    assert "ResBlock ran without calling" in announced(server, controlled(BEST))
    assert torch.equal(result(server, controlled(BEST)), result(server, controlled(MARGINS)))


@pytest.mark.parametrize("change", ["second card", "compiled block"])
def test_positions_stay_periodic_on_a_second_card_or_beside_a_compiled_block(server, change):
    note = announced(server, sampling(BEST, change))

    found = result(server, sampling(BEST, change))
    assert note.startswith("Periodic")
    torch.testing.assert_close(found, result(server, sampling(BEST)), atol=1e-4, rtol=0)


def test_a_control_in_a_block_works_under_periodic_positions(server):
    graph = sampling("control in a block", BEST)

    assert announced(server, graph).startswith("Periodic")
    both = result(server, graph)
    for alone in ("control in a block", BEST):
        assert (both - result(server, sampling(alone))).abs().max() > 0.01


@pytest.mark.parametrize("control", HOLDERS)
def test_a_control_that_cannot_be_widened_or_split_is_refused(server, control):
    with pytest.raises(PromptError, match=f"{HOLDERS[control]} holds its own picture"):
        result(server, sampling(MARGINS, control))
    with pytest.raises(PromptError, match=f"{HOLDERS[control]} can't be split into views"):
        result(server, repainting(control))


def test_a_control_on_a_compiled_model_is_refused_with_both_causes(server):
    with pytest.raises(PromptError, match=r"is compiled.*holds its own picture.*take out the node"):
        result(server, sampling("compiled", "control in a block", BEST))


@pytest.mark.parametrize(
    ("left_open", "asked"), [({"steps": 0, "cfg": 0}, "steps and cfg"), ({"cfg": 0}, "cfg")]
)
def test_repaint_asks_for_the_settings_of_a_known_family_s_unknown_child(server, left_open, asked):
    with pytest.raises(PromptError, match=f"known for a Successor model.*Set {asked} as"):
        result(server, repainting(name="unknown", **left_open))


def test_repaint_paints_alike_on_an_unknown_or_compiled_model_once_it_has_settings(server):
    known = result(server, repainting())

    assert known.std() > 0.01
    assert torch.equal(result(server, repainting(name="unknown")), known)
    torch.testing.assert_close(result(server, repainting("compiled")), known)


def test_repaint_s_plan_says_whose_settings_it_took(server):
    plan = note_of(server, repainting(steps=0, cfg=0), "it")

    assert "Took the settings of Qwen-Image 2.1: steps 25 and cfg 1." in plan
    assert "Qwen-Image 2.1 Turbo can't be told from it, and needs steps 8 and cfg 1." in plan
    assert "24 steps in all: cfg 1," in plan  # two poles, at half strength
