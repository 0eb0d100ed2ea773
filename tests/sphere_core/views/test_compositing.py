"""The compositor's fast paths, against its plain ones."""

import io
import math

import av
import pytest
import torch
from PIL import Image
from torch.nn import functional as F

from omnipano.sphere_core.geometry import Perspective, resample
from omnipano.sphere_core.geometry.equirect import Equirect
from omnipano.sphere_core.views.edits import compositing
from omnipano.sphere_core.views.edits.edit import Edit, Kind
from omnipano.sphere_core.views.edits.insertion import Insertion
from omnipano.sphere_core.views.edits.lighting import AREA_SAMPLES, solid_angles
from support.sphere import cap, erp_rays, waves


@pytest.mark.parametrize("end", [5 / 8, 1])
@pytest.mark.parametrize(
    ("yaw", "pitch", "size"), [(0, 0, 32), (180, 40, 96), (20, -80, 200), (-170, 72, 200)]
)
def test_blending_around_a_change_is_blending_the_whole_view(monkeypatch, yaw, pitch, size, end):
    panorama, camera = waves(erp_rays(256)), Perspective(size, size, 90, yaw=yaw, pitch=pitch)
    before = resample(panorama, Equirect.of(panorama), camera)
    after = before.clone()
    after[..., size // 2 : round(size * end), size // 2 : round(size * end)] = 0.9
    edit = Edit(Kind.OTHER, camera, after, before, feather=2)

    near = compositing.composite(edit, panorama)
    monkeypatch.setattr(compositing, "window_around", lambda *_: None)
    whole = compositing.composite(edit, panorama)

    assert near.changed.any() and all(map(are_close, near, whole))


def are_close(first, second):
    return (first - second).abs().max() < 1e-3  # Each window rounds its own coordinates.


@pytest.mark.parametrize("feather", [3, 30])
def test_a_whole_view_fades_as_a_mask_of_its_shape_does(feather):
    view = torch.ones(1, 1, 21, 34)

    masked = compositing._fade(F.pad(view, [2] * 4), feather)[..., 2:-2, 2:-2]

    assert torch.allclose(compositing._fade(view, feather), masked, atol=1e-6)


def test_a_large_panorama_s_solid_angles_are_the_cosine_of_its_latitude():
    cosines = erp_rays(600)[..., [0, 2]].norm(dim=-1).float()

    angles = solid_angles(Equirect(600, 300), torch.empty(1, 1, 300, 600))

    assert torch.allclose(angles[0, 0], cosines, atol=math.pi / AREA_SAMPLES / 2)


def test_a_jpeg_that_ffmpeg_decodes_too_dark_brings_back_only_its_edit(hotel):
    camera, file = Perspective(384, 384, 40, yaw=90), io.BytesIO()
    view = resample(hotel, Equirect.of(hotel), camera)
    view[..., 160:224, 160:224] = 0.1
    truncated = (255 * view[0].movedim(0, -1)).byte().numpy()  # as Save Image does it
    Image.fromarray(truncated).save(file, "JPEG", quality=90)
    with av.open(io.BytesIO(file.getvalue())) as container:
        decoded = next(container.decode(video=0)).to_ndarray(format="rgb24")

    result = Insertion(camera)(torch.from_numpy(decoded).movedim(-1, 0)[None] / 255, hotel)

    is_changed = result.panorama != hotel
    assert is_changed.any() and not (is_changed & ~cap(1024, 90, 0, 10)).any()
