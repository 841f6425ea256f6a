"""Labels that people set through the API. Each request is one decision."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import InvalidError, StaleError
from app.formats.text import quoted
from app.store import Store, decisions, holdings, lookup
from app.store.tables import Corpus, Intent, Labeling, Model, State, Utterance
from models.taxonomy.edits import Accept
from models.taxonomy.history import History
from models.text.names import label_key

KIND = "label"
COLUMNS = ("utterance_id", "number", "corpus_id", "label", "intent_id", "none_of_these")


@dataclass(frozen=True)
class Answer:
    label: str | None
    none_of_these: bool = False

    def __str__(self) -> str:
        return "none of these" if self.none_of_these else self.label or "no label"


def set_labels(
    store: Store, corpus_id: str, answers: Mapping[int, Answer], model_id: str | None, seen_revision: int | None
) -> Corpus:
    """Names are those of the given model, or else today's. Rows labeled since `seen_revision` are refused."""
    ids = sorted(answers)
    with store.database.writing() as session:
        corpus = lookup.corpus(session, corpus_id, lock=True)
        holdings.check_rows(store, session, corpus_id, ids)
        if seen_revision is not None:
            _check_unanswered(store, session, answers, seen_revision)
        names = _Names(session, corpus, model_id)
        before = dict(session.execute(select(Utterance.id, Utterance.label).where(Utterance.id.in_(ids))).all())
        meant = {row: names.meaning(each.label) if each.label else (None, None) for row, each in answers.items()}

        # Of a dismissal and a label the later holds, but to repeat a row's label is no new decision.
        restored = names.dismissed({intent_id for row, (label, intent_id) in meant.items() if label != before[row]})
        summary = _summary([Answer(meant[row][0], answers[row].none_of_these) for row in ids], ids, restored.values())
        number = decisions.add(session, corpus, [Accept([each]) for each in restored], None, kind=KIND, summary=summary)
        with holdings.recounting(store, session, corpus, np.array(ids)):
            rows = [(row, number, corpus_id, *meant[row], answers[row].none_of_these) for row in ids]
            store.database.insert_many(session, Labeling, COLUMNS, rows)
        decisions.follow_edits(store, session, corpus)
        holdings.check_labels(corpus)
    return corpus


class _Names:
    """Finds the intent that a label is meant for."""

    def __init__(self, session: Session, corpus: Corpus, model_id: str | None) -> None:
        published = select(Model).filter_by(corpus_id=corpus.id, state=State.PUBLISHED).order_by(Model.created_at)
        models = [lookup.model(session, model_id)] if model_id else session.scalars(published).all()
        if model_id and models[0].corpus_id != corpus.id:
            raise InvalidError(f"model_id: that model belongs to the corpus {models[0].corpus_id}.")
        afresh_at = models[-1].afresh_at if models else 0
        self.history = History(decisions.edits_between(session, corpus.id, afresh_at, corpus.revision))
        self.labels = set(corpus.labels)
        self.spellings = {label_key(label): label for label in corpus.labels}
        edited = [(intent.name, intent.id) for intent in self.history.parts.live() if intent.edited]
        of_model = select(Intent.name, Intent.id)
        shown = [
            (name, id_) for model in models for name, id_ in session.execute(of_model.filter_by(model_id=model.id))
        ]
        # The last of a name counts: the one that the user saw, or else the one that was decided.
        ranked = [*edited, *shown] if model_id else [*shown, *edited]
        self.intents = {label_key(name): (name, intent_id) for name, intent_id in ranked}

    def meaning(self, label: str) -> tuple[str, str | None]:
        """The label in the spelling that is in use, and its intent's id."""
        key = label_key(label)
        name, part = self.intents.get(key, (label, None))
        spelling = self.spellings.setdefault(key, name)
        part = part or self.history.part_of_label(spelling) or self.history.part_once_named(label)
        return label if label in self.labels else spelling, part

    def dismissed(self, intent_ids: Collection[str | None]) -> dict[str, str]:
        """The id and name of those that are."""
        parts = sorted(self.history.own_id(each) for each in intent_ids if each)
        owners = [self.history.parts.owner(part) for part in parts if part in self.history.parts]
        return {owner.id: owner.name for owner in owners if owner.dismissed}


def _check_unanswered(store: Store, session: Session, answers: Mapping[int, Answer], seen_revision: int) -> None:
    in_force = store.database.among(Labeling.utterance_id, list(answers)) & Labeling.undone_at.is_(None)
    unseen = select(Labeling).where(in_force, Labeling.number > seen_revision).order_by(Labeling.number)
    theirs = {row.utterance_id: Answer(row.label, row.none_of_these) for row in session.scalars(unseen)}
    for row, answer in theirs.items():
        if label_key(str(answer)) != label_key(str(answers[row])):
            raise StaleError(
                f"Someone else has given row {row} {quoted(answer)} since you looked, so nothing was changed."
            )


def _summary(answers: Sequence[Answer], ids: Sequence[int], restored: Collection[str]) -> str:
    rows = f"row {ids[0]}" if len(ids) == 1 else f"{len(ids):,} rows"
    kinds = set(answers)
    if kinds == {Answer(None)}:
        summary = f"Removed the label of {rows}"
    else:
        summary = f"Labeled {rows} as {answers[0]}" if len(kinds) == 1 else f"Labeled {rows}"
    return f"{summary}, which restores {', '.join(restored)}" if restored else summary
