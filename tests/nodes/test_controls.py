"""One width, steps and seed govern every pass of a template, and a draft foretells its picture."""

import uuid

import pytest
import torch
from safetensors.torch import save_file
from torch.nn import functional as F

from harness.server import PromptError
from support.canvas import open_canvas, run, strays
from support.graphs import node, pixels, template, value_at
from support.shelf import open_workflow, press, set_inputs, workflow_of
from support.shrinking import on_tiny_networks, parts_of, shrunk
from templates import SHELF, TEMPLATES

GENERATING = [name for name, title in SHELF.items() if "Generate" in title]
GENERATING += ["sdxl_cube_second_pass"]
# Omni²'s tasks on a picture, which have all their nodes in view, and graphs for the API alone.
WITH_ITS_OWN_INPUTS = ("inpaint", "outpaint", "remove_object", "add_object", "instruction_edit")
WITH_ITS_OWN_INPUTS += ("decorate_room", "depth_to_360", "semantic_to_360")
WITH_ITS_OWN_INPUTS += ("qwen_21_text_to_360", "qwen_21_photo_to_360", "qwen_21_edit")
CONTROLS, FACE = "Panorama Controls", "Text to 360 (SDXL)"
ENDS = ("Save", "PreviewImage")
TINY_LORA = "tiny/adapter_model.safetensors"  # of OmniGen


def controlled(graph, width=None, **values):
    (controls,), sizes = parts_of(graph, "OmniPanoControls"), parts_of(graph, "Sizes")[0]
    controls |= values
    sizes["width"] = width or sizes["width"]
    return graph


def watched(server, graph):
    """The picture of a template on a tiny network, and the sigmas of each sampling."""
    (lora,), (save,) = parts_of(graph, "OptionalLora"), parts_of(graph, "OmniPanoSave")
    graph["spy"] = node("Spy", model=lora["model"], nonce=uuid.uuid4().hex)
    graph["events"] = node("Events", after=save["panorama"])
    lora["model"] = ["spy", 0]
    for repaint in parts_of(graph, "Repaint") if "tiny sdxl" in graph else ():
        repaint["vae"] = ["spy", 1]  # which takes no time
    outputs = server.wait(server.queue(graph))
    (file,) = (file for output in outputs.values() for file in output.get("files", ()))
    picture = pixels(server.output / file["subfolder"] / file["filename"])
    return picture, [each["sigmas"] for each in outputs["events"]["events"] if "sigmas" in each]


def steps_in(schedules):
    return sum(len(sigmas) - 1 for sigmas in schedules)


@pytest.mark.parametrize("name", GENERATING)
def test_512_wide_at_2_steps_takes_a_handful_of_calls_and_each_seed_has_its_picture(server, name):
    graphs = (on_tiny_networks(template(name)) for _ in range(2))

    (first, schedules), (second, _) = (
        watched(server, controlled(graph, width=512, steps=2, seed=seed))
        for seed, graph in enumerate(graphs)
    )

    views = 6 if name == "photo_to_360" else 1  # which has no pass over the whole sphere
    assert first.shape == (1, 3, 256, 512) and 2 <= steps_in(schedules) <= 2 * views
    assert not torch.equal(first, second)


@pytest.mark.parametrize("name", TEMPLATES)
def test_no_pass_has_a_seed_or_a_size_of_its_own(name):
    graph = template(name)
    samplers = parts_of(graph, ("Sampler", "SamplerCustom", "Repaint", "OmniPanoControls"))
    seeds = [value for inputs in samplers for key, value in inputs.items() if key.endswith("seed")]
    widths = [inputs["width"] for inputs in parts_of(graph, "LatentImage")]

    if seeds and name not in WITH_ITS_OWN_INPUTS:
        assert sum(not isinstance(seed, list) for seed in seeds) == 1 < len(seeds)
        assert all(isinstance(width, list) for width in widths)


@pytest.mark.parametrize("name", SHELF)
def test_a_template_s_seed_changes(name):
    for part in workflow_of(name)["nodes"]:
        if part["type"] in ("OmniPanoControls", "OmniPanoOmniSampler"):
            assert "randomize" in part["widgets_values"]


def test_a_new_seed_encodes_nothing_again(server):
    graph = shrunk(template("remove_with_klein"))
    server.run(graph)

    prompt_id = server.queue(controlled(graph, seed=1))
    server.wait(prompt_id)

    events = dict(server.call(f"/history/{prompt_id}")[prompt_id]["status"]["messages"])
    reused = {graph[key]["class_type"] for key in events["execution_cached"]["nodes"]}
    assert {"CLIPTextEncode", "VAEEncode"} <= reused and "SamplerCustom" not in reused


def test_painting_over_nothing_is_refused_before_the_model_loads(server):
    graph = shrunk(template("paint_over"))

    with pytest.raises(PromptError, match="mask marks nothing") as refusal:
        server.run(graph)
    assert not any(key.startswith("tiny") for key in refusal.value.executed)


def test_a_draft_takes_a_fraction_of_the_steps(server):
    graphs = (shrunk(template("krea2_text_to_360")) for _ in range(2))

    (_, draft), (_, whole) = (
        watched(server, controlled(graph, steps=18, draft=is_draft))
        for is_draft, graph in zip((True, False), graphs, strict=True)
    )

    assert len(draft) == 1 < len(whole) and draft[0] == whole[0][::3]
    assert steps_in(draft) == 6 < steps_in(whole) / 4


def test_a_trained_model_s_draft_has_the_composition_of_its_picture(server):
    def layout(seed, draft):
        graph = controlled(template("asig_text_to_sphere"), seed=seed, draft=draft, steps=18)
        graph = {key: part for key, part in graph.items() if not part["class_type"].endswith(ENDS)}
        return F.avg_pool2d(value_at(server, graph, ["5", 0]), 2)

    draft, picture, other = layout(1, True), layout(1, False), layout(2, False)

    assert (draft - picture).norm() < 0.3 * (other - picture).norm()


@pytest.mark.parametrize(
    ("width", "words"),
    [(500, "multiple of 32. Use 512"), (2049, "even.*Use 2048"), (8192, "at most 4096.*Enlarge")],
)
def test_a_width_that_cannot_work_is_refused_as_it_is_queued(server, width, words):
    graph = controlled(on_tiny_networks(template("sdxl_text_to_360")), width=width)

    with pytest.raises(PromptError, match=words):
        server.queue(graph)


def test_the_optional_lora_gives_the_picture_of_comfyui_s_own_loader(server):
    generator, layer = torch.Generator().manual_seed(0), "diffusion_model.time_embed.0"
    down, up = torch.randn(2, 32, generator=generator), torch.randn(128, 2, generator=generator)
    weights = {f"{layer}.lora_down.weight": down, f"{layer}.lora_up.weight": up}
    save_file(weights, server.base / "models" / "loras" / "style.safetensors")
    graph = controlled(on_tiny_networks(template("sdxl_text_to_360")), width=64, steps=2)
    (key,) = (key for key, part in graph.items() if part["class_type"].endswith("OptionalLora"))
    model, plain = graph[key]["inputs"]["model"], pixels(*server.run(graph))

    graph[key]["inputs"] |= {"lora": "style.safetensors", "strength": 0.7}
    tuned = pixels(*server.run(graph))

    stock = {"model": model, "lora_name": "style.safetensors", "strength_model": 0.7}
    expected = pixels(*server.run(graph | {key: node("LoraLoaderModelOnly", **stock)}))
    assert torch.equal(tuned, expected) and not torch.equal(tuned, plain)


def test_qwen_edit_gets_its_canvas_at_the_size_of_the_picture(server):
    graph = on_tiny_networks(template("photo_to_360_qwen_edit"))
    graph = controlled(graph, width=256)
    (text,), (reference,) = parts_of(graph, "EditPlus"), parts_of(graph, "ReferenceLatent")
    graph = {key: part for key, part in graph.items() if part["class_type"] != "OmniPanoSave"}

    assert "vae" not in text  # with which the text node adds a reference of one megapixel
    assert value_at(server, graph, reference["latent"]).shape[-2:] == (16, 32)


@pytest.mark.parametrize("is_newest", [False, True], ids=["classic", "newest nodes 2.0"])
def test_each_run_has_a_new_seed_one_click_finishes_a_draft_and_errors_are_in_view(
    server, browser, is_newest
):
    def settings(prompt_id):
        prompt = server.call(f"/history/{prompt_id}")[prompt_id]["prompt"][2]
        return parts_of(prompt, "OmniPanoControls")[0]

    with open_canvas(browser, server, is_newest, is_newest, size=(1600, 950)) as page:
        open_workflow(page, "sdxl_text_to_360")
        status = page.locator(".omnipano-status")
        page.evaluate("app.queuePrompt(0)")
        status.get_by_text("sd_xl_base_1.0.safetensors is missing").wait_for()
        set_inputs(page, FACE, model="tiny_sd15.safetensors", width=64)
        set_inputs(page, CONTROLS, steps=3, draft=True)
        first, second = settings(run(page)), settings(run(page))
        with page.expect_response("**/prompt") as reply:
            press(page, CONTROLS, "finish with the last seed")
        server.wait(reply.value.json()["prompt_id"])
        finished = settings(reply.value.json()["prompt_id"])
        status.get_by_text(f"Run of seed {second['seed']}").wait_for()
        status.get_by_text("Done").wait_for()
        assert "gets only the first pass" in status.inner_text()

        set_inputs(page, FACE, lora=TINY_LORA)
        page.evaluate("app.queuePrompt(0)")
        status.get_by_text("fits no layer").wait_for()
        assert strays(page) == []

    assert first["seed"] != second["seed"] and second["draft"]
    assert finished == second | {"draft": False}
