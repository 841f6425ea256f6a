"""Puts related intents in named groups, where there are too many for one list."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import chain, count, pairwise

import numpy as np
from scipy.cluster.hierarchy import cut_tree, ward

from models.arrays import Floats, Ints, unit
from models.describing.particulars import Particulars
from models.describing.phrases import PARTICLES
from models.describing.rewording import Ask, group_title
from models.describing.samples import Profile
from models.describing.words import NEGATIONS, Language, languages_of, title_of, words_of
from models.encoding.runtime import Encoder

MAX_UNGROUPED = 20
MIN_MEAN_SIZE = 3
CANDIDATES = 8
TITLE_WORDS = 3
ENOUGH_COVERED = 0.6  # A title needs no further word once this share of the intents use one of its own.
KEYWORD_DECAY = 0.8  # Of a keyword's say in its group's title, from one rank to the next.
REPEAT_COST = 0.6  # The share of its say that a word loses in an intent that the title has a word for.
RIVAL_PENALTY = 0.5  # For a word's cosine to the closest other group.


def make_groups(
    profiles: Mapping[str, Profile], settled: Mapping[str, str], encoder: Encoder, ask: Ask | None = None
) -> dict[str, str]:
    """Each intent's group, by id. Those in `settled` keep theirs, and bring in the others that fall beside them."""
    groups = {intent_id: group for intent_id, group in settled.items() if intent_id in profiles}
    if len(profiles) <= MAX_UNGROUPED:
        return groups
    ids = np.array(list(profiles))
    centroids = np.stack([profile.centroid for profile in profiles.values()])
    clusters = cluster(centroids)
    centres = unit(np.stack([centroids[clusters == each].sum(axis=0) for each in range(clusters.max() + 1)]))
    for number in np.argsort(-np.bincount(clusters), kind="stable").tolist():  # The largest get the plainest titles.
        members = ids[clusters == number].tolist()
        if votes := Counter(settled[member] for member in members if member in settled):
            [(title, _)] = votes.most_common(1)
        else:
            own = [profiles[member] for member in members]
            suggested = ask and group_title([profile.name for profile in own], centres[number], ask, encoder)
            title = _unused([*filter(None, [suggested]), *_titles(own, centres, number, encoder)], groups.values())
        groups = dict.fromkeys(members, title) | groups
    return groups


def cluster(centroids: Floats) -> Ints:
    """Ward's tree, once what all the intents share is taken away. Groups grow in size as they do in number."""
    n_groups = min(len(centroids) // MIN_MEAN_SIZE, round(2 * math.sqrt(len(centroids))))
    clusters: Ints = cut_tree(ward(unit(centroids - centroids.mean(axis=0))), n_groups).ravel()
    return clusters


def _titles(profiles: Sequence[Profile], centres: Floats, own: int, encoder: Encoder) -> list[str]:
    """The fewest words that most of the intents use and that set the group apart, and then titles with more."""
    uses = _uses(profiles)
    words = sorted(uses, key=lambda word: -uses[word].sum())[:CANDIDATES]
    named = {word for profile in profiles for word in _words_of_name(profile.name)}
    banned = Particulars([], encoder).among(set(words) - named)
    if not (words := [word for word in words if word not in banned]):
        return [title_of([])]
    likeness = encoder.embed(words) @ centres.T
    fits = (likeness[:, own] - RIVAL_PENALTY * np.delete(likeness, own, axis=1).max(axis=1)).clip(min=0.01)
    fit_of = dict(zip(words, fits.tolist(), strict=True))

    chosen: list[str] = []
    titles, covered = [], np.zeros(len(profiles))
    while fit_of and len(chosen) < TITLE_WORDS:
        gains = {word: fit * (uses[word] - REPEAT_COST * covered).clip(min=0).sum() for word, fit in fit_of.items()}
        chosen.append(max(gains, key=gains.__getitem__))
        covered = np.maximum(covered, uses[chosen[-1]])
        del fit_of[chosen[-1]]
        if covered.mean() >= ENOUGH_COVERED:
            titles.append(title_of(chosen))
    return titles or [title_of(chosen)]


def _uses(profiles: Sequence[Profile]) -> dict[str, np.ndarray]:
    """For each word, how much it stands for each intent: wholly if it is in the name, and less if it is a keyword."""
    names = [_words_of_name(profile.name) for profile in profiles]
    [language] = languages_of([Counter(word for name in names for word in name)])
    spellings = {language.stem(word.partition("-")[0]): word for name in names for word in name if "-" in word}
    uses: dict[str, np.ndarray] = {}
    for intent, (name, profile) in enumerate(zip(names, profiles, strict=True)):
        says = {word: KEYWORD_DECAY**rank for rank, word in enumerate(profile.keywords, 1)} | dict.fromkeys(name, 1.0)
        for word, say in says.items():
            if _can_head(word, language):
                spelling = spellings.setdefault(language.stem(word.partition("-")[0]), word)
                own = uses.setdefault(spelling, np.zeros(len(profiles)))
                own[intent] = max(own[intent], say)
    return uses


def _can_head(word: str, language: Language) -> bool:
    return not language.is_stop_word(word) and word not in NEGATIONS | PARTICLES and not word.endswith("ed")


def _words_of_name(name: str) -> list[str]:
    """In which "top up" is one."""
    words = words_of(name.lower())
    return [f"{word}-{after}" if after in PARTICLES else word for word, after in pairwise([*words, ""])]


def _unused(wishes: Sequence[str], taken: Collection[str]) -> str:
    """The first that differs from the taken ones by more than case or a plural, or else the first with a number."""
    folded = {each.casefold().removesuffix("s") for each in taken}
    numbered = (f"{wishes[0]} {number}" for number in count(2))
    return next(wish for wish in chain(wishes, numbered) if wish.casefold().removesuffix("s") not in folded)
