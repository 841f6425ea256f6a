import pytest

import intentscope
from tests.fixtures.topics import rows

KEY, CLASSIFY_KEY = "a-key-for-the-client", "a-key-that-only-classifies"


@pytest.fixture(scope="session")
def service(deploy):
    with deploy(api_keys=[KEY], classify_keys=[CLASSIFY_KEY], max_json_mb=4) as deployment:
        deployment.url = str(deployment.serve().base_url)
        yield deployment


@pytest.fixture
def client(service):
    with intentscope.Client(service.url, api_key=KEY) as client:
        yield client


@pytest.fixture(scope="session")
def model_id(service):
    return intentscope.discover(rows(), url=service.url, api_key=KEY, encoder="tiny", n_intents=4).id


@pytest.fixture
def model(client, model_id):
    """A test's edits are undone after it."""
    yield client.model(model_id)
    model = client.model(model_id)
    for edit in model.edits():
        if edit.in_force:
            model.undo(edit)
