"""A model as it now is, with its placements: what the map, the review queue and the training exports draw on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from app.store import Store, members, models, tables
from app.store.members import MemberRow
from models.arrays import Ints, Mask, evenly
from models.describing import pick_varied, review
from models.describing.map import layout
from models.taxonomy.edits import Intent
from models.taxonomy.routing import Decisions
from models.text.cleaning import clean

MAP_POINTS, REVIEW_POOL, EXPORT_POOL = 5000, 20_000, 5000


@dataclass(frozen=True)
class Suggestion:
    row: MemberRow
    intent: Intent | None


class Survey:
    def __init__(self, store: Store, row: tables.Model) -> None:
        self.store, self.row = store, row
        model = models.load(store, row)
        self.taxonomy, self.placements = model.taxonomy, models.load_placements(store, row)
        self.threshold, self.moved_keys = model.threshold, model.moved_keys()

    def map(self) -> list[tuple[MemberRow, float, float]]:
        """A sample of distinct texts, each with its place in the unit square."""
        entries = evenly(np.arange(len(self.placements)), MAP_POINTS)
        places = layout(self.placements.points_of(entries), self._decide(entries).intents).astype(float).round(4)
        rows = members.of_entries(self.store, self.row, entries.tolist())
        return [
            (rows[entry], x, y)
            for entry, (x, y) in zip(entries.tolist(), places.tolist(), strict=True)
            if entry in rows
        ]

    def to_label(self, count: int) -> list[Suggestion]:
        """Unlabeled utterances whose label would help most."""
        pool, placements = evenly(np.arange(len(self.placements)), REVIEW_POOL), self.placements
        settled = placements.labeled[pool] | self._answered(pool)
        picked = review.most_helpful(
            placements.points_of(pool), placements.clusters[pool], placements.confidences[pool], settled, count
        )
        nearest = self._decide(pool).nearest
        return self._suggestions([(int(pool[row]), nearest[row]) for row in picked])

    def to_check(self, count: int) -> list[Suggestion]:
        """Labeled utterances that look mislabeled."""
        entries = np.argsort(-self.placements.doubts, kind="stable")[: np.count_nonzero(self.placements.doubts)]
        if not len(entries := entries[~self._answered(entries)]):
            return []
        doubted = self.placements.at(entries)
        likelier = replace(doubted, clusters=doubted.likelier).decide(self.taxonomy, self.threshold).nearest
        differs = likelier != self._decide(entries).nearest  # A merge may have settled it.
        return self._suggestions(list(zip(entries[differs].tolist(), likelier[differs].tolist(), strict=True))[:count])

    def training_data(self, min_confidence: float, cap: int, *, with_labeled: bool) -> Iterator[tuple[str, list[str]]]:
        """Each intent's name with varied examples, cleaned, so that personal details stay behind."""
        decisions = self.placements.decide(self.taxonomy, self.threshold)
        labeled = self.placements.labeled
        # A label that was set through the API is in none of the user's files.
        lacking = np.isin(np.arange(len(labeled)), members.relabeled_entries(self.store, self.row, since_revision=0))
        eligible = np.where(labeled, lacking | with_labeled, decisions.confidences >= min_confidence)
        # The model knows nothing of a label that was set since its job, and may contradict it.
        eligible[list(members.relabeled_entries(self.store, self.row, self.row.corpus_revision))] = False
        for intent in sorted(self.taxonomy.intents, key=lambda intent: intent.name):
            entries = np.flatnonzero(eligible & (decisions.intents == self.taxonomy.index[intent.id]))
            entries = evenly(entries[np.argsort(-decisions.confidences[entries], kind="stable")], EXPORT_POOL)
            if len(entries) > cap:
                entries = entries[pick_varied(self.placements.points_of(entries), cap)]
            if texts := [clean(row.text) for row in self._rows(entries)]:
                yield intent.name, texts

    def _decide(self, entries: Ints) -> Decisions:
        return self.placements.at(entries).decide(self.taxonomy, self.threshold)

    def _answered(self, entries: Ints) -> Mask:
        """Moved by an edit, or labeled since the job."""
        relabeled = members.relabeled_entries(self.store, self.row, self.row.corpus_revision)
        return np.isin(entries, relabeled) | np.isin(self.placements.keys[entries], self.moved_keys)

    def _rows(self, entries: Ints) -> list[MemberRow]:
        rows = members.of_entries(self.store, self.row, entries.tolist())
        return [rows[entry] for entry in entries.tolist() if entry in rows]

    def _suggestions(self, picks: list[tuple[int, int]]) -> list[Suggestion]:
        intents = {entry: self.taxonomy.intents[intent] for entry, intent in picks}
        rows = self._rows(np.array(list(intents), dtype=np.int64))
        return [Suggestion(row, None if intents[row.entry].dismissed else intents[row.entry]) for row in rows]
