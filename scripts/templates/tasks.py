"""Omni²'s editing and map tasks, on stock models with no training."""

from . import models
from .generate import INDOORS, NEGATIVE
from .graph import Graph, Node, template
from .models import Stack, encoded, prompt, publish, sample_wrapped, with_poles_mended

PLACES = (
    "Say where it is: on my left, behind me, above me, on the floor. Each place gets a view of its "
    "own, and only the object's own region comes back into the panorama."
)
CARRIED = (
    "The model edits a copy of the whole panorama at its own size, with the sides joined. The "
    "original keeps its size and its detail."
)


def found_view(g: Graph, instruction: str) -> tuple[Node, Node, Node]:
    """The file, Find View, and the view."""
    g.group("Panorama and instruction")
    file = g.load(0, "hotel_room.jpg")
    g.column()
    found = g.ours(0, "FindView", instruction=instruction)
    return file, found, g.ours(0, "ExtractView", panorama=file, camera=found)


def put_back(
    g: Graph, name: str, view: Node, camera: Node, file: Node, kind: str, yaw: int
) -> Graph:
    g.group("Put it back")
    inputs = {"view": view, "camera": camera, "panorama": file, "missing": file}
    result = g.ours(0, "InsertView", kind=kind, **inputs)
    return publish(g, name, result, file, mask=result["missing"], before=file, yaw=yaw)


def klein_texts(g: Graph, stack: Stack, words: Node, latent: Node) -> dict:
    text = encoded(g, stack, words)
    texts = models.with_references(
        g, {"positive": text, "negative": stack.negative(g, text)}, latent
    )
    g.column()
    return texts


@template
def remove_with_klein() -> Graph:
    g = Graph(f"## Remove an object with FLUX.2 klein\n{PLACES} The same graph adds one.")
    file, found, view = found_view(g, "Remove the television on my left.")
    g.subgraph("Edit (FLUX.2 klein 4B)")
    stack = models.klein(g)
    g.column()
    texts = klein_texts(g, stack, found, g.stock(0, "VAEEncode", pixels=view, vae=stack.vae))
    latent = models.sample(g, stack, stack.model, texts, 1024, 1024)
    edited = g.stock(0, "VAEDecode", samples=latent, vae=stack.vae)
    return put_back(g, "removed", edited, found, file, "object", -90)


@template
def add_with_qwen_edit() -> Graph:
    g = Graph(
        f"## Add an object with Qwen-Image-Edit\n{PLACES} The same graph removes one.\n\nThis "
        "model often zooms or shifts its picture. Insert View undoes that."
    )
    file, found, view = found_view(g, "Add a tall potted plant on my right.")
    g.subgraph("Edit (Qwen-Image-Edit 2509)")
    stack = models.qwen_edit(g)
    g.column()
    inputs = {"clip": stack.clip, "vae": stack.vae, "image1": view, "prompt": found}
    text = g.stock(0, "TextEncodeQwenImageEditPlus", **inputs)
    texts = {"positive": text, "negative": stack.negative(g, text)}
    g.column()
    latent = models.sample(g, stack, stack.model, texts, 1024, 1024)
    edited = g.stock(0, "VAEDecode", samples=latent, vae=stack.vae)
    return put_back(g, "added", edited, found, file, "object", 90)


def whole_edit(note: str, instruction: str, name: str, kind: str) -> Graph:
    g = Graph(note)
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    g.subgraph("Edit the sphere (FLUX.2 klein 4B)")
    stack = models.klein(g)
    camera = g.ours(0, "Camera", lens="whole sphere", width=2048, height=1024)
    g.column()
    small = g.ours(0, "ExtractView", panorama=file, camera=camera)
    latent = g.ours(0, "WrapEncode", panorama=small, vae=stack.vae)
    texts = klein_texts(g, stack, prompt(g, instruction), latent)
    return put_back(g, name, sample_wrapped(g, stack, stack.model, texts), camera, file, kind, 0)


@template
def relight_with_klein() -> Graph:
    note = f"## Relight with FLUX.2 klein\n{CARRIED} Only the change of light is carried back."
    note += "\n\nTo decorate, or to change the season, set Insert View's `kind` to **any edit**."
    return whole_edit(note, "Change the light to warm evening sunlight.", "relit", "light")


@template
def decorate_with_klein() -> Graph:
    note = f"## Decorate with FLUX.2 klein\n{CARRIED} Every changed region is carried back."
    return whole_edit(
        note, "Decorate this room with plants and paintings.", "decorated", "any edit"
    )


def from_map(title: str, example: str, kind: str, how: str) -> Graph:
    g = Graph(
        f"## {title} to 360 with SDXL\n{how} A ControlNet follows it, with its sides joined like "
        "the picture's. Describe the scene, and what lies straight above and below."
    )
    g.group("Map")
    hint = g.load(0, example)
    g.subgraph(f"{title} to 360 (SDXL)")
    stack = models.sdxl(g)
    union = g.stock(
        0, "ControlNetLoader", control_net_name="diffusion_pytorch_model_promax.safetensors"
    )
    control = g.stock(0, "SetUnionControlNetType", control_net=union, type=kind)
    near_is_white = g.ours(0, "DepthHint", depth=hint) if kind == "depth" else hint
    g.column()
    scene = prompt(g, "a living room with blue walls, soft daylight")
    text = encoded(g, stack, scene, "Equirectangular 360 degree panorama of ")
    inputs = {
        "positive": text,
        "negative": stack.negative(g, text, NEGATIVE),
        "image": near_is_white,
    }
    applied = g.stock(0, "ControlNetApplyAdvanced", control_net=control, strength=0.8, **inputs)
    texts = {name: applied[name] for name in ("positive", "negative")}
    g.expose(applied, "strength")
    g.column()
    first = sample_wrapped(g, stack, stack.model, texts, 1408)
    return publish(g, kind, with_poles_mended(g, stack, first, *INDOORS))


@template
def depth_to_360_with_sdxl() -> Graph:
    how = (
        "Load a depth panorama: distances in any unit, or an estimator's map. For a semantic map, "
        "bypass Depth for ControlNet inside, and set the ControlNet's type to segment."
    )
    return from_map("Depth", "room_depth.png", "depth", how)


@template
def semantic_to_360_with_sdxl() -> Graph:
    how = (
        "Load a panorama of flat colours, one for each kind of thing. The ControlNet knows "
        "ADE20K's colours. The example has others, so it gives only the shapes."
    )
    return from_map("Semantic map", "room_semantic.png", "segment", how)
