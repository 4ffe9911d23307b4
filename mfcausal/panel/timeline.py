"""A panel's periods in time order, and where a caller's `post` falls among them."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints
from mfcausal.errors import PanelError
from mfcausal.panel.gaps import find_gaps
from mfcausal.panel.labels import matches
from mfcausal.panel.periods import are_periods, read_times
from mfcausal.panel.times import Times, dates_at
from mfcausal.text import count, name_some, period_text


@dataclass(frozen=True, eq=False)
class Timeline:
    labels: pd.Index  # in time order, with any absent periods put in
    at: Floats
    clock: Floats  # differs from `at` for zoned dates
    dated: bool
    given: Ints  # the positions of the periods that the data has
    notes: tuple[str, ...]

    @property
    def span(self) -> str:
        return f"{period_text(self.labels[0])} to {period_text(self.labels[-1])}"

    def locate(self, values: list[Any], what: str) -> Floats:
        """Each value's position: a whole number for a period, a half for a time between or outside them."""
        found = matches(self.labels, values)
        return np.array(
            [hits[0] if hits else self._place(v, what) for v, hits in zip(values, found, strict=True)]
        )

    def _place(self, value: Any, what: str) -> float:
        try:
            times = self._read(value)
            moment = self._on_my_scale(times)
        except (ValueError, TypeError, OverflowError) as error:
            reason = "has a day and a month that cannot be told apart" if "told apart" in str(error) else ""
            raise PanelError(
                f"{what} {period_text(value)!r} {reason or 'is not a period of this panel'}; the periods run "
                f"from {self.span}. Spell it like them{', or as year-month-day' if self.dated else ''}."
            ) from None
        # A date without a zone is read on the panel's own clock.
        zoned = times.local is not None and self.clock is not self.at
        scale = self.at if zoned else self.clock
        moment = times.at[-1] if zoned else moment
        same = np.flatnonzero(np.abs(scale - moment) < 1e-6)
        if len(same):
            return float(same[0])
        if moment > scale[-1] and len(scale) > 1:  # how far ahead matters to anticipation
            return len(scale) - 1.5 + max(1, np.ceil((moment - scale[-1]) / np.median(np.diff(scale)) - 0.1))
        return float((scale < moment).sum()) - 0.5

    def _read(self, value: Any) -> Times:
        """Text that is no date by itself is read among the panel's labels, which settle day against month."""
        if pd.api.types.is_bool(value) or not pd.api.types.is_scalar(value) or pd.isna(value):
            raise TypeError(value)
        if isinstance(value, str) and self.labels.inferred_type == "string":
            with suppress(PanelError):
                if self.dated and (alone := read_times(pd.Index([value]))).dated:
                    return alone
            with suppress(PanelError):
                return read_times(pd.Index([*self.labels[self.given], value]))
        alone = read_times(pd.Index([value]))
        if isinstance(value, str) and not alone.dated and any(map(str.isalpha, value)):
            raise ValueError(value)  # `week 3` is not period 3 of a panel that counts something else
        return alone

    def _on_my_scale(self, times: Times) -> float:
        """Years and dates convert to each other: 1990.25 is 1 April 1990."""
        moment = float(times.clock[-1])
        if times.dated == self.dated:
            return moment
        if self.dated and 1000 <= moment <= 3000:
            month = np.datetime64(int(np.ceil((moment - 1970) * 12 - 0.1)), "M")
            return float(month.astype("datetime64[s]").astype(float))
        if times.dated and self.at[0] >= 1000 and self.at[-1] <= 3000:
            day = dates_at(times.clock)[-1]
            year = day.year + (day.month - 1 + (day.day - 1) / day.days_in_month) / 12
            nearest = self.at[np.abs(self.at - year).argmin()]
            return float(
                nearest if day.day == 1 and abs(nearest - year) < 0.01 else year
            )  # 1990.08 is rounded
        if times.dated and isinstance(code := times.spell(times.clock)[-1], int | np.integer):
            return float(code)  # a plain number that only looks like 201912
        raise ValueError(moment)


def build_timeline(labels: pd.Index) -> tuple[Timeline, Ints]:
    """The timeline of some labels, and each label's position on it. Two spellings of a time share one."""
    times = read_times(labels)
    at, first, inverse = np.unique(times.at, return_index=True, return_inverse=True)
    clock = at if times.local is None else times.local[first]
    plain = plain_index(labels)
    needs_categories = isinstance(labels, pd.CategoricalIndex) and not are_periods(plain)
    ordered = (labels if needs_categories else plain)[first]
    gaps = find_gaps(at, clock, times.dated)
    given, notes = np.arange(len(at)), []
    if gaps is None:
        notes.append("The periods are unevenly spaced; they are taken as consecutive steps.")
    elif len(gaps[0]):
        before, added = gaps
        names = _like(pd.Index(times.spell(added)), ordered)
        order = np.argsort(np.concatenate([given, before + 0.5]), kind="stable")
        given = np.flatnonzero(order < len(at))
        ordered = ordered.append(names)[order].rename(labels.name)
        at = np.concatenate([at, added + (at - clock)[before]])[order]
        clock = at if times.local is None else np.concatenate([clock, added])[order]
        notes.append(
            f"The calendar lacks {count(len(names), 'period')}, counted as missing for every unit: "
            f"{name_some(names)}."
        )
    return Timeline(ordered, at, clock, times.dated, given, tuple(notes)), given[inverse]


def plain_index(labels: pd.Index) -> pd.Index:
    """Labels without categorical or nullable wrapping."""
    if isinstance(labels, pd.CategoricalIndex):
        labels = labels.astype(labels.categories.dtype)
    if isinstance(labels.dtype, np.dtype) or isinstance(labels, pd.DatetimeIndex | pd.PeriodIndex):
        return labels
    if labels.dtype == "str":
        return labels
    return pd.Index(labels.tolist(), name=labels.name, tupleize_cols=False)


def _like(names: pd.Index, labels: pd.Index) -> pd.Index:
    return names.astype(labels.dtype) if names.dtype.kind == labels.dtype.kind else names
