"""Units that are the sum of others, as a region listed beside its states is. Their names need not say so."""

from math import log

import numpy as np
from scipy.optimize import nnls

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.panel.grid import Grid
from mfcausal.panel.totals import TOLERANCE, excluding, is_mentioned
from mfcausal.text import name_some

MOST_PERIODS = 60  # that are compared
# Only the largest units are tried: this many, or more in a small panel, so that the search goes unnoticed.
FEWEST_TRIED, TRIED_CELLS = 4, 200_000
CLOSER = 10  # how much better the parts must fit than a multiple of the largest one does
LEAST_EVIDENCE = 10  # log odds against chance, after allowing for all the sets that could have been picked


def without_overlap(grid: Grid, treated: Mask, untreated: Mask) -> tuple[Mask, list[str]]:
    """The `untreated` cells less those that share the effect, as a treated cell's sum or its part."""
    holding, within = np.zeros_like(untreated), np.zeros_like(untreated)
    for row, parts in sums(grid.outcome).items():
        reached = treated[parts].any(axis=0)
        holding[row] = reached
        within[parts] |= treated[row] & ~reached  # any of the parts may have been the one treated
    holding &= untreated
    untreated, notes = untreated & ~holding, []
    within &= untreated
    if holding.any():
        names = name_some(grid.units[holding.any(axis=1)])
        notes.append(f"Sums that hold a treated unit are no controls while it is treated: {names}.")
    if within.any():
        names = name_some(grid.units[within.any(axis=1)])
        if (untreated & ~within)[:, within.any(axis=0)].any(axis=0).all():
            untreated = untreated & ~within
            notes.append(f"The parts of a treated unit are no controls while it is treated: {names}.")
        else:
            notes.append(
                f"The only controls add up to a treated unit, so they share its effect and the estimate is "
                f"too small: {names}. Add controls from outside it."
            )
    return untreated, notes


def without_sums(grid: Grid, mentioned: list[object]) -> Grid:
    """For planning, where any unit may be treated: a sum would give its rehearsals away."""
    found = np.isin(np.arange(len(grid.units)), list(sums(grid.outcome))) & ~is_mentioned(grid, mentioned)
    return (
        excluding(grid, found, [f"Sums of other units are no controls: {name_some(grid.units[found])}."])
        if found.any()
        else grid
    )


def sums(outcome: Floats) -> dict[int, Ints]:
    """The rows that add up to each row that is a sum. One inside another counts by its parts."""
    outcome = outcome[:, :: -(-outcome.shape[1] // MOST_PERIODS)]
    seen = ~np.isnan(outcome)
    values = np.where(seen, outcome, 0) / (np.abs(outcome[seen]).max(initial=0) + 1e-300)
    size, steps = np.abs(values).sum(axis=1), np.diff(np.unique(values))
    plain, found = size > 0, {}
    rounding = max(steps.min(initial=1) / 2, 1e-9)
    for row in size.argsort()[-max(FEWEST_TRIED, TRIED_CELLS // values.size) :]:
        pool = np.flatnonzero(plain & (size < size[row]))
        parts = _parts(values[row, seen[row]], values[np.ix_(pool, seen[row])], rounding)
        if parts is not None:
            found[int(row)], plain[row] = pool[parts], False
    return found


def _parts(total: Floats, pool: Floats, rounding: float) -> Ints | None:
    if len(pool) < 2 or np.sort(np.abs(pool).sum(axis=1))[:2].sum() > 1.01 * np.abs(total).sum():
        return None
    if _is_sum(total, pool, rounding, choices=0):
        return np.arange(len(pool))
    try:
        parts = np.flatnonzero(nnls(pool.T, total)[0] > 0.5)
    except RuntimeError:  # no convergence, which an exact sum would have had
        return None
    return parts if _is_sum(total, pool[parts], rounding, len(parts) * log(len(pool))) else None


def _is_sum(total: Floats, parts: Floats, rounding: float, choices: float) -> bool:
    """Units that move in proportion, and small counts, often add up by chance."""
    miss = np.abs(total - parts.sum(axis=0)).mean()
    if len(parts) < 2 or miss > TOLERANCE * np.abs(total).mean():
        return False
    largest = parts[np.abs(parts).sum(axis=1).argmax()]
    closer = np.median(np.abs(total - largest * (largest @ total) / (largest @ largest))) / (miss + rounding)
    return bool(closer > CLOSER and len(total) * log(closer) > choices + LEAST_EVIDENCE)
