"""Hosts that differ from this one: older libraries, other errors and another console."""

import io
import json
import os
import subprocess
import sys

import pytest
import torch
from PIL import Image

from harness.environment import OLD_FILE_LIBRARIES, OLD_FILES, ROOT
from omnipano.cli import main
from omnipano.sphere_core.runtime.devices import explaining_no_room, is_out_of_memory

FILE_TESTS = ["tests/sphere_core/files", "tests/test_metadata.py"]
# These are slow, and on formats that other tests read and write.
ONLY_GEOMETRY = "dual_fisheye_s_geometry or own_nadir_is_healed or grid_with_a_line_on_the_seam"
RUN_AND_NAME_VERSIONS = """
import json, pathlib, sys
import pytest
code = pytest.main(sys.argv[2:])
modules = {"av": "av", "openexr": "OpenEXR", "pillow": "PIL"}
versions = {package: sys.modules[name].__version__ for package, name in modules.items()}
pathlib.Path(sys.argv[1]).write_text(json.dumps(versions))
sys.exit(code)
"""


@pytest.mark.slow
def test_the_file_tests_pass_on_the_oldest_pillow_pyav_and_openexr(tmp_path):
    search_path = filter(None, [str(OLD_FILES), os.environ.get("PYTHONPATH")])
    old = {**os.environ, "PYTHONPATH": os.pathsep.join(search_path)}
    options = ["-q", "--tb=short", "-p", "no:cacheprovider", f"--basetemp={tmp_path / 'runs'}"]
    options += ["-k", f"not ({ONLY_GEOMETRY})"]
    tests = [ROOT / name for name in FILE_TESTS]
    command = [sys.executable, "-c", RUN_AND_NAME_VERSIONS, "versions.json", *options, *tests]

    result = subprocess.run(command, env=old, cwd=tmp_path, check=False)

    assert result.returncode == 0, "See the captured output."
    assert json.loads((tmp_path / "versions.json").read_text()) == OLD_FILE_LIBRARIES


@pytest.mark.parametrize(
    "error",
    [
        torch.cuda.OutOfMemoryError("Allocation on device "),  # cudaMallocAsync, ComfyUI's default
        RuntimeError("CUDA error: out of memory"),
        RuntimeError("CUDA error: CUBLAS_STATUS_ALLOC_FAILED when calling `cublasCreate(handle)`"),
        RuntimeError("MPS backend out of memory (MPS allocated: 17.9 GB)"),
    ],
)
def test_a_lack_of_gpu_memory_is_known_however_it_is_worded(error):
    with pytest.raises(RuntimeError, match="no room") as caught, explaining_no_room("it", "Wait."):
        raise error

    assert is_out_of_memory(caught.value)


def test_a_name_that_the_console_can_t_encode_is_escaped(tmp_path, monkeypatch):
    Image.new("RGB", (16, 8), "teal").save(tmp_path / "全景.png")
    console = io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True)
    monkeypatch.setattr(sys, "stdout", console)

    assert main(["convert", str(tmp_path / "全景.png"), str(tmp_path / "全景.jpg")]) == 0

    assert rb"\u5168\u666f.jpg" in console.buffer.getvalue()
