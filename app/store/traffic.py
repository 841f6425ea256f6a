"""Live traffic that an alias saves to a corpus. All that arrives between two jobs makes one import."""

from collections import Counter
from collections.abc import Sequence

from sqlalchemy import func, select

from app.formats import records
from app.store import Store, holdings, lookup, staging
from app.store.tables import Import, Job, Model, State

SOURCE = "traffic"


def save(store: Store, corpus_id: str, utterances: Sequence[records.Utterance], cap: int) -> int:
    """Save as many unlabeled utterances as fit under the cap, and give their number."""
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        saved = select(Import).filter_by(corpus_id=corpus_id, state=State.PUBLISHED, source=SOURCE)
        held = session.scalar(saved.with_only_columns(func.sum(Import.n_utterances)))
        if not (utterances := utterances[: max(cap - (held or 0), 0)]):
            return 0
        pins = (select(func.max(table.corpus_revision)).where(table.corpus_id == corpus_id) for table in (Job, Model))
        pinned = max(session.scalar(pin) or 0 for pin in pins)
        corpus.revision += 1
        row = session.scalar(saved.where(Import.revision > pinned))
        row = row or Import(corpus_id=corpus_id, state=State.PUBLISHED, source=SOURCE, revision=corpus.revision)
        session.add(row)
        session.flush()
        # Its time is that of its arrival here, which no export will have, so it needs no keys.
        staging.insert(store, session, row, utterances, [(None, None)] * len(utterances))
        holdings.add_up(session, corpus, holdings.tally_of_new_rows(row.revision, Counter({None: len(utterances)})))
    return len(utterances)
