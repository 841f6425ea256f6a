"""`intentscope serve` on SQLite, with a worker of its own."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psutil
import pytest
from sqlalchemy import select

from app.store.tables import Utterance
from tests.deployment.system import API_KEY, has_ended, many_rows, outcome, stored_rows
from tests.fixtures.client import as_csv, ok, refused
from tests.fixtures.servers import eventually
from tests.fixtures.topics import rows


def family(api):
    return psutil.Process(api.process.pid).children(recursive=True)


def test_a_server_killed_during_uploads_and_a_job_keeps_exactly_what_it_acknowledged(make_system, hub):
    with make_system(max_attempts=1) as system, ThreadPoolExecutor() as threads:
        api = system.serve()
        corpus = api.upload(rows())
        with hub.holding(), socket.create_connection(("127.0.0.1", api.base_url.port)) as half_sent:
            job = api.start_job(corpus, encoder="held")
            hub.await_jobs()
            half_sent.sendall(
                f"POST /v1/corpora HTTP/1.1\r\nHost: localhost\r\nX-Api-Key: {API_KEY}\r\nContent-Length: 9999\r\n"
                "Content-Type: multipart/form-data; boundary=b\r\n\r\n--b\r\n".encode()
            )
            children, large = family(api), {"file": ("large.csv", as_csv(many_rows(300_000)))}
            half_stored = threads.submit(api.post, f"/v1/corpora/{corpus['id']}/files", files=large)
            eventually(lambda: system.query(select(Utterance.id).offset(len(rows())).limit(1)))
            api.process.kill()
            eventually(lambda: all(map(has_ended, children)))
        api = system.serve()

        assert isinstance(half_stored.exception(), httpx2.TransportError)
        assert [each["id"] for each in api.items("/v1/corpora")] == [corpus["id"]]
        assert stored_rows(api, corpus) == rows()
        assert outcome(api, job) == ("succeeded", 2)
        system.assert_sound()


def test_a_killed_worker_is_replaced_and_a_stopped_server_hands_its_job_back(make_system, hub):
    with make_system(max_attempts=2) as system, hub.holding():
        api = system.serve()
        job = api.start_job(api.upload(rows()), encoder="held")
        hub.await_jobs()
        psutil.Process(api.process.pid).children()[0].kill()
        hub.await_jobs(2)
        children = family(api)
        api.process.terminate()

        assert api.process.wait() == 0
        assert all(map(has_ended, children))
        assert system.leftovers() == [job["id"]]


@pytest.fixture
def small_disk(tmp_path):
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=16m", "tmpfs", tmp_path], capture_output=True).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_refuses_uploads_and_fails_jobs_until_there_is_room_again(small_disk, make_system, hub):
    with make_system(data_dir=small_disk / "data") as system:
        api, ballast = system.serve(), small_disk / "ballast"
        corpus = api.upload(rows())
        with hub.holding():
            job = api.start_job(corpus, encoder="held")
            hub.await_jobs()
            with pytest.raises(OSError, match="No space"):
                ballast.write_bytes(bytes(2**24))
        upload = {"file": ("large.csv", as_csv(many_rows(20_000)))}

        assert "disk is full" in refused(api.post("/v1/corpora", files=upload), 507)
        assert stored_rows(api, corpus) == rows()
        eventually(lambda: system.logged("Job failed"))
        ballast.unlink()
        assert api.finished(job)["error"] == "The disk is full. Free some space, then start the job again."
        ok(api.post("/v1/corpora", files=upload), 201)
        system.assert_sound()


def test_one_server_owns_a_data_directory(make_system):
    with make_system() as system:
        api, second = system.serve(), system.run("serve", "--port", "0")

        assert second.returncode == 1
        assert f"Another intentscope is using {system.settings.data_dir}" in second.stderr
        ok(api.get("/readyz"))
