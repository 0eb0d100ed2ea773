"""Omni²'s editing tasks, on stock models with no training."""

from collections.abc import Callable

from . import models
from .controls import SEEDS, Widths, controlled, sample, sample_wrapped
from .endings import before_and_after, publish
from .graph import Graph, Node, Output, template
from .models import LIGHTNING_NOTE, Stack, encoded, klein_texts, prompt

PLACES = (
    "Say what to do, and where: on my left, behind me, above me, on the floor. Each place gets a "
    "view of its own, `width` pixels wide, and only what the model changed there comes back."
)
CARRIED = (
    "The model edits a copy of the whole panorama, `width` pixels wide, with its sides joined. The "
    "original keeps its size and its detail."
)
VIEW_WIDTHS = Widths(1024, 2048, 2048)


def put_back(
    g: Graph, name: str, pictures: tuple[Node, Node], camera: Node, file: Node, kind: str, yaw: int
) -> Graph:
    """End with an editor's two `pictures`, and the panorama with their difference."""
    inputs = {"view": pictures[1], "camera": camera, "panorama": file, "missing": file}
    g.column()
    result = g.expose(g.ours(0, "InsertView", kind=kind, **inputs), "kind")
    before_and_after(g, *pictures)
    return publish(g, name, result, file, mask=result["missing"], before=file, yaw=yaw)


def view_texts(g: Graph, stack: Stack, words: Output, view: Node) -> dict:
    """An edit model's prompts for one view."""
    latent = g.stock(0, "VAEEncode", pixels=view, vae=stack.vae)
    if stack.is_flux_2:
        return klein_texts(g, stack, encoded(g, stack, words), latent)
    return models.qwen_texts(g, stack, words, view, latent)


def object_edit(
    note: str, title: str, load: Callable[[Graph], Stack], instruction: str, yaw: int
) -> Graph:
    g = Graph(note)
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    run, stack = controlled(g, title, load, VIEW_WIDTHS)
    found = g.ours(0, "FindView", instruction=instruction, size=run["first_width"])
    g.expose(found, "instruction", "prompt")
    view = g.ours(0, "ExtractView", panorama=file, camera=found)
    g.column()
    texts = view_texts(g, stack, found["instruction"], view)
    g.column()
    latent = sample(g, run, stack, texts, run.view_size)
    edited = g.stock(0, "VAEDecode", samples=latent, vae=stack.vae)
    return put_back(g, "edited", (view, edited), found, file, "object", yaw)


@template
def remove_with_klein() -> Graph:
    note = f"## Remove or add an object with FLUX.2 klein\n{PLACES}\n\n{SEEDS}"
    instruction = "Remove the painting behind me."
    return object_edit(note, "Edit (FLUX.2 klein 4B)", models.klein, instruction, -165)


@template
def add_with_qwen_edit() -> Graph:
    note = (
        f"## Remove or add an object with Qwen-Image-Edit\n{PLACES} This model often zooms or "
        f"shifts its picture, and that is undone. {LIGHTNING_NOTE}\n\n{SEEDS}"
    )
    instruction = "Add a sleeping cat to the bed on my right."
    return object_edit(note, "Edit (Qwen-Image-Edit 2509)", models.qwen_edit, instruction, 90)


def whole_edit(note: str, instruction: str, kind: str) -> Graph:
    g = Graph(f"{note}\n\n{SEEDS}")
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    title = "Edit the sphere (FLUX.2 klein 4B)"
    run, stack = controlled(g, title, models.klein, Widths(2048, 2560, 2560))
    camera = g.ours(0, "Camera", lens="whole sphere", **run.first_size)
    small = g.ours(0, "ExtractView", panorama=file, camera=camera)
    latent = g.ours(0, "WrapEncode", panorama=small, vae=stack.vae)
    g.column()
    texts = klein_texts(g, stack, encoded(g, stack, prompt(g, instruction)), latent)
    g.column()
    edited = sample_wrapped(g, run, stack, texts)
    return put_back(g, "edited", (small, edited), camera, file, kind, 0)


@template
def relight_with_klein() -> Graph:
    note = f"## Relight with FLUX.2 klein\n{CARRIED} Only the change of light is carried back."
    note += "\n\nTo decorate, or to change the season, set `kind` to **any edit**."
    return whole_edit(note, "Change the light to warm evening sunlight.", "light")


@template
def decorate_with_klein() -> Graph:
    note = f"## Decorate with FLUX.2 klein\n{CARRIED} Every changed region is carried back."
    return whole_edit(note, "Decorate this room with plants and paintings.", "any edit")
