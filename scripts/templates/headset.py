"""Templates that give a panorama depth."""

from .downloads import MOGE
from .graph import Graph, Node, template

OWN_DEPTH = (
    "MoGe estimates the depth. If you have a depth map, load it with another Load Panorama, and "
    "connect that to `depth` in MoGe's place. Set `camera_height` if you know it: it gives the "
    "scale. MoGe has never run in this graph."
)


def with_depth(g: Graph) -> dict[str, Node]:
    """A panorama and MoGe's geometry of it, as the inputs of a node."""
    g.group("Panorama and depth")
    file = g.load(1, "hotel_room.jpg")
    g.column()
    moge = g.stock(2, "LoadMoGeModel", model_name=f"{MOGE}.safetensors")
    geometry = g.stock(3, "MoGePanoramaInference", moge_model=moge, image=file)
    return {"panorama": file, "depth": geometry}


@template
def panorama_to_stereo() -> Graph:
    g = Graph(
        "## Stereo for a headset\nLoad a level panorama, and run. Save writes the pair with the "
        "left eye on top, and a page with an **Enter VR** button.\n\n" + OWN_DEPTH
    )
    scene = with_depth(g)
    g.group("Stereo")
    pair = g.ours(4, "Stereo", **scene)
    g.column()
    g.save(5, "stereo", pair, pair, format="jpeg", web_viewer=True)
    return g


@template
def parallax_move() -> Graph:
    g = Graph(
        "## A move with parallax\nAim the viewer, and run. The camera slides from the left of that "
        "view to its right, so near things pass before far ones. Keep a move within about 0.3 m of "
        "the centre, since what was hidden has to be invented.\n\n" + OWN_DEPTH
    )
    scene = with_depth(g)
    g.group("Aim and move")
    size = {"width": 640, "height": 360}
    aim = g.ours(4, "Preview", "Aim here", panorama=scene["panorama"], yaw=-40, pitch=-10, **size)
    g.column()
    first = g.ours(5, "Camera", "Start", aim=aim, right=-0.2)
    g.column()
    last = g.ours(6, "Camera", "End", aim=aim, right=0.2, forward=0.1)
    g.group("Film")
    path = g.ours(7, "CameraPath", camera_1=first, camera_2=last, frames=72, loop=True)
    frames = g.ours(8, "ExtractView", camera=path, **scene)
    g.column()
    g.stock(9, "SaveWEBM", images=frames, filename_prefix="omnipano/parallax")
    return g


@template
def panorama_to_splat() -> Graph:
    g = Graph(
        "## A Gaussian splat\nLoad a level panorama, and run. Render Splat shows it from where the "
        "panorama was taken. The 3D viewer opens outside the splat, so zoom in to its middle: it "
        "looks right from within `max_move` of there.\n\n" + OWN_DEPTH
    )
    scene = with_depth(g)
    g.group("Splat")
    splat = g.ours(4, "Scene", **scene)
    g.group("Look")
    view = g.stock(7, "RenderSplat", splat=splat["in_view"], camera_info=splat)
    g.column()
    g.show("From the middle", view["image"])
    g.group("Save")
    file = g.stock(5, "SplatToFile3D", splat=splat, format="spz")
    g.stock(6, "SaveGLB", "Save the splat", mesh=file, filename_prefix="omnipano/splat")
    return g
