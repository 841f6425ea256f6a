"""A row exists once, with a delivery for each import that brought it, and labels and edits share one history.

A model's edits join that history when the model itself is upgraded, in `app.store.upgrading`.
"""

from typing import Any

import sqlalchemy as sa
from alembic import op

from migrations import conversations, copies

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _add_columns()
    _move_idempotency_keys()
    _add_tables()
    copies.convert(op.get_bind())
    conversations.convert(op.get_bind())

    op.drop_table("relabelings")
    op.drop_index("ix_utterances_identity")
    op.drop_index("ix_utterances_import_id_id")
    op.drop_column("utterances", "identity")
    op.drop_column("utterances", "import_id")
    op.drop_column("models", "edited_at")
    op.alter_column("models", "edit_ids", new_column_name="decisions")
    for column in ("id_key", "content_key", "conversation_key"):
        _index_where_set("utterances", column)
    _index_where_set("members", "model_id", "conversation")


def _index_where_set(table: str, *columns: str) -> None:
    is_set = sa.text(f"{columns[-1]} IS NOT NULL")
    op.create_index(f"ix_{table}_{'_'.join(columns)}", table, columns, sqlite_where=is_set, postgresql_where=is_set)


def _required(name: str, kind: Any, default: Any = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def _corpus_id(table: str) -> sa.Column[Any]:
    return sa.Column("corpus_id", sa.Text, sa.ForeignKey("corpora.id", name=f"fk_{table}_corpus_id"), nullable=False)


def _add_columns() -> None:
    added = {
        "corpora": [
            _required("rows_revision", sa.Integer, "0"),
            _required("forgotten_at", sa.Integer, "0"),
            _required("n_conversations", sa.Integer, "0"),
            _required("intents", sa.JSON, "[]"),
        ],
        "imports": [
            _required("n_utterances", sa.Integer, "0"),
            _required("n_exclusive", sa.Integer, "0"),
            _required("labels", sa.JSON, "[]"),
        ],
        "utterances": [
            _required("id_is_trusted", sa.Boolean, sa.true()),
            _required("role", sa.Text, "customer"),
            sa.Column("conversation_key", sa.BigInteger),
            _required("series", sa.Integer, "0"),
            sa.Column("turn", sa.Integer),
            sa.Column("metadata", sa.JSON),
            sa.Column("id_key", sa.BigInteger),
            sa.Column("content_key", sa.BigInteger),
        ],
        "jobs": [
            _required("afresh_at", sa.Integer, "0"),
            _required("unit", sa.Text, "utterance"),
            _required("intents", sa.JSON, "[]"),
        ],
        "intents": [
            _required("n_conversations", sa.Integer, "0"),
            _required("source_ids", sa.JSON, "[]"),
            *(
                sa.Column(name, sa.Text)
                for name in ("given_description", "made_description", "given_group", "made_group")
            ),
        ],
        "members": [
            _required("set_aside", sa.Boolean, sa.false()),
            sa.Column("conversation", sa.BigInteger),
            _required("rank", sa.Integer, "0"),
        ],
        "models": [
            _required("version", sa.Integer, "0"),
            _required("afresh_at", sa.Integer, "0"),
            _required("taxonomy", sa.JSON, "{}"),
            _required("cleaning_version", sa.Integer, "1"),
            _required("serving_folder", sa.Text, "serving"),
        ],
    }
    for table, columns in added.items():
        for column in columns:
            op.add_column(table, column)


def _move_idempotency_keys() -> None:
    """SQLite drops a constraint by copying its table, so the table that refers to this one is made afterwards."""
    keyed = sa.text("SELECT idempotency_key AS key, id AS import_id FROM imports WHERE idempotency_key IS NOT NULL")
    keys = [dict(row) for row in op.get_bind().execute(keyed).mappings()]
    with op.batch_alter_table("imports") as imports:
        imports.drop_constraint("uq_imports_idempotency_key", type_="unique")
        imports.drop_column("idempotency_key")
    table = op.create_table(
        "upload_keys",
        sa.Column("key", sa.Text, primary_key=True),
        sa.Column("import_id", sa.Text, sa.ForeignKey("imports.id", name="fk_upload_keys_import_id"), nullable=False),
        sa.Column("duplicate_report", sa.JSON),
    )
    op.create_index("ix_upload_keys_import_id", "upload_keys", ["import_id"])
    op.bulk_insert(table, keys)


def _add_tables() -> None:
    op.create_table(
        "deliveries",
        sa.Column("utterance_id", sa.BigInteger, primary_key=True),
        sa.Column("import_id", sa.Text, primary_key=True),
        sa.Column("label", sa.Text),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_deliveries_import_id_utterance_id", "deliveries", ["import_id", "utterance_id"])
    op.create_table(
        "tombstones",
        sa.Column("utterance_id", sa.BigInteger, primary_key=True),
        _corpus_id("tombstones"),
        *(_required(name, sa.BigInteger) for name in ("id", "text", "conversation", "time")),
        *(_required(name, sa.Boolean) for name in ("id_is_trusted", "with_conversation")),
    )
    op.create_index("ix_tombstones_corpus_id", "tombstones", ["corpus_id"])
    op.create_table(
        "decisions",
        _corpus_id("decisions"),
        _required("number", sa.Integer),
        _required("kind", sa.Text),
        _required("summary", sa.Text),
        sa.Column("model_id", sa.Text),
        sa.Column("model_revision", sa.Integer),
        sa.Column("edits", sa.JSON),
        sa.Column("evidence", sa.JSON),
        sa.Column("undone_at", sa.Integer),
        _required("created_at", sa.DateTime),
        sa.PrimaryKeyConstraint("corpus_id", "number"),
    )
    op.create_table(
        "labelings",
        sa.Column("utterance_id", sa.BigInteger, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        _required("corpus_id", sa.Text),
        sa.Column("label", sa.Text),
        sa.Column("intent_id", sa.Text),
        _required("none_of_these", sa.Boolean),
        sa.Column("undone_at", sa.Integer),
    )
    op.create_index("ix_labelings_corpus_id_number", "labelings", ["corpus_id", "number"])
    op.create_table(
        "replies",
        _corpus_id("replies"),
        _required("digest", sa.Text),
        _required("text", sa.Text),
        sa.PrimaryKeyConstraint("corpus_id", "digest"),
    )
