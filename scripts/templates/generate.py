"""Templates that make a panorama from a text or a photo, on the models that people run."""

from collections.abc import Callable

from . import models
from .downloads import KLEIN_360, KREA_360, QWEN_360, QWEN_EDIT_360
from .graph import Graph, Node, template
from .models import Stack, encoded, prompt, publish, repainted, sample_wrapped, with_poles_mended

SCENE = "an alpine meadow with a lake and pine forest, golden hour"
OUTDOORS = "a clear evening sky with a few thin clouds", "grass and wild flowers, golden hour"
INDOORS = "a plain white ceiling", "a wooden floor"
KREA_OPENING = (
    "img-txt-2-360 A full 360 degree equirectangular panorama in 2:1 spherical projection, "
)
NEGATIVE = "blurry, text, watermark, people"
HOW = (
    "Describe the scene, and what lies straight above and below. The picture is sampled with its "
    "sides joined, and "
)
POLES = HOW + "both poles are then redrawn in ordinary views."
WHOLE = HOW + "then all of it is redrawn in ordinary views, which straightens its geometry."
PHOTO = (
    "The photo's lens is read from its tags. If it has none, set the camera's `fov`: about 70 for "
    "a phone. The sphere is enlarged to 8K, and the photo's own pixels go back where it was drawn."
)


def text_with_lora(g: Graph, stack: Stack, model: Node, opening: str, guidance: float = 0) -> Node:
    g.column()
    text = encoded(g, stack, prompt(g, SCENE), opening)
    texts = {"positive": text, "negative": stack.negative(g, text, NEGATIVE)}
    if guidance:
        texts["positive"] = g.stock(0, "FluxGuidance", conditioning=text, guidance=guidance)
    g.column()
    return with_poles_mended(g, stack, sample_wrapped(g, stack, model, texts), *OUTDOORS)


def text_alone(title: str, load: Callable[[Graph], Stack], width: int, name: str) -> Graph:
    g = Graph(f"## Text to 360 with {title}\n{WHOLE} It needs no LoRA.")
    g.subgraph(f"Text to 360 ({title})")
    stack = load(g)
    g.column()
    scene = prompt(g, SCENE)
    whole = encoded(g, stack, scene, "Equirectangular 360 degree panorama of ")
    negative = stack.negative(g, whole, NEGATIVE)
    g.column()
    first = sample_wrapped(g, stack, stack.model, {"positive": whole, "negative": negative}, width)
    texts = {"positive": encoded(g, stack, scene, "Photograph of "), "negative": negative}
    g.column()
    texts |= models.pole_prompts(g, stack, *OUTDOORS)
    g.column()
    return publish(g, name, repainted(g, stack, first, texts, width=2560), before=first)


@template
def z_image_text_to_360() -> Graph:
    return text_alone("Z-Image Turbo", models.z_image, 2048, "z_image")


@template
def sdxl_text_to_360() -> Graph:
    return text_alone("SDXL", models.sdxl, 1408, "sdxl")


@template
def krea2_text_to_360() -> Graph:
    g = Graph(
        f"## Text to 360 with Krea 2 Turbo\n{POLES}\n\nThe LoRA is mickmumpitz's. Its opening "
        "words and settings come from its users' notes."
    )
    g.subgraph("Text to 360 (Krea 2 Turbo)")
    stack = models.krea_2(g)._replace(settings=models.settings(10, 1, "er_sde"))
    result = text_with_lora(g, stack, models.lora(g, stack.model, KREA_360), KREA_OPENING)
    return publish(g, "krea2", result)


@template
def qwen_text_to_360() -> Graph:
    g = Graph(f"## Text to 360 with Qwen-Image\n{POLES}\n\nThe LoRA is ProGamerGov's.")
    g.subgraph("Text to 360 (Qwen-Image 2512)")
    stack = models.qwen(g)
    model = models.lora(g, stack.model, QWEN_360)
    return publish(g, "qwen", text_with_lora(g, stack, model, "equirectangular 360 image, "))


@template
def flux_lora_text_to_360() -> Graph:
    g = Graph(
        f"## Text to 360 with Flux\n{POLES}\n\nDownload the [DiT360 LoRA](https://huggingface.co/"
        "Insta360-Research/DiT360-Panorama-Image-Generation) into `models/loras` as "
        "`dit360.safetensors`. The size, steps, shift, guidance and opening words are its own."
    )
    g.subgraph("Text to 360 (FLUX.1-dev)")
    stack = models.flux(g)._replace(settings=models.settings(28, 1))
    tuned = models.lora(g, stack.model, "dit360")
    model = g.stock(0, "ModelSamplingFlux", model=tuned, width=2048, height=1024)
    return publish(g, "flux", text_with_lora(g, stack, model, "This is a panorama. ", 2.8))


def photo_and_camera(g: Graph) -> tuple[Node, Node]:
    g.group("Photo")
    photo = g.load(0, "photo.jpg")
    g.column()
    return photo, g.ours(0, "Camera", fov=75, photo=photo)


def placed(g: Graph, photo: Node, camera: Node, width: int) -> Node:
    """A sphere that holds only the photo."""
    inputs = {"view": photo, "transparency": photo, "camera": camera, "width": width}
    return g.ours(0, "InsertView", kind="photo or logo", **inputs)


def on_canvas(g: Graph, photo: Node, camera: Node, colour: int) -> Node:
    """That sphere, with a plain colour where it is empty."""
    sphere = placed(g, photo, camera, 2048)
    plain = g.stock(0, "EmptyImage", width=2048, height=1024, color=colour)
    return g.stock(
        0, "ImageCompositeMasked", destination=sphere, source=plain, mask=sphere["missing"]
    )


def with_photo_back(g: Graph, sphere: Node, photo: Node, camera: Node) -> Graph:
    g.column()
    upscaler = g.stock(0, "UpscaleModelLoader", model_name="RealESRGAN_x4plus.safetensors")
    large = g.ours(0, "Upscale", panorama=sphere, upscale_model=upscaler, width=8192)
    g.expose(large, "width")
    g.group("Put the photo back")
    inputs = {"view": photo, "camera": camera, "panorama": large, "feather": 24}
    result = g.ours(0, "InsertView", kind="photo that a model redrew", **inputs)
    return publish(g, "360", result, photo)


@template
def photo_to_360() -> Graph:
    g = Graph(
        f"## Photo to 360 with SDXL\nRepaint grows the sphere outwards from the photo. {PHOTO}\n\n"
        "An inpainting checkpoint follows the photo more closely. For several photos, chain a "
        "Camera and an Insert View for each, before and after."
    )
    photo, camera = photo_and_camera(g)
    g.subgraph("Photo to 360 (SDXL)")
    stack, sphere = models.sdxl(g), placed(g, photo, camera, 2560)
    g.column()
    scene = encoded(g, stack, prompt(g, "a modern hotel room, soft daylight"), "Photograph of ")
    texts = {"positive": scene, "negative": stack.negative(g, scene, NEGATIVE)}
    g.column()
    texts |= models.pole_prompts(g, stack, *INDOORS)
    g.column()
    grown = repainted(g, stack, sphere, texts, mask=sphere["missing"], strength=1, fov=100)
    return with_photo_back(g, g.expose(grown, "seed"), photo, camera)


@template
def photo_to_360_green_canvas() -> Graph:
    g = Graph(
        "## Photo to 360 with FLUX.2 klein\nThe photo is placed on a green sphere, which "
        f"nomadoor's outpainting LoRA fills. {PHOTO}"
    )
    photo, camera = photo_and_camera(g)
    g.subgraph("Photo to 360 (FLUX.2 klein 4B)")
    stack = models.klein(g, base=True)
    model = models.lora(g, stack.model, KLEIN_360, 0.9)
    g.column()
    canvas = g.ours(0, "WrapEncode", panorama=on_canvas(g, photo, camera, 0x00FF00), vae=stack.vae)
    g.column()
    opening = (
        "Fill the green spaces according to the image. Outpaint as a seamless 360 equirectangular "
        "panorama (2:1). Keep the horizon level. Match left and right edges. "
    )
    text = encoded(g, stack, prompt(g, "A modern hotel room."), opening)
    texts = models.with_references(
        g, {"positive": text, "negative": stack.negative(g, text)}, canvas
    )
    g.column()
    sphere = with_poles_mended(g, stack, sample_wrapped(g, stack, model, texts), *INDOORS)
    return with_photo_back(g, sphere, photo, camera)


@template
def photo_to_360_qwen_edit() -> Graph:
    g = Graph(
        "## Photo to 360 with Qwen-Image-Edit\nmickmumpitz's LoRA redraws the photo as a sphere, "
        f"often at another field of view. {PHOTO}\n\nThe LoRA's strength, its opening words and "
        "the grey canvas come from its users' notes."
    )
    photo, camera = photo_and_camera(g)
    g.subgraph("Photo to 360 (Qwen-Image-Edit 2509)")
    stack = models.qwen_edit(g)
    model = models.lora(g, stack.model, QWEN_EDIT_360, 0.9)
    g.column()
    canvas = on_canvas(g, photo, camera, 0x7F7F7F)
    g.column()
    scene, opening = prompt(g, "a modern hotel room."), "Create a 360 panoramic image of "
    words = g.stock(0, "StringConcatenate", string_a=opening, string_b=scene)
    inputs = {"clip": stack.clip, "vae": stack.vae, "image1": canvas, "prompt": words}
    text = g.stock(0, "TextEncodeQwenImageEditPlus", **inputs)
    texts = {"positive": text, "negative": stack.negative(g, text)}
    g.column()
    sphere = with_poles_mended(g, stack, sample_wrapped(g, stack, model, texts), *INDOORS)
    return with_photo_back(g, sphere, photo, camera)


def on_the_cube(g: Graph, stack: Stack, scene: Node, latent: Node, denoise: float) -> Node:
    text = encoded(g, stack, scene, "Photograph of ")
    texts = {"positive": text, "negative": stack.negative(g, text, NEGATIVE)}
    g.column()
    texts |= models.pole_prompts(g, stack, *OUTDOORS)
    g.column()
    inputs = {"model": stack.model, "latent": latent, "denoise": denoise, **stack.settings}
    faces = g.ours(0, "SAPSampler", **inputs, **texts)
    sphere = g.ours(
        0,
        "DecodeSphere",
        latent=g.expose(faces, "seed" if denoise == 1 else "denoise"),
        vae=stack.vae,
    )
    return g.ours(0, "RenderSphere", sphere=sphere)


@template
def sdxl_cube_text_to_360() -> Graph:
    g = Graph(
        "## Text to 360 on the cube\nSDXL draws six ordinary views at once, each seeing across its "
        "edges. It needs no LoRA and no training. Describe the scene, and what lies straight above "
        "and below.\n\nNothing tells the side faces where the horizon is. For a level one, encode "
        "a first pass."
    )
    g.subgraph("Text to cube (SDXL)")
    stack, empty = models.sdxl(g), g.ours(0, "EmptySphere", mesh="cube")
    g.column()
    return publish(g, "cube", on_the_cube(g, stack, prompt(g, SCENE), empty, 1))


@template
def sdxl_cube_second_pass() -> Graph:
    g = Graph(
        "## Text to 360, trued up on the cube\nThe first pass lays out the scene with its sides "
        "joined. The second redraws all six faces in one go, which mends the poles and straightens "
        "the geometry.\n\nTo draw on the cube alone, put Empty Sphere in place of Encode Sphere, "
        "and set `denoise` to 1."
    )
    g.subgraph("Text to 360, then the cube (SDXL)")
    stack, scene = models.sdxl(g), prompt(g, SCENE)
    whole = encoded(g, stack, scene, "Equirectangular 360 degree panorama of ")
    texts = {"positive": whole, "negative": stack.negative(g, whole, NEGATIVE)}
    g.column()
    first = sample_wrapped(g, stack, stack.model, texts, 1408)
    latent = g.ours(0, "EncodeSphere", panorama=first, vae=stack.vae, mesh="cube")
    return publish(g, "cube", on_the_cube(g, stack, scene, latent, 0.6), before=first)
