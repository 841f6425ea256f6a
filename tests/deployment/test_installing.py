"""The package installed outside the checkout. Only its dependencies are borrowed from the tests' environment."""

import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.conftest import ROOT
from tests.fixtures.client import as_csv
from tests.fixtures.topics import rows

WHERE = "for name in ('app', 'migrations', 'models', 'worker'): print(__import__(name).__file__)"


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


def test_discover_works_from_a_project_with_its_own_app_and_models(requirement, make_system, tmp_path):
    home, project = tmp_path / "environment", tmp_path / "bot"
    venv.create(home, symlinks=True)
    # A folder that a .pth file names has its own .pth files ignored, the editable checkout's among them.
    (next(home.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(home / "bin/python", "-m", "pip", "install", *options, requirement, cwd=tmp_path)
    (project / "models").mkdir(parents=True)
    for name in ("app.py", "worker.py", "models/__init__.py"):
        (project / name).write_text("raise SystemExit('The wrong module was imported.')")
    (project / "log.csv").write_bytes(as_csv(rows()))
    inside = {"cwd": project, "env": make_system().environment()}

    printed = run(home / "bin/intentscope", "discover", "log.csv", "--encoder", "tiny", "--n-intents", "4", **inside)

    assert "4 intents (2 known, 2 new)" in " ".join(printed.split())
    files = run(home / "bin/python", "-P", "-c", WHERE, **inside).split()
    assert [Path(file).is_relative_to(home) for file in files] == [True] * 4
