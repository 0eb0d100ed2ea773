"""Templates that enlarge a panorama."""

from . import models
from .controls import SEEDS, Widths, controlled, controls, repainted, unless_draft
from .endings import publish
from .graph import Graph, template
from .models import encoded, prompt
from .tiled import NEVER_RUN


@template
def upscale_2k_to_8k() -> Graph:
    g = Graph(
        "## Enlarge to 8K\nAn upscale model enlarges a panorama of any size to `width`, and "
        "Z-Image Turbo adds detail in narrow views, by `strength`: about 40 views at 8K. A "
        "**draft** is the upscale model's work alone, which is quick and faithful.\n\nDescribe "
        f"only the style: anything that the prompt names may appear in every view. {SEEDS}"
    )
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    run, stack = controlled(g, "Enlarge (Z-Image Turbo)", models.z_image, Widths(8192, 1024))
    texts = stack.texts(g, encoded(g, stack, prompt(g, "sharp, detailed photograph")))
    upscaler = models.upscaler(g)
    large = g.ours(0, "Upscale", panorama=file, upscale_model=upscaler, width=run["width"])
    g.column()
    detailed = g.expose(repainted(g, run, stack, large, texts, strength=0.3, rounds=1), "strength")
    result = unless_draft(g, run, large, detailed)
    return publish(g, "8k", result, file, mask=file, before=file, fov=40)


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
