"""Daily data: how to tell it, and how to bring last year's holidays into a window shorter than a year."""

import numpy as np

from mfcausal.arrays import Floats, Ints
from mfcausal.model.kernels import autocorrelation, find_season
from mfcausal.model.view import mean

WEEK = 7
YEAR = 52 * WEEK
LEAST_WEEKLY_CORRELATION = 0.1
RUN_UP = 4 * WEEK  # ordinary days, against which last year's holidays stand out
LONGEST_TEST = 8 * WEEK  # a longer one would leave too little of the recent past


def is_daily(values: Floats) -> bool:
    """Whether the periods repeat every seven."""
    change = np.diff(values[None])
    change, seen = np.nan_to_num(change), ~np.isnan(change)
    change = (change - mean(change, seen, 2)) * seen  # steady growth is correlated at every lag
    change /= np.abs(change).mean(2, keepdims=True) + 1e-300
    cycle, strength = find_season(autocorrelation(change.clip(-5, 5)))
    return cycle.item() % WEEK == 0 and strength.item() > LEAST_WEEKLY_CORRELATION


def with_last_year(visible: Floats, columns: Ints, wanted: Ints) -> Ints:
    """Trade the oldest of a window's successive `columns` for the days a year before the `wanted` ones.

    They move by whole weeks, so the weekdays run on across the seam.
    """
    length, stop = wanted[-1] + 1 - wanted[0], wanted[-1] + 1 - YEAR
    if length > LONGEST_TEST or not 0 < stop <= columns[0] or not is_daily(visible[:, columns]):
        return columns
    traded = min(length + RUN_UP, stop)
    shift = (columns[traded] - stop) // WEEK * WEEK
    return np.concatenate([columns[:traded] - shift, columns[traded:]])
