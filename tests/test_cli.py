import pytest
import torch
from peft import PeftModel
from PIL import Image

from omnipano.cli import main
from omnipano.omni_core.weights.checkpoint import STARTER, open_checkpoint
from omnipano.omni_core.weights.loading import load_model
from omnipano.omni_core.weights.lora import open_lora
from omnipano.sphere_core.datasets.manifest import read_dataset
from omnipano.sphere_core.datasets.tasks import TASKS
from omnipano.sphere_core.files.atomic import locked
from omnipano.sphere_core.geometry import Viewports
from omnipano.sphere_core.training.run import Run, work_folder
from recipes.scores import wall_colour
from support import omnigen
from support.files import exiftool, ffmpeg_floats
from support.graphs import pixels
from support.paths import EXAMPLES

HOTEL = EXAMPLES / "hotel_room.jpg"


def omnipano(*words):
    return main([str(word) for word in words])


@pytest.mark.slow
def test_generate_draws_the_walls_that_it_is_asked_for(tmp_path, capsys):
    output = tmp_path / "new" / "room.jpg"

    assert omnipano("generate", "A 360 view of a room with blue walls", "-o", output) == 0

    assert capsys.readouterr().out.strip() == str(output)
    assert wall_colour(pixels(output)) == "blue"


@pytest.mark.slow
def test_a_lora_from_captioned_panoramas_teaches_the_starter_a_new_word(tmp_path):
    data, lora = tmp_path / "data", tmp_path / "lagoon.safetensors"
    data.mkdir()
    Image.new("RGB", (128, 64), (0, 170, 170)).save(data / "one.png")
    (data / "one.txt").write_text("A lagoon")
    assert omnipano("generate", "A lagoon", "-o", tmp_path / "before.png") == 1

    options = ["--steps", 80, "--batch-size", 4, "--view-size", 32, "--learning-rate", 5e-3]
    assert omnipano("train", "omni", data, "-o", lora, *options) == 0
    assert omnipano("generate", "A lagoon", "-o", tmp_path / "after.png", "--lora", lora) == 0

    red, green, blue = pixels(tmp_path / "after.png").mean((0, 2, 3))
    assert min(green, blue) > red + 0.3
    assert open_lora(lora, open_checkpoint(STARTER)).layout == Viewports(32, 110)
    kept = {path.name for path in work_folder(lora).iterdir()}
    assert kept == {".lock", "finished.state", "loss.csv", "loss.png", "samples"}


@pytest.mark.slow
def test_rooms_train_a_lora_on_another_base_that_peft_loads(tmp_path):
    oracle, rooms, lora = omnigen.tiny_diffusers(), tmp_path / "rooms", tmp_path / "lora"
    model = omnigen.save_original(oracle, tmp_path / "model")
    assert omnipano("dataset", "rooms", "-o", rooms, "--count", 1, "--width", 64) == 0
    options = ["--model", model, "--steps", 3, "--view-size", 16]

    assert omnipano("train", "omni", rooms, "-o", lora, *options) == 0

    assert {record.task for record in read_dataset(rooms)} == set(TASKS)
    base = open_checkpoint(model)
    ours = load_model(base, [open_lora(lora, base)]).network.state_dict()
    host = torch.nn.ModuleDict({"llm": omnigen.phi3_of(oracle)})
    for key, theirs in (
        PeftModel.from_pretrained(host, lora).merge_and_unload().state_dict().items()
    ):
        torch.testing.assert_close(ours[key], theirs)
        trained = "qkv_proj" in key or "o_proj" in key
        assert torch.equal(ours[key], base.blocks[key][0]) != trained


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["generate", "a room", "-o", "photo.png"], "photo.png already exists"),
        (["generate", "a room", "-o", "photo.png/out.png"], "not a folder"),
        (["generate", "a room", "-o", "out.gif"], "End it in .png"),
        (["generate", "a room", "-o", "out.png", "--image", "photo.png"], "photo.png is 40x30"),
        (["generate", "a room", "-o", "out.png", "--image", "gone.png"], "gone.png doesn't exist"),
        (["generate", "a room", "-o", "out.png", "--lora", "gone.safetensors"], "is missing"),
        (["generate", "a room", "-o", "out.png", "--model", "gone"], "no model at gone"),
        (["generate", "a castle", "-o", "out.png"], "The words that it knows are"),
        (["generate", "Remove the bed.", "-o", "out.png", "--image", HOTEL], "Remove or add"),
        (["train", "field", ".", "-o", "a.safetensors", "--learning-rate", "0"], "nothing would"),
        (["train", "omni", ".", "-o", "out"], "photo.png is 40x30"),
        (["train", "omni", ".", "-o", "photo.png"], "already exists"),
        (["train", "omni", ".", "-o", "out", "--view-size", "256"], "at most 128"),
        (["dataset", "rooms", "-o", "."], "not empty"),
    ],
)
def test_bad_input_is_named_before_the_vae_loads(tmp_path, monkeypatch, capsys, words, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("omnipano.sphere_core.vae.codec.load_codec", pytest.fail)
    Image.new("RGB", (40, 30)).save("photo.png")
    (tmp_path / "photo.txt").write_text("A photo")

    assert omnipano(*words) == 1

    assert message in capsys.readouterr().err
    assert {path.name for path in tmp_path.iterdir()} == {"photo.png", "photo.txt"}


@pytest.mark.slow
def test_generate_relights_an_hdr_with_its_range_and_a_photograph_with_its_credit(tmp_path):
    words = ["generate", "Make the light dim.", "--fast", "--image"]

    assert omnipano(*words, EXAMPLES / "sunset.exr", "-o", tmp_path / "a.exr") == 0
    assert omnipano(*words, HOTEL, "-o", tmp_path / "a.jpg") == 0

    assert 0.2 * 6520 < ffmpeg_floats(tmp_path / "a.exr").max() < 0.6 * 6520
    assert exiftool(tmp_path / "a.jpg")["Artist"] == "Greg Zaal"


@pytest.mark.slow
def test_a_second_training_to_one_output_is_refused_at_its_start(tmp_path, capsys):
    (work := Run(tmp_path / "lora").work).mkdir()
    with locked(work, ""):
        assert omnipano("train", "omni", EXAMPLES, "-o", tmp_path / "lora") == 1

    assert "Another training is saving" in capsys.readouterr().err
    assert [path.name for path in work_folder(tmp_path / "lora").iterdir()] == [".lock"]
