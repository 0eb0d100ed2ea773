"""Repaint on every architecture: its noise level, its defaults, and what each view is given."""

import asyncio
import io
import json
import uuid
from itertools import groupby

import aiohttp
import pytest
import torch
from diffusers import EulerDiscreteScheduler
from PIL import Image

from harness.server import PromptError
from omnipano.sphere_core.seamless.planning import plan
from support import gaussian
from support.architectures import ARCHITECTURES
from support.graphs import node, ours, pixels, put
from support.sphere import cap, erp_rays, ray, waves

AUTO = {"steps": 0, "cfg": 0, "sampler_name": "auto", "scheduler": "auto"}
USUAL = {"seed": 0, "strength": 0.3, "rounds": 1, "view_size": 32, "fov": 100, "width": 0, **AUTO}
SDXL_SIGMAS = EulerDiscreteScheduler(1000, 0.00085, 0.012, "scaled_linear").sigmas[:-1].flip(0)
EVERYTHING = torch.ones(1, 1, 64, 128)


@pytest.fixture(scope="module", autouse=True)
def pictures(server):
    put(server, "waves.png", waves(erp_rays(128)))
    put(server, "marker.png", cap(128, 90, 0, 20).float().expand(1, 3, -1, -1))
    two = cap(128, 90, 0, 20).float() + cap(128, -90, 0, 8).float()
    put(server, "markers.png", two.expand(1, 3, -1, -1))


def graph_of(name, more=None, **inputs):
    links = {"model": ["spy", 0], "vae": ["tiny", 2], "panorama": ["picture", 0]}
    texts = {"positive": ["text", 0], "negative": ["text", 0]}
    return {
        "tiny": node("Tiny", name=name),
        "spy": node("Spy", model=["tiny", 0], nonce=uuid.uuid4().hex),
        "text": node("CLIPTextEncode", clip=["tiny", 1], text="a hall"),
        "picture": ours("Load", image="waves.png"),
        "marker": ours("Load", image="marker.png"),
        "spot": node("ImageToMask", image=["marker", 0], channel="red"),
        "it": ours("Repaint", **USUAL | links | texts | inputs),
        "events": node("Events", after=["it", 0]),
        **(more or {}),
    }


def events(server, graph):
    return server.wait(server.queue(graph))["events"]["events"]


def samplings(server, *args, **inputs):
    return [e for e in events(server, graph_of(*args, **inputs)) if e["call"] == "sample"]


def ratio(name, sigma):
    return sigma if name.startswith("sd") else sigma / (1 - sigma)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_a_strength_is_one_noise_level_on_every_architecture(server, name):
    cases = [(0.1, 4, "karras"), (0.3, 0, "auto"), (0.55, 3, "beta"), (0.8, 2, "sgm_uniform")]

    for strength, steps, scheduler in cases:
        settings = {"strength": strength, "steps": steps, "scheduler": scheduler}
        (view,) = samplings(server, name, mask=["spot", 0], **settings)

        sigmas, wanted = view["sigmas"], float(SDXL_SIGMAS[round(1000 * strength) - 1])
        assert ratio(name, sigmas[0]) == pytest.approx(wanted, rel=0.01)
        assert sigmas == sorted({*sigmas}, reverse=True) and sigmas[-1] == 0 and len(sigmas) > 2


@pytest.mark.parametrize(
    ("name", "most"), [("sdxl", 14.61), ("sdxl v-prediction", 4519), ("wan", 1)]
)
def test_strength_1_is_the_model_s_own_maximum_and_a_later_round_can_mend(server, name, most):
    first, second = samplings(server, name, mask=["spot", 0], strength=1, steps=3, rounds=2)

    assert first["sigmas"][0] == pytest.approx(most, rel=1e-3)
    assert 0.9 < ratio(name, second["sigmas"][0]) < 1.5


@pytest.mark.parametrize(
    ("name", "steps", "cfg"),
    [("sdxl", 25, 7), ("klein", 4, 1), ("z-image", 8, 1), ("qwen", 20, 4)],
)
def test_a_new_node_s_steps_and_cfg_follow_the_family(server, name, steps, cfg):
    (view,) = samplings(server, name, mask=["spot", 0], strength=1)

    assert (len(view["sigmas"]) - 1, view["cfg"]) == (steps, cfg)


def test_a_zeroed_negative_prompt_marks_a_graph_for_cfg_1(server):
    more = {"zero": node("ConditioningZeroOut", conditioning=["text", 0])}

    (view,) = samplings(server, "qwen", more, mask=["spot", 0], steps=1, negative=["zero", 0])

    assert view["cfg"] == 1


def test_it_takes_a_sampler_and_sigmas(server):
    more = {"a": node("KSamplerSelect", sampler_name="heun")}
    more["b"] = node("ManualSigmas", sigmas="1, 0.9, 0.6, 0.25, 0")

    (view,) = samplings(
        server, "flux dev", more, mask=["spot", 0], strength=0.55, sampler=["a", 0], sigmas=["b", 0]
    )

    assert view["sampler"] == "sample_heun"
    assert view["sigmas"][1:] == pytest.approx([0.6, 0.25, 0])


def test_an_exact_denoiser_on_a_flow_schedule_keeps_the_detail_and_shows_no_border(server):
    size, fov, parts = 48, 100, ", ".join(f"{a} {b}" for a, b in gaussian.PARTS)
    more = {
        "exact": node("Exact", model=["tiny", 0], size=size, fov=fov, parts=parts),
        "picture": node("EmptyImage", width=256, height=128, batch_size=4, color=0x808080),
        "events": ours("Save", panorama=["it", 0]),
    }
    links = {"model": ["exact", 0], "vae": ["exact", 1]}

    saved = server.run(graph_of("flux dev", more, view_size=size, strength=1, rounds=2, **links))

    panoramas = torch.cat([*map(pixels, saved)])
    shares = gaussian.detail_shares(panoramas)
    steps = gaussian.border_steps(panoramas, plan(gaussian.ALL, size, fov, 1, 2))
    print(shares, steps)
    assert all(0.9 < share < 1.2 for share in shares) and max(steps) < 1.2


BATCHED_MODELS = [(name, "auto") for name in ARCHITECTURES]
BATCHED_SAMPLERS = ["euler", "euler_ancestral", "heun", "lcm", "res_multistep", "er_sde"]
BATCHED_SAMPLERS += ["dpmpp_2m", "dpmpp_3m_sde"]
SPIED = {"model": ["spy", 0]}
OVERSIZED = node("Oversized", **SPIED)


def two_views(server, name, sampler="auto", patch=None):
    """The batch size of each view that was sampled, and the result. `patch` is a node on "spy"."""
    more = {"marker": ours("Load", image="markers.png"), "dump": node("Dump", value=["it", 0])}
    settings = {"mask": ["spot", 0], "strength": 1, "steps": 3, "cfg": 2, "sampler_name": sampler}
    if patch:
        more["patch"], settings["model"] = patch, ["patch", 0]
    outputs = server.wait(server.queue(graph_of(name, more, **settings)))
    batches = [event["batch"] for event in outputs["events"]["events"] if "batch" in event]
    return batches, torch.load(outputs["dump"]["dump"][0], weights_only=True)


@pytest.mark.parametrize(
    ("name", "sampler"), [*BATCHED_MODELS, *(("z-image", each) for each in BATCHED_SAMPLERS)]
)
def test_views_in_one_batch_come_out_as_comfyui_s_sampler_gives_them_singly(server, name, sampler):
    batches, together = two_views(server, name, sampler)
    ones, singly = two_views(server, name, sampler, OVERSIZED)

    has_own_conditioning = name in ("sdxl inpainting", "flux fill", "qwen edit")
    assert (max(batches), max(ones)) == (1 if has_own_conditioning else 2, 1)
    tolerance = 2e-3 if torch.cuda.is_available() else 1e-4
    torch.testing.assert_close(together, singly, atol=tolerance, rtol=0)


def test_a_batch_that_runs_out_of_memory_is_halved_and_a_single_view_fails(server):
    ones, singly = two_views(server, "z-image", patch=OVERSIZED)

    batches, retried = two_views(server, "z-image", patch=node("Underestimated", **SPIED, most=1))

    assert batches == [2, 2, *ones] and torch.equal(retried, singly)
    with pytest.raises(PromptError, match="Allocation on device"):
        two_views(server, "z-image", patch=node("Underestimated", **SPIED, most=0))


def test_a_model_with_a_patch_that_reads_the_whole_batch_takes_its_views_singly(server):
    settings = {"reuse_threshold": 0.2, "start_percent": 0, "end_percent": 1, "verbose": False}

    batches, _ = two_views(server, "z-image", patch=node("EasyCache", **SPIED, **settings))

    assert set(batches) == {1}


def overlay(kind):
    """An architecture, the nodes that lay the marker over its panorama, and Repaint's links."""
    text, marker, plain = ["text", 0], ["marker", 0], {"vae": ["spy", 1]}
    positive = {"positive": ["over", 0]}
    if kind == "hint":
        more = {"tiny": node("CheckpointLoaderSimple", ckpt_name="tiny_sd15.safetensors")}
        more["net"] = node("ControlNetLoader", control_net_name="tiny.safetensors")
        inputs = {"conditioning": text, "control_net": ["net", 0], "image": marker, "strength": 1}
        return "sd15", more | {"over": node("ControlNetApply", **inputs)}, positive | plain
    if kind == "mask":
        inputs = {"conditioning": text, "mask": ["spot", 0], "set_cond_area": "default"}
        more = {"part": node("ConditioningSetMask", strength=1, **inputs)}
        more["over"] = node("ConditioningCombine", conditioning_1=text, conditioning_2=["part", 0])
        return "z-image", more, positive
    if kind == "reference":
        more = {"latent": node("VAEEncode", pixels=marker, vae=["spy", 1])}
        more["over"] = node("ReferenceLatent", conditioning=text, latent=["latent", 0])
        return "flux kontext", more, positive | plain
    inputs = {"model": ["spy", 0], "model_patch": ["net", 0], "vae": ["tiny", 2], "image": marker}
    more = {"net": node("TinyPatch")}
    more["over"] = node("QwenImageDiffsynthControlnet", strength=1, **inputs)
    return "qwen", more, {"model": ["over", 0]}


@pytest.mark.parametrize("kind", ["hint", "mask", "reference", "patch"])
def test_a_marker_reaches_only_the_views_that_face_it(server, kind):
    name, more, links = overlay(kind)

    views = samplings(server, name, more, steps=1, cfg=1, fov=80, **links)

    cameras = [
        view_pass.camera for group in plan(EVERYTHING, 32, 80, 0.3, 1) for view_pass in group
    ]
    angles = [float((ray(c.yaw, c.pitch) @ ray(90, 0)).acos().rad2deg()) for c in cameras]
    near, far = (
        [view[kind] for view, angle in zip(views, angles, strict=True) if low <= angle < high]
        for low, high in ((0, 40), (80, 181))
    )
    assert min(near) > 0.5 and max(far) < 0.01 and len(far) > 5


def test_an_edit_model_gets_each_view_itself_as_its_reference(server):
    name, more, links = overlay("reference")
    more["latent"]["inputs"]["pixels"] = ["picture", 0]
    brief = {"steps": 1, "mask": ["spot", 0]}

    found = (
        samplings(server, name, more, **links, **brief),
        samplings(server, "qwen edit", **brief),
        samplings(server, "klein", view_as_reference=True, **brief),
        samplings(server, "klein", **brief),
    )

    assert [views[0]["own"] for views in found] == [[True], [True], [True], []]


@pytest.mark.parametrize("kind", ["hint", "reference", "patch"])
def test_a_picture_that_is_no_panorama_is_refused_and_never_repeated(server, kind):
    name, more, links = overlay(kind)
    more["marker"] = node("EmptyImage", width=64, height=64, batch_size=1, color=0)

    with pytest.raises(PromptError, match="would appear in every view"):
        samplings(server, name, more, **links)


def test_the_8k_pass_takes_two_vae_calls_a_view_and_ten_swaps_at_most(server):
    eighth = {"width": 8192 // 16, "view_size": 1024 // 16, "fov": 0, "vae": ["spy", 1]}

    calls = [event["call"] for event in events(server, graph_of("z-image", steps=1, **eighth))]

    views = calls.count("sample")
    assert views > 30 and len(calls) == 3 * views
    assert len([*groupby(calls, "sample".__eq__)]) - 1 <= 10


def test_the_poles_alone_take_a_view_each(server):
    graph = graph_of("sdxl", {"save": ours("Save", panorama=["it", 0])}, poles=True, steps=1)

    changed = (pixels(*server.run(graph)) - waves(erp_rays(128))).abs().amax(1)[0] > 0.004

    assert changed[:4].any() and changed[-4:].any() and not changed[12:-12].any()


def test_it_shows_its_plan_each_step_and_the_sphere_and_can_be_cancelled(server):
    async def watch():
        steps, previews, texts = [], [], []
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{server.url}/ws?clientId=painter") as socket,
        ):
            graph = graph_of("flux dev", strength=1, steps=3, fov=30, view_size=1328 // 83)
            prompt_id = server.queue(graph, client_id="painter")
            while not previews:
                message = await socket.receive(timeout=120)
                if message.type != aiohttp.WSMsgType.BINARY:
                    steps += [message.json()["data"]] * (message.json()["type"] == "progress")
                    texts += [message.data] * (message.json()["type"] == "omnipano.note")
                else:
                    previews.append(Image.open(io.BytesIO(message.data[8:])))
        server.call("/interrupt", {})
        return prompt_id, steps, previews, texts

    prompt_id, steps, previews, texts = asyncio.run(watch())

    groups = plan(EVERYTHING, 16, 30, 1, 1)
    views = sum(map(len, groups))
    assert (
        f"{views} views of 30° at strength 1. {3 * views} steps"
        in json.loads(texts[0])["data"]["text"]
    )
    assert (steps[0]["value"], steps[0]["max"]) == (len(groups[0]), 3 * views)
    assert previews[0].size == (128, 64)
    with pytest.raises(PromptError, match="execution_interrupted"):
        server.wait(prompt_id)
