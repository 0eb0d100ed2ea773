"""`omnipano tour`: what the site holds, and what a rebuild keeps, redoes and refuses."""

import json
import os
import shutil

import numpy as np
import pytest
from PIL import Image

from omnipano.cli import main
from omnipano.sphere_core.files.player import data_of
from support.files import write_tags
from support.tours import scene, tour

LINKS = {"a": [("b", 10)], "b": [("a", -170), ("c", 90)], "c": [("b", -90)]}


@pytest.fixture
def build(tmp_path, capsys):
    """Runs the command, and gives what it said."""

    def run(folder="house", site="site", *options, status=0):
        assert main(["tour", str(tmp_path / folder), str(tmp_path / site), *options]) == status
        return capsys.readouterr().err

    return run


@pytest.fixture
def house(tmp_path, build):
    """Three rooms in a row, whose plan was written by hand with the fewest fields, and built."""
    folder = tour(tmp_path / "house", "a.png", "b.png", "c.png")
    rooms = [
        {"file": f"{name}.png", "links": [{"to": to, "yaw": yaw} for to, yaw in links]}
        for name, links in LINKS.items()
    ]
    (folder / "tour.json").write_text(json.dumps({"version": 1, "rooms": rooms}))
    build()
    return folder


def rooms_of(site):
    rooms = data_of((site / "index.html").read_text(encoding="utf-8"))["rooms"]
    return {room["id"]: room for room in rooms}


def links_of(site):
    rooms = rooms_of(site).items()
    return {name: [(link["to"], link["yaw"]) for link in room["links"]] for name, room in rooms}


def shows(site, room, source):
    pictures = (site / rooms_of(site)[room]["levels"][-1]["eyes"][0], source)
    shown, truth = (np.array(Image.open(path), float) for path in pictures)
    return np.abs(shown - truth).mean() < 5


def stamps(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.name: (path.stat().st_ino, path.stat().st_mtime_ns) for path in files}


def test_a_first_run_lists_the_rooms_in_natural_order_and_publishes_no_tags(tmp_path, build):
    folder = tour(tmp_path / "house", "room_10.jpg", "room_2.jpg", "up/bath.jpg")
    write_tags(folder / "room_2.jpg", "-GPSLatitude=48.5", "-XMP:City=Brest", "-Model=ThetaZ9")

    build("house", "site", "--title", "Flat")

    titles = [room["title"] for room in rooms_of(tmp_path / "site").values()]
    assert titles == ["room 2", "room 10", "up / bath"]
    plan = json.loads((folder / "tour.json").read_bytes())
    assert (plan["version"], plan["title"], len(plan["rooms"])) == (1, "Flat", 3)
    for path in (tmp_path / "site").rglob("*.*"):
        assert not any(word in path.read_bytes() for word in (b"Brest", b"ThetaZ9", b"Exif"))


def test_a_rebuild_redoes_only_what_changed(house, build, tmp_path):
    site = tmp_path / "site"
    before, plan = stamps(site), stamps(house)
    assert links_of(site) == LINKS

    build()
    assert stamps(site) == before and stamps(house) == plan

    scene(house / "b.png", 9)
    said = build()
    kept = stamps(site).items() & before.items()
    assert len(kept) == 2 * (len(before) - 1) // 3 and len(stamps(site)) == len(before)
    assert links_of(site) == LINKS and shows(site, "b", house / "b.png")
    assert "b.png has changed, and keeps its links" in said


def test_links_follow_their_pictures_through_swapped_names_and_a_renamed_folder(
    house, build, tmp_path
):
    first = shutil.copy(house / "a.png", tmp_path)
    for old, new in ("ax", "ba", "xb"):
        (house / f"{old}.png").rename(house / f"{new}.png")
    house.rename(tmp_path / "flat")

    said = build("flat")

    assert links_of(tmp_path / "site") == LINKS and shows(tmp_path / "site", "a", first)
    assert "a.png is now b.png, and keeps its 2 links" in said and "0 were encoded" in said


def test_a_removed_room_leaves_the_site_and_comes_back_with_its_links(house, build, tmp_path):
    site = tmp_path / "site"
    picture = site / rooms_of(site)["b"]["levels"][0]["eyes"][0]
    (house / "b.png").rename(tmp_path / "aside.png")
    (house / "c.png").rename(house / "b.png")  # as when the rest are renumbered

    assert "b.png is gone, so its room is left out, with its 4 links" in build()
    assert links_of(site) == {"a": [], "c": []} and not picture.exists()

    (tmp_path / "aside.png").rename(house / "hall.png")
    scene(house / "a b.png", 7)
    said = build()
    assert links_of(site) == LINKS | {"a-b": []}
    assert "hall.png is back" in said and "New, with no links yet: a b.png" in said


def test_a_bad_picture_stops_no_other_and_keeps_its_links_in_the_plan(house, build, tmp_path):
    good = (house / "c.png").read_bytes()
    (house / "c.png").write_bytes(good[:200])
    Image.new("RGB", (60, 50)).save(house / "flat.jpg")

    said = build(status=1)

    assert "written without c.png, flat.jpg" in said and "cut off" in said
    assert links_of(tmp_path / "site") == {"a": LINKS["a"], "b": LINKS["b"][:1]}
    (house / "c.png").write_bytes(good)
    (house / "flat.jpg").unlink()
    build()
    assert links_of(tmp_path / "site") == LINKS


def test_a_depth_map_is_no_room(house, build, tmp_path):
    Image.linear_gradient("L").resize((128, 64)).save(house / "a_depth.png")

    assert "Left out (a depth map): a_depth.png" in build()
    assert links_of(tmp_path / "site") == LINKS


def test_it_replaces_no_page_but_its_own(house, build, tmp_path):
    tour(tmp_path / "other", "a.png", seed=20)
    (tmp_path / "other" / "lobby.png").write_bytes((house / "c.png").read_bytes())
    index = tmp_path / "site" / "index.html"

    assert "holds another tour" in build("other", status=1)
    assert "holds the original pictures" in build("house", "house", status=1)
    index.write_bytes(index.read_bytes() + b"<p>Mine")
    assert "was edited" in build(status=1) and index.read_bytes().endswith(b"Mine")


def test_a_site_inside_its_folder_is_not_taken_for_rooms(house, build):
    build("house", "house/site")
    build("house", "site")

    assert links_of(house / "site") == links_of(house.with_name("site")) == LINKS


def test_a_subfolder_of_rooms_is_not_made_the_site(house, build):
    scene(house / "upstairs" / "bath.png", 5)

    assert "holds the original pictures" in build("house", "house/upstairs", status=1)
    assert [path.name for path in (house / "upstairs").iterdir()] == ["bath.png"]


def test_a_conversion_doesn_t_list_the_plan_as_left_out(house, tmp_path, capsys):
    (house / "notes.json").touch()

    assert main(["convert", str(house), str(tmp_path / "copies")]) == 0

    said = capsys.readouterr().err
    assert "notes.json" in said and "tour.json" not in said


def test_the_plan_of_a_read_only_folder_lies_in_the_site(tmp_path, build, monkeypatch):
    folder, access = tour(tmp_path / "house", "a.png"), os.access
    monkeypatch.setattr(os, "access", lambda path, mode: path != folder and access(path, mode))

    assert str(tmp_path / "site" / "tour.json") in build()
    assert (tmp_path / "site" / "tour.json").exists() and not (folder / "tour.json").exists()

    before = stamps(tmp_path / "site")
    tour(tmp_path / "other", "a.png", seed=20)
    assert "holds another tour" in build("other", status=1)
    build()
    assert stamps(tmp_path / "site") == before


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"version": 2}', "Update omnipano"),
        ('{"scenes": []}', "no omnipano tour"),
        ('{"version": 1,', "line 1"),
        ('{"version": 1, "rooms": [{"file": "a.png", "titel": "A"}]}', "'titel'"),
        ('{"version": 1, "rooms": [{"file": "a.png", "links": [{"to": "z"}]}]}', "no room's id"),
        ('{"version": 1, "rooms": [{"file": "a.png", "view": {"yaw": NaN}}]}', "yaw must be"),
        ('{"version": 1, "rooms": [{"file": "a.png"}, {"file": "a.jpg"}]}', "two rooms"),
    ],
)
def test_a_plan_that_can_t_be_read_is_refused_and_kept(tmp_path, build, text, cause):
    plan = tour(tmp_path / "house", "a.png") / "tour.json"
    plan.write_text(text)

    assert cause in build(status=1)
    assert plan.read_text() == text and not (tmp_path / "site").exists()
