"""Intents by their rows' metadata: counts for each value, and the means of a number."""

import math
from collections import Counter

from pydantic import BaseModel, Field
from scipy.special import bdtrc, ndtr

from app.curation.trends import FALSE_ALARMS
from app.store import Store, imports, tallies
from app.store.filters import Filter
from app.store.tables import Model

Value = str | int | float
MIN_LIFT = 1.25
"""Among a million rows, any difference is more than chance. To stand out, a share must be this many times the usual,"""
MIN_DEVIATIONS = 0.2
"""and a mean this many standard deviations from it."""
LISTED_VALUES = 50


class MetadataField(BaseModel):
    name: str = Field(examples=["channel"])
    is_number: bool
    commonest: list[Value] = Field(description="Its values in the first and last rows.", examples=[["web", "email"]])


class Cell(BaseModel):
    intent_id: str | None = Field(description="Null for all the rows that have no intent.")
    value: Value | None = Field(description="Null for the rows that lack the field.", examples=["web"])
    count: int = Field(description="Rows.")
    n_requests: int = Field(description="Less than `count` only by the rows that were set aside.")
    share: float = Field(description="Of the intent's requests that have a value.")
    usual_share: float = Field(description="The same, of all requests.")
    is_unusual: bool = Field(description="The value is commoner here than chance would make it in any such cell.")


class IntentMean(BaseModel):
    intent_id: str | None
    count: int = Field(description="Requests that have a number in the field.")
    mean: float
    is_unusual: bool = Field(description="It lies further from the mean of all than chance would put any intent's.")


class Means(BaseModel):
    mean: float | None = Field(description="Of all requests; null if none has a number in the field.")
    items: list[IntentMean] = Field(description="Lowest first.")


def fields(store: Store, model: Model) -> list[MetadataField]:
    names = imports.metadata_fields(store, model.corpus_id)
    sample = tallies.sample_metadata(store, model) if names else []

    def described(name: str) -> MetadataField:
        counts = Counter(metadata[name] for metadata in sample if name in metadata)
        n_numbers = sum(count for value, count in counts.items() if not isinstance(value, str))
        commonest = [value for value, _ in counts.most_common(LISTED_VALUES)]
        return MetadataField(name=name, is_number=2 * n_numbers > counts.total(), commonest=commonest)

    return list(map(described, names))


def breakdown(store: Store, model: Model, field: str, only: Filter) -> list[Cell]:
    """The largest intents first, and in each the commonest values."""
    rows = tallies.by_value(store, model, field, only)
    of_intent: Counter[str | None] = Counter()
    of_value: Counter[Value | None] = Counter()
    for intent_id, value, _, n_requests in rows:
        if value is not None:
            of_intent[intent_id] += n_requests
            of_value[value] += n_requests
    total, n_cells = of_value.total(), len(of_intent) * len(of_value)

    def cell(intent_id: str | None, value: Value | None, count: int, n_requests: int) -> Cell:
        size = of_intent[intent_id]
        share = 0 if value is None else n_requests / max(size, 1)
        usual = of_value[value] / max(total, 1)
        is_unusual = share > MIN_LIFT * usual and bdtrc(n_requests - 1, size, usual) * n_cells < FALSE_ALARMS
        return Cell(
            intent_id=intent_id,
            value=value,
            count=count,
            n_requests=n_requests,
            share=share,
            usual_share=usual,
            is_unusual=bool(is_unusual),
        )

    cells = [cell(*row) for row in rows]
    return sorted(
        cells, key=lambda each: (-of_intent[each.intent_id], each.intent_id or "", -each.count, repr(each.value))
    )


def means(store: Store, model: Model, field: str, only: Filter) -> Means:
    if not (rows := tallies.moments(store, model, field, only)):
        return Means(mean=None, items=[])
    _, counts, sums, squares = zip(*rows, strict=True)
    mean = math.fsum(sums) / sum(counts)
    deviation = math.sqrt(max(math.fsum(squares) / sum(counts) - mean**2, 0))

    def item(intent_id: str | None, count: int, total: float) -> IntentMean:
        distance = abs(total / count - mean) / deviation if deviation else 0
        chance = 2 * float(ndtr(-distance * math.sqrt(count)))
        is_unusual = distance >= MIN_DEVIATIONS and chance * len(rows) < FALSE_ALARMS
        return IntentMean(intent_id=intent_id, count=count, mean=total / count, is_unusual=is_unusual)

    return Means(mean=mean, items=sorted((item(*row[:3]) for row in rows), key=lambda each: (each.mean, -each.count)))
