import pytest

from tests.fixtures.client import ok
from tests.fixtures.topics import rows


@pytest.fixture(scope="session")
def corpus(api):
    """Four topics of 40 rows; `refund` and `delivery` have 8 labels each."""
    return api.upload(rows())


@pytest.fixture(scope="session")
def unedited_model(api, corpus):
    return api.discover(corpus, n_intents=4, base_model_id=None)


@pytest.fixture
def model(api, unedited_model):
    """The shared corpus's model. A test's edits and aliases are undone after it."""
    yield unedited_model
    for edit in api.items(f"/v1/models/{unedited_model}/edits"):
        if edit["in_force"]:
            api.edit(unedited_model, "undo", revision=edit["revision"])
    for alias in api.items("/v1/aliases"):
        ok(api.delete(f"/v1/aliases/{alias['name']}"), 204)
