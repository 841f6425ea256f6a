"""A worker: woken by Celery where there is a broker, and otherwise by polling the jobs table."""

import argparse
import logging
import signal
import threading
from collections.abc import Collection
from typing import Any

from app.runtime.chores import repeat
from app.runtime.logs import configure_logging
from app.runtime.processes import when_parent_ends
from app.runtime.queueing import DEFAULT_QUEUE, GPU_QUEUE, TASK, Broker
from app.settings import Settings
from app.store import Store
from worker.supervisor import Supervisor
from worker.sweeper import Sweeper

POLL_SECONDS = 0.1

log = logging.getLogger("worker")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--gpu", action="store_true", help="Also take jobs from the gpu queue.")
    parser.add_argument("--embedded", action="store_true", help="Take every job, and stop when the parent does.")
    arguments, settings = parser.parse_args(), Settings()
    configure_logging(settings.log_level)
    supervisor = Supervisor(Store.open(settings), settings)
    queues = [GPU_QUEUE, DEFAULT_QUEUE] if arguments.gpu or arguments.embedded else [DEFAULT_QUEUE]
    if arguments.embedded:
        when_parent_ends(supervisor.stopping.set)
    broker = Broker(settings.broker_url) if settings.broker_url else None
    with Sweeper(supervisor, queues, broker).running():
        if broker:
            consume(supervisor, queues, broker)
        else:
            poll(supervisor, queues)


def poll(supervisor: Supervisor, queues: Collection[str]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: supervisor.stopping.set())
    chore = (lambda: supervisor.run_waiting(queues), POLL_SECONDS, supervisor.stopping)
    threads = [threading.Thread(target=repeat, args=chore) for _ in range(supervisor.settings.worker_concurrency)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def consume(supervisor: Supervisor, queues: Collection[str], broker: Broker) -> None:
    from celery import signals

    def run_job(job_id: str) -> None:
        try:
            supervisor.run(job_id)
            # A job that went back to the queue has no message, and would wait for as long as new ones kept coming.
            supervisor.run_waiting(queues)
        except Exception:  # Celery would log the exception's message.
            log.exception("Could not run a job")

    def stop(**_: Any) -> None:
        supervisor.stopping.set()

    def keep_our_logging(**_: Any) -> None:
        """Celery configures no logging when this signal has a receiver."""

    broker.celery.task(run_job, name=TASK)
    signals.worker_shutting_down.connect(stop)
    signals.setup_logging.connect(keep_our_logging)
    # Threads, since each only waits for a child process, and Celery's forked children may not have children.
    broker.celery.Worker(
        pool="threads",
        concurrency=supervisor.settings.worker_concurrency,
        queues=list(queues),
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


if __name__ == "__main__":
    main()
