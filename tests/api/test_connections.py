"""A real server on real sockets, with a short timeout and an application that does as its path says."""

import asyncio
import socket
import threading
import time
from contextlib import suppress
from functools import partial
from http.client import HTTPResponse

import pytest
import uvicorn

from app.api.connections import Connection
from tests.fixtures.servers import eventually

TIMEOUT, LARGE = 1, 16 * 2**20


async def application(scope, receive, send):
    """Answers with the length of the body that it read."""
    if scope["path"] == "/late":
        await asyncio.sleep(2 * TIMEOUT)
    length, more = 0, scope["path"] != "/refusing"
    while more:
        message = await receive()
        length, more = length + len(message.get("body", b"")), message.get("more_body")
    body = b"x" * LARGE if scope["path"] == "/large" else b"%d" % length
    await send({"type": "http.response.start", "status": 200, "headers": [(b"content-length", b"%d" % len(body))]})
    await send({"type": "http.response.body", "body": body})


@pytest.fixture
def server():
    http = partial(Connection, timeout=TIMEOUT)
    config = uvicorn.Config(application, http=http, lifespan="off", log_config=None, timeout_keep_alive=3600)
    server = uvicorn.Server(config)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server.address = listener.getsockname()
        (thread := threading.Thread(target=server.run, args=([listener],))).start()
        yield server
        server.should_exit = server.force_exit = True
        thread.join()


@pytest.fixture
def client(server):
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 16 * 1024)
        connection.settimeout(30)
        connection.connect(server.address)
        eventually(lambda: server.server_state.connections)
        yield connection


def head(path, length=0):
    return f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n".encode()


def response(client):
    (answer := HTTPResponse(client)).begin()
    return answer


@pytest.mark.parametrize(
    "sent",
    [b"", head("/")[:20], head("/", 10) + b"half", head("/refusing", 10) + b"half", head("/large")],
    ids=["nothing", "half a head", "half a body", "half a refused body", "an answer that is never read"],
)
def test_a_stalled_connection_is_closed(server, client, sent):
    client.sendall(sent)

    assert eventually(lambda: not server.server_state.connections and not server.server_state.tasks, seconds=20)


def test_the_service_closes_them_after_the_time_that_is_set(deploy):
    with deploy(client_timeout_seconds=TIMEOUT) as deployment:
        address = ("127.0.0.1", deployment.serve().base_url.port)
        with socket.create_connection(address, timeout=30) as connection:
            assert connection.recv(1) == b""


def test_a_head_that_trickles_in_for_ever_is_cut_off(server, client):
    client.sendall(b"GET / HTTP/1.1\r\nPadding: ")

    def is_closed():
        with suppress(ConnectionError):
            client.sendall(b"a")
        return not server.server_state.connections

    assert eventually(is_closed, seconds=20)


def test_a_slow_upload_survives(client):
    client.sendall(head("/", 20))
    for _ in range(20):
        time.sleep(TIMEOUT / 10)
        client.sendall(b"a")

    assert response(client).read() == b"20"


def test_a_slow_download_survives(client):
    client.sendall(head("/large"))
    answer, received = response(client), 0
    for _ in range(20):
        time.sleep(TIMEOUT / 10)
        received += len(answer.read(32 * 1024))

    assert received + len(answer.read()) == LARGE


@pytest.mark.parametrize("length", [0, LARGE])
def test_a_slow_handler_is_not_held_against_its_client(client, length):
    client.sendall(head("/late", length) + b"a" * length)

    assert response(client).read() == b"%d" % length


@pytest.mark.parametrize("start", [b"GET /?" + b"a" * 9000, b"GET / HTTP/1.1\r\nPadding: " + b"a" * 70_000])
def test_a_head_is_refused_as_soon_as_it_is_too_long(client, start):
    client.sendall(start)

    assert response(client).status == 400


def test_a_body_in_tiny_chunks_arrives_whole(client):
    client.sendall(b"POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n" + b"1\r\na\r\n" * 200_000 + b"0\r\n\r\n")

    assert response(client).read() == b"200000"


def test_requests_sent_ahead_are_all_answered_in_order(client):
    client.sendall(b"".join(head("/", length) + b"a" * length for length in range(500)))
    with client.makefile("rb") as file:
        lengths = []
        while len(lengths) < 500:
            *_, length = iter(file.readline, b"\r\n")
            lengths.append(int(file.read(int(length.split()[1]))))

    assert lengths == list(range(500))
