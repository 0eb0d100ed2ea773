"""Video files through the command, judged by ffprobe, ffmpeg, ExifTool and PyAV."""

import json
import os
import resource
import struct
from pathlib import Path

import av
import numpy as np
import pytest
import torch

from omnipano.cli import main
from omnipano.sphere_core.files.video import containers, planes, tracks
from omnipano.sphere_core.files.video.containers import Container
from omnipano.sphere_core.files.video.reading import open_video
from omnipano.sphere_core.runtime.progress import cancel_checks
from omnipano.sphere_core.runtime.report import Report
from support.files import ask_exiftool, crop_tags, exiftool, write_tags
from support.sphere import band_rays, camera_rays, cap, erp_rays, psnr, ray, turned, waves
from support.videos import (
    RATE,
    SOUND_RATE,
    TO_YUV,
    degrees_between,
    direction_of_sound,
    ffmpeg,
    frame_times,
    probe,
    read_sound,
    read_video,
    sphere_tags,
    tag_v1,
    tone_from,
    write_video,
)

RAYS = erp_rays(256)
FRAMES = 12


def scene(rays, frames=FRAMES):
    """Each frame is darker than the last, and so shows its number."""
    return waves(rays, 3) * torch.linspace(1, 0.5, FRAMES)[:frames, None, None, None]


@pytest.fixture(scope="module")
def sphere(tmp_path_factory):
    """With a tone from the left, in four channels."""
    path = tmp_path_factory.mktemp("video") / "sphere.mp4"
    return write_video(path, scene(RAYS), sound=tone_from(-90, 0, FRAMES / RATE))


@pytest.fixture
def convert(tmp_path, capsys):
    def run(source, *words, status=0):
        output = tmp_path / f"out {len(list(tmp_path.iterdir()))}.mp4"
        assert main(["convert", str(source), str(output), *map(str, words)]) == status
        run.said = capsys.readouterr().err
        return output

    return run


def packet_hashes(path):
    lines = ffmpeg("-i", path, "-c", "copy", "-f", "framemd5", "-").decode().splitlines()
    return sorted(line.split(",")[5] for line in lines if line[0] != "#")


def test_a_stereo_clip_is_tagged_for_three_readers_and_its_streams_are_copied(tmp_path, convert):
    eyes = torch.cat([scene(RAYS), scene(turned(RAYS, 2))], -2)
    source = write_video(tmp_path / "pair.mp4", eyes, sound=tone_from(0, 0, 1.2)[:2])

    output = convert(source)

    tags, by_exiftool = sphere_tags(output), exiftool(output)
    assert (tags["projection"], tags["type"]) == ("equirectangular", "top and bottom")
    assert by_exiftool["ProjectionType"] == "equirectangular"  # V1
    assert by_exiftool["StereoMode"] == "top-bottom"
    assert by_exiftool["Stereoscopic3D"] == 1 and by_exiftool["ProjectionBoundsLeft"] == 0  # V2
    with av.open(str(output)) as file:
        side_data = next(file.decode(video=0)).side_data
        assert bytes(side_data["SPHERICAL"])[:16] == bytes(16)
        assert struct.unpack_from("=i", bytes(side_data["STEREO3D"])) == (2,)
    assert output.read_bytes().index(b"moov") < output.read_bytes().index(b"mdat")
    assert packet_hashes(output) == packet_hashes(source) and "copied" in convert.said


@pytest.mark.parametrize("form", ["V1.mp4", "V2.mp4", "side data.mkv", "fragments.mp4"])
def test_tagged_eyes_of_any_stretch_are_turned_alike(tmp_path, convert, form):
    stretched = erp_rays(256, 72)
    eyes = torch.cat([scene(stretched, 3), 1 - scene(stretched, 3)], -2)
    source = tag_v1(write_video(tmp_path / "V1.mp4", eyes), StereoMode="top-bottom")
    if form != "V1.mp4":
        fragments = ["-movflags", "frag_keyframe+empty_moov"] * form.startswith("fragments")
        ffmpeg("-i", source, "-c", "copy", "-strict", "unofficial", *fragments, tmp_path / form)

    output = convert(tmp_path / form, "--yaw", 50, "--pitch", 20, "--crf", 8)

    left = scene(turned(RAYS, 50, 20), 3)
    assert psnr(read_video(output), torch.cat([left, 1 - left], -2)) > 37
    assert sphere_tags(output)["type"] == "top and bottom"
    if form == "V1.mp4":
        assert read_video(convert(source, "--to", "perspective", "--size", "32x18")).shape[-2] == 18


@pytest.mark.parametrize(
    ("words", "rays"),
    [
        ("--yaw 170 --pitch 40", turned(RAYS, 170, 40)),
        ("--to perspective --size 96x64 --yaw 20 --pitch -80", camera_rays(96, 64, 90, 20, -80)),
    ],
    ids=["turn", "view"],
)
def test_planes_are_warped_where_h264_puts_them_and_better_than_rgb_is(
    tmp_path, convert, monkeypatch, words, rays
):
    """On colour waves of 13 pixels, chroma that is taken for centred gives 35.2 dB at best."""
    on_the_left = "in_h_chr_pos=0:out_h_chr_pos=0:in_v_chr_pos=128:out_v_chr_pos=128"
    fading = torch.linspace(1, 0.5, FRAMES)[:, None, None, None]
    pictures = (0.25 + waves(RAYS, 20) / 2) * fading
    source = tag_v1(write_video(tmp_path / "in.mp4", pictures, filters=f"{TO_YUV}:{on_the_left}"))
    truth = write_video(
        tmp_path / "truth.mp4",
        (0.25 + waves(rays, 20) / 2) * fading,
        filters=f"{TO_YUV}:{on_the_left}",
    )
    monkeypatch.setattr(planes, "MOST_FRAMES", 9)

    with monkeypatch.context() as patch:
        patch.setattr(tracks, "from_pixels", None)
        as_planes = convert(source, *words.split(), "--crf", 1)
    monkeypatch.setattr(tracks, "can_warp_planes", lambda *_: False)
    as_rgb = convert(source, *words.split(), "--crf", 1)

    own, plain = (psnr(read_video(each), read_video(truth)) for each in (as_planes, as_rgb))
    assert own > max(plain, 35.4)


def test_a_view_of_full_size_chroma_keeps_its_detail(tmp_path, convert):
    """On these waves of 5 pixels, a view of chroma that was first halved gives 34.5 dB."""
    aim = "--to perspective --size 96x64 --fov 20 --crf 1"
    pictures = 0.25 + waves(RAYS, 50) / 2
    source = tag_v1(write_video(tmp_path / "in.mp4", pictures, "-pix_fmt", "yuv444p", "-crf", 1))

    view = read_video(convert(source, *aim.split()))

    assert psnr(view, 0.25 + waves(camera_rays(96, 64, 20, 0, 0), 50) / 2) > 40


def test_vr180_is_written_and_stays_vr180_when_it_is_levelled(sphere, convert):
    half = convert(sphere, "--to", "equirect-180", "--crf", 8)
    levelled = convert(half, "--level", "--roll", 5, "--crf", 8)
    aside = convert(half, "--yaw", 90)

    for output in (half, levelled):
        tags = sphere_tags(output)
        assert (tags["bound_left"], tags["bound_top"]) == (64, 0)
        assert exiftool(output)["ProjectionBoundsRight"] == pytest.approx(0.25)
    middle = (..., slice(20, -20), slice(20, -20))
    expected = scene(turned(band_rays(128, 128, 180), roll=-5))
    assert psnr(read_video(levelled)[middle], expected[middle]) > 37
    assert sphere_tags(aside)["projection"] == "equirectangular"
    assert read_video(aside)[..., 132:-4].max() < 0.1


def test_a_crop_keeps_what_was_healed_or_lies_off_its_centre(tmp_path, convert):
    def tagged(name, left, width, height):
        source = write_video(tmp_path / name, scene(RAYS, 2)[..., :height, left : left + width])
        return tag_v1(source, **crop_tags(256, left, 0, width, height))

    no_nadir, aside = tagged("a.mp4", 0, 256, 116), tagged("b.mp4", 100, 128, 128)

    assert read_video(convert(no_nadir)).shape[-2:] == (116, 256) and "copied" in convert.said
    assert read_video(convert(no_nadir, "--heal-nadir", 25))[..., 120:, :].mean() > 0.2
    shown = read_video(convert(aside))[..., 104:224]
    assert psnr(shown, scene(RAYS, 2)[..., 104:224]) > 33


def test_two_eyes_of_vr180_are_not_taken_for_one(tmp_path, convert):
    eye = scene(band_rays(96, 128, 180), 2)
    source = write_video(tmp_path / "in.mp4", torch.cat([eye, eye], -1))
    vr180 = ["--from", "equirect-180", "--to", "equirect-180"]

    convert(source, *vr180, status=1)
    tags = sphere_tags(convert(source, *vr180, "--eye", "left and right"))

    assert (tags["type"], tags["bound_top"]) == ("side by side", 0) and "copied" in convert.said


def test_a_tagged_pose_is_levelled_and_leaves_the_sound_where_it_is(tmp_path, convert):
    tilted = scene(turned(RAYS, 0, 20, -10), 3)
    source = convert(write_video(tmp_path / "in.mp4", tilted, sound=tone_from(0, 0, 0.3)))
    pose = b"prhd" + bytes(4) + struct.pack(">3i", 0, 20 << 16, -10 << 16)
    source.write_bytes(source.read_bytes().replace(b"prhd" + bytes(16), pose))
    assert (sphere_tags(source)["pitch"], sphere_tags(source)["roll"]) == (20, -10)

    output = convert(source, "--crf", 8)

    assert psnr(read_video(output), scene(RAYS, 3)) > 37 and sphere_tags(output)["pitch"] == 0
    assert degrees_between(direction_of_sound(read_sound(output)), ray(0, 0)) < 1


def test_a_tone_from_the_left_stays_with_its_picture_after_a_turn(tmp_path, convert):
    lamp = cap(256, -90, 0, 10).float().expand(4, 3, -1, -1)
    source = write_video(tmp_path / "lamp.mp4", lamp, sound=tone_from(-90, 0, 0.4))

    output = convert(source, "--yaw", -40, "--pitch", 30, "--roll", 25)

    is_lit = read_video(output)[1, 0] > 0.5
    seen = (RAYS * RAYS[..., [0, 2]].norm(dim=-1, keepdim=True))[is_lit].sum(0)
    assert degrees_between(direction_of_sound(read_sound(output)), seen) < 1
    assert degrees_between(seen, ray(-90, 0)) > 30
    first_order_in_acn = bytes.fromhex("00 00 00000001 00 00 00000004") + struct.pack(
        ">4I", 0, 1, 2, 3
    )
    assert b"\0\0\0\x24SA3D" + first_order_in_acn in output.read_bytes()
    assert b"Tag 'SA3D' (28 bytes)" in ask_exiftool(output, "-v2")


def test_a_tagged_order_of_channels_is_followed(tmp_path, convert):
    in_wxyz = tone_from(-60, 20, 0.3)[[0, 3, 1, 2]]
    source = convert(write_video(tmp_path / "in.mp4", scene(RAYS, 3), sound=in_wxyz))
    orders = struct.pack(">4I", 0, 1, 2, 3), struct.pack(">4I", 0, 2, 3, 1)
    start, tag, rest = source.read_bytes().partition(b"SA3D")
    source.write_bytes(start + tag + rest.replace(*orders, 1))

    output = convert(source, "--yaw", 30)

    assert degrees_between(direction_of_sound(read_sound(output)), ray(-90, 20)) < 1
    assert "no tag" not in convert.said


def test_a_flat_film_has_no_360_tags_and_hears_in_stereo(sphere, convert):
    output = convert(sphere, "--to", "perspective", "--size", "96x54", "--yaw", 180, "--crf", 8)

    assert psnr(read_video(output), scene(camera_rays(96, 54, 90, 180, 0))) > 37
    left, right = read_sound(output).std(1)
    assert sphere_tags(output) == {} and left < right / 30


@pytest.mark.parametrize(("start", "options"), [(0, []), (0.7, ["-c:a", "pcm_s16le"])])
def test_sound_stays_in_step_through_a_trim_and_a_late_start(tmp_path, convert, start, options):
    click = np.zeros((1, SOUND_RATE))
    click[0, round(0.6 * SOUND_RATE) :][:48] = 0.9
    late = ["-af", "asetpts=PTS+0.3/TB"]
    source = write_video(tmp_path / "in.mov", scene(RAYS), *late, *options, sound=click)

    output = convert(source, "--yaw", 90, "--start", start, "--crf", 8)

    heard = (abs(read_sound(output)[0]) > 0.4).argmax() / SOUND_RATE
    assert heard == pytest.approx(0.9 - start, abs=0.003)
    assert psnr(read_video(output), scene(turned(RAYS, 90))[round(start * RATE) :]) > 37


def test_uneven_times_colour_tags_and_ten_bits_are_kept(tmp_path, convert):
    ramp = torch.linspace(0.3, 0.34, 64)[:, None].expand(6, 3, 64, 128)
    colour = ["-color_primaries", "bt2020", "-color_trc", "arib-std-b67", "-colorspace", "bt2020nc"]
    uneven = ["-fps_mode", "passthrough", "-pix_fmt", "yuv420p10le", "-crf", 0, *colour]
    filters = f"{TO_YUV.replace('bt709', 'bt2020')},setpts=N*N+N"
    source = write_video(tmp_path / "in.mp4", ramp, *uneven, filters=filters)

    output = convert(source, "--yaw", 10, "--crf", 1)

    given, made = (probe(path)["streams"][0] for path in (source, output))
    for name in ("pix_fmt", "color_space", "color_transfer", "color_primaries"):
        assert made[name] == given[name]
    assert (made["codec_name"], made["codec_tag_string"]) == ("hevc", "hvc1")
    assert frame_times(output) == frame_times(source) == [0, 0.2, 0.6, 1.2, 2, 3]
    assert exiftool(output)["MediaDuration"] > 3
    assert (read_video(output) - read_video(source)).abs().mean() < 0.3 / 876


@pytest.mark.parametrize(("matrix", "scale"), [("smpte170m", "full"), ("bt709", "limited")])
@pytest.mark.parametrize("as_planes", [True, False], ids=["planes", "rgb"])
def test_colours_come_back_with_no_shift(tmp_path, convert, monkeypatch, matrix, scale, as_planes):
    if as_planes:
        monkeypatch.setattr(tracks, "from_pixels", None)
    else:
        monkeypatch.setattr(tracks, "can_warp_planes", lambda *_: False)
    filters = f"{TO_YUV.replace('bt709', matrix)}:out_range={scale}"
    tags = ["-colorspace", matrix, "-color_range", {"full": "pc", "limited": "tv"}[scale]]
    source = write_video(tmp_path / "in.mp4", scene(RAYS, 2), *tags, filters=filters)

    decoded = open_video(Container(source, "in.mp4"), Report())[0].pixels / 255
    output = convert(source, "--crf", 1)

    assert psnr(decoded, scene(RAYS, 1)) > 41
    assert (read_video(output) - read_video(source)).mean((0, 2, 3)).abs().max() < 0.3 / 255
    assert psnr(read_video(output), read_video(source)) > 41


def test_a_video_that_h264_players_can_t_take_is_hevc(sphere, convert):
    band = ["--to", "equirect-partial", "--fov", 360, "--duration", 0.1]
    codecs = [
        probe(convert(sphere, *band, "--size", size))["streams"][0]["codec_name"]
        for size in ("4096x64", "4112x64")
    ]

    assert codecs == ["h264", "hevc"]


def test_any_frame_is_read_alike_by_a_seek_and_in_turn(sphere):
    clip = open_video(Container(sphere, "sphere.mp4"), Report())

    in_turn = [frame.pixels for frame in clip]

    assert len(in_turn) == FRAMES
    for index in (11, 4, 5, 0):
        assert torch.equal(clip[index].pixels, in_turn[index])
    assert all(map(torch.equal, (frame.pixels for frame in clip[1::5]), in_turn[1::5]))


@pytest.mark.parametrize("options", [[], ["--start", 0.1]])
def test_each_sound_track_keeps_its_language_and_the_default_stays(tmp_path, convert, options):
    tracks = ["-map", "0:v", "-map", "1:a", "-map", "1:a", "-metadata:s:a:1", "language=deu"]
    tracks += ["-disposition:a:0", 0, "-disposition:a:1", "default"]
    source = write_video(
        tmp_path / "in.mp4", scene(RAYS, 3), *tracks, sound=tone_from(0, 0, 0.3)[:1]
    )

    sounds = probe(convert(source, *options))["streams"][1:]

    labels = [(each["tags"]["language"], each["disposition"]["default"]) for each in sounds]
    assert labels == [("und", 0), ("deu", 1)]


def test_damage_before_a_trim_is_refused_with_its_time(tmp_path, convert):
    noise = torch.rand(1, 3, 128, 256, generator=torch.Generator().manual_seed(0))
    source = tag_v1(write_video(tmp_path / "in.mp4", noise.expand(FRAMES, -1, -1, -1)))
    packets = probe(source, "-show_packets")["packets"]
    last_key = [each for each in packets if each["flags"][0] == "K"][-1]
    with source.open("r+b") as file:
        file.seek(int(last_key["pos"]) + int(last_key["size"]) // 2)
        file.write(bytes(2000))

    convert(source, "--start", 1.1, status=1)

    assert "damaged at about 1.0 s" in convert.said


def test_the_location_is_published_only_when_that_is_asked(tmp_path, convert):
    tags = ["-metadata", "location=+48.5000-002.2500/", "-metadata", "copyright=© Zoë"]
    source = write_video(tmp_path / "in.mp4", scene(RAYS, 2), *tags)
    write_tags(source, "-Keys:GPSCoordinates=48.5, -2.25", "-XMP:City=Brest")

    private = convert(source)
    assert "location was left out" in convert.said
    public = convert(source, "--keep-location")

    said = json.dumps(exiftool(private), ensure_ascii=False)
    assert "GPS" not in said and "Location" not in said and "Brest" not in said
    assert "© Zoë" in said
    assert exiftool(public)["GPSLatitude"] == pytest.approx(48.5, abs=1e-3)


@pytest.mark.parametrize("form", ["index last.mp4", "index first.mp4", "stream.mkv", "empty.mp4"])
def test_a_cut_off_file_is_refused_and_leaves_nothing(tmp_path, sphere, convert, form):
    source = tmp_path / form
    ffmpeg("-i", sphere, "-c", "copy", *["-movflags", "faststart"] * ("first" in form), source)
    os.truncate(source, 0 if "empty" in form else source.stat().st_size // 3)

    convert(source, "--yaw", 10, status=1)

    assert f"{form} is cut off" in convert.said and list(tmp_path.iterdir()) == [source]


def test_a_full_disk_and_cancel_leave_nothing(tmp_path, sphere, convert):
    def cancel():
        if any(tmp_path.iterdir()):
            raise KeyboardInterrupt

    whole = convert(sphere, "--yaw", 10)
    size, limits = whole.stat().st_size, resource.getrlimit(resource.RLIMIT_FSIZE)
    whole.unlink()
    for room in (size // 3, size - 100):
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
        try:
            convert(sphere, "--yaw", 10, status=1)
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        assert "the disk is full" in convert.said
    cancel_checks.append(cancel)
    try:
        convert(sphere, "--yaw", 10, status=130)
    finally:
        cancel_checks.remove(cancel)
    assert list(tmp_path.iterdir()) == []


def test_limits_and_unstitched_files_are_refused(tmp_path, sphere, convert, monkeypatch):
    convert(write_video(tmp_path / "wide.mp4", torch.zeros(1, 3, 16, 8208)), status=1)
    assert "8192 pixels a side" in convert.said
    lenses = tmp_path / "lenses.mp4"
    ffmpeg("-i", sphere, "-map", "0:v", "-map", "0:v", "-c", "copy", lenses)
    convert(lenses, status=1)
    assert "two video tracks" in convert.said
    monkeypatch.setattr(containers, "MAX_FRAMES", FRAMES - 1)
    convert(sphere, status=1)
    assert "limit of 11" in convert.said


def test_a_playlist_is_not_followed(tmp_path, sphere, convert):
    (tmp_path / "clip.mp4").write_bytes(sphere.read_bytes())
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")

    convert(tmp_path / "list.mp4", status=1)

    assert "no MP4" in convert.said


def test_a_stretched_sphere_with_no_tags_must_be_named(tmp_path, convert):
    source = write_video(tmp_path / "in.mp4", scene(erp_rays(256, 144), 2))

    convert(source, status=1)
    assert "equirect for a stretched sphere" in convert.said
    output = convert(source, "--from", "equirect")

    assert sphere_tags(output)["projection"] == "equirectangular"
    assert packet_hashes(output) == packet_hashes(source)


@pytest.mark.parametrize(
    ("names", "option", "message"),
    [
        ("a.mp4 b.jpg", "--level", "End b.jpg in .mp4"),
        ("a.mp4 b.mp4", "--tone-map", "--tone-map is for pictures"),
        ("a.jpg b.jpg", "--stabilise=lock", "--stabilise is for a video"),
        ("a.mp4 b.mp4", "--smoothing=2", "--smoothing is for --stabilise smooth"),
        ("a.mp4 b.mp4", "--level", "a.mp4 doesn't exist"),
    ],
)
def test_an_option_for_another_kind_of_file_is_refused(capsys, names, option, message):
    assert main(["convert", *names.split(), option]) == 1
    assert message in capsys.readouterr().err and not Path("b.mp4").exists()
