"""Add the libraries for training, dataset models and evaluation. Arguments go to pip.

Run it with ComfyUI's own Python. Every package that is already there keeps its version: pip
chooses releases that fit them, or installs nothing.
"""

import subprocess
import sys
import tempfile
from importlib.metadata import distributions
from pathlib import Path

EXTRAS = (
    "accelerate>=1.0",
    "diffusers>=0.33",
    "lpips>=0.1.4",
    "matplotlib>=3.7",
    "peft>=0.17",
    "spandrel>=0.4",
    "timm>=1.0",
    "torch-fidelity>=0.3",
    "torchmetrics>=1.6",
    "torchvision",
    "transformers>=4.50",
)


def main() -> int:
    """Install, and return pip's exit status."""
    shadowed_first = reversed(list(distributions()))
    installed = {package.name: package.version for package in shadowed_first if package.name}
    with tempfile.TemporaryDirectory() as folder:
        held = Path(folder, "constraints.txt")
        held.write_text("\n".join(map("===".join, installed.items())), encoding="utf-8")
        python = [sys.executable, *["-s"] * sys.flags.no_user_site]
        pip = [*python, "-m", "pip", "install", "--prefer-binary", "--constraint", str(held)]
        status = subprocess.call([*pip, *EXTRAS, *sys.argv[1:]])
    if status:
        print(
            "No package that you had was changed. If pip names one of yours that is too old, "
            "upgrade that yourself, or train in another Python environment.",
            file=sys.stderr,
        )
    return status


if __name__ == "__main__":
    sys.exit(main())
