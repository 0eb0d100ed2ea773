"""Templates that edit a panorama, on the models that people run."""

from . import models
from .graph import Graph, template
from .models import encoded, prompt, publish, repainted
from .no_model import stroke
from .papers import sdxl_vae


@template
def remove_the_tripod() -> Graph:
    g = Graph(
        "## Remove the tripod\nPaint the tripod red, with its shadow and a little room to spare, "
        "and describe the ground. FLUX.1 Fill paints it over, and everything else stays exactly as "
        "it was.\n\nThe same graph removes anything else that you paint."
    )
    g.group("Mark the tripod")
    file = g.load(0, "hotel_room.jpg")
    g.column()
    viewer = g.ours(0, "Preview", panorama=file, pitch=-90, strokes=stroke(20, (0, -90)))
    g.subgraph("Inpaint (FLUX.1 Fill)")
    stack, painted = models.flux(g, fill=True), viewer["red_mask"]
    g.column()
    ground = encoded(g, stack, prompt(g, "Looking straight down at a bare wooden floor"))
    guided = g.stock(0, "FluxGuidance", conditioning=ground, guidance=30)
    texts = {"positive": guided, "negative": stack.negative(g, ground)}
    g.column()
    sampling = {key: stack.settings[key] for key in ("sampler_name", "scheduler")}
    result = repainted(g, stack, file, texts, mask=painted, strength=1, rounds=1, **sampling)
    g.expose(result, "seed")
    missing = g.stock(0, "MaskComposite", destination=file, source=painted, operation="subtract")
    return publish(g, "no_tripod", result, file, mask=missing, before=file, pitch=-90)


@template
def upscale_2k_to_8k() -> Graph:
    g = Graph(
        "## Enlarge to 8K\nAn upscale model enlarges a panorama of any size, and Z-Image Turbo "
        "adds detail in about 40 narrow views. Set `strength` to 0 for a quick, faithful result."
        "\n\nDescribe only the style: anything that the prompt names may appear in every view."
    )
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    g.subgraph("Enlarge (Z-Image Turbo)")
    stack = models.z_image(g)
    g.column()
    style = encoded(g, stack, prompt(g, "sharp, detailed photograph"))
    texts = {"positive": style, "negative": stack.negative(g, style)}
    upscaler = g.stock(0, "UpscaleModelLoader", model_name="RealESRGAN_x4plus.safetensors")
    large = g.ours(0, "Upscale", panorama=file, upscale_model=upscaler, width=8192)
    g.column()
    result = repainted(g, stack, g.expose(large, "width"), texts, strength=0.3, rounds=1)
    g.expose(g.expose(result, "strength"), "seed")
    return publish(g, "8k", result, file, mask=file, before=file, fov=40)


@template
def edit_view_with_omnigen() -> Graph:
    g = Graph(
        "## Edit one view with OmniGen\nAim the first viewer, and write an instruction. Stock "
        "OmniGen edits that one view, and the rest of the sphere stays as it was.\n\nThe loader "
        "downloads [OmniGen](https://huggingface.co/Shitao/OmniGen-v1-diffusers) on the first run."
        f"\n\n{models.UNTRIED}"
    )
    g.group("Models")
    model, vae = g.ours(1, "OmniLoader", model="download hub_name"), sdxl_vae(g, 2)
    file = g.load(3, "hotel_room.jpg")
    g.group("Aim")
    viewer = g.ours(4, "Preview", panorama=file, yaw=-15, pitch=-20, fov=60, width=512, height=512)
    g.group("Edit")
    latent = g.stock(5, "VAEEncode", pixels=viewer, vae=vae)
    edited = g.ours(6, "OmniSampler", model=model, image_1=latent, prompt="Make the armchair red.")
    g.column()
    view = g.stock(7, "VAEDecode", samples=edited, vae=vae)
    result = g.ours(
        8,
        "InsertView",
        view=view,
        camera=viewer,
        panorama=file,
        missing=file,
        feather=32,
        match_tone=True,
        kind="any edit",
    )
    g.group("Result")
    g.ours(9, "Preview", panorama=result, before=file, yaw=-15, pitch=-20)
    g.column()
    g.save(10, "edited", result, file, mask=result["missing"])
    return g
