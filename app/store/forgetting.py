"""When texts leave a corpus, so does what was drawn from them alone: quotes, vectors, and made words."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from sqlalchemy import delete, or_, select
from sqlalchemy.orm import Session, undefer

from app.store import Store, holdings, keys
from app.store.database import CHUNK
from app.store.tables import Corpus, Decision, Edit, Import, Intent, Model, Reply, State, Utterance
from models.arrays import Ints
from models.describing.unlearning import names_without, title_without, words_in, words_of_name
from models.describing.words import words_of
from models.text.corpus import ABSENT, positions
from models.text.names import label_key

FEW_WORDS = 20
"""Up to this many, the database finds the rows that hold them faster than they can all be read."""


@contextmanager
def forgetting(store: Store, session: Session, corpus: Corpus, ids: Ints) -> Iterator[None]:
    """Around a change that takes away the texts of these rows of a locked corpus."""
    if not len(ids):
        yield
        return
    learned = Learned(session, corpus)
    words, suspects = learned.words(), set[str]()
    for rows in holdings.rows(store, session, ids) if words else ():
        suspects |= words_in([row.text for row in rows], words - suspects)
    yield
    corpus.forgotten_at = corpus.revision
    learned.forget_descriptions(ids)
    learned.forget(suspects)
    for row in session.scalars(select(Import).where(Import.corpus_id == corpus.id)):
        if row.report.get("conflicts"):  # Reports quote texts, from other imports too.
            row.report = row.report | {"conflicts": []}
    # If the storage fails here, the whole change is rolled back.
    store.artifacts.remove(keys.embeddings(corpus.id))
    store.database.drop_backups()
    for model in learned.models:
        if model.serving_folder != "serving":  # The first format's manifest holds names.
            store.artifacts.remove(keys.model(model, "serving"))


class Learned:
    """Every place where a locked corpus's models and history hold words that came from its texts."""

    def __init__(self, session: Session, corpus: Corpus) -> None:
        self.session, self.corpus = session, corpus
        published = (Model.corpus_id == corpus.id) & (Model.state == State.PUBLISHED)
        self.models = session.scalars(select(Model).where(published).with_for_update()).all()
        self.intents = session.scalars(select(Intent).join(Model).where(published)).all()
        self.edits = session.scalars(select(Edit).join(Model).where(published)).all()
        edited = select(Decision).where(Decision.corpus_id == corpus.id, Decision.edits.is_not(None))
        self.decisions = session.scalars(edited.options(undefer("*"))).all()

        self.names: set[str] = {intent.name for intent in self.intents}
        for row, column in self._documents():
            _with_names(getattr(row, column), self._collect)
        edits = [edit for decision in self.decisions for edit in decision.edits or ()]
        given = [*corpus.labels, *(edit["name"] for edit in edits if edit["kind"] in ("rename", "create"))]
        given += [label for model in self.models for label in model.taxonomy.get("label_intents", ())]
        given_keys = set(map(label_key, given))
        self.made_names = {name for name in self.names if label_key(name) not in given_keys}

    def words(self) -> set[str]:
        keywords = {word for intent in self.intents for word in intent.keywords}
        lines = {line for intent in self.intents for line in (intent.made_description, intent.made_group) if line}
        return keywords.union(*map(words_of_name, self.made_names), *map(words_of, lines))

    def forget_descriptions(self, rows: Ints) -> None:
        """Remove those that were written from these rows, whose ids are sorted, and the language model's answers."""
        self.session.execute(delete(Reply).where(Reply.corpus_id == self.corpus.id))
        for intent in self.intents:
            if (positions(rows, np.array(intent.source_ids, dtype=np.int64)) != ABSENT).any():
                intent.made_description = None

    def forget(self, suspects: set[str]) -> None:
        """Remove those of the words that no row holds any more."""
        if not (gone := self._unused(suspects)):
            return
        renamed = names_without(gone, self.made_names, taken=self.names)
        for intent in self.intents:
            intent.name = renamed.get(intent.name, intent.name)
            intent.keywords = [word for word in intent.keywords if word not in gone]
            if not gone.isdisjoint(words_of(intent.made_description or "")):
                intent.made_description = None
            intent.made_group = intent.made_group and title_without(gone, intent.made_group)
        if renamed:
            self._rename(renamed)

    def _rename(self, renamed: Mapping[str, str]) -> None:
        for row, column in self._documents():
            setattr(row, column, _with_names(getattr(row, column), lambda name: renamed.get(name, name)))
        old_names = re.compile(rf"(?<= )(?:{'|'.join(map(re.escape, renamed))})(?=[ ,]|$)")
        told = self.session.scalars(select(Decision).where(Decision.corpus_id == self.corpus.id))
        for step in (*self.edits, *told):
            step.summary = old_names.sub(lambda name: renamed[name[0]], step.summary)
        for model in self.models:
            model.version += 1

    def _unused(self, words: set[str]) -> set[str]:
        in_corpus = (Utterance.corpus_id == self.corpus.id) & holdings.in_corpus(self.corpus.id)
        query, last = select(Utterance.id, Utterance.text).order_by(Utterance.id), 0
        while words:
            rest, limit = query.where(Utterance.id > last), CHUNK
            if len(words) <= FEW_WORDS:
                rest, limit = rest.where(or_(*(Utterance.text.icontains(word, autoescape=True) for word in words))), 100
            if not (rows := self.session.execute(rest.where(in_corpus).limit(limit)).all()):
                break
            words, last = words - words_in([row.text for row in rows], words), rows[-1].id
        return words

    def _documents(self) -> Iterator[tuple[object, str]]:
        yield from ((model, column) for model in self.models for column in ("taxonomy", "summary"))
        yield from ((edit, "change") for edit in self.edits)
        yield from ((decision, column) for decision in self.decisions for column in ("edits", "evidence"))

    def _collect(self, name: str) -> str:
        self.names.add(name)
        return name


def _with_names(document: Any, change: Callable[[str], str]) -> Any:
    """A copy of some JSON, with each intent's name changed: those under `name`, and those of a split's `parts`."""
    if isinstance(document, list) and document and isinstance(document[0], dict):
        return [_with_names(item, change) for item in document]
    if not isinstance(document, dict):
        return document
    copy = {key: value if key == "label_intents" else _with_names(value, change) for key, value in document.items()}
    if isinstance(copy.get("name"), str):
        copy["name"] = change(copy["name"])
    if isinstance(copy.get("parts"), dict):
        copy["parts"] = {part: change(name) for part, name in copy["parts"].items()}
    return copy
