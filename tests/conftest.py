import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.fixtures.encoders",
    "tests.fixtures.building",
    "tests.fixtures.servers",
    "tests.fixtures.deployments",
    "tests.fixtures.local",
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
os.environ.setdefault("OMP_NUM_THREADS", "1")  # Tests run side by side, so each keeps to one core.


def pytest_make_parametrize_id(val, argname):
    """Packed files hold the time, and xdist's workers must all collect the same ids."""
    return argname if isinstance(val, bytes) else None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keep the tests that share a running service in one process."""
    for item in items:
        database = item.callspec.params.get("deployment") if hasattr(item, "callspec") else None
        in_console = item.path.parent.name == "console"
        item.add_marker(pytest.mark.xdist_group(database or ("console" if in_console else item.path.stem)))


@pytest.fixture(scope="session")
def shared():
    """The folder of public datasets and real files that may lie beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public datasets in ../shared")
    return folder
