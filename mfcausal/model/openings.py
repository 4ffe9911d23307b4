"""The zeros that stand for "not open yet". They say nothing of a market's size, or of its noise."""

import numpy as np
from scipy.special import betaln

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.view import mean
from mfcausal.uncertainty.design import hide

CHANCE = 1e-3  # that a unit's zeros would lead by luck, if its cells came in any order
LONGER = 2  # than any later closure of the unit; else the zeros may be a season, and come again


def longest_runs(cells: Mask) -> Ints:
    counted = cells.cumsum(1)
    return (counted - np.maximum.accumulate(counted * ~cells, axis=1)).max(1)


def close_again(zero: Mask, seen: Mask, late: Mask) -> bool:
    """Whether, in some period, being zero marks out the units that opened late."""
    return bool((mean(zero, seen & late, 0) - mean(zero, seen & ~late, 0) >= 0.5).any())


def unopened(visible: Floats, target: Mask) -> Mask:
    """The runs of zeros with which units begin, unless chance or a recurring closure explains them."""
    zero, active = visible == 0, np.abs(visible) > 0
    opened = np.logical_or.accumulate(active, axis=1)
    leading = zero & ~opened
    length = leading.sum(1)
    # Where an opening is what must be predicted, the other units' zeros tell how likely it is.
    if not length.any() or (target & ~opened)[length > 0].any():
        return np.zeros_like(zero)
    zeros, others = zero.sum(1), np.maximum(active.sum(1), 1)
    luck = betaln(zeros + 1, others) - betaln(zeros - length + 1, others)
    varies = visible.max(1, where=active, initial=-np.inf) > visible.min(1, where=active, initial=np.inf)
    late = (luck < np.log(CHANCE)) & varies  # an indicator that switches on is no market
    during = target.any(0)
    if close_again(zero[:, during], (active | zero & opened)[:, during], late[:, None]):
        return np.zeros_like(zero)
    skipped = leading & (late & (length > LONGER * longest_runs(zero & opened)))[:, None]
    needed = during & ~(active | zero & ~skipped).any(0)  # a period needs a cell to predict it from
    return skipped & ~needed


def since_opening(visible: Floats, target: Mask) -> Floats:
    return hide(visible, unopened(visible, target))
