import pytest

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
    api.restore(unedited_model)
