"""Templates for a 360 video."""

from .graph import Graph, Node, template


def _load(g: Graph) -> Node:
    """Add Load Video and Trim Video."""
    g.group("Your clip")
    file = g.stock(1, "LoadVideo", file="your_360_video.mp4")
    return g.stock(2, "Video Slice", video=file)


@template
def stabilise_a_clip() -> Graph:
    g = Graph(
        "## Stabilise and publish a clip\nUpload a 360° video, and run. Try a short `duration` "
        "first. It is steadied and levelled, and saved as an MP4 that players show as 360°, with "
        "its sound.\n\n`smooth` keeps the turns that you meant, and `lock` holds one direction."
        "\n\nTo remove a tripod or a pole, select Heal and press Ctrl+B. To only tag a file, "
        "connect Load Video straight to Save."
    )
    clip = _load(g)
    g.group("Heal and steady")
    healed = g.ours(3, "Heal", panorama=clip)
    healed.bypassed = True
    steady = g.ours(4, "Stabilise", video=healed)
    g.group("Publish")
    g.ours(5, "Save", panorama=steady, filename_prefix="omnipano/%name%_steady")
    return g


@template
def reframe_a_clip() -> Graph:
    g = Graph(
        "## Reframe a clip as a flat film\nUpload a 360° video, and run. In each viewer, slide to "
        "a moment and turn to what the film should show then. Run again, and the camera moves "
        "smoothly between those views.\n\nFor more keys, connect more viewers. The first one's "
        "`width` and `height`, among its advanced inputs, are the film's.\n\nFor a shaky clip, "
        "put Stabilise after Trim Video."
    )
    clip = _load(g)
    g.group("Aim at two moments")
    size = {"panorama": clip, "width": 1280, "height": 720}
    first = g.ours(3, "Preview", "First view", **size)
    g.column()
    second = g.ours(4, "Preview", "Later view", yaw=90, time=2.0, **size)
    g.group("Film")
    path = g.ours(5, "CameraPath", camera_1=first, camera_2=second)
    film = g.ours(6, "ExtractView", panorama=clip, camera=path)
    g.column()
    g.ours(7, "Save", panorama=film, filename_prefix="omnipano/%name%_film")
    return g
