"""Load Folder with Save, through /prompt and in the canvas."""

import shutil
import uuid
from contextlib import suppress
from typing import NamedTuple

import pytest
import torch
from PIL import Image

from harness.server import PromptError
from omnipano.sphere_core.metrics import ws_psnr
from support.canvas import load, strays
from support.files import exiftool
from support.graphs import node, ours, pixels, put, template
from support.lenses import flawed_pair, with_plain_ring
from support.paths import EXAMPLES
from support.sheets import cards_of
from support.sphere import cap, erp_rays, waves
from support.tours import contents, scene, tour

TOUR = EXAMPLES.with_name("example_tour")
SHEET = "_contact-sheet.html"


class Run(NamedTuple):
    written: list[str]
    report: str

    @property
    def headline(self):
        return self.report.splitlines()[0]


def run(server, graph):
    """Post a graph once, and wait for all that it queues."""
    first = server.wait(server.queue(graph))
    queued, report = (
        [i for own in first.values() for i in own.get(k, ())] for k in ("queued", "report")
    )
    outputs = [first]
    for prompt_id in queued + report:
        with suppress(PromptError):
            outputs.append(server.wait(prompt_id))
    files = [file for each in outputs for own in each.values() for file in own.get("files", ())]
    return Run([file["filename"] for file in files], outputs[-1]["1"]["note"][0])


def loader(folder, **inputs):
    return ours("LoadFolder", **{"folder": folder.name, "skip_done": True, "file": "", **inputs})


def saver(source, **inputs):
    defaults = {"filename_prefix": "tour/%folder%/%name%", "format": "png", "numbered": False}
    return ours("Save", panorama=[source, 0], **defaults | inputs)


def turning(folder, **save):
    turn = ours("Reproject", image=["1", 0], yaw=90)
    return {"1": loader(folder), "2": turn, "3": saver("2", **save)}


@pytest.fixture
def folder(server):
    return server.base / "input" / uuid.uuid4().hex


@pytest.fixture
def results(server, folder):
    return server.output / "tour" / folder.name


def test_one_prompt_finishes_a_folder_and_reports_on_all_of_it(server, folder, results):
    shutil.copytree(TOUR, folder)
    put(server, f"{folder.name}/waves.png", waves(erp_rays(256)))
    for name in ("a.jpg", "rotten.jpg"):
        (folder / name).write_bytes((TOUR / "room.jpg").read_bytes()[:50_000])
    (folder / "x.heic").touch()
    graph = template("finish_a_tour")
    graph["1"]["inputs"]["folder"] = folder.name

    first = run(server, graph)

    assert first.written == list(contents(results)) == ["quay.jpg", "room.jpg", "waves.jpg"]
    failures = "a.jpg (truncated file), rotten.jpg (truncated file)"
    assert first.headline == f"3 of 5 converted. Failed: {failures}."
    assert "waves.png: Not levelled" in first.report and "JPEG): x.heic" in first.report
    tags = {("Artist", "Greg Zaal"), ("ProjectionType", "equirectangular")}
    assert exiftool(results / "room.jpg").items() >= tags
    scene(folder / "a.jpg", 0)
    second = run(server, graph)
    assert second.written == ["a.jpg"]
    assert second.headline == "1 of 5 converted, 3 up to date. Failed: rotten.jpg (truncated file)."
    assert "waves.png: Not levelled" in second.report
    assert f"first: output/tour/{folder.name}/{SHEET}" in second.report
    cards = {card.name: card for card in cards_of(results / SHEET)}
    assert cards["waves.png"].is_marked and cards["rotten.jpg"].is_marked
    assert sorted(len(card.views) for card in cards.values()) == [0, 3, 3, 3, 3]


def test_a_single_picture_s_doubts_reach_the_next_sheet(server, folder, results):
    tour(folder, "a.png", "up/b.png")
    graph = turning(folder, filename_prefix="tour/%folder%/%name%/panorama")
    graph["2"]["inputs"] |= {"yaw": 0, "level": True}
    graph["1"]["inputs"]["file"] = "a.png"
    run(server, graph)
    graph["1"]["inputs"]["file"] = ""

    assert "Check a.png, up/b.png: Nothing was levelled" in run(server, graph).report

    assert [len(card.views) for card in cards_of(results / SHEET) if card.is_marked] == [3, 3]


@pytest.mark.parametrize("counter", ["", "_00001_"])
def test_a_stale_result_is_redone_under_its_own_names(server, folder, results, counter):
    tour(folder, "pano.png", "pano_00001_.png")
    graph = turning(folder, numbered=bool(counter), web_viewer=True, skybox="px, nx, py...")
    stems = [f"pano{counter}", f"pano_00001_{counter}"]
    assert run(server, graph).written[::8] == [f"{stem}.png" for stem in stems]
    first = contents(results)
    again = run(server, graph)
    assert (again.written, again.headline) == ([], "0 of 2 converted, 2 up to date.")

    graph["2"]["inputs"]["yaw"] = 180
    assert "as the settings changed" in run(server, graph).report

    second = contents(results)
    assert second.keys() == first.keys() and all(second[name] != first[name] for name in first)
    graph["3"]["inputs"] |= {"web_viewer": False, "skybox": "none"}
    assert run(server, graph).written == list(contents(results)) == [f"{s}.png" for s in stems]
    scene(folder / "pano.png", 0, brightness=1.2)
    assert run(server, graph).written == [f"{stems[0]}.png"]
    assert torch.equal(
        pixels(results / f"{stems[0]}.png"), pixels(folder / "pano.png").roll(64, -1)
    )
    graph["1"]["inputs"]["skip_done"] = False
    assert run(server, graph).written == list(contents(results))
    graph["1"]["inputs"] |= {"skip_done": True, "file": "pano.png"}
    assert run(server, graph).written == [f"{stems[0]}.png"]


def test_ids_titles_and_other_branches_are_no_settings_but_a_loaded_file_is(server, folder):
    tour(folder, "a.png")
    overlay = scene(server.base / "input" / f"{folder.name}.png", 5)

    def graph(blend):
        mix = {"image1": ["1", 0], "image2": ["logo", 0], "blend_factor": 0.5}
        nodes = {"1": loader(folder), "logo": node("LoadImage", image=overlay.name)}
        return nodes | {blend: node("ImageBlend", **mix, blend_mode="normal"), "3": saver(blend)}

    assert run(server, graph("2")).written == ["a.png"]
    other = graph("7") | {"view": ours("Preview", panorama=["7", 0])}
    other["7"]["_meta"], other["3"]["inputs"]["quality"] = {"title": "Mix"}, 50
    overlay.touch()
    assert run(server, other).written == []
    scene(overlay, 6)
    assert run(server, other).written == ["a.png"]


@pytest.mark.parametrize("counter", ["", "_00001_"])
def test_edited_and_unrecorded_results_stay_and_are_named(server, folder, results, counter):
    tour(folder, "a.png", "b.png", "c.png")
    graph = turning(folder, numbered=bool(counter))
    scene(results / f"a{counter}.png", 8)
    assert run(server, graph).headline == "2 of 3 converted. Not redone: a.png."
    scene(results / f"b{counter}.png", 9)
    before, graph["2"]["inputs"]["yaw"] = contents(results), 45

    again = run(server, graph)

    assert again.written == [f"c{counter}.png"]
    assert "how it was made: a.png" in again.report and "edited since: b.png" in again.report
    graph["1"]["inputs"]["file"] = "b.png"
    if counter:
        assert run(server, graph).written == ["b_00002_.png"]
    else:
        with pytest.raises(PromptError, match=r"LoadFolder: Not redone.*move or delete"):
            run(server, graph)
    assert contents(results).items() >= set(list(before.items())[:2])


def test_another_tour_of_the_same_name_is_refused(server, folder, results):
    graph = turning(tour(folder, "1.png", "2.png"))
    run(server, graph)
    first = contents(results)
    tour(folder, "1.png", "2.png", seed=10)

    for inputs in ({}, {"skip_done": False}, {"file": "2.png"}):
        with pytest.raises(PromptError, match="results of another tour"):
            run(server, graph | {"1": loader(folder, **inputs)})

    assert contents(results) == first
    assert run(server, turning(folder.rename(f"{folder} B"))).written == ["1.png", "2.png"]


@pytest.mark.parametrize("prefix", ["tour/%folder%/%name%", "tour/{}/%name%"])
def test_subfolders_are_mirrored_and_no_link_is_followed_out(
    server, folder, results, tmp_path, prefix
):
    tour(folder, "a.jpg", "a.png", "up/a.png", ".hidden/b.png")
    (folder / "out.png").symlink_to(scene(tmp_path / "out.png", 9))
    (folder / "away").symlink_to(tmp_path)
    (folder / "up" / "loop").symlink_to(folder)

    report = run(server, turning(folder, filename_prefix=prefix.format(folder.name))).report

    assert list(contents(results)) == ["a_jpg.png", "a_png.png", "up/a.png"]
    assert "leads outside): away, out.png." in report and "up/loop" in report


def test_two_folders_pair_by_name_and_queue_once(server, folder, results):
    tour(folder, "a.png", "b.png", "only.png", "up/a.png")
    other = tour(
        folder.with_name(f"{folder.name} B"), "0.png", "a.tif", "b.png", "up/a.png", seed=9
    )
    mix = {"image1": ["1", 0], "image2": ["0", 0], "blend_factor": 1.0, "blend_mode": "normal"}
    graph = {
        "0": loader(other),
        "1": loader(folder),
        "2": node("ImageBlend", **mix),
        "3": saver("2"),
    }

    first = run(server, graph)

    assert first.written == ["a.png", "b.png", "a.png"]
    assert f"{other.name}/0.png, {folder.name}/only.png" in first.report
    for name, partner in (("a.png", "a.tif"), ("b.png", "b.png"), ("up/a.png", "up/a.png")):
        assert torch.equal(pixels(results / name), pixels(other / partner))
    scene(other / "b.png", 30)
    assert run(server, graph).written == ["b.png"]
    graph["1"]["inputs"]["file"] = "up/a.png"
    assert run(server, graph).written == ["a.png"]
    assert torch.equal(pixels(results / "up/a.png"), pixels(other / "up/a.png"))


def test_each_save_is_judged_alone_though_two_share_a_prefix(server, folder, results):
    graph = turning(tour(folder, "a.png"), numbered=True) | {"4": saver("1", numbered=True)}
    assert len(run(server, graph).written) == 2
    graph["2"]["inputs"]["yaw"] = 180

    (redone,) = run(server, graph).written

    (kept,) = contents(results).keys() - {redone}
    assert torch.equal(pixels(results / kept), pixels(folder / "a.png"))
    assert torch.equal(pixels(results / redone), pixels(folder / "a.png").roll(64, -1))


def test_the_report_has_a_later_node_s_failure_on_the_last_picture(server, folder):
    graph = turning(tour(folder, "a.png"))
    Image.open(folder / "a.png").resize((90, 70)).save(folder / "flat.png")

    report = run(server, graph).report

    assert report.startswith("1 of 2 converted. Failed: flat.png (The source is 90x70")


def test_a_picture_that_is_taken_out_of_the_queue_is_reported(server, folder, hotel):
    graph = turning(tour(folder, "a.png", "z.png"))
    put(server, f"{folder.name}/slow.png", flawed_pair(hotel, 256))
    graph["2"]["inputs"]["source"] = "dual-fisheye"
    first = server.wait(server.queue(graph))["1"]

    server.call("/queue", {"delete": first["queued"][-1:]})

    (note,) = server.wait(*first["report"])["1"]["note"]
    assert note.startswith("2 of 3 converted. Cancelled: z.png.")


def test_pressing_run_twice_does_each_picture_once(server, folder, results):
    graph = turning(tour(folder, "a.png", "b.png", "c.png"), numbered=True)

    server.queue(graph)
    run(server, graph)

    assert list(contents(results)) == ["a_00001_.png", "b_00001_.png", "c_00001_.png"]


def test_a_save_that_names_no_picture_says_that_it_keeps_no_record(server, folder):
    graph = {"1": loader(tour(folder, "a.png", "b.png")), "2": ours("Save", panorama=["1", 0])}

    first, second = run(server, graph), run(server, graph)

    assert len({*first.written, *second.written}) == 4 and "No record is kept" in second.report


def test_a_plain_dual_fisheye_takes_the_lenses_of_the_folder(server, folder, results, hotel):
    folder.mkdir()
    plain = with_plain_ring(hotel)
    put(server, f"{folder.name}/plain.png", flawed_pair(plain, 256, gap=0.3))
    stitch = ours("Reproject", image=["1", 0], source="dual-fisheye", width=1024, filter="sharp")
    graph = {"1": loader(folder), "2": stitch, "3": saver("2")}
    assert "Check plain.png: It is too plain" in run(server, graph).report
    put(server, f"{folder.name}/rich.png", flawed_pair(hotel, 256))

    assert run(server, graph).written == ["plain.png", "rich.png"]

    assert ws_psnr(pixels(results / "plain.png"), plain) > 28
    graph["1"]["inputs"]["file"] = "plain.png"
    assert "calibration of rich.png" in server.wait(server.queue(graph))["2"]["note"][0]


def test_the_canvas_shows_the_whole_report_and_the_contact_sheet(server, canvas, folder):
    tour(folder, "a.png", "b.png")
    for name in ("c.heic", "d.dng", "e.mp4", "f.txt", "g.gif"):
        (folder / name).touch()
    load(canvas, {"2": loader(folder), "3": saver("2")})

    canvas.evaluate("() => app.queuePrompt(0)")

    note = canvas.locator(".omnipano-note", has_text="2 of 2 converted.")
    canvas.wait_for_function("it => it.clientHeight >= it.scrollHeight", arg=note.element_handle())
    assert len(note.inner_text().splitlines()) == 7
    sheet = canvas.frame_locator(".omnipano-sheet iframe")
    sheet.get_by_text("0 of 2 to check").wait_for()
    assert sheet.locator("img").count() == 6 and not strays(canvas)
    canvas.locator(".omnipano-note a", has_text="b.png").wait_for(state="attached")


def test_what_a_folder_holds_can_be_said_and_is_a_setting(server, folder, results):
    folder.mkdir()
    put(server, f"{folder.name}/a.png", cap(128, 0, 0, 40).float())
    graph = turning(folder)
    graph["2"]["inputs"]["pitch"] = 25
    run(server, graph)
    assert len(pixels(results / "a.png").unique()) > 2

    graph["1"]["inputs"]["holds"] = "labels"

    assert run(server, graph).written == ["a.png"]
    assert len(pixels(results / "a.png").unique()) == 2
