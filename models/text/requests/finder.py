"""Tells the turns that state a request from the rest, by a score that a corpus teaches itself."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints, Mask, evenly
from models.text.requests.examples import PLEASANTRY, REQUEST, Examples
from models.text.requests.lessons import Lessons
from models.text.requests.regression import Score, ScoreFitter
from models.text.requests.turns import Turns

MAX_CONVERSATIONS = 2000
ROUNDS = 3
LATENESS = 0.35  # While learning, a turn loses this for each one before it, since people say early what they want.
MIN_LEAD = -1.0  # A conversation whose best turn scores under this teaches nothing: its request may be a new kind.
MIN_LEAD_SHARE = 0.25  # Of a text's turns. A stock phrase that leads a conversation or two by chance is no request.
SURE = 1.0  # A turn that scores over this is a request wherever it stands.
ALIKE = 0.75  # A pleasantry with this cosine to a labeled one is a request too, as "yeah" is beside "yes".
MAX_ANCHORS = 512
EARLY = -0.5  # So is one over this before the lead. Otherwise a clearer second request would hide the first.


@dataclass(frozen=True)
class Marks:
    """What the finder makes of each turn."""

    scores: Floats  # Infinite where a person decided.
    is_request: Mask
    is_pleasantry: Mask
    is_lead: Mask  # One turn of each conversation: its first request, or else its likeliest.


@dataclass(frozen=True)
class Finder:
    request: Score
    pleasantry: Score  # From the examples alone, so that a label such as `greet` does not make a reason.
    anchors: Floats  # (anchors, width): the embeddings of labeled pleasantries.
    labeled: Ints  # The keys of texts that are requests whatever their score,
    dismissed: Ints  # and of those that are not.

    @classmethod
    def fit(cls, turns: Turns, examples: Examples, labeled: Mask, dismissed: Mask) -> "Finder":
        lessons = Lessons.of(examples, examples.kinds == REQUEST, turns.texts, turns.embeddings, labeled, dismissed)
        pleasantry = examples.score_for(PLEASANTRY)
        taught = np.flatnonzero(labeled)
        pleasant = pleasantry([turns.texts[text] for text in taught.tolist()], turns.embeddings[taught]) > 0
        anchors = turns.embeddings[evenly(taught[pleasant], MAX_ANCHORS)]
        request = _self_taught(turns.sample(MAX_CONVERSATIONS), lessons)
        return cls(request, pleasantry, anchors, turns.keys[labeled], turns.keys[dismissed])

    def find(self, turns: Turns) -> Marks:
        scores = self._scores(turns)[turns.turn_texts]
        is_pleasantry = (self.pleasantry(turns.texts, turns.embeddings) > 0)[turns.turn_texts]
        is_lead = np.zeros(len(scores), dtype=bool)
        is_lead[turns.best(np.minimum(scores, np.where(is_pleasantry, MIN_LEAD, SURE)))] = True
        is_request = scores > np.where(is_lead & ~is_pleasantry, MIN_LEAD, SURE)
        is_request |= _before(is_lead, turns) & ~is_pleasantry & (scores > EARLY)
        like_a_labeled = (turns.embeddings @ self.anchors.T).max(axis=1, initial=0)[turns.turn_texts] > ALIKE
        is_request |= is_pleasantry & like_a_labeled & (scores > -np.inf)
        return Marks(scores, is_request, is_pleasantry, is_lead)

    def _scores(self, turns: Turns) -> Floats:
        scores, keys = self.request(turns.texts, turns.embeddings), turns.keys
        scores[np.isin(keys, self.labeled)] = np.inf
        scores[np.isin(keys, self.dismissed)] = -np.inf
        return scores


def _before(is_lead: Mask, turns: Turns) -> Mask:
    leads = np.flatnonzero(is_lead)
    before: Mask = np.arange(len(is_lead)) < leads[leads.searchsorted(turns.starts)]
    return before


def _self_taught(turns: Turns, lessons: Lessons) -> Score:
    """Nearly every conversation holds a request, so its best turn is taken for one, and its poor turns for none."""
    fitter = ScoreFitter([*lessons.texts, *turns.texts], np.vstack([lessons.embeddings, turns.embeddings]))
    n_lessons = len(lessons.texts)
    taught = np.arange(n_lessons)
    score = fitter.fit(taught, lessons.wanted, lessons.weights)
    turn_rows = n_lessons + turns.turn_texts
    for _ in range(ROUNDS):
        scores = fitter.scores()[turn_rows]
        leads = turns.best(scores - LATENESS * turns.places)
        leads = leads[scores[leads] > MIN_LEAD]
        beside_a_lead = np.isin(turns.conversations, turns.conversations[leads])
        leading, times = np.unique(turn_rows[leads], return_counts=True)
        requests = leading[times >= MIN_LEAD_SHARE * np.bincount(turn_rows)[leading]]
        others = np.setdiff1d(turn_rows[beside_a_lead & (scores < 0)], requests)
        guessed = np.concatenate([requests, others])
        score = fitter.fit(
            rows=np.concatenate([taught, guessed]),
            targets=np.concatenate([lessons.wanted, np.isin(guessed, requests)]),
            weights=np.concatenate([lessons.weights, np.ones(len(guessed), dtype=np.float32)]),
        )
    return score
