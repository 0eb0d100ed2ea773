"""The user's words and rejections belong to the scene, and outlive every build."""

import json
import shutil

import pytest
from PIL import Image, PngImagePlugin

from omnipano.omni_core.any2omni.generation_pairs import folder_jobs
from omnipano.omni_core.any2omni.given_pairs import paired_jobs
from omnipano.omni_core.rooms.boxes.pairs import box_room_job
from omnipano.sphere_core.datasets.building import build_dataset, summarise
from omnipano.sphere_core.datasets.copies import Copies
from omnipano.sphere_core.datasets.listing import Listing
from omnipano.sphere_core.datasets.manifest import read_all, read_dataset, scenes_of
from omnipano.sphere_core.datasets.review import Review, judge, pairs_of, reword
from omnipano.sphere_core.datasets.wording import correct_alike
from support.datasets import Counting, noise

ALL = ("text", "inpaint", "outpaint")


class Project:
    """Three captioned panoramas, and their dataset."""

    def __init__(self, base):
        self.photos, self.set = base / "photos", base / "set"
        for seed, name in enumerate("abc"):
            noise(self.photos / f"{name}.png", seed).with_suffix(".txt").write_text(f"Room {name}")

    def build(self, width=128, turns=2, tasks=ALL, captioner=None):
        jobs = folder_jobs(self.photos, Copies(width, turns), tasks, captioner)
        return summarise(build_dataset(self.set, jobs))

    def code(self, name):
        cards = Review(self.set).cards
        return next(c.code for c in cards if c.covers[0].record.scene.endswith(f"/{name}"))

    def words(self, name):
        return [r.instruction for r in read_dataset(self.set) if r.scene.endswith(f"/{name}")]

    def edit_manifest(self, change):
        manifest = self.set / "manifest.jsonl"
        lines = [json.loads(line) for line in manifest.read_text().splitlines()]
        change(lines)
        manifest.write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def copy_of(caption):
    return [caption, f"Inpaint: {caption}", "outpaint", f"outpaint: {caption}"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def rate(project):
    tags = PngImagePlugin.PngInfo()
    tags.add_text("Rating", "5")
    for path in project.photos.glob("*.png"):
        Image.open(path).copy().save(path, pnginfo=tags)


def take_out_and_put_back(project):
    for name in "ab":
        (project.photos / f"{name}.png").rename(project.photos / f".{name}.png")
    project.build()
    for name in "ab":
        (project.photos / f".{name}.png").rename(project.photos / f"{name}.png")


def rename(project):
    project.photos = project.photos.rename(project.photos.with_name("trip"))


def stop(project):
    def progress(items):
        for index, item in enumerate(items):
            if index == 1 and hasattr(item, "is_done"):
                raise KeyboardInterrupt
            yield item

    with pytest.raises(KeyboardInterrupt):
        build_dataset(project.set, folder_jobs(project.photos, Copies(64, 2)), progress)


CHANGES = {
    "another width": lambda project: project.build(width=64),
    "tasks off": lambda project: project.build(tasks=["outpaint"]),
    "fewer turns": lambda project: project.build(turns=1),
    "a star rating": rate,
    "a source gone": take_out_and_put_back,
    "a renamed folder": rename,
    "a renamed folder and another width": lambda p: (rename(p), p.build(width=64), rate(p)),
    "a deleted scene": lambda project: shutil.rmtree(project.set / "photos_whole"),
    "a stopped build": stop,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.slow
def test_words_and_rejections_outlive_a_rebuild(project, change):
    project.build()
    (text,) = [c for c, r in pairs_of(project.set).items() if r.instruction == "Room c"][:1]
    reword(project.set, {project.code("a"): "A green hall"})
    judge(project.set, f"{project.code('b')}, {text}")

    CHANGES[change](project)
    project.build(turns=3)

    assert project.words("a") == copy_of("A green hall") * 3
    assert project.words("b") == []
    assert sorted(project.words("c")) == sorted((copy_of("Room c") * 3)[1:])
    assert len(set(scenes_of(read_all(project.set)))) == 3
    judge(project.set, restore=project.code("b"))
    assert project.words("b") == copy_of("Room b") * 3


def test_edits_that_only_the_manifest_holds_outlive_a_rebuild(project):
    def edit(lines):
        lines[0]["instruction"] = "A green hall"
        lines[9]["instruction"] = "Fill the gap"
        lines.append({**lines[8], "instruction": "Another caption"})
        lines[16]["rejected"] = True
        del lines[18]

    project.build()
    project.edit_manifest(edit)
    (project.set / "rejected.txt").write_text("photos_whole/c_png_1/hole.png\n")

    project.build(tasks=["outpaint"])
    project.build(width=64)

    assert project.words("a") == copy_of("A green hall") * 2
    first = ["Room b", "Fill the gap", "outpaint", "outpaint: Room b", "Another caption"]
    assert project.words("b") == first + copy_of("Room b")
    ends = ["Room c", "outpaint", "outpaint: Room c"]
    assert project.words("c") == ["Inpaint: Room c", "outpaint: Room c", *ends]


def test_a_build_that_changes_nothing_leaves_an_edited_manifest_as_it_is(project):
    project.build()
    project.edit_manifest(lambda lines: lines.sort(key=lambda line: line["task"]))
    project.edit_manifest(lambda lines: lines[-2].update(instruction="A loft"))
    before = (project.set / "manifest.jsonl").read_text()

    project.build()

    assert (project.set / "manifest.jsonl").read_text() == before


def test_a_scene_rejected_pair_by_pair_stays_out_with_its_new_copies(project):
    project.build(turns=1)
    judge(project.set, ",".join([*pairs_of(project.set)][:3]))

    project.build(turns=2)

    assert project.words("a") == []
    judge(project.set, restore=project.code("a"))
    assert project.words("a") == copy_of("Room a") * 2


def test_a_caption_that_names_a_side_stays_off_turned_copies(project):
    project.build()
    code = project.code("a")

    reword(project.set, {code: "A door on my left"})
    project.build(width=64)

    assert project.words("a") == [*copy_of("A door on my left"), "Inpaint", "outpaint"]
    reword(project.set, {code: "A door"})
    assert project.words("a") == copy_of("A door") * 2


@pytest.mark.parametrize("tasks", [ALL, ["inpaint"]])
def test_a_scene_with_no_caption_can_be_given_one(project, tasks):
    (project.photos / "a.txt").unlink()
    project.build(turns=1, tasks=tasks)

    reword(project.set, {project.code("a"): "A loft"})

    expected = copy_of("A loft") if "text" in tasks else ["Inpaint: A loft"]
    assert project.words("a") == expected
    project.build(turns=1, tasks=tasks, captioner=Counting())
    assert project.words("a") == expected


def test_the_later_of_a_caption_file_and_a_rewording_wins(project):
    project.build(turns=1)
    reword(project.set, {project.code("a"): "A green hall"})
    (project.photos / "a.txt").write_text("A lobby")

    assert "a changed caption file replaces: 1" in project.build(turns=1)

    assert project.words("a") == copy_of("A lobby")
    assert "A green hall" in (project.set / "review.json").read_text()
    reword(project.set, {project.code("a"): "A foyer"})
    project.build(width=64, turns=1)
    assert project.words("a") == copy_of("A foyer")


def test_a_pair_s_code_outlives_the_rewording_of_its_scene(project):
    project.build()
    _, hole, _, turned_caption, *_ = pairs_of(project.set)
    reword(project.set, {project.code("a"): "Go left"})

    judge(project.set, f"{hole} {turned_caption}")

    assert project.words("a") == ["Go left", "outpaint", "outpaint: Go left", "Inpaint", "outpaint"]


def test_a_scene_s_caption_covers_pairs_of_a_later_build_of_another_kind(project, tmp_path):
    for name in "abc":
        Image.linear_gradient("L").resize((128, 64)).save(noise(tmp_path / "maps" / f"{name}.png"))
    project.build(turns=1)
    reword(project.set, {project.code("a"): "A loft"})
    judge(project.set, project.code("b"))

    build_dataset(project.set, paired_jobs(tmp_path / "maps", project.photos, "depth", Copies()))

    assert (project.words("a"), project.words("b")) == ([*copy_of("A loft"), "A loft"], [])
    assert [card.title for card in Review(project.set).cards] == ["scene", "depth"] * 3


def test_two_pictures_of_one_name_are_two_scenes(tmp_path):
    for seed, day in enumerate(["monday", "friday"]):
        noise(tmp_path / "cards" / day / "100RICOH" / "R001.JPG", seed)
    build_dataset(tmp_path / "set", folder_jobs(tmp_path / "cards", Copies(), ["inpaint"]))
    first, _ = Review(tmp_path / "set").cards
    reword(tmp_path / "set", {first.code: "A loft"})

    build_dataset(tmp_path / "set", folder_jobs(tmp_path / "cards", Copies(64), ["inpaint"]))

    assert [r.instruction for r in read_dataset(tmp_path / "set")] == ["Inpaint: A loft", "Inpaint"]


def test_every_record_is_on_one_card_and_a_renamed_object_is_renamed_in_its_addition(tmp_path):
    build_dataset(tmp_path, [box_room_job("room_0_00000", 64)])
    cards = Review(tmp_path).cards
    shown = [line.record for card in cards for line in card.lines]
    assert sorted(map(repr, shown)) == sorted(map(repr, read_all(tmp_path)))
    removal = next(card for card in cards if card.title == "remove")
    code = next(iter(removal.wordings))

    reword(tmp_path, {code: removal.words(code).replace("table", "desk")})
    build_dataset(tmp_path, [box_room_job("room_0_00000", 96)])

    desks = [r.instruction for r in read_dataset(tmp_path) if "desk" in r.instruction]
    assert desks == ["Remove the desk on my right", "Add the purple desk on my right"]


@pytest.mark.parametrize(
    ("new", "other"),
    [
        ("Remove the lamp on my left.", "Put the lamp to my left."),
        ("Remove the red tv on my left.", "Put the red tv to my left."),
        ("Get rid of that thing", "Put the tv to my left."),
        ("Delete the tv on my left.", "Put the tv to my left."),
        ("Remove the tv on my left by the bed.", "Put the tv to my left by the bed."),
    ],
)
def test_a_correction_spreads_to_other_wordings(new, other):
    assert correct_alike("Remove the tv on my left.", new, "Put the tv to my left.") == other


def test_a_manifest_that_no_build_made_is_reviewed_in_place(project):
    fields = {"input_images": [], "output_image": "../photos/a.png"}
    lines = [
        {**fields, "task": "text", "instruction": "A hall"},
        {**fields, "task": "inpaint", "instruction": "Inpaint: A hall"},
        {**fields, "task": "text", "instruction": "A shed", "output_image": "../photos/c.png"},
    ]
    lines[1]["input_images"] = ["../photos/b.png"]
    project.set.mkdir()
    (project.set / "manifest.jsonl").write_text("\n".join(map(json.dumps, lines)))
    code = Review(project.set).cards[0].code

    reword(project.set, {code: "A loft"})

    assert [r.instruction for r in read_dataset(project.set)][:2] == ["A loft", "Inpaint: A loft"]
    judge(project.set, code)
    assert [r.instruction for r in read_dataset(project.set)] == ["A shed"]
    judge(project.set, restore=code)
    assert len(read_dataset(project.set)) == 3


def test_a_plain_folder_is_reviewed_in_its_own_files(project):
    first, second, _ = Review(project.photos).cards

    reword(project.photos, {first.code: "A loft"})
    judge(project.photos, second.code)

    assert (project.photos / "a.txt").read_text() == "A loft"
    assert [r.instruction for r in read_dataset(project.photos)] == ["A loft", "Room c"]


def test_a_review_from_a_later_release_stops_a_build(project):
    project.build()
    (project.set / "review.json").write_text('{"version": 2}')

    with pytest.raises(ValueError, match="Update omnipano"):
        project.build(width=64)
    assert not (project.set / ".replaced").exists()


def test_a_bad_picture_is_named_and_skipped(project):
    noise(project.photos / "flat.jpg", size=(60, 80))
    (project.photos / "cut.png").write_bytes((project.photos / "a.png").read_bytes()[:500])

    skipped = [line for line in project.build().splitlines() if line.startswith("Skipped")]

    assert len(skipped) == 2 and "cut.png" in skipped[0] and "flat.jpg" in skipped[1]
    assert len(read_dataset(project.set)) == 24


@pytest.mark.parametrize("is_older", [False, True])
def test_a_deleted_subfolder_leaves_the_dataset(tmp_path, is_older):
    for seed, name in enumerate(["photos/monday", "photos/friday", "elsewhere"]):
        noise(tmp_path / name / "a.png", seed)
    for name in ("elsewhere", "photos"):
        build_dataset(tmp_path / "set", folder_jobs(tmp_path / name, Copies(), ["inpaint"]))
    for path in (tmp_path / "set").rglob("scene.json") if is_older else ():
        note = json.loads(path.read_text())
        kept = ("version", "digest", "origin", "batch", "counts", "lines")
        path.write_text(json.dumps({key: note[key] for key in kept}))
    shutil.rmtree(tmp_path / "photos" / "friday")

    build_dataset(tmp_path / "set", folder_jobs(tmp_path / "photos", Copies(), ["inpaint"]))

    assert [r.scene for r in read_dataset(tmp_path / "set")] == ["elsewhere/a", "monday/a"]


@pytest.mark.parametrize(
    "table",
    [
        "file_name;text\na.png;A hall, it's wide, and tall\n",
        'File_Name,Caption\r\n\r\na.png,"A hall, it\'s wide, and tall"\r\n,\r\n',
        "File Name\tText\na.png\tA hall, it's wide, and tall\n",
    ],
)
def test_a_spreadsheet_s_table_is_read(tmp_path, table):
    picture = noise(tmp_path / "a.png")
    (tmp_path / "metadata.csv").write_text(table, newline="")

    assert Listing.of(tmp_path).captions == {picture: "A hall, it's wide, and tall"}
