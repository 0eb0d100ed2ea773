"""`omnipano convert FOLDER FOLDER`."""

import json
import os
import shutil
import threading
import time
import weakref
from pathlib import Path
from typing import NamedTuple

import psutil
import pytest
import torch
from PIL import Image

from omnipano.cli import main
from omnipano.sphere_core.files.converting import Conversion
from omnipano.sphere_core.files.reading import Reading
from omnipano.sphere_core.files.writing import write_picture
from omnipano.sphere_core.folders import conversion
from omnipano.sphere_core.folders.results import ResultWriter
from omnipano.sphere_core.folders.survey import FolderSource, FolderView
from omnipano.sphere_core.metrics import ws_psnr
from omnipano.sphere_core.runtime.progress import cancel_checks, check_interrupt
from omnipano.sphere_core.runtime.report import Report
from support.files import as_from_a_camera, exiftool, write_tags
from support.frames import frame_of
from support.graphs import pixels
from support.lenses import flawed_pair, with_plain_ring
from support.paths import EXAMPLES
from support.sphere import erp_rays, waves
from support.tours import contents, scene, tour

IN, OUT = Path("tour"), Path("out")
RECORD = OUT / ".omnipano-results.jsonl"


class Run(NamedTuple):
    status: int
    written: list[str]
    said: str

    @property
    def last_line(self):
        return self.said.splitlines()[-1].removeprefix("omnipano: ")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def convert(capsys):
    def run(options="", source=IN, output=OUT):
        status = main(["convert", str(source), str(output), *options.split()])
        out, said = capsys.readouterr()
        return Run(status, [Path(p).relative_to(output).as_posix() for p in out.split()], said)

    return run


@pytest.mark.slow
def test_a_folder_is_levelled_and_healed_past_a_bad_file_and_only_once(convert):
    shutil.copytree(EXAMPLES.with_name("example_tour"), IN)
    write_picture(IN / "waves.png", frame_of(waves(erp_rays(512))))
    (IN / "a.jpg").write_bytes((IN / "room.jpg").read_bytes()[:50_000])

    first = convert("--level --heal-nadir 15")

    assert first.status == 1 and first.written == ["quay.jpg", "room.jpg", "waves.png"]
    assert first.last_line == "3 of 4 converted. Failed: a.jpg (truncated file)."
    assert "waves.png: Not levelled" in first.said
    level, truth = pixels(OUT / "room.jpg"), pixels(EXAMPLES / "hotel_room.jpg")
    assert min((level.roll(k, -1) - truth).abs().mean() for k in range(-2, 3)) < 0.025
    assert exiftool(OUT / "quay.jpg")["Artist"] == "Greg Zaal"
    scene(IN / "a.jpg", 0)
    second = convert("--level --heal-nadir 15")
    assert second[:2] == (0, ["a.jpg"]) and second.last_line == "1 of 4 converted, 3 up to date."


def test_a_retouched_source_is_redone_even_with_its_size_and_time_kept(convert):
    tour(IN, "a.tif", "b.tif")
    convert("--format png")
    before = (IN / "a.tif").stat()
    scene(IN / "a.tif", 0, brightness=1.2)
    os.utime(IN / "a.tif", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (IN / "a.tif").stat().st_size == before.st_size

    again = convert("--format png")

    assert again[:2] == (0, ["a.png"]) and "as the source changed: a.tif" in again.said
    assert torch.equal(pixels(OUT / "a.png"), pixels(IN / "a.tif"))


def test_copies_are_up_to_date_and_are_read_only_once(convert, monkeypatch):
    tour(IN, "a.png", "up/b.png")
    convert()
    shutil.copytree(IN, "moved", copy_function=shutil.copy)
    shutil.copytree(OUT, "copy", copy_function=shutil.copy)

    assert convert("", "moved", "copy")[:2] == (0, [])

    monkeypatch.setattr("omnipano.sphere_core.folders.fingerprints._content_digest", None)
    assert convert("", "moved", "copy").last_line == "0 of 2 converted, 2 up to date."


def test_only_settings_that_bear_on_a_result_make_it_stale(convert):
    tour(IN, "a.png")
    mask = Image.new("L", (128, 64))
    mask.paste(255, (10, 28, 16, 34))
    mask.save("mask.png")
    shutil.copy("mask.png", "same.png")
    convert("--heal mask.png")

    assert convert("--heal same.png --faces axes --yaw 0 --format png").written == []
    mask.transpose(Image.Transpose.FLIP_LEFT_RIGHT).save("mask.png")
    assert convert("--heal mask.png").written == ["a.png"]
    assert "as the settings changed" in convert("--yaw 90").said
    assert torch.equal(pixels(OUT / "a.png"), pixels(IN / "a.png").roll(-32, -1))


def test_a_stale_result_s_faces_are_redone_and_its_obsolete_sidecar_goes(convert):
    as_from_a_camera(scene(IN / "a.jpg", 0))
    assert convert("--format hdr").written == ["a.hdr", "a.hdr.xmp"]
    assert len(convert("--to cube-faces").written) == 6
    (OUT / "a_up.jpg").unlink()
    assert len(convert("--to cube-faces").written) == 6

    scene(IN / "a.jpg", 0)

    assert convert("--format hdr").written == ["a.hdr"] and not (OUT / "a.hdr.xmp").exists()


def test_an_edited_result_stays_and_fails_the_run_only_once_it_is_stale(convert):
    tour(IN, "a.png", "b.png")
    convert()
    edited = scene(OUT / "a.png", 9).read_bytes()

    same, other = convert(), convert("--yaw 90")

    assert same.status == 0 and "edited since: a.png" in same.said
    assert other[:2] == (1, ["b.png"]) and "move or delete" in other.said
    assert other.last_line == "1 of 2 converted. Not redone: a.png."
    assert (OUT / "a.png").read_bytes() == edited
    (OUT / "a.png").unlink()
    assert convert("--yaw 90")[:2] == (0, ["a.png"])


def test_a_result_with_no_record_stays_and_its_source_is_not_even_read(convert):
    tour(IN, "b.png")
    (IN / "a.png").write_bytes(b"rotten")
    unknown = scene(OUT / "a.png", 9).read_bytes()

    run = convert()

    assert run[:2] == (1, ["b.png"]) and "no record" in run.said and "Failed" not in run.said
    assert (OUT / "a.png").read_bytes() == unknown


def test_another_tour_is_refused_but_a_retouched_one_and_a_reshot_room_are_redone(convert):
    names = ["1.png", "2.png", "3.png"]
    convert(source=tour(IN, *names))
    first = contents(OUT)

    other = convert(source=tour(Path("other/tour"), *names, "4.png", seed=10))

    assert other.status == 1 and "another tour" in other.said and contents(OUT) == first
    for seed, name in enumerate(names):
        scene(IN / name, seed, brightness=1.25)
    assert convert().written == names
    scene(IN / "2.png", 20)
    assert convert().written == ["2.png"]


@pytest.mark.parametrize(
    ("seeds", "before", "after", "status"),
    [
        ((0, 1), (10, 11), (12, 13), 0),  # the time zone was corrected
        ((1, 0), (10, 11), (11, 10), 0),  # renumbered
        ((5, 6), (10, 11), (10, 11), 0),  # retouched past recognition
        ((5, 6), (10, 11), (12, 13), 1),
        ((5, 6), (10, 10), (10, 10), 1),  # the clock stood still
    ],
)
def test_a_photograph_is_known_by_its_look_or_its_time(convert, seeds, before, after, status):
    def shoot(seeds, hours):
        for name, seed, hour in zip(("a.jpg", "b.jpg"), seeds, hours, strict=True):
            write_tags(scene(IN / name, seed), f"-DateTimeOriginal=2020:05:01 {hour}:00:00")

    shoot((0, 1), before)
    convert()
    shoot(seeds, after)

    assert convert().status == status


def test_a_result_whose_source_is_gone_stays_and_is_named(convert):
    convert(source=tour(IN, "a.png", "b.png"))
    (IN / "b.png").rename(IN / "c.png")

    assert "no source in this one: out/b.png." in convert().said and (OUT / "b.png").is_file()


def test_the_record_tells_no_path_place_or_time(convert, tmp_path):
    write_tags(as_from_a_camera(scene(IN / "a.jpg", 0)), "-DateTimeOriginal=2020:05:01 10:00:00")
    Image.new("L", (128, 64)).save("secret.png")

    convert(f"--keep-location --heal {tmp_path / 'secret.png'}", IN.absolute(), OUT.absolute())

    text = RECORD.read_text()
    assert json.loads(text)["version"] == 1
    assert not any(word in text for word in ("/", "\\", "tour", "secret", "Brest", "48.5", "2020:"))


def test_a_newer_record_is_refused(convert):
    convert(source=tour(IN, "a.png"))
    RECORD.write_text('{"version": 2}\n')

    run = convert("--yaw 9")

    assert run[:2] == (1, []) and "Update omnipano" in run.said
    assert RECORD.read_text() == '{"version": 2}\n'


@pytest.mark.parametrize("damage", [b"\xff\0{", b"[]", b'{"version": 1, "name": []}', b"{"])
def test_a_damaged_line_costs_no_file_and_no_other_line(convert, damage):
    convert(source=tour(IN, "a.png", "b.png"))
    before = contents(OUT)
    RECORD.write_bytes(RECORD.read_bytes().splitlines(keepends=True)[0] + damage)

    run = convert("--yaw 90")

    assert run[:2] == (1, ["a.png"]) and "was damaged" in run.said
    assert contents(OUT)["b.png"] == before["b.png"]
    assert convert("--yaw 90").last_line == "0 of 2 converted, 1 up to date. Not redone: b.png."


@pytest.mark.parametrize("renames", [6, 9, 12])
@pytest.mark.parametrize("is_redo", [False, True])
def test_a_run_that_is_stopped_between_files_is_finished_by_the_next(convert, renames, is_redo):
    tour(IN, "a.png", "b.png")
    convert("--to cube-faces --yaw 30", output="whole")
    if is_redo:
        convert("--to cube-faces")
    rename, done = Path.replace, []

    def stopping(draft, path):
        if len(done) < renames:
            done.append(rename(draft, path))
        if len(done) == renames and path.name.startswith("b"):
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", stopping)
        assert convert("--to cube-faces --yaw 30").status == 130
    again = convert("--to cube-faces --yaw 30")

    assert again.status == 0 and {name[0] for name in again.written} == {"b"}
    assert contents(OUT) == contents(Path("whole"))


def test_subfolders_are_mirrored_and_all_else_is_named_in_short(convert):
    tour(IN, "a.png", "up/a.png", "up/attic/b.jpg", ".trash/c.png", ".d.png")
    for name in ["x.HEIC", "up/clip.mp4", "links.json", *(f"r{k:03}.dng" for k in range(300))]:
        (IN / name).touch()

    run = convert()

    assert run[:2] == (0, ["a.png", "up/a.png", "up/attic/b.jpg"])
    for words in ("JPEG): x.HEIC.", "its own): up/clip.mp4.", "links.json", ".d.png, .trash."):
        assert words in run.said
    assert "r011.dng and 288 more" in run.said and len(run.said) < 600
    assert "HEIC" in convert(source=shutil.copytree(IN, "none", ignore=is_picture)).said


def is_picture(_, names):
    return [name for name in names if name.endswith((".png", ".jpg"))]


def test_results_inside_the_source_folder_are_never_read_as_sources(convert):
    tour(IN, "a.png", "up/b.png")

    for output in ("one", "two"):
        assert convert(output=IN / output).written == ["a.png", "up/b.png"]

    assert convert(output=IN / "one")[:2] == (0, [])


def test_two_files_of_one_stem_are_told_apart(convert):
    tour(IN, "IMG.jpg", "IMG.png")

    assert convert().written == ["IMG.jpg", "IMG.png"]
    assert convert("--format tif").written == ["IMG_jpg.tif", "IMG_png.tif"]
    scene(IN / "IMG_png.webp", 5)
    run = convert("--format tif")
    assert run[:2] == (1, []) and "has that name: IMG_png.webp" in run.said
    assert torch.equal(pixels(OUT / "IMG_png.tif"), pixels(IN / "IMG.png"))


def test_half_floats_are_refused_with_no_exr_and_bear_only_on_those(convert):
    tour(IN, "a.png")
    assert "--format exr" in convert("--half").said and not OUT.exists()
    write_picture(IN / "b.exr", frame_of(waves(erp_rays(64)), bits=32, linear=True))
    convert()

    run = convert("--half")

    assert run.written == ["b.exr"] and "only to the EXR files: 1 of 2" in run.said


def test_a_survey_is_lazy_kept_and_fresh_and_holds_one_picture():
    tour(IN, "a.png", "c.png", "up/d.png")
    (IN / "b.png").write_bytes(b"rotten")
    reading, alive = Reading(), []

    def read(path, report):
        assert not any(each() is not None for each in alive)
        return reading.placed(path, report)

    def corner(frame):
        alive.append(weakref.ref(frame.pixels))
        return int(frame.pixels[0, 0, 0, 0])

    def survey(enough=None):
        source = FolderSource(IN, "tour", read)
        frame = FolderView(source, source.contents().pictures[0]).load(Report())
        return frame.metadata.folder.survey(corner, enough)

    assert list(survey(1)) == ["a.png"] and len(alive) == 1
    assert survey() == survey() and len(alive) == 4
    scene(IN / "c.png", 7)
    names = "a.png", "c.png", "up/d.png"
    assert survey() == {name: Image.open(IN / name).getpixel((0, 0))[0] for name in names}

    def cancel():
        if len(alive) == 8:
            raise InterruptedError

    cancel_checks.append(cancel)
    try:
        with pytest.raises(InterruptedError):
            survey(2)
    finally:
        cancel_checks.remove(cancel)


@pytest.mark.slow
def test_a_plain_dual_fisheye_takes_the_lenses_of_its_camera_s_other_pictures(convert, hotel):
    def shoot(name, panorama, model="One", **flaws):
        write_picture(IN / name, frame_of(flawed_pair(panorama, 256, **flaws)))
        write_tags(IN / name, f"-EXIF:Model={model}")

    plain, options = with_plain_ring(hotel), "--from dual-fisheye --size 1024x512"
    shoot("plain.png", plain, gap=0.3)
    shoot("other.png", hotel, "Two", fov=205)
    assert "no better picture" in convert(options).said
    alone = ws_psnr(pixels(OUT / "plain.png"), plain)
    shoot("rich.png", hotel)

    run = convert(options)

    assert run.written == ["plain.png", "rich.png"] and "calibration of rich.png." in run.said
    assert "as the folder's other pictures changed: plain.png" in run.said
    assert ws_psnr(pixels(OUT / "plain.png"), plain) > 28 > alone + 3
    assert convert(options).written == []


def test_pictures_that_overlap_come_out_as_they_do_one_by_one(convert, monkeypatch):
    tour(IN, *(f"{name}.png" for name in "abcde"))
    (IN / "c.png").write_bytes((IN / "c.png").read_bytes()[:200])

    together = convert("--pitch 20")
    monkeypatch.setattr(conversion, "AT_ONCE", 1)
    singly = convert("--pitch 20", output="singly")

    assert together.written == singly.written == ["a.png", "b.png", "d.png", "e.png"]
    assert together.status == 1 and contents(OUT) == contents(Path("singly"))


def test_large_pictures_that_follow_a_small_one_run_their_steps_singly(convert, monkeypatch):
    for name, width in {"a": 64, "b": 256, "c": 256, "d": 256}.items():
        write_picture(IN / f"{name}.png", frame_of(waves(erp_rays(width))))
    room = psutil.virtual_memory()._replace(available=conversion.BYTES_A_VALUE * 3 * 256 * 128)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: room)
    run, running, counts = Conversion.run, [], []

    def counted(*words):
        running.append(1)
        time.sleep(0.1)  # in which another would join it
        counts.append(len(running))
        running.pop()
        return run(*words)

    monkeypatch.setattr(Conversion, "run", counted)

    assert convert("--pitch 20").status == 0
    assert counts == [1, 1, 1, 1]


def test_ctrl_c_stops_the_pictures_in_flight_and_the_next_run_goes_on(convert, monkeypatch):
    tour(IN, *(f"{name}.png" for name in "abcd"))
    run, write, threads = Conversion.run, ResultWriter.write, torch.get_num_threads()
    busy, outlasted = threading.Event(), []

    def slow_at_c(self, frame, output, report):
        if output.stem == "c":
            busy.set()
            for _ in range(1000):
                check_interrupt()
                time.sleep(0.01)
            outlasted.append(output)
        return run(self, frame, output, report)

    def interrupted_at_b(self, writers):
        if self.target.name == "b" and busy.wait(60):
            raise KeyboardInterrupt
        write(self, writers)

    with monkeypatch.context() as patch:
        patch.setattr(Conversion, "run", slow_at_c)
        patch.setattr(ResultWriter, "write", interrupted_at_b)
        stopped = convert("--pitch 20")

    assert (stopped.status, stopped.written) == (130, ["a.png"]) and not outlasted
    assert torch.get_num_threads() == threads
    assert convert("--pitch 20").written == ["b.png", "c.png", "d.png"]
