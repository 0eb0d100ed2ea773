"""What a file knew travels with it, and what it shouldn't tell stays behind."""

import shutil

import numpy as np
import pytest
import torch
from PIL import Image

from harness.server import PromptError
from omnipano.sphere_core.files.reading import read_picture
from support.canvas import load, run
from support.files import CREDIT, POSE, as_from_a_camera, crop_tags, exiftool, ffmpeg_floats, tag
from support.graphs import node, ours, pixels, put, template
from support.paths import EXAMPLES
from support.shrinking import shrunk
from support.sphere import cap, energy

KNOWN = {**CREDIT, **POSE}


@pytest.fixture(scope="module")
def photo(server):
    path = server.base / "input" / "Zoë's 100%.jpg"
    Image.open(EXAMPLES / "hotel_room.jpg").save(path, quality=95)
    return as_from_a_camera(path).name


def on_picture(graph, name):
    loads = [part for part in graph.values() if part["class_type"] == "OmniPanoLoad"]
    loads[0]["inputs"]["image"] = name
    return graph


def known(path):
    return {name: value for name, value in exiftool(path).items() if name in KNOWN}


@pytest.mark.parametrize(
    "name",
    [
        *("instruction_edit", "inpaint"),  # Omni²'s other tasks are wired as these are
        *("edit_one_view", "cover_the_tripod", "asig_rerender"),
        *("remove_the_tripod", "upscale_2k_to_8k", "edit_view_with_omnigen"),
    ],
)
def test_an_editing_template_keeps_credit_date_camera_heading_and_view(server, photo, name):
    graph = (
        shrunk(template(name))
        if name.startswith(("remove_the", "upscale", "edit_view"))
        else template(name)
    )
    for part in graph.values():
        if part["class_type"] == "OmniPanoOmniLoader":
            part["inputs"]["model"] = "diffusers"
        if part["class_type"] == "OmniPanoSplitViews":
            part["inputs"]["size"] = 32
        if part["class_type"] == "OmniPanoOmniSampler":
            part["inputs"] |= {"steps": 1, "allow_untrained": True}
        if part["class_type"] == "OmniPanoEncodeSphere":
            part["inputs"]["level"] = 2
    if name.endswith("paint"):
        graph["hole"] = node("SolidMask", value=0.5, width=1024, height=512)
        graph["5"]["inputs"]["mask"] = ["hole", 0]

    (saved,) = server.run(on_picture(graph, photo))

    assert known(saved) == KNOWN and saved.name.startswith("Zoë's 100__")
    assert not {"GPSLatitude", "City", "ThumbnailImage"} & exiftool(saved).keys()


def test_save_publishes_the_place_only_on_request_and_says_when_it_doesn_t(server, photo):
    def save(**settings):
        saver = ours("Save", panorama=["1", 0], format="jpeg", web_viewer=True, **settings)
        output = server.wait(server.queue({"1": ours("Load", image=photo), "2": saver}))["2"]
        jpeg, page = (server.output / "tests" / file["filename"] for file in output["files"])
        assert b"OmniPano" not in jpeg.read_bytes() and "Brest" not in page.read_text()
        return exiftool(jpeg), output["note"][0]

    usual, note = save()
    assert usual.items() >= KNOWN.items() and "GPSLatitude" not in usual and "location" in note
    asked, note = save(camera_tags="all, with the location")
    assert (asked["GPSLatitude"], asked["City"], note) == (48.5, "Brest", "")
    assert not CREDIT.keys() & save(camera_tags="none")[0].keys()


def test_the_heading_turns_with_the_sphere_and_gives_way_to_one_that_is_set_or_wired(server, photo):
    graph = {
        "file": ours("Load", image=photo),
        "zero": node("PrimitiveFloat", value=0.0),
        "turn": ours("Reproject", image=["file", 0], info=["file", 3], yaw=90),
        "edit": node("ImageInvert", image=["turn", 0]),
        "1": ours("Save", panorama=["edit", 0], info=["turn", 2]),
        "2": ours("Save", panorama=["edit", 0], info=["turn", 2], heading=10),
        "3": ours("Save", panorama=["edit", 0], info=["turn", 2], heading=["zero", 0]),
        "4": ours("Save", panorama=["edit", 0]),
    }

    headings = [exiftool(path).get("PoseHeadingDegrees") for path in server.run(graph)]

    assert headings == [213, 10, 0, None]


def test_a_dual_fisheye_and_a_partial_panorama_are_saved_as_what_they_are(server, hotel):
    tag(
        server.base / "input" / put(server, "band.jpg", hotel[..., 128:384, 100:700]),
        **crop_tags(1024, 100, 128, 600, 256),
    )
    graph = on_picture(template("cover_the_tripod"), "band.jpg")
    graph["lenses"] = ours("Reproject", image=["4", 0], target="dual-fisheye")
    graph["6"] = ours("Save", panorama=["lenses", 0])

    covered, lenses = server.run(graph)

    alpha = pixels(covered)[0, 3]
    assert (alpha[128:384, 100:700] == 1).all() and alpha[-1].min() == 1 and not alpha[:128].any()
    assert "ProjectionType" not in exiftool(lenses)


def test_depth_keeps_its_numbers_and_hdr_its_format(server):
    Image.fromarray(np.full((8, 16), 0.5, np.float32)).save(server.base / "input" / "depth.tif")
    graph = {
        "1": ours("Load", image="depth.tif"),
        "2": ours("Save", panorama=["1", 0], format="auto"),
    }

    assert (ffmpeg_floats(*server.run(graph)) == 0.5).all()


def test_a_sun_outlives_the_stock_sharpener_and_the_six_views(server):
    graph = {
        "file": ours("Load", image="example: sunset.exr"),
        "camera": ours("Camera", yaw=36, fov=60, width=512, height=512),
        "view": ours("ExtractView", panorama=["file", 0], camera=["camera", 0]),
        "edit": node("ImageSharpen", image=["view", 0], sharpen_radius=1, sigma=1.0, alpha=1.0),
        "back": ours("InsertView", view=["edit", 0], camera=["camera", 0], panorama=["file", 0]),
        "six": ours("SplitViews", panorama=["file", 0], size=128, fov=110),
        "stitch": ours("StitchViews", views=["six", 0], width=0, original=["file", 0]),
        **{
            n: ours("Save", panorama=[n[5:], 0], format="exr") for n in ("save back", "save stitch")
        },
    }

    sunset = read_picture(EXAMPLES / "sunset.exr").pixels
    for result in (read_picture(path).pixels for path in server.run(graph)):
        assert energy(result) / energy(sunset) == pytest.approx(1, abs=0.03)
        assert result.amax(1)[sunset.amax(1) > 10].min() > 1


def test_a_second_photo_of_the_camera_s_shape_keeps_its_black(server):
    graph = {
        "black": node("EmptyImage", width=64, height=64, batch_size=1, color=0),
        "1": ours("Camera", fov=60),
        "2": ours("Camera", fov=60, yaw=120),
        "3": ours("InsertView", view=["black", 0], camera=["1", 0], width=256),
        "4": ours(
            "InsertView", view=["black", 0], camera=["2", 0], panorama=["3", 0], missing=["3", 1]
        ),
        "5": ours("Save", panorama=["4", 0], mask=["4", 1]),
    }

    assert pixels(*server.run(graph))[:, 3:][cap(256, 120, 0, 25)].min() == 1


def test_a_vae_s_uneven_alpha_is_no_mask_for_repaint(server, hotel):
    alpha = 0.99 + 0.01 * torch.rand(1, 1, 512, 1024, generator=torch.Generator().manual_seed(0))
    graph = on_picture(
        shrunk(template("remove_the_tripod")), put(server, "rgba.png", torch.cat([hotel, alpha], 1))
    )
    (repaint,) = (part["inputs"] for part in graph.values() if "Repaint" in part["class_type"])
    graph["rgba"] = node("JoinImageWithAlpha", image=["1", 0], alpha=["1", 1])
    repaint |= {"panorama": ["rgba", 0], "mask": ["1", 1], "fov": 100}
    with pytest.raises(PromptError, match="mask marks nothing"):
        server.run(graph)

    del repaint["mask"]

    assert (pixels(*server.run(graph))[:, :3] - hotel).abs().mean() > 0.05


def test_what_was_erased_stays_erased_and_transparent_without_its_mask(server, hotel):
    name = put(server, "erased.png", torch.cat([hotel, ~cap(1024, 0, 0, 20)], 1))

    (saved,) = server.run({"1": ours("Load", image=name), "2": ours("Save", panorama=["1", 0])})

    assert torch.equal(
        pixels(saved), torch.cat([hotel, hotel[:, :1] >= 0], 1) * ~cap(1024, 0, 0, 20)
    )


def test_the_canvas_opens_a_webp_that_also_has_the_camera_s_tags(server, canvas, photo):
    load(
        canvas,
        {"2": ours("Load", image=photo), "3": ours("Save", panorama=["2", 0], format="webp")},
    )
    (file,) = server.wait(run(canvas))["3"]["files"]
    canvas.wait_for_function("/location was left out/.test(document.body.textContent)")

    kinds = canvas.evaluate(
        """async (file) => {
          const blob = await (await app.api.fetchApi(`/view?${new URLSearchParams(file)}`)).blob();
          app.graph.clear();
          await app.handleFile(new File([blob], file.filename, { type: "image/webp" }));
          return app.graph.nodes.map((node) => node.type);
        }""",
        file,
    )

    assert sorted(kinds) == ["OmniPanoLoad", "OmniPanoSave"]
    assert known(server.output / "tests" / file["filename"]) == KNOWN


def test_the_mask_editor_s_copy_keeps_the_original_s_tags(server, canvas, photo):
    shutil.copy(server.base / "input" / photo, server.base / "input" / "to mask.jpg")
    load(
        canvas,
        {
            "2": ours("Load", image="to mask.jpg"),
            "3": ours("Save", panorama=["2", 0], mask=["2", 1]),
        },
    )
    canvas.evaluate("app.graph.getNodeById(2).widgets[0].callback('to mask.jpg')")
    canvas.wait_for_function("app.graph.getNodeById(2).imgs?.length")

    canvas.evaluate(
        """() => {
          app.canvas.selectNode(app.graph.getNodeById(2));
          return app.extensionManager.command.execute("Comfy.MaskEditor.OpenMaskEditor");
        }"""
    )
    editor = canvas.get_by_role("dialog")
    canvas.wait_for_function(
        "[...document.querySelectorAll('[role=dialog] canvas')].some((c) => c.width === 1024)"
    )
    canvas.wait_for_timeout(1000)
    canvas.mouse.click(600, 550, delay=100)
    editor.get_by_role("button", name="Save").click()
    canvas.wait_for_function("/clipspace/.test(app.graph.getNodeById(2).widgets[0].value)")
    (file,) = server.wait(run(canvas))["3"]["files"]

    assert known(server.output / "tests" / file["filename"]) == KNOWN
