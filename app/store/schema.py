"""Brings a database up to this program's schema, and keeps it with its own artifacts."""

from contextlib import AbstractContextManager, ExitStack, nullcontext
from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import select

from app.errors import ConflictError
from app.store import Store
from app.store.database import Database
from app.store.tables import Installation


def migrate(database: Database, upgrading: AbstractContextManager[None] | None = None) -> None:
    """Safe to call from many processes at once. An older schema is changed inside `upgrading`, after a backup."""
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    with ExitStack() as stack, database.writing() as session:
        database.lock_schema(session)
        current = MigrationContext.configure(session.connection()).get_current_revision()
        if current == scripts.get_current_head():
            return
        if current:
            if current not in {script.revision for script in scripts.walk_revisions()}:
                raise ConflictError(
                    f"The database has schema {current}, from a newer intentscope. "
                    "Upgrade intentscope, or restore a backup."
                )
            stack.enter_context(upgrading or nullcontext())
            database.back_up(current)
        config.attributes["connection"] = session.connection()
        command.upgrade(config, "head")


def pair(store: Store) -> None:
    """Workers delete the files that the database does not know, so a stranger's database must never meet them."""
    with store.database.writing() as session:
        store.database.lock_schema(session)
        if not session.scalar(select(Installation)):
            session.add(Installation())
    with store.database.writing() as session:
        store.database.lock_schema(session)
        own = session.scalars(select(Installation)).one()
        marks = [name for name in store.artifacts.children("") if name.startswith("database_")]
        if marks and own.id not in marks:
            raise ConflictError(
                "The artifact storage belongs to another database. Set INTENTSCOPE_DATABASE_URL to that one, "
                "restore it from its backup, or give this database an empty artifact storage of its own."
            )
        if not marks:
            if own.is_paired:
                raise ConflictError(
                    "This database's files are not in the artifact storage. Give every process the same "
                    "INTENTSCOPE_ARTIFACTS_URL, or restore the files. To go on without them, and so without "
                    f"the models, create an empty file named {own.id} there."
                )
            store.artifacts.mark(own.id)
        own.is_paired = True
