import json

import pytest
import torch

from harness.server import PromptError
from omnipano.sphere_core.files.writing import write_picture
from support.files import exiftool, ffmpeg_floats
from support.frames import frame_of
from support.graphs import mask_saver, node, ours, pixels, put
from support.sphere import camera_rays, erp_rays, face_rays, psnr, turned, waves

PICTURE = waves(erp_rays(512))


@pytest.fixture
def load(server):
    return ours("Load", image=put(server, "waves.png", PICTURE))


def test_extract_and_reproject_share_one_convention(server, load):
    aim = {"yaw": 150, "pitch": 55, "roll": 20, "fov": 70, "width": 96, "height": 64}
    graph = {
        "1": load,
        "2": ours("Camera", **aim),
        "3": ours("ExtractView", panorama=["1", 0], camera=["2", 0]),
        "4": ours("Reproject", image=["1", 0], target="perspective", **aim),
        "5": ours("Preview", panorama=["1", 0], **aim),
        **{
            f"save {k}": ours("Save", panorama=link)
            for k, link in enumerate([["3", 0], ["4", 0], ["5", 1]])
        },
    }

    views = [pixels(path) for path in server.run(graph)]

    truth = waves(turned(camera_rays(96, 64, 70, 0, 0), 150, 55, 20))
    assert len(views) == 3 and all((view - truth).abs().max() < 0.01 for view in views)


@pytest.mark.parametrize(("yaw", "pitch"), [(0, 0), (180, 0), (0, 70)])
def test_a_photo_goes_onto_an_empty_sphere_and_comes_back(server, hotel, yaw, pitch):
    photo = hotel[..., :480, 200:840]
    aim = {"yaw": yaw, "pitch": pitch, "fov": 75}
    graph = {
        "1": ours("Load", image=put(server, "case23.png", photo)),
        "2": ours("Camera", **aim, width=640, height=480),
        "3": ours("InsertView", view=["1", 0], camera=["2", 0]),
        "4": ours("ExtractView", panorama=["3", 0], camera=["2", 0]),
        "5": ours("Save", panorama=["4", 0]),
        **mask_saver("6", ["3", 1]),
    }

    back, missing = map(pixels, server.run(graph))

    rays = erp_rays(missing.shape[-1]) @ turned(torch.eye(3).double(), yaw, pitch).T
    x, y, z = rays.unbind(-1)
    reach = torch.maximum(x.abs(), y.abs() * 4 / 3) / z.clamp(min=1e-9) / 0.76733  # tan 37.5°
    assert missing.shape[-1] == 2 * missing.shape[-2]
    assert (missing[0, 0][reach < 0.99] == 0).all() and (missing[0, 0][reach > 1.01] == 1).all()
    assert psnr(back[:, :3, 1:-1, 1:-1], photo[..., 1:-1, 1:-1]) > 36


def test_a_second_photo_fades_into_the_first_but_not_into_the_void(server):
    white = node("EmptyImage", width=64, height=64, batch_size=1, color=0xFFFFFF)
    graph = {
        "1": white,
        "2": ours("Camera", fov=60),
        "3": ours("Camera", fov=60, yaw=40),
        "4": ours("InsertView", view=["1", 0], camera=["2", 0], width=256),
        "5": ours(
            "InsertView",
            view=["1", 0],
            camera=["3", 0],
            panorama=["4", 0],
            missing=["4", 1],
            feather=20,
        ),
        "6": ours("Save", panorama=["5", 0], mask=["5", 1]),
    }

    colour, alpha = pixels(*server.run(graph)).split(3, 1)

    assert (alpha[0, 0, 64] == 1).sum() == pytest.approx(256 * 100 / 360, abs=2)
    assert (colour[(alpha > 0).expand_as(colour)] == 1).all()


def test_an_edit_of_a_batch_changes_only_the_view(server, load):
    graph = {
        "1": load,
        "2": ours("Camera", yaw=180, fov=60),
        "3": node("EmptyImage", width=100, height=100, batch_size=2, color=0),
        "4": ours("InsertView", view=["3", 0], camera=["2", 0], panorama=["1", 0]),
        "5": ours("Save", panorama=["4", 0]),
    }

    first, second = map(pixels, server.run(graph))

    assert torch.equal(first, second) and (first[..., 100:156, [0, -1]] == 0).all()
    assert torch.equal(first[..., 44:-44], pixels(server.base / "input" / "waves.png")[..., 44:-44])
    graph["3"]["inputs"]["height"] = 50
    with pytest.raises(PromptError, match="100x50, another shape than the camera's"):
        server.run(graph)


def test_an_exr_keeps_its_light_through_the_nodes(server):
    light = torch.tensor([50, 0.25, -2.0])[None, :, None, None].expand(1, 3, 32, 64)
    write_picture(server.base / "input" / "light.exr", frame_of(light, bits=32, linear=True))
    graph = {
        "1": ours("Load", image="light.exr"),
        "2": ours("Reproject", image=["1", 0], target="cube-faces", pitch=30),
        "3": ours("Reproject", image=["2", 0], source="cube-faces", target="perspective", yaw=45),
        "4": ours("Save", panorama=["3", 0], format="exr"),
        "5": ours("Save", panorama=["3", 0], format="png", tone_map=False),
    }

    exr, png = server.run(graph)

    assert ffmpeg_floats(exr).mean((1, 2)).tolist() == pytest.approx([50, 0.25, -2], abs=1e-4)
    assert (pixels(png)[0, :, 0, 0] * 255).tolist() == [255, 137, 0]


def test_a_saved_skybox_loads_back_from_any_face(server, load):
    saver = ours("Save", panorama=["1", 0], skybox="px, nx, py...", format="webp", quality=100)

    _, *faces = server.run({"1": load, "2": saver})
    name = f"{faces[3].relative_to(server.output).as_posix()} [output]"
    loader = ours("Load", image=name, open_as="skybox (all six faces)")
    (back,) = server.run({"1": loader, "2": ours("Save", panorama=["1", 0])})

    assert [path.stem[-2:] for path in faces] == ["pz", "px", "nz", "nx", "py", "ny"]
    for path, rays in zip(faces, face_rays(128), strict=True):
        assert (pixels(path) - waves(rays)).abs().max() < 0.01
    assert (pixels(back) - PICTURE).abs().max() < 0.015


def test_save_writes_the_camera_and_leaves_the_workflow_out_when_asked(server, load):
    saver = ours(
        "Save", panorama=["1", 0], camera=["2", 0], format="jpeg", heading=100, keep_workflow=False
    )

    (path,) = server.run({"1": load, "2": ours("Camera", yaw=30, fov=65), "3": saver})

    tags = exiftool(path)
    assert (tags["InitialViewHeadingDegrees"], tags["InitialHorizontalFOVDegrees"]) == (130, 65)
    assert b"OmniPano" not in path.read_bytes()


def test_measure_finds_a_step_at_the_wrap(server, load):
    ramp = torch.linspace(-0.1, 0.1, 512)
    graph = {
        "1": load,
        "2": ours("Load", image=put(server, "step.png", PICTURE + ramp)),
        "good": ours("Measure", panorama=["1", 0]),
        "bad": ours("Measure", panorama=["2", 0], reference=["1", 0]),
    }

    outputs = server.wait(server.queue(graph))

    good, bad = (outputs[name]["report"][0] for name in ("good", "bad"))
    assert float(good.split()[1][:-1]) < 1.5 < 10 < float(bad.split()[1][:-1])
    assert "WS-PSNR 24.7" in bad  # a ramp's mean square is a third of its end's
    assert "WS-PSNR" not in good and len(outputs["good"]["images"]) == 1


def test_a_4k_preview_sends_only_the_name_of_a_file(server):
    source = node("EmptyImage", width=4096, height=2048, batch_size=1, color=0x808080)

    outputs = server.wait(server.queue({"1": source, "2": ours("Preview", panorama=["1", 0])}))

    (file,) = outputs["2"]["panoramas"]
    assert len(json.dumps(outputs)) < 200
    assert pixels(server.base / "temp" / file["filename"]).shape == (1, 3, 2048, 4096)


@pytest.mark.parametrize("loader", ["LoadImage", "OmniPanoLoad"])
def test_a_resized_logo_keeps_its_transparency_with_no_wire(server, loader):
    logo = torch.zeros(1, 4, 64, 64)
    logo[:, [0, 3], 16:48, 16:48] = 1  # a red square, on transparent black
    graph = {
        "logo": node(loader, image=put(server, "square.png", logo)),
        "2": node("ImageScaleBy", image=["logo", 0], upscale_method="bilinear", scale_by=1.5),
        "white": node("EmptyImage", width=256, height=128, batch_size=1, color=0xFFFFFF),
        "3": ours("Camera"),
        "4": ours("InsertView", view=["2", 0], camera=["3", 0], panorama=["white", 0], feather=0),
        "5": ours("Save", panorama=["4", 0]),
    }

    result = pixels(*server.run(graph))[0]

    assert result[:, 64, 128].tolist() == [1, 0, 0]
    assert result[:, 64, 128 + 26].tolist() == [1, 1, 1]  # at 37°, between the square and the edge
    graph["2"] = node("ImageInvert", image=["logo", 0])
    graph["4"]["inputs"]["kind"] = "photo or logo"
    assert "mask to `transparency`" in server.wait(server.queue(graph))["4"]["note"][0]
