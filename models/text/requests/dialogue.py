"""Tells conversations from sessions of unrelated questions, in which every turn is a request."""

from collections.abc import Callable, Sequence

import numpy as np

from models.arrays import Floats, evenly, unit
from models.text.requests.examples import REQUEST, Examples
from models.text.requests.turns import Turns

MAX_TURNS = 2000
MIN_COHERENCE = 0.05  # The mean cosine of neighboring turns, about the corpus's centre. Unrelated ones have 0.
CLEARLY_NO_REQUEST = -1.0  # In log odds, by the examples alone.
MIN_OTHER_SHARE = 1 / 3  # Of such turns. Chats have half or more; requests alone, even odd ones, seldom a quarter.


def is_dialogue(turns: Turns, embed: Callable[[Sequence[str]], Floats]) -> bool:
    """Whether a conversation's turns keep to a subject, or else many of them ask for nothing."""
    later = evenly(np.flatnonzero(turns.places > 0), MAX_TURNS)
    texts = turns.turn_texts[np.stack([later - 1, later])]
    embeddings = turns.embeddings[texts]
    before, after = unit(embeddings - embeddings.mean(axis=(0, 1)))
    if (before * after).sum(axis=1).mean() > MIN_COHERENCE:
        return True
    score = Examples.embedded_by(embed).score_for(REQUEST)
    scores = score([turns.texts[text] for text in texts.ravel().tolist()], np.vstack(embeddings))
    return bool((scores < CLEARLY_NO_REQUEST).mean() >= MIN_OTHER_SHARE)
