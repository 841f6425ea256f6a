"""Timestamps as logs and spreadsheets write them."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, time, timedelta
from functools import cache, lru_cache

from dateutil import parser

from app.formats.errors import FormatError
from app.formats.records import CUSTOMER
from app.formats.rows import Row
from app.formats.source import Source
from app.formats.text import quoted

_LONGEST = 80
_NUMBER = re.compile(r"\d+(?:\.\d+)?(?:[eE]\+?\d+)?")
_NUMERIC_DATE = re.compile(r"(\d\d?)([/.-])(\d\d?)\2(\d{4}|\d\d)(?!\d)[ ,T]*(.*)")
_DOTTED_CLOCK = re.compile(r"^\d\d?(?:\.\d\d){1,2}")
# Numbers are told apart by their size, as times from 1990 to 2099.
_EPOCH_SECONDS = (631_152_000, 4_102_444_800)
_SPREADSHEET_DAYS = (32_874, 73_051)
_SPREADSHEET_ORIGIN = datetime(1899, 12, 30, tzinfo=UTC)
_NO_DATE = datetime(1, 1, 1, tzinfo=UTC)
# JavaScript writes "GMT+0100 (Central European Time)", and dateutil would read that sign backwards.
_ZONE_WORDS = re.compile(r"(?:GMT|UTC)(?=[+-])|\([^()]*\)$")
_ZONE_HOURS = {None: 0, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7, "CET": 1, "CEST": 2}


def dated(rows: Iterable[Row], source: Source, look_ahead: Callable[[], Iterable[Row]]) -> Iterator[Row]:
    """Give each row its timestamp. `look_ahead` reads the file anew, to learn the order of day and month."""

    @cache
    def day_first() -> bool:
        given = source.options.day_first
        return _find_day_first(look_ahead()) if given is None else given

    n_unread, example = 0, ""
    for row in rows:
        if row.time and not row.skip:
            row.timestamp = parse_time(row.time, day_first)
            if row.timestamp is None:
                n_unread += 1
                example = example or f"{quoted(row.time)} at {row.place}"
                if source.options.time_column and row.role == CUSTOMER:
                    raise FormatError(f"{example} is not a date. Write it like 2025-01-31T09:30:00Z.")
        yield row
    if n_unread:
        source.report.note(
            f"Rows kept without a time, because theirs is not a date: {n_unread:,}. The first is {example}."
        )


def date_and_time(date: str, time_of_day: str) -> str:
    """Join a date to the time that another column gives, unless it has one already."""
    day = date.removesuffix(" 00:00:00")  # A workbook's dates come with it.
    return f"{day} {time_of_day}" if day and time_of_day and ":" not in day and not _NUMBER.fullmatch(day) else date


def parse_time(value: str, day_first: Callable[[], bool]) -> datetime | None:
    """Read a date with or without a time of day. One that names no zone is taken as UTC."""
    moment = _parse(value, day_first)
    if moment is None or moment.year == _NO_DATE.year:  # A bare time of day, or what .NET and Go write for none.
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _parse(value: str, day_first: Callable[[], bool]) -> datetime | None:
    if len(value) > _LONGEST:
        return None
    if _NUMBER.fullmatch(value):
        if moment := _from_number(float(value)):
            return moment
        if len(value) not in (8, 14):  # 20250131 and 20250131093000 are dates.
            return None
    else:
        with suppress(ValueError):
            return datetime.fromisoformat(value)
    numeric = _NUMERIC_DATE.fullmatch(value)
    swap = numeric is not None and (numeric[2] == "." or day_first())
    try:
        if numeric is None:
            return _parse_words(value)
        month, day = (numeric[3], numeric[1]) if swap else (numeric[1], numeric[3])
        year = int(numeric[4]) + (2000 if len(numeric[4]) == 2 else 0)
        return datetime.combine(_NO_DATE.replace(year, int(month), int(day)), _time_of_day(numeric[5]))
    except (ValueError, ArithmeticError):
        return None


def _from_number(number: float) -> datetime | None:
    if _SPREADSHEET_DAYS[0] <= number < _SPREADSHEET_DAYS[1]:
        return _SPREADSHEET_ORIGIN + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1e3, 1e6, 1e9):
        if _EPOCH_SECONDS[0] <= number / per_second < _EPOCH_SECONDS[1]:
            return datetime.fromtimestamp(number / per_second, UTC)
    return None


@lru_cache(maxsize=86_400)
def _time_of_day(value: str) -> time:
    return _parse_words(_DOTTED_CLOCK.sub(lambda clock: clock[0].replace(".", ":"), value) or "00:00").timetz()


def _parse_words(value: str) -> datetime:
    moment = parser.parse(_ZONE_WORDS.sub("", value), default=_NO_DATE, tzinfos=_zone_offset)
    moment.utcoffset()  # An offset of a day or more raises only when it is used.
    return moment


def _zone_offset(name: str | None, offset: int | None) -> int:
    if offset is not None:
        return offset
    if name not in _ZONE_HOURS:  # CST, IST and others each name several zones.
        raise ValueError(name)
    return _ZONE_HOURS[name] * 3600


def _find_day_first(rows: Iterable[Row]) -> bool:
    """Decide by the first date that can be read only one way."""
    undecided = None
    for row in rows:
        if (date := _NUMERIC_DATE.match(row.time or "")) and date[2] != ".":
            first, second = int(date[1]), int(date[3])
            if min(first, second) <= 12 < max(first, second):
                return first > second
            if first != second:
                undecided = undecided or row
    if undecided:
        raise FormatError(
            f"The date {quoted(undecided.time)} at {undecided.place} can be read two ways, and no other date in the "
            "file settles it. Set `day_first` to true or false, or `time_column` to `none`."
        )
    return False
