import pytest

from app.store import encoders
from models.encoding.source import BUILT_IN
from tests.conversations.chats import Desk


@pytest.fixture(scope="package")
def service(local, fast_folder):
    encoders.save(local.service.store, BUILT_IN["fast"].revision, fast_folder)
    return local


@pytest.fixture(scope="package")
def desk(service):
    """Shared, so a test that changes anything makes its own."""
    return Desk(service)
