"""The Compose files as Compose reads them, and their commands as plain processes. No image is built."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import httpx2
import psycopg
import pytest

from tests.conftest import ROOT
from tests.deployment.system import API_KEY
from tests.fixtures.client import Api, refused
from tests.fixtures.deployments import stop
from tests.fixtures.servers import PASSWORD, eventually, free_port, program
from tests.fixtures.topics import rows, sentences

SECRETS = {"POSTGRES_PASSWORD": PASSWORD, "INTENTSCOPE_API_KEYS": API_KEY}


@pytest.fixture
def compose(tmp_path):
    """Runs `config` on a copy of the files, with the given .env."""
    command = program("docker-compose", "/usr/libexec/docker/cli-plugins", Path.home() / ".docker/cli-plugins")
    for file in ROOT.glob("docker-compose*.yml"):
        shutil.copy(file, tmp_path)

    def config(variables, *files):
        (tmp_path / ".env").write_text("".join(f"{name}={value}\n" for name, value in variables.items()))
        arguments = [command, *(f"--file={file}" for file in files), "config", "--format", "json"]
        return subprocess.run(arguments, cwd=tmp_path, env={"HOME": tmp_path}, capture_output=True, text=True)

    return config


def services_of(result):
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)["services"]


def instructions(name):
    return re.findall(rf"^{name} (.*)", (ROOT / "Dockerfile").read_text().rpartition("\nFROM ")[2], re.MULTILINE)


@pytest.mark.parametrize("secret", SECRETS)
def test_no_secret_has_a_default(compose, secret):
    result = compose(SECRETS | {secret: ""})

    assert result.returncode != 0
    assert f"{secret} is missing a value" in result.stderr


def test_the_gpu_variant_adds_a_worker_and_only_the_api_is_published(compose):
    services = services_of(compose(SECRETS, "docker-compose.yml", "docker-compose.gpu.yml"))
    published = {
        name: [port["host_ip"] for port in each["ports"]] for name, each in services.items() if "ports" in each
    }
    gpu = services["gpu-worker"]

    assert published == {"api": ["127.0.0.1"]}
    assert services["api"]["environment"]["INTENTSCOPE_GPU_QUEUE"] == "true"
    assert (gpu["command"], gpu["build"]["args"]) == (["worker", "--gpu"], {"TORCH_INDEX": ""})
    assert gpu["environment"] == services["worker"]["environment"] | {"INTENTSCOPE_DEVICE": "cuda"}
    assert gpu["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]


def test_the_services_own_commands_run_the_whole_flow(compose, make_system, own_postgres, redis):
    system, port = make_system(), free_port()
    services = services_of(compose(SECRETS | {"INTENTSCOPE_ENCODERS": json.dumps(system.settings.encoders)}))
    user = services["postgres"]["environment"]["POSTGRES_USER"]
    with psycopg.connect(own_postgres.url(), autocommit=True) as connection:  # As PostgreSQL's image does.
        connection.execute(f"CREATE USER {user}")
        connection.execute(f"CREATE DATABASE {user} OWNER {user}")
    # Only what Docker would provide is replaced: the network's addresses and the volume.
    replacements = {
        "postgres:5432": f"127.0.0.1:{own_postgres.port}",
        "redis://redis:6379/0": redis.url(database=2),
        "/data": str(system.settings.data_dir),
        "0.0.0.0": "127.0.0.1",
        "8000": str(port),
    }

    def environment(service):
        image = dict(pair.split("=", 1) for line in instructions("ENV") for pair in shlex.split(line))
        places = "|".join(map(re.escape, replacements))
        given = image | services[service]["environment"]
        local = {name: re.sub(f"(?:^|(?<=@))(?:{places})", lambda m: replacements[m[0]], given[name]) for name in given}
        return local | {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}

    def start(service):
        command = json.loads(instructions("ENTRYPOINT")[0]) + services[service]["command"]
        process = subprocess.Popen(command, env=environment(service), cwd=system.folder)
        system.callback(stop, process)
        return process

    def is_healthy():
        check = json.loads(instructions("HEALTHCHECK")[0].partition(" CMD ")[2])
        return subprocess.run(check, env=environment("api"), capture_output=True).returncode == 0

    with system, Api(f"http://127.0.0.1:{port}", headers={"Authorization": f"Bearer {API_KEY}"}) as api:
        assert start("migrate").wait() == 0
        assert not is_healthy()
        processes = [start("api"), start("worker")]
        eventually(lambda: api.get("/healthz"), errors=httpx2.TransportError)
        assert is_healthy()
        refused(api.get("/v1/corpora", headers={"Authorization": ""}), 401)

        model = api.discover(api.upload(rows()), n_intents=4)
        assert len(api.intents(model)) == 4
        assert api.classify(model, sentences("delivery", 1, seed=1))[0]["intent"]["name"] == "delivery"
        assert (system.settings.data_dir / "intentscope.db").stat().st_size == 0  # As the fixture left it.
    assert [process.returncode for process in processes] == [0, 0]
