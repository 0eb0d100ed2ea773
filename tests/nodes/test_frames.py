"""A picture says what it is through any chain of our nodes, and Save says what others dropped."""

import pytest
import torch
from PIL import Image

from harness.server import PromptError
from support import kinds
from support.files import exiftool, tag
from support.frames import reprojection
from support.graphs import mask_saver, node, ours, pixels, put, template
from support.sphere import cap, erp_rays, waves
from support.tripods import photograph

PICTURE = waves(erp_rays(256))
RED = torch.tensor([1.0, 0, 0])[:, None, None]


@pytest.fixture(scope="module")
def deep(server):
    """A 16-bit file with a credit, a heading and a transparent part."""
    picture = torch.cat([PICTURE, ~cap(256, 90, 0, 20)], 1)
    return kinds.store(server.base / "input" / "deep.png", picture, 16, {}).name


def saved(server, graph, **inputs):
    """The one file that Save writes, and its note."""
    saver = ours("Save", **{"format": "auto", **inputs})
    saver["inputs"]["filename_prefix"] += "_%name%"
    output = server.wait(server.queue(graph | {"save": saver}))["save"]
    (file,) = output["files"]
    return server.output / file["subfolder"] / file["filename"], output["note"][0]


def test_a_chain_of_our_nodes_loses_nothing_with_no_extra_wire(server, deep):
    graph = {
        "file": ours("Load", image=deep),
        "heal": ours("Heal", panorama=["file", 0]),
        "camera": ours("Camera", fov=40, width=32, height=32),
        "view": ours("ExtractView", panorama=["heal", 0], camera=["camera", 0]),
        "edit": node("ImageInvert", image=["view", 0]),
        "back": ours("InsertView", view=["edit", 0], camera=["camera", 0], panorama=["heal", 0]),
        "six": ours("SplitViews", panorama=["back", 0], size=64, fov=110),
        "one": ours("StitchViews", views=["six", 0], width=0, original=["back", 0]),
        "faces": ours("Reproject", image=["one", 0], target="cube-faces"),
        "turn": ours("Reproject", image=["faces", 0], yaw=90),
    }

    path, note = saved(server, graph, panorama=["turn", 0])

    result = kinds.read(path)
    assert "_deep_" in path.name and result.bits == 16 and "Lost" not in note
    assert (result.tags["Credit"], result.tags["PoseHeadingDegrees"]) == (kinds.CREDIT, 210)
    assert result.alpha[cap(256, 0, 0, 15)[0, 0]].max() == 0
    assert result.alpha[~cap(256, 0, 0, 25)[0, 0]].min() == 1


def test_a_latent_of_ours_takes_the_metadata_through_a_vae(server, deep):
    graph = {
        "file": ours("Load", image=deep),
        "model": node("CheckpointLoaderSimple", ckpt_name="tiny_sd15.safetensors"),
        "latent": ours("WrapEncode", panorama=["file", 0], vae=["model", 2]),
        "picture": ours("WrapDecode", latent=["latent", 0], vae=["model", 2]),
    }

    result = kinds.read(saved(server, graph, panorama=["picture", 0])[0])

    assert (result.bits, result.tags["PoseHeadingDegrees"]) == (16, kinds.HEADING)


def test_after_a_foreign_node_save_names_what_was_lost_and_the_wires_that_restore_it(server, deep):
    graph = {
        "file": ours("Load", image=deep),
        "turn": ours("Reproject", image=["file", 0], yaw=90),
        "flip": node(
            "ImageScale",
            image=["turn", 0],
            upscale_method="nearest-exact",
            width=128,
            height=64,
            crop="disabled",
        ),
    }

    path, note = saved(server, graph, panorama=["flip", 0])

    assert kinds.read(path).bits == 8
    assert all(words in note for words in ("ImageScale (#flip)", "credit", "heading", "16 bits"))
    assert all(
        f"connect {wire} from Reproject (#turn) to Save" in note for wire in ("info", "mask")
    )
    path, note = saved(server, graph, panorama=["flip", 0], info=["turn", 2], mask=["turn", 1])
    result = kinds.read(path)
    assert (result.bits, result.tags["PoseHeadingDegrees"], result.alpha.min()) == (16, 210, 0)
    assert "Lost" not in note


def test_a_wire_from_before_a_turn_does_not_undo_it(server, deep):
    graph = {"file": ours("Load", image=deep), "turn": ours("Reproject", image=["file", 0], yaw=90)}

    result = kinds.read(
        saved(server, graph, panorama=["turn", 0], info=["file", 3], mask=["file", 1])[0]
    )

    assert (result.tags["PoseHeadingDegrees"], result.alpha[64, 128], result.alpha[64, 192]) == (
        210,
        0,
        1,
    )


def test_a_wire_from_before_a_change_is_named_after_a_foreign_node(server, deep):
    graph = {"file": ours("Load", image=deep), "turn": ours("Reproject", image=["file", 0], yaw=90)}
    graph["heal"] = ours("Heal", panorama=["turn", 0])
    graph["other"] = node("ImageInvert", image=["heal", 0])

    _, note = saved(server, graph, panorama=["other", 0], info=["file", 3], mask=["file", 1])

    assert "The info wire describes the picture before Reproject (#turn)" in note
    assert "The mask wire describes the picture before Heal (#heal)" in note


def test_an_hdr_that_a_foreign_node_clipped_is_not_called_restored(server):
    light = PICTURE.masked_fill(cap(256, 0, 60, 9), 50)
    graph = {
        "file": ours("Load", image=kinds.store(server.base / "input/sun.exr", light, 32, {}).name)
    }
    graph["other"] = node("ImageScaleBy", image=["file", 0], upscale_method="lanczos", scale_by=2)

    assert "probably clipped" in saved(server, graph, panorama=["other", 0], info=["file", 3])[1]


def test_a_batch_of_two_files_is_not_promised_their_tags(server, deep):
    graph = {"a": ours("Load", image=deep), "b": ours("Load", image=put(server, "b.png", PICTURE))}
    graph["batch"] = node("ImageBatch", image1=["a", 0], image2=["b", 0])
    graph["save"] = ours("Save", panorama=["batch", 0], info=["a", 3])

    assert (
        "all the pictures have those of deep" in server.wait(server.queue(graph))["save"]["note"][0]
    )


@pytest.mark.parametrize("kind", ["Reproject", "Level"])
def test_a_painted_mask_moves_along_and_changes_no_pixel(server, kind):
    name = put(server, "painted.png", torch.cat([PICTURE, ~cap(256, 0, 0, 20)], 1))
    graph = {"file": ours("Load", image=name, open_as="image, keeping what its alpha hides")}
    graph["camera"] = ours("Camera", pitch=25)
    inputs = {"image": ["file", 0], "pitch": -25}
    if kind == "Level":
        inputs = {"panorama": ["file", 0], "camera": ["camera", 0]}
    graph |= {"plain": ours(kind, **inputs), "masked": ours(kind, **inputs, mask=["file", 1])}

    plain, masked = (pixels(saved(server, graph, panorama=[n, 0])[0]) for n in ("plain", "masked"))
    mask = pixels(*server.run(graph | mask_saver("mask", ["masked", 1])))[:, :1] > 0.5

    assert torch.equal(plain, masked)
    assert min((mask ^ cap(256, 0, pitch, 20)).sum() for pitch in (25, -25)) < 0.1 * mask.sum()


@pytest.fixture(scope="module")
def tripod(server):
    """A red tripod under a tilted camera, and the mask that was painted on that file."""
    floor = 0.3 + 0.1 * waves(erp_rays(512))[:, :1].expand(1, 3, -1, -1)
    for folder in ("tilted", "tilted masks"):
        (server.base / "input" / folder).mkdir()
    name = put(server, "tilted/a.png", torch.where(cap(512, 0, -90, 12), RED, floor))
    tag(server.base / "input" / name, ProjectionType="equirectangular", PosePitchDegrees=10)
    put(server, "tilted masks/a.png", cap(512, 0, -90, 14).float())
    return name


def shows_tripod(path):
    red, green, _ = pixels(path)[0]
    return bool(((red > 0.8) & (green < 0.2)).any())


def test_heal_says_that_the_pose_was_lost_and_finds_the_tripod_with_that_wire(server, tripod):
    graph = {"file": ours("Load", image=tripod)}
    graph["other"] = node("ImageScaleBy", image=["file", 0], upscale_method="area", scale_by=0.5)
    graph["heal"] = ours("Heal", panorama=["other", 0])

    note = server.wait(server.queue(graph | {"save": ours("Save", panorama=["heal", 0])}))["heal"]

    assert "connect info from Load (#file) to Heal (#heal)" in note["note"][0]
    graph["heal"]["inputs"]["info"] = ["file", 3]
    assert not shows_tripod(saved(server, graph, panorama=["heal", 0])[0])


@pytest.mark.parametrize("loader", ["LoadImageMask", "Load", "LoadFolder"])
def test_a_mask_that_was_painted_on_the_file_follows_its_pose_tags(server, tripod, loader):
    graph = {
        "file": ours("Load", image=tripod),
        "mask": node("LoadImageMask", image="tilted masks/a.png", channel="red"),
    }
    if loader == "Load":
        graph["masks"] = ours(loader, image="tilted masks/a.png")
        graph["mask"] = node("ImageToMask", image=["masks", 0], channel="red")
    if loader == "LoadFolder":
        graph = {
            "masks": ours(loader, folder="tilted masks", skip_done=True, file=""),
            "file": ours(loader, folder="tilted", skip_done=True, file=""),
            "mask": node("ImageToMask", image=["masks", 0], channel="red"),
        }
    graph["heal"] = ours("Heal", panorama=["file", 0], mask=["mask", 0])

    assert not shows_tripod(saved(server, graph, panorama=["heal", 0])[0])


def test_a_mask_stays_where_it_is_on_a_picture_that_was_loaded_without_its_tags(server, tripod):
    graph = {
        "file": ours("Load", image=tripod, open_as="untagged image"),
        "mask": node("LoadImageMask", image="tilted masks/a.png", channel="red"),
        "heal": ours("Heal", panorama=["file", 0], mask=["mask", 0]),
    }

    assert not shows_tripod(saved(server, graph, panorama=["heal", 0])[0])


@pytest.mark.parametrize("name", ["depth", "labels"])
def test_an_edited_view_of_a_map_goes_back_with_no_mixed_value(server, name):
    kind = kinds.make_kinds()[name]
    (path,) = kind.write(server.base / "input" / f"edited {name}")
    graph = {
        "file": ours("Load", image=f"edited {name}/{path.name}"),
        "camera": ours("Camera", fov=100, width=96, height=96),
        "view": ours("ExtractView", panorama=["file", 0], camera=["camera", 0]),
        "edit": node("ImageFlip", image=["view", 0], flip_method="x-axis: vertically"),
        "back": ours("InsertView", view=["edit", 0], camera=["camera", 0], panorama=["file", 0]),
    }

    before, after = kinds.read(path), kinds.read(saved(server, graph, panorama=["back", 0])[0])

    kinds.assert_exact(kind.holds, after)
    changed = torch.from_numpy((after.colour != before.colour).any(0))
    assert changed.any() and not changed[~cap(kinds.WIDTH, 0, 0, 62)[0, 0]].any()


def test_the_viewer_s_mask_and_view_serve_a_pair(server, hotel):
    left = hotel[..., ::4, ::4]
    pair = torch.cat([left, left.roll(1, -1)], -2)
    graph = {"file": ours("Load", image=put(server, "two eyes.png", pair))}
    graph["spot"] = node(
        "LoadImageMask", image=put(server, "spot.png", cap(256, 0, -50, 8).float()), channel="red"
    )
    graph["heal"] = ours("Heal", panorama=["file", 0], mask=["spot", 0])
    graph["viewer"] = ours("Preview", panorama=["file", 0], width=32, height=32)

    changed = (pixels(saved(server, graph, panorama=["heal", 0])[0]) != pair).any(1)[0]
    view = pixels(saved(server, graph, panorama=["viewer", 1])[0])

    assert all(eye.any() and not eye[~cap(256, 0, -50, 9)[0, 0]].any() for eye in changed.chunk(2))
    assert view.shape[-2:] == (64, 32)


def test_a_colour_picture_made_from_depth_is_not_saved_as_depth(server):
    Image.fromarray(5 + PICTURE[0, 0].numpy()).save(server.base / "input" / "metres.tif")
    graph = {"file": ours("Load", image="metres.tif")}
    graph["paint"] = node("EmptyImage", width=256, height=128, batch_size=1, color=0x804020)

    path, _ = saved(server, graph, panorama=["paint", 0], info=["file", 3])

    assert "_metres_" in path.name and Image.open(path).getpixel((0, 0)) == (128, 64, 32)
    assert "Holds" not in exiftool(path)


def test_the_logo_covers_the_tripod_of_a_tilted_camera(server, tripod):
    logo = template("cover_the_tripod")
    logo["1"]["inputs"]["image"], logo["3"]["inputs"]["fov"] = tripod, 32

    assert not shows_tripod(*server.run(logo))


def test_the_tour_removes_the_tripod_of_a_tilted_camera(server):
    (server.base / "input" / "leaning").mkdir()
    name = put(server, "leaning/a.png", photograph(512)[0])
    tag(server.base / "input" / name, ProjectionType="equirectangular", PosePitchDegrees=25)
    tour = template("finish_a_tour")
    tour["1"]["inputs"]["folder"] = "leaning"

    assert pixels(*server.run(tour)).min() > 0.3  # The tripod is 0.12, and the floor 0.45 or more.


@pytest.mark.parametrize("kind", ["dual-fisheye", "equirect-180"])
def test_the_tour_refuses_two_circles_and_a_vr180_pair(server, hotel, kind):
    eye = reprojection(target=kind)(hotel[..., ::2, ::2])[0]
    (server.base / "input" / kind).mkdir()
    put(
        server,
        f"{kind}/a.png",
        eye if kind == "dual-fisheye" else torch.cat([eye, eye.roll(1, -1)], -1),
    )
    graph = template("finish_a_tour")
    graph["1"]["inputs"]["folder"] = kind

    with pytest.raises(PromptError, match=f"Read it as {kind}"):
        server.run(graph)


def test_an_edit_of_a_pair_s_view_goes_back_into_each_eye(server, hotel):
    left = hotel[..., ::2, ::2]
    pair = torch.cat([left, left.roll(2, -1)], -2)
    graph = {
        "file": ours("Load", image=put(server, "eyes.png", pair)),
        "camera": ours("Camera", fov=60, width=128, height=128),
        "view": ours("ExtractView", panorama=["file", 0], camera=["camera", 0]),
        "edit": node("ImageInvert", image=["view", 0]),
        "back": ours("InsertView", view=["edit", 0], camera=["camera", 0], panorama=["file", 0]),
    }

    path, _ = saved(server, graph, panorama=["back", 0])

    inside, near = (cap(512, 0, 0, radius)[0, 0].repeat(2, 1) for radius in (22, 42))
    assert (pixels(path) - (1 - pair))[..., inside].abs().mean() < 0.02
    assert torch.equal(pixels(path)[..., ~near], pair[..., ~near])
    assert exiftool(path)["StereoMode"] == "top-bottom"


def test_the_frames_of_an_hdr_clip_share_one_exposure(server):
    flash = [(PICTURE + 0.05 * k).masked_fill(cap(256, 0, 60, 9), 50) for k in range(2)]
    names = [
        kinds.store(server.base / "input" / f"flash{k}.exr", each, 32, {}).name
        for k, each in enumerate(flash)
    ]
    graph = {name: ours("Load", image=name) for name in names}
    graph["clip"] = node("ImageBatch", image1=[names[0], 0], image2=[names[1], 0])
    graph["map"] = ours("ToneMap", image=["clip", 0])

    outputs = server.wait(server.queue(graph | {"save": ours("Save", panorama=["map", 0])}))

    assert outputs["map"]["note"][0].count("exposure") == 1 and len(outputs["save"]["files"]) == 2
