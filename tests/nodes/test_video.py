"""A VIDEO through the nodes, the viewer and ComfyUI's own video nodes."""

import io
import json

import pytest
import torch

from harness.server import PromptError
from support.canvas import export, load, run, settle, wait_for_pictures
from support.files import exiftool
from support.graphs import node, ours, pixels, put, template, value_at
from support.paths import WORKFLOWS
from support.sphere import camera_rays, cap, erp_rays, psnr, ray, turned, waves
from support.videos import (
    degrees_between,
    direction_of_sound,
    probe,
    read_sound,
    read_video,
    sphere_tags,
    tone_from,
    write_video,
)

RAYS, FADE = erp_rays(256), torch.linspace(1, 0.4, 10)[:, None, None, None]
CLIP = ["clip", 0]
LOAD = {"clip": node("LoadVideo", file="fading.mp4")}
STEADY = {"mode": "lock", "seconds": 1, "level": False}


@pytest.fixture(scope="module", autouse=True)
def _clips(server, hotel):
    """One second of a fading sphere with a tone from the left, and of a room that is shaken."""
    folder = server.base / "input"
    write_video(folder / "fading.mp4", waves(RAYS, 3) * FADE, sound=tone_from(-90, 0, 1))
    room = torch.nn.functional.avg_pool2d(hotel, 2)
    frames = torch.cat([room.roll(4 * k, -1) for k in range(6)])
    write_video(folder / "panning.mp4", frames.masked_fill(cap(512, 0, -90, 8), 0))


def test_a_chain_keeps_its_tags_and_turns_its_sound_through_comfyui_s_own_save(server):
    graph = LOAD | {
        "trim": node("Video Slice", video=CLIP, start_time=0.1, duration=0, strict_duration=False),
        "1": ours("Reproject", image=["trim", 0], yaw=30),
        "aim": ours("Camera", pitch=20),
        "2": ours("Level", panorama=["1", 0], camera=["aim", 0]),
        "3": node(
            "Video Slice", video=["2", 0], start_time=0.2, duration=0.5, strict_duration=True
        ),
        "4": node("SaveVideo", video=["3", 0], filename_prefix="v", format="auto", codec="auto"),
        "5": ours("Save", panorama=["3", 0], keep_workflow=False),
    }

    stock, own = server.run(graph)

    rays = turned(turned(RAYS, pitch=20), 30)
    heard = turned(turned(ray(-90, 0), -30), pitch=-20)
    for path in (stock, own):
        assert sphere_tags(path)["projection"] == "equirectangular"
        assert psnr(read_video(path), waves(rays, 3) * FADE[3:8]) > 34
        assert degrees_between(direction_of_sound(read_sound(path)), heard) < 1
    assert (
        json.loads(probe(stock, "-show_format")["format"]["tags"]["prompt"]).keys() == graph.keys()
    )
    assert "prompt" not in probe(own, "-show_format")["format"]["tags"]


def test_pictures_become_a_tagged_video_with_four_channels_and_come_back(server):
    parts = {"parts": node("GetVideoComponents", video=["turn", 0])}
    graph = LOAD | parts | {"turn": ours("Reproject", image=CLIP, yaw=90)}
    graph["new"] = node("CreateVideo", images=["parts", 0], fps=["parts", 2], audio=["parts", 1])
    graph["aim"] = ours("Camera", yaw=40)
    graph["save"] = ours("Save", panorama=["new", 0], camera=["aim", 0], filename_prefix="%name%_b")

    (path,) = server.run(graph)

    assert path.name == "fading_b_00001_.mp4" and exiftool(path)["InitialViewHeadingDegrees"] == 40
    assert psnr(read_video(path), waves(turned(RAYS, 90), 3) * FADE) > 34
    assert degrees_between(direction_of_sound(read_sound(path)), ray(180, 0)) < 1


def test_a_fill_and_a_logo_stay_on_the_camera_s_nadir_under_turns_and_stabilising(server):
    logo = torch.tensor([0.0, 1, 0])[None, :, None, None].repeat(1, 1, 16, 16)
    logo[..., :8, :] = torch.tensor([1.0, 0, 1])[:, None, None]
    graph = {
        "clip": node("LoadVideo", file="panning.mp4"),
        "steady": ours("Stabilise", video=CLIP, **STEADY),
        "tilt": ours("Reproject", image=["steady", 0], pitch=-90),  # The nadir is now ahead.
        "heal": ours("Heal", panorama=["tilt", 0], nadir=11),
        "logo": ours("Load", image=put(server, "halves.png", logo)),
        "down": ours("Camera", pitch=-90, fov=30),
        "cover": ours("InsertView", view=["logo", 0], camera=["down", 0], panorama=["tilt", 0]),
        "1": ours("Save", panorama=["heal", 0], crf=8),
        "2": ours("Save", panorama=["cover", 0], crf=8),
    }

    healed, covered = map(read_video, server.run(graph))

    assert healed[..., cap(512, 0, 0, 7)[0, 0]].mean(1).min() > 0.05  # The hole was black.
    is_magenta = (covered[:, 0] - covered[:, 1] > 0.7) & cap(512, 0, 0, 12)[0, 0]
    x, y, _ = torch.stack([erp_rays(512)[each].mean(0) for each in is_magenta]).T
    turns = torch.atan2(x, y).rad2deg().diff()  # The camera pans by 4 of 512 columns a frame.
    assert is_magenta.sum((1, 2)).min() > 300 and turns.mean() == pytest.approx(-2.8, abs=0.3)


def test_a_mask_is_that_of_the_frame_on_which_it_was_painted(server):
    stroke = {"colour": "red", "radius": 6, "points": [[20, 0]], "time": 0.5}
    strokes = json.dumps({"version": 1, "strokes": [stroke]})
    graph = {
        "clip": node("LoadVideo", file="panning.mp4"),
        "steady": ours("Stabilise", video=CLIP, **STEADY),
        "paint": ours("Preview", panorama=["steady", 0], strokes=strokes, time=0.1),
        "heal": ours("Heal", panorama=["steady", 0], mask=["paint", 2]),
    }

    on_first_frame = value_at(server, graph, ["heal", 1])[0]

    centre = erp_rays(512)[on_first_frame > 0.5].mean(0)
    assert degrees_between(centre, ray(20 + 5 * 4 * 360 / 512, 0)) < 0.5


def test_balance_gives_all_frames_one_gain(server):
    balance = ours("Balance", panorama=CLIP, adjust="exposure", exposure=-1)
    graph = LOAD | {"it": balance, "parts": node("GetVideoComponents", video=["it", 0])}

    means = value_at(server, graph, ["parts", 0]).mean((1, 2, 3))

    assert (means / means[0]).tolist() == pytest.approx(FADE.flatten().tolist(), abs=0.07)


@pytest.mark.parametrize("times", ["", "0:00.8; .2s"])
def test_a_path_takes_its_keys_at_the_viewers_times_or_at_written_ones(server, times):
    at = (0, 0) if times else (0.8, 0.2)
    size = {"panorama": CLIP, "width": 64, "height": 36}
    graph = LOAD | {
        "1": ours("Preview", **size, yaw=100, time=at[0]),
        "2": ours("Preview", **size, yaw=-20, time=at[1]),
        "3": ours("CameraPath", camera_1=["1", 0], camera_2=["2", 0], frames=2, loop=False),
        "4": ours("ExtractView", panorama=CLIP, camera=["3", 0]),
        "5": ours("Save", panorama=["4", 0], crf=8),
    }
    graph["3"]["inputs"]["times"] = times

    film = read_video(*server.run(graph))

    for index, yaw in ((0, -20), (2, -20), (5, 40), (8, 100), (9, 100)):
        assert psnr(film[index], waves(camera_rays(64, 36, 90, yaw, 0), 3) * FADE[index]) > 35


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"times": "1, 1"}, "needs a time of its own"),
        ({"times": "soon"}, "can't be read"),
        ({"times": "1 2", "loop": True}, "doesn't loop"),
    ],
)
def test_a_path_refuses_times_that_it_can_t_keep(server, changes, message):
    inputs = {"camera_1": ["1", 0], "camera_2": ["1", 0], "frames": 2, "loop": False} | changes
    graph = {"1": ours("Camera"), "2": ours("CameraPath", **inputs)}

    with pytest.raises(PromptError, match=message):
        server.run(graph | {"3": node("PreviewAny", source=["2", 0])})


@pytest.mark.parametrize("name", ["stabilise_a_clip", "reframe_a_clip"])
def test_a_clip_s_template_runs(server, name):
    graph = template(name)
    graph["1"]["inputs"]["file"] = "panning.mp4"

    (path,) = server.run(graph)

    assert path.name.startswith("panning_") and probe(path)["streams"][0]["nb_frames"] == "6"
    assert bool(sphere_tags(path)) == (name == "stabilise_a_clip")


def test_the_viewer_plays_a_video_and_its_slider_sets_the_node_s_time(canvas):
    load(canvas, {"1": LOAD["clip"], "2": ours("Preview", panorama=["1", 0], yaw=60, time=0)})
    run(canvas)
    wait_for_pictures(canvas)
    viewer = canvas.locator(".omnipano-viewer")

    def shows(index):
        settle(canvas)
        shot = canvas.screenshot(clip=viewer.locator("canvas").bounding_box())
        seen = pixels(io.BytesIO(shot))[:, :3]
        expected = waves(camera_rays(seen.shape[-1], seen.shape[-2], 90, 60, 0), 3) * FADE[index]
        return psnr(seen[..., 2:-24, 2:-2], expected[..., 2:-24, 2:-2]) > 33

    assert shows(0) and not shows(2)
    viewer.locator("[name=time]").fill("0.7")
    assert any(shows(7) for _ in range(20))
    assert export(canvas)["2"]["inputs"]["time"] == 0.7
    viewer.locator("[name=play]").click()
    canvas.wait_for_function("document.querySelector('[name=time]').value < 0.5")
    assert export(canvas)["2"]["inputs"]["time"] == 0.7
    viewer.locator("[name=play]").click()
    assert export(canvas)["2"]["inputs"]["time"] != 0.7


def test_an_output_takes_the_type_of_its_input_in_the_canvas(canvas):
    for pattern, kind, wanted in (("*Reframe*", "ExtractView", "VIDEO"), ("18 *", "Heal", "IMAGE")):
        export(canvas, json.loads(next(WORKFLOWS.glob(f"{pattern}.json")).read_bytes()))
        find = f"app.graph.nodes.find((it) => it.type === 'OmniPano{kind}')"

        assert canvas.evaluate(f"{find}.outputs[0].type") == wanted
