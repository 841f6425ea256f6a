"""Volume by intent over time, and each intent's share in one period against another. Days are in UTC."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Literal

from pydantic import BaseModel, Field
from scipy.special import bdtrc

from app.curation.filtering import FilterQuery
from app.errors import InvalidError
from app.store import Store, models, volumes
from app.store.tables import Intent, Model
from app.store.volumes import Volumes
from models.inference.reasons import Unit

Interval = Literal["day", "week", "month"]
MAX_BUCKETS = 400
DEFAULT_DAYS = 7
FALSE_ALARMS = 0.1
"""The chance that some intent is called a riser when none has changed."""
DAY = timedelta(days=1)
EARLIEST, LATEST = date(1900, 1, 1), date(2200, 1, 1)


class TrendQuery(FilterQuery):
    interval: Interval = "day"
    unit: Unit | None = Field(None, description="What is counted; by default, the model's own unit.")
    source: Literal["uploads", "traffic"] | None = Field(
        None,
        description="Saved traffic holds only what matched nothing, so it counts apart: by default, only if it is all.",
    )
    start: date | None = Field(
        None, ge=EARLIEST, le=LATEST, description="The period's first day; by default, it has 7."
    )
    end: date | None = Field(None, ge=EARLIEST, le=LATEST, description="Its last day; by default, the last with rows.")
    baseline_start: date | None = Field(None, ge=EARLIEST, le=LATEST, description="By default, as long as the period.")
    baseline_end: date | None = Field(
        None, ge=EARLIEST, le=LATEST, description="By default, the day before the period."
    )


class Period(BaseModel):
    start: date
    end: date
    n_utterances: int = Field(description="Requests; turns that were set aside count nowhere.")
    count: int = Field(description="In the unit, of which each `share` is a part.")


class IntentTrend(BaseModel):
    intent_id: str | None = Field(description='Null for "none of these".')
    name: str | None
    known: bool
    count: int
    baseline_count: int
    share: float
    baseline_share: float
    change: float = Field(description="`share` less `baseline_share`; 0 if either period has no rows.")
    is_rising: bool = Field(description="The rise is more than chance would give any of so many intents.")
    counts: list[int] = Field(description="The volume in each of `buckets`.")


class Trends(BaseModel):
    unit: Unit
    period: Period | None = Field(description="Null when no row has a timestamp.")
    baseline: Period | None
    buckets: list[date] = Field(
        description=f"The first day of each interval up to the period's end; {MAX_BUCKETS} at most."
    )
    items: list[IntentTrend] = Field(description="Risers first.")


def trends(store: Store, model: Model, query: TrendQuery, baseline_periods: int = 1) -> Trends:
    """Unless the query says otherwise, the baseline is that many times as long as the period."""
    is_traffic = query.source == "traffic"
    unit = query.unit or ("utterance" if is_traffic else model.unit)  # Saved texts are in no conversation.
    count = volumes.of_conversations if unit == "conversation" else volumes.of_utterances
    only = query.only(store, model.corpus_id)
    daily = count(store, model, only, saved_traffic=is_traffic)
    if not daily.totals and not query.source:
        daily = count(store, model, only, saved_traffic=True)
    if not (days := [day for day in daily.totals if EARLIEST <= day <= LATEST]):
        return Trends(unit=unit, period=None, baseline=None, buckets=[], items=[])

    end = query.end or max(days)
    start = query.start or end - (DEFAULT_DAYS - 1) * DAY
    baseline_end = query.baseline_end or start - DAY
    period = _period(daily, start, end)
    baseline_start = query.baseline_start or baseline_end + DAY - baseline_periods * (end - start + DAY)
    baseline = _period(daily, baseline_start, baseline_end)
    buckets = [_bucket(end, query.interval)]
    while buckets[0] > min(days) and len(buckets) < MAX_BUCKETS:
        buckets.insert(0, _bucket(buckets[0] - DAY, query.interval))

    intents = [each for each in models.intents(store, model) if not each.dismissed]
    items = _compare(daily, intents, period, baseline, buckets, query.interval)
    items.sort(key=lambda item: (not item.is_rising, -item.change))
    return Trends(unit=unit, period=period, baseline=baseline, buckets=buckets, items=items)


def _compare(
    daily: Volumes, intents: Sequence[Intent], period: Period, baseline: Period, buckets: list[date], interval: Interval
) -> list[IntentTrend]:
    counts: Counter[str | None] = Counter()
    baseline_counts: Counter[str | None] = Counter()
    series: Counter[tuple[str | None, date]] = Counter()
    for day, intent_id, count in daily.by_intent:
        if EARLIEST <= day <= LATEST:
            counts[intent_id] += count * (period.start <= day <= period.end)
            baseline_counts[intent_id] += count * (baseline.start <= day <= baseline.end)
            series[intent_id, _bucket(day, interval)] += count

    def trend(intent_id: str | None, name: str | None, known: bool) -> IntentTrend:
        share = counts[intent_id] / max(period.count, 1)
        baseline_share = baseline_counts[intent_id] / max(baseline.count, 1)
        chance = _chance_of_rise(counts[intent_id], baseline_counts[intent_id], period.count, baseline.count)
        return IntentTrend(
            intent_id=intent_id,
            name=name,
            known=known,
            count=counts[intent_id],
            baseline_count=baseline_counts[intent_id],
            share=share,
            baseline_share=baseline_share,
            change=share - baseline_share if period.count and baseline.count else 0,
            is_rising=chance * (len(intents) + 1) < FALSE_ALARMS,
            counts=[series[intent_id, bucket] for bucket in buckets],
        )

    return [*(trend(each.id, each.name, each.known) for each in intents), trend(None, None, False)]


def _chance_of_rise(count: int, baseline_count: int, total: int, baseline_total: int) -> float:
    """That this many or more fall in the period, if each falls there as often as anything else does."""
    if not count:
        return 1
    return float(bdtrc(count - 1, count + baseline_count, total / (total + baseline_total)))


def _period(daily: Volumes, start: date, end: date) -> Period:
    if start > end:
        raise InvalidError(
            f"A period cannot start on {start} and end on {end}. Give a start that is not after the end."
        )
    days = [day for day in daily.totals if start <= day <= end]
    n_utterances, count = sum(daily.requests[day] for day in days), sum(daily.totals[day] for day in days)
    return Period(start=start, end=end, n_utterances=n_utterances, count=count)


def _bucket(day: date, interval: Interval) -> date:
    return day - {"day": 0, "week": day.weekday(), "month": day.day - 1}[interval] * DAY
