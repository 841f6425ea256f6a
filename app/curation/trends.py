"""Volume by intent over time, and each intent's share in one period against another. Days are in UTC."""

from collections import Counter
from collections.abc import Sequence
from datetime import date, timedelta
from typing import Literal

from pydantic import BaseModel, Field

from app.errors import InvalidError
from app.store.tables import Intent

Interval = Literal["day", "week", "month"]
MAX_BUCKETS = 400
DEFAULT_DAYS = 7
DAY = timedelta(days=1)
EARLIEST, LATEST = date(1900, 1, 1), date(2200, 1, 1)


class TrendQuery(BaseModel, extra="forbid"):
    interval: Interval = "day"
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
    n_utterances: int


class IntentTrend(BaseModel):
    intent_id: str | None = Field(description='Null for "none of these".')
    name: str | None
    known: bool
    count: int
    baseline_count: int
    share: float
    baseline_share: float
    change: float = Field(description="`share` less `baseline_share`; 0 if either period has no rows.")
    counts: list[int] = Field(description="The volume in each of `buckets`.")


class Trends(BaseModel):
    period: Period | None = Field(description="Null when no row has a timestamp.")
    baseline: Period | None
    buckets: list[date] = Field(
        description=f"The first day of each interval up to the period's end; {MAX_BUCKETS} at most."
    )
    items: list[IntentTrend] = Field(description="Risers first.")


def trends(volumes: Sequence[tuple[date, str | None, int]], intents: Sequence[Intent], query: TrendQuery) -> Trends:
    if not (volumes := [volume for volume in volumes if EARLIEST <= volume[0] <= LATEST]):
        return Trends(period=None, baseline=None, buckets=[], items=[])
    days = [day for day, _, _ in volumes]
    end = query.end or max(days)
    start = query.start or end - (DEFAULT_DAYS - 1) * DAY
    baseline_end = query.baseline_end or start - DAY
    period, counts = _period(volumes, start, end)
    baseline, baseline_counts = _period(volumes, query.baseline_start or baseline_end - (end - start), baseline_end)

    buckets = [_bucket(end, query.interval)]
    while buckets[0] > min(days) and len(buckets) < MAX_BUCKETS:
        buckets.insert(0, _bucket(buckets[0] - DAY, query.interval))
    series: Counter[tuple[str | None, date]] = Counter()
    for day, intent_id, rows in volumes:
        series[intent_id, _bucket(day, query.interval)] += rows

    def trend(intent_id: str | None, name: str | None, known: bool) -> IntentTrend:
        share = counts[intent_id] / max(period.n_utterances, 1)
        baseline_share = baseline_counts[intent_id] / max(baseline.n_utterances, 1)
        return IntentTrend(
            intent_id=intent_id,
            name=name,
            known=known,
            count=counts[intent_id],
            baseline_count=baseline_counts[intent_id],
            share=share,
            baseline_share=baseline_share,
            change=share - baseline_share if period.n_utterances and baseline.n_utterances else 0,
            counts=[series[intent_id, bucket] for bucket in buckets],
        )

    items = [
        *(trend(each.id, each.name, each.known) for each in intents if not each.dismissed),
        trend(None, None, False),
    ]
    return Trends(period=period, baseline=baseline, buckets=buckets, items=sorted(items, key=lambda item: -item.change))


def _period(
    volumes: Sequence[tuple[date, str | None, int]], start: date, end: date
) -> tuple[Period, Counter[str | None]]:
    if start > end:
        raise InvalidError(
            f"A period cannot start on {start} and end on {end}. Give a start that is not after the end."
        )
    counts: Counter[str | None] = Counter()
    for day, intent_id, rows in volumes:
        counts[intent_id] += rows * (start <= day <= end)
    return Period(start=start, end=end, n_utterances=counts.total()), counts


def _bucket(day: date, interval: Interval) -> date:
    return day - {"day": 0, "week": day.weekday(), "month": day.day - 1}[interval] * DAY
