"""The programs that the tests need: Chromium for the real canvas, and ExifTool as an oracle."""

import os
import shutil
import sys

from .environment import PYTHON, run


def chromium_path() -> str | None:
    """The Chromium that CHROMIUM names or PATH holds. None leaves the choice to Playwright."""
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def install_chromium() -> None:
    """Use the system's packages where we may, else Playwright's own build."""
    if chromium_path():
        return
    if not _apt_install("chromium"):
        run(PYTHON, "-m", "playwright", "install", "chromium")


def install_exiftool() -> None:
    """Use the system's packages where we may, else ask."""
    if not shutil.which("exiftool") and not _apt_install("libimage-exiftool-perl"):
        sys.exit("The tests need ExifTool. Install it from exiftool.org, and put it on PATH.")


def _apt_install(package: str) -> bool:
    if not shutil.which("apt-get") or os.geteuid() != 0:
        return False
    run("apt-get", "update", "-qq")
    run("apt-get", "install", "-qq", "--yes", package)
    return True
