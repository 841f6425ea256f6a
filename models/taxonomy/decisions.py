"""What people have decided, written down so that it means the same in any model of the corpus."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from models.arrays import Ints
from models.taxonomy.edits import Edit
from models.taxonomy.intents import Intent
from models.taxonomy.routing import Taxonomy
from models.text.corpus import ABSENT, Corpus, positions

SAMPLE_SIZE = 300
"""The members that stand for a part of an intent: more hold it better, and make the history larger."""


@dataclass(frozen=True)
class Texts:
    """Texts by their keys, which outlast a row, and by their rows, which outlast a change to the text."""

    keys: list[int]
    rows: list[int] = field(default_factory=list)

    def among(self, corpus: Corpus) -> Ints:
        """Indexes into the corpus's texts, of those that it has."""
        rows = positions(corpus.row_ids, np.array(self.rows, dtype=np.int64))
        texts = corpus.find(np.array(self.keys, dtype=np.int64))
        return np.union1d(corpus.row_texts[rows[rows != ABSENT]], texts[texts != ABSENT])


def sample_of(keys: Ints) -> Ints:
    """Where the lowest keys are. Keys are hashes, so this is a fair sample, and two models draw the same texts."""
    return np.argsort(keys, kind="stable")[:SAMPLE_SIZE]


@dataclass(frozen=True)
class Sighting:
    """A part of an intent, as one model had it."""

    intent: Intent
    labels: list[str]
    sample: Texts

    @classmethod
    def of(cls, taxonomy: Taxonomy, part: str, sample: Texts) -> "Sighting":
        labels = [label for label, intent_id in taxonomy.label_intents.items() if intent_id == part]
        return cls(taxonomy.parts[part], labels, sample)


@dataclass(frozen=True)
class Placing:
    """Texts that belong in an intent, or with None in "none of these"."""

    intent_id: str | None
    texts: Texts


@dataclass(frozen=True)
class Evidence:
    """What an edit's ids and keys stood for in the model on which it was made."""

    sightings: list[Sighting] = field(default_factory=list)
    """Each part of the intents that it names, just before it."""
    outcome: dict[str, Texts] = field(default_factory=dict)
    """A sample of each part just after a split."""
    placings: list[Placing] = field(default_factory=list)
    """The texts of a move, or the labeled ones that a split took from their label."""
    origins: list[Placing] = field(default_factory=list)
    """Where the texts of a move were before it."""


@dataclass(frozen=True)
class Decision:
    number: int
    """The corpus's revision that it made."""
    edits: Sequence[Edit]
    evidence: Evidence
    undone_at: int | None = None


@dataclass(frozen=True)
class Labeling:
    """The label that a row was last given through the API."""

    number: int
    label: str | None
    intent_id: str | None = None
    """The intent that had the label's name at the time."""
    none_of_these: bool = False


Labelings = Mapping[int, Labeling]
"""By the id of the row."""
