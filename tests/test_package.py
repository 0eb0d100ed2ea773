import json
import os
import re
import shutil
import subprocess
import sys
import venv
import zipfile
from importlib.metadata import requires

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.environment import PYTHON, ROOT, VENV
from harness.server import PACK
from omnipano.cli import main

OLDER_HOST = {
    "torch": "2.5.1",
    "torchvision": "0.20.1",
    "numpy": "1.26.4",
    "transformers": "4.50.3",
    "opencv-python": "4.9.0.80",
    "huggingface-hub": "0.30.2",
    "safetensors": "0.4.5",
    "tokenizers": "0.21.1",
    "pillow": "10.4.0",
    "scipy": "1.13.1",
    "av": "16.0.1",
    "einops": "0.6.1",
    "spandrel": "0.4.0",
    **dict.fromkeys(["filelock", "psutil", "tqdm"], "4.66.0"),
}


def requirements():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    return [line for line in lines if not line.startswith("#")]


@pytest.fixture(scope="module")
def older_host(tmp_path_factory):
    """The Python of an environment that has pip, and the metadata of `OLDER_HOST`."""
    folder = tmp_path_factory.mktemp("host")
    venv.create(folder, with_pip=True)
    for name, version in OLDER_HOST.items():
        stub = next(folder.rglob("site-packages")) / f"{name.replace('-', '_')}-{version}.dist-info"
        stub.mkdir()
        (stub / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    return folder / PYTHON.relative_to(VENV)


def would_install(*command):
    """The packages that real pip would put in."""
    options = ["--dry-run", "--quiet", "--report", "-"]
    report = json.loads(subprocess.check_output([*command, *options]))
    return {canonicalize_name(package["metadata"]["name"]) for package in report["install"]}


def test_both_lists_of_requirements_agree_and_name_no_version():
    assert sorted(requires("omnipano")) == requirements()
    assert not any(Requirement(line).specifier for line in requirements())


def test_installing_beside_an_older_comfyui_replaces_nothing(older_host):
    pip = [older_host, "-m", "pip", "install"]

    all_at_once = would_install(*pip, "--requirement", ROOT / "requirements.txt")
    line_by_line = {name for line in requirements() for name in would_install(*pip, line)}

    assert all_at_once == line_by_line == {"openexr"}


def test_the_extras_fit_themselves_to_an_older_comfyui(older_host):
    added = would_install(older_host, ROOT / "extras.py")

    assert {"diffusers", "peft", "accelerate"} < added and not added & OLDER_HOST.keys()


def test_a_missing_extra_gives_the_command_for_this_python(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "peft", None)

    assert main(["train", "omni", ".", "-o", "never"]) == 1

    assert f"{sys.executable} {ROOT / 'extras.py'}" in capsys.readouterr().err


def test_the_pack_never_imports_itself_by_name_since_a_clone_has_any():
    files = [*ROOT.glob("*.py"), *(file for name in PACK for file in (ROOT / name).rglob("*.py"))]
    absolute = re.compile(rb"^\s*(from|import) omnipano\b", re.MULTILINE)

    assert ROOT / "nodes" / "files" / "load.py" in files
    assert [file for file in files if absolute.search(file.read_bytes())] == []


def test_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in (ROOT / "assets").glob("*.safetensors")]

    assert sizes and max(sizes) <= 12_000_000


@pytest.mark.slow
def test_the_wheel_holds_the_whole_pack_and_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "output"))
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True, cwd=tmp_path)
    zipfile.ZipFile(*source.glob("dist/*.whl")).extractall(site)
    program = "import sys, omnipano.cli as c; print(c.__file__); c.main(sys.argv[1:])"
    environment = {**os.environ, "PYTHONPATH": str(site)}

    command = [sys.executable, "-c", program, "dataset", "rooms", "--count=1", "--width=64"]

    said = subprocess.check_output(command, cwd=tmp_path, env=environment)

    assert str(site) in said.decode()
    assert (tmp_path / "rooms" / "manifest.jsonl").is_file()
    wanted = {path.relative_to(source) for name in PACK for path in (source / name).rglob("*")}
    assert [path for path in wanted if not (site / "omnipano" / path).exists()] == []


def test_install_links_the_pack_once_and_never_over_anything(tmp_path, capsys):
    nodes = tmp_path / "ComfyUI" / "custom_nodes"
    assert main(["install", str(tmp_path)]) == 1
    (nodes / "My Clone" / "sphere_core" / "geometry").mkdir(parents=True)
    (nodes / "My Clone" / "sphere_core" / "geometry" / "icosahedron.py").touch()
    assert main(["install", str(tmp_path)]) == 1
    assert "My Clone is omnipano already" in capsys.readouterr().err
    (nodes / "My Clone").rename(nodes / "My Clone.disabled")

    assert main(["install", str(tmp_path)]) == main(["install", str(nodes.parent)]) == 0

    assert (nodes / "omnipano").resolve() == ROOT and len(list(nodes.iterdir())) == 2
    (nodes / "omnipano").unlink()


def test_a_page_loads_little_script_until_a_viewer_opens():
    assert 0 < sum(path.stat().st_size for path in (ROOT / "web").glob("*js")) < 50_000


@pytest.mark.slow
def test_every_benchmark_still_finds_what_it_imports():
    names = [path.stem for path in (ROOT / "benchmarks").glob("*.py") if path.stem != "startup"]
    code = f"import {', '.join(names)}"

    result = subprocess.run([sys.executable, "-c", code], cwd=ROOT / "benchmarks", check=False)

    assert result.returncode == 0
