"""Templates that run flat nodes on the sphere, between Tile Sphere and Merge Tiles."""

from .endings import publish
from .graph import Graph, Node, template
from .models import prompt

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
        "## Hide faces, plates and screens\nSAM 3 looks over the whole sphere for what `find` "
        "lists. Each find becomes a soft patch of one colour, sized to it, from which nothing can "
        "be recovered. The rest stays exactly as it was. The example has only a screen.\n\nA "
        "detector misses some, so look before you publish. A picture with none is saved unchanged, "
        f"and Hide Regions says so.\n\nSAM 3 {NEVER_RUN}"
    )
    g.group("Panorama")
    file = g.load(0, "hotel_room.jpg")
    g.subgraph("Find (SAM 3)")
    found = segmented(g, file, "face, license plate, screen")
    g.group("Hide")
    result = g.ours(0, "Hide", panorama=file, mask=found)
    return publish(g, "hidden", result, file, mask=file, before=file)
