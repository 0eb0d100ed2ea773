"""The template that makes a 360 video from one panorama."""

from . import models
from .controls import DRAFTS, Widths, controlled, sample
from .downloads import WAN_360
from .endings import publish
from .graph import Graph, template
from .models import encoded, prompt

NOTE = f"""## Animate a panorama with Wan 2.1
The panorama becomes the first frame of a 360 video whose sides meet. Describe the scene and what \
moves. `length` counts frames, at 16 a second: 81 give five seconds. The poles are not redrawn. \
Tone-map an HDR first, and take one eye of a stereo pair.

The 360 LoRA was trained to move the camera through a scene, at 1440 wide. Its use on a single \
picture is unconfirmed.

{DRAFTS}"""
OPENING = "A 360 degree equirectangular panoramic video of "
MOTION = "a hotel room. The curtains sway in a light breeze, and the camera stays still."
AVOID = "blurry, distorted, low resolution, text, watermark"
WIDTHS = Widths(1440, 1440, 1440)  # the LoRA's own
FRAMES, FRAME_RATE = 33, 16


@template
def animate_with_wan() -> Graph:
    g = Graph(NOTE)
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    run, stack = controlled(g, "Image to 360 video (Wan 2.1 14B)", models.wan, WIDTHS)
    wrap = g.ours(0, "WrapModel", model=stack.tuned(g, WAN_360).model, vae=stack.vae)
    camera = g.ours(0, "Camera", lens="whole sphere", **run.first_size)
    first = g.ours(0, "ExtractView", panorama=file, camera=camera)
    g.column()
    vision = g.stock(0, "CLIPVisionLoader", clip_name="clip_vision_h.safetensors")
    seen = g.stock(0, "CLIPVisionEncode", clip_vision=vision, image=first, crop="none")
    texts = stack.texts(g, encoded(g, stack, prompt(g, MOTION), OPENING), AVOID)
    g.column()
    given = {"vae": wrap, "start_image": first, "clip_vision_output": seen, "length": FRAMES}
    start = g.expose(g.stock(0, "WanImageToVideo", **texts, **given, **run.first_size), "length")
    texts = {name: start[name] for name in texts}
    latent = sample(g, run, stack._replace(model=wrap), texts, run.first_size, start)
    frames = g.ours(0, "WrapDecode", latent=latent, vae=stack.vae)
    video = g.stock(0, "CreateVideo", images=frames, fps=FRAME_RATE)
    return publish(g, "animated", video, file)
