import re

import pytest

from tests.fixtures.client import as_csv
from tests.fixtures.topics import TOPICS, rows


@pytest.fixture
def log(tmp_path):
    def write(pairs, header=("text", "label")):
        (tmp_path / "log.csv").write_bytes(as_csv(pairs, header))
        return str(tmp_path / "log.csv")

    return write


@pytest.fixture(scope="module")
def served(deploy):
    with deploy() as deployment:
        deployment.api = deployment.serve()
        yield deployment


def test_discover_needs_no_server_and_prints_text_as_text(deploy, log):
    pairs = [(text, label and f"[red]{label}\x1b[2J") for text, label in rows()]
    result = deploy().run("discover", log(pairs), "--encoder", "tiny", "--n-intents", "4", "--classify", "zebra opera")

    assert result.returncode == 0, result.stderr
    assert "4 intents (2 known, 2 new)" in result.stdout
    assert re.search(r"\[red\]refund.* known +\d\d", result.stdout)
    assert re.search(r"zebra opera +none of these", result.stdout)
    assert "\x1b" not in result.stdout


def test_discover_takes_a_file_of_intents_and_writes_a_report(served, log, tmp_path):
    (tmp_path / "intents.txt").write_text("refund\n")
    arguments = log(rows(known=())), "--encoder", "tiny", "--n-intents", "4", "--intents", tmp_path / "intents.txt"
    result = served.run("discover", *arguments, "--report", tmp_path / "report.html")

    assert re.search(r"Known intents cover 2\d% of 160 requests", result.stdout), result.stdout + result.stderr
    assert "<b>Refund</b>" in (tmp_path / "report.html").read_text()
    assert "cannot be written" in served.run("discover", *arguments, "--report", tmp_path / "no/report.html").stderr


def test_discover_uses_the_server_that_owns_its_data_directory(served, log):
    result = served.run(
        "discover", log(rows(), ("a", "b")), "--encoder", "tiny", "-o", "text_column=a", "-o", "label_column=b"
    )

    assert served.api.items("/v1/models")[0]["id"] in result.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--n-intents", "1"], "already make 2"), (["-o", "text_column=body"], "body"), (["--params", "{"], "JSON")],
)
def test_a_refusal_is_one_line_and_leaves_nothing(served, log, arguments, cause):
    before = served.api.items("/v1/corpora")
    result = served.run("discover", log(rows()), "--url", str(served.api.base_url), *arguments)

    assert (result.returncode, len(result.stderr.strip().splitlines())) == (1, 1)
    assert cause in result.stderr
    assert served.api.items("/v1/corpora") == before


def test_evaluate_scores_a_labeled_file_and_keeps_nothing(served, log):
    before = served.api.items("/v1/corpora")
    result = served.run(
        "evaluate", log(rows(known=TOPICS, labeled=40)), "--encoder", "tiny", "--seeds", "1", "--k-given"
    )

    assert re.search(r"mean( +100\.0){6} +4\.0", result.stdout), result.stdout + result.stderr
    assert served.api.items("/v1/corpora") == before
    everything_shown = ("--known", "1", "--labeled", "1")
    assert "none could be" in served.run("evaluate", log(rows(known=TOPICS, labeled=40)), *everything_shown).stderr
    assert "144 rows have no label" in served.run("evaluate", log(rows())).stderr
