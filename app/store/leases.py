"""Jobs, as workers see them. The jobs table is the truth: a message or a poll only says where to look."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.store import Store, jobs
from app.store.tables import Job, Status, Worker, now

Overdue = dict[str, datetime | None]
"""When each of some jobs' leases ran out."""


class LeaseLostError(Exception):
    """The job has ended, is deleted or belongs to a later attempt."""


@dataclass(frozen=True)
class Lease:
    store: Store = field(compare=False)
    job_id: str
    attempt: int

    @contextmanager
    def writing(self) -> Iterator[tuple[Session, Job]]:
        """A transaction that only the job's present attempt can make."""
        with self.store.database.writing() as session:
            yield session, self.lock(session)

    def lock(self, session: Session) -> Job:
        return self._held(session.get(Job, self.job_id, with_for_update=True))

    def job(self) -> Job:
        with self.store.database.reading() as session:
            return self._held(session.get(Job, self.job_id))

    def update(self, **values: Any) -> Job:
        with self.writing() as (_, job):
            for name, value in values.items():
                setattr(job, name, value)
        return job

    def renew(self, seconds: float) -> Job:
        return self.update(lease_expires_at=now() + timedelta(seconds=seconds))

    def fail(self, reason: str) -> None:
        with self.writing() as (_, job):
            jobs.end(job, Status.FAILED, reason)

    def hand_back(self) -> None:
        """For a worker that is shutting down, which is no fault of the job's."""
        with self.writing() as (_, job):
            _requeue(job)

    def crashed(self, cause: str, max_attempts: int) -> None:
        with self.writing() as (_, job):
            _count_crash(job, cause, max_attempts)

    def _held(self, job: Job | None) -> Job:
        if not job or job.status != Status.RUNNING or job.attempt != self.attempt:
            raise LeaseLostError
        return job


def claim(store: Store, job_id: str, lease_seconds: float) -> Lease | None:
    """Of any number of workers that try at once, one gets the lease."""
    with store.database.writing() as session:
        job = session.get(Job, job_id, with_for_update=True)
        if not job or job.status != Status.QUEUED:
            return None
        job.status, job.stage, job.attempt = Status.RUNNING, "starting", job.attempt + 1
        job.started_at, job.progressed_at = job.started_at or now(), now()
        job.lease_expires_at = now() + timedelta(seconds=lease_seconds)
    return Lease(store, job.id, job.attempt)


def reclaim_expired(store: Store, max_attempts: int, before: Overdue) -> Overdue:
    """Reclaim the leases that the last call found overdue and that are unrenewed since. Gives those to check next.

    Every lease runs out while the database is down or the machine sleeps, so a live worker gets time to renew its own.
    """
    overdue: Overdue = {}
    with store.database.writing() as session:
        expired = select(Job).where(Job.status == Status.RUNNING, Job.lease_expires_at < now())
        for job in session.scalars(expired.with_for_update(skip_locked=True)):
            if before.get(job.id) == job.lease_expires_at:
                _count_crash(job, "Its worker stopped answering.", max_attempts)
            else:
                overdue[job.id] = job.lease_expires_at
    return overdue


def queued(store: Store, queues: Collection[str], limit: int) -> Sequence[Job]:
    with store.database.reading() as session:
        query = select(Job).where(Job.status == Status.QUEUED, Job.queue.in_(queues))
        return session.scalars(query.order_by(Job.created_at).limit(limit)).all()


def status_of(store: Store, job_id: str) -> str | None:
    with store.database.reading() as session:
        return session.scalar(select(Job.status).where(Job.id == job_id))


def running(store: Store) -> list[Lease]:
    with store.database.reading() as session:
        return [
            Lease(store, job.id, job.attempt) for job in session.scalars(select(Job).filter_by(status=Status.RUNNING))
        ]


def announce_worker(store: Store, queues: Collection[str], seconds: float) -> None:
    with suppress(IntegrityError), store.database.writing() as session:  # Two first workers at once.
        for queue in queues:
            session.merge(Worker(queue=queue, present_until=now() + timedelta(seconds=seconds)))


def _requeue(job: Job) -> None:
    job.status, job.stage, job.eta_seconds, job.lease_expires_at = Status.QUEUED, Status.QUEUED, None, None


def _count_crash(job: Job, cause: str, max_attempts: int) -> None:
    job.crashes += 1
    if job.crashes < max_attempts:
        _requeue(job)
    else:
        jobs.end(job, Status.FAILED, f"The job was given up after {job.crashes} attempts. {cause}")
