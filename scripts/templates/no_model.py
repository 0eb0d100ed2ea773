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
        "## View and export\nDrag in the viewer, and run. The view that you leave it on "
        "becomes the opening view of the saved files.\n\nSave writes a JPEG that is tagged as "
        "360°, with the photograph's credit, date and heading, and one HTML file that shows it "
        "offline. Its place is published only if you choose that in `camera_tags`, an advanced "
        "input.\n\nMeasure scores the seam and the poles. A photograph scores about 1."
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
        "## Edit one view\nTurn **Aim here** to what you want to change, and run. The view's size "
        "is among its advanced inputs.\n\n**Your edit goes here** inverts the view, and only "
        "stands in for your own nodes. Only what they change comes back.\n\nFor an inpainting "
        "mask, paint in the viewer, and pass its `red_mask` through Extract View.",
        reserved=7,
    )
    g.group("Aim")
    file = g.load(1, "hotel_room.jpg")
    g.column()
    viewer = g.ours(2, "Preview", "Aim here", panorama=file, yaw=-160, fov=70)
    g.group("Edit")
    view = g.ours(3, "ExtractView", panorama=file, camera=viewer)
    edit = g.stock(4, "ImageInvert", "Your edit goes here", image=view)
    result = g.ours(
        5,
        "InsertView",
        view=edit,
        camera=viewer,
        panorama=file,
        missing=file,
        kind="any edit",
    )
    g.column()
    g.show("What your nodes were given", view)
    g.show("What they returned", edit)
    g.group("Compare and save")
    g.ours(6, "Preview", panorama=result, before=file, yaw=-160)
    g.column()
    g.save(7, "edited", result, file, mask=result["missing"])
    return g


@template
def cover_the_tripod() -> Graph:
    g = Graph(
        "## Cover the tripod\nLoad your panorama and your logo. The logo keeps its shape and its "
        "transparency.\n\nThe camera's `fov` is the logo's width in degrees, and `yaw` turns it. "
        "It goes where the tripod is, even if the panorama was levelled."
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


def _tour(balances: bool) -> Graph:
    g = Graph(
        "## Finish a folder of photographs\nPress **upload folder**, and then Run, once. Each "
        "picture loses its tripod, is levelled, and is saved under its own name in "
        "`output/tour`, with its credit and 360° tags.\n\nLoad Folder ends with a contact sheet, "
        "on which the pictures to check come first. A second run redoes only what has changed, "
        "and never a result that you edited.\n\n"
        + (
            "Balance makes the rooms agree in exposure and white."
            if balances
            else "To make the rooms agree in exposure and white, select Balance and press Ctrl+B."
        )
    )
    g.group("Folder")
    file = g.ours(1, "LoadFolder")
    g.group("Heal, balance and level")
    healed = g.ours(2, "Heal", panorama=file)
    balanced = g.ours(5, "Balance", panorama=healed)
    balanced.bypassed = not balances
    g.column()
    level = g.ours(3, "Level", panorama=balanced)
    g.group("Publish")
    named = {"filename_prefix": "tour/%folder%/%name%", "numbered": False, "format": "jpeg"}
    g.ours(4, "Save", panorama=level, **named)
    return g


@template
def finish_a_tour() -> Graph:
    return _tour(balances=False)


@template
def finish_and_balance_a_tour() -> Graph:
    return _tour(balances=True)


@template
def link_a_tour() -> Graph:
    g = Graph(
        "## Link rooms into a tour\nPress **upload folder**, or choose the results of template 18 "
        "in `folder`. Each panorama is a room.\n\nClick a door in the viewer, and choose the room "
        "that it leads to. Drag a link to move it, or click it to change or remove it. Give each "
        "room a title, and the view that it opens on. Every change is saved at once, in the "
        "folder's `tour.json`.\n\nRun writes a web site to `output/sites`, for phones, computers "
        "and headsets. **Try the site** opens it. It holds no GPS position or other tags."
    )
    g.group("Link and publish")
    g.ours(1, "SaveTour")
    return g


@template
def make_an_hdri() -> Graph:
    g = Graph(
        "## Make an HDRI\nLoad a generated or photographed panorama. Its windows, lamps and sun "
        "get back the light that 8 bits cut off, so that it lights a 3D scene. After a run, "
        "lower the **Exposure** under Save's picture to see it.\n\nThe amount is a guess, so set "
        "`strength` to taste: at 0 it is the usual one. To place "
        "the sun yourself, turn **Aim at the sun** to it, and connect that viewer's `camera` to "
        "`sun`."
    )
    g.group("Panorama")
    file = g.load(1, "hotel_room.jpg")
    g.group("Expand")
    g.ours(6, "Preview", "Aim at the sun", panorama=file)
    light = g.ours(2, "ExpandHDR", panorama=file, info=file)
    g.group("Save")
    g.ours(4, "Preview", "As a screen shows it", panorama=g.ours(5, "ToneMap", image=light))
    g.column()
    g.save(3, "hdri", light, light, format="exr")
    return g


@template
def fly_through() -> Graph:
    g = Graph(
        "## Film a fly-through\nAim each viewer, and run. The camera moves "
        "smoothly from one view to the next. The first viewer's `width` and `height`, among its "
        "advanced inputs, are the video's.\n\nFor more stops, connect more viewers."
    )
    g.group("Aim")
    file = g.load(1, "hotel_room.jpg")
    g.column()
    size = {"panorama": file, "width": 640, "height": 360}
    first = g.ours(2, "Preview", "First view", yaw=-70, pitch=-10, **size)
    last = g.ours(3, "Preview", "Last view", yaw=100, pitch=-15, fov=70, **size)
    g.group("Film")
    path = g.ours(4, "CameraPath", camera_1=first, camera_2=last, frames=72)
    frames = g.ours(5, "ExtractView", panorama=file, camera=path)
    g.column()
    g.stock(6, "SaveWEBM", images=frames, filename_prefix="omnipano/fly_through")
    return g
