import os
import re
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import requires

from packaging.requirements import Requirement

from harness.environment import ROOT
from harness.server import PACK
from omnipano.cli import main


def test_both_lists_of_requirements_agree_and_can_downgrade_nothing():
    listed = set(map(Requirement, (ROOT / "requirements.txt").read_text().split()))

    declared = set(map(Requirement, requires("omnipano")))

    assert listed == {requirement for requirement in declared if not requirement.marker}
    assert {spec.operator for requirement in declared for spec in requirement.specifier} == {">="}
    assert Requirement("torch") in listed
    assert "transformers" not in {requirement.name for requirement in listed}


def test_the_pack_never_imports_itself_by_name_since_a_clone_has_any():
    files = [*ROOT.glob("*.py"), *(file for name in PACK for file in (ROOT / name).rglob("*.py"))]
    absolute = re.compile(rb"^\s*(from|import) omnipano\b", re.MULTILINE)

    assert ROOT / "nodes" / "load.py" in files
    assert [file for file in files if absolute.search(file.read_bytes())] == []


def test_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in (ROOT / "assets").glob("*.safetensors")]

    assert sizes and max(sizes) <= 12_000_000


def test_the_wheel_holds_the_whole_pack_and_runs_outside_the_checkout(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "output"))
    subprocess.run([sys.executable, "-m", "build", "--wheel", source], check=True, cwd=tmp_path)
    zipfile.ZipFile(*source.glob("dist/*.whl")).extractall(site)
    program = (
        "import omnipano.cli as c; print(c.__file__); c.main('dataset rooms --count 1'.split())"
    )
    environment = {**os.environ, "PYTHONPATH": str(site)}

    said = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment)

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
    assert 0 < sum(path.stat().st_size for path in (ROOT / "web").rglob("*.js")) < 50_000
