import struct

import av
import numpy as np
import OpenEXR
import OpenImageIO as oiio
import pytest
import torch
from PIL import Image

from omnipano.sphere_core.files.reading import read_picture
from omnipano.sphere_core.files.writing import write_picture
from support.files import adobe_rgb_profile, ffmpeg_floats, plain_tiff, store
from support.frames import frame_of
from support.sphere import erp_rays, waves

VALUES = torch.rand(1, 3, 8, 16, generator=torch.Generator().manual_seed(0))


def srgb(light):
    light = light.clamp(0, 1)
    return torch.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)


@pytest.mark.parametrize("name", ["深い.png", "deep.tif"])
def test_sixteen_bits_are_what_ffmpeg_reads_and_come_back(tmp_path, name):
    holes = (VALUES[:, :1] * 3).round() / 4
    write_picture(tmp_path / name, frame_of(VALUES, holes, 16))

    with av.open(str(tmp_path / name)) as file:
        theirs = next(file.decode(video=0)).to_ndarray(format="rgba64le") / 65535
    ours = read_picture(tmp_path / name)

    assert np.abs(theirs[..., :3] - VALUES[0].permute(1, 2, 0).numpy()).max() < 0.51 / 65535
    assert ours.metadata.bits == 16 and (ours.pixels - VALUES).abs().max() < 0.51 / 65535
    assert (ours.missing - holes).abs().max() < 0.51 / 65535


@pytest.mark.parametrize(("name", "tolerance"), [("a.exr", 0), ("a.hdr", 2**-7)])
def test_light_is_what_ffmpeg_reads_and_comes_back_unclipped(tmp_path, name, tolerance):
    light = (12 * VALUES[:, :1] - 5).exp() * (1 + VALUES)
    write_picture(tmp_path / name, frame_of(light, bits=32, linear=True))

    ours = read_picture(tmp_path / name)

    for read in (torch.from_numpy(ffmpeg_floats(tmp_path / name)), ours.pixels[0]):
        assert ((read - light).abs() <= tolerance * light.amax(1)).all()
    assert ours.encoding.is_light
    torch.testing.assert_close(ours.display_values().clamp(0, 1), srgb(ours.pixels))
    torch.testing.assert_close(frame_of(ours.display_values()).linear_values(), ours.pixels)


def test_an_exr_s_alpha_is_premultiplied_in_the_file_alone(tmp_path):
    write_picture(tmp_path / "a.exr", frame_of(VALUES, torch.full((1, 1, 8, 16), 0.75), 32, True))

    assert np.array_equal(ffmpeg_floats(tmp_path / "a.exr"), VALUES[0] / 4)
    assert torch.equal(read_picture(tmp_path / "a.exr").pixels, VALUES)


@pytest.mark.parametrize("name", ["8.png", "8.jpg", "16.png", "16.tif", "32.tif"])
def test_adobe_rgb_becomes_srgb(tmp_path, name):
    path, linear = tmp_path / name, name == "32.tif"
    values = (torch.tensor([120, 160, 90]) / 255)[None, :, None, None].expand(1, 3, 8, 16)
    profile = adobe_rgb_profile(1 if linear else 563 / 256)
    depth = {"8": "uint8", "16": "uint16", "32": "float"}[path.stem]
    store(path, values, depth, ICCProfile=(f"uint8[{len(profile)}]", np.frombuffer(profile, "u1")))
    matrix = torch.tensor([[1.39836, -0.39836, 0], [0, 1, 0], [0, -0.04293, 1.04293]])
    expected = srgb(matrix @ values[0, :, 0, 0] ** (1 if linear else 563 / 256))

    error = (read_picture(path).display_values()[0, :, 0, 0] - expected).abs().max()

    assert error < (2 / 255 if depth == "uint8" else 3e-4)


def test_an_exr_in_rec_2020_is_converted(tmp_path):
    corners = (0.708, 0.292, 0.170, 0.797, 0.131, 0.046, 0.3127, 0.3290)
    red = torch.tensor([10.0, 0, 0]).view(1, 3, 1, 1)
    store(tmp_path / "a.exr", red, "float", chromaticities=("float[8]", corners))

    read = read_picture(tmp_path / "a.exr").pixels.flatten().tolist()

    assert read == pytest.approx([16.605, -1.246, -0.182], abs=2e-3)  # ITU-R BT.2407


def test_a_sixteen_bit_tiff_stored_sideways_is_read_upright(tmp_path):
    store(tmp_path / "a.tif", VALUES.rot90(1, (2, 3)), "uint16", Orientation=(6,))

    assert (read_picture(tmp_path / "a.tif").pixels - VALUES).abs().max() < 1e-4


def test_a_grey_float_tiff_is_data(tmp_path):
    Image.fromarray(VALUES[0, 0].numpy() * 3).save(tmp_path / "depth.tif")

    write_picture(tmp_path / "copy.tif", read_picture(tmp_path / "depth.tif"))

    for name in ("depth.tif", "copy.tif"):
        assert torch.equal(read_picture(tmp_path / name).display_values()[0, 2], VALUES[0, 0] * 3)


def test_a_twelve_bit_tiff_is_what_was_written(tmp_path):
    path = store(tmp_path / "a.tif", VALUES, "uint16", **{"oiio:BitsPerSample": (12,)})

    assert 1e-5 < (read_picture(path).pixels - VALUES).abs().max() < 2**-11


@pytest.mark.parametrize("name", ["cut.exr", "cut.hdr", "cut.tif", "cut.png"])
def test_a_cut_off_deep_picture_is_named(tmp_path, name):
    write_picture(
        tmp_path / name, frame_of(VALUES.repeat(1, 1, 20, 1) * torch.rand(160, 1), bits=16)
    )
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 2 // 3])

    with pytest.raises(ValueError, match=f"{name} is cut off"):
        read_picture(tmp_path / name)


def test_oversized_floats_are_refused_from_their_header(tmp_path):
    header, no_pixels = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8193 +X 16386\n", bytes(1 << 23)
    (tmp_path / "a.hdr").write_bytes(header + no_pixels)
    small, large = (struct.pack("<4i", 0, 0, *corner) for corner in ((15, 7), (16385, 8192)))
    data = store(tmp_path / "a.exr", VALUES, "half").read_bytes()
    (tmp_path / "a.exr").write_bytes(data.replace(small, large) + no_pixels)

    for name in ("a.hdr", "a.exr"):
        with pytest.raises(ValueError, match="16386x8193, more pixels than the limit"):
            read_picture(tmp_path / name)


@pytest.mark.parametrize("depth", ["uint16", "half", "float", "double"])
@pytest.mark.parametrize(
    "layout",
    [
        {"compression": ("none",)},
        {"compression": ("lzw",), "tiff:bigtiff": (1,)},
        {"planarconfig": ("separate",)},
        {"tile_width": 16, "tile_height": 16},
    ],
)
def test_a_tiff_of_any_layout_is_what_was_written(tmp_path, depth, layout):
    values = torch.rand(1, 3, 70, 40, generator=torch.Generator().manual_seed(0))

    picture = read_picture(store(tmp_path / "a.tif", values, depth, **layout))

    assert (picture.pixels - values).abs().max() < (1e-3 if depth == "half" else 1e-5)


@pytest.mark.parametrize("bits", [8, 16, 32])
def test_another_program_reads_our_tiff(tmp_path, bits):
    values = torch.rand(1, 3, 70, 40, generator=torch.Generator().manual_seed(0))

    write_picture(tmp_path / "a.tif", frame_of(values, bits=bits, linear=bits == 32))

    theirs = oiio.ImageBuf(str(tmp_path / "a.tif")).get_pixels(oiio.FLOAT)
    assert np.abs(theirs - values[0].permute(1, 2, 0).numpy()).max() <= 0.51 / (2**bits - 1)


@pytest.mark.parametrize(
    ("name", "depth"), [("a.exr", "float"), ("a.tif", "uint8"), ("a.tif", "uint16")]
)
def test_a_window_lies_at_its_place_and_the_rest_is_a_hole(tmp_path, name, depth):
    window = {"x": 5, "y": 3, "full_width": 32, "full_height": 16}

    picture = read_picture(store(tmp_path / name, VALUES, depth, **window))

    assert picture.size == (32, 16) and (picture.missing == 0).sum() == 8 * 16
    assert (picture.pixels[..., 3:11, 5:21] - VALUES).abs().max() < 0.002


@pytest.mark.parametrize(
    ("space", "red"),
    [("lin_ap1_scene", [1.705, -0.130, -0.024]), ("lin_ap0_scene", [2.522, -0.276, -0.015])],
)
def test_an_aces_exr_is_known_by_its_interop_id(tmp_path, space, red):
    pixel = np.array([[[1, 0, 0]]], np.float32)
    OpenEXR.File({"colorInteropID": space}, {"RGB": pixel}).write(str(tmp_path / "a.exr"))

    assert read_picture(tmp_path / "a.exr").pixels.flatten().tolist() == pytest.approx(
        red, abs=2e-3
    )


def test_a_renderer_s_layers_give_the_finished_picture_or_are_named(tmp_path):
    def render(*layers):
        channels = {
            f"{layer}.{channel}": np.full((4, 8), k, np.float32)
            for k, layer in enumerate(layers)
            for channel in "RGB"
        }
        OpenEXR.File({}, channels).write(str(tmp_path / "a.exr"))
        return read_picture(tmp_path / "a.exr").pixels.mean()

    assert render("ViewLayer.AO", "ViewLayer.Combined", "ViewLayer.Normal") == 1
    with pytest.raises(ValueError, match=r"Day.Combined.*Export one"):
        render("Day.Combined", "Night.Combined")


def test_an_exr_cube_is_unfolded_as_the_format_defines_it(tmp_path):
    t, s = torch.meshgrid(*[torch.linspace(-1, 1, 64).double()] * 2, indexing="ij")
    one = torch.ones_like(s)
    faces = [(one, -t, s), (-one, -t, -s), (s, one, -t), (s, -one, t), (-s, -t, one), (s, -t, -one)]
    rays = torch.cat([torch.stack([-x, y, z], -1) for x, y, z in faces])  # its +X lies to the left
    pixels = waves(rays / rays.norm(dim=-1, keepdim=True))[0].permute(1, 2, 0).contiguous().numpy()
    OpenEXR.File({"envmap": OpenEXR.ENVMAP_CUBE}, {"RGB": pixels}).write(str(tmp_path / "a.exr"))

    assert (read_picture(tmp_path / "a.exr").pixels - waves(erp_rays(256))).abs().max() < 0.015


def test_luminance_and_chroma_give_their_colour(tmp_path):
    red, green, blue = 2.0, 0.5, 0.25
    luminance = 0.2126 * red + 0.7152 * green + 0.0722 * blue
    planes = {"Y": luminance, "RY": red / luminance - 1, "BY": blue / luminance - 1}
    channels = {name: np.full((4, 8), value, np.float32) for name, value in planes.items()}
    OpenEXR.File({}, channels).write(str(tmp_path / "a.exr"))

    colour = read_picture(tmp_path / "a.exr").pixels.mean((0, 2, 3))

    assert colour.tolist() == pytest.approx([red, green, blue], abs=1e-3)


def test_an_hdr_that_lacks_only_its_last_bytes_is_cut_off_but_a_black_one_is_whole(tmp_path):
    write_picture(tmp_path / "black.hdr", frame_of(VALUES * 0))
    data = store(tmp_path / "a.hdr", VALUES + 0.1, "float").read_bytes()
    (tmp_path / "a.hdr").write_bytes(data[:-2])

    assert not read_picture(tmp_path / "black.hdr").pixels.any()
    with pytest.raises(ValueError, match="cut off"):
        read_picture(tmp_path / "a.hdr")


XYZ = (1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1 / 3, 1 / 3)
SRGB_TO_XYZ = np.array(  # IEC 61966-2-1
    [[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]], np.float32
)
LIGHT = VALUES[0].permute(1, 2, 0).contiguous().numpy()


@pytest.mark.parametrize(
    "header", [{"chromaticities": XYZ}, {"colorInteropID": "lin_ciexyzd65_scene"}]
)
def test_an_exr_in_xyz_matches_its_rec_709_twin(tmp_path, header):
    OpenEXR.File(dict(header), {"RGB": LIGHT @ SRGB_TO_XYZ.T}).write(str(tmp_path / "a.exr"))

    assert (read_picture(tmp_path / "a.exr").pixels - VALUES).abs().max() < 1e-3


def test_an_hdr_with_xyz_for_primaries_matches_its_rec_709_twin(tmp_path):
    xyz = torch.from_numpy(LIGHT @ SRGB_TO_XYZ.T).permute(2, 0, 1)[None]
    data = store(tmp_path / "a.hdr", xyz, "float").read_bytes()
    line = b"PRIMARIES= 1 0 0 1 0 0 .3333 .3333\n"
    (tmp_path / "a.hdr").write_bytes(data.replace(b"FORMAT=", line + b"FORMAT=", 1))

    error = (read_picture(tmp_path / "a.hdr").pixels - VALUES).abs().max()

    assert error < 5.3 * 2**-7  # the inverse matrix's norm, times RGBE's step


def test_chromaticities_of_zero_mean_unknown(tmp_path):
    OpenEXR.File({"chromaticities": (0.0,) * 8}, {"RGB": LIGHT}).write(str(tmp_path / "a.exr"))

    assert torch.equal(read_picture(tmp_path / "a.exr").pixels, VALUES)


@pytest.mark.parametrize("depth", ["int8", "int16"])
def test_a_signed_tiff_whose_black_is_zero_is_what_was_written(tmp_path, depth):
    error = (read_picture(store(tmp_path / "a.tif", VALUES, depth)).pixels - VALUES).abs().max()

    assert error < (1 / 127 if depth == "int8" else 1 / 32767)


@pytest.mark.parametrize("bits", [8, 16, 32])
def test_a_signed_tiff_may_use_its_whole_range(tmp_path, bits):
    samples = ((LIGHT.astype(float) * (2**bits - 1)).round() - 2 ** (bits - 1)).astype(
        f"i{bits // 8}"
    )

    frame = read_picture(plain_tiff(tmp_path / "a.tif", samples))

    assert (frame.pixels - VALUES).abs().max() < 0.51 / (2 ** min(bits, 16) - 1)


@pytest.mark.parametrize(("kind", "white"), [("u1", 255), ("u2", 65535), ("f4", 1)])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("big", [False, True])
def test_a_tiff_or_bigtiff_of_either_byte_order_is_read(tmp_path, kind, white, order, big):
    samples = (LIGHT * white).astype(kind)
    path = plain_tiff(tmp_path / "a.tif", samples, order, big)

    ours = read_picture(path).pixels[0].permute(1, 2, 0)

    assert np.abs(oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT) - ours.numpy()).max() < 1e-6


@pytest.mark.parametrize("depth", ["uint8", "uint16"])
def test_a_tiff_s_further_channels_are_left_out(tmp_path, depth):
    planes = torch.cat([VALUES, torch.ones(1, 1, 8, 16), VALUES, VALUES], 1)

    frame = read_picture(store(tmp_path / "a.tif", planes, depth))

    assert (frame.pixels - VALUES).abs().max() < 0.002 and frame.missing is None


@pytest.mark.parametrize("kind", ["u1", "u2"])
def test_a_tiff_that_claims_60000_channels_is_named(tmp_path, kind):
    claims = {256: 8192, 257: 4096, 277: 60000}
    path = plain_tiff(tmp_path / "a.tif", LIGHT.astype(kind), tags=claims)

    with pytest.raises(ValueError, match=r"a.tif claims 60000 channels.*Export"):
        read_picture(path)


def test_an_exr_whose_channels_can_t_fit_the_memory_is_refused_from_its_header(tmp_path):
    path = tmp_path / "a.exr"
    channels = {f"pass{k}.Y": np.zeros((8, 16), np.float16) for k in range(20000)}
    OpenEXR.File({}, channels).write(str(path))
    small, large = (struct.pack("<4i", 0, 0, *corner) for corner in ((15, 7), (16383, 8191)))
    path.write_bytes(path.read_bytes().replace(small, large))

    with pytest.raises(ValueError, match=r"20000 channels of 16384x8192, which need 5368.7 GB"):
        read_picture(path)


def test_each_part_of_an_exr_is_checked_and_the_first_is_its_picture(tmp_path):
    path, other = tmp_path / "a.exr", np.zeros((8, 16, 3), np.float32)
    parts = [OpenEXR.Part({}, {"RGB": LIGHT}, "one"), OpenEXR.Part({}, {"RGB": other}, "two")]
    OpenEXR.File(parts).write(str(path))
    assert torch.equal(read_picture(path).pixels, VALUES)

    small, large = (struct.pack("<4i", 0, 0, *corner) for corner in ((15, 7), (16385, 8192)))
    path.write_bytes(large.join(path.read_bytes().rsplit(small, 1)))

    with pytest.raises(ValueError, match="16386x8193, more pixels than the limit"):
        read_picture(path)
