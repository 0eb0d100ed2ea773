"""Datasets and Omni² training through /prompt."""

import asyncio
import io
import json
import shutil

import aiohttp
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file

from harness.server import PromptError
from omnipano.sphere_core.datasets.manifest import read_dataset
from omnipano.sphere_core.datasets.review import pairs_of
from omnipano.sphere_core.training.run import work_folder
from support.graphs import latent_graph, node, pixels, run_latent, template
from support.paths import EXAMPLES

EXAMPLE = "example: one hotel room"


def training(name, **settings):
    """The template's trainer on a tiny OmniGen, straight from the example."""
    graph = template("omni_train", loader={"model": "original"})
    small = {"dataset": EXAMPLE, "view_size": 16, "batch_size": 2, "rank": 2, "review_every": 0}
    graph["9"]["inputs"] |= {**small, "name": name, **settings}
    return {key: graph[key] for key in "129"}


def weights(server, name):
    return load_file(server.output / "loras" / f"{name}.safetensors")


def steps_of(server, graph, cancel_at=None):
    """Run a graph, and return the trainer's steps and previews as the canvas hears of them."""
    total = graph["9"]["inputs"]["steps"]

    async def listen():
        steps, previews = [], []
        async with (
            aiohttp.ClientSession() as session,
            session.ws_connect(f"{server.url}/ws?clientId=trainer") as socket,
        ):
            server.queue(graph, client_id="trainer")
            while True:
                message = await socket.receive(timeout=120)
                if message.type == aiohttp.WSMsgType.BINARY:
                    previews.append(Image.open(io.BytesIO(message.data[8:])))
                    continue
                kind, data = message.json()["type"], message.json()["data"]
                assert kind != "execution_error", data["exception_message"]
                if kind == "progress" and data["max"] == total:
                    steps.append(data["value"])
                    if cancel_at and data["value"] >= cancel_at:
                        server.call("/interrupt", {})
                if kind in ("execution_success", "execution_interrupted"):
                    return steps, previews

    return asyncio.run(listen())


def test_sampling_training_and_previews_take_turns(server):
    def sample(**loader):
        settings = {"prompt": "a room", "allow_untrained": True}
        return run_latent(server, latent_graph({"model": "original", **loader}, settings))

    sample()
    _, previews = steps_of(server, training("turns", steps=4, review_every=2))
    steps_of(server, training("fewer", steps=2))

    assert [picture.height for picture in previews] == [320, 704, 704]  # the plot, then samples too
    trained, earlier = weights(server, "turns"), weights(server, "fewer")
    assert not any(torch.equal(trained[key], earlier[key]) for key in trained)
    both = training("output", steps=4, precision="fp32") | latent_graph({"model": "original"}, {})
    both["3"]["inputs"] |= {"model": ["9", 0], "prompt": "a room"}
    from_output, from_file = run_latent(server, both), sample(lora_1="output.safetensors")
    assert from_output.shape == (6, 4, 2, 2) and torch.equal(from_output, from_file)


def test_cancel_stops_at_once_and_the_run_goes_on_exactly(server):
    steps, _ = steps_of(server, training("cancelled", steps=10_000), cancel_at=3)

    saved = work_folder(server.output / "loras" / "cancelled.safetensors") / "checkpoint.pt"
    done = torch.load(saved, weights_only=True)["step"]
    assert steps[-1] <= done < 100  # these steps are quicker than a message to the server
    resumed, _ = steps_of(server, training("cancelled", steps=done + 3))
    steps_of(server, training("unbroken", steps=done + 3))
    assert resumed[0] == done + 1
    torch.testing.assert_close(
        weights(server, "cancelled"), weights(server, "unbroken"), rtol=0, atol=0
    )


def test_three_steps_and_three_more_are_six_at_either_precision(server):
    for precision in ("bf16", "fp32"):
        steps_of(server, training(f"six {precision}", steps=6, precision=precision))
    steps_of(server, training("three", steps=3, precision="bf16"))
    server.call("/free", {"unload_models": True, "free_memory": True})

    steps, _ = steps_of(server, training("more", steps=6, precision="bf16", resume="three"))

    more, exact = weights(server, "more"), weights(server, "six fp32")
    assert steps[0] == 4
    torch.testing.assert_close(more, weights(server, "six bf16"), rtol=0, atol=0)
    assert not all(torch.equal(more[key], exact[key]) for key in more)


def test_the_template_builds_reviews_and_trains(server):
    graph = template("omni_train", loader={"model": "original"})
    graph["7"]["inputs"] |= {"name": "Café 山 'set'", "width": 128}
    graph["9"]["inputs"] |= {"steps": 2, "view_size": 16}
    built = server.wait(server.queue({"7": graph["7"]}))
    folder = server.base / "input" / "Café 山 'set'"
    graph["8"]["inputs"]["reject"] = list(pairs_of(folder))[1]

    outputs = server.wait(server.queue(graph))

    tasks = [record.task for record in read_dataset(folder)]
    assert (tasks.count("text"), tasks.count("inpaint"), tasks.count("outpaint")) == (2, 1, 4)
    assert "inpaint records: 2" in built["7"]["note"][0]
    assert "records: 8 (1 rejected)" in outputs["8"]["note"][0]
    assert outputs["9"]["note"][0].startswith("Saved my_omni.safetensors. Step 2")
    assert outputs["8"]["sheet"][0]["cards"][0]["rejected_pairs"] and outputs["9"]["images"]
    server.run(graph)  # from the cache, or the file would be in its own way
    (server.output / "loras" / "my_omni.safetensors").unlink()
    server.run(graph)
    assert weights(server, "my_omni")


def test_the_pairs_template_runs_as_it_is_and_names_its_dataset_after_its_folder(server):
    outputs = server.wait(server.queue(template("dataset_of_pairs")))

    (record,) = read_dataset(server.base / "input" / "empty_decorate_dataset")
    assert torch.equal(pixels(record.output_image), pixels(EXAMPLES / "room.png"))
    assert outputs["1"]["note"] == ["In empty_decorate_dataset:\ndecorate records: 1"]


def test_the_other_dataset_templates_chain_into_one_dataset(server):
    for folder, picture in (("bare", "room_empty.png"), ("furnished", "room.png")):
        (server.base / "input" / folder).mkdir()
        shutil.copy(EXAMPLES / picture, server.base / "input" / folder / "a.png")
    graph = template("dataset_from_your_nodes")
    graph["pairs"] = template("dataset_of_pairs")["1"]
    graph["pairs"]["inputs"] |= {"name": ["6", 0], "folder": "bare", "results": "furnished"}
    graph["objects"] = template("dataset_of_objects")["1"]
    helpers = {"detector": "detr", "segmenter": "boxes", "inpainter": "patches"}
    graph["objects"]["inputs"] |= {"name": ["pairs", 0], **helpers}
    graph["7"]["inputs"]["dataset"] = ["objects", 0]

    server.run(graph)

    words = {r.instruction for r in read_dataset(server.base / "input" / "my_own_pairs")}
    assert {"Invert the colours on my left.", "Well decorate this room."} < words
    assert any(text.startswith("Remove the tv on my left") for text in words)


def test_the_cache_follows_a_dataset_but_not_a_node_s_own_writing(server):
    graph = template("omni_train")
    graph["7"]["inputs"] |= {"name": "cached", "width": 64}
    folder = server.base / "input" / "cached"

    def reused(reject, restore=""):
        graph["8"]["inputs"] |= {"reject": reject, "restore": restore}
        server.wait(prompt_id := server.queue({key: graph[key] for key in "78"}))
        events = dict(server.call(f"/history/{prompt_id}")[prompt_id]["status"]["messages"])
        return sorted(events["execution_cached"]["nodes"])

    assert reused("") == []
    code = list(pairs_of(folder))[1]
    turns = [reused(code), reused(code), reused("", code), reused(code)]
    assert turns == [["7"], ["7", "8"], ["7"], ["7"]]
    assert (folder / "rejected.txt").read_text()
    shutil.rmtree(folder)
    assert reused(code) == [] and len(read_dataset(folder)) == 7
    line = {"task": "text", "instruction": "a", "input_images": [], "output_image": "../../a.png"}
    (folder / "manifest.jsonl").write_text(json.dumps(line))
    with pytest.raises(PromptError, match="outside ComfyUI's input folder"):
        server.run(training("x", dataset="cached"))


def changed(name, key, /, **inputs):
    graph = template(name)
    graph[key]["inputs"] |= inputs
    return graph


FAULTS = {
    "can't name a folder": changed("dataset_from_your_nodes", "6", name="../up"),
    "neither a hub name": changed("dataset_of_objects", "1", detector="/etc/models"),
    "Couldn't load the detector": changed("dataset_of_objects", "1", detector="no/such"),
    "two folders": changed("dataset_of_pairs", "1", results="example: an empty room"),
    "every other task needs one": changed("dataset_from_your_nodes", "6", task="text"),
    "no run to resume": training("x", resume="never"),
    "not a name inside": training("../x"),
    "need a name": training(" "),
    "Set the loader's LoRAs to none": training("x")
    | {"1": node("OmniPanoOmniLoader", model="original", lora_1="tiny/adapter_model.safetensors")},
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_fault_is_named(server, message):
    with pytest.raises(PromptError, match=message):
        server.run(FAULTS[message])
