"""The manual must not fall behind the product."""

import os
import re
import subprocess
from pathlib import Path

import pytest
import typer

from app.api.application import create_app
from app.cli import cli
from app.settings import PREFIX, Settings
from app.store import Store, encoders
from models.encoding.source import BUILT_IN
from tests.fixtures.servers import program

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / name).read_text()


def settings_row(name, field):
    default = "" if field.default_factory or field.default in (None, [], {}) else f"`{field.default}`"
    return f"| `{PREFIX}{name.upper()}` | {default} | {field.description} |"


def test_the_settings_page_is_the_table_of_settings():
    rows = [line for line in page("docs/settings.md").splitlines() if line.startswith(f"| `{PREFIX}")]

    assert rows == [settings_row(*each) for each in Settings.model_fields.items()]


def test_the_api_page_has_every_route_and_command(tmp_path):
    paths = create_app(Settings(data_dir=tmp_path)).openapi()["paths"]
    routes = {f"{method.upper()} {path}" for path, methods in paths.items() for method in methods}

    assert set(re.findall(r"`((?:GET|POST|PUT|DELETE) /\S+)`", page("docs/api.md"))) == routes
    assert set(re.findall(r"`intentscope (\w+)", page("docs/api.md"))) == set(typer.main.get_command(cli).commands)


@pytest.mark.parametrize("path", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text())

    assert [target for target in targets if not (path.parent / target).exists()] == []


@pytest.fixture(scope="module")
def with_fast_encoder(deploy, fast_folder):
    with deploy() as deployment:
        encoders.save(Store.open(deployment.settings), BUILT_IN["fast"].revision, fast_folder)
        yield deployment.serve()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("README.md", [r'"name":"reset_password","confidence"', r'"known":false']),
        (
            "docs/tutorial.md",
            [r'"name":"battery_fault","confidence".*\nnull\n', r'"n_edits": 2', r"intent: \W?battery_fault"],
        ),
    ],
)
def test_the_requests_work_as_written(with_fast_encoder, name, expected):
    program("curl"), program("jq")
    blocks = [block for block in re.findall(r"```sh\n(.*?)```", page(name), re.DOTALL) if "$API" in block]
    script = "".join(blocks).replace("http://127.0.0.1:8000", str(with_fast_encoder.base_url).rstrip("/"))
    strictly = 'set -eo pipefail; curl() { command curl --fail-with-body "$@"; }\n'
    result = subprocess.run(
        ["bash", "-c", strictly + script],
        cwd=ROOT,
        env=os.environ | {"no_proxy": "*"},
        capture_output=True,
        text=True,
        timeout=300,
    )

    assert result.returncode == 0, result.stdout + result.stderr
    assert [pattern for pattern in expected if not re.search(pattern, result.stdout)] == [], result.stdout
