"""Templates that need no weights."""

import json

from .graph import Graph, template


def stroke(radius: float, *points: tuple[float, float]) -> str:
    """One red stroke, as the viewer stores it."""
    strokes = [{"colour": "red", "radius": radius, "points": points}]
    return json.dumps({"version": 1, "strokes": strokes}, separators=(",", ":"))


@template
def view_and_export() -> Graph:
    g = Graph(
        "## View and export\nRun once, then drag in the viewer. The view that you leave it on "
        "becomes the opening view of the saved files.\n\nSave writes a JPEG that is tagged as "
        "360°, with the photograph's credit, date and heading, and one HTML file that shows it "
        "offline. Its place is published only if you choose that in `camera_tags`."
    )
    g.group("Load")
    file = g.load(1, "hotel_room.jpg")
    g.group("Look")
    viewer = g.ours(2, "Preview", panorama=file, yaw=45, pitch=-10, width=1280, height=960)
    g.group("Publish and check")
    g.save(3, "360", file, file, format="jpeg", web_viewer=True, camera=viewer, mask=file)
    g.column()
    g.ours(4, "Measure", panorama=file)
    return g


@template
def edit_one_view() -> Graph:
    g = Graph(
        "## Edit one view\nRun once. In the first viewer, aim at what you want to change, choose "
        "**Paint red** and mark it. Run again.\n\n**Invert** only stands in for your edit: put any "
        "inpainting or editing nodes between Extract View and Insert View. Pixels outside the mask "
        "stay exactly as they were."
    )
    g.group("Aim and paint")
    file = g.load(1, "hotel_room.jpg")
    g.column()
    strokes = stroke(8, (-163, 10), (-163, -10))
    viewer = g.ours(
        2, "Preview", panorama=file, yaw=-160, fov=70, width=512, height=512, strokes=strokes
    )
    g.group("Edit")
    view = g.ours(3, "ExtractView", panorama=file, camera=viewer, mask=viewer["red_mask"])
    edit = g.stock(4, "ImageInvert", "Your edit goes here", image=view)
    result = g.ours(
        5,
        "InsertView",
        view=edit,
        camera=viewer,
        panorama=file,
        mask=view,
        missing=file,
        kind="any edit",
    )
    g.group("Compare and save")
    g.ours(6, "Preview", panorama=result, before=file, yaw=-163)
    g.column()
    g.save(7, "edited", result, file, mask=result["missing"])
    return g


@template
def cover_the_tripod() -> Graph:
    g = Graph(
        "## Cover the tripod\nLoad your panorama and your logo. The logo keeps its shape and its "
        "transparency.\n\nThe camera's `fov` is the logo's width in degrees, and `yaw` turns it."
    )
    g.group("Panorama and logo")
    file = g.load(1, "hotel_room.jpg")
    g.column()
    logo = g.load(2, "logo.png", "Load Logo")
    g.group("Place it")
    camera = g.ours(3, "Camera", pitch=-90, fov=50)
    result = g.ours(
        4,
        "InsertView",
        view=logo,
        transparency=logo,
        camera=camera,
        panorama=file,
        missing=file,
        feather=0,
        kind="photo or logo",
    )
    g.group("Save")
    g.save(5, "covered", result, file, mask=result["missing"])
    return g


@template
def convert_a_skybox() -> Graph:
    g = Graph(
        "## Convert a skybox\nThis turns a cube cross into a panorama, and saves that with its six "
        "faces.\n\nFor a strip, set `source` to cube-strip. For six files, put them in the input "
        "folder, load any one as **skybox**, and set `source` to equirect. A panorama needs that "
        "`source` too."
    )
    g.group("Convert")
    file = g.load(1, "skybox_cross.jpg")
    g.column()
    sphere = g.ours(2, "Reproject", image=file, mask=file, info=file, source="cube-cross")
    g.group("Look and save")
    g.ours(3, "Preview", panorama=sphere)
    g.column()
    g.save(4, "skybox", sphere, sphere, mask=sphere, skybox="px, nx, py...")
    return g
