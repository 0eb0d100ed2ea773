"""Level, Heal, HDR and camera paths, through /prompt."""

import numpy as np
import pytest
import torch

from harness.server import PromptError
from omnipano.sphere_core.metrics import ws_psnr
from support.files import exiftool, ffmpeg_floats
from support.graphs import node, ours, pixels, put, template
from support.sphere import camera_rays, cap, erp_rays, psnr, turned, waves
from support.tripods import photograph


def test_level_by_eye_undoes_the_viewer_s_tilt_and_waves_are_left_alone(server):
    tilted = waves(turned(erp_rays(512), pitch=8))
    graph = {"1": ours("Load", image=put(server, "tilted.png", tilted))}
    graph |= {"2": ours("Level", panorama=["1", 0]), "3": ours("Save", panorama=["2", 0])}

    assert torch.equal(pixels(*server.run(graph)), (tilted * 255).round() / 255)
    graph["eye"], graph["2"]["inputs"]["camera"] = ours("Camera", pitch=-8), ["eye", 0]
    assert ws_psnr(pixels(*server.run(graph)), waves(erp_rays(512))) > 45


def test_the_hdri_template_adds_light_only_where_it_was_clipped(server, hotel):
    light = torch.from_numpy(ffmpeg_floats(*server.run(template("make_an_hdri"))))

    unclipped = hotel[0].amax(0) < 0.95
    assert light.max() > 2 and (light - hotel[0] ** 2.2)[:, unclipped].abs().max() < 0.012


def test_the_hdri_template_s_first_viewer_places_the_sun(server):
    graph = template("make_an_hdri")
    graph["1"]["inputs"]["image"] = put(server, "overcast.png", waves(erp_rays(256)))
    graph["6"]["inputs"] |= {"yaw": 60, "pitch": 30}
    graph["2"]["inputs"]["sun"] = ["6", 0]

    light = torch.from_numpy(ffmpeg_floats(*server.run(graph))).mean(0)

    assert light[cap(256, 60, 30, 2)[0, 0]].max() == light.max() > 10


def test_an_hdr_file_is_tone_mapped_on_its_way_to_8_bits_and_an_overshoot_is_not(server):
    def saved(source, **inputs):
        graph = {"1": source, "2": ours("Save", panorama=["1", 0], format="png", **inputs)}
        output = server.wait(server.queue(graph))["2"]
        return pixels(server.output / "tests" / output["files"][0]["filename"]), output["note"][0]

    sunset = ours("Load", image="example: sunset.exr")
    (mapped, note), (clipped, _) = saved(sunset), saved(sunset, tone_map=False)

    assert (
        "tone-mapped" in note
        and (mapped == 1).float().mean() < 0.01 < 0.1 < (clipped == 1).float().mean()
    )
    assert "tone-mapped" not in saved(node("Odd", kind="hdr"))[1]


def test_a_half_float_exr_says_what_it_is(server):
    import OpenEXR

    graph = {"1": ours("Load", image="example: sunset.exr")}
    (file,) = server.run(graph | {"2": ours("Save", panorama=["1", 0], format="exr half float")})

    exr = OpenEXR.File(str(file))
    assert exr.channels()["RGB"].pixels.dtype == np.float16
    assert exr.header()["colorInteropID"] == "lin_rec709_scene"


def test_a_path_films_its_keys_and_what_lies_between(server):
    graph = {"1": ours("Load", image=put(server, "waves.png", waves(erp_rays(512))))}
    graph |= {
        k: ours("Camera", yaw=yaw, width=48, height=32) for k, yaw in (("a", 160), ("b", -160))
    }
    graph["path"] = ours("CameraPath", camera_1=["a", 0], camera_2=["b", 0], frames=3, loop=False)
    graph["film"] = ours("ExtractView", panorama=["1", 0], camera=["path", 0])
    prefix = "tests/film_%date:yyyy%/%batch_num%"

    files = server.run(graph | {"2": ours("Save", panorama=["film", 0], filename_prefix=prefix)})

    assert [file.name[0] for file in files] == [*"012"] and files[0].parent.name[:7] == "film_20"
    for file, yaw in zip(files, (160, 180, 200), strict=True):
        assert psnr(pixels(file), waves(camera_rays(48, 32, 90, yaw, 0))) > 40


@pytest.mark.parametrize("frames", [3, 90])
def test_a_clip_keeps_its_length_under_a_path_of_another(server, frames):
    graph = {"1": ours("Load", image=put(server, "waves.png", waves(erp_rays(512))))}
    graph["clip"] = node("RepeatImageBatch", image=["1", 0], amount=frames)
    graph |= {k: ours("Camera", yaw=yaw, width=24, height=16) for k, yaw in (("a", 0), ("b", 70))}
    graph["path"] = ours("CameraPath", camera_1=["a", 0], camera_2=["b", 0], frames=96, loop=False)
    graph["film"] = ours("ExtractView", panorama=["clip", 0], camera=["path", 0])

    files = server.run(graph | {"2": ours("Save", panorama=["film", 0])})

    assert len(files) == frames
    assert psnr(pixels(files[-1]), waves(camera_rays(24, 16, 90, 70, 0))) > 35


def test_a_film_that_memory_can_t_hold_is_refused_at_once(server):
    graph = template("fly_through")
    graph["2"]["inputs"] |= {"width": 8192, "height": 8192}
    graph["4"]["inputs"]["frames"] = 4096

    with pytest.raises(PromptError, match="Ask for fewer frames"):
        server.run(graph)


def test_a_stereo_pair_is_viewed_turned_and_saved_as_one(server, hotel):
    pair = torch.cat([hotel, hotel.roll(2, -1)], 2)
    graph = {"1": ours("Load", image=put(server, "pair.png", pair))}
    graph |= {"2": ours("Reproject", image=["1", 0], yaw=90), "3": ours("Save", panorama=["2", 0])}

    outputs = server.wait(server.queue(graph | {"4": ours("Preview", panorama=["2", 0])}))

    file = server.output / "tests" / outputs["3"]["files"][0]["filename"]
    assert len(outputs["4"]["panoramas"]) == 2 and exiftool(file)["StereoMode"] == "top-bottom"
    assert (pixels(file) - pair.roll(-256, -1)).abs().max() < 0.005


def test_the_view_is_drawn_only_once_it_is_connected_though_the_viewer_was_cached(server):
    graph = {"1": ours("Load", image=put(server, "waves.png", waves(erp_rays(512))))}
    graph["2"] = ours("Preview", panorama=["1", 0], yaw=33, width=48, height=32)
    server.run(graph)

    view = pixels(*server.run(graph | {"3": ours("Save", panorama=["2", 1])}))

    assert psnr(view, waves(camera_rays(48, 32, 90, 33, 0))) > 40


def test_heal_fills_only_its_mask(server, hotel):
    graph = {"1": ours("Load", image="example: hotel_room.jpg")}
    graph |= {"2": ours("Heal", panorama=["1", 0], nadir=10), "3": ours("Save", panorama=["2", 0])}

    changed = (pixels(*server.run(graph)) != hotel).any(1, keepdim=True)

    assert changed[cap(1024, 0, -90, 9)].float().mean() > 0.9
    assert not changed[~cap(1024, 0, -90, 10.2)].any()


def test_heal_finds_the_tripod_and_gives_the_mask_that_it_filled(server):
    photo, support, _ = photograph(512)
    graph = {"1": ours("Load", image=put(server, "tripod.png", photo))}
    graph["2"] = ours("Heal", panorama=["1", 0], find_support=True, avoid=["1", 1])
    graph["mask"] = node("MaskToImage", mask=["2", 1])

    healed, filled = (
        pixels(*server.run(graph | {"3": ours("Save", panorama=[source, 0], format="png")}))
        for source in ("2", "mask")
    )

    assert filled[..., support[0, 0]].mean() > 0.99 and healed.min() > 0.35
    assert ((healed - photo) * (1 - filled)).abs().max() < 0.003
