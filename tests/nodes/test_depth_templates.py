"""The templates that take depth. No tiny MoGe is built, so true depth stands in for its result."""

import gzip
import struct

import pytest
import torch
from torch.nn import functional as F

from harness.server import PromptError
from omnipano.sphere_core.geometry import Equirect, Perspective
from support.graphs import node, ours, pixels, put, template
from support.scenes import ROOM, as_disparity, room, seen


def on_the_room(server, name, user):
    """A template whose node `user` gets the room, with its depth as MoGe's geometry."""
    picture, distances = room()
    graph = template(name)
    graph["1"]["inputs"]["image"] = put(server, "lounge.png", picture)
    grey = (distances / 10).masked_fill(distances > 10, 0).expand(1, 3, -1, -1)
    graph["2"] = ours("Load", image=put(server, "lounge_distances.png", grey))
    graph["3"] = node("AsGeometry", distances=["2", 0])
    graph[user]["inputs"]["camera_height"] = ROOM.eye_height
    return graph


def test_the_stereo_template_saves_the_renderer_s_eyes_left_on_top(server):
    graph = on_the_room(server, "panorama_to_stereo", "4")
    graph["4"]["inputs"]["ipd"] = 200
    graph["5"]["inputs"]["format"] = "png"
    truth = [seen(Equirect(512, 256), eye=eye)[0] for eye in (-0.1, 0.1)]

    pair = pixels(next(path for path in server.run(graph) if path.suffix == ".png"))

    assert F.mse_loss(pair, torch.cat(truth, 2)) < 0.1 * F.mse_loss(*truth)


def test_the_parallax_template_films_from_the_cameras_positions(server):
    graph = on_the_room(server, "parallax_move", "8")
    graph["4"]["inputs"] |= {"yaw": -90, "pitch": -20, "fov": 70, "width": 128, "height": 96}
    graph["7"]["inputs"]["frames"] = 2
    graph["9"] = node("SaveImage", images=["8", 0], filename_prefix="tests/parallax")
    lens = Perspective(128, 96, 70, yaw=-90, pitch=-20)
    truth = torch.cat([seen(lens, place)[0] for place in ((0, 0, -0.2), (-0.1, 0, 0.2))])

    film = torch.cat([pixels(path) for path in server.run(graph)])

    assert F.mse_loss(film, truth) < 0.2 * F.mse_loss(*truth)


def test_the_splat_template_saves_a_file_and_comfyui_renders_the_room_from_it(server):
    graph = on_the_room(server, "panorama_to_splat", "4")
    grey = as_disparity(room()[1]).expand(1, 3, -1, -1)
    graph["3"] = ours("Load", image=put(server, "lounge_disparity.png", grey))
    graph["aim"] = ours("Camera", yaw=-90, pitch=-15, roll=10, width=96, height=64, right=0.2)
    graph["4"]["inputs"]["camera"] = ["aim", 0]
    graph["7"]["inputs"] |= {"width": 96, "height": 64}
    graph["save"] = node("SaveImage", images=["7", 0], filename_prefix="tests/splat")
    lens = Perspective(96, 64, 90, yaw=-90, pitch=-15, roll=10)
    truth, unmoved = seen(lens, (0, 0, 0.2))[0], seen(lens)[0]

    picture = pixels(*server.run(graph))

    assert F.mse_loss(picture, truth) < 0.3 * F.mse_loss(unmoved, truth)
    spz = gzip.decompress(max((server.output / "omnipano").glob("splat*.spz")).read_bytes())
    assert 0.45 < struct.unpack_from("<I", spz, 8)[0] / (512 * 256) <= 0.5


@pytest.mark.parametrize("user", ["ExtractView", "InsertView"])
def test_a_moved_camera_is_refused_where_there_is_no_depth(server, user):
    view = {"view": ["plain", 0]} if user == "InsertView" else {}
    graph = {
        "plain": node("Odd", kind="plain"),
        "camera": ours("Camera", width=64, height=32, forward=0.1),
        "user": ours(user, panorama=["plain", 0], camera=["camera", 0], **view),
        "probe": node("Probe", value=["user", 0]),
    }

    with pytest.raises(PromptError, match="The camera has moved"):
        server.run(graph)
