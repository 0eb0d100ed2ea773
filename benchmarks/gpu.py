"""All that needs a GPU, with random weights and no network. Without one, it runs at toy size.

Run it with .cache/venv's Python, after scripts/check.py and with the peers of reprojection.py.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

import torch

ROOT = Path(__file__).parents[1]
PYTEST = ["-m", "pytest", "-q", "--rootdir", ROOT]
TESTS = [ROOT / "tests" / name for name in ("test_devices.py", "nodes/test_card.py")]
VARIABLES = {"offloading": {"COMFYUI_ARGS": "--novram --disable-dynamic-vram"}}


def main() -> None:
    gpu = torch.cuda.is_available()
    size = ["--size", "full" if gpu else "toy"]
    jobs = {
        "tests": [*PYTEST, *TESTS],
        "offloading": [*PYTEST, TESTS[1], "-k", "roomy and (gives_what or learns)"],
        "omni": ["omni_speed.py", *size, *(["--caps", "12", "8"] if gpu else ["--steps", "5"])],
        "unet": ["unet_speed.py", *size, "--rounds", "3" if gpu else "1"],
        "jobs": ["full_size.py", *size, *(["--free", "0", "7"] if gpu else [])],
        "trainers": ["trainers.py", *size, *(["--free", "16"] if gpu else [])],
        "reprojection": [
            "reprojection.py",
            "--face",
            "2048" if gpu else "32",
            *("--only", "bicubic", "bilinear"),
            "--rounds",
            "2",
        ],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=jobs, default=list(jobs))
    failed = [
        name
        for name in parser.parse_args().only
        if subprocess.call(
            [sys.executable, *jobs[name]],
            cwd=ROOT / "benchmarks",
            env={**os.environ, **VARIABLES.get(name, {})},
        )
    ]
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
