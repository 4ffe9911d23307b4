"""Points in time, and the calendars of weeks, months and quarters that numbers may stand for."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats
from mfcausal.errors import PanelError

MONTHS_IN = {"m": 1, "month": 1, "q": 3, "qtr": 3, "quarter": 3, "h": 6, "s": 6}
WEEK = ("w", "wk", "week", "cw", "kw")

Label = Callable[[int, int], Any]  # from a year and a part of it


@dataclass(frozen=True, eq=False)
class Times:
    """Where some labels lie in time, and how to spell others like them."""

    at: Floats  # seconds since 1970 for dates, else the labels' own numbers
    spell: Callable[[Floats], Sequence[Any] | pd.Index]  # from the scale of `clock`
    dated: bool = False
    local: Floats | None = None  # for zoned dates, what the clock on the wall read

    @property
    def clock(self) -> Floats:
        return self.at if self.local is None else self.local


def seconds(dates: pd.DatetimeIndex) -> Floats:
    return dates.as_unit("us").asi8 / 1e6


def dates_at(clock: Floats) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(np.round(clock * 1e6).astype("int64").view("datetime64[us]"))


def parsed_dates(texts: list[str], form: str) -> pd.DatetimeIndex | None:
    try:
        dates = pd.to_datetime(texts, format=form, utc=True).tz_localize(None)
    except ValueError:
        return None
    return None if dates.hasnans else dates


def from_numbers(numbers: Floats) -> Times:
    if not np.isfinite(numbers).all():
        raise PanelError("A period is missing or infinite. Give every period a number or a date.")
    if (numbers != np.round(numbers)).any():
        return Times(numbers, lambda at: np.round(at, 6).tolist())
    return _from_codes(numbers.astype("int64")) or Times(
        numbers, lambda at: np.round(at).astype(int).tolist()
    )


def _from_codes(codes: np.ndarray) -> Times | None:
    """Integers such as 20191231, 201912, 201952 and 20194: a year, then a day, month, week or quarter."""
    digits = len(str(codes.max())) - 4
    if digits not in (1, 2, 4):
        return None
    years, parts = np.divmod(codes, 10**digits)
    if years.min() < 1800 or years.max() > 2200:
        return None
    if digits == 4:
        dates = parsed_dates(codes.astype(str).tolist(), "%Y%m%d")
        if dates is None:
            return None
        return Times(seconds(dates), lambda at: dates_at(at).strftime("%Y%m%d").astype(int), True)
    if parts.max() > (4 if digits == 1 else 53) or (parts.min() == 0 and parts.max() <= 12):
        return None
    kind = "q" if digits == 1 else "m" if parts.max() <= 12 else "w"
    return from_parts(years.tolist(), parts.tolist(), kind, lambda year, part: year * 10**digits + part)


def from_parts(years: list[int], parts: list[int], kind: str, label: Label) -> Times:
    """Parts of years as dates or, in a calendar of their own (13 periods, 52 weeks every year), as counts."""
    if kind in WEEK and (weeks := _iso_weeks(years, parts, label)):
        return weeks
    months = MONTHS_IN.get(kind)
    if months and min(parts) >= 1 and max(parts) * months <= 12:
        starts = ((np.array(years) - 1970) * 12 + (np.array(parts) - 1) * months).astype("datetime64[M]")
        return Times(
            starts.astype("datetime64[s]").astype(float),
            lambda at: [label(day.year, (day.month - 1) // months + 1) for day in dates_at(at)],
            True,
        )
    low, cycle = min(parts), max(parts) - min(parts) + 1
    counts = np.array(years) * float(cycle) + parts - low
    return Times(counts, lambda at: [label(round(n) // cycle, round(n) % cycle + low) for n in at])


def _iso_weeks(years: list[int], weeks: list[int], label: Label) -> Times | None:
    try:
        days = [pd.Timestamp.fromisocalendar(*week, 1) for week in zip(years, weeks, strict=True)]
    except ValueError:
        return None
    if 53 not in weeks and (pd.date_range(min(days), max(days), freq="7D").isocalendar().week == 53).any():
        return None
    at = seconds(pd.DatetimeIndex(days))
    return Times(at, lambda at: [label(*day.isocalendar()[:2]) for day in dates_at(at)], True)
