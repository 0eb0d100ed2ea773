"""Datasets from folders, from pairs and from Structured3D, and their review."""

import json

import numpy as np
import pytest
import torch
from PIL import Image

from omnipano.cli import main
from omnipano.omni_core.any2omni.generation_pairs import folder_jobs
from omnipano.omni_core.any2omni.object_pairs import own_job
from omnipano.omni_core.rooms.boxes.pairs import box_room_job
from omnipano.sphere_core.datasets.building import build_dataset
from omnipano.sphere_core.datasets.copies import Copies
from omnipano.sphere_core.datasets.manifest import pictures_of, read_dataset, scenes_of
from omnipano.sphere_core.datasets.review import Review, judge, pairs_of
from omnipano.sphere_core.datasets.sheets import contact_sheets
from omnipano.sphere_core.files.writing import write_picture
from support.datasets import Counting, noise
from support.files import crop_tags, tag
from support.frames import frame_of
from support.graphs import pixels


def dataset(*words):
    return main(["dataset", *map(str, words)])


@pytest.fixture
def photos(tmp_path):
    for seed, name in enumerate(["a", "b 'é 山'", "c"]):
        noise(tmp_path / "photos" / f"{name}.png", seed)
    (tmp_path / "photos" / "a.txt").write_text('A "hall" with a door on my left')
    return tmp_path / "photos"


def test_a_folder_gives_turned_pairs_but_words_that_name_a_side_are_never_turned(tmp_path, photos):
    captioner = Counting()

    counts = build_dataset(
        tmp_path / "out", folder_jobs(photos, Copies(turns=3), captioner=captioner)
    )

    records = read_dataset(tmp_path / "out")
    texts = [record for record in records if record.task == "text"]
    assert captioner.calls == 2 and len(texts) == counts["text records"] == 1 + 3 + 3
    assert len(set(scenes_of(records))) == 3
    original, shifts = pixels(photos / "c.png"), []
    for turned in (pixels(record.output_image) for record in texts[-3:]):
        shifts += [k for k in range(128) if torch.equal(turned, original.roll(k, -1))]
    assert len(set(shifts)) == 3 and shifts[0] == 0
    for record in (record for record in records if record.input_images):
        source, target = map(pixels, pictures_of([record]))
        black = (source == 0).all(1, keepdim=True)
        assert torch.equal(source, target * ~black)
        assert (black.float().mean() > 0.5) == (record.task == "outpaint") and black.any()
        assert record.instruction.lower().startswith(record.task)


def test_a_stopped_build_resumes_to_the_same_dataset_and_keeps_the_user_s_edits(tmp_path, photos):
    def build(name, captioner, copies=Copies()):  # noqa: B008
        build_dataset(tmp_path / name, folder_jobs(photos, copies, captioner=captioner))
        return (tmp_path / name / "manifest.jsonl").read_text().splitlines()

    with pytest.raises(KeyboardInterrupt):
        build("stopped", Counting(fails=2))
    manifest, second = tmp_path / "stopped" / "manifest.jsonl", Counting()
    manifest.write_text("\n".join(manifest.read_text().splitlines()[1:]))

    assert build("stopped", second) == build("whole", Counting())[1:]
    assert second.calls == 1
    (photos / "a.txt").write_text("A lobby")
    assert "hall" not in (rebuilt := "".join(build("stopped", second))) and "lobby" in rebuilt
    assert second.calls == 1
    (kept,) = (tmp_path / "stopped" / ".replaced").iterdir()
    assert "hall" in (kept / "scene.json").read_text() and (kept / "panorama.png").is_file()


def test_an_unticked_task_and_corrected_words_replace_what_was_built(tmp_path, photos):
    for tasks, words in ((["inpaint", "outpaint"], "Dim ti."), (["outpaint"], "Dim it.")):
        build_dataset(tmp_path / "set", folder_jobs(photos, Copies(), tasks))
        pair = torch.full((2, 1, 3, 32, 64), 0.5)
        build_dataset(tmp_path / "set", [own_job("light", words, "", *pair)])

    records = read_dataset(tmp_path / "set")
    assert {record.task for record in records} == {"outpaint", "light"}
    assert [record.instruction for record in records if record.task == "light"] == ["Dim it."]


def test_rejecting_a_caption_leaves_the_pairs_that_share_its_picture(tmp_path, photos):
    build_dataset(tmp_path / "set", folder_jobs(photos, Copies()))
    before, (code, caption) = (
        read_dataset(tmp_path / "set"),
        next(iter(pairs_of(tmp_path / "set").items())),
    )

    assert "(1 rejected)" in judge(tmp_path / "set", code).summary()
    assert {*before} - {*read_dataset(tmp_path / "set")} == {caption}
    judge(tmp_path / "set", restore=code)
    assert read_dataset(tmp_path / "set") == before


def test_a_deleted_source_leaves_at_the_next_build_and_other_pairs_keep_their_codes(
    tmp_path, photos
):
    def build():
        return build_dataset(tmp_path / "out", folder_jobs(photos, Copies(), ["inpaint"]))

    build()
    first, *others = pairs_of(tmp_path / "out").items()
    (photos / "a.png").unlink()

    assert build()["outdated scenes, moved to .replaced"] == 1
    assert list(pairs_of(tmp_path / "out").items()) == others
    with pytest.raises(ValueError, match=f"{first[0]} names no pair"):
        judge(tmp_path / "out", first[0])


@pytest.mark.parametrize(
    ("words", "texts", "expected"),
    [
        (["light", "--instruction", "Dim it."], ["in", "out"], "Dim it."),
        (["decorate"], ["in", "out"], "Well decorate this room."),
        (["light"], ["in"], "Text of in"),
        (["remove"], ["out"], "Text of out"),
        (["semantic"], ["in", "out"], "Text of out"),
        (["light"], ["in", "out"], None),
        (["depth", "--instruction", "Dim it."], [], None),
    ],
)
def test_a_caption_never_stands_in_for_a_given_instruction(tmp_path, words, texts, expected):
    folders = [noise(tmp_path / name / "a.png").parent for name in ("in", "out")]
    for name in texts:
        (tmp_path / name / "a.txt").write_text(f"Text of {name}")

    status = dataset("pairs", words[0], *folders, *words[1:], "-o", tmp_path / "set")

    assert (None if status else read_dataset(tmp_path / "set")[0].instruction) == expected


def test_paired_folders_match_by_name_and_distances_are_stored_as_inverted_disparity(tmp_path):
    noise(tmp_path / "rooms" / "one.jpg").with_suffix(".txt").write_text("A loft")
    (tmp_path / "maps").mkdir()
    millimetres = np.full((64, 128), 4000, np.uint16)
    millimetres[:16], millimetres[16:32] = 1000, 2000
    Image.fromarray(millimetres).save(tmp_path / "maps" / "one.png")

    assert (
        dataset("pairs", "depth", tmp_path / "maps", tmp_path / "rooms", "-o", tmp_path / "o") == 0
    )

    (record,) = read_dataset(tmp_path / "o")
    assert (record.task, record.instruction) == ("depth", "A loft")
    assert record.depth_encoding == "inverted-disparity"
    stored = pixels(record.input_images[0])[0, 0, [0, 20, -1], 0].tolist()
    assert stored == pytest.approx([0, (1 - 1 / 2) / (1 - 1 / 4), 1], abs=0.003)


def test_structured3d_gives_its_four_tasks_turned_alike(tmp_path, capsys):
    room = tmp_path / "S3D" / "scene_00007" / "2D_rendering" / "485142" / "panorama"
    names = ["full/rgb_rawlight", "full/rgb_warmlight", "full/semantic", "empty/rgb_rawlight"]
    files = {name: pixels(noise(room / f"{name}.png", seed)) for seed, name in enumerate(names)}
    millimetres = np.repeat(np.uint16([1000, 2000, 4000, 0]), 16 * 128).reshape(64, 128)
    Image.fromarray(millimetres).save(room / "full" / "depth.png")
    options = ["-o", tmp_path / "o", "--turns", 2, "--captioner", "none"]

    assert dataset("structured3d", tmp_path, *options) == 0

    records = read_dataset(tmp_path / "o")
    depth, semantic, light, decorate = ([*map(pixels, pictures_of([r]))] for r in records[4:])
    (shift,) = (k for k in range(1, 128) if torch.equal(depth[1], files[names[0]].roll(k, -1)))
    for picture, name in zip((light[0], light[1], semantic[0], decorate[0]), names, strict=True):
        assert torch.equal(picture, files[name].roll(shift, -1))
    assert depth[0][0, 0, ::16, 0].tolist() == pytest.approx([0, 2 / 3, 1, 1], abs=0.003)
    assert records[2].instruction == "Turn the image into warmlight tone."
    assert "for want of a picture: 2" in capsys.readouterr().err  # it has no cold light


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["folder", "empty"], "empty holds no panoramas"),
        (["folder", "broken"], "cut.png is cut off"),
        (["folder", "photos", "--tasks", "text", "--width", "65"], "even width"),
        (["objects", "gone"], "gone is not a folder"),
        (["pairs", "decorate", "broken", "photos"], "cut.png has no partner named cut in photos"),
        (["pairs", "light", "broken", "twin"], "Give an instruction"),
        (["pairs", "light", "twin", "twin"], "two folders"),
        (["structured3d", "photos"], "holds no scene_*"),
    ],
)
def test_a_fault_is_named_before_any_model_loads(photos, monkeypatch, capsys, words, message):
    monkeypatch.chdir(photos.parent)
    monkeypatch.setattr("omnipano.omni_core.any2omni.pretrained.load_pretrained", pytest.fail)
    (photos.parent / "empty").mkdir()
    whole = noise(photos.parent / "twin" / "cut.png").read_bytes()
    noise(photos.parent / "broken" / "cut.png").write_bytes(whole[:500])

    assert dataset(*words, "-o", "out") == 1

    assert message in capsys.readouterr().err and not (photos.parent / "out").exists()


def test_a_pair_with_two_tilts_is_named_before_any_scene_is_built(tmp_path, capsys):
    for name in ("in/a", "in/b", "out/a", "out/b"):
        last = noise(tmp_path / f"{name}.jpg")
    tag(last, PosePitchDegrees=5, ProjectionType="equirectangular", **crop_tags(128, 0, 0, 128, 64))

    folders = tmp_path / "in", tmp_path / "out"
    assert dataset("pairs", "decorate", *folders, "-o", tmp_path / "set") == 1

    assert "different tilts" in capsys.readouterr().err and not (tmp_path / "set").exists()


def test_a_picture_outside_the_dataset_can_be_rejected(tmp_path, photos):
    fields = {"task": "text", "instruction": "A hall", "input_images": []}
    lines = (json.dumps({**fields, "output_image": str(photos / f"{n}.png")}) for n in "ac")
    (tmp_path / "set").mkdir()
    (tmp_path / "set" / "manifest.jsonl").write_text("\n".join(lines))

    judge(tmp_path / "set", reject=next(iter(pairs_of(tmp_path / "set"))))

    assert pictures_of(read_dataset(tmp_path / "set")) == [photos / "c.png"]


def test_a_rejected_pair_leaves_training_both_ways_round_and_can_be_restored(tmp_path):
    build_dataset(tmp_path, [box_room_job(f"room_0_0000{index}", 64) for index in range(2)])
    before, manifest = read_dataset(tmp_path), (tmp_path / "manifest.jsonl").read_bytes()
    (clean,), codes = contact_sheets(Review(tmp_path).cards, [1]), list(pairs_of(tmp_path))

    assert dataset("review", tmp_path, "--reject", codes[1]) == 0

    gone = [record for record in before if record not in read_dataset(tmp_path)]
    assert [record.task for record in gone] == ["text", "remove", "add"]
    (crossed,) = contact_sheets(Review(tmp_path).cards, [1])
    assert crossed.getpixel((978, 126)) == (255, 0, 0) != clean.getpixel((978, 126))
    assert (tmp_path / "contact_sheets" / "sheet_0001.jpg").is_file()
    judge(tmp_path, f"{codes[3].upper()},{codes[4]} ,", restore=codes[1])
    assert {r.task for r in {*before} - {*read_dataset(tmp_path)}} == {"decorate", "inpaint"}
    assert (tmp_path / "manifest.jsonl").read_bytes() == manifest
    assert json.loads(manifest.splitlines()[0])["version"] == 1
    for bad in ("2", codes[0][:4], "two"):
        with pytest.raises(ValueError, match="names no pair"):
            judge(tmp_path, bad)


def test_every_file_of_a_folder_is_used_or_named(tmp_path, capsys):
    folder = noise(tmp_path / "in" / "Room.JPG").parent
    noise(folder / "cafe\u0301.png", 1)
    noise(folder / "back\\slash.webp", 2)
    for name in ("thumbs/small.jpg", "room_mask.png", "10_kohya_masks/deep.png"):
        noise(folder / name)
    noise(folder / "10_kohya" / "deep.tif", 3).with_suffix(".caption").write_text("kohya")
    for name in ("a.exr", "b.hdr"):
        write_picture(folder / name, frame_of(torch.full((1, 3, 64, 128), 0.5)))
    texts = {
        "room.txt": "case",
        "caf\xe9.txt": "accent",
        "a.exr.txt": "whole name",
        "lost.txt": "x",
    }
    texts |= {"metadata.jsonl": '{"file_name": "b.hdr", "text": "table"}', "phone.heic": ""}
    texts |= {"b.txt": "", "metadata.csv": "file_name,text\ngone.jpg,x"}
    for name, text in texts.items():
        (folder / name).write_text(text)

    assert dataset("folder", folder, "-o", tmp_path / "set", "--captioner", "none") == 0

    records, said = read_dataset(tmp_path / "set"), capsys.readouterr().err
    captions = {record.instruction for record in records if record.task == "text"}
    assert captions == {"case", "accent", "whole name", "table", "kohya"}
    assert len({record.output_image for record in records}) == 6
    assert all(
        name in said for name in ("phone.heic", "lost.txt", "thumbs", "gone.jpg", "room_mask")
    )


def test_two_cards_with_the_same_names_add_up_and_can_move(tmp_path):
    def build(*parts):
        jobs = folder_jobs(tmp_path.joinpath(*parts), Copies(), ["inpaint"])
        build_dataset(tmp_path / "set", jobs)
        return len(read_dataset(tmp_path / "set"))

    for seed, day in enumerate(["monday", "friday"]):
        noise(tmp_path / "cards" / day / "100RICOH" / "R001.JPG", seed)

    assert [build("cards", day, "100RICOH") for day in ("monday", "friday", "monday")] == [1, 2, 2]
    (tmp_path / "cards").rename(tmp_path / "moved")
    assert build("moved") == 2


def test_an_emptied_manifest_is_filled_again_and_the_counts_are_the_manifest_s(tmp_path, photos):
    jobs, manifest = folder_jobs(photos, Copies(), ["inpaint"]), tmp_path / "set" / "manifest.jsonl"
    build_dataset(tmp_path / "set", jobs)
    lines = manifest.read_text()

    manifest.write_text("")
    assert build_dataset(tmp_path / "set", jobs)["inpaint records"] == 3
    assert manifest.read_text() == lines
    manifest.write_text(lines.split("\n", 1)[1])
    assert build_dataset(tmp_path / "set", jobs)["inpaint records"] == 2


def test_a_transparent_result_and_swapped_maps_are_refused(tmp_path, capsys):
    room = np.array(Image.open(noise(tmp_path / "rooms" / "a.png")))
    noise(tmp_path / "maps" / "a.png")
    Image.fromarray(room[..., 0]).save(tmp_path / "maps" / "a.png")
    alpha = np.where(np.arange(64)[:, None] < 40, 255, 0).repeat(128, 1).astype(np.uint8)
    Image.fromarray(np.dstack([room, alpha])).save(noise(tmp_path / "cut" / "a.png"))

    assert dataset("folder", tmp_path / "cut", "-o", tmp_path / "set") == 1
    assert "38% is transparent" in capsys.readouterr().err
    assert (
        dataset("pairs", "depth", tmp_path / "rooms", tmp_path / "maps", "-o", tmp_path / "set")
        == 1
    )
    assert "Swap the two" in capsys.readouterr().err


def test_an_hdr_gives_exact_light_pairs_and_a_jpeg_none(tmp_path):
    light = torch.full((1, 3, 32, 64), 0.2)
    light[..., :8, :] = 2  # white on a screen, and grey once dimmed
    write_picture(tmp_path / "in" / "lamp.exr", frame_of(light, bits=32, linear=True))
    write_picture(tmp_path / "in" / "plain.jpg", frame_of(light.clamp(max=1)))

    build_dataset(tmp_path / "out", folder_jobs(tmp_path / "in", Copies(), ["light"]))

    records = read_dataset(tmp_path / "out")
    dim = next(pixels(r.output_image) for r in records if "dim" in r.instruction)
    assert len(records) == 8
    assert float(dim[0, 0, 0, 0]) == pytest.approx(1.055 * 0.7 ** (1 / 2.4) - 0.055, abs=0.003)
