"""Brings a database up to this program's schema."""

from importlib.resources import files

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from app.errors import ConflictError
from app.store.database import Database


def migrate(database: Database) -> None:
    """Safe to call from many processes at once. A SQLite file is copied first."""
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    with database.writing() as session:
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
            database.back_up(f"schema-{current}")
        config.attributes["connection"] = session.connection()
        command.upgrade(config, "head")
