"""What is shown of each intent: name, description, keywords, examples, cohesion and nearest others."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints, evenly, unit
from models.describing import describe
from models.describing.rewording import Ask
from models.describing.samples import SAMPLE_SIZE, Profile, Sample
from models.encoding.runtime import Encoder
from models.inference.entries import Entries
from models.taxonomy.intents import Intent
from models.taxonomy.routing import Verdicts

NEAREST = 3
BACKGROUND_TEXTS = 20
GEOMETRY_SAMPLE = 5000


@dataclass(frozen=True)
class Summary:
    cohesion: float
    """The members' mean cosine to their centre."""
    nearest: dict[str, float]
    """The ids of the most similar other intents, with the cosine between centres."""
    profile: Profile | None
    """Its examples and sources are entries. None where it was not asked for."""
    group: str | None = None


def summarise(
    intents: Sequence[Intent],
    entries: Entries,
    verdicts: Verdicts,
    described: Collection[str],
    texts_of: Callable[[Ints], Mapping[int, str]],
    embeddings_of: Callable[[list[int], list[str]], Floats],
    encoder: Encoder,
    n_rows: Ints | None = None,
    ask: Ask | None = None,
) -> dict[str, Summary]:
    """Summarise every intent, and describe those whose id is in `described`; an empty name is replaced.

    `texts_of` gives the cleaned text of each entry that has not been erased, and `n_rows` each entry's rows.
    """
    members, means = _members(intents, entries, verdicts)
    profiles: dict[str, Profile] = {}
    if described:
        samples = {
            intent.id: evenly(own, SAMPLE_SIZE if intent.id in described else BACKGROUND_TEXTS)
            for intent, own in zip(intents, members, strict=True)
        }
        texts = texts_of(np.concatenate(list(samples.values())))
        kept = {
            intent_id: [entry for entry in sample.tolist() if entry in texts] for intent_id, sample in samples.items()
        }
        chosen = [intent for intent in intents if intent.id in described]
        described_samples = []
        for intent in chosen:
            own = [texts[entry] for entry in kept[intent.id]]
            counts = None if n_rows is None else n_rows[kept[intent.id]].tolist()
            described_samples.append(Sample(own, embeddings_of(kept[intent.id], own), intent.name or None, counts))
        background = [texts[entry] for intent_id in kept if intent_id not in described for entry in kept[intent_id]]
        taken = [intent.name for intent in intents if intent.id not in described]
        for intent, found in zip(chosen, describe(described_samples, encoder, background, taken, ask), strict=True):
            examples, sources = ([kept[intent.id][text] for text in each] for each in (found.examples, found.sources))
            profiles[intent.id] = replace(found, examples=examples, sources=sources)

    centres = unit(means)
    return {
        each.id: Summary(float(np.linalg.norm(mean)), _nearest(each, intents, centres @ centre), profiles.get(each.id))
        for each, mean, centre in zip(intents, means, centres, strict=True)
    }


def _members(intents: Sequence[Intent], entries: Entries, verdicts: Verdicts) -> tuple[list[Ints], Floats]:
    """A sample of each intent's entries, most typical first, and the mean of their points."""
    members, means = [], np.zeros((len(intents), entries.points.shape[1]), dtype=np.float32)
    for index, intent in enumerate(intents):
        is_own = (verdicts.nearest == index) & ~entries.set_aside if intent.dismissed else verdicts.intents == index
        own = evenly(np.flatnonzero(is_own), GEOMETRY_SAMPLE)
        points = entries.points_of(own)
        means[index] = points.sum(axis=0) / max(len(own), 1)
        members.append(own[np.argsort(-points @ means[index], kind="stable")])
    return members, means


def _nearest(intent: Intent, intents: Sequence[Intent], similarities: Floats) -> dict[str, float]:
    others = [other for other in np.argsort(-similarities) if intents[other] != intent and not intents[other].dismissed]
    return {intents[other].id: round(float(similarities[other]), 3) for other in others[:NEAREST]}
