"""Every node on the simulated card: with room, and with so little that ComfyUI offloads."""

import pytest
import torch

from omnipano.sphere_core.seamless.planning import plan
from support.architectures import ARCHITECTURES
from support.flow_training import trained_and_sampled
from support.graphs import node, ours, template, value_at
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
    "moved": ours("Camera", aim=["camera", 0], right=0.05),
    "parallax": ours("ExtractView", panorama=["plain", 0], camera=["moved", 0], depth=["grey", 0]),
    "splat": ours("Scene", panorama=["plain", 0], depth=["grey", 0], width=64, max_move=0.3),
    "clip": node("CreateVideo", images=["pair", 0], fps=10),
    "steady": ours("Stabilise", video=["clip", 0], mode="smooth", seconds=1, level=False),
    "turned": ours("Reproject", image=["steady", 0], pitch=30),
    "video": node("GetVideoComponents", video=["turned", 0]),
}
TRAINERS = {
    "OmniTrainer": {"view_size": 16, "batch_size": 1, "rank": 1, **BRIEF},
    "ASIGTrainer": {"model": ["starter", 0], "clip": ["starter", 1], "batch_size": 1, "rank": 1},
    "FieldTrainer": {"perceptual": 0, "adversarial": 0.001, "tune_decoder": False},
}
DATASETS = {"DatasetFromFolder", "DatasetFromPairs", "DatasetFromObjects", "ReviewDataset"}
# These only pass on numbers, models or other nodes' pictures.
STEERING = {"Controls", "Sizes", "ReadControls", "DraftSigmas", "DraftSwitch"}
STEERING |= {"OptionalLora", "EachTile"}
# An empty latent decodes to a picture that looks the same flipped.
NOISY_LATENTS = {
    "empty flat": SHARED["flat"],
    "empty ten": SHARED["ten"],
    "flat": node("Noisy", latent=["empty flat", 0]),
    "ten": node("Noisy", latent=["empty ten", 0]),
}

# Tolerances for the norm of the error, as a share of the result's norm.
# On a card, networks run in half precision, which for bf16 rounds by 2^-8. The errors of up to
# 64 layers add in quadrature.
HALF = 2**-8 * 64**0.5
# In fp32, a coordinate is off by a few roundings of 2^-24 of a 64 pixel width. The `Tiny` networks
# stay in fp32 too, but a real GPU, which `server` would use, rounds their products to TF32.
FP32 = HALF if torch.cuda.is_available() else 16 * 2**-24 * 64
# The real VAE's encoder amplifies that: ComfyUI's own VAE Encode is 27% off on this noise in bf16.
# So these are compared in fp32 too.
REAL_ENCODER = 0.3
TOLERANCES = {
    **dict.fromkeys(["WrapEncode", "WrapDecode", "Repaint", "DecodeSphere", "render"], HALF),
    **dict.fromkeys(["SAPSampler", "OmniSampler"], HALF),
    **dict.fromkeys(["EncodeSphere", "DecodeViews"], REAL_ENCODER),
}


@pytest.fixture(scope="module", params=[ROOMY, CRAMPED], ids=["roomy", "cramped"])
def card(request, server, tmp_path_factory):
    with stocked_server(tmp_path_factory.mktemp("card"), server.base, request.param) as running:
        yield running


def probe(server, graph):
    """The picture (B, C, H, W) or latent that a graph's probe gets."""
    values = value_at(server, graph, graph["probe"]["inputs"]["value"]).double()
    return values.movedim(-1, 1) if values.shape[-1] == 3 else values


def displaced(values):
    """The values flipped, and shifted by one pixel either way, along each axis."""
    for axis in (-2, -1):
        yield from (values.flip(axis), values.roll(1, axis), values.roll(-1, axis))


def require_same(found, expected, tolerance):
    """It must also be nearer than to any displaced copy, however smooth the picture is."""
    assert found.shape == expected.shape
    error = (found - expected).norm()
    assert error <= tolerance * expected.norm()
    assert error < min((found - wrong).norm() for wrong in displaced(expected))


def require_same_as_on_the_cpu(server, card, graph, tolerance):
    require_same(probe(card, graph), probe(server, graph), tolerance)


def counts(card, graph, keys=("waits", "transfers")):
    """Waits and transfers while a graph runs."""
    ask = {"counts": node("Counts")}
    (before,) = card.wait(card.queue(ask))["counts"]["counts"]
    card.wait(card.queue(graph))
    (after,) = card.wait(card.queue(ask))["counts"]["counts"]
    return {key: after.get(key, 0) - before.get(key, 0) for key in keys}


def test_no_node_is_left_out(server):
    listed = {part["class_type"] for part in (*SHARED.values(), *MORE.values())}
    listed |= {f"OmniPano{name}" for name in (*SOUND, *TRAINERS, *DATASETS, *STEERING)}

    assert {name for name in server.call("/object_info") if name.startswith("OmniPano")} <= listed


def test_a_flipped_shifted_or_dimmed_result_is_caught():
    faint = 0.5 + 0.01 * torch.rand(1, 3, 8, 16, generator=torch.Generator().manual_seed(0))

    require_same(faint.half().float(), faint, HALF)
    for wrong in (*displaced(faint), 0.95 * faint):
        with pytest.raises(AssertionError):
            require_same(wrong, faint, HALF)


@pytest.mark.parametrize("name", SOUND)
def test_a_node_gives_what_it_does_on_the_cpu(server, card, name):
    graph = graph_of(name) | NOISY_LATENTS

    if "probe" in graph:
        require_same_as_on_the_cpu(server, card, graph, TOLERANCES.get(name, FP32))
    else:  # it only writes files
        card.wait(card.queue(graph))


@pytest.mark.parametrize("card", [ROOMY], ids=["roomy"], indirect=True)
@pytest.mark.parametrize("name", ["render", "merged", "found", "film", "load", "video", "parallax"])
def test_another_node_gives_what_it_does_on_the_cpu(server, card, name):
    graph = {**SHARED, **NOISY_LATENTS, **MORE, "probe": node("Probe", value=[name, 0])}

    require_same_as_on_the_cpu(server, card, graph, TOLERANCES.get(name, FP32))


@pytest.mark.parametrize("name", TRAINERS)
def test_a_trainer_saves_its_weights(request, card, name):
    usual = next(p for p in template("omni_train").values() if "Trainer" in p["class_type"])
    inputs = usual["inputs"] | {"model": ["omni", 0], "vae": ["vae", 0]}
    inputs = (inputs if name == "OmniTrainer" else PATCHES) | TRAINERS[name] | {"name": name}
    if name == "ASIGTrainer" and request.node.callspec.params["card"] == ROOMY:
        inputs["review_every"] = 0  # Its slow samples are drawn on the card that has to offload.

    outputs = card.wait(card.queue({**SHARED, **MORE, "it": ours(name, **inputs)}))

    assert f"Saved {name}" in outputs["it"]["note"][0]


@pytest.mark.parametrize("name", ["flux dev", "z-image"])
def test_a_transformer_learns_on_patches_what_it_does_on_the_cpu(server, card, name):
    graph = trained_and_sampled(name, f"card_{name[0]}", precision="fp32")

    require_same_as_on_the_cpu(server, card, graph, HALF)


@pytest.mark.parametrize("card", [ROOMY], ids=["roomy"], indirect=True)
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

    require_same_as_on_the_cpu(server, card, graph, FP32)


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
def test_every_architecture_samples_under_the_wrap_as_on_the_cpu(server, card, name):
    require_same_as_on_the_cpu(server, card, sampled(name, 2, wrap=True), FP32)


@pytest.mark.parametrize("card", [ROOMY], ids=["roomy"], indirect=True)
@pytest.mark.parametrize(("name", "sound"), [("ltx 2", "1 8 3 16"), ("minimax h3", "1 32 2 8")])
def test_a_video_with_sound_samples_under_the_wrap_as_on_the_cpu(server, card, name, sound):
    graph = sampled(name, 2, wrap=True)
    graph["plain"] = node("EmptyImage", width=256, height=64, batch_size=9, color=0x406080)
    graph["latent"]["inputs"]["batch"] = "one clip"
    graph["streams"] = node("Streams", latent=["latent", 0], shape=sound)
    graph["sampled"]["inputs"]["latent_image"] = ["streams", 0]

    require_same_as_on_the_cpu(server, card, graph, FP32)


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


@pytest.mark.parametrize("card", [ROOMY], ids=["roomy"], indirect=True)
@pytest.mark.parametrize(("sampler", "is_batched"), [("auto", True), ("dpm_2", False)])
def test_repaint_loads_its_model_once_for_each_group_of_views(card, sampler, is_batched):
    tiny = {"model": ["counted", 0], "vae": ["tiny", 2], "sampler_name": sampler}
    graph = graph_of("Repaint", strength=0.3, fov=80, **tiny) | sampled_by("z-image")
    graph["counted"] = node("Loads", model=["tiny", 0])
    groups = plan(torch.ones(1, 1, 32, 64), graph["it"]["inputs"]["view_size"], 80, 0.3, 1)

    found = counts(card, graph, ("preparations", "runs"))

    runs = len(groups) if is_batched else sum(map(len, groups))
    assert found == {"preparations": len(groups), "runs": runs}


@pytest.fixture(scope="module")
def bare_card(server, tmp_path_factory):
    """A card on which ComfyUI keeps no weights, and runs VAEs in fp32."""
    options = ["--novram", "--fp32-vae"]
    with stocked_server(tmp_path_factory.mktemp("card"), server.base, ROOMY, options) as running:
        yield running


def test_an_upscale_model_runs_where_comfyui_keeps_no_weights_on_the_card(server, bare_card):
    require_same_as_on_the_cpu(server, bare_card, graph_of("Upscale"), FP32)


@pytest.mark.parametrize("name", ["EncodeSphere", "DecodeViews"])
def test_the_real_encoder_differs_from_the_cpu_s_only_by_its_precision(server, bare_card, name):
    # Beside a real GPU, the reference itself is in half precision.
    tolerance = REAL_ENCODER if torch.cuda.is_available() else FP32

    require_same_as_on_the_cpu(server, bare_card, graph_of(name), tolerance)


def test_each_view_s_part_of_a_model_patch_goes_to_the_card(server, card):
    inputs = {"model": ["tiny", 0], "model_patch": ["net", 0], "vae": ["tiny", 2], "strength": 1}
    over = node("QwenImageDiffsynthControlnet", image=["plain", 0], **inputs)
    graph = graph_of("Repaint", model=["over", 0], vae=["tiny", 2]) | sampled_by("qwen")
    graph |= {"net": node("TinyPatch"), "over": over}

    require_same_as_on_the_cpu(server, card, graph, FP32)
