"""Chromium, for tests of the real canvas."""

import os
import shutil

from .environment import PYTHON, run


def chromium_path() -> str | None:
    """The Chromium that CHROMIUM names or PATH holds. None leaves the choice to Playwright."""
    names = (os.environ.get("CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def install_chromium() -> None:
    """Use the system's packages where we may, else Playwright's own build."""
    if chromium_path():
        return
    if shutil.which("apt-get") and os.geteuid() == 0:
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-qq", "--yes", "chromium")
    else:
        run(PYTHON, "-m", "playwright", "install", "chromium")
