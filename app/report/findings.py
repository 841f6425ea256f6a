"""What the report says, gathered from the same answers as the API gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice

from app.curation import breakdowns
from app.curation.breakdowns import Cell, Means, MetadataField, Value
from app.curation.coverage import Coverage, coverage, traffic
from app.curation.examples import examples_of
from app.curation.filtering import FilterQuery
from app.curation.trends import MAX_BUCKETS, IntentTrend, TrendQuery, Trends, trends
from app.store import Store, corpora, filters, models, tallies
from app.store.filters import Filter
from app.store.tables import Intent, Model, now

TOP_REASONS, MAX_RISERS = 10, 5
BASELINE_WEEKS = 4
"""Against one week alone, a rise that began ten days ago would not show."""
MAX_FIELDS, MAX_NUMBERS = 4, 2
SHOWN_VALUES = 5
MIN_FOR_MEAN = 5
"""The mean of fewer requests is left out, unless it is unusual even so."""
MAX_COLUMNS = 42
"""In a riser's chart. With more days than this, it shows weeks."""


@dataclass(frozen=True)
class Reason:
    intent: Intent
    count: int
    share: float


@dataclass(frozen=True)
class Riser:
    trend: IntentTrend
    volumes: list[int]
    n_recent: int
    """The volumes that fall in the period."""


@dataclass(frozen=True)
class Split:
    """The requests by a field of text."""

    field: str
    usual: dict[Value | None, float]
    """The share of each of the commonest values."""
    shares: dict[str | None, dict[Value | None, float]]
    """The same, by intent."""
    unusual: list[Cell]
    """The plainest first."""


@dataclass(frozen=True)
class Findings:
    title: str
    model: Model
    made_on: date
    span: tuple[date, date] | None
    unit: str
    total: int
    reasons: list[Reason]
    top: list[Reason]
    names: dict[str, str]
    examples: dict[str, list[str]]
    groups: list[tuple[str, float, list[Reason]]]
    """Each with its share of the requests."""
    has_known: bool
    coverage: Coverage
    trends: Trends
    risers: list[Riser]
    splits: list[Split]
    means: dict[str, Means]


def gather(store: Store, model: Model, query: FilterQuery, field_names: Sequence[str]) -> Findings:
    only = query.only(store, model.corpus_id)
    fields = _chosen_fields(store, model, field_names)
    intents = [intent for intent in models.intents(store, model) if not intent.dismissed]
    sizes = tallies.sizes(store, model, only)
    counts = requests = traffic(sizes)
    total = sum(requests.values())
    if by_conversation := model.unit == "conversation" and model.counts["n_conversations"] > 0:
        counts = {intent_id: size.n_conversations for intent_id, size in sizes.items()}
        total = tallies.count_conversations(store, model, only)
    reasons = [Reason(each, counts[each.id], counts[each.id] / total) for each in intents if counts.get(each.id)]
    reasons.sort(key=lambda reason: -reason.count)

    changes = trends(
        store, model, TrendQuery(**query.model_dump(include=set(FilterQuery.model_fields))), BASELINE_WEEKS
    )
    risers = [_riser(item) for item in changes.items if item.is_rising and item.intent_id][:MAX_RISERS]
    quoted = {reason.intent.id for reason in reasons[:TOP_REASONS]} | {riser.trend.intent_id for riser in risers}
    return Findings(
        title=corpora.get(store, model.corpus_id).name,
        model=model,
        made_on=now().date(),
        span=(changes.buckets[0], changes.buckets[-1]) if 0 < len(changes.buckets) < MAX_BUCKETS else None,
        unit="conversation" if by_conversation else "request",
        total=total,
        reasons=reasons,
        top=reasons[:TOP_REASONS],
        names={intent.id: intent.name for intent in intents},
        examples=examples_of(store, model, [intent for intent in intents if intent.id in quoted], only),
        groups=_groups(reasons, requests),
        has_known=any(intent.known for intent in intents),
        coverage=coverage(store, model, only, sizes),
        trends=changes,
        risers=risers,
        splits=[_split(store, model, field.name, only) for field in fields if not field.is_number],
        means={field.name: _means(store, model, field.name, only) for field in fields if field.is_number},
    )


def _chosen_fields(store: Store, model: Model, names: Sequence[str]) -> list[MetadataField]:
    fields = breakdowns.fields(store, model)
    for name in names:
        filters.check_field(store, model.corpus_id, name)
    if names:
        return [field for field in fields if field.name in names]
    varied = sorted((field for field in fields if len(field.commonest) > 1), key=lambda field: len(field.commonest))
    numbers = [field for field in varied if field.is_number][:MAX_NUMBERS]
    return [*numbers, *(field for field in varied if not field.is_number)][:MAX_FIELDS]


def _groups(reasons: Sequence[Reason], requests: Mapping[str | None, int]) -> list[tuple[str, float, list[Reason]]]:
    members: dict[str, list[Reason]] = {}
    for reason in reasons:
        if reason.intent.group:
            members.setdefault(reason.intent.group, []).append(reason)
    total = sum(requests.values())
    groups = [(name, sum(requests[each.intent.id] for each in own) / total, own) for name, own in members.items()]
    return sorted(groups, key=lambda group: -group[1])


def _riser(trend: IntentTrend) -> Riser:
    """The period is the last seven days."""
    if len(trend.counts) <= MAX_COLUMNS:
        return Riser(trend, trend.counts, 7)
    ends = range(len(trend.counts), 6, -7)[:MAX_COLUMNS]
    return Riser(trend, [sum(trend.counts[end - 7 : end]) for end in reversed(ends)], 1)


def _split(store: Store, model: Model, field: str, only: Filter) -> Split:
    cells = [cell for cell in breakdowns.breakdown(store, model, field, only) if cell.value is not None]
    usual = {cell.value: cell.usual_share for cell in sorted(cells, key=lambda cell: -cell.usual_share)}
    shares: dict[str | None, dict[Value | None, float]] = {}
    for cell in cells:
        shares.setdefault(cell.intent_id, {})[cell.value] = cell.share
    unusual = [cell for cell in cells if cell.is_unusual and cell.intent_id]
    unusual.sort(key=lambda cell: cell.n_requests * (cell.usual_share / cell.share - 1))
    return Split(field, dict(islice(usual.items(), SHOWN_VALUES)), shares, unusual)


def _means(store: Store, model: Model, field: str, only: Filter) -> Means:
    means = breakdowns.means(store, model, field, only)
    items = [item for item in means.items if item.intent_id and (item.count >= MIN_FOR_MEAN or item.is_unusual)]
    return Means(mean=means.mean, items=items)
