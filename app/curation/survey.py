"""A model as it now is, with its placements: what the map, the review queue and the training exports draw on."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from app.store import Store, edits, members, models, tables
from app.store.members import MemberRow
from models import review
from models.arrays import Ints, Mask, evenly
from models.cleaning import clean
from models.describing import pick_varied
from models.edits import Intent
from models.layout import layout
from models.taxonomy import Decisions

MAP_POINTS, REVIEW_POOL, EXPORT_POOL = 5000, 20_000, 5000


@dataclass(frozen=True)
class Suggestion:
    row: MemberRow
    intent: Intent | None


class Survey:
    def __init__(self, store: Store, row: tables.Model) -> None:
        self.store, self.row = store, row
        model = models.load(store, row).with_edits(list(edits.in_force(store, row).values()))
        self.taxonomy, self.placements = model.taxonomy, models.load_placements(store, row)
        self.threshold = model.threshold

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
        """Unlabeled utterances whose label would help most, less those that have got one since the job."""
        pool, placements = evenly(np.arange(len(self.placements)), REVIEW_POOL), self.placements
        answered = np.isin(pool, members.relabeled_entries(self.store, self.row))
        settled = self._labeled()[pool] | answered | np.isin(placements.keys[pool], self.taxonomy.moved_keys())
        picked = review.most_helpful(
            placements.points_of(pool), placements.clusters[pool], placements.confidences[pool], settled, count
        )
        nearest = self._decide(pool).nearest
        return self._suggestions([(int(pool[row]), nearest[row]) for row in picked])

    def to_check(self, count: int) -> list[Suggestion]:
        """Labeled utterances that look mislabeled, less those whose label has been set again since the job."""
        labeled = self._labeled()
        pool = np.union1d(evenly(np.flatnonzero(labeled), REVIEW_POOL), evenly(np.flatnonzero(~labeled), REVIEW_POOL))
        pool = pool[~np.isin(pool, members.relabeled_entries(self.store, self.row))]
        clusters = range(len(self.taxonomy.cluster_intents))
        of_cluster = np.array([self.taxonomy.index[self.taxonomy.intent_of_cluster(each).id] for each in clusters])
        labels = np.where(labeled[pool], of_cluster[self.placements.clusters[pool]], -1)
        suspects = review.suspect_labels(
            self.placements.points_of(pool), labels, of_cluster[self.placements.predicted[pool]], count
        )
        return self._suggestions([(int(pool[row]), intent) for row, intent in suspects])

    def training_data(self, min_confidence: float, cap: int, *, with_labeled: bool) -> Iterator[tuple[str, list[str]]]:
        """Each intent's name with varied examples, cleaned, so that personal details stay behind."""
        decisions = self.placements.decide(self.taxonomy, self.threshold)
        eligible = (decisions.confidences >= min_confidence) & (with_labeled | ~self._labeled())
        for intent in sorted(self.taxonomy.intents, key=lambda intent: intent.name):
            entries = np.flatnonzero(eligible & (decisions.intents == self.taxonomy.index[intent.id]))
            entries = evenly(entries[np.argsort(-decisions.confidences[entries], kind="stable")], EXPORT_POOL)
            if len(entries) > cap:
                entries = entries[pick_varied(self.placements.points_of(entries), cap)]
            if texts := [clean(row.text) for row in self._rows(entries)]:
                yield intent.name, texts

    def _decide(self, entries: Ints) -> Decisions:
        return self.placements.at(entries).decide(self.taxonomy, self.threshold)

    def _labeled(self) -> Mask:
        labeled = np.zeros(len(self.placements), dtype=bool)
        labeled[list(members.labeled_entries(self.store, self.row))] = True
        return labeled

    def _rows(self, entries: Ints) -> list[MemberRow]:
        rows = members.of_entries(self.store, self.row, entries.tolist())
        return [rows[entry] for entry in entries.tolist() if entry in rows]

    def _suggestions(self, picks: list[tuple[int, int]]) -> list[Suggestion]:
        intents = {entry: self.taxonomy.intents[intent] for entry, intent in picks}
        rows = self._rows(np.array(list(intents), dtype=np.int64))
        return [Suggestion(row, None if intents[row.entry].dismissed else intents[row.entry]) for row in rows]
