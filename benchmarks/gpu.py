"""All that needs a GPU, with random weights and no network. Without one, it runs at toy size.

It needs the pack, diffusers, transformers, pytest, psutil and the peers of reprojection.py.
"""

import argparse
import subprocess
import sys
from pathlib import Path

import torch

ROOT = Path(__file__).parents[1]
OFFLINE_TESTS = [
    "omni_core/test_finetune.py::test_a_large_model_s_accumulation_and_checkpointing_change_nothing",
    "omni_core/test_transformer.py",
    "sphere_core/geometry",
    "sphere_core/test_loop.py",
    "test_devices.py",
]


def main() -> None:
    gpu = torch.cuda.is_available()
    size = ["--size", "full" if gpu else "toy"]
    tests = [ROOT / "tests" / name for name in OFFLINE_TESTS]
    jobs = {
        "tests": ["-c", "import pytest, sys; sys.exit(pytest.main(sys.argv[1:]))", "-q", *tests],
        "omni": ["omni_speed.py", *size, *(["--caps", "12", "8"] if gpu else ["--steps", "5"])],
        "unet": ["unet_speed.py", *size, "--rounds", "3" if gpu else "1"],
        "reprojection": ["reprojection.py", "--face", "2048" if gpu else "32", "--time-only"],
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=jobs, default=list(jobs))
    failed = [
        name
        for name in parser.parse_args().only
        if subprocess.run(
            [sys.executable, *jobs[name]], cwd=ROOT / "benchmarks", check=False
        ).returncode
    ]
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
