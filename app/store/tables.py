"""The schema. `migrations/` must match it, which a test checks."""

from datetime import UTC, datetime
from enum import StrEnum
from secrets import token_hex
from typing import Any, ClassVar

from sqlalchemy import (
    JSON,
    BigInteger,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    Index,
    Integer,
    MetaData,
    Text,
    TypeDecorator,
    text,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


def now() -> datetime:
    return datetime.now(UTC)


def new_id(prefix: str) -> str:
    return f"{prefix}_{token_hex(6)}"


class Instant(TypeDecorator[datetime]):
    """A time in UTC. SQLite keeps no zone, so it is stored without one on both databases."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# Only a column declared INTEGER numbers SQLite's rows.
SERIAL = BigInteger().with_variant(Integer(), "sqlite")


class Table(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        float: Double,
        datetime: Instant,
        dict[str, Any]: JSON,
        list[Any]: JSON,
    }


class State(StrEnum):
    """Large things are written and removed in short transactions, and appear or vanish by one update."""

    STAGED = "staged"
    PUBLISHED = "published"
    DELETED = "deleted"


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (Status.QUEUED, Status.RUNNING)


class Installation(Table):
    """One row, whose id is also written to the artifact storage that belongs with this database."""

    __tablename__ = "installation"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("database"))
    is_paired: Mapped[bool] = mapped_column(default=False)


class Corpus(Table):
    __tablename__ = "corpora"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("cor"))
    state: Mapped[str]
    name: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)
    revision: Mapped[int] = mapped_column(default=0)
    """Counts changes to rows and labels. A job pins it."""
    n_utterances: Mapped[int] = mapped_column(default=0)
    labels: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The number of rows under each label."""

    @property
    def n_labeled(self) -> int:
        return sum(self.labels.values())

    @property
    def n_labels(self) -> int:
        return len(self.labels)


class Import(Table):
    __tablename__ = "imports"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("imp"))
    corpus_id: Mapped[str] = mapped_column(ForeignKey(Corpus.id), index=True)
    state: Mapped[str] = mapped_column(default=State.STAGED)
    source: Mapped[str]
    filename: Mapped[str | None]
    digest: Mapped[str | None]
    idempotency_key: Mapped[str | None] = mapped_column(unique=True)
    revision: Mapped[int | None]
    """The corpus's revision that it first belongs to."""
    n_added: Mapped[int] = mapped_column(default=0)
    """Its rows, less those that the corpus already had."""
    report: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class Utterance(Table):
    __tablename__ = "utterances"
    __table_args__ = (
        Index(None, "corpus_id", "id"),
        Index(None, "import_id", "id"),
        Index(
            None, "identity", sqlite_where=text("identity IS NOT NULL"), postgresql_where=text("identity IS NOT NULL")
        ),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(SERIAL, primary_key=True)
    # No foreign keys on the large tables: PostgreSQL checks them row by row, which triples the time of an import.
    corpus_id: Mapped[str]
    import_id: Mapped[str]
    text: Mapped[str]
    label: Mapped[str | None]
    external_id: Mapped[str | None]
    conversation_id: Mapped[str | None]
    timestamp: Mapped[datetime | None]
    identity: Mapped[int | None] = mapped_column(BigInteger)
    """Equal for the copies of one row in overlapping exports to one corpus."""


class Relabeling(Table):
    """The label that a row had before a revision, for the jobs that pinned an earlier one."""

    __tablename__ = "relabelings"

    utterance_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    revision: Mapped[int] = mapped_column(primary_key=True)
    corpus_id: Mapped[str] = mapped_column(ForeignKey(Corpus.id), index=True)
    previous_label: Mapped[str | None]


class Job(Table):
    __tablename__ = "jobs"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("job"))
    corpus_id: Mapped[str] = mapped_column(ForeignKey(Corpus.id), index=True)
    corpus_revision: Mapped[int]
    method: Mapped[str]
    encoder: Mapped[str]
    n_intents: Mapped[int | None]
    granularity: Mapped[str]
    seed: Mapped[int] = mapped_column(BigInteger)
    params: Mapped[dict[str, Any]]
    base_model_id: Mapped[str | None]
    queue: Mapped[str]
    idempotency_key: Mapped[str | None] = mapped_column(unique=True)
    digest: Mapped[str]

    status: Mapped[str] = mapped_column(default=Status.QUEUED, index=True)
    stage: Mapped[str] = mapped_column(default=Status.QUEUED)
    progress: Mapped[float] = mapped_column(default=0)
    eta_seconds: Mapped[float | None]
    error: Mapped[str | None]
    model_id: Mapped[str | None]
    checkpoints: Mapped[list[Any]] = mapped_column(default=list)

    attempt: Mapped[int] = mapped_column(default=0)
    """Rises with each claim, and fences every write of the process that holds it."""
    crashes: Mapped[int] = mapped_column(default=0)
    lease_expires_at: Mapped[datetime | None]
    progressed_at: Mapped[datetime | None]
    created_at: Mapped[datetime] = mapped_column(default=now)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]


class Worker(Table):
    """When a worker last served each queue."""

    __tablename__ = "workers"

    queue: Mapped[str] = mapped_column(primary_key=True)
    present_until: Mapped[datetime]


class Model(Table):
    __tablename__ = "models"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("mod"))
    corpus_id: Mapped[str] = mapped_column(ForeignKey(Corpus.id), index=True)
    state: Mapped[str] = mapped_column(default=State.STAGED)
    corpus_revision: Mapped[int]
    job_id: Mapped[str]
    attempt: Mapped[int]
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)
    revision: Mapped[int] = mapped_column(default=0)
    """The length of its log of edits."""
    edited_at: Mapped[datetime] = mapped_column(default=now)
    edit_ids: Mapped[list[Any]] = mapped_column(default=list)
    """The edits in force, inherited ones included."""
    encoder_key: Mapped[str] = mapped_column(default="")
    summary: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """What the job did and found, which never changes."""
    counts: Mapped[dict[str, Any]] = mapped_column(default=dict)


class Intent(Table):
    """An intent as it is after the model's edits."""

    __tablename__ = "intents"

    model_id: Mapped[str] = mapped_column(ForeignKey(Model.id), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    known: Mapped[bool]
    dismissed: Mapped[bool]
    size: Mapped[int] = mapped_column(default=0)
    keywords: Mapped[list[Any]]
    example_ids: Mapped[list[Any]]
    cohesion: Mapped[float]
    nearest: Mapped[dict[str, Any]]


class Member(Table):
    """A row of the corpus as a model holds it. One row each, so that any page is one range of an index."""

    __tablename__ = "members"
    __table_args__ = (
        Index(None, "model_id", "intent_id", "confidence", "utterance_id"),
        Index(None, "model_id", "entry", "utterance_id"),
        {"sqlite_with_rowid": False},
    )

    model_id: Mapped[str] = mapped_column(primary_key=True)
    utterance_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    entry: Mapped[int]
    """Its place in the model's placements, shared by rows with the same cleaned text."""
    label: Mapped[str | None]
    intent_id: Mapped[str | None]
    nearest_intent_id: Mapped[str]
    confidence: Mapped[float]


class Edit(Table):
    __tablename__ = "edits"

    model_id: Mapped[str] = mapped_column(ForeignKey(Model.id), primary_key=True)
    revision: Mapped[int] = mapped_column(primary_key=True)
    kind: Mapped[str]
    change: Mapped[dict[str, Any]]
    summary: Mapped[str]
    created_at: Mapped[datetime] = mapped_column(default=now)


class Alias(Table):
    __tablename__ = "aliases"

    name: Mapped[str] = mapped_column(primary_key=True)
    model_id: Mapped[str] = mapped_column(ForeignKey(Model.id))
    previous_model_id: Mapped[str | None] = mapped_column(ForeignKey(Model.id, ondelete="SET NULL"))
    save_unmatched_to: Mapped[str | None] = mapped_column(ForeignKey(Corpus.id))
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)
