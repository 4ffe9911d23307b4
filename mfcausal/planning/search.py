"""A cheap search for sets of units that the others predict well.

Units' surprises are taken as jointly normal. Given all other units, those of a set S have the covariance
inv(P[S, S]), with P the precision matrix, so a set is scored by one solve of its own size.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask

MOST_FACTORS = 20
MOST_CONTRASTS = 60  # for each horizon
SWAPS_TRIED = 400  # the candidates for a place in the set, by their promise alone
REPEAT_PENALTY = 1.15  # on a unit's error, for each finalist that it is already in


@dataclass(frozen=True, eq=False)
class Limits:
    size: int
    required: Ints
    free: Mask  # units that may be added to the required
    share: Floats  # each unit's part of the total outcome
    max_share: float

    def smallest_set(self) -> Ints:
        free = np.flatnonzero(self.free)
        others = free[np.argsort(self.share[free], kind="stable")]
        return np.concatenate([self.required, others[: self.size - len(self.required)]])


@dataclass(frozen=True, eq=False)
class Proxy:
    """The precision of the units' standardised surprises is `I - reach @ reach.T`."""

    reach: Floats  # (units, factors)
    error: Floats  # each unit's own error, in outcome units, times its weight
    worth: Floats  # what a unit adds to the denominator: its weight, times its level for percentages

    def cost(self, sets: Ints) -> Floats:
        """The predicted error of each set's mean. `sets` is (sets, size)."""
        error, reach = self.error[sets][..., None], self.reach[sets]
        across = reach.transpose(0, 2, 1)
        shared = across @ error  # Woodbury's identity keeps the solve small for large sets
        extra = shared * np.linalg.solve(np.eye(reach.shape[2]) - across @ reach, shared)
        variance = (error**2).sum(axis=(1, 2)) + extra.sum(axis=(1, 2))
        return np.sqrt(variance) / self.worth[sets].sum(axis=1).clip(1e-300)


def fit_proxy(outcome: Floats, weight: Floats, duration: int, in_percent: bool) -> Proxy:
    """From `outcome` (units, periods), which may have gaps."""
    frame = pd.DataFrame(outcome.T)
    level = frame.iloc[-max(duration, len(frame) // 3) :].mean().fillna(frame.mean()).fillna(0).to_numpy()
    filled = frame.interpolate(limit_direction="both").fillna(0).to_numpy().T
    size = np.abs(filled).mean(axis=1) if filled.min() >= 0 else np.full(len(filled), filled.std())
    size = np.where(size > 0, size, 1)
    surprises = _contrasts(filled / size[:, None], duration)
    surprises -= np.median(surprises, axis=0)
    variance = (surprises**2).mean(axis=1)
    variance += np.median(variance) * duration / len(frame) / 2 + 1e-18  # a few calm periods may be luck
    standard = surprises / np.sqrt(variance * surprises.shape[1])[:, None]
    directions, strength, _ = np.linalg.svd(standard, full_matrices=False)
    loadings = directions[:, :MOST_FACTORS] * strength[:MOST_FACTORS]  # these count half, and own noise half
    reach = loadings / np.sqrt(1 + strength[:MOST_FACTORS] ** 2)
    gaps = np.sqrt(len(frame) / frame.count().clip(lower=1).to_numpy())
    return Proxy(reach, weight * size * np.sqrt(variance) * gaps, weight * (level if in_percent else 1))


def _contrasts(paths: Floats, duration: int) -> Floats:
    """Means over a window less means over the stretch before it. Shorter windows add evidence."""
    periods = paths.shape[1]
    sums = np.pad(paths.cumsum(axis=1), ((0, 0), (1, 0)))
    longest = min(duration, periods // 2)
    parts = []
    for length in sorted({longest, -(-longest // 2), -(-longest // 4)}):
        starts = np.unique(np.linspace(length, periods - length, MOST_CONTRASTS).round().astype(int))
        since = np.maximum(starts - 2 * length, 0)
        after = (sums[:, starts + length] - sums[:, starts]) / length
        parts.append(after - (sums[:, starts] - sums[:, since]) / (starts - since))
    return np.hstack(parts)


def finalists(proxy: Proxy, limits: Limits, wanted: int) -> list[Ints]:
    """Up to `wanted` different sets. A unit gets dearer with each use, so that they are real alternatives."""
    found: list[Ints] = []
    while len(found) < wanted:
        taken = {frozenset(rows.tolist()) for rows in found}
        starts = (_improve(proxy, limits, start, taken) for start in [limits.smallest_set(), *found])
        best = next((rows for rows in starts if frozenset(rows.tolist()) not in taken), None)
        if best is None:
            break
        found.append(best)
        uses = np.isin(np.arange(len(proxy.error)), best) & limits.free
        proxy = replace(proxy, error=proxy.error * REPEAT_PENALTY**uses)
    return found


def _improve(proxy: Proxy, limits: Limits, rows: Ints, taken: set[frozenset[int]]) -> Ints:
    """Swap one unit at a time while that helps, never into a set that is `taken`."""
    cost = np.inf if frozenset(rows.tolist()) in taken else proxy.cost(rows[None])[0]
    moved = True
    while moved:
        moved = False
        for place in range(len(limits.required), limits.size):
            sets = _swaps(proxy, limits, rows, place)
            costs = proxy.cost(sets)
            better = (i for i in np.argsort(costs, kind="stable") if costs[i] < cost * (1 - 1e-4))
            if (
                best := next((i for i in better if frozenset(sets[i].tolist()) not in taken), None)
            ) is not None:
                rows, cost, moved = sets[best], costs[best], True
    return rows


def _swaps(proxy: Proxy, limits: Limits, rows: Ints, place: int) -> Ints:
    """The allowed sets that differ from `rows` in this place, or the most promising of them."""
    rest = np.delete(rows, place)
    allowed = limits.free & (limits.share + limits.share[rest].sum() <= limits.max_share)
    allowed[rows] = False
    entrants = np.flatnonzero(allowed)
    most = max(SWAPS_TRIED * 10 // max(limits.size, 10), 10)
    if len(entrants) > most:
        variance = (proxy.error[rest] ** 2).sum() + proxy.error[entrants] ** 2
        worth = (proxy.worth[rest].sum() + proxy.worth[entrants]) ** 2
        entrants = entrants[np.argpartition(-worth / variance.clip(1e-300), most)[:most]]
    sets = np.tile(rows, (len(entrants), 1))
    sets[:, place] = entrants
    return sets
