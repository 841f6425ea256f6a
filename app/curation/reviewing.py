"""The review queue. It never asks about a text that someone has already decided."""

from dataclasses import dataclass, replace

import numpy as np

from app.curation.opened import OpenModel
from app.store import members
from app.store.members import MemberRow
from models.arrays import Ints, Mask
from models.describing import review
from models.taxonomy.intents import Intent

POOL = 20_000


@dataclass(frozen=True)
class Suggestion:
    row: MemberRow
    intent: Intent | None


def to_label(opened: OpenModel, count: int) -> list[Suggestion]:
    """Unlabeled utterances whose label would help most."""
    chosen = opened.requests(POOL)
    pool = opened.entries.at(chosen)
    settled = pool.labeled | _decided(opened, chosen)
    picked = review.most_helpful(opened.entries.points_of(chosen), pool.clusters, pool.confidences, settled, count)
    return _suggestions(opened, chosen[picked], opened.verdicts_at(chosen[picked]).nearest)


def to_check(opened: OpenModel, count: int) -> list[Suggestion]:
    """Labeled utterances that look mislabeled."""
    doubts = opened.entries.doubts
    chosen = np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts)]
    chosen = chosen[opened.passing[chosen] & ~_decided(opened, chosen)]
    doubted = opened.entries.at(chosen)
    likelier = replace(doubted, clusters=doubted.likelier).decide(opened.taxonomy, opened.model.threshold).nearest
    differs = likelier != opened.verdicts_at(chosen).nearest  # A merge may have settled it.
    return _suggestions(opened, chosen[differs][:count], likelier[differs][:count])


def _decided(opened: OpenModel, chosen: Ints) -> Mask:
    """Labeled through the API, moved on any model, or dismissed."""
    history, verdicts = opened.history, opened.verdicts_at(chosen)
    rows = [row for row, labeling in history.labelings.items() if labeling.label]
    rows += [row for _, placing in history.placings() for row in placing.texts.rows]
    answered = np.isin(chosen, list(members.entries_by_row(opened.store, opened.row, rows).values()))
    moved = np.isin(opened.entries.keys[chosen], opened.model.moved_keys())
    dismissed = opened.taxonomy.dismissed[verdicts.nearest] & (verdicts.confidences >= opened.model.threshold)
    decided: Mask = answered | moved | dismissed
    return decided


def _suggestions(opened: OpenModel, chosen: Ints, intents: Ints) -> list[Suggestion]:
    suggested = {entry: opened.taxonomy.intents[index] for entry, index in zip(chosen.tolist(), intents, strict=True)}
    return [
        Suggestion(row, None if suggested[row.entry].dismissed else suggested[row.entry])
        for row in opened.first_rows(chosen)
    ]
