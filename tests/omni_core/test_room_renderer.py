"""The renderer of rooms, on a plain room whose light and depth have closed forms."""

import math
from dataclasses import replace

import pytest
import torch

from omnipano.omni_core.rooms import culling, rendering, shell
from omnipano.omni_core.rooms.drawing import draw_room
from omnipano.omni_core.rooms.lighting import Receivers, direct_light
from omnipano.omni_core.rooms.materials import paint
from omnipano.omni_core.rooms.plans import walls_of
from omnipano.omni_core.rooms.rendering import Viewpoint, render, render_geometry
from omnipano.omni_core.rooms.scene import (
    LABELS,
    Block,
    Light,
    Piece,
    Pose,
    Room,
    box,
    cylinder,
    ellipsoid,
)
from omnipano.omni_core.rooms.stage import stage_rooms
from omnipano.sphere_core.frames.frame import SKY
from omnipano.sphere_core.geometry import CubeCross, Equirect, Perspective, resample
from support.sphere import camera_rays, erp_rays, psnr

GREY, RED = paint((0.7, 0.7, 0.7), gloss=0), paint((0.9, 0.05, 0.05), gloss=0)
EYE, HEIGHT = 1.5, 3.0
LOW, HIGH = torch.tensor([[-3, 0, -2], [2, HEIGHT, 4]]).double()
BULB = Light((0, 2.5, 0), 0.2, (1, 1, 1))
ELL = ((-3, -2), (2, -2), (2, 1), (0.5, 1), (0.5, 4), (-3, 4))


def plain_room(*parts, outline=((-3, -2), (2, -2), (2, 4), (-3, 4)), finish=GREY, light=BULB):
    """Grey all over, with no window, and with those parts as one piece."""
    walls = [shell.wall_parts(wall, HEIGHT, finish, [])[0] for wall in walls_of(outline)]
    fixed = (*shell.slabs(outline, HEIGHT, GREY, 0), *walls)
    labelled = tuple(part._replace(label="table") for part in parts)
    piece = Piece("table", "table", "", Block(Pose(0, 0, 0), 0, 0, (0, 0)), labelled)
    no_sun = Light((0, 100, 0), 1, (0, 0, 0))
    return Room("", "", "", outline, HEIGHT, EYE, fixed, (), (light,), no_sun, "sea", (piece,))


def distance_to_the_shell(origins, rays):
    return ((torch.where(rays > 0, HIGH, LOW) - origins) / rays).abs().amin(-1)


def light_on_the_floor(room, x, z):
    """The direct light at points (N,) of the floor."""
    points = torch.stack([x, torch.full_like(x, 1e-3), z])[:, None, None]
    up = torch.tensor([0.0, 1, 0])[:, None, None, None].expand_as(points)
    no_part, footprint = torch.full_like(x, -1).long(), torch.full_like(x, 1e-3)
    receivers = Receivers(points, up, up, no_part[None, None], footprint[None, None])
    return direct_light(stage_rooms([room], torch.device("cpu")), receivers)[0][1].flatten()


def test_depth_from_a_moved_position_is_the_distance_to_the_shell():
    position = (0.7, -0.4, 1.1)

    depth = render_geometry([plain_room()], Equirect(100, 50), viewpoint=Viewpoint(position)).depth

    origin = torch.tensor(position) + torch.tensor([0, EYE, 0])
    assert (depth[0, 0] - distance_to_the_shell(origin, erp_rays(100))).abs().max() < 1e-4


def test_depth_in_an_aimed_view_is_the_distance_to_the_shell():
    depth = render_geometry([plain_room()], Perspective(30, 20, 80, yaw=50, pitch=-20)).depth

    truth = distance_to_the_shell(torch.tensor([0, EYE, 0]), camera_rays(30, 20, 80, 50, -20))
    assert (depth[0, 0] - truth).abs().max() < 1e-4


def test_a_ball_has_the_depth_and_the_outline_of_a_sphere():
    room = plain_room(ellipsoid((0.5, EYE, 1.5), (0.6, 0.6, 0.6), GREY))

    depth, labels = (each[0, 0] for each in render_geometry([room], Equirect(256, 128)))

    centre = torch.tensor([0.5, 0, 1.5]).double()
    along = erp_rays(256) @ centre
    miss = (centre.square().sum() - along.square()).sqrt()
    inside, outside = (along > 0) & (miss < 0.57), (along < 0) | (miss > 0.61)
    assert (depth - (along - (0.36 - miss.square()).sqrt()))[inside].abs().max() < 1e-3
    assert (labels[outside] != LABELS.index("table")).all()


@pytest.mark.parametrize("eye", [-0.0325, 0.0325])
@pytest.mark.parametrize("yaw", [0, 130])
def test_an_eye_sees_a_pole_shifted_by_the_arcsine_of_its_offset(eye, yaw):
    distance, width, fov = 0.8, 400, 12
    at = distance * math.sin(math.radians(yaw)), distance * math.cos(math.radians(yaw))
    room, view = plain_room(cylinder(at, (0, 2), 0.01, GREY)), Perspective(width, 1, fov, yaw=yaw)

    labels = render_geometry([room], view, viewpoint=Viewpoint(eye=eye)).labels.flatten()

    column = (labels == LABELS.index("table")).nonzero().float().mean() + 0.5
    seen = math.atan((2 * column / width - 1) * math.tan(math.radians(fov / 2)))
    assert seen == pytest.approx(-math.asin(eye / distance), abs=math.radians(fov / width))


def test_the_two_eyes_are_one_near_the_poles():
    left, right = (
        render_geometry([plain_room()], Equirect(48, 24), viewpoint=Viewpoint(eye=eye)).depth[0, 0]
        for eye in (-0.03, 0.03)
    )

    assert torch.equal(left[:2], right[:2])
    assert not torch.equal(left[12], right[12])


def test_light_on_an_open_floor_is_lamberts_from_a_disc():
    x = torch.linspace(-2, 1.5, 20)
    disc = BULB._replace(axis=(0, -1, 0))

    light = light_on_the_floor(plain_room(light=disc), x, torch.zeros(20))

    squared, area = x.square() + 2.5**2, 0.2**2
    root = ((squared + area).square() - 4 * area * x.square()).sqrt()
    exact = (1 - (squared - area) / root) / (2 * area)
    torch.testing.assert_close(light, exact, rtol=0.01, atol=0)


@pytest.mark.parametrize("height", [0.4, 1.25])
def test_a_penumbra_is_the_share_of_the_disc_past_an_edge(height):
    board = box((-2, 0), (height - 0.005, height), (-1.5, 1.5), GREY)
    spread = 0.2 * height / (2.5 - height)
    x, z = torch.linspace(-2, 2, 41) * spread, torch.zeros(41)

    seen = light_on_the_floor(plain_room(board), x, z) / light_on_the_floor(plain_room(), x, z)

    edge = (x / spread).clamp(-1, 1)
    segment = 0.5 + (edge * (1 - edge.square()).sqrt() + edge.asin()) / math.pi
    assert (
        seen - segment
    ).abs().max() < 0.07  # a cosine's half period differs from a disc by 0.055
    assert seen[0] == 0
    assert seen[-1] == 1


def test_no_light_passes_the_inner_corner_of_an_l_shaped_room():
    room = plain_room(outline=ELL, light=BULB._replace(position=(1.6, 2.0, 0.2)))
    z = torch.linspace(2.2, 3.9, 30)

    assert (light_on_the_floor(room, torch.full_like(z, 0.3), z) == 0).all()
    assert (light_on_the_floor(room, torch.full_like(z, 0.3), z - 3.5) > 0).all()


def test_the_sun_lights_the_floor_only_where_a_window_projects():
    room = next(room for room in map(draw_room, "abcdefgh") if room.sun.intensity[0]).emptied()
    room, window = replace(room, lights=(), windows=room.windows[:1]), room.windows[0]
    sun, middle = torch.tensor(room.sun.position), (window.sill + window.head) / 2
    pane = (0.5 - window.panes % 2 / 2) * window.width / window.panes
    places = [(pane, middle), (window.width, middle), (pane, window.head + 0.2)]
    through = torch.tensor([window.pose.point((x, y, -shell.GLAZING)) for x, y in places])
    x, _, z = (through - through[:, 1:2] / sun[1] * sun).T

    light = light_on_the_floor(room, x, z)

    in_the_open = float(room.sun.intensity[1] * sun[1] / sun.norm() ** 3)
    assert light.tolist() == pytest.approx([in_the_open, 0, 0], rel=0.06)


@pytest.mark.parametrize("red", ["walls", "piece"])
def test_a_red_thing_tints_the_grey_floor_near_it_most(red):
    block = box((1.2, 2), (0, 1), (-2, 4), RED)
    room, x = (plain_room(finish=RED), 1.85) if red == "walls" else (plain_room(block), 1.05)
    down = Perspective(2, 2, 2, pitch=-90)

    near, far = (render([room], down, viewpoint=Viewpoint((at, 0, 0)))[0] for at in (x, -0.5))

    assert (near[0] / near[1]).mean() > 1.02 * (far[0] / far[1]).mean()
    assert (far[0] >= far[1]).all()


def test_an_edge_is_antialiased_in_quarters():
    black = GREY._replace(colour=(0, 0, 0), second=(0, 0, 0))
    room = plain_room(box((-1, 1), (0, EYE), (1, 1.01), black))

    picture = render([room], Perspective(64, 8, 20, roll=3))[0, 1]

    dark_share = 1 - picture / picture.amax(0).clamp(min=picture[0].median())
    assert {*(4 * dark_share).round().flatten().tolist()} == {0, 1, 2, 3, 4}


def test_the_view_through_a_window_is_at_the_sky():
    depth, labels = render_geometry([draw_room("a")], Equirect(128, 64))

    assert torch.equal(depth == SKY, labels == LABELS.index("glass"))
    assert 0 < (depth == SKY).float().mean() < 0.2


def test_a_cube_shows_what_the_panorama_does_and_is_black_between_its_faces():
    room, cube, panorama = draw_room("b"), CubeCross(24), Equirect(192, 96)

    direct, resampled = render([room], cube), resample(render([room], panorama), panorama, cube)

    assert psnr(direct, resampled) > 32
    assert not direct[..., :24, :24].any()


def test_a_batch_in_one_pass_equals_single_rooms_in_several(monkeypatch):
    rooms, panorama = [draw_room(seed) for seed in "ae"], Equirect(72, 36)
    together = render(rooms, panorama)

    monkeypatch.setattr(rendering, "CPU_PASS", 2**11)
    alone = torch.cat([render([room], panorama) for room in rooms])

    assert (together - alone).abs().max() < 0.25 / 255


def test_culling_changes_no_pixel(monkeypatch):
    room, view = draw_room("a"), Perspective(32, 16, 40, yaw=100, pitch=-25)
    culled = render([room], view)

    def unbounded(points, bounding_spheres=culling.bounding_spheres):
        centres, radii = bounding_spheres(points)
        return centres, radii + 50

    for module in ("casting", "occlusion"):
        monkeypatch.setattr(f"omnipano.omni_core.rooms.{module}.bounding_spheres", unbounded)

    assert (render([room], view) - culled).abs().max() < 0.25 / 255
