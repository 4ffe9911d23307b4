"""The periods that an otherwise regular calendar lacks."""

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints
from mfcausal.panel.times import dates_at, seconds

_DAY = 86_400.0
_MONTH = 365.25 / 12 * _DAY
_NONE = np.empty(0)


def find_gaps(at: Floats, clock: Floats, dated: bool) -> tuple[Ints, Floats] | None:
    """For each absent period, the position of the period before it and its own time on the clock.

    `at` is ascending. None means that the spacing is uneven in a way that no calendar explains.
    """
    nothing = (_NONE.astype(np.intp), _NONE)
    if len(at) < 3:
        return nothing
    monthly = dated and _is_monthly(clock)
    # Clocks change in summer: days are even on the wall, hours in absolute time.
    scale = np.round((clock - clock[0]) / _MONTH) if monthly else at
    if dated and not monthly and np.diff(at).min() > 0.9 * _DAY:
        scale = np.round((clock - clock[0]) / _DAY) * _DAY
    spaces = np.diff(scale)
    step = spaces[spaces < 1.2 * spaces.min()].mean()
    strides = np.round(spaces / step)
    if np.abs(spaces / step - strides).max() > 0.15 or strides.sum() > 30 * len(at):
        return nothing if _repeats(np.round(spaces / spaces.min(), 1)) else None
    if strides.max() == 1 or _repeats(strides):
        return nothing
    present = np.concatenate([[0], np.cumsum(strides)]).astype(np.intp)
    cycles = [12 / step] if monthly else [_DAY / step, 7 * _DAY / step] if dated else []
    absent = _absent(present, cycles)
    before = np.searchsorted(present, absent) - 1
    if len(absent) > len(at) or len(np.unique(before)) >= len(spaces) / 2:
        return None
    ahead = (absent - present[before]) * step
    return before, _add_months(clock, before, ahead) if monthly else clock[before] + ahead


def _is_monthly(clock: Floats) -> bool:
    months = np.diff(clock) / _MONTH
    whole = np.round(months)
    in_weeks = not (np.diff(clock) % (7 * _DAY)).any()  # every fourth week is not every month
    return bool(whole.min() >= 1 and np.abs(months - whole).max() < 0.2 and not in_weeks)


def _repeats(strides: Floats) -> bool:
    """Whether the spacing has a rhythm of its own, with a long stride seen at least twice."""
    longest = np.flatnonzero(strides == strides.max())
    if len(longest) < 2:
        return False
    beat = int(longest[1] - longest[0])
    return (len(longest) > 2 or len(strides) >= 2 * beat) and np.array_equal(strides[beat:], strides[:-beat])


def _absent(present: Ints, cycles: list[float]) -> Ints:
    """Steps with no period, but for those that the calendar always skips: nights, weekends, summers."""
    absent = np.setdiff1d(np.arange(present[-1]), present)
    for cycle in (int(cycle) for cycle in cycles if cycle > 1 and float(cycle).is_integer()):
        phases = absent % cycle
        skipped = ~np.isin(phases, present % cycle)
        # One absence proves no habit, unless it is the only weekend of a short panel.
        habit = np.bincount(phases, minlength=cycle)[phases] > 1
        absent = absent[~(skipped & (habit | (cycle == 7 and skipped.sum() == 2)))]
    return absent


def _add_months(clock: Floats, before: Ints, months: Floats) -> Floats:
    known = dates_at(clock)
    offset = pd.offsets.MonthEnd if known.is_month_end.all() else lambda n: pd.DateOffset(months=n)
    return seconds(
        pd.DatetimeIndex([known[i] + offset(round(n)) for i, n in zip(before, months, strict=True)])
    )
