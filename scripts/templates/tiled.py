"""Templates that run flat nodes on the sphere, between Tile Sphere and Merge Tiles."""

from . import models
from .controls import Widths, controls, unless_draft
from .graph import Graph, Node, template
from .models import prompt, publish

NEVER_RUN = "has never run in this graph, even at tiny size."
# SAM 3 keeps one detection of each name in a list, unless a count follows it. It has 200 queries.
EVERY_DETECTION = {"regex_pattern": r"([^,:\s][^,:]*)(:[^,]*)?", "replace": r"\1:200"}


def segmented(g: Graph, file: Node, what: str) -> Node:
    """A mask of the whole panorama, with all that SAM 3 finds in each tile."""
    sam = g.stock(0, "CheckpointLoaderSimple", ckpt_name="sam3.1_multiplex_fp16.safetensors")
    names = prompt(g, what, "find")
    counted = g.stock(0, "RegexReplace", "Keep every detection", string=names, **EVERY_DETECTION)
    words = g.stock(0, "CLIPTextEncode", clip=sam, text=counted)
    g.column()
    tiles = g.ours(0, "TileSphere", panorama=file)
    found = g.stock(0, "SAM3_Detect", model=sam, image=tiles["tile_list"], conditioning=words)
    return g.ours(0, "MergeTiles", layout=tiles, masks=found)


@template
def any_nodes_on_the_sphere() -> Graph:
    g = Graph(
        "## Any nodes on the sphere\nTile Sphere gives ordinary upright pictures. **Sharpen** only "
        "stands in for your own nodes: put any between Tile Sphere and Merge Tiles.\n\nIf they "
        "enlarge the tiles, the panorama grows too. For an upscale model, set `cut` to its own "
        "pixels. For a large model, use `tile_list`, or One Tile at a Time as in template 25."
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
        "## Hide faces and plates\nSAM 3 looks over the whole sphere for what `find` lists. Each "
        "find becomes a soft patch of one colour, sized to it, from which nothing can be "
        "recovered. The rest stays exactly as it was.\n\nA detector misses some, so look before "
        "you publish. A picture with none, like this example, is saved unchanged, and Hide "
        f"Regions says so.\n\nSAM 3 {NEVER_RUN}"
    )
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    g.subgraph("Find (SAM 3)")
    found = segmented(g, file, "face, license plate")
    g.group("Hide")
    result = g.ours(0, "Hide", panorama=file, mask=found)
    return publish(g, "blurred", result, file, mask=file, before=file)


@template
def upscale_with_seedvr2() -> Graph:
    g = Graph(
        "## Enlarge with SeedVR2\nSeedVR2 redraws a panorama at `width`, up to 16384, and invents "
        "detail, which each Run varies. It takes one tile at a time, and each pole from a view of "
        "its own. Colours are matched to the original's. A **draft** is only scaled.\n\nIf the "
        f"card runs out of memory, lower `tile size`.\n\nSeedVR2 {NEVER_RUN}"
    )
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    run = controls(g, "Enlarge (SeedVR2 3B)", Widths(8192, 1024), steps=1)
    model = g.stock(0, "UNETLoader", unet_name="seedvr2_3b_int8_convrot.safetensors")
    g.expose(model, "unet_name", "model")
    vae = g.stock(0, "VAELoader", vae_name="seedvr2_ema_vae_fp16.safetensors")
    g.column()
    cut = "own pixels, for an enlarger"
    tiles = g.ours(0, "TileSphere", panorama=file, size=1536, cut=cut, width=run["width"])
    g.expose(tiles, "size", "tile size")
    scaling = {"upscale_method": "lanczos", "scale_by": tiles["scale"]}
    large = g.stock(0, "ImageScaleBy", image=tiles["tile_list"], **scaling)
    g.column()
    pieces = {"vae": vae, "tile_size": 512, "overlap": 128, "temporal_size": 4096}
    padded = g.stock(0, "SeedVR2Preprocess", resized_images=large)
    latent = g.stock(0, "VAEEncodeTiled", pixels=padded, **pieces)
    both = g.stock(0, "SeedVR2Conditioning", model=model, vae_conditioning=latent)
    g.column()
    texts = {name: both[name] for name in ("positive", "negative")}
    settings = models.settings(1, 1) | {"steps": run["steps"], "seed": run["seed"]}
    sampled = g.stock(0, "KSampler", model=model, latent_image=latent, **texts, **settings)
    decoded = g.stock(0, "VAEDecodeTiled", samples=sampled, **pieces)
    g.column()
    restored = g.stock(0, "SeedVR2PostProcessing", images=decoded, original_resized_images=large)
    each_tile = g.ours(0, "EachTile", images=restored)
    result = g.ours(0, "MergeTiles", layout=tiles, each_tile=each_tile)
    scaled = g.ours(0, "Reproject", "Scale", image=file, source="equirect", width=run["width"])
    result = unless_draft(g, run, scaled, result)
    return publish(g, "seedvr2", result, file, mask=file, before=file, fov=40)
