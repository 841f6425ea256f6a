"""A job's result, and a text's way through it: classifier, pins, edits, threshold. It needs no torch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from models.arrays import Floats, Ints, Mask
from models.inference.classifier import Classifier, Scores
from models.inference.reading import find_requests, narrowed, score_by_passages
from models.inference.search import Passage
from models.taxonomy.edits import OVERRULED, Move
from models.taxonomy.routing import Taxonomy
from models.text.corpus import ABSENT, keys_of, positions
from models.text.passages.small_talk import Embed
from models.text.requests.reader import ConversationReader
from models.text.requests.turns import Turns

NO_CLUSTER = -1


@dataclass(frozen=True)
class Pins:
    """Texts whose cluster is settled, whatever the classifier says, sorted by key."""

    keys: Ints
    clusters: Ints
    """NO_CLUSTER pins a text to "none of these"."""
    moved: Mask
    """Placed by hand before the job, which outranks a label."""


@dataclass(frozen=True)
class Rekeying:
    """The texts that today's cleaner gives another key than the one under which the model knows them."""

    new_keys: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """Sorted."""
    old_keys: Ints = field(default_factory=lambda: np.empty(0, np.int64))

    def __call__(self, keys: Ints) -> Ints:
        found = positions(self.new_keys, keys)
        changed, own = found != ABSENT, keys.copy()
        own[changed] = self.old_keys[found[changed]]
        return own


@dataclass(frozen=True)
class Answers:
    """Confidences for some messages. `taxonomy.decide` turns them into intents."""

    main: Floats
    """(messages, intents), for each one's main request."""
    further: Floats
    """(requests, intents), for their other requests."""
    owners: Ints
    """The message of each further request, in ascending order."""
    asked: Sequence[str | None] = ()
    """For conversations, the turn that states each one's main request, if any does."""

    def __len__(self) -> int:
        return len(self.main)

    def part(self, start: int, stop: int) -> "Answers":
        own = slice(*self.owners.searchsorted([start, stop]))
        return Answers(self.main[start:stop], self.further[own], self.owners[own] - start, self.asked[start:stop])


@dataclass(frozen=True)
class IntentModel:
    classifier: Classifier
    sources: Ints
    """For each of the model's clusters, the classifier's; NO_CLUSTER for one that holds only pinned texts."""
    pins: Pins
    taxonomy: Taxonomy
    rekeying: Rekeying = field(default_factory=Rekeying)
    reader: ConversationReader | None = None
    """Finds the requests in a conversation. Without one, each turn is taken alone."""

    @property
    def threshold(self) -> float:
        return float(self.classifier.threshold)

    def answer(self, texts: Sequence[str], embeddings: Floats, embed: Embed) -> Answers:
        """For cleaned texts and their embeddings. `embed` is called for the passages of those that can be cut."""
        embeddings = self.classifier.as_meant(texts, embeddings, embed)
        requests = find_requests(self.classifier, texts, embeddings, embed)
        keys = self.rekeying(keys_of(texts))
        mains = {row: first for row, (first, *_) in requests.items()}
        scores = score_by_passages(self.classifier, texts, embeddings, list(map(mains.get, range(len(texts)))))
        main = self.route(scores, keys, self._set_aside(texts, keys, embeddings, mains))

        owners = [row for row, (_, *others) in requests.items() for _ in others]
        if not owners:
            return Answers(main, main[:0], np.empty(0, np.int64))
        passages = [passage for _, *others in requests.values() for passage in others]
        parts = [passage.text for passage in passages]
        scores = score_by_passages(self.classifier, parts, embeddings[owners], passages)
        further = self.route(scores, self.rekeying(keys_of(parts)))
        kept = ~np.isin(keys[owners], self.moved_keys())  # Whoever moved a message has said all that it asks.
        return Answers(main, further[kept], np.array(owners)[kept])

    def _set_aside(
        self, texts: Sequence[str], keys: Ints, embeddings: Floats, mains: dict[int, Passage]
    ) -> Mask | None:
        """Where there is a reader, the messages that would be no request as a conversation's only turn."""
        if not self.reader:
            return None
        rows = np.arange(len(texts))
        turns = Turns(texts, keys, embeddings, rows, rows, [""] * len(texts))
        return ~self.reader.finder.find(narrowed(turns, mains)).is_request

    def route(self, scores: Scores, keys: Ints, set_aside: Mask | None = None) -> Floats:
        """From the classifier's clusters to (texts, intents)."""
        confidences = select(scores.confidences, self.sources)
        pins = positions(self.pins.keys, keys)
        if len(rows := np.flatnonzero(pins != ABSENT)):
            confidences[rows] = pinned(confidences[rows], self.pins.clusters[pins[rows]], self.sources, self.threshold)
        if set_aside is not None:
            confidences[set_aside] *= OVERRULED
        return self.taxonomy.route(confidences, scores.points, keys)

    def moved_keys(self) -> Ints:
        """The texts that people have placed by hand, before the job or since."""
        since = [key for edit in self.taxonomy.edits if isinstance(edit, Move) for key in edit.keys]
        return np.concatenate([self.pins.keys[self.pins.moved], np.array(since, dtype=np.int64)])


def select(confidences: Floats, sources: Ints) -> Floats:
    """From the classifier's clusters to the model's."""
    return np.where(sources == NO_CLUSTER, 0, confidences[:, sources])


def pinned(confidences: Floats, clusters: Ints, sources: Ints, threshold: float) -> Floats:
    """Make each text win its given cluster, by a margin that still shows how typical of it the text is."""
    rows = np.flatnonzero(clusters != NO_CLUSTER)
    own = np.where(sources[clusters[rows]] == NO_CLUSTER, 1, confidences[rows, clusters[rows]])
    least = np.float32(max(threshold, 0.5))
    result = confidences * OVERRULED
    result[rows, clusters[rows]] = least + (1 - least) * own
    return result
