"""The package installed outside the checkout. Only its dependencies are borrowed from the tests' environment."""

import re
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from app.store import encoders
from models.encoding.source import BUILT_IN
from tests.conftest import ROOT
from tests.fixtures.client import as_csv
from tests.fixtures.topics import rows

WHERE = "for name in ('app', 'intentscope', 'migrations', 'models', 'worker'): print(__import__(name).__file__)"


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(params=["wheel", "git"])
def requirement(request, tmp_path):
    if request.param == "wheel":
        run(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path, cwd=ROOT)
        return next(tmp_path.glob("*.whl"))
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    return f"git+{ROOT.as_uri()}"


def installed(requirement, folder):
    home = folder / "environment"
    venv.create(home, symlinks=True)
    # A folder that a .pth file names has its own .pth files ignored, the editable checkout's among them.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(home / "bin/python", "-m", "pip", "install", *options, requirement, cwd=folder)
    return home


@pytest.fixture
def project(tmp_path):
    (tmp_path / "bot").mkdir()
    for name in ("app.py", "worker.py", "models.py"):
        (tmp_path / "bot" / name).write_text("raise SystemExit('The wrong module was imported.')")
    return tmp_path / "bot"


def test_discover_works_from_a_project_with_its_own_app_and_models(requirement, project, make_system, tmp_path):
    home = installed(requirement, tmp_path)
    (project / "log.csv").write_bytes(as_csv(rows()))
    inside = {"cwd": project, "env": make_system().environment() | {"PYTHONPATH": ""}}

    printed = run(home / "bin/intentscope", "discover", "log.csv", "--encoder", "tiny", "--n-intents", "4", **inside)

    assert "4 intents (2 known, 2 new)" in " ".join(printed.split())
    files = run(home / "bin/python", "-P", "-c", WHERE, **inside).split()
    assert [Path(file).is_relative_to(home) for file in files] == [True] * 5


@pytest.mark.parametrize("requirement", ["wheel"], indirect=True)
def test_the_python_lines_of_the_manual_run_from_such_a_project(
    requirement, project, make_system, fast_folder, tmp_path
):
    home, system = installed(requirement, tmp_path), make_system()
    encoders.save(system.store, BUILT_IN["fast"].revision, fast_folder)
    shutil.copytree(ROOT / "examples", project / "examples")
    manual = (ROOT / "README.md").read_text() + (ROOT / "docs/python.md").read_text()
    (project / "script.py").write_text("".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)))
    as_in_an_ide = system.environment() | {"PYTHONPATH": str(project), "COLUMNS": "120"}

    printed = run(home / "bin/python", "script.py", cwd=project, env=as_in_an_ide)

    assert re.search(r"reset_password +known", printed)
    assert re.search(r"I have forgotten my password +reset_password", printed)
    assert "intent: battery_fault" in (project / "nlu.yml").read_text()
    assert list(home.glob("lib/*/site-packages/intentscope/py.typed"))
