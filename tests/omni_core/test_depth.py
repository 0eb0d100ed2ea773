"""One encoding of depth, from every source to the model."""

import json

import pytest
import torch

from omnipano.omni_core.any2omni.given_pairs import paired_jobs
from omnipano.omni_core.any2omni.object_pairs import own_job
from omnipano.omni_core.depth_inputs import depth_for_model, depth_held_by, require_encoding
from omnipano.omni_core.training.latents import encode_files
from omnipano.omni_core.weights.checkpoint import STARTER, open_checkpoint
from omnipano.omni_core.weights.loading import describe
from omnipano.omni_core.weights.lora import Lora, open_lora, save_lora
from omnipano.omni_core.weights.metadata import ModelMetadata
from omnipano.sphere_core.datasets.building import build_dataset, summarise
from omnipano.sphere_core.datasets.copies import Copies
from omnipano.sphere_core.datasets.manifest import depth_encoding_of, maps_to_encode, read_dataset
from omnipano.sphere_core.files.reading import read_image
from omnipano.sphere_core.files.writing import write_image
from omnipano.sphere_core.filters.depth import encode_depth, encode_depth_map, kind_of_depth
from omnipano.sphere_core.frames.frame import SKY, Frame
from omnipano.sphere_core.geometry import Equirect, Viewports, pixel_directions

OURS = "inverted-disparity"
HALF_SIDES = torch.tensor([2.5, 1.25, 2.8])  # of a box around the camera, in metres
RAYS = pixel_directions(Equirect(256, 128)).float()
METRES = (HALF_SIDES / RAYS.abs()).amin(-1).expand(1, 3, -1, -1)
NEAR, FAR = 1.25, float(METRES.max())
ENCODED = (1 / NEAR - 1 / METRES) / (1 / NEAR - 1 / FAR)


def in_bytes(maps):
    return (maps * 255).round() / 255


SOURCES = {
    "metres": ("distance", METRES),
    "16-bit millimetres": ("distance", METRES * 1000 / 65535),
    "8 bits, white at 5 m": ("distance", in_bytes(METRES / 5)),
    "8 bits, white at the far end": ("distance", in_bytes(METRES / FAR)),
    "an estimator's own numbers": ("disparity", 30 / METRES + 4),
    "an estimator's picture": ("disparity", in_bytes(1 - ENCODED)),
    "that inverted": (OURS, in_bytes(ENCODED)),
}


@pytest.mark.parametrize("name", SOURCES)
def test_every_kind_of_map_is_recognised_and_gives_one_pair_and_one_input(name, tmp_path):
    kind, maps = SOURCES[name]

    build_dataset(tmp_path, [own_job("depth", "A box", "", ENCODED, maps)])

    (record,) = read_dataset(tmp_path)
    assert depth_held_by(Frame(maps)) == kind
    assert record.depth_encoding == OURS
    assert (read_image(record.input_images[0])[0] - ENCODED).abs().max() < 0.03
    assert (depth_for_model(maps, kind, OURS) - ENCODED).abs().max() < 0.03
    assert depth_for_model(maps, kind, "") is maps
    if "far end" not in name:
        assert (depth_for_model(maps, kind, "distance") - METRES / 5).abs().max() < 0.04


@pytest.mark.parametrize(
    ("kind", "maps", "hole"),
    [("distance", METRES * 256 / 65535, 1), ("distance", METRES, 0), ("disparity", 1 - ENCODED, 0)],
)
@pytest.mark.parametrize("rows", [[*range(12)], [*range(-20, 0)], [*range(-20, 20)]])
def test_sky_or_a_hole_at_a_pole_changes_no_guess(kind, maps, hole, rows):
    holed = maps.clone()
    holed[..., rows, :] = hole

    assert kind_of_depth(holed) == kind


def test_a_build_says_its_guesses_and_skips_a_colour_mapped_or_blank_map(tmp_path):
    near = 1 - ENCODED[0, 0]
    coloured = torch.stack([1 - near, 4 * near * (1 - near), near])
    maps = {"grey": 1 - ENCODED[0], "coloured": coloured, "blank": 0 * coloured}
    for name, picture in maps.items():
        write_image(tmp_path / "maps" / f"{name}.png", picture)
        write_image(tmp_path / "rooms" / f"{name}.png", coloured)
    jobs = paired_jobs(tmp_path / "maps", tmp_path / "rooms", "depth", Copies())

    blank, colour, guess, records = summarise(build_dataset(tmp_path / "set", jobs)).splitlines()

    assert "blank.png has one value" in blank and "coloured.png is in colour" in colour
    assert "taken for disparity" in guess and records == "depth records: 1"


def test_sky_and_holes_are_farthest_and_each_map_of_a_batch_has_its_own_range():
    rows = torch.tensor([[1.0, 2, 4, SKY], [3, 0, 6, 4]])

    encoded = encode_depth(rows[:, :, None].expand(-1, -1, 8))

    expected = torch.tensor([[0, 0.5, 0.75, 1], [0, 1, 1, 0.5]])
    torch.testing.assert_close(encoded[..., 0], expected, atol=1e-4, rtol=0)


def test_the_user_s_word_overrules_a_map_s_looks_and_a_grey_photograph_is_no_map(hotel):
    assert kind_of_depth(METRES) == "distance"
    assert encode_depth_map(METRES, "disparity")[0, 0, 0, 0] == pytest.approx(1, abs=0.01)
    assert not depth_held_by(Frame(METRES / 5), "not-depth")
    assert not depth_held_by(Frame(hotel[:, :1].expand(-1, 3, -1, -1)))


@pytest.mark.parametrize("canvas", [0.0, 0.5])
def test_a_grey_photograph_on_a_blank_canvas_is_no_map(hotel, canvas):
    height, width = hotel.shape[-2:]
    view = ..., slice(height // 3, 2 * height // 3), slice(width // 4)
    blank = torch.full_like(hotel, canvas)
    placed = blank.clone()
    placed[view] = hotel[:, :1][view]

    assert not depth_held_by(Frame(placed)) and not depth_held_by(Frame(blank))


def test_a_released_map_trains_as_it_is_until_a_new_pair_joins_it(tmp_path):
    write_image(old := tmp_path / "old.png", METRES[0] / 5)
    line = {"task": "depth", "instruction": "A", "input_images": ["old.png"]}
    write_image(tmp_path / "room.png", ENCODED[0])
    (tmp_path / "manifest.jsonl").write_text(json.dumps({**line, "output_image": "room.png"}))
    stored = old.read_bytes()

    def trained_on():
        records = read_dataset(tmp_path)
        paths, cache = [record.input_images[0] for record in records], tmp_path / ".cache"
        views = encode_files(paths, Viewports(16), torch.clone, cache, maps_to_encode(records))
        return depth_encoding_of(records), *views.values()

    unnamed, alone = trained_on()
    build_dataset(tmp_path, [own_job("depth", "A box", "", METRES / 9, METRES)])
    named, joined, new = trained_on()

    assert (unnamed, named) == ("", OURS)
    assert (joined - new).abs().max() < 0.03 * new.max() < (alone - new).abs().mean()
    assert old.read_bytes() == stored


def test_a_model_s_encoding_is_that_of_its_last_training_on_depth(tmp_path):
    starter, fields = open_checkpoint(STARTER), ModelMetadata().to_json()
    rows, columns = starter.blocks["llm.layers.0.self_attn.o_proj.weight"][0].shape
    name = "llm.layers.0.self_attn.o_proj.lora_{}.weight"
    factors = {name.format("A"): torch.ones(1, columns), name.format("B"): torch.ones(rows, 1)}

    def with_lora(encoding):
        settings = {"r": 1}, starter.family, Viewports(), (), encoding
        file = save_lora(tmp_path / f"_{encoding}.safetensors", factors, *settings)
        return describe(starter, [open_lora(file, starter)]).metadata.depth_encoding

    del fields["depth_encoding"]
    assert ModelMetadata.from_json(fields).depth_encoding == "distance"
    assert [*map(with_lora, (None, "", OURS))] == [starter.metadata.depth_encoding, "", OURS]
    assert describe(starter, [Lora("foreign", (), None, ())]).metadata.depth_encoding == ""
    with pytest.raises(ValueError, match="Connect the model to Split Views"):
        require_encoding("disparity", OURS)
