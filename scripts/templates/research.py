"""Templates that take the papers from nothing to a model of one's own."""

from . import models
from .controls import (
    DRAFTS,
    Widths,
    controlled,
    controls,
    sample,
    sample_wrapped,
    sampling,
    schedule,
    sized,
)
from .downloads import KREA_360, MOGE
from .endings import publish, with_terms
from .generate import KREA_OPENING, LORA_WIDTHS, rendered, with_poles_finished
from .graph import Graph, Node, template
from .models import encoded, prompt
from .papers import HOTEL
from .tasks import VIEW_WIDTHS, view_texts

SCENES = """a bright kitchen with white cabinets and a tiled floor
a hotel bedroom in the evening, with a carpet
a library with tall oak shelves
an artist's loft with brick walls"""


def next_line(g: Graph) -> Node:
    """The line of a list that a counter points to. It counts up with each run."""
    scenes, counter = prompt(g, SCENES, "scenes"), g.stock(0, "PrimitiveInt", "line", value=0)
    counter.after_run = "increment"
    g.expose(counter, "value", "line")
    number = g.stock(0, "PreviewAny", source=counter["INT"])
    g.column()
    start = g.stock(0, "StringConcatenate", string_a=r"\A\s*(?:.+\n\s*){", string_b=number)
    pattern = g.stock(0, "StringConcatenate", string_a=start, string_b="}(.+)")
    return g.stock(0, "RegexExtract", string=scenes, regex_pattern=pattern, mode="First Group")


@template
def dataset_from_prompts() -> Graph:
    g = Graph(
        "## A dataset from nothing\nWrite one scene on each line. Set the number beside **Run** to "
        "the number of lines, and press it. Each run draws the next scene with a new seed, "
        "and adds its text pair, its depth pair, and the removal and addition of an object. "
        "The steps are both models'. A draft is added too, and each run moves to the next line."
        "\n\nTo go on after a stop, set "
        "`line` to the number that are done. Then review the dataset, and train on it.\n\nMoGe has "
        "never run in this graph, even at tiny size."
    )
    g.subgraph("Scenes")
    scene = next_line(g)
    run, stack = controlled(g, "Text to 360 (Krea 2 Turbo)", models.krea_2, LORA_WIDTHS)
    texts = stack.texts(g, encoded(g, stack, scene, KREA_OPENING))
    g.column()
    first = sample_wrapped(g, run, stack.tuned(g, KREA_360), texts)
    sphere = with_poles_finished(g, run, stack, first, ("a plain ceiling", "a floor"))
    g.subgraph("Depth (MoGe-2)")
    moge = g.stock(0, "LoadMoGeModel", model_name=f"{MOGE}.safetensors")
    geometry = g.stock(0, "MoGePanoramaInference", moge_model=moge, image=sphere)
    depth = g.stock(0, "MoGeRender", moge_geometry=geometry)
    g.subgraph("Add an object (FLUX.2 klein 4B)")
    own = sized(g, run.controls, VIEW_WIDTHS)
    stack, thing = models.klein(g), prompt(g, "potted plant", "object")
    g.column()
    opening = "On my left, add a "
    words = g.stock(0, "StringConcatenate", string_a=opening, string_b=thing)
    found = g.ours(0, "FindView", instruction=words, size=own["first_width"])
    view = g.ours(0, "ExtractView", panorama=sphere, camera=found)
    texts = view_texts(g, stack, found["instruction"], view)
    g.column()
    latent = sample(g, own, stack, texts, own.view_size)
    edited = g.stock(0, "VAEDecode", samples=latent, vae=stack.vae)
    added = g.ours(0, "InsertView", view=edited, camera=found, panorama=sphere, kind="object")
    g.subgraph("Add the pairs")
    name = g.ours(0, "AddPair", name="from_prompts", task="text", instruction=scene, result=sphere)
    g.expose(name, "name")
    g.column()
    pair = {"instruction": scene, "result": sphere, "source": depth, "depth_kind": "disparity"}
    name = g.ours(0, "AddPair", name=name, task="depth", **pair)
    g.ours(0, "AddPair", name=name, task="remove", label=thing, result=sphere, source=added)
    g.group("The last scene")
    g.ours(0, "Preview", panorama=added, before=sphere, yaw=-90)
    return with_terms(g)


@template
def asig_train_with_klein() -> Graph:
    g = Graph(
        "## ASIG on FLUX.2 klein\nPress **upload dataset**, and choose your panoramas, each with a "
        "`.txt` caption. The trainer teaches the model to draw ten patches, as a LoRA, and the "
        "sampler then tries it.\n\nFlux, Qwen-Image, Z-Image and Krea 2 train the same way. "
        "Prefer a base model to a distilled one, which training makes slower to sample."
        f"\n\n{DRAFTS} Neither trains again."
    )
    g.group("Models")
    stack = models.klein(g, base=True)
    g.group("Train")
    parts = {"model": stack.model, "clip": stack.clip, "vae": stack.vae}
    model = g.ours(0, "ASIGTrainer", **parts, dataset=HOTEL, name="my_klein_asig", level=5)
    run = controls(g, "Sample", Widths(2048, 2048), stack.settings["steps"])
    tuned = stack._replace(model=model)
    texts = stack.texts(g, encoded(g, stack, prompt(g, "A 360 view of a hotel room")))
    empty = g.expose(g.ours(0, "EmptySphere", level=5), "level")
    g.column()
    inputs = {"latent": empty, "sigmas": schedule(g, run, tuned), **sampling(run, stack)}
    latent = g.ours(0, "SAPSampler", model=model, **texts, **inputs)
    return publish(g, "asig", rendered(g, run, stack, latent))
