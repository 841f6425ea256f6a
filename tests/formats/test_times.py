from datetime import date, time

import pytest

from app.formats.errors import FormatError
from tests.formats.files import load, workbook


def dates(*values, **options):
    return load("text\ttime\n" + "".join(f"hi\t{value}\n" for value in values), "log.tsv", **options)


@pytest.mark.parametrize(
    "value",
    [
        "2025-01-31T18:00:00Z",
        "2025-01-31 18:00",
        "2025-01-31T23:30:00+0530",
        "2025-01-31 10:00:00 PST",
        "2025/01/31 18:00:00 UTC",
        "20250131180000",
        "1738346400",
        "1738346400.0",
        "1738346400000",
        "1.7383464e+15",
        "45688.75",
        "31/01/2025 18:00",
        "1/31/25 6:00 PM",
        "31.01.2025, 18:00",
        "31.1.2025 18.00",
        "Fri, 31 Jan 2025 19:00:00 +0100",
        "Fri Jan 31 2025 19:00:00 GMT+0100 (Central European Time)",
    ],
)
def test_one_moment_is_read_however_it_is_written(value):
    assert dates(value).times == ["2025-01-31T18:00:00+00:00"]


@pytest.mark.parametrize(
    "content",
    [
        "Date,Time,Text\n2025-01-31,18:00,hi\n",
        "Date,Time,Text\n1/31/2025,6:00 PM,hi\n",
        "timestamp,time,text\n2025-01-31T18:00Z,19:00,hi\n",
        "timestamp,time,text\n1738346400,19:00,hi\n",
        workbook(Log=[["Date", "Time", "Text"], [date(2025, 1, 31), time(18), "hi"]]),
    ],
    ids=["iso", "written", "whole timestamp", "epoch", "workbook"],
)
def test_a_date_takes_its_time_of_day_from_the_column_beside_it(content):
    assert load(content).times == ["2025-01-31T18:00:00+00:00"]


@pytest.mark.parametrize(("last", "first"), [("13/02/2025", "2025-02-01"), ("02/13/2025", "2025-01-02")])
def test_a_late_date_settles_the_order_of_day_and_month(last, first):
    assert dates(*["01/02/2025"] * 3000, last).times[0].startswith(first)


def test_dates_that_can_all_be_read_two_ways_need_the_option():
    with pytest.raises(FormatError, match=r"'01/02/2025' at line 3 .*`day_first`"):
        dates("01/01/2025", "01/02/2025")
    assert dates("01/02/2025", day_first=True).times == ["2025-02-01T00:00:00+00:00"]


@pytest.mark.parametrize(
    "value", ["soon", "10:30", "12", "31/31/2025", "31 Jan 2025 10:00 IST", "1e999", "0001-01-01T00:00:00"]
)
def test_what_is_no_date_is_reported_or_in_a_named_column_refused(value):
    loaded = dates(value)
    assert loaded.times == [None]
    assert f"{value!r} at line 2" in loaded.report.notes[0]
    with pytest.raises(FormatError, match="line 2 is not a date"):
        dates(value, time_column="time")
