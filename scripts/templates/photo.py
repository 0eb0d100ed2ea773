"""Templates that make a panorama around a photo."""

from . import models
from .controls import (
    DRAFTS,
    ControlNodes,
    Widths,
    controlled,
    painted_anew,
    sample_wrapped,
    unless_draft,
)
from .downloads import KLEIN_360, QWEN_EDIT_360
from .endings import publish
from .generate import INDOORS, NEGATIVE, VIEW_OPENING, with_poles_repainted
from .graph import Graph, Node, template
from .models import encoded, prompt

LENS = (
    "Describe the whole place, and what lies straight above and below. The photo's lens is read "
    "from its tags. If it has none, set the camera's `fov`: about 70 for a phone."
)
ENDING = (
    f"enlarged by `upscaler`, and the photo's own pixels go back where it was drawn.\n\n{DRAFTS}"
)
ENLARGED_WIDTHS = Widths(8192, 2048)
GREEN, GREY = 0x00FF00, 0x7F7F7F


def photo_and_camera(g: Graph) -> tuple[Node, Node]:
    g.group("Photo")
    photo = g.load(0, "photo.jpg")
    g.column()
    return photo, g.ours(0, "Camera", fov=75, photo=photo)


def placed(g: Graph, run: ControlNodes, photo: Node, camera: Node) -> Node:
    """A sphere that holds only the photo."""
    inputs = {"view": photo, "transparency": photo, "camera": camera, "width": run["first_width"]}
    return g.ours(0, "InsertView", "Place the photo", kind="photo or logo", **inputs)


def on_canvas(g: Graph, run: ControlNodes, photo: Node, camera: Node, colour: int) -> Node:
    """A sphere that holds the photo, on a plain colour."""
    sphere = placed(g, run, photo, camera)
    plain = g.stock(0, "EmptyImage", color=colour, **run.first_size)
    return g.stock(
        0, "ImageCompositeMasked", destination=sphere, source=plain, mask=sphere["missing"]
    )


def with_photo_back(
    g: Graph, run: ControlNodes, first: Node, repaired: Node, photo: Node, camera: Node
) -> Graph:
    """End with the `repaired` sphere, enlarged, or in a draft with the `first`."""
    g.column()
    upscaler = models.upscaler(g)
    large = g.ours(0, "Upscale", panorama=repaired, upscale_model=upscaler, width=run["width"])
    sphere = unless_draft(g, run, first, large)
    g.column()
    inputs = {"view": photo, "camera": camera, "panorama": sphere, "feather": 24}
    kind = "photo that a model redrew"
    return publish(
        g, "360", g.ours(0, "InsertView", "Put the photo back", kind=kind, **inputs), photo
    )


@template
def photo_to_360() -> Graph:
    g = Graph(
        f"## Photo to 360 with SDXL\n{LENS}\n\nThe sphere grows outwards from the photo, view by "
        f"view. It is then {ENDING}\n\nAn inpainting checkpoint follows the photo more closely."
    )
    photo, camera = photo_and_camera(g)
    run, stack = controlled(g, "Photo to 360 (SDXL)", models.sdxl, Widths(8192, 2560))
    sphere = placed(g, run, photo, camera)
    scene = encoded(g, stack, prompt(g, "a modern hotel room, soft daylight"), VIEW_OPENING)
    g.column()
    texts = stack.texts(g, scene, NEGATIVE) | models.pole_prompts(g, stack, *INDOORS)
    g.column()
    inputs = {"mask": sphere["missing"], "fov": 110}
    inputs |= {"rounds": run["rounds"], "view_size": run["view_size"]}
    grown = painted_anew(g, run, stack, sphere, texts, **inputs)
    return with_photo_back(g, run, grown, grown, photo, camera)


@template
def photo_to_360_green_canvas() -> Graph:
    g = Graph(
        f"## Photo to 360 with FLUX.2 klein\n{LENS}\n\nnomadoor's outpainting LoRA fills a green "
        f"sphere around the photo, after its own opening words. The poles are redrawn, the sphere "
        f"is {ENDING}"
    )
    photo, camera = photo_and_camera(g)
    title = "Photo to 360 (FLUX.2 klein 4B)"
    run, stack = controlled(g, title, lambda g: models.klein(g, base=True), ENLARGED_WIDTHS)
    canvas = on_canvas(g, run, photo, camera, GREEN)
    g.column()
    latent = g.ours(0, "WrapEncode", panorama=canvas, vae=stack.vae)
    opening = (
        "Fill the green spaces according to the image. Outpaint as a seamless 360 equirectangular "
        "panorama (2:1). Keep the horizon level. Match left and right edges. "
    )
    text = encoded(g, stack, prompt(g, "A modern hotel room."), opening)
    texts = models.klein_texts(g, stack, text, latent)
    g.column()
    first = sample_wrapped(g, run, stack.tuned(g, KLEIN_360, 0.9), texts)
    repaired = with_poles_repainted(g, run, stack, first, INDOORS)
    return with_photo_back(g, run, first, repaired, photo, camera)


@template
def photo_to_360_qwen_edit() -> Graph:
    g = Graph(
        f"## Photo to 360 with Qwen-Image-Edit\n{LENS}\n\nmickmumpitz's LoRA redraws the photo as "
        f"a sphere, often at another field of view. Its poles are redrawn, it is {ENDING}\n\nThe "
        "LoRA's strength, its opening words and the grey canvas come from its users' notes. "
        + models.LIGHTNING_NOTE
    )
    photo, camera = photo_and_camera(g)
    run, stack = controlled(
        g, "Photo to 360 (Qwen-Image-Edit 2509)", models.qwen_edit, ENLARGED_WIDTHS
    )
    canvas = on_canvas(g, run, photo, camera, GREY)
    g.column()
    latent = g.ours(0, "WrapEncode", panorama=canvas, vae=stack.vae)
    scene, opening = prompt(g, "a modern hotel room."), "Create a 360 panoramic image of "
    words = g.stock(0, "StringConcatenate", string_a=opening, string_b=scene)
    texts = models.qwen_texts(g, stack, words, canvas, latent)
    g.column()
    first = sample_wrapped(g, run, stack.tuned(g, QWEN_EDIT_360, 0.9), texts)
    repaired = with_poles_repainted(g, run, stack, first, INDOORS)
    return with_photo_back(g, run, first, repaired, photo, camera)
