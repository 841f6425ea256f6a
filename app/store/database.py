"""Transactions on SQLite and PostgreSQL. What differs between the two is all in here."""

import glob
import json
import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout
from sqlalchemy import (
    ARRAY,
    URL,
    BigInteger,
    ColumnElement,
    Connection,
    Double,
    Text,
    any_,
    case,
    create_engine,
    event,
    exc,
    func,
    literal,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.orm import InstrumentedAttribute, Session

from app.errors import InvalidError, UnavailableError
from app.store.tables import Table

T = TypeVar("T")
CHUNK = 10_000
"""Rows in one short transaction, and values in one IN list: both databases limit a statement's parameters."""
LOCK_SECONDS, SCRUB_SECONDS = 120, 10
DEAD_PEER_DETECTION = {"keepalives_idle": 10, "keepalives_interval": 5, "tcp_user_timeout": 30_000}
"""Without these, a query to a host that has vanished waits for hours."""


def chunks(items: Iterable[T], size: int = CHUNK) -> Iterator[list[T]]:
    iterator = iter(items)
    while chunk := list(islice(iterator, size)):
        yield chunk


class Database:
    def __init__(self, url: URL, **options: Any) -> None:
        # Parameters are users' texts, which must not reach a log by way of an error message.
        self.engine = create_engine(url, hide_parameters=True, **options)

    @staticmethod
    def at(url: str) -> "Database":
        with suppress(exc.ArgumentError, ValueError):
            parsed = make_url(url)
            if parsed.get_backend_name() == "sqlite":
                return SQLite(parsed)
            # A password with a bare @ spills into the host, which error messages would show.
            if parsed.get_backend_name() in ("postgresql", "postgres") and "@" not in (parsed.host or ""):
                return PostgreSQL(parsed)
        raise InvalidError(
            "INTENTSCOPE_DATABASE_URL is not a URL such as postgresql://user:password@host/name. "
            "Special characters in the password must be percent-encoded."
        )

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._outages(), Session(self.engine, expire_on_commit=False) as session:
            yield session

    @contextmanager
    def writing(self) -> Iterator[Session]:
        """Commits on success. Rows that are read in order to be changed must be read `with_for_update`."""
        engine = self.engine.execution_options(writing=True)
        with self._outages(), self._turn(), Session(engine, expire_on_commit=False) as session:
            yield session
            session.commit()

    def insert_many(self, session: Session, table: type[Table], columns: Sequence[str], rows: Sequence[Any]) -> None:
        """Insert tuples, past the ORM and the statement compiler, which take most of the time otherwise."""
        if not rows:
            return
        dialect = self.engine.dialect
        processors = [table.__table__.c[name].type.dialect_impl(dialect).bind_processor(dialect) for name in columns]
        cells = zip(processors, zip(*rows, strict=True), strict=True)
        stored = zip(*(map(process, values) if process else values for process, values in cells), strict=True)
        self._insert(session.connection(), table, columns, list(stored))

    def reserve_ids(self, session: Session, table: type[Table], count: int) -> Sequence[int]:
        """Ids in ascending order, for rows that this transaction will insert."""
        raise NotImplementedError

    def among(self, column: InstrumentedAttribute[Any], numbers: list[int]) -> ColumnElement[bool]:
        """Like `column.in_`, but with one parameter, which is many times as fast for a long list."""
        raise NotImplementedError

    def json_value(self, column: InstrumentedAttribute[Any], key: str) -> ColumnElement[Any]:
        """The text or number under a key of a JSON object, or null. It can be compared for equality, and grouped by."""
        raise NotImplementedError

    def as_number(self, value: ColumnElement[Any]) -> ColumnElement[float]:
        """Of a `json_value`. Null for a text."""
        raise NotImplementedError

    def analyze(self, table: type[Table]) -> None:
        """Tell the planner of a bulk insert, or it may sort the whole table for each page."""

    def lock_schema(self, session: Session) -> None:
        """Keep other processes from migrating until the transaction ends."""

    def back_up(self, schema: str) -> None:
        """Copy the database beside itself, where it is a file."""

    def drop_backups(self) -> None:
        """Remove those copies, which would keep the texts that are being deleted."""

    def scrub(self) -> None:
        """Leave no trace of deleted rows, as far as the database allows."""

    @contextmanager
    def _outages(self) -> Iterator[None]:
        """One error for every way in which the database can be away, full or too busy."""
        driver = self.engine.dialect.loaded_dbapi
        try:
            yield
        except (exc.TimeoutError, Timeout) as error:
            raise UnavailableError("The database is too busy to answer.") from error
        except (exc.DBAPIError, driver.Error) as error:
            cause = getattr(error, "orig", error)
            if not (isinstance(cause, driver.OperationalError) or getattr(error, "connection_invalidated", False)):
                raise
            # Later lines can quote a row.
            summary = str(cause).partition("\n")[0].rstrip(".")
            raise UnavailableError(f"The database is not available: {summary}.") from error

    def _turn(self) -> AbstractContextManager[Any]:
        return nullcontext()

    def _insert(self, connection: Connection, table: type[Table], columns: Sequence[str], rows: list[Any]) -> None:
        raise NotImplementedError


class PostgreSQL(Database):
    def __init__(self, url: URL) -> None:
        """Nothing lasts beyond a transaction, since a pooler such as PgBouncer may give the next to another server."""
        defaults = {"connect_timeout": 5, **DEAD_PEER_DETECTION}
        unset = {name: value for name, value in defaults.items() if name not in url.query}
        super().__init__(
            url.set(drivername="postgresql+psycopg"),
            pool_pre_ping=True,
            connect_args={"prepare_threshold": None, **unset},
        )
        event.listen(self.engine, "begin", self._begin)

    def reserve_ids(self, session: Session, table: type[Table], count: int) -> Sequence[int]:
        sequence = f"'{table.__tablename__}_id_seq'"
        query = text(f"SELECT array_agg(nextval({sequence})) FROM generate_series(1, :count)")
        return sorted(session.scalar(query, {"count": count}) or ())

    def among(self, column: InstrumentedAttribute[Any], numbers: list[int]) -> ColumnElement[bool]:
        # As text, since the driver takes longer to write a list than the server does to use it.
        return column == any_(literal(f"{{{','.join(map(str, numbers))}}}").cast(ARRAY(BigInteger)))

    def json_value(self, column: InstrumentedAttribute[Any], key: str) -> ColumnElement[Any]:
        return column.op("->")(literal(key, Text)).cast(JSONB)

    def as_number(self, value: ColumnElement[Any]) -> ColumnElement[float]:
        return case((func.jsonb_typeof(value) == "number", value.cast(Double)))

    def analyze(self, table: type[Table]) -> None:
        with self.writing() as session:
            session.connection().exec_driver_sql(f"ANALYZE (SKIP_LOCKED) {table.__tablename__}")

    def lock_schema(self, session: Session) -> None:
        session.execute(select(func.pg_advisory_xact_lock(func.hashtext("intentscope schema"))))

    def _insert(self, connection: Connection, table: type[Table], columns: Sequence[str], rows: list[Any]) -> None:
        statement = f"COPY {table.__tablename__} ({', '.join(columns)}) FROM STDIN"
        with closing(connection.connection.cursor()) as cursor, cursor.copy(statement) as copy:
            for row in rows:
                copy.write_row(row)

    @staticmethod
    def _begin(connection: Connection) -> None:
        # A frozen process must not keep its locks.
        connection.exec_driver_sql("SET LOCAL jit = off; SET LOCAL idle_in_transaction_session_timeout = '120s'")


class SQLite(Database):
    def __init__(self, url: URL) -> None:
        super().__init__(url, connect_args={"timeout": LOCK_SECONDS, "isolation_level": None}, max_overflow=-1)
        self.path = Path(url.database or "")
        self._threads = threading.Lock()
        self._processes = FileLock(f"{self.path}.write-lock", timeout=LOCK_SECONDS)
        event.listen(self.engine, "connect", self._configure)
        event.listen(self.engine, "begin", self._begin)

    def reserve_ids(self, session: Session, table: type[Table], count: int) -> Sequence[int]:
        last = session.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": table.__tablename__})
        first = (last or 0) + 1
        return range(first, first + count)

    def among(self, column: InstrumentedAttribute[Any], numbers: list[int]) -> ColumnElement[bool]:
        return column.in_(select(func.json_each(json.dumps(numbers)).table_valued("value").c.value))

    def json_value(self, column: InstrumentedAttribute[Any], key: str) -> ColumnElement[Any]:
        if '"' not in key:  # Before 3.45, a path cannot hold one, and must spell a key with the stored escapes.
            return func.json_extract(column, f"$.{json.dumps(key)}")
        fields = func.json_each(column).table_valued("key", "value")
        return select(fields.c.value).where(fields.c.key == key).scalar_subquery()

    def as_number(self, value: ColumnElement[Any]) -> ColumnElement[float]:
        return case((func.typeof(value) != "text", value.cast(Double)))

    def back_up(self, schema: str) -> None:
        (target := Path(f"{self.path}.schema-{schema}")).touch(mode=0o600)
        with closing(sqlite3.connect(self.path)) as source, closing(sqlite3.connect(target)) as copy:
            source.backup(copy)

    def drop_backups(self) -> None:
        for copy in self.path.parent.glob(f"{glob.escape(self.path.name)}.schema-*"):
            copy.unlink(missing_ok=True)

    def scrub(self) -> None:
        """Freed pages are zeroed as they go, but the write-ahead log still holds their old contents."""
        for _ in range(LOCK_SECONDS // SCRUB_SECONDS):  # Writers get their turn in between.
            with self._outages(), self._turn(), closing(sqlite3.connect(self.path, SCRUB_SECONDS)) as connection:
                is_being_read = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            if not is_being_read:
                return
        raise UnavailableError("The rows are deleted, but a long read keeps their text in the database's log for now.")

    @contextmanager
    def _turn(self) -> Iterator[None]:
        # Before 3.51.3, a checkpoint beside another connection's commit can corrupt the database (sqlite.org/wal.html).
        # Checkpoints run inside commits, so one writer at a time rules that out.
        with self._threads, self._processes.acquire(poll_interval=0.002):
            yield

    @staticmethod
    def _configure(connection: sqlite3.Connection, _: object) -> None:
        with suppress(sqlite3.OperationalError):  # Another process is switching a new file to WAL.
            connection.execute("PRAGMA journal_mode = WAL")
        for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL", "cache_size = -65536"):
            connection.execute(f"PRAGMA {pragma}")
        connection.create_function("lower", 1, str.lower, deterministic=True)  # SQLite's own knows only ASCII.

    @staticmethod
    def _begin(connection: Connection) -> None:
        # A transaction that starts by reading cannot wait for the write lock later.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if connection.get_execution_options().get("writing") else "BEGIN")

    def _insert(self, connection: Connection, table: type[Table], columns: Sequence[str], rows: list[Any]) -> None:
        marks = ", ".join("?" * len(columns))
        connection.exec_driver_sql(f"INSERT INTO {table.__tablename__} ({', '.join(columns)}) VALUES ({marks})", rows)
