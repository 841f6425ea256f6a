"""Which of a new import's rows the corpus has already. Two rows are one only on evidence, and one to one."""

import numpy as np

from app.store.marks import Marks, combined, content_keys, has_context, has_id, has_time_of_day, has_trusted_id, minutes
from models.arrays import Ints, Mask

UNMATCHED = -1


class Matching:
    """Works from the surest evidence to the weakest. `old` must hold every row that shares an id or its content."""

    def __init__(self, old: Marks, new: Marks) -> None:
        self.old, self.new = old, new
        self.partners = np.full(len(new), UNMATCHED)
        """For each new row, its index in `old`."""
        self._is_open = np.ones(len(new), dtype=bool)
        self._is_free = np.ones(len(old), dtype=bool)
        self._shares_id = has_id(new) & np.isin(new["id"], old["id"])
        ids_agree = self._match_unchanged()
        self._match_content()
        self._match_revised(ids_agree)
        self._match_minutes()

    @property
    def in_doubt(self) -> Mask:
        """The new rows that share their id with a row that is not taken for them."""
        return self._shares_id & self._is_open

    @property
    def simultaneous(self) -> Mask:
        """The unmatched new rows that have the conversation and the very time of an unmatched old one."""
        old, new = (combined(marks["conversation"], marks["time"]) for marks in (self.old, self.new))
        has_seconds = minutes(self.new) != self.new["time"]
        found: Mask = self._is_open & has_seconds & (self.new["conversation"] != 0) & np.isin(new, old[self._is_free])
        return found

    def match_texts(self, old_rows: Mask, new_rows: Mask) -> None:
        """Match some rows by their text alone."""
        self._join(*self._pairs(self.old["text"], self.new["text"], old_rows, new_rows))

    def _match_unchanged(self) -> bool:
        """The same id, conversation, time and text. Gives whether most of the shared ids agree in this way."""
        old, new = (combined(marks["id"], content_keys(marks), marks["text"]) for marks in (self.old, self.new))
        olds, news = self._pairs(old, new, has_id(self.old), self._shares_id)
        ids_agree = 2 * len(news) >= self._shares_id.sum()
        # Where ids only number the rows, a common text falls on the same number by chance.
        sure = ids_agree | self._both_trusted(olds, news) | has_context(self.new[news])
        self._join(olds[sure], news[sure])
        return bool(ids_agree)

    def _match_content(self) -> None:
        """The same conversation, time and text, unless both rows have ids that say they differ."""
        renumbered = bool(self.in_doubt.any())

        def has_own_id(marks: Marks) -> Mask:
            """An untrusted id counts only if nothing shows it to be a row number, and the time is a mere date."""
            return (
                has_trusted_id(marks)
                if renumbered
                else has_trusted_id(marks) | (has_id(marks) & ~has_time_of_day(marks))
            )

        old, new = content_keys(self.old), content_keys(self.new)
        self._join(*self._pairs(old, new, old != 0, (new != 0) & ~has_own_id(self.new)))
        self._join(*self._pairs(old, new, (old != 0) & ~has_own_id(self.old), new != 0))

    def _match_revised(self, ids_agree: bool) -> None:
        """An id that each side has once, on a row that has changed: redacted, say, or given its time."""
        if not self.in_doubt.any():
            return
        olds, news = self._pairs(self.old["id"], self.new["id"], _has_lone_id(self.old), _has_lone_id(self.new))
        old, new = self.old[olds], self.new[news]
        same_text = old["text"] == new["text"]
        moved = _contradicts(old["time"], new["time"]) | _contradicts(old["conversation"], new["conversation"])
        same_moment = (old["time"] != 0) & (old["time"] == new["time"]) & ~moved
        trusted = self._both_trusted(olds, news)

        n_alike = (self._shares_id & ~self.in_doubt).sum() + same_text.sum()
        ids_hold = n_alike >= (~same_text & (moved | ~trusted)).sum()
        # An id that stands for several texts anywhere is a ticket's, and a new text under it is a new message.
        ids_name_rows = not (_has_shared_ids(self.old) or _has_shared_ids(self.new))
        resent = same_text & np.where(moved, trusted & ids_hold, trusted | ids_hold)
        rewritten = ~same_text & ~moved & trusted & ids_name_rows
        rewritten |= ~same_text & same_moment & np.where(trusted, has_time_of_day(new), ids_agree)
        self._join(olds[resent | rewritten], news[resent | rewritten])

    def _match_minutes(self) -> None:
        """The same conversation, minute and text, where one side has no seconds, as a spreadsheet saves times."""
        old, new = (combined(marks["conversation"], minutes(marks), marks["text"]) for marks in (self.old, self.new))
        old_rows, new_rows = (has_time_of_day(marks) & ~has_trusted_id(marks) for marks in (self.old, self.new))
        self._join(*self._pairs(old, new, old_rows & (minutes(self.old) == self.old["time"]), new_rows))
        self._join(*self._pairs(old, new, old_rows, new_rows & (minutes(self.new) == self.new["time"])))

    def _both_trusted(self, olds: Ints, news: Ints) -> Mask:
        return has_trusted_id(self.old)[olds] & has_trusted_id(self.new)[news]

    def _pairs(self, old_keys: Ints, new_keys: Ints, old_rows: Mask, new_rows: Mask) -> tuple[Ints, Ints]:
        """Of the unmatched rows, pairs the first with each key on either side, then the second, and so on."""
        olds = np.flatnonzero(old_rows & self._is_free)
        news = np.flatnonzero(new_rows & self._is_open)
        keys = numbered(old_keys[olds]), numbered(new_keys[news])
        _, in_olds, in_news = np.intersect1d(*keys, assume_unique=True, return_indices=True)
        return olds[in_olds], news[in_news]

    def _join(self, olds: Ints, news: Ints) -> None:
        self.partners[news] = olds
        self._is_free[olds] = self._is_open[news] = False


def numbered(keys: Ints) -> Ints:
    """Distinct keys, made of each key and of how often it has come before."""
    order = np.argsort(keys, kind="stable")
    ordered = keys[order]
    repeats = np.empty(len(keys), dtype=np.int64)
    repeats[order] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return combined(repeats, keys)


def _has_lone_id(marks: Marks) -> Mask:
    _, inverse, counts = np.unique(marks["id"], return_inverse=True, return_counts=True)
    is_lone: Mask = counts[inverse] == 1
    return is_lone & has_id(marks)


def _has_shared_ids(marks: Marks) -> bool:
    repeated = marks[has_id(marks) & ~_has_lone_id(marks)]
    return len(np.unique(combined(repeated["id"], repeated["text"]))) > len(np.unique(repeated["id"]))


def _contradicts(old: Ints, new: Ints) -> Mask:
    differs: Mask = (old != new) & (old != 0) & (new != 0)
    return differs
