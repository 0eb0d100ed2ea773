"""Published pages in Chromium, from a static server and in an emulated headset."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from .canvas import settle

IWER = Path(__file__).parents[1] / "vendor" / "iwer.min.js"
INSTALL_HEADSET = """;
window.headset = new IWER.XRDevice(IWER.metaQuest3, { stereoEnabled: true });
headset.installRuntime({ forceInstall: true });
"""
# WebXR's quaternion for a yaw to the right, and then a pitch upwards.
AIM = """([name, yaw, pitch]) => {
  const [a, b] = [-yaw, pitch].map((angle) => (angle * Math.PI) / 360);
  const { sin, cos } = Math, it = name === "head" ? headset : headset.controllers[name];
  it.position.copy(headset.position);
  it.quaternion.set(cos(a) * sin(b), sin(a) * cos(b), -sin(a) * sin(b), cos(a) * cos(b));
}"""
PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def static_server(folder):
    """Python's own file server on loopback. Gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def open_page(browser, url, script="", headset=False, **options):
    """A page once it shows its picture. An error in its code fails the test."""
    with browser.new_page(**{"viewport": {"width": 400, "height": 300}} | options) as page:
        errors = []
        page.on("pageerror", lambda error: errors.append(error.stack))
        if headset:
            page.add_init_script(IWER.read_text(encoding="utf-8") + INSTALL_HEADSET)
        page.add_init_script(script or ";")
        page.goto(url)
        wait_for_room(page)
        yield page
        assert errors == []


def wait_for_room(page, room=None):
    page.wait_for_function(
        "(id) => window.viewer?.isLoaded() && (!id || viewer.room.id === id)", arg=room
    )


def enter_vr(page):
    page.click(".vr")
    page.wait_for_function("viewer.headset.head")
    settle(page)


def aim(page, name, yaw, pitch):
    """Turn the emulated head, or a controller that is held at the eyes."""
    page.evaluate(AIM, [name, yaw, pitch])
    settle(page)


def press_controller(page, button):
    for value in (1, 0):
        page.evaluate(f"headset.controllers.right.updateButtonValue('{button}', {value})")
        settle(page)
