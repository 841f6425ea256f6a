"""Saves a trained model, with the decisions that people have made up to the moment when it appears."""

import time
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import numpy as np

from app.settings import Settings
from app.store import Store, corpora, decisions, keys, models, results
from app.store.database import CHUNK
from app.store.leases import Lease
from app.store.tables import Model
from models.inference import persistence
from models.pipeline import Result, Trained, conclude
from models.progress import Progress
from models.taxonomy.inheritance import Base
from models.taxonomy.routing import Taxonomy, changes
from models.text.corpus import ABSENT

if TYPE_CHECKING:
    from worker.language_model import LanguageModel

MAX_ROUNDS = 5
"""An edit that lands while the model is being saved takes another round. After these, it waits for the next job."""


def publish(
    lease: Lease,
    settings: Settings,
    trained: Trained,
    base: Base | None,
    encoder_key: str,
    summary: dict[str, Any],
    started: float,
    progress: Progress,
) -> None:
    store, model = lease.store, results.stage_model(lease)
    model.encoder_key, model.summary = encoder_key, summary
    former_groups = _made_groups(store, summary["base_model_id"])
    language_model = _language_model(settings, lease, model, progress)
    ask = language_model.ask if language_model else None
    saved = None
    for rounds_left in reversed(range(MAX_ROUNDS)):
        revision = corpora.get(store, model.corpus_id).revision
        history = decisions.history(store, model.corpus_id, model.afresh_at, revision)
        result = conclude(trained, history, model.corpus_revision, former_groups, ask)
        progress.report("saving", 0)
        if saved:
            changed, _ = changes(saved.taxonomy, saved.verdicts, result.taxonomy, result.verdicts)
            verdicts = results.verdicts_of(result.taxonomy, result.verdicts, changed)
            results.restage_members(lease, model, zip(changed.tolist(), verdicts, strict=True))
        else:
            _save_files(store, model, trained)
            results.stage_members(lease, model, _members(trained, result, progress))
        saved = result

        model.decisions = [decision.number for decision in history.decisions if not decision.undone_at]
        model.summary = summary | {
            "changes": _against(base.taxonomy, result.taxonomy) if base else None,
            "language_model": language_model and {"model": language_model.name, **language_model.counts},
            "seconds": round(time.monotonic() - started, 1),
        }
        examples = _example_ids(trained, result)
        if results.publish(
            lease, model, result.taxonomy, result.summaries, examples, revision if rounds_left else None
        ):
            return


def _made_groups(store: Store, base_id: str | None) -> dict[str, str]:
    intents = models.intents(store, models.get(store, base_id)) if base_id else ()
    return {intent.id: intent.made_group for intent in intents if intent.made_group}


def _language_model(settings: Settings, lease: Lease, model: Model, progress: Progress) -> "LanguageModel | None":
    if not settings.llm_url:
        return None
    from worker.language_model import LanguageModel  # Its client takes a second to import.

    return LanguageModel(settings, lease, model.corpus_id, progress)


def _save_files(store: Store, model: Model, trained: Trained) -> None:
    folders = {part: trained.task.workspace / part for part in ("serving", "placements")}
    persistence.save_model(trained.model, model.summary["method"], asdict(trained.task.source), folders["serving"])
    persistence.save_entries(trained.membership.entries, folders["placements"])
    if trained.discovery.tuned_encoder:
        folders["encoder"], model.encoder_key = trained.discovery.tuned_encoder, keys.model(model, "encoder")
    for part, folder in folders.items():
        store.artifacts.put(folder, keys.model(model, part))


def _members(trained: Trained, result: Result, progress: Progress) -> Iterator[tuple[Any, ...]]:
    corpus = trained.corpus
    labels = np.array([*corpus.label_names, None], dtype=object)  # UNLABELED is the last.
    first_ids = trained.conversations.first_ids(corpus)
    for start in range(0, len(corpus.row_ids), CHUNK):
        progress.report("saving", start / len(corpus.row_ids))
        rows = slice(start, start + CHUNK)
        entries = trained.membership.row_entries[rows]
        verdicts = results.verdicts_of(result.taxonomy, result.verdicts, entries)
        columns = (
            corpus.row_ids[rows].tolist(),
            entries.tolist(),
            labels[corpus.row_labels[rows]],
            trained.membership.entries.set_aside[entries].tolist(),
            [None if first == ABSENT else first for first in first_ids[rows].tolist()],
            trained.ranks[rows].tolist(),
        )
        for *row, verdict in zip(*columns, verdicts, strict=True):
            yield *row, *verdict


def _example_ids(trained: Trained, result: Result) -> dict[int, int]:
    """The first row of each entry that is an example, or a description's source."""
    entries, first_rows = np.unique(trained.membership.row_entries, return_index=True)
    profiles = [each.profile for each in result.summaries.values() if each.profile]
    examples = [entry for profile in profiles for entry in (*profile.examples, *profile.sources)]
    ids = trained.corpus.row_ids[first_rows[np.searchsorted(entries, examples)]]
    return dict(zip(examples, ids.tolist(), strict=True))


def _against(before: Taxonomy, after: Taxonomy) -> dict[str, Any]:
    return {
        "new": [{"id": each.id, "name": each.name} for each in after.intents if each.id not in before.index],
        "gone": [{"id": each.id, "name": each.name} for each in before.intents if each.id not in after.index],
    }
