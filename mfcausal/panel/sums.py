"""Find, from the numbers alone, the rows that are sums of other rows or copies of them."""

from collections.abc import Iterator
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
EXACT = 1e-12  # of the largest value


def sums(outcome: Floats, suspects: Mask | None = None) -> dict[int, Ints]:
    """The rows that add up to each row that is a sum; one sum inside another counts by its parts.

    The `suspects` are tried whatever their size, and adding up to within rounding is enough.
    """
    if len(outcome) < 3:  # a sum and two parts
        return {}
    suspects = np.zeros(len(outcome), bool) if suspects is None else suspects
    values, seen = _sample(outcome)
    if not values.size:
        return {}
    sizes, signed = np.abs(values), values.min() < 0 < values.max()
    bulk = sizes.sum(axis=1)
    size = bulk / np.maximum(seen.sum(axis=1), 1)
    steps = np.diff(np.unique(values[:: 1 + len(values) // MOST_CHOICES]))
    rounding = max(steps.min(initial=1) / 2, 1e-9)
    order = size.argsort()
    tried = np.union1d(
        order[-max(FEWEST_TRIED, TRIED_CELLS // values.size) :], order[suspects[order]][-MOST_SUSPECTS:]
    )
    plain, found = size > 0, {}
    tried = tried[plain[tried]]
    for row in tried[size[tried].argsort()]:
        periods = seen[row]
        beside = bulk if periods.all() else sizes[:, periods].sum(axis=1)
        own = beside[row]
        pool = np.flatnonzero(plain & (beside > 0) & (beside != own) & (signed | (beside < own)))
        if len(pool) < 2 or (not signed and np.partition(beside[pool], 1)[:2].sum() > (1 + TOLERANCE) * own):
            continue
        total, others, known = values[row, periods], values[pool][:, periods], seen[pool][:, periods]
        parts = _parts(total, others, known, rounding, suspects[row])
        if parts is not None:
            found[int(row)], plain[row] = pool[parts], False
    return found


def originals(outcome: Floats, rank: Ints) -> Ints:
    """For each row, the one of highest `rank` among its exact copies: itself, unless it has any."""
    with np.errstate(over="ignore", invalid="ignore"):  # uneven weights, since plain counts often tie
        totals = np.nansum(outcome * np.sqrt(np.linspace(0.5, 1, outcome.shape[1])), axis=1)
    order, source = np.argsort(-rank, kind="stable"), np.arange(len(outcome))
    _, first, group = np.unique(totals[order], return_index=True, return_inverse=True)
    tied = order[first[group]] != order
    rows, leaders = order[tied], order[first[group[tied]]]
    values = np.sort(outcome[rows], axis=1)
    varied = (values[:, 1:] > values[:, :-1]).sum(axis=1) + 1 >= FEWEST_PERIODS  # or it may be chance
    rows, leaders = rows[varied], leaders[varied]
    same = np.isclose(outcome[rows], outcome[leaders], rtol=0, atol=0, equal_nan=True).all(axis=1)
    source[rows[same]] = leaders[same]
    return source


def comparable(seen: Mask) -> Iterator[Mask | slice]:
    """The periods in which to compare a sum with its parts, since it may or may not count a gap as zero."""
    yield slice(None)
    if FEWEST_PERIODS <= (complete := seen.all(axis=0)).sum() < len(complete):
        yield complete


def is_near(total: Floats, summary: Floats) -> bool:
    return bool(np.abs(total - summary).sum() <= TOLERANCE * np.abs(total).sum())


def _sample(outcome: Floats) -> tuple[Floats, Mask]:
    """Some periods, scaled, with zero in each gap. They are drawn, since a stride can lock on to a cycle."""
    seen = ~np.isnan(outcome)
    periods = np.flatnonzero((seen & (outcome != 0)).any(axis=0))
    complete = periods[seen[seen.any(axis=1)].all(axis=0)[periods]]
    if len(complete) >= max(FEWEST_PERIODS, len(periods) / 2):
        periods = complete
    if len(periods) > MOST_PERIODS:
        periods = np.sort(np.random.default_rng(0).choice(periods, MOST_PERIODS, replace=False))
    values = np.nan_to_num(outcome[:, periods], copy=False)
    return values / (np.abs(values).max(initial=0) + 1e-300), seen[:, periods]


def _parts(total: Floats, pool: Floats, seen: Mask, rounding: float, suspected: bool) -> Ints | None:
    def add_up(rows: Ints | slice, doubt: float, named: bool) -> bool:
        return any(
            _is_sum(total[periods], pool[rows][:, periods], rounding, doubt, named)
            for periods in comparable(seen[rows])
        )

    if add_up(slice(None), LEAST_EVIDENCE, False):
        return np.arange(len(pool))
    if len(pool) <= MOST_CHOICES:
        for parts in _choices(total, pool, seen):
            if add_up(parts, LEAST_EVIDENCE + len(parts) * log(len(pool)), suspected):
                return parts
    return None


def _choices(total: Floats, pool: Floats, seen: Mask) -> Iterator[Ints]:
    """Likely parts, with gaps as zeros, then as lost values, then without the gaps of those last picked."""
    yield _fit(total, pool)
    if not seen.all():
        filled, times = np.outer(pool @ total / (seen @ total**2 + 1e-300), total), np.arange(len(total))
        for guess, values, known in zip(filled, pool, seen, strict=True):  # a share of the total that drifts
            guess += np.interp(times, times[known], (values - guess)[known])
        yield (parts := _fit(total, filled))
        for periods in list(comparable(seen[parts]))[1:]:
            yield _fit(total[periods], filled[:, periods])


def _fit(total: Floats, pool: Floats) -> Ints:
    from scipy.optimize import nnls  # slow to import

    try:
        return np.flatnonzero(nnls(pool.T, total)[0] > 0.5)
    except RuntimeError:  # no convergence, which an exact sum would have had
        return np.arange(0)


def _is_sum(total: Floats, parts: Floats, rounding: float, doubt: float, suspected: bool) -> bool:
    """Units that move in proportion, and small counts, often add up by chance."""
    if len(parts) < 2 or not total.any() or not is_near(total, added := parts.sum(axis=0)):
        return False
    miss = np.abs(total - added).mean()
    if suspected and miss <= len(parts) * rounding:
        return True
    largest = parts[np.abs(parts).sum(axis=1).argmax()]
    residual = np.abs(total - largest * (largest @ total) / (largest @ largest + 1e-300))
    # Each period of an exact match counts, however small the numbers, unless it only repeats another.
    if miss < EXACT and np.log(np.maximum(np.unique(residual) / rounding, 1)).sum() > doubt:
        return True
    closer = np.median(residual) / (miss + rounding)
    return bool(closer > CLOSER and len(total) * log(closer) > doubt)
