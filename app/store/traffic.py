"""Live traffic that an alias saves to a corpus. All that arrives between two jobs makes one import."""

from collections.abc import Sequence

from sqlalchemy import func, select

from app.formats import records
from app.store import Store, lookup
from app.store.tables import Import, Job, Model, State, Utterance

SOURCE = "traffic"


def save(store: Store, corpus_id: str, utterances: Sequence[records.Utterance], cap: int) -> int:
    """Save as many unlabeled utterances as fit under the cap, and give their number."""
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        saved = select(Import).filter_by(corpus_id=corpus_id, state=State.PUBLISHED, source=SOURCE)
        held = session.scalar(select(func.count()).where(Utterance.import_id.in_(saved.with_only_columns(Import.id))))
        if not (utterances := utterances[: max(cap - (held or 0), 0)]):
            return 0
        pins = (select(func.max(table.corpus_revision)).where(table.corpus_id == corpus_id) for table in (Job, Model))
        pinned = max(session.scalar(pin) or 0 for pin in pins)
        corpus.revision, corpus.n_utterances = corpus.revision + 1, corpus.n_utterances + len(utterances)
        row = session.scalar(saved.where(Import.revision > pinned))
        row = row or Import(
            corpus_id=corpus_id, state=State.PUBLISHED, source=SOURCE, revision=corpus.revision, n_added=0
        )
        row.n_added += len(utterances)
        session.add(row)
        session.flush()
        rows = [(corpus_id, row.id, each.text, each.timestamp) for each in utterances]
        store.database.insert_many(session, Utterance, ("corpus_id", "import_id", "text", "timestamp"), rows)
    return len(utterances)
