"""The templates for users' models, each on its own architecture at tiny size."""

import pytest

from omnipano.sphere_core.metrics import seam_ratio
from support.graphs import pixels, template
from support.shrinking import shrunk
from support.sphere import cap

WIDTHS = {
    **dict.fromkeys(["sdxl_text_to_360", "z_image_text_to_360"], 160),
    **dict.fromkeys(["krea2_text_to_360", "qwen_text_to_360", "flux_lora_text_to_360"], 128),
    **dict.fromkeys(["photo_to_360", "photo_to_360_green_canvas", "photo_to_360_qwen_edit"], 512),
    "upscale_2k_to_8k": 512,
}


@pytest.mark.parametrize("name", WIDTHS)
def test_it_makes_a_closed_panorama(server, name):
    panorama = pixels(*server.run(shrunk(template(name))))

    assert panorama.shape == (1, 3, WIDTHS[name] // 2, WIDTHS[name])
    assert panorama.std() > 0.005 and seam_ratio(panorama) < 2


@pytest.mark.parametrize(
    ("name", "place"),
    [("remove_the_tripod", (0, -90, 21)), ("edit_view_with_omnigen", (-15, -20, 42))],
)
def test_it_changes_only_its_own_part(server, hotel, name, place):
    changed = (pixels(*server.run(shrunk(template(name)))) != hotel).any(1, keepdim=True)

    assert changed[cap(1024, *place[:2], 10)].float().mean() > 0.9
    assert not changed[~cap(1024, *place)].any()
