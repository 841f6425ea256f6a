"""Tells whether a conversation's id means the same conversation in an upload as in the corpus.

It does, unless the file's ids count from 1. Then the conversations themselves must show it, or else the file begins
a new series of those ids.
"""

import numpy as np

from app.store.marks import Marks, content_keys, has_time_of_day
from app.store.matching import numbered
from models.arrays import Ints, Mask

LONGEST_PAUSE = 3600 * 10**6
"""In microseconds. Longer joins more chats that were cut in two, and more strangers from consecutive days' files."""


def choose(old: Marks, old_series: Ints, new: Marks, spoken: Marks, *, counts_from_one: bool) -> Ints:
    """The series of each new row. `old` holds the corpus's utterances under their conversation ids.

    Only the `spoken` ones, the customers', are evidence: agents repeat themselves, and an export may lack them.
    """
    chosen = np.zeros(len(new), dtype=np.int64)
    stored = {int(series): old[old_series == series] for series in np.unique(old_series)}
    if not stored:
        return chosen
    agreed = {series: agreeing(marks, spoken) for series, marks in stored.items()}
    if counts_from_one:
        # The whole file follows the majority, since two short chats can be alike by chance.
        shares = {series: len(agreed[series]) / len(np.unique(stored[series]["conversation"])) for series in stored}
        best = max(reversed(shares), key=shares.__getitem__)
        return chosen + (best if 2 * shares[best] >= 1 else max(stored) + 1)
    # An id that several conversations have means the latest, unless the turns say otherwise.
    for series, marks in stored.items():
        chosen[np.isin(new["conversation"], marks["conversation"])] = series
    for series, ids in agreed.items():
        chosen[np.isin(new["conversation"], ids)] = series
    return chosen


def agreeing(old: Marks, new: Marks) -> Ints:
    """The ids under which one side has all the other's turns, shares a timed one with it, or goes on from it."""
    ids = np.intersect1d(old["conversation"], new["conversation"])
    old, new = (marks[np.isin(marks["conversation"], ids)] for marks in (old, new))

    def count(marks: Marks) -> Ints:
        return np.bincount(ids.searchsorted(marks["conversation"]), minlength=len(ids))

    common = new[np.isin(numbered(content_keys(new)), numbered(content_keys(old)))]
    is_contained = count(common) == np.minimum(count(old), count(new))
    shares_a_moment = count(common[has_time_of_day(common)]) > 0
    (old_start, old_end), (new_start, new_end) = _spans(old, ids), _spans(new, ids)
    goes_on = _is_pause(new_start - old_end) | _is_pause(old_start - new_end)
    agreed: Ints = ids[is_contained | shares_a_moment | goes_on]
    return agreed


def _spans(marks: Marks, ids: Ints) -> tuple[np.ndarray, np.ndarray]:
    """Each conversation's first and last time of day, or NaN."""
    timed = marks[has_time_of_day(marks)]
    starts, ends = np.full((2, len(ids)), np.nan)
    np.fmin.at(starts, ids.searchsorted(timed["conversation"]), timed["time"].astype(float))
    np.fmax.at(ends, ids.searchsorted(timed["conversation"]), timed["time"].astype(float))
    return starts, ends


def _is_pause(gaps: np.ndarray) -> Mask:
    return (gaps > 0) & (gaps <= LONGEST_PAUSE)
