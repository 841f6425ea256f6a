"""What the rest of a conversation says about a request.

A ridge regression learns to predict a request's embedding from the words that both sides say around it. Names and
thanks predict nothing and get no weight; an agent's "which hotel?" does. Agents' turns need no embedding.
"""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints, unit
from models.text.lexicon import Lexicon, Words
from models.text.requests.finder import Marks
from models.text.requests.turns import Turns

REACH = 20  # The customer's turns, on each side of a request, that count as its context.
MIN_CONVERSATIONS = 3  # A rarer word has no vector.
MAX_WORDS = 2048
PENALTIES = (3, 10, 30, 100, 1000)  # Leave-one-out chooses, so context that predicts nothing counts for nothing.
WEIGHT = 2.0  # Of the prediction, beside the request's own embedding.
ENOUGH_WORDS = 4  # With fewer known words around a request, the prediction has less of that weight.


@dataclass(frozen=True)
class Context:
    lexicon: Lexicon
    offset: Floats  # (width,): the prediction for average surroundings.

    @classmethod
    def fit(cls, turns: Turns, marks: Marks) -> "Context":
        """From each conversation's first request."""
        from sklearn.linear_model import RidgeCV  # Serving only predicts, and need not load it.

        leads = np.flatnonzero(marks.is_lead & marks.is_request)
        words = _surroundings(turns, marks, leads)
        keys, counts = np.unique(words.keys, return_counts=True)
        n_words = min(MAX_WORDS, int(np.count_nonzero(counts >= MIN_CONVERSATIONS)))
        kept = np.sort(np.argsort(-counts, kind="stable")[:n_words])
        vocabulary = keys[kept]
        rarities = (1 + np.log(len(leads) / counts[kept])).astype(np.float32)

        presence = np.zeros((len(leads), n_words), dtype=np.float32)
        presence[words.look_up(vocabulary)] = 1
        tf_idf = unit(presence * rarities)
        vectors = np.zeros((n_words, turns.embeddings.shape[1]), dtype=np.float32)
        if n_words:
            vectors[:] = RidgeCV(PENALTIES).fit(tf_idf, turns.embeddings[turns.turn_texts[leads]]).coef_.T
        usual = tf_idf.sum(axis=0) / max(len(leads), 1)
        return cls(Lexicon(vocabulary, rarities, vectors), usual @ vectors)

    @classmethod
    def blank(cls, width: int) -> "Context":
        """It knows no word, and so adds nothing."""
        nothing = np.zeros((0, width), dtype=np.float32)
        return cls(Lexicon(np.empty(0, np.int64), np.empty(0, np.float32), nothing), nothing.sum(axis=0))

    def shifts(self, turns: Turns, marks: Marks, requests: Ints) -> Floats:
        """(requests, width), to add to their embeddings. Nothing, for a request with no known word around it."""
        words = _surroundings(turns, marks, requests)
        n_known = np.bincount(words.look_up(self.lexicon.vocabulary)[0], minlength=len(requests))
        weights = (WEIGHT * np.minimum(n_known / ENOUGH_WORDS, 1)).astype(np.float32)
        shifts: Floats = weights[:, None] * (self.lexicon(words) - self.offset)
        return shifts


def _surroundings(turns: Turns, marks: Marks, requests: Ints) -> Words:
    """The words after each request, and before it too if it is a lead. Before a later one, they are about another."""
    firsts = np.where(marks.is_lead[requests], np.maximum(turns.starts[requests], requests - REACH), requests)
    ends = np.minimum(turns.ends[requests], requests + REACH)
    of_text, of_reply = (_by_text(Words.of(texts)) for texts in (turns.texts, turns.replies))
    keys = []
    for request, first, end in zip(requests, firsts, ends, strict=True):
        # Greetings and thanks tell who is writing, not why.
        others = [turn for turn in range(first, end) if turn != request and not marks.is_pleasantry[turn]]
        said = [of_text[text] for text in turns.turn_texts[others]]
        keys.append(np.unique(np.concatenate(said + of_reply[first:end])))
    rows = np.repeat(np.arange(len(keys)), [len(each) for each in keys])
    return Words(np.concatenate([np.empty(0, dtype=np.int64), *keys]), rows, len(keys))


def _by_text(words: Words) -> list[Ints]:
    return np.split(words.keys, words.rows.searchsorted(np.arange(1, words.n_texts)))
