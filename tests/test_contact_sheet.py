"""The contact sheet that ends `omnipano convert FOLDER FOLDER`."""

import json
import math
import os
from base64 import b64decode
from pathlib import Path

import pytest
import torch
from PIL import Image

from omnipano.cli import main
from omnipano.sphere_core.folders.thumbnails import Thumbnails, source_nadir
from omnipano.sphere_core.frames.frame import Frame
from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.steps.tone_map import ToneMap
from support.files import as_from_a_camera, write_tags
from support.sheets import cards_of
from support.sphere import erp_rays
from support.tours import scene, tour

IN, OUT = Path("tour"), Path("out")
SHEET, RECORD = OUT / "_contact-sheet.html", OUT / ".omnipano-results.jsonl"
DOUBT = "It <b>may</b> be wrong."


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def convert(capsys):
    def run(options="", source=IN, output=OUT):
        main(["convert", str(source), str(output), *options.split()])
        return capsys.readouterr().err

    return run


@pytest.fixture
def doubt_b(monkeypatch):
    """`--tone-map` doubts the picture called b."""

    def fit(_, frames, report):
        if frames[0].metadata.name == "b":
            report.doubt(DOUBT)
        return lambda frame: frame

    monkeypatch.setattr(ToneMap, "fit", fit)


def directions(path, width=256):
    """Store a panorama whose colour at each direction is (1 + that direction) / 2."""
    colours = (1 + erp_rays(width).reshape(width // 2, width, 3)) * 127.5
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(colours.round().byte().numpy()).save(path)
    return path


def seen_at(view, across, down):
    colour = view.getpixel((int(across * view.width), int(down * view.height)))
    return [value / 127.5 - 1 for value in colour]


def test_the_views_show_the_camera_s_own_nadir_and_the_result_s_horizon(convert):
    tags = "-XMP-GPano:ProjectionType=equirectangular", "-XMP-GPano:PosePitchDegrees=30"
    write_tags(directions(IN / "a.png"), *tags)

    convert("--yaw 90")

    before, after, horizon = cards_of(SHEET)[0].views
    right = math.atan(0.5 * math.tan(math.radians(35)))
    for nadir in (before, after):
        assert seen_at(nadir, 0.5, 0.5) == pytest.approx([0, -1, 0], abs=0.06)
        expected = [math.sin(right), -math.cos(right), 0]
        assert seen_at(nadir, 0.75, 0.5) == pytest.approx(expected, abs=0.06)
    ahead_of_a_raised_camera = [0, -0.5, math.sqrt(0.75)]
    assert seen_at(horizon, 0.25, 0.5) == pytest.approx(ahead_of_a_raised_camera, abs=0.06)
    assert seen_at(horizon, 0.5, 0.5) == pytest.approx([1, 0, 0], abs=0.06)


def test_the_nadir_is_shown_before_and_after_it_is_healed(convert):
    picture = Image.new("RGB", (256, 128), "tan")
    picture.paste("black", (0, 122, 256, 128))
    IN.mkdir()
    picture.save(IN / "a.jpg")

    convert("--heal-nadir 15")

    before, after, _ = cards_of(SHEET)[0].views
    assert max(seen_at(before, 0.5, 0.5)) < -0.8
    assert seen_at(after, 0.5, 0.5) == pytest.approx(seen_at(before, 0.1, 0.1), abs=0.1)


def test_doubts_and_failures_come_first_and_outlast_their_run(convert, doubt_b, monkeypatch):
    tour(IN, "a.png", "b.png", "up/客厅 & 'hall'.png")
    (IN / "z.png").write_bytes(b"rotten")
    convert("--tone-map")
    first = cards_of(SHEET)
    assert [card.name for card in first] == ["b.png", "z.png", "a.png", "up/客厅 & 'hall'.png"]
    assert [card.is_marked for card in first] == [True, True, False, False]
    assert first[0].texts == [DOUBT] and first[1].texts[0].startswith("Failed: ")
    (IN / "z.png").unlink()
    scene(IN / "a.png", 0, brightness=1.2)
    monkeypatch.setattr("omnipano.sphere_core.folders.review.Reading", None)

    some, none = convert("--tone-map"), convert("--tone-map")

    for said in (some, none):
        assert f"Check b.png: {DOUBT}" in said and f"the 1 to check first: {SHEET}" in said
    b, a, hall = cards_of(SHEET)
    assert (b, hall) == (first[0], first[3]) and a.views != first[2].views


def test_a_deleted_sheet_is_made_again_from_the_files(convert, doubt_b):
    tour(IN, "a.png", "b.png")
    convert("--tone-map")
    first = SHEET.read_bytes()
    SHEET.unlink()

    assert "0 of 2 converted" in convert("--tone-map")

    assert SHEET.read_bytes() == first


def test_an_edited_result_is_shown_as_it_is_now_without_its_doubts(convert, doubt_b):
    tour(IN, "b.png")
    convert("--tone-map")
    Image.new("RGB", (128, 64), "red").save(OUT / "b.png")

    assert "Check" not in convert("--tone-map")

    (card,) = cards_of(SHEET)
    assert not card.is_marked and "edited" in card.texts[0]
    assert seen_at(card.views[1], 0.5, 0.5) == pytest.approx([1, -1, -1], abs=0.05)


def test_results_of_an_older_record_say_that_their_warnings_are_unknown(convert):
    tour(IN, "a.png")
    convert()
    line = json.loads(RECORD.read_text().splitlines()[-1])
    del line["doubts"], line["is_sphere"]
    RECORD.write_text(json.dumps(line))
    SHEET.unlink()

    said = convert()

    assert "1 up to date" in said and "no record of their warnings: a.png" in said
    assert len(cards_of(SHEET)[0].views) == 3


def test_a_user_s_file_and_an_edited_sheet_stay(convert):
    tour(IN, "a.png")
    OUT.mkdir()
    SHEET.write_text("mine")
    second, third = (OUT / f"_contact-sheet-{number}.html" for number in (2, 3))
    assert str(second) in convert()
    edited = second.read_bytes().replace(b"a.png", b"hall")
    second.write_bytes(edited)

    assert str(third) in convert() and str(third) in convert("--yaw 90")

    assert SHEET.read_text() == "mine" and second.read_bytes() == edited


def test_a_sheet_holds_no_tags_and_is_no_source_of_a_later_run(convert):
    as_from_a_camera(scene(IN / "a.jpg", 0))
    convert("--keep-location")

    said = convert("", OUT, "again")

    assert "1 of 1 converted" in said and "Left out" not in said
    assert all([name for name, _ in view.applist] == ["APP0"] for view in cards_of(SHEET)[0].views)


def test_results_that_are_no_spheres_get_no_sheet_but_keep_their_doubts(convert, doubt_b):
    tour(IN, "b.png")

    first, second = (convert("--to perspective --tone-map") for _ in range(2))

    assert "Contact sheet" not in first + second and not SHEET.exists()
    assert f"Check b.png: {DOUBT}" in second


def test_a_sheet_that_can_t_be_written_leaves_the_earlier_one(convert, monkeypatch):
    tour(IN, "a.png")
    convert()
    first = SHEET.read_bytes()
    (IN / "b.png").write_bytes(b"rotten")
    monkeypatch.setattr(os, "fsync", lambda _: os.close(-1))

    assert "The contact sheet could not be written" in convert()

    assert SHEET.read_bytes() == first and not list(OUT.glob("*.part"))


def test_the_views_of_pure_noise_stay_within_100_kilobytes():
    generator = torch.Generator().manual_seed(0)
    noise = torch.randint(2, (1, 3, 810, 1620), generator=generator, dtype=torch.uint8) * 255
    frame = Frame(noise, Equirect(1620, 810))

    thumbnails = Thumbnails.of(source_nadir(frame, "auto"), frame)

    assert all(b64decode(each).startswith(b"\xff\xd8") for each in thumbnails)
    assert sum(map(len, thumbnails)) <= 100_000
