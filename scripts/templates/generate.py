"""Templates that make a panorama from a text or a map, on the models that people run."""

from collections.abc import Callable

from . import models
from .controls import (
    DRAFTS,
    ControlNodes,
    Widths,
    controlled,
    repainted,
    sample_wrapped,
    sampling,
    schedule,
    unless_draft,
)
from .downloads import KREA_360, QWEN_360, UNION
from .endings import publish
from .graph import Graph, Node, template
from .models import Stack, encoded, pole_prompts, prompt

SCENE = "an alpine meadow with a lake and pine forest, golden hour"
OUTDOORS = "a clear evening sky with a few thin clouds", "grass and wild flowers, golden hour"
INDOORS = "a plain white ceiling", "a wooden floor"
KREA_OPENING = (
    "img-txt-2-360 A full 360 degree equirectangular panorama in 2:1 spherical projection, "
)
WHOLE_OPENING, VIEW_OPENING = "Equirectangular 360 degree panorama of ", "A view of "
NEGATIVE = "blurry, text, watermark"
HOW = (
    "Describe the scene, and what lies straight above and below. Opening words that ask for a "
    "panorama are added. The picture is sampled with its sides joined, and "
)
POLES = f"{HOW}both poles are then redrawn in ordinary views.\n\n{DRAFTS}"
WHOLE = f"{HOW}then all of it is redrawn in ordinary views, by `strength`.\n\n{DRAFTS}"
# The 360 LoRAs were trained at 2048. In wider runs, views would each repeat the scene's prompt.
LORA_WIDTHS = Widths(2048, 2560, 2560)
MAX_REDRAWN_WIDTH = 4096
CUBE_WIDTHS = Widths(3072, 1408, MAX_REDRAWN_WIDTH)


def with_poles_repainted(
    g: Graph,
    run: ControlNodes,
    stack: Stack,
    panorama: Node,
    poles: tuple[str, str],
    **inputs: object,
) -> Node:
    """`poles` are the words for what lies above and below."""
    g.column()
    texts = pole_prompts(g, stack, *poles)
    texts = stack.texts(g, texts["ground"]) | texts
    g.column()
    return repainted(g, run, stack, panorama, texts, poles=True, **inputs)


def with_poles_finished(
    g: Graph, run: ControlNodes, stack: Stack, first: Node, poles: tuple[str, str]
) -> Node:
    """The first pass at the run's width with its poles repainted, unless this is a draft."""
    repaired = with_poles_repainted(g, run, stack, first, poles, width=run["width"])
    return unless_draft(g, run, first, repaired)


def text_with_lora(
    g: Graph, run: ControlNodes, stack: Stack, tuned: Stack, opening: str, guidance: float = 0
) -> Node:
    """The `tuned` stack draws the sphere, and the plain one its poles."""
    text = encoded(g, stack, prompt(g, SCENE), opening)
    texts = stack.texts(g, text, NEGATIVE)
    if guidance:
        texts["positive"] = g.stock(0, "FluxGuidance", conditioning=text, guidance=guidance)
    g.column()
    return with_poles_finished(g, run, stack, sample_wrapped(g, run, tuned, texts), OUTDOORS)


def first_pass(g: Graph, run: ControlNodes, stack: Stack) -> tuple[Node, dict]:
    """A panorama from a model with no 360 LoRA, and the prompts for views of it."""
    scene = prompt(g, SCENE)
    texts = stack.texts(g, encoded(g, stack, scene, WHOLE_OPENING), NEGATIVE)
    g.column()
    first = sample_wrapped(g, run, stack, texts)
    g.column()
    texts = texts | {"positive": encoded(g, stack, scene, VIEW_OPENING)}
    return first, texts | pole_prompts(g, stack, *OUTDOORS)


def text_alone(title: str, load: Callable[[Graph], Stack], native_width: int, name: str) -> Graph:
    g = Graph(f"## Text to 360 with {title}\n{WHOLE} It needs no 360 LoRA.")
    widths = Widths(2560, native_width, MAX_REDRAWN_WIDTH)
    run, stack = controlled(g, f"Text to 360 ({title})", load, widths)
    first, texts = first_pass(g, run, stack)
    g.column()
    redrawn = g.expose(repainted(g, run, stack, first, texts, width=run["width"]), "strength")
    return publish(g, name, unless_draft(g, run, first, redrawn))


@template
def z_image_text_to_360() -> Graph:
    return text_alone("Z-Image Turbo", models.z_image, 2048, "z_image")


@template
def sdxl_text_to_360() -> Graph:
    return text_alone("SDXL", models.sdxl, 1408, "sdxl")


@template
def krea2_text_to_360() -> Graph:
    g = Graph(
        f"## Text to 360 with Krea 2 Turbo\n{POLES}\n\nThe 360 LoRA is mickmumpitz's. Its opening "
        "words and steps come from its users' notes."
    )
    run, stack = controlled(g, "Text to 360 (Krea 2 Turbo)", models.krea_2, LORA_WIDTHS)
    tuned = stack.tuned(g, KREA_360)
    return publish(g, "krea2", text_with_lora(g, run, stack, tuned, KREA_OPENING))


@template
def qwen_text_to_360() -> Graph:
    g = Graph(f"## Text to 360 with Qwen-Image\n{POLES}\n\nThe 360 LoRA is ProGamerGov's.")
    run, stack = controlled(g, "Text to 360 (Qwen-Image 2512)", models.qwen, LORA_WIDTHS)
    tuned = stack.tuned(g, QWEN_360)
    return publish(g, "qwen", text_with_lora(g, run, stack, tuned, "equirectangular 360 image, "))


@template
def flux_lora_text_to_360() -> Graph:
    g = Graph(
        f"## Text to 360 with Flux\n{POLES}\n\nDownload the [DiT360 LoRA](https://huggingface.co/"
        "Insta360-Research/DiT360-Panorama-Image-Generation) into `models/loras` as "
        "`dit360.safetensors`. The size, steps, shift, guidance and opening words are its own."
    )
    run, stack = controlled(g, "Text to 360 (FLUX.1-dev)", models.flux, LORA_WIDTHS)
    model = models.lora(g, stack.model, "dit360")
    tuned = stack._replace(model=g.stock(0, "ModelSamplingFlux", model=model, **run.first_size))
    return publish(g, "flux", text_with_lora(g, run, stack, tuned, "This is a panorama. ", 2.8))


def rendered(g: Graph, run: ControlNodes, stack: Stack, latent: Node) -> Node:
    """A sphere's latent as a panorama of the run's width."""
    sphere = g.ours(0, "DecodeSphere", latent=latent, vae=stack.vae)
    return g.ours(0, "RenderSphere", sphere=sphere, width=run["width"])


@template
def sdxl_cube_text_to_360() -> Graph:
    g = Graph(
        "## Text to 360 on the cube\nSDXL draws six ordinary views at once, each seeing across its "
        "edges. It needs no LoRA and no training. Describe the scene, and what lies straight above "
        "and below.\n\nNothing tells the side faces where the horizon is. For a level one, encode "
        "a first pass."
    )
    run, stack = controlled(g, "Text to cube (SDXL)", models.sdxl, CUBE_WIDTHS)
    texts = stack.texts(g, encoded(g, stack, prompt(g, SCENE), VIEW_OPENING), NEGATIVE)
    texts |= pole_prompts(g, stack, *OUTDOORS)
    inputs = {"latent": g.ours(0, "EmptySphere", mesh="cube"), "sigmas": schedule(g, run, stack)}
    faces = g.ours(0, "SAPSampler", model=stack.model, **inputs, **sampling(run, stack), **texts)
    return publish(g, "cube", rendered(g, run, stack, faces))


@template
def sdxl_cube_second_pass() -> Graph:
    g = Graph(
        "## Text to 360, redrawn on the cube\nDescribe the scene, and what lies straight above "
        "and below. The first pass lays it out as a panorama, with its sides joined. The "
        "second redraws all six faces of a cube in one go, by `denoise`, which repairs the poles "
        f"and straightens the geometry.\n\n{DRAFTS}"
    )
    run, stack = controlled(g, "Text to 360, then the cube (SDXL)", models.sdxl, CUBE_WIDTHS)
    first, texts = first_pass(g, run, stack)
    g.column()
    latent = g.ours(0, "EncodeSphere", panorama=first, vae=stack.vae, mesh="cube")
    inputs = {"model": stack.model, "latent": latent, "denoise": 0.6, **sampling(run, stack)}
    faces = g.expose(g.ours(0, "SAPSampler", **inputs, **texts), "denoise")
    g.column()
    return publish(g, "cube", unless_draft(g, run, first, rendered(g, run, stack, faces)))


def from_map(title: str, example: str, kind: str, how: str) -> Graph:
    g = Graph(f"## {title} to 360 with SDXL\n{how} A ControlNet follows it, by `strength`. {POLES}")
    g.group("Map")
    hint = g.load(0, example)
    run, stack = controlled(g, f"{title} to 360 (SDXL)", models.sdxl, Widths(1408, 2048, 2048))
    union = g.stock(0, "ControlNetLoader", control_net_name=f"{UNION}.safetensors")
    control = g.stock(0, "SetUnionControlNetType", control_net=union, type=kind)
    near_is_white = g.ours(0, "DepthHint", depth=hint) if kind == "depth" else hint
    g.column()
    scene = prompt(g, "a living room with blue walls, soft daylight")
    texts = stack.texts(g, encoded(g, stack, scene, WHOLE_OPENING), NEGATIVE)
    inputs = {"control_net": control, "image": near_is_white, "strength": 0.8}
    applied = g.expose(g.stock(0, "ControlNetApplyAdvanced", **inputs, **texts), "strength")
    g.column()
    first = sample_wrapped(g, run, stack, {name: applied[name] for name in texts})
    return publish(g, kind, with_poles_finished(g, run, stack, first, INDOORS))


@template
def depth_to_360_with_sdxl() -> Graph:
    how = "Load a depth panorama: distances in any unit, or an estimator's map."
    g = from_map("Depth", "room_depth.png", "depth", how)
    g.note += (
        "\n\nFor a semantic map, open the subgraph, bypass Depth for ControlNet, and set the "
        "ControlNet's type to segment."
    )
    return g


@template
def semantic_to_360_with_sdxl() -> Graph:
    how = (
        "Load a panorama of flat colours, one for each kind of thing. The ControlNet knows "
        "ADE20K's colours. The example has others, so it gives only the shapes."
    )
    return from_map("Semantic map", "room_semantic.png", "segment", how)
