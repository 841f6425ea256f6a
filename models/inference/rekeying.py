"""Makes a stored model answer for its own rows as before, once the cleaner gives some of them another text."""

from dataclasses import replace

import numpy as np

from models.arrays import Ints
from models.inference.entries import Entries
from models.inference.model import NO_CLUSTER, IntentModel, Pins, Rekeying


def rekeyed(model: IntentModel, entries: Entries, of_rows: Ints, new_keys: Ints, moved_keys: Ints) -> IntentModel:
    """`of_rows` and `new_keys` give each row's entry, and its key by today's cleaner."""
    old_keys = entries.keys[of_rows]
    is_moved = np.isin(old_keys, np.concatenate([moved_keys, model.moved_keys()]))
    # Where texts have become one, a moved one speaks for them all, or else a pinned one, or else one that is unchanged.
    order = np.lexsort((new_keys != old_keys, ~np.isin(old_keys, model.pins.keys), ~is_moved, new_keys))
    speakers = order[np.unique(new_keys[order], return_index=True)[1]]
    changed = speakers[new_keys[speakers] != old_keys[speakers]]

    # The encoder sees these texts differently now, so they are pinned where they are.
    loose = np.unique(of_rows[changed])
    loose = loose[~np.isin(entries.keys[loose], model.pins.keys)]
    clusters = np.where(entries.confidences[loose] < model.threshold, NO_CLUSTER, entries.clusters[loose])
    keys = np.concatenate([model.pins.keys, entries.keys[loose]])
    clusters = np.concatenate([model.pins.clusters, clusters])
    moved = np.concatenate([model.pins.moved, np.zeros(len(loose), dtype=bool)])
    by_key = np.argsort(keys)
    pins = Pins(keys[by_key], clusters[by_key], moved[by_key])
    return replace(model, pins=pins, rekeying=Rekeying(new_keys[changed], old_keys[changed]))
