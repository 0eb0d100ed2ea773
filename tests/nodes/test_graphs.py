"""Tile Sphere, Merge Tiles and Find View, around ComfyUI's own flat nodes."""

import pytest
import torch

from harness.server import PromptError
from omnipano.sphere_core.metrics import pole_pinch, seam_ratio, ws_psnr
from support.graphs import mask_saver, node, ours, pixels, put, template
from support.sphere import blurred_on_the_sphere, cap, erp_rays, waves

HOTEL = ours("Load", image="example: hotel_room.jpg")
BLEND = {"blend_factor": 0.3, "blend_mode": "normal"}


def tiled(flat, load=HOTEL, size=128):
    return {
        "1": load,
        "2": ours("TileSphere", panorama=["1", 0], size=size),
        "3": flat,
        "4": ours("MergeTiles", layout=["2", 0], images=["3", 0]),
        "5": ours("Save", panorama=["4", 0]),
    }


def test_stock_blur_is_a_true_blur_on_the_sphere_as_a_batch_and_as_a_list(server, hotel):
    blurs = (node("ImageBlur", image=["2", slot], blur_radius=9, sigma=0.3) for slot in (1, 3))

    batch, listed = (pixels(*server.run(tiled(blur))) for blur in blurs)

    truth = blurred_on_the_sphere(hotel, 9 * 0.3)
    print(seam_ratio(batch), pole_pinch(batch), ws_psnr(batch, truth), ws_psnr(hotel, truth))
    assert max(seam_ratio(batch), *pole_pinch(batch)) <= 1.3 and ws_psnr(batch, truth) > 40
    assert (batch - listed).abs().max() <= 1 / 255


def test_each_panorama_of_a_batch_gets_its_own_tiles_back_at_their_scale(server):
    picture = waves(erp_rays(128))
    graph = tiled(
        node("ImageScaleBy", image=["2", 1], upscale_method="bicubic", scale_by=2), size=48
    )
    graph["a"] = ours("Load", image=put(server, "small.png", picture))
    graph["b"] = node("ImageInvert", image=["a", 0])
    graph["1"] = node("ImageBatch", image1=["a", 0], image2=["b", 0])

    first, second = map(pixels, server.run(graph))

    assert min(ws_psnr(first, waves(erp_rays(256))), ws_psnr(1 - second, first)) > 35


def test_one_tile_at_a_time_gives_what_a_list_does_and_its_nodes_leave_no_results(server):
    graph = tiled(node("ImageBlend", image1=["2", 3], image2=["a", 0], **BLEND), size=48)
    graph["1"] = ours("Load", image=put(server, "waves.png", waves(erp_rays(128))))
    graph["a"] = node("ImageInvert", image=["red", 0])
    graph["red"] = node("EmptyImage", width=8, height=8, batch_size=1, color=0xFF0000)
    merging = ours("MergeTiles", layout=["2", 0], each_tile=["each", 0])
    streamed = graph | {"each": ours("EachTile", images=["3", 0]), "4": merging}

    result = pixels(*server.run(streamed))

    prompt_id = server.queue(graph)
    (file,) = server.wait(prompt_id)["5"]["files"]
    events = dict(server.call(f"/history/{prompt_id}")[prompt_id]["status"]["messages"])
    assert {"2", "3", "a"} & {*events["execution_cached"]["nodes"]} == {"2", "a"}
    assert torch.equal(result, pixels(server.output / file["subfolder"] / file["filename"]))


def test_a_detector_s_masks_aim_a_camera_across_the_seam(server):
    spot = cap(256, 180, -20, 12)
    load = ours("Load", image=put(server, "spot.png", spot.float().expand(1, 3, -1, -1)))
    graph = tiled(node("ImageToMask", image=["2", 3], channel="red"), load, 64)
    graph["4"] = ours("MergeTiles", layout=["2", 0], masks=["3", 0])
    graph["find"] = ours(
        "FindView", instruction="Remove it.", size=64, fov=0, mask=["4", 1], direction="back"
    )
    graph["view"] = ours("ExtractView", panorama=["1", 0], camera=["find", 0])
    graph |= {"5": ours("Save", panorama=["view", 0]), **mask_saver("6", ["4", 1])}

    view, mask = map(pixels, server.run(graph))

    assert ((mask[:, :1] > 0.5) != spot).sum() < 0.1 * spot.sum()
    assert view[..., 24:40, 24:40].min() == 1 and view[..., :8, :].max() == 0


def test_the_views_of_several_places_all_go_into_one_panorama(server, hotel):
    words = "Add a box in front of me and on my front right."
    graph = {
        "1": HOTEL,
        "2": ours("FindView", instruction=words, size=256, fov=0),
        "3": ours("ExtractView", panorama=["1", 0], camera=["2", 0]),
        "box": node("EmptyImage", width=32, height=32, batch_size=1, color=0xFF00FF),
        "4": node(
            "ImageCompositeMasked",
            destination=["3", 0],
            source=["box", 0],
            x=112,
            y=112,
            resize_source=False,
        ),
        "5": ours("InsertView", view=["4", 0], camera=["2", 0], panorama=["1", 0]),
        "6": ours("Save", panorama=["5", 0]),
    }

    result = pixels(*server.run(graph))

    for yaw in (0, 45):
        assert result[0, 1][cap(1024, yaw, -10, 4)[0, 0]].max() == 0
    outside = ~(cap(1024, 0, -10, 16) | cap(1024, 45, -10, 16))
    assert torch.equal(result * outside, hotel * outside)


def test_stitch_views_takes_images_back_at_another_scale(server, hotel):
    graph = {
        "1": HOTEL,
        "2": ours("SplitViews", panorama=["1", 0], size=128, fov=110),
        "3": node("ImageInvert", image=["2", 1]),
        "4": node("ImageScaleBy", image=["3", 0], upscale_method="bicubic", scale_by=2),
        "5": ours("StitchViews", views=["2", 0], width=0, images=["4", 0]),
        "6": ours("Save", panorama=["5", 0]),
    }

    assert ws_psnr(pixels(*server.run(graph)), 1 - hotel) > 27

    graph["4"] = node("ImageFromBatch", image=["3", 0], batch_index=0, length=5)
    with pytest.raises(PromptError, match="Keep them all"):
        server.run(graph)


def test_the_template_sharpens(server, hotel):
    result = pixels(*server.run(template("any_nodes_on_the_sphere")))

    assert (
        result.diff().abs().mean() > 1.1 * hotel.diff().abs().mean() and ws_psnr(result, hotel) > 25
    )
