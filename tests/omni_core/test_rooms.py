"""Drawn rooms: their layouts, their words, their pairs, and datasets of them."""

import random
from itertools import combinations, product

import numpy as np
import pytest
import torch
from PIL import Image
from scipy.optimize import linprog

from omnipano.cli import main
from omnipano.omni_core.instructions import kind_of, side_of
from omnipano.omni_core.prompts import words_of
from omnipano.omni_core.rooms import wording
from omnipano.omni_core.rooms.pairs import Subject, render_captioned, render_pairs, vocabulary
from omnipano.omni_core.rooms.plans import is_inside
from omnipano.omni_core.rooms.rendering import render_geometry
from omnipano.omni_core.rooms.scene import LABELS, Block, Pose
from omnipano.sphere_core.datasets.manifest import TASKS, read_dataset
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.views.edits.edit import Kind
from support.card import CUDA, Card
from support.sphere import cap

WIDTH = 64


@pytest.fixture(scope="module")
def subjects():
    return [Subject.of(f"test_{index}") for index in range(60)]


@pytest.fixture(scope="module")
def pairs():
    return render_pairs(["test_0", "test_1"], TASKS, WIDTH, "cpu")


def footprints_meet(one, other):
    """Whether some point is a mixture of the corners of each, by linear programming."""
    a, b = (np.array(block.corners()).T for block in (one, other))
    if (a.min(1) > b.max(1)).any() or (b.min(1) > a.max(1)).any():
        return False
    rows = np.vstack([np.hstack([a, -b]), np.kron(np.eye(2), np.ones(4))])
    return linprog(np.zeros(8), A_eq=rows, b_eq=[0, 0, 1, 1]).success


def test_furniture_stands_in_the_room_apart_and_clear_of_the_door_and_the_camera(subjects):
    for room in (subject.room for subject in subjects):
        solid = [piece.space for piece in room.pieces if piece.label not in ("curtain", "rug")]
        door = next(part for part in room.shell if part.label == "door")
        doorway = Block(Pose(door.centre[0], door.centre[2], door.yaw), 0.9, 0.9, (0, 2))
        tripod = Block(Pose(0, -0.3, 0), 0.6, 0.6, (0, 2))
        assert all(is_inside(at, room.outline) for p in room.pieces for at in p.space.corners())
        for one, other in [*combinations(solid, 2), *product(solid, (doorway, tripod))]:
            are_stacked = one.heights[0] >= other.heights[1] or other.heights[0] >= one.heights[1]
            assert are_stacked or not footprints_meet(one, other)


def test_rooms_vary_in_plan_and_have_every_piece_that_has_a_name(subjects):
    assert {len(subject.room.outline) for subject in subjects} == {4, 5, 6, 8}
    assert {piece.noun for subject in subjects for piece, _ in subject.seen} == {*wording.NOUNS}
    assert sum(subject.edited is not None for subject in subjects) > 0.9 * len(subjects)


def test_every_piece_that_words_can_name_is_in_the_picture_on_its_side(subjects):
    labels = render_geometry([each.room for each in subjects[:8]], Equirect(128, 64)).labels

    for subject, picture in zip(subjects, labels, strict=False):
        for piece, side in subject.seen:
            where = picture[0] if side is None else picture[cap(128, 90 * side, -10, 50)[0]]
            assert LABELS.index(piece.label) in where


def test_the_vocabulary_is_just_the_words_that_are_used_and_the_sampler_reads_them(subjects):
    rng, texts = random.Random(0), ["Inpaint", "outpaint"]
    for _, room, seen, _ in subjects * 2:
        light = wording.light_change(rng.choice(list(wording.LIGHT_CHANGES)), rng)
        texts += [wording.caption(room, seen, rng), wording.furnishing(room, rng), light]
        assert kind_of(light) is Kind.LIGHT
        for sighting in (each for each in seen if each.side is not None):
            for edit in (wording.removal(sighting, rng), wording.addition(sighting, rng)):
                assert (kind_of(edit), side_of(edit)) == (Kind.OBJECT, (90 * sighting.side, 0))
                texts.append(edit)

    assert words_of(*texts) == vocabulary()


def test_a_room_gives_all_nine_tasks_from_pictures_that_they_share(pairs):
    own = [pair for pair in pairs if pair.scene == "test_1"]
    pictures = {id(picture): picture for pair in own for picture in (*pair.inputs, pair.output)}

    assert {pair.task for pair in own} == {*TASKS}
    assert len(pictures) == 8
    for picture in pictures.values():
        assert picture.shape == (3, WIDTH // 2, WIDTH)
        assert 0 <= picture.min() < picture.max() <= 1


def test_an_input_to_fill_is_its_output_less_what_is_missing(pairs):
    for pair in (pair for pair in pairs if pair.task in ("inpaint", "outpaint")):
        assert 0 < pair.missing.mean() < 1
        assert torch.equal(pair.inputs[0], torch.where(pair.missing > 0, 0, pair.output))


def test_a_removal_changes_the_side_that_it_names_and_not_the_opposite_one(pairs):
    removals = [pair for pair in pairs if pair.task == "remove"]

    assert len(removals) == 2
    for pair in removals:
        yaw, _ = side_of(pair.instruction)
        change = (pair.inputs[0] - pair.output).abs().amax(0)
        assert change[cap(WIDTH, yaw, -10, 50)[0, 0]].max() > 0.1
        assert change[cap(WIDTH, yaw + 180, 20, 60)[0, 0]].max() < 1e-5


def test_a_pair_is_the_same_whatever_else_is_asked_for(pairs):
    ((caption, panorama),) = render_captioned(["test_1"], WIDTH, "cpu")

    first = next(pair for pair in pairs if pair.scene == "test_1")
    assert caption == first.instruction
    assert (panorama - first.output).abs().max() < 0.25 / 255


def test_an_unknown_task_is_named():
    with pytest.raises(ValueError, match=r"no task relight\. Choose any of text"):
        render_pairs(["a"], ["relight"], WIDTH, "cpu")


def test_on_a_card_pairs_stay_there_and_the_host_waits_only_to_count_what_culling_leaves(pairs):
    with Card().plugged_in() as card:
        made = render_pairs(["test_0", "test_1"], TASKS, WIDTH, CUDA)
        assert all(picture.is_cuda for pair in made for picture in (*pair.inputs, pair.output))
        waits, outputs = card.counts["waits"], [pair.output.cpu() for pair in made]

    lights_on_patches, lights, kernels, casts, shading = 4, 7, 3, 2 * 2, 2
    assert waits <= lights_on_patches + lights + kernels + casts + shading
    for output, pair in zip(outputs, pairs, strict=True):
        assert (output - pair.output).abs().max() < 0.25 / 255


def test_a_released_dataset_keeps_its_box_room_when_it_is_rebuilt_and_extended(released):
    folder = released / "set"

    def words():
        return [r.instruction for r in read_dataset(folder) if r.scene == "room_0_00000"]

    def picture():
        return np.array(Image.open(folder / "room_0_00000" / "room.png"), dtype=int)

    old_words, old_picture = words(), picture()
    for width, count in ((96, 1), (old_picture.shape[1], 2)):
        assert (
            main(["dataset", "rooms", f"--count={count}", f"--width={width}", f"-o={folder}"]) == 0
        )
        assert picture().shape[1] == width

    assert words() == old_words != []
    assert np.abs(picture() - old_picture).max() <= 1
    assert [path.name for path in folder.glob("interior_*")] == ["interior_0_00001"]
