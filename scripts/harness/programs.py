"""The programs that the tests need: Chromium for the real canvas, and two oracles of files."""

import os
import shutil
import subprocess
import sys

from .environment import PYTHON, run

HEADLESS_SHELL = "chromium-headless-shell"  # with no window of its own, it takes a quarter less CPU
DEBIAN_PACKAGES = {
    HEADLESS_SHELL: ["--no-install-recommends", HEADLESS_SHELL, "fonts-liberation"],
    "exiftool": ["libimage-exiftool-perl"],
    "ffprobe": ["--no-install-recommends", "ffmpeg"],
}


def chromium_path() -> str | None:
    """The Chromium that CHROMIUM names or PATH holds. None leaves the choice to Playwright."""
    usual = (HEADLESS_SHELL, "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, (os.environ.get("CHROMIUM", ""), *usual))), None)


def install_system_packages() -> None:
    """Take the missing programs from the system's packages, where we may and it has them."""
    missing = [words for program, words in DEBIAN_PACKAGES.items() if not shutil.which(program)]
    if not missing or not shutil.which("apt-get") or os.geteuid() != 0:
        return
    run("apt-get", "update", "-qq")
    for words in missing:
        subprocess.run(["apt-get", "install", "-qq", "--yes", *words], check=False)


def require_programs() -> None:
    """For what the system lacks, use Playwright's own Chromium, and ask for the oracles."""
    if not chromium_path():
        run(PYTHON, "-m", "playwright", "install", "chromium")
    if not shutil.which("exiftool"):
        sys.exit("The tests need ExifTool. Install it from exiftool.org, and put it on PATH.")
    if not shutil.which("ffprobe"):
        sys.exit("The tests need FFmpeg. Install it from ffmpeg.org, and put it on PATH.")
