"""Find, from the numbers alone, the rows that are sums of other rows or copies of them."""

from math import log

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask

TOLERANCE = 0.01
FEWEST_PERIODS, MOST_PERIODS = 8, 60  # that are compared
# Only the largest units are tried: this many, or more in a small panel, so that the search goes unnoticed.
FEWEST_TRIED, TRIED_CELLS = 4, 200_000
MOST_SUSPECTS = 200
MOST_CHOICES = 2000  # among more units, only a sum of them all is looked for
CLOSER = 10  # how much better the parts must fit than a multiple of the largest one does
LEAST_EVIDENCE = 10  # log odds against chance, after allowing for all the sets that could have been picked


def sums(outcome: Floats, suspects: Mask | None = None) -> dict[int, Ints]:
    """The rows that add up to each row that is a sum; one sum inside another counts by its parts.

    The `suspects` are tried whatever their size, and need only add up.
    """
    if len(outcome) < 3:  # a sum and two parts
        return {}
    suspects = np.zeros(len(outcome), bool) if suspects is None else suspects
    values, seen = _sample(outcome)
    size, signed = np.abs(values).sum(axis=1), values.min() < 0 < values.max()
    steps = np.diff(np.unique(values[:: 1 + len(values) // MOST_CHOICES]))
    rounding = max(steps.min(initial=1) / 2, 1e-9)
    order = size.argsort()
    tried = np.union1d(
        order[-max(FEWEST_TRIED, TRIED_CELLS // values.size) :], order[suspects[order]][-MOST_SUSPECTS:]
    )
    plain, found = size > 0, {}
    tried = tried[plain[tried]]
    for row in tried[size[tried].argsort()]:
        pool = np.flatnonzero(plain & (size != size[row]) & (signed | (size < size[row])))
        if len(pool) < 2 or (
            not signed and np.partition(size[pool], 1)[:2].sum() > (1 + TOLERANCE) * size[row]
        ):
            continue
        parts = _parts(values[row, seen[row]], values[pool][:, seen[row]], rounding, suspects[row])
        if parts is not None:
            found[int(row)], plain[row] = pool[parts], False
    return found


def copies(outcome: Floats, originals: Mask) -> dict[int, Ints]:
    """The other rows that repeat each of the `originals`, if it varies too much for that to be chance."""
    rows = np.flatnonzero(originals)
    with np.errstate(over="ignore", invalid="ignore"):  # uneven weights, since plain counts often tie
        totals = np.nansum(outcome * np.sqrt(np.linspace(0.5, 1, outcome.shape[1])), axis=1)
    others = np.flatnonzero(~originals & np.isin(totals, totals[rows]))
    found = {}
    for row in rows[np.isin(totals[rows], totals[others])]:
        if len(np.unique(outcome[row])) >= FEWEST_PERIODS:
            alike = others[totals[others] == totals[row]]
            same = np.isclose(outcome[alike], outcome[row], rtol=0, atol=0, equal_nan=True).all(axis=1)
            found[int(row)] = alike[same]
    return found


def _sample(outcome: Floats) -> tuple[Floats, Mask]:
    """Evenly spaced periods, scaled, with zero in each gap. A sum may or may not count a gap as zero."""
    seen = ~np.isnan(outcome)
    periods = np.flatnonzero(seen[seen.any(axis=1)].all(axis=0))
    if len(periods) < max(FEWEST_PERIODS, seen.shape[1] / 2):
        periods = np.arange(seen.shape[1])
    periods = periods[:: -(-len(periods) // MOST_PERIODS)]
    values = np.nan_to_num(outcome[:, periods], copy=False)
    return values / (np.abs(values).max() + 1e-300), seen[:, periods]


def _parts(total: Floats, pool: Floats, rounding: float, suspected: bool) -> Ints | None:
    if _is_sum(total, pool, rounding, LEAST_EVIDENCE):
        return np.arange(len(pool))
    if len(pool) > MOST_CHOICES:
        return None
    from scipy.optimize import nnls  # slow to import

    try:
        parts = np.flatnonzero(nnls(pool.T, total)[0] > 0.5)
    except RuntimeError:  # no convergence, which an exact sum would have had
        return None
    doubt = 0 if suspected else LEAST_EVIDENCE + len(parts) * log(len(pool))
    return parts if _is_sum(total, pool[parts], rounding, doubt) else None


def _is_sum(total: Floats, parts: Floats, rounding: float, doubt: float) -> bool:
    """Units that move in proportion, and small counts, often add up by chance."""
    if len(parts) < 2:
        return False
    miss = np.abs(total - parts.sum(axis=0)).mean()
    if miss > TOLERANCE * np.abs(total).mean():
        return False
    if not doubt:
        return bool(miss <= len(parts) * rounding)
    largest = parts[np.abs(parts).sum(axis=1).argmax()]
    closer = np.median(np.abs(total - largest * (largest @ total) / (largest @ largest))) / (miss + rounding)
    return bool(closer > CLOSER and len(total) * log(closer) > doubt)
