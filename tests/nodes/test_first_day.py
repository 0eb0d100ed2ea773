"""`demo.py --real`, with a tiny model behind a mock hub on loopback."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from harness import first_day
from support.graphs import template
from support.shrinking import resized

FILE = "sd_xl_base_1.0.safetensors"
ROUTE = f"/stabilityai/stable-diffusion-xl-base-1.0/resolve/main/{FILE}"


@pytest.fixture
def hub(server, monkeypatch):
    """Serves the tiny checkpoint under SDXL's name. Gives the routes that were fetched."""
    weights = (server.base / "models" / "checkpoints" / "tiny_sd15.safetensors").read_bytes()
    fetched, digest = [], hashlib.sha256(weights).hexdigest()

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200 if self.path == ROUTE else 404)
            self.send_header("Content-Length", str(len(weights) * (self.path == ROUTE)))
            self.send_header("ETag", digest)
            self.send_header("X-Repo-Commit", digest[:40])
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            if self.path == ROUTE:
                fetched.append(self.path)
                self.wfile.write(weights)

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as mock:
        threading.Thread(target=mock.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{mock.server_port}")
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
        yield fetched
        mock.shutdown()
    (server.base / "models" / "checkpoints" / FILE).unlink(missing_ok=True)


def test_it_asks_fetches_once_runs_what_it_can_and_shows_it(
    server, hub, browser, monkeypatch, tmp_path
):
    models, asked = server.base / "models", []
    monkeypatch.setattr(first_day, "prompt_of", lambda name: resized(template(name)))
    with pytest.raises(OSError, match="Nothing was downloaded"):
        first_day.fetch_one(server, models, asked.append)
    assert FILE in asked[0] and "about 6 GB" in asked[0] and not hub

    for _ in range(2):
        first_day.fetch_one(server, models, lambda _: True)
    path = first_day.write_page(server, first_day.run_templates(server), tmp_path, "Real")

    assert hub == [ROUTE]
    with browser.new_page() as page:
        page.goto(path.as_uri())
        page.wait_for_selector(".sphere canvas")
        text = page.inner_text("body")
    entry = text[text.index("sdxl_text_to_360") :]
    assert entry.index("GB at the peak") < entry.index("zenith pinch")
    assert "Not run. It needs z_image_turbo_bf16.safetensors" in text
    assert "failed" not in text
