"""Templates that run flat nodes on the sphere, between Tile Sphere and Merge Tiles."""

from . import models
from .graph import Graph, Node, template
from .models import encoded, prompt, publish, repainted

NEVER_RUN = "has never run in this graph, even at tiny size."


def segmented(g: Graph, file: Node, what: str) -> Node:
    """A mask of the whole panorama, from SAM 3 on each tile."""
    sam = g.stock(0, "CheckpointLoaderSimple", ckpt_name="sam3.1_multiplex_fp16.safetensors")
    words = g.stock(0, "CLIPTextEncode", clip=sam, text=prompt(g, what, "find"))
    g.column()
    tiles = g.ours(0, "TileSphere", panorama=file)
    found = g.stock(0, "SAM3_Detect", model=sam, image=tiles["tile_list"], conditioning=words)
    return g.ours(0, "MergeTiles", layout=tiles, masks=found)


@template
def any_nodes_on_the_sphere() -> Graph:
    g = Graph(
        "## Any nodes on the sphere\nTile Sphere gives ordinary upright pictures. **Sharpen** only "
        "stands in for your own nodes: put any between Tile Sphere and Merge Tiles.\n\nIf they "
        "enlarge the tiles, the panorama grows too. For a large model, use `tile_list`, which runs "
        "one tile at a time."
    )
    g.group("Tiles")
    file = g.load(0, "hotel_room.jpg")
    g.column()
    tiles = g.ours(0, "TileSphere", panorama=file, size=384)
    g.group("Your nodes")
    edited = g.stock(0, "ImageSharpen", "Your nodes go here", image=tiles, sigma=1, alpha=0.1)
    result = g.ours(0, "MergeTiles", layout=tiles, images=edited)
    g.group("Result")
    g.ours(0, "Preview", panorama=result, before=file)
    g.column()
    g.save(0, "tiled", result, file, mask=file)
    return g


@template
def blur_faces() -> Graph:
    g = Graph(
        "## Blur faces\nSAM 3 looks at the whole sphere in ordinary views, across the seam too. "
        "What it finds is blurred, and the rest stays exactly as it was. The number after the "
        "colon is the most that it finds in one view.\n\nA detector misses some faces, so look "
        f"before you publish. If it finds none, the run stops and says so.\n\nSAM 3 {NEVER_RUN}"
    )
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    g.subgraph("Find and blur (SAM 3)")
    faces = g.stock(0, "GrowMask", mask=segmented(g, file, "face:50"), expand=6)
    g.column()
    tiles = g.ours(0, "TileSphere", panorama=file, mask=faces)
    blurred = g.stock(0, "ImageBlur", image=tiles["tile_list"], blur_radius=31, sigma=10)
    result = g.ours(0, "MergeTiles", layout=tiles, images=blurred)
    return publish(g, "blurred", result, file, mask=file, before=file)


@template
def replace_the_sky() -> Graph:
    g = Graph(
        "## Replace the sky\nSAM 3 finds the sky all round, and Z-Image Turbo paints a new one in "
        f"ordinary views. The land stays exactly as it was, its light too.\n\nSAM 3 {NEVER_RUN}"
    )
    g.group("Panorama")
    file = g.load(0, "sunset.exr")
    g.subgraph("Replace the sky (SAM 3, Z-Image Turbo)")
    sky = segmented(g, file, "sky")
    g.column()
    stack = models.z_image(g)
    g.column()
    text = encoded(g, stack, prompt(g, "A deep blue evening sky with pink cirrus clouds"))
    texts = {"positive": text, "negative": stack.negative(g, text)}
    g.column()
    result = g.expose(repainted(g, stack, file, texts, mask=sky, strength=1), "seed")
    return publish(g, "new_sky", result, file, mask=file, before=file, pitch=20)


@template
def upscale_with_seedvr2() -> Graph:
    g = Graph(
        "## Enlarge with SeedVR2\nEach tile is restored by itself, so the card holds only one. The "
        f"panorama grows by `scale_by`, up to 16K.\n\nSeedVR2 {NEVER_RUN}"
    )
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    g.subgraph("Enlarge (SeedVR2 3B)")
    model = g.stock(0, "UNETLoader", unet_name="seedvr2_3b_int8_convrot.safetensors")
    vae = g.stock(0, "VAELoader", vae_name="seedvr2_ema_vae_fp16.safetensors")
    tiles = g.ours(0, "TileSphere", panorama=file, size=384)
    large = g.stock(
        0, "ImageScaleBy", image=tiles["tile_list"], upscale_method="lanczos", scale_by=4
    )
    g.expose(large, "scale_by")
    g.column()
    pieces = {"vae": vae, "tile_size": 512, "overlap": 128, "temporal_size": 4096}
    padded = g.stock(0, "SeedVR2Preprocess", resized_images=large)
    latent = g.stock(0, "VAEEncodeTiled", pixels=padded, **pieces)
    both = g.stock(0, "SeedVR2Conditioning", model=model, vae_conditioning=latent)
    g.column()
    texts = {name: both[name] for name in ("positive", "negative")}
    sampled = g.stock(
        0, "KSampler", model=model, latent_image=latent, **texts, **models.settings(1, 1)
    )
    decoded = g.stock(0, "VAEDecodeTiled", samples=g.expose(sampled, "seed"), **pieces)
    g.column()
    restored = g.stock(0, "SeedVR2PostProcessing", images=decoded, original_resized_images=large)
    result = g.ours(0, "MergeTiles", layout=tiles, images=restored)
    return publish(g, "seedvr2", result, file, mask=file, before=file, fov=40)
