"""Set everything up, then lint, type-check and test. Arguments go to pytest."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from harness.environment import CACHE, PYTHON, ROOT, pip_install, run, set_up
from harness.programs import install_chromium, install_exiftool

TOOLS = [
    "build==1.6.1",
    "diffusers==0.44.0",
    "import-linter==2.18",
    "mypy==2.5.0",
    "playwright==1.66.1",
    "py360convert==1.0.4",
    "pytest==9.2.0",
    "ruff==0.17.8",
    "timm==1.0.32",
    "torch-fidelity==0.4.0",
    "torchmetrics==1.9.0",
    "transformers==5.27.1",
]
# The oldest that the pinned ComfyUI accepts. One test runs the pack beside it.
OLD_TRANSFORMERS = ["transformers==4.50.3", "tokenizers==0.21.4", "huggingface-hub==0.34.4"]
# Without their dependencies, which would bring a second OpenCV.
BARE = ["opencv-python-headless==5.1.0.95", "pypiqe==1.2"]
SOURCE = ("commands", "nodes", "omni_core", "sphere_core")


def tool(name: str, *arguments: str | Path, cwd: Path = ROOT) -> None:
    print(f"== {name}", flush=True)
    run(PYTHON.with_name(name + (".exe" if os.name == "nt" else "")), *arguments, cwd=cwd)


def type_check() -> None:
    """mypy needs the package under its own name, which the checkout may not have."""
    with tempfile.TemporaryDirectory() as folder:
        package = Path(folder, "omnipano")
        for name in SOURCE:
            shutil.copytree(ROOT / name, package / name)
        for file in ROOT.glob("*.py"):
            shutil.copy(file, package)
        options = ["--config-file", ROOT / "pyproject.toml", "--cache-dir", CACHE / "mypy"]
        tool("mypy", *options, "--package", "omnipano", cwd=package.parent)


def main() -> None:
    if sys.version_info < (3, 11):
        sys.exit("The pinned test tools need Python 3.11 or newer. Run this script with one.")
    set_up()
    pip_install("tools", *TOOLS)
    pip_install("oracles", "--no-deps", *BARE)
    target = ["--no-deps", "--upgrade", "--target", CACHE / "old-transformers"]
    pip_install("old transformers", *target, *OLD_TRANSFORMERS)
    install_chromium()
    install_exiftool()
    tool("ruff", "check", ".")
    tool("ruff", "format", "--check", ".")
    type_check()
    tool("lint-imports", "--no-cache", "--config", ROOT / "pyproject.toml", cwd=CACHE)
    tool("pytest", *sys.argv[1:])


if __name__ == "__main__":
    main()
