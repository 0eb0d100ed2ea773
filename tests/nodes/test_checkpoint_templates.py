"""The templates for users' checkpoints, with tiny models and sizes in place of the large ones."""

import pytest
import torch

from omnipano.sphere_core.metrics import seam_ratio
from omnipano.sphere_core.seamless.repainting import matching_fov, plan
from support.graphs import pixels, shrunk, template
from support.sphere import cap


@pytest.mark.parametrize(
    ("name", "width"),
    [
        ("sdxl_text_to_360", 320),
        ("flux_lora_text_to_360", 256),
        ("photo_to_360", 320),
        ("photo_to_360_green_canvas", 256),
        ("upscale_2k_to_8k", 1024),
    ],
)
def test_it_makes_a_closed_panorama(server, name, width):
    panorama = pixels(*server.run(shrunk(name)))

    assert panorama.shape == (1, 3, width // 2, width)
    assert panorama.std() > 0.005 and seam_ratio(panorama) < 2


@pytest.mark.parametrize(
    ("name", "place"),
    [("remove_the_tripod", (0, -90, 21)), ("edit_view_with_omnigen", (-15, -20, 42))],
)
def test_it_changes_only_its_own_part(server, hotel, name, place):
    changed = (pixels(*server.run(shrunk(name))) != hotel).any(1, keepdim=True)

    assert changed[cap(1024, *place[:2], 10)].float().mean() > 0.9
    assert not changed[~cap(1024, *place)].any()


def test_text_to_360_repaints_the_whole_sphere_in_400_evaluations():
    parts = {part["class_type"]: part["inputs"] for part in template("sdxl_text_to_360").values()}
    first, again = parts["KSampler"], parts["OmniPanoRepaint"]
    fov = matching_fov(again["width"], 1024)

    visits = plan(torch.ones(1, 1, 64, 128), 1024, fov, again["strength"], again["rounds"])

    steps = first["steps"] + sum(int(again["steps"] * visit.strength) for visit in visits)
    assert "mask" not in again and first["steps"] == again["steps"] == 25
    assert (len(visits), 2 * steps) == (20, 378)
