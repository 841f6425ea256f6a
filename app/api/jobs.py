from collections.abc import Collection
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal, Self

from fastapi import APIRouter
from pydantic import ConfigDict, Field, model_validator

from app.api import parameters
from app.api.common import Body, Id, IdempotencyKey, Listing, PagingDep, Read, ServiceDep, StoreDep
from app.errors import InvalidError
from app.runtime.queueing import GPU_QUEUE, queue_for
from app.settings import AUTO_ENCODER
from app.store import jobs, tables
from app.store.tables import Status
from models.inference.reasons import Unit
from models.methods import DEFAULT_METHOD, METHODS
from models.methods.interface import Granularity

router = APIRouter(tags=["jobs"])
Method = StrEnum("Method", list(METHODS))  # type: ignore[misc]


class JobCreate(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"corpus_id": "cor_3b1f0a7c92de", "encoder": "fast"}]})

    corpus_id: Id
    method: Method = Method(DEFAULT_METHOD)
    encoder: Id = AUTO_ENCODER
    """A name from GET /v1/encoders."""
    n_intents: int | None = Field(None, ge=1, le=5000, strict=True)
    """How many intents to find, known and new; never more. Too high a number splits them. Left out, it is estimated."""
    granularity: Granularity = "normal"
    """Asks the estimate for fewer or for more intents."""
    unit: Literal["auto"] | Unit = "auto"
    """`conversation` finds each one's requests and sets its other turns aside. `utterance` takes each row alone."""
    seed: int = Field(0, ge=0, lt=2**32)
    base_model_id: Id | None = None
    """Whose ids and names to inherit. Left out: the newest that was worked on. Null leaves all edits behind."""
    params: dict[str, Any] = Field({})
    """The method's own parameters; GET /v1/methods has their schemas."""

    @model_validator(mode="before")
    @classmethod
    def _null_means_default(cls, body: Any) -> Any:
        if not isinstance(body, dict):
            return body
        return {name: value for name, value in body.items() if value is not None or name == "base_model_id"}

    @model_validator(mode="after")
    def _check_params(self) -> Self:
        self.params = parameters.checked(self.method, self.params)
        return self


class Checkpoint(Read):
    name: str
    bytes: int
    created_at: datetime


class JobRead(Read):
    id: str = Field(examples=["job_9d04c6e1b27a"])
    status: Status
    stage: str = Field(examples=["embedding"])
    progress: float = Field(examples=[0.42])
    eta_seconds: float | None
    error: str | None
    """Why it failed."""
    warning: str | None = None
    """Why it may not start."""
    model_id: str | None
    corpus_id: str
    method: str
    encoder: str
    """`auto` gives way to the chosen name once the job has read its corpus."""
    n_intents: int | None
    granularity: str
    unit: str
    """`auto` gives way to the choice once the job has embedded its corpus."""
    seed: int
    params: dict[str, Any]
    base_model_id: str | None
    attempt: int
    checkpoints: list[Checkpoint]
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, job: tables.Job, served_queues: Collection[str]) -> Self:
        read = cls.model_validate(job)
        if job.status == Status.QUEUED and job.queue not in served_queues:
            command = "intentscope worker" + " --gpu" * (job.queue == GPU_QUEUE)
            read.warning = f"No worker is serving the `{job.queue}` queue. Start one with `{command}`."
        return read


class MethodRead(Read):
    name: str
    params: dict[str, Any]
    """A JSON Schema."""


class EncoderRead(Read):
    name: str


@router.post("/jobs", status_code=202)
def create_job(body: JobCreate, service: ServiceDep, idempotency_key: IdempotencyKey = None) -> JobRead:
    """Start discovery on the corpus as it is now; later rows and labels wait for the next job."""
    if body.encoder not in (names := [AUTO_ENCODER, *service.settings.encoder_table()]):
        raise InvalidError(f"encoder: there is none named {body.encoder!r}. Choose from {', '.join(names)}.")
    request = body.model_dump(mode="json", exclude={"base_model_id", "unit"} - body.model_fields_set)
    job = jobs.submit(service.store, request | {"queue": queue_for(body.method, service.settings)}, idempotency_key)
    if service.broker:
        service.broker.publish(job.id, job.queue)
    return JobRead.of(job, jobs.served_queues(service.store))


@router.get("/jobs", response_model=Listing[JobRead])
def list_jobs(store: StoreDep, paging: PagingDep, corpus_id: str | None = None) -> Any:
    """Newest first."""
    served = jobs.served_queues(store)
    return jobs.newest_first(store, corpus_id, paging).map(lambda job: JobRead.of(job, served))


@router.get("/jobs/{job_id}")
def get_job(job_id: str, store: StoreDep) -> JobRead:
    return JobRead.of(jobs.get(store, job_id), jobs.served_queues(store))


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: str, store: StoreDep) -> JobRead:
    """A job that has already ended stays as it is."""
    return JobRead.model_validate(jobs.cancel(store, job_id))


@router.delete("/jobs/{job_id}", status_code=204)
def delete_job(job_id: str, store: StoreDep) -> None:
    """Its model stays."""
    jobs.remove(store, job_id)


@router.get("/methods")
async def list_methods() -> Listing[MethodRead]:
    return Listing(
        items=[MethodRead(name=name, params=each.model_json_schema()) for name, each in parameters.SCHEMAS.items()]
    )


@router.get("/encoders")
async def list_encoders(service: ServiceDep) -> Listing[EncoderRead]:
    return Listing(items=[EncoderRead(name=name) for name in [AUTO_ENCODER, *service.settings.encoder_table()]])
