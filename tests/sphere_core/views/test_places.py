import random
from dataclasses import replace

import pytest
import torch

from omnipano.omni_core.rooms.boxes.raycast import render
from omnipano.omni_core.rooms.boxes.scene import random_room
from omnipano.sphere_core.geometry import Equirect, resample_masked
from omnipano.sphere_core.metrics import ws_psnr
from omnipano.sphere_core.views.edits.compositing import Kind
from omnipano.sphere_core.views.edits.insertion import Insertion
from omnipano.sphere_core.views.places import places_in, places_of
from support.gaussian import normalised_radius
from support.sphere import cap, erp_rays


@pytest.mark.parametrize(
    ("instruction", "expected"),
    [
        ("Remove the sofa on my left.", [(-90, -10, "Remove the sofa.")]),
        (
            "remove the lamp to the left of the bed behind me",
            [(180, -10, "Remove the lamp to the left of the bed.")],
        ),
        ("On my right, add a red and white vase", [(90, -10, "Add a red and white vase.")]),
        ("Add a chandelier above.", [(0, 90, "Add a chandelier.")]),
        ("Remove the rug on the floor", [(0, -90, "Remove the rug on the floor.")]),
        ("Put a ball on the floor in front of me.", [(0, -35, "Put a ball on the floor.")]),
        ("Paint the door at my back left blue", [(-135, -10, "Paint the door blue.")]),
        (
            "Remove the tv on my left and the bed on my right.",
            [(-90, -10, "Remove the tv."), (90, -10, "Remove the bed.")],
        ),
        (
            "Add a lamp on the left and behind me",
            [(-90, -10, "Add a lamp."), (180, -10, "Add a lamp.")],
        ),
        (
            "Remove the cup on my left, then add a cat on my left",
            [(-90, -10, "Remove the cup. Add a cat.")],
        ),
    ],
)
def test_words_give_a_camera_and_a_flat_instruction_for_each_place(instruction, expected):
    assert [(c.yaw, c.pitch, words) for c, words in places_in(instruction, 64)] == expected


@pytest.mark.parametrize(
    "words", ["Remove the sofa.", "Hang a picture above the bed", "", "Turn it right side up"]
)
def test_words_with_no_place_are_refused(words):
    with pytest.raises(ValueError, match="names no place"):
        places_in(words, 64)


def test_each_part_of_a_mask_gets_a_view_with_context_across_the_seam_too():
    parts = cap(512, 180, 10, 15), cap(512, -80, -30, 8)
    mask = (parts[0] | parts[1]).float()

    places = places_of(mask, "Remove the sofa.", 64)

    for (camera, words), part in zip(places, parts, strict=True):
        assert 0.4 < normalised_radius(camera, erp_rays(512)[part[0, 0]]).max() < 0.7
        assert words == "Remove the sofa."
    assert places_of(mask, "Remove the sofa on my left.", 64) == places[1:]


@pytest.mark.parametrize("seed", range(4))
def test_a_removal_by_words_is_as_good_as_the_exact_view_put_back(seed):
    room = random_room(random.Random(seed))
    piece = room.pieces[0]
    without = replace(room, pieces=room.pieces[1:])
    original, truth = (render(each, 512).colour[None] for each in (room, without))
    ((camera, _),) = places_in(f"Remove the {piece.kind} on my {piece.side}.", 256)
    view, _ = resample_masked(truth, None, Equirect.of(truth), camera)

    result = Insertion(camera, Kind.OBJECT, feather=8)(view, original).panorama

    exact = Insertion(camera, Kind.REPLACE)(view, original).panorama
    changed = (truth - original).abs().amax(1, keepdim=True) > 0.04
    near = torch.nn.functional.max_pool2d(Equirect(1, 1).pad(changed.float(), 24), 49, 1) > 0
    print(
        ws_psnr(result, truth, changed),
        ws_psnr(exact, truth, changed),
        ws_psnr(original, truth, changed),
    )
    assert ws_psnr(result, truth, changed) > ws_psnr(exact, truth, changed) - 1
    assert ws_psnr(result, truth) > ws_psnr(original, truth) + 15
    assert torch.equal(result * ~near, original * ~near)
