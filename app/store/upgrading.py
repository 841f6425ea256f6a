"""Brings stored models up to this program: what a migration cannot do, since it takes their files."""

import logging
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sqlalchemy import Select, func, select
from sqlalchemy.orm import Session

from app.errors import DamagedError
from app.store import Store, decisions, edits, keys, lookup, members, models, tables
from app.store.database import chunks
from app.store.tables import Corpus, Decision, Labeling, Model, State
from models.inference import persistence
from models.inference.entries import Entries
from models.inference.model import IntentModel
from models.inference.rekeying import rekeyed
from models.inference.witness import Witness
from models.taxonomy.decisions import Evidence
from models.taxonomy.edits import Edit, Move, Rename
from models.taxonomy.routing import Taxonomy
from models.text.cleaning import CLEANING_VERSION, clean
from models.text.corpus import keys_of

log = logging.getLogger(__name__)


def upgrade_models(store: Store) -> None:
    """Oldest first, and each in one transaction, so that several processes can start at once."""
    outdated = select(Model).where(Model.state == State.PUBLISHED, Model.cleaning_version < CLEANING_VERSION)
    with store.database.reading() as session:
        rows = session.scalars(outdated.order_by(Model.created_at)).all()
    for row in rows:
        log.info("Upgrading a model", extra={"model_id": row.id})
        try:
            _upgrade(store, row)
        except DamagedError:
            log.exception("A model could not be upgraded", extra={"model_id": row.id})


def _upgrade(store: Store, row: Model) -> None:
    with store.artifacts.opened(keys.model(row, row.serving_folder)) as folder:
        manifest = persistence.load_manifest(folder)
        model = persistence.load_model(folder, Taxonomy.from_json(row.taxonomy or _first_taxonomy(manifest)))
    entries = models.load_entries(store, row)
    first_history = None if row.taxonomy else _FirstHistory(store, row, models.witness(store, row, model, entries))

    serving_folder = f"serving-{CLEANING_VERSION}"
    with TemporaryDirectory() as scratch:
        folder = Path(scratch, serving_folder)
        persistence.save_model(_rekeyed(store, row, model, entries), manifest["method"], manifest["encoder"], folder)
        store.artifacts.put(folder, keys.model(row, serving_folder))
    with store.database.writing() as session:
        corpus = lookup.corpus(session, row.corpus_id, lock=True)
        row = lookup.model(session, row.id, lock=True)
        if row.cleaning_version < CLEANING_VERSION:
            if first_history:
                first_history.write(session, corpus, row)
            row.taxonomy, row.cleaning_version = model.taxonomy.to_json(), CLEANING_VERSION
            row.serving_folder, row.version = serving_folder, row.version + 1


def _rekeyed(store: Store, row: Model, model: IntentModel, entries: Entries) -> IntentModel:
    of_rows, new_keys = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for rows in chunks(members.every(store, row)):
        of_rows.append(np.array([each.entry for each in rows]))
        new_keys.append(keys_of(clean(each.text) for each in rows))
    with store.database.reading() as session:
        moves = session.scalars(select(tables.Edit.change).filter_by(model_id=row.id, kind="move"))
        moved = np.array([key for change in moves for key in change["keys"]], dtype=np.int64)
    return rekeyed(model, entries, np.concatenate(of_rows), np.concatenate(new_keys), moved)


def _first_taxonomy(manifest: dict[str, Any]) -> dict[str, Any]:
    """The first format kept it in the manifest, with the inherited edits built in."""
    labels = {label: manifest["cluster_intents"][cluster] for label, cluster in manifest["label_clusters"].items()}
    return manifest | {"label_intents": labels, "edits": []}


class _FirstHistory:
    """The edits of a model of the first format, which had only its own log, as decisions of its corpus."""

    def __init__(self, store: Store, row: Model, witness: Witness) -> None:
        self.store, self.row, self.witness = store, row, witness
        self.evidence: dict[int, Evidence] = {}
        with store.database.reading() as session:
            log_of_edits = session.scalars(self._log(row)).all()
            in_force: dict[int, Edit] = {}
            for step in log_of_edits:
                if step.kind == edits.UNDO:
                    del in_force[step.change["revision"]]
                    continue
                model = replace(witness.model, taxonomy=witness.model.taxonomy.extended(list(in_force.values())))
                moved_at = step.change.pop("corpus_revision", None)
                in_force[step.revision] = edit = Edit.from_json({"kind": step.kind, **step.change})
                if isinstance(edit, Move):
                    edit = self._without_later_labels(session, edit, moved_at)
                self.evidence[step.revision] = replace(witness, model=model).evidence(edit)
        self.built_in = self._built_in()

    def write(self, session: Session, corpus: Corpus, row: Model) -> None:
        held = self._inherited(session, corpus, row)
        # A model that lacks the edits from before its time was made afresh.
        earlier = select(func.max(Decision.number)).where(Decision.corpus_id == corpus.id, Decision.edits.is_not(None))
        earlier = earlier.where(Decision.number < min(held, default=corpus.revision + 1))
        started = row.created_at - timedelta(seconds=row.summary["seconds"])
        row.afresh_at = session.scalar(earlier.where(Decision.created_at < started)) or 0

        numbers: dict[int, int] = {}
        for step in session.scalars(self._log(row)).all():
            if step.kind == edits.UNDO:
                corpus.revision += 1
                session.get_one(Decision, (corpus.id, numbers.pop(step.change["revision"]))).undone_at = corpus.revision
            else:
                step.change = {name: value for name, value in step.change.items() if name != "corpus_revision"}
                numbers[step.revision] = edits.add_decision(session, corpus, step, self.evidence[step.revision])
        row.decisions = sorted([*held, *numbers.values()])

    def _inherited(self, session: Session, corpus: Corpus, row: Model) -> list[int]:
        """Where a model that they were made on is gone, the edits that this one has built in take their place."""
        wanted = {edit_id for edit_id in row.decisions if not edit_id.startswith(f"{row.id}:")}
        known = session.scalars(
            select(Decision).where(Decision.corpus_id == corpus.id, Decision.edits.is_not(None))
        ).all()
        numbers = [each.number for each in known if f"{each.model_id}:{each.model_revision}" in wanted]
        if len(numbers) == len(wanted):
            return numbers
        base = session.get(Model, row.summary["base_model_id"])
        if base and base.taxonomy:
            return numbers + [each.number for each in known if not each.model_id and each.number in base.decisions]
        for edit, evidence in self.built_in:
            kept = edit.name if isinstance(edit, Rename) else "moved texts"
            summary = f"Kept {kept} as edited on a model that was deleted"
            numbers.append(
                decisions.add(
                    session, corpus, [edit], evidence, kind=edit.kind, summary=summary, created_at=row.created_at
                )
            )
        return numbers

    def _built_in(self) -> list[tuple[Edit, Evidence]]:
        witness, model = self.witness, self.witness.model
        edited = [Rename(intent.id, intent.name) for intent in model.taxonomy.found if intent.edited]
        built_in: list[tuple[Edit, Evidence]] = [(edit, witness.evidence(edit)) for edit in edited]
        moved = np.flatnonzero(np.isin(witness.entries.keys, model.moved_keys()))
        for placing in witness.placings(model.taxonomy, moved):
            move = Move([], placing.intent_id)
            built_in.append((move, Evidence(witness.sightings(move.named()), placings=[placing])))
        return built_in

    def _without_later_labels(self, session: Session, move: Move, moved_at: int | None) -> Move:
        """Its decision will follow every label's, so what a later label overruled is left out."""
        witness = self.witness
        later = select(Labeling.utterance_id).where(
            Labeling.corpus_id == self.row.corpus_id, Labeling.number > moved_at
        )
        rows = session.scalars(later.where(Labeling.label.is_not(None))).all()
        relabeled = witness.entries.keys[list(members.entries_by_row(self.store, self.row, rows).values())]
        return replace(move, keys=np.setdiff1d(move.keys, relabeled).tolist())

    @staticmethod
    def _log(row: Model) -> Select[tables.Edit]:
        return select(tables.Edit).filter_by(model_id=row.id).order_by(tables.Edit.revision)
