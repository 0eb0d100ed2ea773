"""Templates that edit a panorama, on the models that people run."""

from . import models
from .controls import SEEDS, Widths, controlled, controls, painted_anew
from .endings import UNTRIED, before_and_after, publish
from .graph import Graph, Node, template
from .models import encoded, prompt
from .no_model import stroke
from .papers import chosen_omni_model, omni_sampling, sdxl_vae
from .tasks import VIEW_WIDTHS
from .tiled import NEVER_RUN, segmented

VIEWS = "The model sees ordinary views, `width` pixels wide, and the first of them is shown."


def show_first_view(g: Graph, repaint: Node) -> None:
    before_and_after(g, repaint["first_given"], repaint["first_returned"])


def inpainted(note: str, words: str, name: str, **view: object) -> Graph:
    """Fill what is painted red in a viewer that opens on a `view`."""
    g = Graph(f"{note}\n\n{VIEWS} {SEEDS}")
    g.group("Paint")
    file = g.load(0, "hotel_room.jpg")
    g.column()
    painted = g.ours(0, "Preview", "Paint here", panorama=file, **view)["red_mask"]
    title = "Inpaint (FLUX.1 Fill)"
    run, stack = controlled(g, title, lambda g: models.flux(g, fill=True), VIEW_WIDTHS)
    texts = stack.texts(g, encoded(g, stack, prompt(g, words)))
    texts["positive"] = g.stock(0, "FluxGuidance", conditioning=texts["positive"], guidance=30)
    g.column()
    inputs = {"mask": painted, "rounds": 1, "view_size": run["first_width"]}
    inputs |= {key: stack.settings[key] for key in ("sampler_name", "scheduler")}
    result = painted_anew(g, run, stack, file, texts, **inputs)
    missing = g.stock(0, "MaskComposite", destination=file, source=painted, operation="subtract")
    show_first_view(g, result)
    return publish(g, name, result, file, mask=missing)


@template
def paint_over() -> Graph:
    note = (
        "## Paint over a part\nIn **Paint here**, change **Look** to **Paint red**, and paint: on "
        "the example, over the television. Include shadows, and a little room to spare. Then "
        "describe what belongs there, and Run. FLUX.1 Fill paints it, and everything else stays "
        "exactly as it was."
    )
    words = "A bare beige wall with a faint diamond pattern"
    return inpainted(note, words, "painted", yaw=-65, fov=80)


@template
def remove_the_tripod() -> Graph:
    note = "## Remove the tripod\nFLUX.1 Fill paints over a disc of 40° at the nadir."
    words = "Looking straight down at a bare wooden floor"
    return inpainted(note, words, "no_tripod", pitch=-90, strokes=stroke(20, (0, -90)))


@template
def replace_the_sky() -> Graph:
    g = Graph(
        "## Replace the sky\nSAM 3 finds the sky all round, and Z-Image Turbo paints the one that "
        f"you describe. The land stays exactly as it was, its light too.\n\n{VIEWS} {SEEDS}"
        f"\n\nSAM 3 {NEVER_RUN}"
    )
    g.group("Panorama")
    file = g.load(0, "sunset.exr")
    title = "Replace the sky (SAM 3, Z-Image Turbo)"
    run, stack = controlled(g, title, models.z_image, VIEW_WIDTHS)
    words = prompt(g, "A deep blue evening sky with pink cirrus clouds")
    texts = stack.texts(g, encoded(g, stack, words))
    g.column()
    sky = segmented(g, file, "sky")
    g.column()
    inputs = {"mask": sky, "rounds": run["rounds"], "view_size": run["first_width"]}
    result = painted_anew(g, run, stack, file, texts, **inputs)
    show_first_view(g, result)
    return publish(g, "new_sky", result, file, mask=file, before=file, pitch=20)


@template
def edit_view_with_omnigen() -> Graph:
    g = Graph(
        "## Edit one view with OmniGen\nAim the viewer, and write an instruction. Stock OmniGen "
        "edits that one view, `width` pixels wide, and the rest of the sphere stays as it was. "
        f"{SEEDS}\n\nThe loader downloads [OmniGen](https://huggingface.co/Shitao/OmniGen-v1-"
        f"diffusers) on the first run.\n\n{UNTRIED}",
        reserved=10,
    )
    g.group("Aim")
    file = g.load(3, "hotel_room.jpg")
    g.column()
    viewer = g.ours(4, "Preview", "Aim here", panorama=file, yaw=-15, pitch=-25, fov=70)
    run = controls(g, "Edit (OmniGen)", Widths(512, 1024, 1024), steps=50)
    model, vae = chosen_omni_model(g, model="download hub_name"), sdxl_vae(g, 2)
    g.column()
    given = g.stock(
        0, "ImageScale", image=viewer, upscale_method="area", width=run["first_width"], height=0
    )
    latent = g.stock(5, "VAEEncode", pixels=given, vae=vae)
    inputs = {"model": model, "image_1": latent, **omni_sampling(run)}
    edited = g.expose(g.ours(6, "OmniSampler", prompt="Make the armchair red.", **inputs), "prompt")
    g.column()
    view = g.stock(7, "VAEDecode", samples=edited, vae=vae)
    inputs = {"view": view, "camera": viewer, "panorama": file, "missing": file}
    result = g.ours(8, "InsertView", feather=32, match_tone=True, kind="any edit", **inputs)
    before_and_after(g, given, view)
    g.group("Result")
    g.save(10, "edited", result, file, mask=result["missing"])
    return g
