"""API graphs for Qwen-Image 2.1, whose text encoder's node is newer than the pinned ComfyUI."""

from typing import Any, NamedTuple

from . import models
from .downloads import QWEN_21_360
from .generate import INDOORS, OUTDOORS, SCENE, VIEW_OPENING, WHOLE_OPENING
from .graph import Graph, Node, template
from .photo import GREEN

NEEDS = "It needs a newer ComfyUI, and has run only on a stand-in."
WIDTH, HEIGHT = 2048, 1024
SETTINGS = {"steps": 25, "cfg": 1}
OUTPAINT = "Fill the green areas to complete a seamless 360° equirectangular panorama. "


class Loaders(NamedTuple):
    model: Node
    clip: Node
    vae: Node


def _loaders(g: Graph) -> Loaders:
    return Loaders(
        g.stock(0, "UNETLoader", unet_name="qwen_image_2.1_int8_convrot.safetensors"),
        g.stock(
            0, "CLIPLoader", clip_name="qwen3vl_8b_int8_convrot.safetensors", type="qwen_image"
        ),
        g.stock(0, "VAELoader", vae_name="qwen_image_2.1_vae_bf16.safetensors"),
    )


def _encoded(g: Graph, loaders: Loaders, prompt: str | Node, picture: Node | None = None) -> Node:
    """Both prompts, and an empty latent of the picture's size. At resolution 0 it isn't scaled."""
    reference = {"images.image_1": picture, "vae": loaders.vae, "resolution": 0} if picture else {}
    return g.stock(0, "TextEncodeQwenImage21", clip=loaders.clip, prompt=prompt, **reference)


def _pole_prompts(g: Graph, loaders: Loaders, sky: str, ground: str) -> tuple[Node, Node]:
    above = _encoded(g, loaders, f"Looking straight up at {sky}")
    return above, _encoded(g, loaders, f"Looking straight down at {ground}")


def _prompts(text: Node) -> dict[str, Any]:
    return {"positive": text["positive"], "negative": text["negative"]}


def _sampled(g: Graph, model: Node, text: Node, empty: Node) -> Node:
    inputs = {"model": model, "latent_image": empty, **_prompts(text), **SETTINGS}
    return g.stock(0, "KSampler", sampler_name="euler", scheduler="simple", **inputs)


def _opaque(g: Graph, image: Node) -> Node:
    """This VAE decodes an alpha too, which our nodes would take for missing parts."""
    return g.stock(0, "SplitImageWithAlpha", image=image)


def _panorama(g: Graph, loaders: Loaders, model: Node, text: Node, empty: Node) -> Node:
    latent = _sampled(g, g.ours(0, "WrapModel", model=model), text, empty)
    return _opaque(g, g.ours(0, "WrapDecode", latent=latent, vae=loaders.vae))


def _repainted(g: Graph, loaders: Loaders, panorama: Node, **inputs: Any) -> Node:
    networks = {"model": loaders.model, "vae": loaders.vae}
    return g.ours(0, "Repaint", panorama=panorama, **networks, **SETTINGS, **inputs)


def _graph(title: str, how: str) -> Graph:
    g = Graph(f"## {title} with Qwen-Image 2.1\n{how} {NEEDS}")
    g.group(title)
    return g


@template
def qwen_21_text_to_360() -> Graph:
    g = _graph("Text to 360", "A wrapped first pass is redrawn in ordinary views.")
    loaders = _loaders(g)
    whole = _encoded(g, loaders, WHOLE_OPENING + SCENE)
    empty = g.stock(0, "EmptyLatentImage", width=WIDTH, height=HEIGHT)
    first = _panorama(g, loaders, loaders.model, whole, empty)
    view = _encoded(g, loaders, VIEW_OPENING + SCENE)
    sky, ground = _pole_prompts(g, loaders, *OUTDOORS)
    result = _repainted(g, loaders, first, sky=sky, ground=ground, **_prompts(view))
    g.save(0, "qwen_21", result)
    return g


@template
def qwen_21_photo_to_360() -> Graph:
    g = _graph("Photo to 360", "nomadoor's LoRA fills a green sphere around the photo.")
    loaders, photo = _loaders(g), g.load(0, "photo.jpg")
    camera = g.ours(0, "Camera", fov=75, photo=photo)
    placing = {"view": photo, "camera": camera}
    sphere = g.ours(0, "InsertView", kind="photo or logo", width=WIDTH, **placing)
    green = g.stock(0, "EmptyImage", width=WIDTH, height=HEIGHT, color=GREEN)
    layers = {"destination": sphere, "source": green, "mask": sphere["missing"]}
    canvas = g.stock(0, "ImageCompositeMasked", **layers)
    lora = {"lora_name": f"{QWEN_21_360}.safetensors", "strength_model": 0.8}
    model = g.stock(0, "LoraLoaderModelOnly", model=loaders.model, **lora)
    text = _encoded(g, loaders, f"{OUTPAINT}A modern hotel room.", canvas)
    filled = _panorama(g, loaders, model, text, text)
    sky, ground = _pole_prompts(g, loaders, *INDOORS)
    drawn = _repainted(g, loaders, filled, poles=True, sky=sky, **_prompts(ground))
    upscaler = models.upscaler(g)
    large = g.ours(0, "Upscale", panorama=drawn, upscale_model=upscaler, width=8192)
    kind = "photo that a model redrew"
    result = g.ours(0, "InsertView", kind=kind, panorama=large, feather=24, **placing)
    g.save(0, "360", result, photo)
    return g


@template
def qwen_21_edit() -> Graph:
    g = _graph("Remove or add an object", "Only the object's region comes back into the panorama.")
    loaders, file = _loaders(g), g.load(0, "hotel_room.jpg")
    found = g.ours(0, "FindView", instruction="Remove the television on my left.")
    view = g.ours(0, "ExtractView", panorama=file, camera=found)
    text = _encoded(g, loaders, found, view)
    latent = _sampled(g, loaders.model, text, text)
    edited = _opaque(g, g.stock(0, "VAEDecode", samples=latent, vae=loaders.vae))
    inputs = {"view": edited, "camera": found, "panorama": file, "missing": file}
    result = g.ours(0, "InsertView", kind="object", **inputs)
    g.save(0, "edited", result, file, mask=result["missing"])
    return g
