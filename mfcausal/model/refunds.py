"""Sales net of returns. A few cells below zero must not keep them from being read as size x path."""

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.model.view import mean
from mfcausal.uncertainty.design import hide

MOST_REFUNDED = 0.03  # of all sales
MOST_REPEATED = 0.4  # of negative cells, those that follow another; a path that crosses zero stays there
LARGER_MOVES = 1.5  # of the larger half of the units, over the smaller half's


def has_refunds(values: Floats, seen: Mask, target: Mask) -> bool:
    """Whether the negative cells are slight and scattered, among units that move in step with their size."""
    negative = values < 0
    if not 0 < -values[negative].sum() < MOST_REFUNDED * values[values > 0].sum():
        return False
    repeated = (negative[:, 1:] & negative[:, :-1]).sum() > MOST_REPEATED * negative.sum()
    slump = (2 * negative.sum(0) > seen.sum(0)).any()
    size = mean(values, seen, 1)[:, 0]
    moves = mean(np.abs(np.diff(values)), seen[:, 1:] & seen[:, :-1], 1)[size.argsort(), 0]
    half = len(moves) // 2
    in_step = moves[len(moves) - half :].sum() > LARGER_MOVES * moves[:half].sum()
    return bool(in_step and not repeated and not slump and (size[target.any(1)] >= 0).all())


def netted(visible: Floats, target: Mask) -> Floats:
    """Each refund is taken off its unit's latest sales, or else the next ones, so that totals are kept."""
    if not ((visible < 0).any() and (visible > 0).any()):
        return visible
    seen = ~np.isnan(visible)
    values = np.where(seen, visible, 0)
    sign = np.sign(values.sum())  # costs may be listed below zero
    values *= sign
    if not has_refunds(values, seen, target):
        return visible
    rows = (values < 0).any(1)
    kept = np.minimum.accumulate(values[rows].cumsum(1)[:, ::-1], axis=1)[:, ::-1].clip(0)
    values[rows] = np.diff(kept, prepend=0)
    return hide(sign * values, ~seen)
