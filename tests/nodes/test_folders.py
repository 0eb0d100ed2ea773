"""Load Folder with Save, through /prompt."""

import shutil

import pytest
from PIL import Image

from harness.server import PromptError
from support.files import exiftool
from support.graphs import put, template
from support.paths import EXAMPLES
from support.sphere import erp_rays, waves

TOUR = EXAMPLES.with_name("example_tour")


def test_one_prompt_finishes_a_folder_past_a_bad_file_and_a_second_does_only_that(server, hotel):
    folder = shutil.copytree(TOUR, server.base / "input" / "my tour")
    Image.open(TOUR / "room.jpg").resize((512, 256)).save(folder / "small.png")
    (folder / "rotten.jpg").write_bytes(b"\xff\xd8\xff")
    graph, results = template("finish_a_tour"), server.output / "tour" / "my tour"
    graph["1"]["inputs"]["folder"] = "my tour"

    room, rotten, small = server.wait(server.queue(graph))["1"]["queued"]

    with pytest.raises(PromptError, match=r"rotten\.jpg is cut off"):
        server.wait(rotten)
    assert "pitch 6.0" in server.wait(room)["3"]["note"][0].replace("5.9", "6.0").replace(
        "6.1", "6.0"
    )
    assert server.wait(small)["4"]["files"][0]["filename"] == "small.jpg"
    assert "rotten.jpg FAILED: rotten.jpg is cut off" in server.wait(small)["1"]["note"][0]
    assert sorted(path.name for path in results.iterdir()) == ["quay.jpg", "room.jpg", "small.jpg"]
    assert exiftool(results / "room.jpg").items() >= {
        ("Artist", "Greg Zaal"),
        ("ProjectionType", "equirectangular"),
    }
    shutil.copy(TOUR / "quay.jpg", folder / "rotten.jpg")
    assert server.run(graph) == [results / "rotten.jpg"]
    assert "All 4 pictures" in server.wait(server.queue(graph))["1"]["note"][0]
    graph["1"]["inputs"]["file"] = "room.jpg"
    with pytest.raises(PromptError, match="in the output folder already"):
        server.run(graph)


def test_another_folder_with_the_same_names_is_not_taken_for_done(server):
    graph = template("finish_a_tour")
    for house in ("house A", "house B"):
        (server.base / "input" / house).mkdir()
        put(server, f"{house}/R001.png", waves(erp_rays(256)))
        put(server, f"{house}/R002.png", waves(erp_rays(256)))
        graph["1"]["inputs"]["folder"] = house

        (second,) = server.wait(server.queue(graph))["1"]["queued"]

        assert "R001.png was not levelled" in server.wait(second)["1"]["note"][0]
        assert len([*(server.output / "tour" / house).iterdir()]) == 2
