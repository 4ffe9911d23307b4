"""Period labels of any type, as points in time."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats
from mfcausal.errors import PanelError
from mfcausal.panel.labels import fold, quoted, tidy
from mfcausal.panel.spellings import from_text
from mfcausal.panel.times import Times, dates_at, from_numbers, seconds


class NoOrderError(PanelError):
    """The labels are not periods at all, as opposed to periods with two readings."""


def read_times(labels: pd.Index) -> Times:
    """Place distinct labels in time, or say why they have no order."""
    if isinstance(labels, pd.CategoricalIndex):
        return _from_categories(labels)
    if isinstance(labels, pd.PeriodIndex):
        return Times(seconds(labels.start_time), lambda at: dates_at(at).to_period(labels.freq), True)
    if isinstance(labels, pd.IntervalIndex):
        starts, width = read_times(labels.left), labels[0].length
        return replace(
            starts, spell=lambda at: [pd.Interval(x, x + width, labels.closed) for x in starts.spell(at)]
        )
    if labels.dtype.kind == "m":
        return Times(
            pd.TimedeltaIndex(labels).total_seconds().to_numpy(), lambda at: pd.to_timedelta(at, "s")
        )
    if labels.dtype.kind == "M":
        return _from_dates(pd.DatetimeIndex(labels))
    if labels.dtype.kind in "biuf":
        return from_numbers(labels.to_numpy(dtype=float))
    if labels.inferred_type == "date":
        return Times(seconds(pd.DatetimeIndex(labels)), lambda at: dates_at(at).date, True)
    if labels.inferred_type == "string":
        return _from_text([tidy(label) for label in labels.tolist()])
    plain = pd.Index(labels.tolist(), tupleize_cols=False)
    return read_times(plain if plain.dtype != object else pd.Index([tidy(label) for label in plain]))


def are_periods(labels: pd.Index, dated: bool = False) -> bool:
    try:
        return read_times(labels).dated or not dated
    except PanelError as error:
        return not isinstance(error, NoOrderError)


def names_time(name: object) -> bool:
    return (
        re.fullmatch(r"(year|yr|quarter|month|week|day|date|time|period|timestamp)s?|t|ds", fold(name))
        is not None
    )


def _from_categories(labels: pd.CategoricalIndex) -> Times:
    try:
        return read_times(labels.astype(labels.categories.dtype))
    except PanelError:
        if not labels.ordered:
            raise
    return Times(
        labels.codes.astype(float),
        lambda at: pd.CategoricalIndex(labels.categories[at.astype(int)], dtype=labels.dtype),
    )


def _from_dates(dates: pd.DatetimeIndex) -> Times:
    if dates.tz is None:
        return Times(seconds(dates), dates_at, True)

    def spell(clock: Floats) -> pd.Index:
        summer = np.ones(len(clock), dtype=bool)
        return dates_at(clock).tz_localize(dates.tz, ambiguous=summer, nonexistent="shift_forward")

    return Times(seconds(dates), spell, True, seconds(dates.tz_localize(None)))


def _from_text(texts: list[str]) -> Times:
    if times := from_text(texts):
        return times
    shapes = pd.Series([re.sub(r"\d+", "0", text) for text in texts])
    examples = [texts[first] for first in shapes.drop_duplicates().index]
    raise NoOrderError(
        f"The periods have no order in time that can be read: {quoted(examples if examples[1:] else texts)}. "
        "Spell them all one way, as numbers or dates (2020-01-31, 2020-01, 2020Q1, t1), or make them an "
        "ordered categorical."
    )
