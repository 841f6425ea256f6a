"""Which stored rows make up a corpus at a revision, and how many they are."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import ColumnElement, and_, exists, func, or_, select, tuple_
from sqlalchemy.orm import Session, aliased

from app.errors import InvalidError
from app.formats.limits import Limits
from app.store.tables import Corpus, Import, State, Utterance


def in_snapshot(corpus_id: str, revision: int) -> ColumnElement[bool]:
    """A condition on `Utterance`.

    Overlapping exports are stored whole, so that deleting one loses nothing of the other. Of a row's copies
    only one counts: the latest that has a label, or else the latest.
    """
    imports = select(Import.id).where(
        Import.corpus_id == corpus_id, Import.state == State.PUBLISHED, Import.revision <= revision
    )
    other = aliased(Utterance)
    better_copy = exists().where(
        is_copy(other),
        other.import_id.concat("").in_(imports),
        tuple_(other.label.is_not(None), other.id) > tuple_(Utterance.label.is_not(None), Utterance.id),
    )
    # The concatenation keeps planners off the index of imports, which would lose the order of ids.
    return and_(Utterance.import_id.concat("").in_(imports), or_(Utterance.identity.is_(None), ~better_copy))


def is_copy(other: type[Utterance]) -> ColumnElement[bool]:
    """Whether an alias of `Utterance` is the same row. Within one import, rows without an id are true repeats."""
    listed_twice = and_(other.external_id.is_not(None), other.text == Utterance.text)
    return and_(other.identity == Utterance.identity, or_(other.import_id != Utterance.import_id, listed_twice))


@contextmanager
def revising(session: Session, corpus: Corpus, *touched: ColumnElement[bool]) -> Iterator[None]:
    """Make a change as the locked corpus's next revision, and keep its counts right.

    The conditions select every row that the change can affect, each row once; only those are counted again.
    """
    counts: Counter[str | None] = Counter(corpus.labels)
    counts[None] = corpus.n_utterances - corpus.n_labeled
    counts -= _count(session, corpus, touched)
    corpus.revision += 1
    yield
    counts += _count(session, corpus, touched)
    corpus.n_utterances = counts.total()
    corpus.labels = dict(sorted((label, rows) for label, rows in counts.items() if label is not None))
    if corpus.n_labels > (most := Limits().labels):
        raise InvalidError(f"The corpus would have over {most:,} labels. Check that they are intents, and not ids.")


def _count(session: Session, corpus: Corpus, touched: tuple[ColumnElement[bool], ...]) -> Counter[str | None]:
    counts: Counter[str | None] = Counter()
    for rows in touched:
        query = select(Utterance.label, func.count()).where(rows, in_snapshot(corpus.id, corpus.revision))
        counts.update(dict(session.execute(query.group_by(Utterance.label)).all()))
    return counts
