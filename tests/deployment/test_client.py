"""The service that the Python client starts, seen from users' own processes."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import httpx2
import psutil
import pytest
from sqlalchemy import select

from app.store.tables import Corpus, Job, Status
from tests.deployment.system import has_ended
from tests.fixtures.client import as_csv
from tests.fixtures.deployments import stop
from tests.fixtures.servers import eventually
from tests.fixtures.topics import rows

# Like a notebook, it runs a line at a time inside an event loop, and outlives errors and interrupts.
NOTEBOOK = """
import asyncio, os, signal, sys
import intentscope

async def main():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for line in sys.stdin:
        try:
            print(eval(line, globals()), flush=True)
        except BaseException as error:
            sys.last_value = error
            print(type(error).__name__, error, flush=True)

asyncio.run(main())
"""
DISCOVER = "intentscope.discover('log.csv', n_intents=4, encoder='{}')"
CLASSIFY = "result.classify('please refund money back repay')[0].intent_name"


class Notebook(subprocess.Popen):
    def send(self, line):
        print(line, file=self.stdin, flush=True)

    def answer(self):
        return self.stdout.readline().strip()

    def ask(self, line):
        self.send(line)
        return self.answer()

    def family(self):
        return psutil.Process(self.pid).children(recursive=True)

    def finish(self):
        self.communicate(timeout=60)
        assert self.returncode == 0


@pytest.fixture
def system(make_system):
    with make_system() as system:
        (system.folder / "log.csv").write_bytes(as_csv(rows()))
        yield system


@contextmanager
def notebook(system):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    place = {"cwd": system.folder, "env": system.environment()}
    with Notebook([sys.executable, "-c", NOTEBOOK], **pipes, **place, text=True, process_group=0) as process:
        try:
            yield process
        finally:
            process.kill()


def test_two_notebooks_share_a_service_that_ends_with_the_last(system):
    with notebook(system) as first, notebook(system) as second:
        for each in (first, second):
            each.send(f"(result := {DISCOVER.format('tiny')}).info.n_intents")
        assert [first.answer(), second.answer()] == ["4", "4"]
        url = first.ask("(client := intentscope.Client()).url")
        assert second.ask("intentscope.Client().url") == url
        assert httpx2.get(f"{url}/v1/models", trust_env=False).status_code == 401
        assert first.ask("client.close(), len(client.models())") == "(None, 2)"
        assert first.ask("{'app', 'models', 'torch', 'numpy', 'pandas'} & set(sys.modules)") == "set()"
        guest, host = sorted((first, second), key=lambda each: len(each.family()))
        processes = host.family() + guest.family()

        host.finish()
        assert guest.ask(CLASSIFY) == "refund"
        assert guest.ask("intentscope.Client().url") == url
        guest.finish()
        eventually(lambda: all(map(has_ended, processes)), seconds=30)


def test_an_interrupt_cancels_the_job_and_spares_earlier_results(system, hub):
    with notebook(system) as user:
        user.ask(f"(result := {DISCOVER.format('tiny')}).id")
        with hub.holding():
            user.send(DISCOVER.format("held"))
            hub.await_jobs()
            processes = user.family()
            os.killpg(user.pid, signal.SIGINT)
            assert user.answer() == "KeyboardInterrupt"

        assert user.ask(CLASSIFY) == "refund"
        assert not has_ended(processes[0])
        assert system.query(select(Job.status)) == [Status.SUCCEEDED]
        assert len(system.query(select(Corpus))) == 1
        user.finish()
        assert all(map(has_ended, processes))


def test_a_killed_process_leaves_no_process_and_no_job_for_the_next_to_wait_behind(system, hub):
    with notebook(system) as user, hub.holding():
        user.send(DISCOVER.format("held"))
        hub.await_jobs()
        processes = user.family()
        user.kill()

        eventually(lambda: all(map(has_ended, processes)), seconds=30)
        assert system.query(select(Job.status)) == [Status.CANCELLED]


def test_a_failure_names_its_cause_and_leaves_no_process(system):
    with notebook(system) as user:
        assert user.ask(DISCOVER.format("absent")).startswith("JobError")
        assert user.family() == []
        user.ask("os.environ.update(INTENTSCOPE_MAX_ATTEMPTS='many')")
        assert user.ask(DISCOVER.format("tiny")).startswith("UnavailableError INTENTSCOPE_MAX_ATTEMPTS")
        assert user.family() == []


def test_a_client_uses_the_server_of_its_data_directory_and_outlives_any_service(system):
    api = system.serve()
    with notebook(system) as user:
        assert user.ask("(client := intentscope.Client()).url") == str(api.base_url).rstrip("/")
        user.ask("(corpus := client.upload(['hello'])).id")
        stop(api.process)
        assert user.ask("corpus.info.n_utterances") == "1"
        processes = user.family()
        processes[0].kill()
        eventually(lambda: all(map(has_ended, processes)), seconds=30)
        assert user.ask("corpus.info.n_utterances") == "1"


def test_waiting_for_a_job_outlasts_a_restart_of_the_server_and_does_not_take_its_place(system, hub):
    api = system.serve()
    with notebook(system) as user:
        with hub.holding():
            user.send(f"(result := {DISCOVER.format('held')}).info.n_intents")
            hub.await_jobs()
            stop(api.process)
            system.serve(api.base_url.port)

        assert user.answer() == "4"
        assert len(user.family()) == 1


def test_forked_copies_get_their_own_answers_and_leave_the_service_running(system):
    script = """
import multiprocessing, intentscope
client = intentscope.Client()
corpora, url = [client.upload([str(number)] * number) for number in range(1, 5)], client.url
def sizes(place):
    found = {corpora[place].info.n_utterances for _ in range(30)}
    client.close()
    return found
with multiprocessing.get_context("fork").Pool(4) as pool:
    print(pool.map(sizes, range(4)), len(client.corpora()), client.url == url)
"""
    result = subprocess.run(
        [sys.executable, "-c", script], env=system.environment(), capture_output=True, text=True, timeout=60
    )

    assert result.stdout.strip() == "[{1}, {2}, {3}, {4}] 4 True", result.stderr
