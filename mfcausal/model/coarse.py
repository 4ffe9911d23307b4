"""A second look at a long panel, as the means of a few periods at a time.

It reaches further into the past than a window does, and its fit is not led by day-to-day wiggles.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.ensemble import least_squares_share
from mfcausal.model.windows import USUAL_REACH
from mfcausal.uncertainty.design import Problem, hide
from mfcausal.uncertainty.distribution import Errors

PERIODS_PER_MEAN = 4
SHORTEST_TREATMENT = 24  # periods; a shorter one is told by the recent past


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
        cells = np.bincount(unit[covered] * self.target.shape[1] + span[covered], minlength=self.target.size)
        share = least_squares_share(
            _variance_of_sum(errors, covered), _variance_of_sum(second_errors, cells[self.target.ravel()])
        )
        return np.where(covered, share * (second - self.means)[unit, span], 0)


def coarsen(values: Floats, target: Mask) -> Coarse | None:
    """`values` has the first look's fills. None unless both the panel and its treatment are long."""
    if values.shape[1] <= USUAL_REACH.periods or target.sum(1).max() < SHORTEST_TREATMENT:
        return None
    periods = np.flatnonzero(~np.isnan(values).all(0))
    # A span starts where the treatment does.
    periods = periods[target[:, periods].any(0).argmax() % PERIODS_PER_MEAN :]
    spans = np.full(values.shape[1], -1)
    spans[periods] = np.arange(len(periods)) // PERIODS_PER_MEAN
    starts, lengths = np.arange(0, len(periods), PERIODS_PER_MEAN), np.bincount(spans[periods])
    means = np.add.reduceat(values[:, periods], starts, axis=1) / lengths
    filled = np.add.reduceat(target[:, periods], starts, axis=1, dtype=int) > lengths / 2
    whole = ~np.isnan(means)
    seen = whole & ~filled
    wanted = whole & filled & seen.any(0) & seen.any(1, keepdims=True)
    return Coarse(np.where(seen | wanted, means, np.nan), wanted, spans) if wanted.any() else None


def _variance_of_sum(errors: Errors, weights: Ints | Mask) -> float:
    return errors.spread(sparse.csr_array(weights[None], dtype=float))[0].item() ** 2
