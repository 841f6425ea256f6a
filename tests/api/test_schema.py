"""Schemathesis sends each route what its schema allows and what it does not."""

import json

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from schemathesis import checks

from tests.fixtures.client import ok
from tests.fixtures.topics import rows

EXAMPLES = 15
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture(scope="session")
def real_ids(api):
    """With ids that exist, requests get past the 404."""
    corpus = api.upload([(text, label, "2026-03-02") for text, label in rows()], ("text", "label", "timestamp"))
    model = ok(api.get(f"/v1/models/{api.discover(corpus)}"))
    intent = api.intents(model["id"])["refund"]
    return {"corpus_id": corpus["id"], "model_id": model["id"], "job_id": model["job_id"], "intent_id": intent["id"]}


def operations(api, written):
    document = schemathesis.openapi.from_dict(json.loads(written))
    document.config.update(base_url=str(api.base_url))
    return [found.ok() for found in document.get_all_operations()]


def test_no_request_gets_a_5xx_or_an_answer_outside_the_schema(api, real_ids, subtests):
    written = api.get("/openapi.json").text
    # Now and then, Schemathesis fails on its own bytes when it makes a form invalid. So there a file is a string.
    as_strings = written.replace('"format":"binary",', "")
    assert as_strings != written
    for operation, with_strings in zip(operations(api, written), operations(api, as_strings), strict=True):

        @given(operation.as_strategy() | with_strings.as_strategy(generation_mode=schemathesis.GenerationMode.NEGATIVE))
        @settings(max_examples=EXAMPLES, suppress_health_check=list(HealthCheck), phases=[Phase.generate])
        def send(case):
            if case.method != "DELETE":
                case.path_parameters.update({name: real_ids[name] for name in real_ids.keys() & case.path_parameters})
            case.call_and_validate(checks=CHECKS)

        with subtests.test(operation.label):
            send()
