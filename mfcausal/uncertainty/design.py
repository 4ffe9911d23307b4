"""Facts about who is treated when, and designs derived from it."""

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask

Problem = tuple[Floats, Mask]  # what a method is shown, and the cells that it must predict


def first_targets(target: Mask) -> Ints:
    """Each unit's first target period; the number of periods for a unit with none."""
    return np.where(target.any(axis=1), target.argmax(axis=1), target.shape[1])


def forecast_starts(visible: Floats, target: Mask) -> Ints:
    """Like `first_targets`, but earlier by any gap before them, such as `anticipation` leaves."""
    first, periods = first_targets(target), np.arange(target.shape[1])
    last_seen = np.where(~np.isnan(visible) & (periods < first[:, None]), periods, -1).max(axis=1)
    return np.where(last_seen < 0, first, last_seen + 1)


def anticipated(visible: Floats, target: Mask) -> Mask:
    """The gap before each unit's first target. A placebo must hide it too, or it is the easier problem."""
    periods = np.arange(target.shape[1])
    gap = (periods >= forecast_starts(visible, target)[:, None]) & (periods < first_targets(target)[:, None])
    return gap & target.any(axis=1, keepdims=True)


def control_rows(visible: Floats, target: Mask) -> Ints:
    """The units with no target that are seen both before and during the treatment."""
    seen = ~np.isnan(visible)
    starts = first_targets(target)
    last_start = starts[starts < target.shape[1]].max()
    during = seen[:, target.any(axis=0)].any(axis=1)
    return np.flatnonzero(~target.any(axis=1) & seen[:, :last_start].any(axis=1) & during)


def lead_cells(visible: Floats, target: Mask, leads: int) -> Mask:
    """Each treated unit's last `leads` visible cells before treatment, but never over half of them."""
    rows = np.flatnonzero(target.any(axis=1))
    before = ~np.isnan(visible[rows]) & (np.arange(target.shape[1]) < first_targets(target[rows])[:, None])
    remaining = before[:, ::-1].cumsum(axis=1)[:, ::-1]
    cells = np.zeros_like(target)
    cells[rows] = before & (remaining <= np.minimum(leads, remaining[:, :1] // 2))
    return cells & (~np.isnan(visible) & ~cells).any(axis=0)  # a period needs someone to predict it from


def usual_leads(target: Mask) -> int:
    """As many periods as treatment typically lasts, so that a backdated placebo is as hard; five at least."""
    lengths = target.sum(axis=1)
    return max(int(np.median(lengths[lengths > 0])), 5)


def hide(visible: Floats, cells: Mask) -> Floats:
    return np.where(cells, np.nan, visible)


def backdate(visible: Floats, target: Mask, held_out: Mask) -> Problem:
    """The problem in which each unit's treatment starts at its first held-out cell."""
    periods = np.arange(target.shape[1])
    earlier = (periods >= first_targets(held_out)[:, None]) & (periods < first_targets(target)[:, None])
    gaps = earlier & np.isnan(visible) & ~np.isnan(visible).all(axis=0)
    return hide(visible, held_out), target | held_out | gaps
