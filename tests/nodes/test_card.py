"""Every node on the simulated card: with room, and with so little that ComfyUI offloads."""

import pytest

from support.architectures import ARCHITECTURES
from support.flow_training import trained_and_sampled
from support.graphs import node, ours, template
from support.shrinking import shrunk
from support.sound import SHARED, SOUND, TEXTS, graph_of
from support.stocked import stocked_server

ROOMY, CRAMPED = 16_384, 700  # MiB
BRIEF = {"steps": 1, "review_every": 1, "name": "on_card", "dataset": "example: one hotel room"}
PATCHES = {"vae": ["vae", 0], "turns": 1, "seed": 0, "level": 2, "learning_rate": 1e-3, **BRIEF}
# Those that `SOUND` and `SHARED` leave out.
MORE = {
    "load": ours("Load", image="photo.png"),
    "sphere": ours("DecodeSphere", latent=["ten", 0], vae=["vae", 0], field=["field", 0]),
    "field": ours("FieldLoader", field="bundled (for the SDXL VAE)"),
    "render": ours("RenderSphere", sphere=["sphere", 0], width=64, frames=2),
    "starter": ours("ASIGLoader", weights="none"),
    "wrap": ours("WrapModel", model=["checkpoint", 0]),
    "merged": ours("MergeTiles", layout=["tiles", 0], images=["inverted", 0]),
    "folder": template("finish_a_tour")["1"],
    "path": ours("CameraPath", camera_1=["camera", 0], camera_2=["find", 0], frames=2, loop=True),
    "film": ours("ExtractView", panorama=["plain", 0], camera=["path", 0]),
    "found": ours("ExtractView", panorama=["plain", 0], camera=["find", 0]),
}
TRAINERS = {
    "OmniTrainer": {"view_size": 16, "batch_size": 1, "rank": 1, **BRIEF},
    "ASIGTrainer": {"model": ["starter", 0], "clip": ["starter", 1], "batch_size": 1, "rank": 1},
    "FieldTrainer": {"perceptual": 0, "adversarial": 0.001, "tune_decoder": False},
}
DATASETS = {"DatasetFromFolder", "DatasetFromPairs", "DatasetFromObjects", "ReviewDataset"}


@pytest.fixture(scope="module", params=[ROOMY, CRAMPED], ids=["roomy", "cramped"])
def card(request, server, tmp_path_factory):
    with stocked_server(tmp_path_factory.mktemp("card"), server.base, request.param) as running:
        yield running


def probe(server, graph):
    shape, mean = server.wait(server.queue(graph)).get("probe", {}).get("probe", [[], "0"])
    return shape, float(mean)


def counts(card, graph, keys=("waits", "transfers")):
    """Waits and transfers while a graph runs."""
    ask = {"counts": node("Counts")}
    (before,) = card.wait(card.queue(ask))["counts"]["counts"]
    card.wait(card.queue(graph))
    (after,) = card.wait(card.queue(ask))["counts"]["counts"]
    return {key: after.get(key, 0) - before.get(key, 0) for key in keys}


def test_no_node_is_left_out(server):
    listed = {part["class_type"] for part in (*SHARED.values(), *MORE.values())}
    listed |= {f"OmniPano{name}" for name in (*SOUND, *TRAINERS, *DATASETS)}

    assert {name for name in server.call("/object_info") if name.startswith("OmniPano")} <= listed


@pytest.mark.parametrize("name", SOUND)
def test_a_node_gives_what_it_does_on_the_cpu(server, card, name):
    (shape, mean), expected = probe(card, graph_of(name)), probe(server, graph_of(name))

    assert shape == expected[0] and mean == pytest.approx(expected[1], rel=0.1, abs=0.01)


@pytest.mark.parametrize("name", ["render", "merged", "found", "film", "load"])
def test_another_node_gives_what_it_does_on_the_cpu(server, card, name):
    graph = {**SHARED, **MORE, "probe": node("Probe", value=[name, 0])}

    assert probe(card, graph)[1] == pytest.approx(probe(server, graph)[1], rel=0.05)


@pytest.mark.parametrize("name", TRAINERS)
def test_a_trainer_saves_its_weights(card, name):
    usual = next(p for p in template("omni_train").values() if "Trainer" in p["class_type"])
    inputs = usual["inputs"] | {"model": ["omni", 0], "vae": ["vae", 0]}
    inputs = (inputs if name == "OmniTrainer" else PATCHES) | TRAINERS[name] | {"name": name}

    outputs = card.wait(card.queue({**SHARED, **MORE, "it": ours(name, **inputs)}))

    assert f"Saved {name}" in outputs["it"]["note"][0]


@pytest.mark.parametrize("name", ["flux dev", "z-image"])
def test_a_transformer_learns_on_patches_what_it_does_on_the_cpu(server, card, name):
    graph = trained_and_sampled(name, f"card_{name[0]}", precision="fp32")

    assert probe(card, graph)[1] == pytest.approx(probe(server, graph)[1], rel=0.02)


def test_the_dataset_nodes_chain(card):
    graph = {"folder": template("omni_train")["7"], "pairs": template("dataset_of_pairs")["1"]}
    graph["objects"] = template("dataset_of_objects")["1"]
    graph["folder"]["inputs"] |= {"width": 64}
    graph["pairs"]["inputs"] |= {"name": ["folder", 0]}
    helpers = {"detector": "detr", "segmenter": "boxes", "inpainter": "patches"}
    graph["objects"]["inputs"] |= {"name": ["pairs", 0], **helpers}
    graph["review"] = template("dataset_of_objects")["2"]
    graph["review"]["inputs"]["dataset"] = ["objects", 0]

    assert card.wait(card.queue(graph))["review"]["sheet"]


def test_the_cube_gives_what_it_does_on_the_cpu(server, card):
    graph = shrunk(template("sdxl_cube_second_pass"))
    (last,) = (k for k, part in graph.items() if part["class_type"] == "OmniPanoRenderSphere")
    graph["probe"] = node("Probe", value=[last, 0])

    assert probe(card, graph)[1] == pytest.approx(probe(server, graph)[1], rel=0.05)


def sampled_by(name):
    return {
        "tiny": node("Tiny", name=name),
        "text": node("CLIPTextEncode", clip=["tiny", 1], text=""),
    }


def sampled(name, steps, wrap):
    settings = {"seed": 0, "cfg": 1, "sampler_name": "euler", "scheduler": "simple", "denoise": 1}
    inputs = {"model": ["wrap" if wrap else "tiny", 0], "latent_image": ["latent", 0], **TEXTS}
    return {
        "plain": SHARED["plain"],
        **sampled_by(name),
        "wrap": ours("WrapModel", model=["tiny", 0]),
        "latent": ours("WrapEncode", panorama=["plain", 0], vae=["tiny", 2]),
        "sampled": node("KSampler", steps=steps, **settings, **inputs),
        "decoded": ours("WrapDecode", latent=["sampled", 0], vae=["tiny", 2]),
        "probe": node("Probe", value=["decoded", 0]),
    }


def per_step(card, graph_with):
    counts(card, graph_with(1))  # which loads the models
    few, many = counts(card, graph_with(2)), counts(card, graph_with(6))
    return {key: (many[key] - few[key]) / 4 for key in few}


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_every_architecture_samples_under_the_wrap(card, name):
    shape, mean = probe(card, sampled(name, 2, wrap=True))

    assert shape == [1, 32, 64, 3] and 0 < mean < 1


@pytest.mark.parametrize("card", [ROOMY], ids=["roomy"], indirect=True)
@pytest.mark.parametrize("name", ["sdxl", "flux dev"])
def test_the_wrap_adds_no_wait_or_transfer_to_a_step(card, name):
    stock, wrapped = (per_step(card, lambda n, w=w: sampled(name, n, w)) for w in (False, True))

    assert wrapped == stock


@pytest.mark.parametrize("card", [ROOMY], ids=["roomy"], indirect=True)
def test_a_step_on_patches_waits_no_more_than_a_flat_one(card):
    flat = per_step(card, lambda steps: sampled("sd15", steps, wrap=False))

    tiny = {"model": ["tiny", 0], "sampler_name": "euler"}
    patches = per_step(card, lambda n: graph_of("SAPSampler", steps=n, **tiny) | sampled_by("sd15"))

    assert patches["waits"] <= flat["waits"] and patches["transfers"] <= flat["transfers"] + 2


@pytest.mark.parametrize("card", [ROOMY], ids=["roomy"], indirect=True)
@pytest.mark.parametrize("name", ["Repaint", "MergeTiles", "StitchViews"])
def test_a_panorama_goes_to_the_card_once_and_comes_back_once(card, name):
    size = {"width": 400, "height": 200, "upscale_method": "bilinear", "crop": "disabled"}
    graph = (
        graph_of(name)
        if name in SOUND
        else {**SHARED, **MORE, "probe": node("Probe", value=["merged", 0])}
    )
    graph |= {"given": SHARED["plain"], "plain": node("ImageScale", image=["given", 0], **size)}
    graph["tiles"] = ours("TileSphere", panorama=["plain", 0], size=128)
    graph["changed"] = node("ImageInvert", image=["views", 1])
    if name == "StitchViews":
        next(p for p in graph.values() if p["class_type"] == "OmniPanoStitchViews")["inputs"][
            "images"
        ] = ["changed", 0]
    for before in ("inverted", "changed"):
        graph[f"{before} seen"] = node("Probe", value=[before, 0])
    card.wait(card.queue({key: part for key, part in graph.items() if key != "probe"}))

    moves = counts(card, graph, ("panoramas up", "panoramas down"))

    assert [*moves.values()] == [1, 1]


@pytest.mark.parametrize("card", [ROOMY], ids=["roomy"], indirect=True)
def test_a_step_of_repaint_waits_no_more_than_a_flat_one(card):
    flat = per_step(card, lambda steps: sampled("sd15", steps, wrap=False))
    tiny = {"model": ["tiny", 0], "vae": ["tiny", 2], "sampler_name": "euler", "cfg": 1}
    spot = node("SolidMask", value=1, width=2, height=2)
    blank = node("SolidMask", value=0, width=64, height=32)
    mask = node(
        "MaskComposite", destination=["blank", 0], source=["spot", 0], x=30, y=15, operation="add"
    )
    one_view = {"spot": spot, "blank": blank, "mask": mask, **sampled_by("sd15")}

    painted = per_step(
        card, lambda n: graph_of("Repaint", steps=n, mask=["mask", 0], **tiny) | one_view
    )

    assert painted["waits"] <= flat["waits"]


def test_an_upscale_model_runs_where_comfyui_keeps_no_weights_on_the_card(server, tmp_path):
    with stocked_server(tmp_path, server.base, ROOMY, ["--novram"]) as card:
        found = probe(card, graph_of("Upscale"))

    assert found[1] == pytest.approx(probe(server, graph_of("Upscale"))[1], rel=0.01)


def test_each_view_s_part_of_a_model_patch_goes_to_the_card(server, card):
    inputs = {"model": ["tiny", 0], "model_patch": ["net", 0], "vae": ["tiny", 2], "strength": 1}
    over = node("QwenImageDiffsynthControlnet", image=["plain", 0], **inputs)
    graph = graph_of("Repaint", model=["over", 0], vae=["tiny", 2]) | sampled_by("qwen")
    graph |= {"net": node("TinyPatch"), "over": over}

    assert probe(card, graph)[1] == pytest.approx(probe(server, graph)[1], rel=0.1)
