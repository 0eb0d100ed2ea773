import os
import subprocess
import sys

import pytest
import torch

from build_templates import template_files
from harness.environment import ROOT
from omnipano.omni_core.any2omni.light import relight
from omnipano.omni_core.rooms.boxes.scene import COLOURS
from omnipano.sphere_core.metrics import seam_ratio, ws_psnr
from recipes.scores import wall_colour
from support.canvas import load, run
from support.files import exiftool, ffmpeg_floats
from support.graphs import ours, pixels, template
from support.paths import EXAMPLES, WORKFLOWS
from support.sphere import cap
from templates import TEMPLATES


def test_the_templates_json_is_what_their_graphs_give(server):
    files = template_files(server.call("/object_info"))

    stale = [path.name for path, text in files.items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "Run python scripts/build_templates.py"
    assert set(files) == set(WORKFLOWS.rglob("*.json"))


def test_the_edit_relights_the_example_at_full_size(server, hotel):
    result, truth = pixels(*server.run(template("instruction_edit"))), relight(hotel, "warm")

    assert ws_psnr(result, truth) > ws_psnr(hotel, truth) + 3


def test_outpainting_keeps_the_known_view_and_carries_its_walls_round(server):
    result = pixels(*server.run(template("outpaint", sampler={"fast": True})))

    colour, alpha = pixels(EXAMPLES / "room_front.png").split(3, 1)
    known = (alpha == 1).expand_as(result)
    assert torch.equal(result[known], colour[known])
    assert wall_colour(result) == wall_colour(pixels(EXAMPLES / "room.png"))


def test_every_node_is_in_a_template_and_each_template_has_its_own_note(server):
    used = {part["class_type"] for name in TEMPLATES for part in template(name).values()}

    assert {name for name in server.call("/object_info") if name.startswith("OmniPano")} < used
    assert len({make().note for make in TEMPLATES.values()}) == len(TEMPLATES)


@pytest.mark.parametrize(
    ("name", "yaw", "colour"),
    [
        ("inpaint", 35, "green"),
        ("depth_to_360", 0, "blue"),
        ("semantic_to_360", 0, "blue"),
        ("remove_object", -90, "green"),
        ("add_object", 90, "yellow"),
        ("decorate_room", 45, "green"),
    ],
)
def test_a_task_s_template_puts_the_right_colour_there(server, name, yaw, colour):
    result = pixels(*server.run(template(name, sampler={"fast": True})))

    seen = result[0, :, cap(result.shape[-1], yaw, -18, 4)[0, 0]].median(1).values
    likeness = torch.cosine_similarity(torch.tensor([*COLOURS.values()]), seen[None])
    assert [*COLOURS][likeness.argmax()] == colour


def test_the_api_example_runs_text_to_360_and_fetches_the_room_that_it_asks_for(server, tmp_path):
    words = ["A room with blue walls", tmp_path / "room.png", "--server", server.url]
    direct = {**os.environ, "no_proxy": "*"}

    subprocess.run(
        [sys.executable, ROOT / "scripts" / "queue_prompt.py", *words], check=True, env=direct
    )

    panorama = pixels(tmp_path / "room.png")
    assert panorama.shape == (1, 3, 256, 512)
    assert wall_colour(panorama) == "blue" and seam_ratio(panorama) < 1.5


def test_view_and_export_saves_a_tagged_jpeg_and_a_page(server):
    jpeg, page = server.run(template("view_and_export"))

    assert exiftool(jpeg)["InitialViewHeadingDegrees"] == 45
    assert page.suffix == ".html"


def test_edit_one_view_changes_only_the_view(server, hotel):
    result = pixels(*server.run(template("edit_one_view")))

    inside, outside = cap(1024, -160, 0, 30)[0, 0], ~cap(1024, -160, 0, 46)[0, 0]
    assert (result - (1 - hotel))[..., inside].abs().mean() < 0.03
    assert torch.equal(result[..., outside], hotel[..., outside])


def test_the_logo_covers_the_nadir_in_five_nodes(server, hotel):
    graph = template("cover_the_tripod")

    result = pixels(*server.run(graph))

    assert len(graph) == 5
    assert (result[0, :, -68].mean(-1) * 255).tolist() == pytest.approx([24, 44, 72], abs=5)
    assert (result - hotel)[..., :-80, :].abs().mean() < 0.005


def test_the_skybox_becomes_its_panorama_and_six_faces(server, hotel):
    panorama, *faces = server.run(template("convert_a_skybox"))

    assert ws_psnr(pixels(panorama), hotel) > 30 and len(faces) == 6


def test_the_canvas_uploads_an_hdr(server, canvas, tmp_path):
    (tmp_path / "sky.hdr").write_bytes(
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n" + b"\x80" * 8
    )
    load(canvas, {"2": ours("Load", image="photo.png"), "3": ours("Save", panorama=["2", 0])})

    with canvas.expect_file_chooser() as chooser:
        canvas.evaluate(
            "app.graph.getNodeById(2).widgets.find((w) => /EXR/.test(w.name)).callback()"
        )
    chooser.value.set_files(tmp_path / "sky.hdr")
    canvas.wait_for_function("app.graph.getNodeById(2).widgets[0].value === 'sky.hdr'")
    (saved,) = server.wait(run(canvas))["3"]["files"]

    light = ffmpeg_floats(server.output / "tests" / saved["filename"])
    assert light.mean() == pytest.approx(0.5, abs=0.004)
