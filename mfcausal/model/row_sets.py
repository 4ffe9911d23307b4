"""Deals a matrix's rows out to windows: a share of the rows to predict, and controls to predict them from."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.view import mean, rms

MOST_ROWS = 640
WINDOW_CELLS = 64_000
MOST_CANDIDATES = 4000  # controls from which one window chooses its own


def row_sets(visible: Floats, target: Mask, ordered: bool) -> Iterator[Ints]:
    """Each window's rows. A row that asks for a fill is in exactly one."""
    seen, asking = ~np.isnan(visible), target.sum(1) > 0
    usable = seen.any(1) | asking
    limit = min(WINDOW_CELLS // visible.shape[1], MOST_ROWS)
    if usable.sum() <= limit:
        yield np.flatnonzero(usable)
        return
    # Dealing in order of level gives every window large and small units.
    ranked = np.argsort(mean(np.nan_to_num(visible), seen, 1)[:, 0], kind="stable")
    askers, controls = ranked[asking[ranked]], ranked[(usable & ~asking)[ranked]]
    groups = ceil(len(askers) / (limit - min(len(controls), limit // (2 if ordered else 4))))
    room = limit - ceil(len(askers) / groups)
    hands = max(min(groups, len(controls) // room), ceil(len(controls) / MOST_CANDIDATES), 1)
    paths = relative_paths(visible, controls) if len(controls) > room else None
    for number in range(groups):
        own, lent = askers[number::groups], controls[number % hands :: hands]
        if paths is not None and len(lent) > room:
            alike = nearest(paths[own], seen[own], paths[lent], room // 3)
            lent = lent[balanced_sample(paths[lent], room, alike)]
        yield np.union1d(own, lent)


def relative_paths(visible: Floats, controls: Ints) -> Floats:
    """Rows less their level and the controls' mean path; as shares of the level if no value is negative."""
    seen = ~np.isnan(visible)
    paths = np.nan_to_num(visible)
    level = mean(paths, seen, 1)
    if paths.min() >= 0 or paths.max() <= 0:
        paths /= level + 0.1 * level.mean() + 1e-300
    paths -= mean(paths[controls] - mean(paths[controls], seen[controls], 1), seen[controls], 0)
    paths = (paths - mean(paths, seen, 1)) * seen
    return paths / (rms(paths, seen, (0, 1)) + 1e-300)


def nearest(rows: Floats, seen: Mask, candidates: Floats, count: int) -> Ints:
    """Up to `count` candidates whose paths are most correlated with those of `rows`, as many for each."""
    likeness = rows @ candidates.T / np.sqrt(seen @ candidates.T**2 + 1e-9)
    return np.unique(np.argsort(-likeness, axis=1, kind="stable")[:, : count // len(rows)])


def balanced_sample(paths: Floats, count: int, given: Ints | None = None) -> Ints:
    """Rows whose paths sum to nearly zero, so that their mean is as exact as that of all the controls."""
    chosen = [] if given is None else list(given)
    directions = paths / (np.linalg.norm(paths, axis=1, keepdims=True) + 1e-9)
    taken, total = np.zeros(len(paths)), paths[chosen].sum(0)
    taken[chosen] = np.inf
    while len(chosen) < count:
        chosen.append(best := (directions @ total + taken).argmin())
        taken[best], total = np.inf, total + paths[best]
    return np.array(chosen)
