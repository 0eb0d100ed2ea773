import random
from dataclasses import replace

import pytest
import torch

from omnipano.omni_core.any2omni.light import brightened, relight
from omnipano.omni_core.rooms.boxes.pairs import box_room_scene
from omnipano.omni_core.rooms.boxes.raycast import LABELS, render
from omnipano.omni_core.rooms.boxes.scene import EYE, random_room
from omnipano.sphere_core.datasets.manifest import TASKS
from support.sphere import cap, erp_rays

YAWS = {"front": 0, "right": 90, "back": 180, "left": -90}


@pytest.mark.parametrize("seed", range(3))
def test_every_ray_of_an_empty_room_ends_on_its_box(seed):
    room = replace(random_room(random.Random(seed)), pieces=())
    front, right, back, left = room.distances

    points = erp_rays(128) * render(room, 128).depth[..., None]

    low, high = torch.tensor([[-left, -EYE, -back], [right, room.ceiling_height - EYE, front]])
    assert torch.minimum(points - low, high - points).amin(-1).abs().max() < 1e-4


@pytest.mark.parametrize("seed", range(6))
def test_a_removal_changes_only_the_side_that_it_names(seed):
    scene = box_room_scene(f"test_{seed}", 128)
    removals = [record for record in scene.records if record.task == "remove"]

    assert removals
    for record in removals:
        side = record.instruction.rstrip(".").split()[-1]
        before, after = (scene.pictures[p] for p in (*record.input_images, record.output_image))
        changed = (before != after).any(0)
        assert changed.sum() > 20
        assert not changed[~cap(128, YAWS[side], -15, 60)[0, 0]].any()


def test_labels_mark_the_furniture_that_stands_there():
    room = random_room(random.Random(1))
    labels = render(room, 128).labels

    for piece in room.pieces:
        assert LABELS.index(piece.kind) in labels[cap(128, YAWS[piece.side], -20, 15)[0, 0]]


def test_a_room_gives_all_nine_tasks_with_exact_known_pixels():
    scene = box_room_scene("test", 128)

    assert {record.task for record in scene.records} == set(TASKS)
    for record in (r for r in scene.records if r.task in ("inpaint", "outpaint")):
        source, target = (scene.pictures[p] for p in (*record.input_images, record.output_image))
        known = source.any(0)
        assert 0 < known.float().mean() < 1
        torch.testing.assert_close(source[:, known], target[:, known])


def test_dim_light_scales_linear_values():
    # sRGB 0.5 is 0.2140 of full light, and 0.35 of that is sRGB 0.3033.
    assert relight(torch.full((3, 1, 1), 0.5), "dim")[0].item() == pytest.approx(0.3033, abs=1e-3)


def test_a_brightened_room_gains_most_in_its_shadows_and_clips_nothing():
    # sRGB 0.5 is 0.2140, which the shoulder takes to 2.1 * 0.2140 / 1.2354 = 0.3638: sRGB 0.6372.
    greys = brightened(torch.tensor([0.5, 0.95, 1.0]).expand(3, 1, 3))[0, 0]

    assert greys[0].item() == pytest.approx(0.6372, abs=1e-3) and 0.95 < greys[1] < greys[2]
