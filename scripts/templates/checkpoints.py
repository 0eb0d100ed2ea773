"""Templates for the checkpoints that users have."""

from .graph import Graph, Node, template
from .no_model import stroke
from .papers import sdxl_vae

UNTRIED = (
    "\n\nThis graph has run only with tiny stand-in models, so its settings are a starting point."
)
NEGATIVE = "blurry, text, watermark, people"


def sdxl(g: Graph, group: str = "Model and prompts") -> Node:
    g.group(group)
    return g.stock(1, "CheckpointLoaderSimple", ckpt_name="sd_xl_base_1.0.safetensors")


def placed_photo(g: Graph, number: int, width: int) -> tuple[Node, Node]:
    """The example photo's file, and a sphere that holds only that."""
    photo = g.load(number, "photo.jpg")
    g.column()
    camera = g.ours(number + 1, "Camera", fov=75)
    return photo, g.ours(
        number + 2,
        "InsertView",
        view=photo,
        transparency=photo,
        camera=camera,
        width=width,
        kind="photo or logo",
    )


@template
def sdxl_text_to_360() -> Graph:
    g = Graph(
        "## Text to 360 with SDXL\nThe first pass joins left to right. Repaint then redraws the "
        "sphere in ordinary views, which mends the poles and straightens the geometry.\n\nAny SDXL "
        "checkpoint works. A 360 LoRA belongs before Wrap Model only." + UNTRIED
    )
    model = sdxl(g)
    scene = "an alpine meadow with a lake and pine forest, golden hour"
    horizon = g.text(2, "Horizon", model, f"photograph of {scene}")
    negative = g.text(3, "Negative", model, NEGATIVE)
    sky = g.text(
        4, "Sky", model, "looking straight up at a clear evening sky with a few thin clouds"
    )
    ground = g.text(
        5, "Ground", model, "looking straight down at grass and wild flowers, golden hour"
    )
    g.group("First pass")
    whole = g.text(6, "Whole panorama", model, f"equirectangular 360 degree panorama of {scene}")
    wrapped = g.ours(7, "WrapModel", model=model)
    empty = g.stock(8, "EmptyLatentImage", width=1408, height=704)
    settings = {"steps": 25, "cfg": 6, "sampler_name": "dpmpp_2m", "scheduler": "karras"}
    latent = g.stock(
        9,
        "KSampler",
        model=wrapped,
        positive=whole,
        negative=negative,
        latent_image=empty,
        **settings,
    )
    g.group("Repaint")
    first = g.ours(10, "WrapDecode", latent=latent, vae=model)
    texts = {"positive": horizon, "negative": negative, "sky": sky, "ground": ground}
    result = g.ours(11, "Repaint", panorama=first, model=model, vae=model, width=2560, **texts)
    g.group("Result")
    g.ours(12, "Preview", panorama=result, before=first)
    g.column()
    g.save(13, "sdxl", result)
    return g


@template
def flux_lora_text_to_360() -> Graph:
    g = Graph(
        "## Text to 360 with Flux and a LoRA\nDownload the [DiT360 LoRA](https://huggingface.co/"
        "Insta360-Research/DiT360-Panorama-Image-Generation) into `models/loras` as "
        "`dit360.safetensors`. The size, steps, guidance and opening words are its own. FLUX.1-dev "
        "has a non-commercial licence.\n\nFor Qwen-Image, swap the loaders and the LoRA, and keep "
        "Wrap Model and Wrap Decode." + UNTRIED
    )
    g.group("Model and prompt")
    model = g.stock(1, "CheckpointLoaderSimple", ckpt_name="flux1-dev-fp8.safetensors")
    words = "This is a panorama. An old library with tall windows, oak shelves and a tiled floor."
    prompt, negative = g.text(2, "Prompt", model, words), g.text(3, "Negative", model, "")
    guided = g.stock(4, "FluxGuidance", conditioning=prompt, guidance=2.8)
    lora = g.stock(5, "LoraLoaderModelOnly", model=model, lora_name="dit360.safetensors")
    g.group("Sample")
    wrapped = g.ours(6, "WrapModel", model=lora)
    empty = g.stock(7, "EmptySD3LatentImage", width=2048, height=1024)
    settings = {"steps": 28, "cfg": 1, "sampler_name": "euler", "scheduler": "simple"}
    latent = g.stock(
        8,
        "KSampler",
        model=wrapped,
        positive=guided,
        negative=negative,
        latent_image=empty,
        **settings,
    )
    result = g.ours(9, "WrapDecode", latent=latent, vae=model)
    g.group("Result")
    g.ours(10, "Preview", panorama=result, yaw=180)
    g.column()
    g.save(11, "flux", result)
    return g


@template
def photo_to_360() -> Graph:
    g = Graph(
        "## Photo to 360\nSet the camera's `fov` to the photo's: about 70 for a phone. Repaint "
        "grows the sphere outwards from it, and the photo itself stays as it is.\n\nAn inpainting "
        "checkpoint follows the photo more closely." + UNTRIED
    )
    model = sdxl(g)
    texts = {
        "positive": g.text(2, "Horizon", model, "photograph of a modern hotel room, soft daylight"),
        "negative": g.text(3, "Negative", model, NEGATIVE),
        "sky": g.text(4, "Sky", model, "looking straight up at a plain white ceiling"),
        "ground": g.text(5, "Ground", model, "looking straight down at a wooden floor"),
    }
    g.group("Place the photo")
    photo, sphere = placed_photo(g, 6, 2560)
    g.group("Grow it")
    result = g.ours(
        9,
        "Repaint",
        panorama=sphere,
        mask=sphere["missing"],
        model=model,
        vae=model,
        strength=1,
        fov=100,
        **texts,
    )
    g.group("Result")
    g.ours(10, "Preview", panorama=result)
    g.column()
    g.save(11, "360", result, photo)
    return g


@template
def photo_to_360_green_canvas() -> Graph:
    g = Graph(
        "## Photo to 360 on a green canvas\nThe photo is placed on a green sphere, which "
        "nomadoor's outpainting LoRA for FLUX.2 klein fills. The prompt, size and settings are the "
        "LoRA's own; add a description after the prompt.\n\nThe photo is redrawn too. To keep its "
        "pixels, insert it again afterwards." + UNTRIED
    )
    g.group("Models and prompt")
    model = g.stock(1, "UNETLoader", unet_name="flux-2-klein-base-4b-fp8.safetensors")
    name = "flux-2-klein-4B-360-erp-outpaint-lora_V1.safetensors"
    lora = g.stock(2, "LoraLoaderModelOnly", model=model, lora_name=name, strength_model=0.9)
    clip = g.stock(3, "CLIPLoader", clip_name="qwen_3_4b.safetensors", type="flux2")
    vae = g.stock(4, "VAELoader", vae_name="flux2-vae.safetensors")
    words = (
        "Fill the green spaces according to the image. Outpaint as a seamless 360 equirectangular "
        "panorama (2:1). Keep the horizon level. Match left and right edges."
    )
    prompt, negative = g.text(5, "Prompt", clip, words), g.text(6, "Negative", clip, "")
    g.group("Green canvas")
    photo, sphere = placed_photo(g, 7, 2048)
    g.column()
    green = g.stock(10, "EmptyImage", width=2048, height=1024, color=0x00FF00)
    canvas = g.stock(
        11, "ImageCompositeMasked", destination=sphere, source=green, mask=sphere["missing"]
    )
    reference = g.ours(12, "WrapEncode", panorama=canvas, vae=vae)
    texts = {
        "positive": g.stock(13, "ReferenceLatent", conditioning=prompt, latent=reference),
        "negative": g.stock(14, "ReferenceLatent", conditioning=negative, latent=reference),
    }
    g.group("Sample")
    wrapped = g.ours(15, "WrapModel", model=lora)
    settings = {"steps": 20, "cfg": 5, "sampler_name": "euler", "scheduler": "simple"}
    latent = g.stock(16, "KSampler", model=wrapped, latent_image=reference, **texts, **settings)
    result = g.ours(17, "WrapDecode", latent=latent, vae=vae)
    g.group("Result")
    g.ours(18, "Preview", panorama=result)
    g.column()
    g.save(19, "360", result, photo)
    return g


@template
def remove_the_tripod() -> Graph:
    g = Graph(
        "## Remove the tripod\nDescribe the ground, and paint the tripod red, with its shadow and "
        "a little room to spare. Everything else stays exactly as it was.\n\nThe same graph "
        "repairs a pole or the seam: paint that, and set `strength` to about 0.55." + UNTRIED
    )
    model = sdxl(g, "Model and prompt")
    ground = g.text(2, "Ground", model, "looking straight down at a bare wooden floor")
    negative = g.text(3, "Negative", model, "tripod, shadow, feet, text")
    g.group("Mark the tripod")
    file = g.load(4, "hotel_room.jpg")
    g.column()
    painted = g.ours(5, "Preview", panorama=file, pitch=-90, strokes=stroke(20, (0, -90)))[
        "red_mask"
    ]
    g.group("Repaint")
    result = g.ours(
        6,
        "Repaint",
        panorama=file,
        mask=painted,
        model=model,
        vae=model,
        positive=ground,
        negative=negative,
        strength=1,
    )
    missing = g.stock(
        9, "MaskComposite", "Still missing", destination=file, source=painted, operation="subtract"
    )
    g.group("Result")
    g.ours(7, "Preview", panorama=result, before=file, pitch=-90)
    g.column()
    g.save(8, "no_tripod", result, file, mask=missing)
    return g


@template
def upscale_2k_to_8k() -> Graph:
    g = Graph(
        "## 2K to 8K\nAn upscale model enlarges the panorama, and Repaint adds detail in about 40 "
        "narrow views. Bypass Repaint for a quick, faithful result.\n\nDescribe only the style in "
        "the prompt: anything that it names may appear in every view." + UNTRIED
    )
    model = sdxl(g, "Model and prompt")
    style, negative = (
        g.text(2, "Style", model, "sharp, detailed photograph"),
        g.text(3, "Negative", model, NEGATIVE),
    )
    g.group("Enlarge")
    file = g.load(4, "hotel_room.jpg")
    upscaler = g.stock(5, "UpscaleModelLoader", model_name="RealESRGAN_x4plus.safetensors")
    large = g.ours(6, "Upscale", panorama=file, upscale_model=upscaler, width=8192)
    g.group("Add detail")
    result = g.ours(
        7,
        "Repaint",
        panorama=large,
        model=model,
        vae=model,
        positive=style,
        negative=negative,
        strength=0.3,
        rounds=1,
    )
    g.group("Result")
    g.ours(8, "Preview", panorama=result, before=file, fov=40)
    g.column()
    g.save(9, "8k", result, file, mask=file)
    return g


@template
def edit_view_with_omnigen() -> Graph:
    g = Graph(
        "## Edit one view with OmniGen\nAim the first viewer, and write an instruction. Stock "
        "OmniGen edits that one view, and the rest of the sphere stays as it was.\n\nThe loader "
        "downloads [OmniGen](https://huggingface.co/Shitao/OmniGen-v1-diffusers) on the first run."
        + UNTRIED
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
