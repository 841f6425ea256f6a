"""How much of the traffic the known intents cover, and what they miss."""

from collections.abc import Mapping

import numpy as np
from pydantic import BaseModel, Field

from app.curation.examples import examples_of
from app.curation.opened import OpenModel
from app.store import Store, models, tallies
from app.store.filters import Filter
from app.store.tables import Model
from models.describing.confusion import torn_between

JUDGED_TEXTS = 20_000
MAX_PAIRS, PAIR_EXAMPLES = 20, 3


class Named(BaseModel):
    intent_id: str
    name: str


class Gap(Named):
    description: str
    count: int
    share: float
    examples: list[str]


class Confusion(BaseModel):
    intents: list[Named] = Field(description="Two known ones.")
    share: float = Field(description="Of the two intents' distinct texts, those that lie between them.")
    examples: list[str]


class Coverage(BaseModel):
    covered: float = Field(description="The share of the requests that are in known intents.", examples=[0.68])
    unassigned: float = Field(description="The share that is in no intent. The gaps have the rest.")
    n_requests: int
    n_training: int = Field(description="Rows that were taken for the bot's training phrases, and are not counted.")
    gaps: list[Gap] = Field(description="The new intents, largest first.")
    unused: list[Named] = Field(description="The known intents that have no request.")
    confused: list[Confusion] = Field(description="The worst first.")


def traffic(sizes: Mapping[str | None, tallies.Size]) -> dict[str | None, int]:
    """Each intent's requests. In a corpus of nothing but labeled phrases, those are all that there is."""
    counts = {intent_id: size.n_requests - size.n_training for intent_id, size in sizes.items()}
    return counts if any(counts.values()) else {intent_id: size.n_requests for intent_id, size in sizes.items()}


def coverage(
    store: Store, model: Model, only: Filter, sizes: Mapping[str | None, tallies.Size] | None = None
) -> Coverage:
    sizes = tallies.sizes(store, model, only) if sizes is None else sizes
    counts = traffic(sizes)
    n_requests = sum(counts.values())
    shares = {intent_id: count / max(n_requests, 1) for intent_id, count in counts.items()}

    intents = [intent for intent in models.intents(store, model) if not intent.dismissed]
    known = [intent for intent in intents if intent.known]
    new = [intent for intent in intents if not intent.known and counts.get(intent.id)]
    examples = examples_of(store, model, new, only)
    gaps = [
        Gap(
            intent_id=intent.id,
            name=intent.name,
            description=intent.description,
            count=counts[intent.id],
            share=shares[intent.id],
            examples=examples[intent.id],
        )
        for intent in sorted(new, key=lambda intent: -counts[intent.id])
    ]
    return Coverage(
        covered=sum(counts.get(intent.id, 0) for intent in known) / max(n_requests, 1),
        unassigned=shares.get(None, 0),
        n_requests=n_requests,
        n_training=sum(size.n_requests for size in sizes.values()) - n_requests,
        gaps=gaps,
        unused=[Named(intent_id=intent.id, name=intent.name) for intent in known if not counts.get(intent.id)],
        confused=_confused(OpenModel(store, model, only=only)) if len(known) > 1 else [],
    )


def _confused(opened: OpenModel) -> list[Confusion]:
    chosen, intents = opened.requests(JUDGED_TEXTS), opened.taxonomy.intents
    nearest = opened.verdicts_at(chosen).nearest
    is_known = np.array([intent.known and not intent.dismissed for intent in intents])
    pairs = list(torn_between(opened.entries.points_of(chosen), nearest, is_known).items())
    return [
        Confusion(
            intents=[Named(intent_id=intents[index].id, name=intents[index].name) for index in pair],
            share=len(torn) / np.isin(nearest, pair).sum(),
            examples=[row.text for row in opened.first_rows(chosen[torn[:PAIR_EXAMPLES]])],
        )
        for pair, torn in pairs[:MAX_PAIRS]
    ]
