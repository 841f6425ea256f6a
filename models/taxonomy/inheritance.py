"""What a job takes from its base model: the present members of edited intents, and ids and names for the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from models.arrays import Ints
from models.taxonomy.decisions import Sighting, Texts, sample_of
from models.taxonomy.history import MIN_OVERLAP, History
from models.taxonomy.intents import Intent
from models.taxonomy.routing import Taxonomy

NEW_TEXT = -2


@dataclass(frozen=True)
class Base:
    """What the base model made of each of the job's texts. A text that it never saw is NEW_TEXT."""

    taxonomy: Taxonomy
    decisions: Collection[int]
    """The numbers of those that it holds."""
    parts: Ints
    """Indexes into `taxonomy.parts`, dismissed ones included, or NO_INTENT."""
    clusters: Ints
    labels: Ints
    """The cluster of the label that the text had."""

    def unedited(self) -> list[Intent]:
        """Each part as the job found it, since an edit may have been undone. Those of a split are marked `edited`."""
        found = {intent.id: intent for intent in self.taxonomy.found}
        return [found.get(part.id, part) for part in self.taxonomy.parts.values()]


def ids_in_history(taxonomy: Taxonomy, parts: Ints, keys: Ints, history: History) -> dict[str, str]:
    """For each of a model's parts, its id in the history, or its own. `parts` and `keys` are those of its texts."""
    ids = {part: part for part in taxonomy.parts}
    for index, part in enumerate(taxonomy.parts):
        if history.edits and part not in history.parts:
            own = keys[parts == index]
            sighting = Sighting.of(taxonomy, part, Texts(own[sample_of(own)].tolist()))
            if (recognised := history.recognise(sighting, other_than=ids.values())) not in ids.values():
                ids[part] = recognised
    return ids


def inherit(intents: Sequence[Intent], of_text: Ints, formers: Sequence[Intent], former_of_text: Ints) -> list[Intent]:
    """Give each former intent that is still unclaimed to the fresh one that has most of its members."""
    is_old = former_of_text != NEW_TEXT
    shared = np.zeros((len(intents) + 1, len(formers) + 1))  # The last row and column are NO_INTENT.
    np.add.at(shared, (of_text[is_old], former_of_text[is_old]), 1)
    sizes = shared.sum(axis=0) + shared.sum(axis=1, keepdims=True)
    overlap = (2 * shared / np.maximum(sizes, 1))[:-1, :-1]
    ids, former_ids = {intent.id for intent in intents}, {former.id for former in formers}
    overlap[[intent.id in former_ids or intent.edited for intent in intents]] = 0
    overlap[:, [former.id in ids for former in formers]] = 0

    heirs = list(intents)
    for heir, former in zip(*linear_sum_assignment(overlap, maximize=True), strict=True):
        if overlap[heir, former] >= MIN_OVERLAP:
            heirs[heir] = replace(intents[heir], id=formers[former].id, name=intents[heir].name or formers[former].name)
    return heirs
