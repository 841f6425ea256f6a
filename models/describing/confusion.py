"""The pairs of intents between which texts are torn."""

from collections import defaultdict

import numpy as np

from models.arrays import Floats, Ints, Mask, unit

MAX_LEAD = 0.5  # A text is torn under this lead for one intent, where its centre has 1 and the midpoint 0,
MIN_FIT = 0.6  # if it fits even the other this well, as a share of a typical text's fit. A stranger fits neither.
MIN_TEXTS = 5
MIN_SHARE = 0.1  # Of the two intents' texts.


def torn_between(points: Floats, intents: Ints, among: Mask) -> dict[tuple[int, int], Ints]:
    """For each confused pair of the intents in `among`, its torn texts, the most torn first. Worst pairs first.

    `intents` gives each text's nearest intent.
    """
    if len(among) < 2 or not len(points):
        return {}
    totals = np.zeros((len(among), points.shape[1]), dtype=np.float32)
    np.add.at(totals, intents, points)
    centres, texts = unit(totals), np.arange(len(points))
    fits = points @ centres.T
    own = fits[texts, intents].copy()
    fits[texts, intents] = -np.inf
    rivals = fits.argmax(axis=1)
    rival = fits[texts, rivals]
    leads = (own - rival) / np.maximum(1 - np.einsum("ij,ij->i", centres[intents], centres[rivals]), 1e-6)

    is_torn = (leads < MAX_LEAD) & (rival > MIN_FIT * np.median(own)) & among[intents] & among[rivals]
    pairs: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for text in texts[is_torn][np.argsort(np.abs(leads[is_torn]), kind="stable")].tolist():
        first, second = sorted((int(intents[text]), int(rivals[text])))
        pairs[first, second].append(text)
    sizes = np.bincount(intents, minlength=len(among))
    return {
        pair: np.array(torn)
        for pair, torn in sorted(pairs.items(), key=lambda each: -len(each[1]))
        if len(torn) >= max(MIN_TEXTS, MIN_SHARE * sizes[list(pair)].sum())
    }
