"""A real Redis that speaks only TLS, with a certificate for 127.0.0.1 from an authority of the test's own."""

import subprocess

import pytest

from app.runtime.queueing import DEFAULT_QUEUE, Broker
from tests.fixtures.servers import Redis, program


def certify(folder, name, *options):
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", f"{name}.key"]
    command = [program("openssl"), "req", "-x509", *key, "-subj", f"/CN={name}", "-out", f"{name}.pem", *options]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    for name in ("authority", "stranger"):
        certify(folder, name, "-addext", "keyUsage=keyCertSign")
    signed = ["-CA", "authority.pem", "-CAkey", "authority.key"]
    certify(folder, "server", *signed, "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE")
    return folder


@pytest.fixture(scope="module")
def url(folder):
    server = Redis()
    server.command += ["--port", "0", "--tls-port", str(server.port), "--tls-auth-clients", "no"]
    server.command += ["--tls-cert-file", folder / "server.pem", "--tls-key-file", folder / "server.key"]
    with server:
        yield server.url().replace("redis:", "rediss:")


@pytest.mark.parametrize(
    ("host", "query", "trusted"),
    [
        ("127.0.0.1", "?ssl_ca_certs={}/authority.pem", True),
        ("127.0.0.1", "", False),
        ("127.0.0.1", "?ssl_ca_certs={}/stranger.pem", False),
        ("localhost", "?ssl_ca_certs={}/authority.pem", False),
        ("127.0.0.1", "?ssl_cert_reqs=none", True),
    ],
    ids=["a named authority", "an unknown authority", "another authority", "another host's name", "checks turned off"],
)
def test_a_server_must_prove_who_it_is(url, folder, caplog, host, query, trusted):
    broker = Broker(url.replace("127.0.0.1", host) + query.format(folder))

    assert broker.publish("job_1", DEFAULT_QUEUE) == trusted
    assert ("certificate" in caplog.text) != trusted


def test_the_systems_authorities_are_trusted(url, folder, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(folder / "authority.pem"))

    assert Broker(url).publish("job_1", DEFAULT_QUEUE)


def test_a_worker_checks_as_the_api_does(url):
    with Broker(url).celery.connection_for_read() as connection, pytest.raises(Exception, match="verify failed"):
        connection.ensure_connection(max_retries=0)
