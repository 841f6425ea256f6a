"""Runs the migrations inside the transaction that `app.store.schema.migrate` holds."""

from alembic import context

from app.store.tables import Table

context.configure(connection=context.config.attributes["connection"], target_metadata=Table.metadata)
context.run_migrations()
