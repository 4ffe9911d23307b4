"""A second look at a long panel, as the means of a few periods at a time.

It reaches further into the past than a window does, and its fit is not led by day-to-day wiggles.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.days import WEEK, is_daily
from mfcausal.model.ensemble import least_squares_share
from mfcausal.model.windows import USUAL_REACH
from mfcausal.uncertainty.design import Problem, hide
from mfcausal.uncertainty.distribution import Errors, row_variances


class Pace(NamedTuple):
    periods: int  # in each mean
    shortest_treatment: int  # a shorter one is told by the recent past


# Whole weeks cancel the weekdays, and turn a year into a season that the network can follow.
USUAL_PACE, WEEKLY_PACE = Pace(4, 24), Pace(WEEK, 2 * WEEK)


class Coarse(NamedTuple):
    means: Floats  # (unit, span), with the first look's fills; NaN where a span has a gap
    target: Mask  # spans that are mostly filled
    spans: Ints  # (period,): the span of each period, or -1

    @property
    def problem(self) -> Problem:
        return hide(self.means, self.target), self.target

    def shift(self, target: Mask, errors: Errors, second: Floats, second_errors: Errors) -> Floats:
        """How far to move each of the first look's fills toward the second's, by their predicted errors."""
        unit, period = np.nonzero(target)
        span = self.spans[period]
        covered = self.target[unit, span] & (span >= 0)
        group = unit[covered] * self.target.shape[1] + span[covered]  # each cell's flat place in `means`
        cells = np.bincount(group, minlength=self.target.size)
        share = least_squares_share(
            _variance_of_sum(errors, covered), _variance_of_sum(second_errors, cells[self.target.ravel()])
        )
        # A span's move goes to its cells by their variances: more to a peak, little to a closed day.
        variance = row_variances(errors.parts.values())[covered] + 1e-300
        part = variance / (np.bincount(group, variance)[group] / cells[group])
        moves = np.zeros(len(unit))
        moves[covered] = share * part * (second - self.means).take(group)
        return moves


def coarsen(values: Floats, target: Mask) -> Coarse | None:
    """`values` has the first look's fills. None unless both the panel and its treatment are long."""
    length = target.sum(1).max()
    if values.shape[1] <= USUAL_REACH.periods or length < WEEKLY_PACE.shortest_treatment:
        return None
    pace = WEEKLY_PACE if is_daily(values[:, -USUAL_REACH.periods :]) else USUAL_PACE
    if length < pace.shortest_treatment:
        return None
    periods = np.flatnonzero(~np.isnan(values).all(0))
    # A span starts where the treatment does.
    periods = periods[target[:, periods].any(0).argmax() % pace.periods :]
    spans = np.full(values.shape[1], -1)
    spans[periods] = np.arange(len(periods)) // pace.periods
    starts, lengths = np.arange(0, len(periods), pace.periods), np.bincount(spans[periods])
    means = np.add.reduceat(values[:, periods], starts, axis=1) / lengths
    filled = np.add.reduceat(target[:, periods], starts, axis=1, dtype=int) > lengths / 2
    whole = ~np.isnan(means)
    seen = whole & ~filled
    wanted = whole & filled & seen.any(0) & seen.any(1, keepdims=True)
    return Coarse(np.where(seen | wanted, means, np.nan), wanted, spans) if wanted.any() else None


def _variance_of_sum(errors: Errors, weights: Ints | Mask) -> float:
    return errors.spread(sparse.csr_array(weights[None], dtype=float))[0].item() ** 2
