"""A small random forest for regression, grown for all its trees at once.

HyperImpute fits hundreds of forests to a few dozen rows each, where scikit-learn spends its time on
overhead per tree. This is the same algorithm (bootstrap, the square root of the features at each node,
squared error, thresholds at midpoints), one level of every tree at a time.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mfcausal.arrays import Floats, Ints, Mask

TREES = 100
DEPTH = 3
MAX_ROWS = 400  # past this scikit-learn is as fast, and needs less memory
# The search for splits sees the response in whole steps, so that its sums are exact and rounding cannot
# decide between splits that tie. The leaves average the exact response.
RESPONSE_STEPS = 1023.7

Singles = NDArray[np.float32]


class Features(NamedTuple):
    values: Floats  # (features, rows)
    order: Ints  # the rows by rising value
    can_split: Singles  # 1 where the next value in that order is larger
    running_sum: Singles  # (rows, rows): multiplying by it is faster than `cumsum`


def forest_predict(x: Floats, y: Floats, new_x: Floats, rng: np.random.Generator) -> Floats:
    """Fit to `x` (rows, features) and `y`, and predict at `new_x`."""
    rows = len(y)
    if np.ptp(y) == 0:
        return np.full(len(new_x), y[0])
    if rows > MAX_ROWS:
        return _library_forest(x, y, new_x, rng)
    features = _sort(x)
    steps = np.rint((y - y.min()) * (RESPONSE_STEPS / np.ptp(y))).astype(np.float32)
    draws = rng.integers(rows, size=(TREES, rows)) + rows * np.arange(TREES)[:, None]
    # A node is how often it holds each row, and which new rows reach it.
    counts = np.bincount(draws.ravel(), minlength=TREES * rows).reshape(TREES, rows).astype(np.float32)
    reached = np.ones((TREES, len(new_x)), dtype=bool)
    for _ in range(DEPTH):
        left, new_left = _split(features, steps, counts, new_x, rng)
        counts = np.concatenate([counts * left, counts * ~left])
        reached = np.concatenate([reached & new_left, reached & ~new_left])
        needed = reached.any(axis=1)  # a node that no new row reaches need not be grown
        counts, reached = counts[needed], reached[needed]
    return (counts @ y / counts.sum(axis=1)) @ reached / TREES


def _sort(x: Floats) -> Features:
    values = np.ascontiguousarray(x.T)
    can_split = np.zeros(values.shape, dtype=np.float32)
    can_split[:, :-1] = np.diff(np.sort(values, axis=1), axis=1) > 0
    return Features(values, values.argsort(axis=1), can_split, np.tri(len(x), dtype=np.float32).T)


def _split(
    features: Features, steps: Singles, counts: Singles, new_x: Floats, rng: np.random.Generator
) -> tuple[Mask, Mask]:
    """For each node, the rows and the new rows that go left. All do where no split helps."""
    nodes, rows = counts.shape
    each = np.arange(nodes)
    candidates = _draw_candidates(nodes, len(features.values), rng)
    gains = _gains(features, steps, counts, candidates)
    best = gains.argmax(axis=1)
    feature = candidates[each, best // rows]
    values = features.values[feature]
    last_left = features.values[feature, features.order[feature, best % rows]]
    left = values <= np.where(gains[each, best] > 0, last_left, np.inf)[:, None]
    first_right = np.where(left | (counts == 0), np.inf, values).min(axis=1)
    # Off the exact midpoint by a hair, so that rounding cannot decide for a count that lies on it.
    threshold = 0.499999 * last_left + 0.500001 * first_right
    return left, new_x.T[feature] <= threshold[:, None]


def _draw_candidates(nodes: int, features: int, rng: np.random.Generator) -> Ints:
    """Distinct random features for each node, dealt from shuffled packs."""
    hand = int(features**0.5)
    hands = features // hand
    packs = rng.random((-(-nodes // hands), features)).argsort(axis=1)
    return packs[:, : hands * hand].reshape(-1, hand)[:nodes]


def _gains(features: Features, steps: Singles, counts: Singles, candidates: Ints) -> Singles:
    """(nodes, candidates x rows): the fall in squared error from a split after each row, up to a factor."""
    nodes, rows = counts.shape
    total = counts.sum(axis=1, keepdims=True)
    deviations = counts * (steps * total - (counts @ steps)[:, None])
    cells = features.order.take(candidates, axis=0).reshape(nodes, -1)
    cells += rows * np.arange(nodes)[:, None]

    def left_sums(values: Singles) -> Singles:
        return (values.take(cells, mode="wrap").reshape(-1, rows) @ features.running_sum).reshape(nodes, -1)

    gains, sizes = left_sums(deviations), left_sums(counts)
    gains *= gains
    sizes *= total - sizes
    sizes += np.float32(1e-10)  # an empty side gains nothing
    gains /= sizes
    gains *= features.can_split.take(candidates, axis=0).reshape(nodes, -1)
    return gains


def _library_forest(x: Floats, y: Floats, new_x: Floats, rng: np.random.Generator) -> Floats:
    from sklearn.ensemble import RandomForestRegressor

    seed = int(rng.integers(2**32))
    forest = RandomForestRegressor(TREES, max_depth=DEPTH, max_features="sqrt", random_state=seed)
    return forest.fit(x, y).predict(new_x)
