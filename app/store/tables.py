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
    false,
    text,
    true,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from models.inference.reasons import Unit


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


def where_set(*columns: str) -> Index:
    """An index that leaves out the rows without a value in its last column."""
    condition = text(f"{columns[-1]} IS NOT NULL")
    return Index(None, *columns, sqlite_where=condition, postgresql_where=condition)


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
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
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
    """Rises with each change to its rows, and with each decision. A job pins it."""
    rows_revision: Mapped[int] = mapped_column(default=0)
    """The last that changed what a new import would overlap with."""
    forgotten_at: Mapped[int] = mapped_column(default=0)
    """The last that took a text away."""
    n_utterances: Mapped[int] = mapped_column(default=0)
    n_conversations: Mapped[int] = mapped_column(default=0)
    """Those that hold an utterance."""
    labels: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """The number of rows under each label."""
    intents: Mapped[list[Any]] = mapped_column(default=list)
    """Those that users have declared, each with its `name` and `description`."""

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
    revision: Mapped[int | None]
    """The corpus's revision that it first belongs to."""
    n_utterances: Mapped[int] = mapped_column(default=0)
    n_added: Mapped[int] = mapped_column(default=0)
    """Its rows that no earlier import has."""
    n_exclusive: Mapped[int] = mapped_column(default=0)
    """Its rows that no other import has."""
    labels: Mapped[list[Any]] = mapped_column(default=list)
    report: Mapped[dict[str, Any]] = mapped_column(default=dict)
    created_at: Mapped[datetime] = mapped_column(default=now)
    updated_at: Mapped[datetime] = mapped_column(default=now, onupdate=now)


class UploadKey(Table):
    """An Idempotency-Key, with the answer that it got. A repeated file has one too, though it made no import."""

    __tablename__ = "upload_keys"

    key: Mapped[str] = mapped_column(primary_key=True)
    import_id: Mapped[str] = mapped_column(ForeignKey(Import.id), index=True)
    duplicate_report: Mapped[dict[str, Any] | None]


class Utterance(Table):
    """A row exists once. It is in its corpus for as long as a published import has delivered it."""

    __tablename__ = "utterances"
    __table_args__ = (
        Index(None, "corpus_id", "id"),
        where_set("id_key"),
        where_set("content_key"),
        where_set("conversation_key"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(SERIAL, primary_key=True)
    # No foreign keys on the large tables: PostgreSQL checks them row by row, which triples the time of an import.
    corpus_id: Mapped[str]
    text: Mapped[str]
    label: Mapped[str | None]
    """The last one set through the API, or else the last that an import gave."""
    external_id: Mapped[str | None]
    id_is_trusted: Mapped[bool] = mapped_column(server_default=true())
    conversation_id: Mapped[str | None]
    timestamp: Mapped[datetime | None]
    role: Mapped[str] = mapped_column(server_default="customer")
    """An agent's turn is context, and not one of the corpus's utterances."""
    conversation_key: Mapped[int | None] = mapped_column(BigInteger)
    """A hash of its conversation's id, or any number for a conversation with none. Null outside a conversation."""
    series: Mapped[int] = mapped_column(server_default="0")
    """Tells apart the conversations that share an id, because each of their files counts from 1."""
    turn: Mapped[int | None]
    """Orders a conversation's turns where their times do not."""
    other_columns: Mapped[dict[str, Any] | None] = mapped_column("metadata")
    id_key: Mapped[int | None] = mapped_column(BigInteger)
    content_key: Mapped[int | None] = mapped_column(BigInteger)
    """With `id_key`, finds the rows that a new import may bring again."""


class Delivery(Table):
    """An import has brought a row, with this label."""

    __tablename__ = "deliveries"
    __table_args__ = (Index(None, "import_id", "utterance_id"), {"sqlite_with_rowid": False})

    utterance_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    import_id: Mapped[str] = mapped_column(primary_key=True)
    label: Mapped[str | None]


class Tombstone(Table):
    """The `marks` of an erased row, which keep it out of later imports. They hold no text."""

    __tablename__ = "tombstones"

    utterance_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    corpus_id: Mapped[str] = mapped_column(ForeignKey(Corpus.id), index=True)
    id: Mapped[int] = mapped_column(BigInteger)
    id_is_trusted: Mapped[bool]
    text: Mapped[int] = mapped_column(BigInteger)
    conversation: Mapped[int] = mapped_column(BigInteger)
    time: Mapped[int] = mapped_column(BigInteger)
    with_conversation: Mapped[bool]
    """Its whole conversation was erased."""


class Decision(Table):
    """A step in the corpus's one history: an edit to any of its models, or labels set through the API."""

    __tablename__ = "decisions"

    corpus_id: Mapped[str] = mapped_column(ForeignKey(Corpus.id), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    """The corpus's revision that it made."""
    kind: Mapped[str]
    summary: Mapped[str]
    model_id: Mapped[str | None]
    """The model that was edited, which may have been deleted since."""
    model_revision: Mapped[int | None]
    edits: Mapped[list[Any] | None] = mapped_column(deferred=True)
    evidence: Mapped[dict[str, Any] | None] = mapped_column(deferred=True)
    undone_at: Mapped[int | None]
    """The corpus's revision that undid it."""
    created_at: Mapped[datetime] = mapped_column(default=now)


class Labeling(Table):
    """One row's share of a decision that set labels."""

    __tablename__ = "labelings"
    __table_args__ = (Index(None, "corpus_id", "number"),)

    utterance_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    corpus_id: Mapped[str]
    label: Mapped[str | None]
    intent_id: Mapped[str | None]
    none_of_these: Mapped[bool]
    undone_at: Mapped[int | None]


class Job(Table):
    __tablename__ = "jobs"

    id: Mapped[str] = mapped_column(primary_key=True, default=lambda: new_id("job"))
    corpus_id: Mapped[str] = mapped_column(ForeignKey(Corpus.id), index=True)
    corpus_revision: Mapped[int]
    method: Mapped[str]
    encoder: Mapped[str]
    n_intents: Mapped[int | None]
    granularity: Mapped[str]
    unit: Mapped[str] = mapped_column(server_default="utterance", default="auto")
    seed: Mapped[int] = mapped_column(BigInteger)
    params: Mapped[dict[str, Any]]
    base_model_id: Mapped[str | None]
    afresh_at: Mapped[int] = mapped_column(default=0)
    """Edits up to this revision of the corpus are left behind."""
    intents: Mapped[list[Any]] = mapped_column(default=list)
    """The corpus's declared ones, as they were at its revision."""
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
    version: Mapped[int] = mapped_column(default=0)
    """Rises with each edit, and when an erasure changes a name."""
    afresh_at: Mapped[int] = mapped_column(default=0)
    decisions: Mapped[list[Any]] = mapped_column(default=list)
    """The numbers of the edits that it holds, inherited ones included."""
    taxonomy: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """As its job left it, with the inherited edits."""
    cleaning_version: Mapped[int] = mapped_column(default=0)
    """The cleaner whose keys its serving files know."""
    serving_folder: Mapped[str] = mapped_column(default="serving")
    encoder_key: Mapped[str] = mapped_column(default="")
    summary: Mapped[dict[str, Any]] = mapped_column(default=dict)
    """What the job did and found."""
    counts: Mapped[dict[str, Any]] = mapped_column(default=dict)

    @property
    def unit(self) -> Unit:
        unit: Unit = self.summary.get("unit", "utterance")
        return unit


class Intent(Table):
    """An intent as it is after the model's edits."""

    __tablename__ = "intents"

    model_id: Mapped[str] = mapped_column(ForeignKey(Model.id), primary_key=True)
    id: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    known: Mapped[bool]
    dismissed: Mapped[bool]
    size: Mapped[int] = mapped_column(default=0)
    n_conversations: Mapped[int] = mapped_column(server_default="0", default=0)
    keywords: Mapped[list[Any]]
    example_ids: Mapped[list[Any]]
    cohesion: Mapped[float]
    nearest: Mapped[dict[str, Any]]
    given_description: Mapped[str | None]
    made_description: Mapped[str | None]
    source_ids: Mapped[list[Any]] = mapped_column(default=list)
    """The rows from which the made description was written."""
    given_group: Mapped[str | None]
    made_group: Mapped[str | None]

    @property
    def description(self) -> str:
        return self.given_description or self.made_description or f"Requests about “{self.name.replace('_', ' ')}”."

    @property
    def group(self) -> str | None:
        return self.given_group or self.made_group


class Reply(Table):
    """What the language model answered to a prompt that was made of a corpus's texts."""

    __tablename__ = "replies"

    corpus_id: Mapped[str] = mapped_column(ForeignKey(Corpus.id), primary_key=True)
    digest: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str]


class Member(Table):
    """A row of the corpus as a model holds it. One row each, so that any page is one range of an index."""

    __tablename__ = "members"
    __table_args__ = (
        Index(None, "model_id", "intent_id", "confidence", "utterance_id"),
        Index(None, "model_id", "entry", "utterance_id"),
        where_set("model_id", "conversation"),
        {"sqlite_with_rowid": False},
    )

    model_id: Mapped[str] = mapped_column(primary_key=True)
    utterance_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    entry: Mapped[int]
    """Its place in the model's entries, shared by rows that the model cannot tell apart."""
    label: Mapped[str | None]
    intent_id: Mapped[str | None]
    nearest_intent_id: Mapped[str]
    confidence: Mapped[float]
    set_aside: Mapped[bool] = mapped_column(server_default=false())
    """The job took it for no request."""
    conversation: Mapped[int | None] = mapped_column(BigInteger)
    """The id that its conversation's first row had."""
    rank: Mapped[int] = mapped_column(server_default="0")
    """Its place among that conversation's turns, the likeliest to give the main reason first."""


IS_REQUEST = ~Member.set_aside | Member.intent_id.is_not(None)
"""A move overrules the job."""


class Edit(Table):
    """A step in a model's own log, in that model's terms."""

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
