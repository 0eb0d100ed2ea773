"""`omnipano convert FOLDER FOLDER`."""

import shutil
from pathlib import Path

import pytest

from omnipano.cli import main
from omnipano.sphere_core.files.writing import write_picture
from support.files import exiftool
from support.frames import frame_of
from support.graphs import pixels
from support.paths import EXAMPLES
from support.sphere import erp_rays, waves


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_picture(tmp_path / "in.png", frame_of(waves(erp_rays(512))))


def convert(line):
    return main(["convert", *line.split()])


def test_a_folder_is_levelled_and_healed_past_a_bad_file_and_only_once(tmp_path, capsys):
    shutil.copytree(EXAMPLES.with_name("example_tour"), "tour")
    shutil.copy("in.png", "tour/waves.png")
    (tmp_path / "tour" / "rotten.jpg").write_bytes(b"\xff\xd8\xff")

    assert convert("tour done --level --heal-nadir 15") == 1

    said = capsys.readouterr().err
    assert "rotten.jpg failed" in said and "waves.png: Not levelled" in said
    level, truth = pixels("done/room.jpg"), pixels(EXAMPLES / "hotel_room.jpg")
    assert min((level.roll(k, -1) - truth).abs().mean() for k in range(-2, 3)) < 0.025
    assert exiftool("done/quay.jpg")["Artist"] == "Greg Zaal"
    shutil.copy("tour/quay.jpg", "tour/rotten.jpg")
    assert convert("tour done") == 0
    assert capsys.readouterr().out.split() == [str(Path("done/rotten.jpg"))]
