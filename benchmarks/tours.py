"""The bytes that a tour fetches before its first view and in all, on a phone's screen.

    python benchmarks/tours.py FOLDER

FOLDER's panoramas are enlarged to 8192x4096 and given a sensor's noise, so that they compress no
better than an 8K camera's. Python's own server sends the site, with no compression.
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

from omnipano.cli import main as omnipano
from omnipano.sphere_core.files.formats import pictures_in
from omnipano.sphere_core.files.player import data_of

ROOT = Path(__file__).parents[1]
sys.path += [str(ROOT / "scripts"), str(ROOT / "tests")]
from support.canvas import launch  # noqa: E402
from support.pages import PHONE, open_page, static_server  # noqa: E402

SIZE, NOISE = (8192, 4096), 4  # pixels, and levels of 255
FETCHED = "performance.getEntries().map((it) => it.transferSize).filter(Boolean)"


def enlarge(source: Path, folder: Path) -> None:
    pixels = np.asarray(Image.open(source).convert("RGB").resize(SIZE, Image.Resampling.LANCZOS))
    noise = np.random.default_rng(0).standard_normal((*pixels.shape[:2], 1), np.float32)
    noisy = (pixels + NOISE * noise).clip(0, 255).astype(np.uint8)
    Image.fromarray(noisy).save(folder / f"{source.stem}.jpg", quality=95)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rooms, site = Path(scratch, "rooms"), Path(scratch, "site")
        rooms.mkdir()
        for source in pictures_in(Path(sys.argv[1])):
            enlarge(source, rooms)
        for name in ("Build", "Rebuild"):
            start = time.process_time()
            omnipano(["tour", str(rooms), str(site)])
            print(f"{name}: {time.process_time() - start:.1f} CPU s")
        print(f"Site: {sum(path.stat().st_size for path in site.rglob('*.*')) / 1e6:.1f} MB")
        with static_server(site) as url, sync_playwright() as own, launch(own) as browser:
            for room in data_of((site / "index.html").read_text(encoding="utf-8"))["rooms"]:
                address = f"{url}/#{room['id']}"
                with open_page(browser, address, **PHONE, device_scale_factor=3) as page:
                    page.wait_for_function("viewer.source.level.width === 8192", timeout=120_000)
                    html, first, *rest = page.evaluate(FETCHED)
                opening, whole = html + first, html + first + sum(rest)
                print(
                    f"{room['id']}: first view after {opening / 1e3:.0f} kB, of which the page is "
                    f"{html / 1e3:.0f}; at 8K after {whole / 1e6:.1f} MB"
                )


if __name__ == "__main__":
    main()
