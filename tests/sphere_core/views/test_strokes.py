import json
import random

import pytest
import torch

from omnipano.sphere_core.geometry import Equirect
from omnipano.sphere_core.views.strokes import paint, parse_strokes
from support.sphere import cap, erp_rays, ray


def stored(*strokes, version=1):
    fields = [dict(zip(("colour", "radius", "points"), s, strict=True)) for s in strokes]
    return json.dumps({"version": version, "strokes": fields})


@pytest.mark.parametrize("seed", range(12))
def test_a_stroke_covers_what_lies_near_its_arc(seed):
    rng = random.Random(seed)
    ends = [(rng.uniform(-180, 180), rng.uniform(-90, 90)) for _ in range(2)]
    radius = rng.uniform(3, 30)
    shares = torch.linspace(0, 1, 600).double()[:, None]
    arc = torch.nn.functional.normalize(ray(*ends[0]).lerp(ray(*ends[1]), shares), dim=1)
    distance = (erp_rays(128) @ arc.T).amax(-1).acos().rad2deg()

    red, green, blue = paint(parse_strokes(stored(("green", radius, ends))), Equirect(128, 64))

    assert green[distance < radius - 0.01].all() and not green[distance > radius + 0.3].any()
    assert not red.any() and not blue.any()


def test_colours_overlap_and_the_eraser_clears_them_all():
    text = stored(("red", 20, [[180, 0]]), ("blue", 30, [[180, 0]]), ("erase", 10, [[180, 0]]))

    red, _, blue = paint(parse_strokes(text), Equirect(256, 128))

    for mask, radius in ((red, 20), (blue, 30)):
        assert torch.equal(mask, (cap(256, 180, 0, radius) & ~cap(256, 180, 0, 10))[0, 0])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[1]", "Press Clear"),
        ("{", "Press Clear"),
        (stored(("pink", 5, [[0, 0]])), "out of range"),
        (stored(("red", 5, [[0, float("nan")]])), "out of range"),
        (stored(version=2), "newer omnipano"),
        (stored(("red", 5, [[0, 0]] * 50_001)), "over 50000 points"),
    ],
    ids=range(6),
)
def test_unreadable_strokes_are_named(text, message):
    with pytest.raises(ValueError, match=message):
        parse_strokes(text)
