"""Published pages and tours, judged by screenshots. None needs ComfyUI."""

import base64
import io
import json
import math
import re

import pytest
import torch
from PIL import Image

from omnipano.cli import main
from omnipano.sphere_core.files.page import make_page
from omnipano.sphere_core.files.reading import read_panorama
from omnipano.sphere_core.files.video import page as video_page
from support.canvas import settle
from support.graphs import pixels
from support.pages import (
    PHONE,
    aim,
    enter_vr,
    open_page,
    press_controller,
    static_server,
    wait_for_room,
)
from support.sphere import erp_rays, ray
from support.videos import TO_YUV, tag_v1, write_video

TITLE = '</script><img src=x onerror="document.title=1"> & Zoë'
LEFT = 0.5 + 0.4 * erp_rays(256)[None].movedim(-1, 1).float()  # Each pixel says where it lies.
RIGHT = LEFT[:, [1, 2, 0]]
# Chromium heeds a video's matrix only if its other colour tags are there too.
BT709 = f"{TO_YUV},setparams=color_primaries=bt709:color_trc=bt709"
BARE = ".omnipano-player > :not(canvas) { display: none }"


def store(path, picture):
    path.parent.mkdir(exist_ok=True)
    values = (picture[0].permute(1, 2, 0) * 255).round().byte()
    Image.fromarray(values.numpy()).save(path)
    return path


def store_pair(path, scratch, eyes):
    """LEFT and RIGHT in one file, with the tag that says so."""
    plain = store(scratch / "plain.png", torch.cat([LEFT, RIGHT], 2 if "top" in eyes else 3))
    assert main(["convert", str(plain), str(path), "--eye", eyes]) == 0
    return path


def screenshot(page):
    settle(page)
    return pixels(io.BytesIO(page.screenshot(style=BARE)))[0, :3]


def seen_at(picture, across=0.5, down=0.5):
    """The direction that LEFT holds at a spot of a screenshot."""
    row, column = round(down * picture.shape[1]), round(across * picture.shape[2])
    return (picture[:, row - 2 : row + 2, column - 2 : column + 2].mean((1, 2)) - 0.5) / 0.4


def looks_at(seen, yaw, pitch):
    return (seen - ray(yaw, pitch)).norm() < 0.07  # 4°: Chromium's video is 5 of 255 off in blue


def assert_each_eye_has_its_own(page, yaw, pitch):
    picture = screenshot(page)
    assert looks_at(seen_at(picture, 0.25), yaw, pitch)
    assert looks_at(seen_at(picture, 0.75)[[2, 0, 1]], yaw, pitch)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Holds the site `a tour`: a stereo hall, a plain yard, and a cellar that no link leads to."""
    root = tmp_path_factory.mktemp("pages")
    store_pair(root / "rooms" / "hall.png", root, "top and bottom")
    store(root / "rooms" / "yard.png", LEFT)
    store(root / "rooms" / "cellar.png", LEFT.flip(-1))
    rooms = [
        {"file": "hall.png", "view": {"yaw": 60}, "links": [{"to": "yard", "yaw": 80, "pitch": 9}]},
        {"file": "yard.png", "title": TITLE, "links": [{"to": "hall", "yaw": -30}]},
    ]
    plan = {"version": 1, "title": TITLE, "rooms": rooms}
    (root / "rooms" / "tour.json").write_text(json.dumps(plan))
    assert main(["tour", str(root / "rooms"), str(root / "a tour")]) == 0
    return root


@pytest.fixture(scope="module")
def address(folder):
    with static_server(folder) as url:
        yield url


@pytest.mark.parametrize("is_on_disk", [False, True], ids=["server", "disk"])
def test_a_phone_follows_links_the_list_and_back(browser, folder, address, is_on_disk):
    url = (folder / "a tour" / "index.html").as_uri() if is_on_disk else f"{address}/a%20tour/"
    with open_page(browser, url, **PHONE) as page:
        picture = screenshot(page)
        assert looks_at(seen_at(picture), 60, 0)
        assert looks_at(seen_at(picture, down=0.05), 60, math.degrees(math.atan(0.9 * 1.192)))

        focal = 422 / math.tan(math.radians(50))  # 100° from top to bottom
        right, up, forward = ray(20, 9).tolist()
        page.touchscreen.tap(195 + focal * right / forward, 422 - focal * up / forward)
        wait_for_room(page, "yard")
        assert looks_at(seen_at(screenshot(page)), 150, 0)  # with the way back behind
        assert page.inner_text("summary") == TITLE and page.title() == f"{TITLE} · {TITLE}"

        page.tap("summary")
        page.get_by_role("link", name="cellar").tap()
        wait_for_room(page, "cellar")
        page.go_back()
        wait_for_room(page, "yard")
        page.reload()
        wait_for_room(page, "yard")


def test_in_a_headset_each_eye_has_its_own_picture_and_a_link_can_be_followed(browser, address):
    with open_page(browser, f"{address}/a%20tour/", headset=True) as page:
        aim(page, "head", -25, 0)
        enter_vr(page)
        page.wait_for_function("viewer.source.eyes.length === 2")
        aim(page, "head", -65, 30)
        assert_each_eye_has_its_own(page, 20, 30)  # It opened on 60°, where the head was.

        aim(page, "right", 15, 9)
        press_controller(page, "trigger")
        assert page.evaluate("(viewer.coming ?? viewer.room).id") == "hall"
        aim(page, "right", -5, 9)
        press_controller(page, "trigger")
        page.wait_for_function("viewer.room.id === 'yard'")
        picture = screenshot(page)
        assert all(looks_at(seen_at(picture, across), 150, 30) for across in (0.25, 0.75))

        press_controller(page, "squeeze")
        page.wait_for_function("viewer.room.id === 'cellar'")
        page.evaluate("viewer.headset.session.end()")
        page.evaluate("viewer.go('hall')")
        wait_for_room(page, "hall")
        assert looks_at(seen_at(screenshot(page)), 60, 0)


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("Object.defineProperty(window, 'isSecureContext', { value: false })", "only over https"),
        ("delete Navigator.prototype.xr", "has no WebXR"),
        ("", "No headset was found"),
    ],
)
def test_enter_vr_says_why_it_can_t(browser, address, script, cause):
    with open_page(browser, f"{address}/a%20tour/", script) as page:
        page.click(".vr")

        page.get_by_role("status").filter(has_text=cause).wait_for()
        assert page.inner_text(".vr") == "Enter VR"


def test_keys_a_pinch_and_a_phone_s_motion_move_the_view(browser, address):
    as_ios = "DeviceOrientationEvent.requestPermission = async () => (window.asked = 'granted')"
    tilt = """([alpha, beta, gamma]) =>
      dispatchEvent(new DeviceOrientationEvent("deviceorientation", { alpha, beta, gamma }))"""
    url = f"{address}/a%20tour/"
    with open_page(browser, url, as_ios, **PHONE, reduced_motion="reduce") as page:
        for key in ("ArrowRight", "ArrowRight", "ArrowUp"):
            page.keyboard.press(key)
        assert looks_at(seen_at(screenshot(page)), 70, 5)

        touch = page.context.new_cdp_session(page)
        for kind, gaps in (("Start", [-40, 40]), ("Move", [-80, 80]), ("End", [])):
            points = [{"x": 100, "y": 600 + gap, "id": k} for k, gap in enumerate(gaps)]
            touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        page.wait_for_function("Math.abs(viewer.camera.fov - 50) < 0.01")

        page.tap(".motion")
        page.wait_for_function("window.asked")
        page.evaluate(tilt, [200, 90, 0])  # upright
        page.evaluate(tilt, [170, 110, 0])  # turned 30° to the right, and leaning back to look up
        assert looks_at(seen_at(screenshot(page)), 100, 20)
        page.evaluate(tilt, [260, 0, -90])  # on its left side, with the same heading
        assert page.evaluate("viewer.camera") == pytest.approx(
            {"yaw": 100, "pitch": 0, "roll": -90, "fov": 50}, abs=0.01
        )


def test_a_large_room_opens_on_under_1_mb_and_sharpens_up_to_the_device_s_limit(
    browser, folder, address
):
    noise = torch.rand(1, 3, 525, 1050, generator=torch.Generator().manual_seed(0))
    (folder / "large").mkdir()
    Image.open(store(folder / "noise.png", noise)).resize((4200, 2100)).save(folder / "large/a.jpg")
    assert main(["tour", str(folder / "large"), str(folder / "large site")]) == 0
    limit = """const { getParameter } = WebGL2RenderingContext.prototype;
      WebGL2RenderingContext.prototype.getParameter = function (name) {
        return name === this.MAX_TEXTURE_SIZE ? 4096 : getParameter.call(this, name) }"""
    fetched = "performance.getEntries().map((it) => it.decodedBodySize).filter(Boolean)"

    with open_page(browser, f"{address}/large%20site/", limit) as page:
        page.evaluate("viewer.aim({ fov: 30 })")
        page.wait_for_function("viewer.source.eyes[0].image.width === 4096")
        settle(page)
        html, first, sharp = page.evaluate(fetched)
        assert html + first < 1e6 < sharp and not page.evaluate("viewer.source.isBusy")

        page.evaluate("viewer.source.widest = 8192")
        page.wait_for_function("viewer.source.eyes[0].image.width === 4200")


def test_one_file_holds_both_eyes_of_a_pair_that_lies_side_by_side(browser, tmp_path):
    pair = store_pair(tmp_path / "pair.png", tmp_path, "left and right")
    file = tmp_path / "pair.html"
    file.write_text(make_page("pair", read_panorama(pair)), encoding="utf-8")

    with open_page(browser, file.as_uri(), headset=True, offline=True) as page:
        enter_vr(page)
        page.wait_for_function("viewer.source.eyes.length === 2")
        aim(page, "head", 120, -40)
        assert_each_eye_has_its_own(page, 120, -40)


def test_a_partial_panorama_can_t_be_turned_past_its_edges_even_across_the_seam(browser, tmp_path):
    frame = read_panorama(store(tmp_path / "a.png", LEFT))
    missing = torch.ones(1, 1, 128, 256)
    missing[..., 32:96, :32] = missing[..., 32:96, -64:] = 0  # 90° to 225°, and 45° up and down
    file = tmp_path / "a.html"
    file.write_text(make_page("a", frame.with_missing(missing)), encoding="utf-8")

    with open_page(browser, file.as_uri()) as page:
        assert looks_at(seen_at(screenshot(page)), 157.5, 0)
        page.evaluate("viewer.aim({ yaw: -90, fov: 60 })")
        assert looks_at(seen_at(screenshot(page)), 195, 0)
        page.evaluate("viewer.aim({ yaw: 160, pitch: 80 })")
        half_height = math.degrees(math.atan(0.75 * math.tan(math.radians(30))))
        assert looks_at(seen_at(screenshot(page)), 160, 45 - half_height)


@pytest.mark.parametrize(("mode", "axis"), [("top-bottom", 2), ("left-right", 3)])
def test_a_video_s_page_plays_each_eye_with_no_network_and_no_tags(browser, tmp_path, mode, axis):
    pair = torch.cat([LEFT, RIGHT], axis)
    frames = torch.cat([torch.full_like(pair, 0.5), *[pair] * 9])
    source = write_video(tmp_path / "in.mp4", frames, "-metadata", "artist=Somebody", filters=BT709)
    tag_v1(source, StereoMode=mode)

    assert main(["convert", str(source), str(tmp_path / "out.mp4"), "--page"]) == 0

    file = tmp_path / "out.html"
    held = base64.b64decode(re.search(r'video/mp4;base64,([^"]+)', file.read_text())[1])
    assert b"Somebody" in (tmp_path / "out.mp4").read_bytes() and b"Somebody" not in held
    with open_page(browser, file.as_uri(), headset=True, offline=True) as page:
        assert seen_at(screenshot(page)).abs().max() < 0.05
        page.evaluate("viewer.source.element.loop = false")
        enter_vr(page)
        press_controller(page, "trigger")
        page.wait_for_function("viewer.source.element.ended")
        aim(page, "head", -100, 35)
        assert_each_eye_has_its_own(page, -100, 35)


def test_a_long_vr180_video_stays_beside_its_page_and_needs_a_server(
    browser, folder, address, monkeypatch, capsys
):
    monkeypatch.setattr(video_page, "MOST_EMBEDDED", 100)
    halves = torch.cat([LEFT[..., 64:192], RIGHT[..., 64:192]], 3)
    source = write_video(folder / "in.mp4", halves.expand(3, -1, -1, -1), filters=BT709)
    kinds = ["--from", "equirect-180", "--eye", "left and right", "--to", "equirect-180"]

    assert main(["convert", str(source), str(folder / "a #1.mp4"), *kinds, "--page"]) == 0

    assert "Put both on a web server" in capsys.readouterr().err
    with open_page(browser, f"{address}/a%20%231.html", headset=True) as page:
        enter_vr(page)
        aim(page, "head", 50, -20)
        assert_each_eye_has_its_own(page, 50, -20)
        aim(page, "head", 170, 0)
        assert screenshot(page)[:, 150, 100].max() == 0
        page.goto((folder / "a #1.html").as_uri())
        page.get_by_text("only from a web server").wait_for()
