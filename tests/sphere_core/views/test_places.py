import json
import math
import random
import re
from dataclasses import replace
from pathlib import Path

import pytest
import torch

from omnipano.omni_core.instructions import side_of
from omnipano.omni_core.rooms.boxes.raycast import render
from omnipano.omni_core.rooms.boxes.scene import random_room
from omnipano.sphere_core.geometry import Equirect, resample_masked
from omnipano.sphere_core.metrics import ws_psnr
from omnipano.sphere_core.views.edits.edit import Kind
from omnipano.sphere_core.views.edits.insertion import Insertion
from omnipano.sphere_core.views.places import DIRECTIONS, places_in, places_of
from support.gaussian import normalised_radius
from support.sphere import cap, erp_rays

DATA = Path(__file__).parents[2] / "data"


def is_near(camera, yaw, pitch):
    """Whether a camera looks within 25° of an aim, by the spherical law of cosines."""
    own, wanted, turn = map(math.radians, (camera.pitch, pitch, camera.yaw - yaw))
    cosine = math.sin(own) * math.sin(wanted) + math.cos(own) * math.cos(wanted) * math.cos(turn)
    return cosine > math.cos(math.radians(25))


@pytest.mark.parametrize(("name", "least"), [("instructions", 49), ("more_instructions", 30)])
def test_everyday_instructions_get_the_right_cameras_or_a_question(name, least):
    answered = 0
    for line in (DATA / f"{name}.jsonl").read_text().splitlines():
        text, aims = json.loads(line).values()
        try:
            places = places_in(text, 64)
        except ValueError:
            continue
        assert aims != "ask" and len(places) == len(aims), text
        assert all(is_near(p.camera, *aim) for p, aim in zip(places, aims, strict=True)), text
        answered += 1
    assert answered >= least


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
        (
            "Paint the walls on my left and right blue",
            [(-90, -10, "Paint the walls blue."), (90, -10, "Paint the walls blue.")],
        ),
        (
            "1. Remove the left chair\n2. Add a fan on the ceiling. Make it red.",
            [(-90, -10, "Remove the chair."), (0, 90, "Add a fan on the ceiling. Make it red.")],
        ),
        ("Remove the lamp behind me and to the left", [(-135, -10, "Remove the lamp.")]),
        ("Add a cat in front of me and a bit to the right", [(45, -10, "Add a cat.")]),
        ("Remove Mr. J. Smith on my left", [(-90, -10, "Remove Mr. J. Smith.")]),
        (
            "On my left, paint a big X. Remove the tripod",
            [(-90, -10, "Paint a big X."), (0, -90, "Remove the tripod.")],
        ),
        ("Remove the tripod on my left", [(-90, -10, "Remove the tripod.")]),
        ("Remove the left cup behind me", [(180, -10, "Remove the left cup.")]),
        ('Write "Go left. Now" in front', [(0, -10, 'Write "Go left. Now".')]),
        ("Add lamps on my left, right and back", [(y, -10, "Add lamps.") for y in (-90, 90, 180)]),
        (
            "Add a lamp on the left and dim the screen on the right",
            [(-90, -10, "Add a lamp."), (90, -10, "Dim the screen.")],
        ),
    ],
)
def test_words_give_a_camera_and_a_flat_instruction_for_each_place(instruction, expected):
    assert [(c.yaw, c.pitch, words) for c, words in places_in(instruction, 64)] == expected


@pytest.mark.parametrize(
    "words",
    [
        "Make the sofa{ on my left} look like leather.",
        "Make the wall{ on my left} light blue.",
        "Make the wall{ on the left} light blue.",
        "Make the sofa{ on my left} one shade darker.",
        "Blur the face{ to my left}.",
        "Remove the running dog{ to my left}.",
        "Remove the walkway{ to my left}.",
        "Turn the sofa{ to my left} blue.",
        "Turn on the lamp{ to my left}.",
        "Paint the wall{ on my left} a warm colour. Use a matte finish.",
        "Remove the sofa{ on my left} and add a lamp there.",
        "Remove the sofa{ on my left} and fill the gap with carpet.",
        "Add a table{ on my left}. Put a vase on it.",
    ],
)
def test_one_edit_on_the_left_loses_only_its_place(words):
    before, place, after = re.split("[{}]", words)

    ((camera, read),) = places_in(before + place + after, 64)

    assert (camera.yaw, read) == (-90, before + after)
    assert side_of(before + place + after) == (270, 0)


@pytest.mark.parametrize(
    "words",
    [
        "Remove the sofa.",
        "Hang a picture above the bed",
        "",
        "Turn it right side up",
        "Remove the tattoo on my left hand",
        "Paint my front door red",
        "Add a tripod",
        "Remove the tripod next to the sofa",
    ],
)
def test_words_with_no_place_are_refused(words):
    with pytest.raises(ValueError, match="names no place"):
        places_in(words, 64)


@pytest.mark.parametrize(
    "words",
    [
        "Remove the chair on my left. The table on my right should stay.",
        "Take the vase on my left and put it on the floor",
        "Remove the lamps behind me and to the left",
        "Add a lamp in front, behind me and to the left",
        "Remove the second chair from the left",
        "Put a plant on the floor next to the sofa",
        "Make the man look to the left",
        "Add a lamp on my left or right",
        "Swap left and right",
        "Turn the sofa to my left",
        "Make the running dog face to my left",
        "Remove the sofa on my left and add a lamp",
        "Remove the sofa on my left\nThere is a bin by the door, remove it",
        "Remove the sofa on my left. Remove the woman with her dog",
        "Paint the wall on my left. Use oak for the door",
        "Remove the chair on my left. Fill in the floor.",
        "Remove the chair on my left. Fill the hole in the floor.",
        "Add a shelf with books on the left and plants on the right",
        "Add a shelf with books on the left and a plant on the right",
    ],
)
def test_a_place_that_may_have_another_role_asks_and_a_direction_settles_it(words):
    with pytest.raises(ValueError, match="choose a direction"):
        places_in(words, 64)

    ((camera, read),) = places_in(words, 64, aim=DIRECTIONS["back left"])

    assert (camera.yaw, read) == (-135, words)


def test_a_direction_overrides_a_place_that_the_words_are_sure_of():
    ((camera, read),) = places_in("Remove the lamp on my left.", 64, aim=DIRECTIONS["up"])

    assert (camera.pitch, read) == (90, "Remove the lamp.")


def test_each_part_of_a_mask_gets_a_view_with_context_across_the_seam_too():
    parts = cap(512, 180, 10, 15), cap(512, -80, -30, 8)
    mask = (parts[0] | parts[1]).float()

    places = places_of(mask, "Remove the sofa.", 64)

    for (camera, words), part in zip(places, parts, strict=True):
        assert 0.4 < normalised_radius(camera, erp_rays(512)[part[0, 0]]).max() < 0.7
        assert words == "Remove the sofa."
    assert places_of(mask, "Remove the sofa on my left.", 64) == places[1:]
    assert places_of(mask, "Remove the sofa.", 64, aim=DIRECTIONS["back"]) == places[:1]
    each_its_own = places_of(mask, "Remove the cat on my left. Add a dog behind me.", 64)
    assert [words for _, words in each_its_own] == ["Add a dog.", "Remove the cat."]
    with pytest.raises(ValueError, match="may not be where to edit"):
        places_of(mask, "Remove all but the sofa on my left.", 64)
    ((left, _),) = places_of(mask, "Make the sofa on my left look like leather", 64)
    assert left == places[1].camera
    with pytest.raises(ValueError, match='not clear what "left" means'):
        places_of(mask, "Make the left one red", 64)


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
