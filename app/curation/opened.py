"""A stored model with its entries and its corpus's history, each read when it is first needed."""

from functools import cached_property

import numpy as np

from app.store import Store, decisions, members, models, tables
from app.store.filters import EVERYTHING, Filter
from app.store.members import MemberRow
from models.arrays import Ints, Mask, evenly
from models.inference.entries import Entries
from models.inference.model import IntentModel
from models.taxonomy.history import History
from models.taxonomy.routing import Verdicts


class OpenModel:
    def __init__(
        self, store: Store, row: tables.Model, earlier: IntentModel | None = None, only: Filter = EVERYTHING
    ) -> None:
        self.store, self.row, self.only = store, row, only
        self.model = models.load(store, row, earlier)
        self.taxonomy = self.model.taxonomy

    @cached_property
    def entries(self) -> Entries:
        return models.load_entries(self.store, self.row)

    @cached_property
    def history(self) -> History:
        return decisions.history(self.store, self.row.corpus_id, self.row.afresh_at)

    @cached_property
    def verdicts(self) -> Verdicts:
        return self.entries.decide(self.taxonomy, self.model.threshold)

    @cached_property
    def passing(self) -> Mask:
        """The entries of which a row passes the filter."""
        passing = np.full(len(self.entries), not self.only)
        if self.only:
            passing[members.entries_where(self.store, self.row, self.only)] = True
        return passing

    def requests(self, count: int) -> Ints:
        """At most this many entries, of those that the job did not set aside."""
        return evenly(np.flatnonzero(self.passing & ~self.entries.set_aside), count)

    def verdicts_at(self, chosen: Ints) -> Verdicts:
        return self.entries.at(chosen).decide(self.taxonomy, self.model.threshold)

    def first_rows(self, chosen: Ints) -> list[MemberRow]:
        """One for each entry that still has a row, in the entries' order."""
        rows = members.of_entries(self.store, self.row, chosen.tolist(), self.only)
        return [rows[entry] for entry in chosen.tolist() if entry in rows]
