"""Periods are ordered and spaced as time, however they are spelled."""

import datetime

import numpy as np
import pandas as pd
import pytest

from mfcausal import PanelError
from mfcausal.panel import read_history, read_panel

DAYS = pd.date_range("2020-03-24", periods=12)  # across a change of month and of the clocks
MONTHS = pd.date_range("2019-08", periods=12, freq="MS")
QUARTERS = pd.period_range("2019Q3", periods=12, freq="Q")
WEEKS = pd.date_range("2020-11-16", periods=12, freq="7D")  # 2020 has 53 weeks
DAY_FORMATS = ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d/%m/%y", "%m/%d/%y", "%Y/%m/%d", "%Y%m%d"]
DAY_FORMATS += [
    "%d-%b-%y",
    "%d %B %Y",
    "%b %d, %Y",
    "%d%b%Y",
    "%a %d %b %Y",
    "X%Y.%m.%d",
    "%m/%d/%Y %I:%M %p",
]
MONTH_FORMATS = [
    "%Y-%m",
    "%b %Y",
    "%B %Y",
    "%b-%y",
    "%m/%Y",
    "%m.%Y",
    "%Ym%m",
    "%Y%m",
    "%Y %b",
    "sales_%Y_%m",
]
SPELLINGS = {
    **{form: DAYS.strftime(form) for form in DAY_FORMATS},
    **{form: MONTHS.strftime(form) for form in MONTH_FORMATS},
    **{form: QUARTERS.strftime(form) for form in ("%YQ%q", "%Y-Q%q", "Q%q %Y", "%qQ%y", "%Y%q")},
    **{form: WEEKS.strftime(form) for form in ("%G-W%V", "%G%V", "Week of %Y-%m-%d")},
    **{form: [form.format(n) for n in range(1, 13)] for form in ("{}", "t{}", "Week {}", "wk-{:02}", "{}.0")},
    "event time": [f"t{n:+}" for n in range(-8, 4)],
    "school years": [f"{year}/{(year + 1) % 100:02}" for year in range(1995, 2007)],
    "World Bank": [f"{year} [YR{year}]" for year in range(1995, 2007)],
    "unpadded": [f"{day.month}/{day.day}/{day.year}" for day in DAYS],
    "ranges": WEEKS.to_period("W").astype(str),
    "dates": DAYS,
    "date objects": DAYS.date,
    "zoned": DAYS.tz_localize("Europe/Berlin"),
    "zoned text": DAYS.tz_localize("Europe/Berlin").astype(str),
    "zoned hours": pd.date_range("2020-10-24 21:00", periods=12, freq="h", tz="Europe/Berlin"),
    "month ends": pd.date_range("2019-08", periods=12, freq="ME"),
    "every fourth week": pd.date_range("2020-01-06", periods=12, freq="28D"),
    "periods": QUARTERS,
    "weekly periods": WEEKS.to_period("W"),
    "intervals": pd.interval_range(0, 60, freq=5),
    "durations": pd.to_timedelta(range(12), "D"),
    "fractions": 1990 + np.arange(12) / 4,
    "rounded fractions": (1990 + np.arange(12) / 12).round(2),
    "codes": MONTHS.strftime("%Y%m").astype(int),
    "every fourth year": range(1960, 2008, 4),
    "ordered categories": pd.CategoricalIndex(list("qwertyuiopas"), list("qwertyuiopas"), ordered=True),
}
SHUFFLE = np.random.default_rng(0).permutation(12)


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spelling_changes_nothing(spelling, wide, clean, same):
    labels = pd.Index(SPELLINGS[spelling])
    panel = read_panel(wide.set_axis(labels, axis=1).iloc[:, SHUFFLE], "Lima", labels[8])
    same(panel, clean)
    assert list(panel.periods) == list(labels)
    assert not panel.notes


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_an_absent_period_is_missing_cells(spelling, wide, same):
    labels = pd.Index(SPELLINGS[spelling])
    panel = read_panel(wide.set_axis(labels, axis=1).iloc[:, np.arange(12) != 3], "Lima", labels[8])
    wide[2003] = np.nan
    same(panel, read_panel(wide, "Lima", 2008))
    assert panel.periods.is_unique
    assert "calendar lacks 1 period" in panel.notes[0]
    same(read_panel(wide.set_axis(panel.periods, axis=1), "Lima", labels[8]), panel)


@pytest.mark.parametrize(
    "labels",
    [
        pd.bdate_range("2024-01-01", periods=12),
        pd.bdate_range("2024-01-01", periods=9),
        pd.date_range("2024-01-01", periods=24, freq="bh"),
        pd.date_range("2020-01", periods=24, freq="BME"),
        pd.date_range("2020-01", periods=24, freq="SMS"),
        [f"{year}-{month:02}" for year in (2019, 2020, 2021) for month in (5, 6, 7, 8)],
        [day for day in range(1, 22) if day % 7 not in (6, 0)],
        [year + quarter / 10 for year in (1990, 1991, 1992) for quarter in (1, 2, 3, 4)],
        [year * 100 + part for year in (2019, 2020) for part in range(1, 14)],
        [year * 100 + week for year, weeks in [(2020, range(45, 53)), (2021, range(1, 9))] for week in weeks],
        [1970, 1980, 1990, 1991, 1992, 1993],
    ],
)
def test_a_calendar_of_its_own_is_left_alone(labels):
    assert list(read_history(pd.DataFrame(1.0, ["a", "b"], labels)).periods) == list(labels)


def test_a_holiday_among_business_days_is_missing():
    days = pd.bdate_range("2024-01-01", periods=25)
    assert list(read_history(pd.DataFrame(1.0, ["a", "b"], days.delete(8))).periods) == list(days)


@pytest.mark.parametrize(
    ("labels", "post"),
    [
        (range(2000, 2012), 2007.5),
        (range(2000, 2012), "2008-01-01"),
        (range(2000, 2012), datetime.date(2007, 6, 1)),
        (pd.date_range("2000", periods=12, freq="YE"), 2008),
        (DAYS, "2020-04-01"),
        (DAYS, "1 April 2020"),
        (DAYS, np.datetime64("2020-03-31T12:00")),
        (SPELLINGS["%d/%m/%Y"], "1/4/2020"),
        (SPELLINGS["%m/%d/%Y"], "4/1/2020"),
        (SPELLINGS["%d/%m/%Y"], pd.Timestamp("2020-04-01")),
        (SPELLINGS["zoned"], "2020-04-01"),
        (SPELLINGS["zoned"], pd.Timestamp("2020-03-31 22:00", tz="UTC")),
        (SPELLINGS["zoned text"], "2020-04-01"),
        (SPELLINGS["month ends"], "Apr 2020"),
        (SPELLINGS["codes"], "2020-04"),
        (SPELLINGS["fractions"], "1992Q1"),
        (SPELLINGS["rounded fractions"], "1990-09"),
        (SPELLINGS["t{}"], 9),
        (QUARTERS, "2021-q3"),
        (QUARTERS, 2021.5),
        (MONTHS, pd.Period("2020-04")),
        (WEEKS, "2021-01-06"),
    ],
)
def test_post_starts_at_the_next_period_however_it_is_spelled(labels, post, wide, clean, same):
    same(read_panel(wide.set_axis(labels, axis=1), "Lima", post), clean)


def test_adoption_dates(long, keys, clean, same):
    long["year"] = DAYS[long.year - 2000]
    long["start"] = pd.Series(DAYS[8], long.index).where(long.city == "Lima")
    same(read_panel(long, adoption="start", **keys), clean)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ([f"{day:02}/03/2020" for day in range(1, 13)], "Day and month cannot be told apart"),
        ([f"{month}/1/20" for month in range(1, 13)], "Day and month cannot be told apart"),
        (DAYS.strftime("%b-%d"), "Day and year cannot be told apart"),
        (pd.date_range("2020-03-01", periods=12).strftime("%y-%m-%d"), "Day and year cannot be told apart"),
        (list("qwertyuiopas"), "no order in time"),
        (
            [f"{side}{n}" for side in ("pre", "post") for n in range(6)],
            "no order in time.*'pre0' and 'post0'",
        ),
        ([f"31/12/{year}" for year in range(63, 75)], "century"),
    ],
)
def test_periods_without_one_reading_are_refused(labels, message, wide):
    with pytest.raises(PanelError, match=message):
        read_panel(wide.set_axis(labels, axis=1), "Lima", labels[8])


def test_an_ambiguous_post_is_refused(wide):
    with pytest.raises(PanelError, match=r"cannot be told apart.*year-month-day"):
        read_panel(wide.set_axis(DAYS, axis=1), "Lima", "01/04/2020")
