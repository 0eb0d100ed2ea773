"""How the nodes behave as ComfyUI's guests: schemas, progress, Cancel and memory."""

import asyncio
import io
import json
import random
import time

import aiohttp
import psutil
import pytest
from diffusers import OmniGenTransformer2DModel
from PIL import Image

from harness.environment import ROOT
from harness.server import PromptError
from support import omnigen
from support.graphs import DEFAULTS, latent_graph, node, ours, run_latent

NAMES = """Load Save SaveTour Preview Measure Camera ExtractView InsertView Reproject Stabilise
OmniLoader SplitViews EncodeViews OmniSampler DecodeViews StitchViews ASIGLoader EmptySphere
EncodeSphere SAPSampler DecodeSphere FieldLoader RenderSphere ASIGTrainer FieldTrainer
WrapModel WrapEncode WrapDecode Repaint Upscale OmniTrainer DatasetFromFolder DatasetFromPairs
DatasetFromObjects AddPair ReviewDataset TileSphere MergeTiles EachTile Hide FindView
LoadFolder Level CameraPath Heal ToneMap ExpandHDR Balance DepthHint Stereo Scene
Controls Sizes ReadControls DraftSigmas DraftSwitch OptionalLora"""
MIB = 2**20
LARGE = {"width": 4096, "height": 2048, "batch_size": 1, "color": 0}


def test_every_node_registers_with_tooltips_and_a_help_page(server):
    ours = {k: v for k, v in server.call("/object_info").items() if k.startswith("OmniPano")}

    assert set(ours) == {f"OmniPano{name}" for name in NAMES.split()}
    for name, info in ours.items():
        inputs = {**info["input"]["required"], **info["input"].get("optional", {})}
        assert all(options["tooltip"] for _, options in inputs.values()), name
        assert (ROOT / "web" / "docs" / f"{name}.md").is_file()


@pytest.mark.parametrize("name", DEFAULTS)
def test_the_defaults_of_test_graphs_are_the_shipped_ones(server, name):
    (info,) = server.call(f"/object_info/OmniPano{name}").values()
    inputs = info["input"]["required"] | info["input"].get("optional", {})

    def shipped(key):
        _, options = inputs[key]
        return options["default"] if "default" in options else options["options"][0]

    assert DEFAULTS[name] == {key: shipped(key) for key in DEFAULTS[name]}


def test_a_run_shows_progress_and_a_panorama_preview_and_can_be_cancelled(server):
    async def watch():
        steps, previews = [], []
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{server.url}/ws?clientId=watcher") as socket,
        ):
            prompt_id = server.queue(latent_graph({}, {"steps": 1000}), client_id="watcher")
            while len(previews) < 3:
                message = await socket.receive(timeout=120)
                if message.type == aiohttp.WSMsgType.BINARY:
                    previews.append(Image.open(io.BytesIO(message.data[8:])))
                elif message.json()["type"] == "progress":
                    steps.append(message.json()["data"])
        server.call("/interrupt", {})
        return prompt_id, steps, previews

    prompt_id, steps, previews = asyncio.run(watch())

    assert [(step["value"], step["max"]) for step in steps[:2]] == [(1, 1000), (2, 1000)]
    assert previews[0].width == 2 * previews[0].height
    with pytest.raises(PromptError, match="execution_interrupted"):
        server.wait(prompt_id)
    assert run_latent(server, latent_graph({}, {})).shape == (6, 4, 16, 16)


def test_memory_stays_flat_and_comes_back(server):
    rope = {"short_factor": [1.0] * 32, "long_factor": [1.0] * 32}
    sizes = {"hidden_size": 1024, "intermediate_size": 4096, "num_layers": 6}
    heads = {"num_attention_heads": 16, "num_key_value_heads": 16}
    model = OmniGenTransformer2DModel(
        **{**omnigen.SHARED, **sizes, **heads}, rope_scaling=rope, pos_embed_max_size=16
    )
    weights = 4 * model.num_parameters()  # 400 MiB, of which each run's cache is 8%
    omnigen.save_diffusers(model, server.base / "models" / "omnigen" / "large")
    empty = node("EmptyLatentImage", width=64, height=64, batch_size=1)
    process = psutil.Process(server.process.pid)

    def used():
        device = server.call("/system_stats")["devices"][0]
        on_gpu = device["torch_vram_total"] if device["type"] == "cuda" else 0
        return sum(p.memory_info().rss for p in (process, *process.children())) + on_gpu

    def peak_of_run(seed):
        sampler = {"single_view": ["empty", 0], "seed": seed}
        prompt_id = server.queue(latent_graph({"model": "large"}, sampler, empty=empty))
        peak = used()
        while not server.call(f"/history/{prompt_id}"):
            peak = max(peak, used())
            time.sleep(0.01)
        server.wait(prompt_id)
        return peak

    def used_after_freeing():
        server.call("/free", {"unload_models": True, "free_memory": True})
        for _ in range(2):  # the worker frees between jobs
            source = node("EmptyImage", width=8, height=8, batch_size=1, color=0)
            server.run({"1": source, "2": node("PreviewImage", images=["1", 0])})
        return used()

    before = used_after_freeing()
    first, *later = (peak_of_run(seed) for seed in range(5))
    after = used_after_freeing()

    assert first > before + 0.8 * weights
    assert max(later) < first + 64 * MIB
    assert after < before + 0.25 * weights


def test_free_also_frees_the_remap_tables(server):
    # A new pitch keeps ComfyUI from using a cached result.
    turn = ours("Reproject", image=["1", 0], pitch=random.uniform(1, 9), filter="smooth")
    graph = {"1": node("Odd", kind="plain"), "2": turn, "3": node("Probe", value=["4", 0])}
    graph["4"] = {
        **turn,
        "inputs": {**turn["inputs"], "image": ["2", 0]},
    }  # a repeat keeps its table

    def held():
        return server.wait(server.queue({"1": node("RemapCache")}))["1"]["bytes"][0]

    server.wait(server.queue(graph))
    assert held() > 0
    server.call("/free", {"unload_models": True})  # which leaves ComfyUI's cached results alone
    assert held() == 0


def test_cancel_stops_a_long_stroke_near_a_pole_and_a_batch_that_is_being_saved(server):
    points = [[7 * k % 360 - 180, -88 + k % 5] for k in range(2000)]
    strokes = json.dumps(
        {"version": 1, "strokes": [{"colour": "red", "radius": 9, "points": points}]}
    )
    batch = node("RepeatImageBatch", image=["small", 0], amount=4000)
    graphs = (
        {
            "1": node("EmptyImage", **LARGE),
            "2": ours("Preview", panorama=["1", 0], strokes=strokes),
        },
        {
            "small": node("Odd", kind="plain"),
            "1": batch,
            "2": ours("Save", panorama=["1", 0], filename_prefix="many/a"),
        },
    )
    for graph in graphs:
        server.wait(server.queue({**graph, "2": node("Probe", value=["1", 0])}))
        prompt_id = server.queue(graph)
        time.sleep(0.5)
        server.call("/interrupt", {})

        with pytest.raises(PromptError, match=r"OmniPano.*execution_interrupted"):
            server.wait(prompt_id)
    assert len([*(server.output / "many").glob("*")]) < 4000
