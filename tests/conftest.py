from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.fixtures.encoders",
    "tests.fixtures.building",
    "tests.fixtures.servers",
    "tests.fixtures.deployments",
]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared():
    """The folder of public datasets and real files that may lie beside the checkout."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("needs the public datasets in ../shared")
    return folder
