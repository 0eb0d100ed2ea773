"""Level on a tagged file, through the node and through the command."""

import pytest

from omnipano.cli import main
from omnipano.sphere_core.metrics import ws_psnr
from support import kinds
from support.files import v360
from support.graphs import node, ours, pixels


def test_wrong_pose_tags_are_overridden_alike_and_the_node_gives_its_uncertainty(
    server, hotel, tmp_path, capsys
):
    photo = v360(hotel, "e:e:pitch=8:interp=lanczos")
    tagged = kinds.Kind({"a.png": photo}, gpano={"PosePitchDegrees": 6})
    (source,) = tagged.write(server.base / "input" / "wrong pose")
    graph = {"load": ours("Load", image="wrong pose/a.png")}
    graph["level"] = ours("Level", panorama=["load", 0])
    graph["save"] = ours("Save", panorama=["level", 0])
    graph |= {f"output {k}": node("PreviewAny", source=["level", k]) for k in (3, 5)}

    outputs = server.wait(server.queue(graph))
    assert main(["convert", str(source), str(tmp_path / "b.png"), "--level"]) == 0

    pitch, uncertainty = (float(outputs[f"output {k}"]["text"][0]) for k in (3, 5))
    said = "".join(capsys.readouterr())
    assert pitch == pytest.approx(8 - 6, abs=0.3)
    assert f"(±{uncertainty:.1f}°)" in said and "overrides its pose tags" in said
    (saved,) = outputs["save"].get("files") or outputs["save"]["images"]
    by_node = pixels(server.output / saved["subfolder"] / saved["filename"])
    assert ws_psnr(by_node, pixels(tmp_path / "b.png")) > 50
