"""A panel as unit levels plus a common path, added or multiplied, whatever cells are missing."""

from typing import NamedTuple

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.view import STRAIGHT, TINY, mean, middle, orientation, rms

RESOLUTION = 1e-7  # variation below this share of the panel's own is taken for none
DECISIVE = 0.25  # log ratio of residuals at which the additive reading displaces the multiplicative one
FACTORS_DECISIVE = 0.15  # the same, of what no factor explains
FEWEST_FOR_FACTORS = 10  # units, and periods
OUTLYING = 1.5  # in standard deviations: how far one cell can pull the common path


class Steps:
    """Pairs each observed cell with the observed cell before it in its row."""

    def __init__(self, seen: Mask) -> None:
        clock = np.arange(seen.shape[2])
        self.seen = seen
        self.latest: Ints = np.maximum.accumulate(np.where(seen, clock, -1), axis=2)
        before = np.concatenate([np.full_like(self.latest[..., :1], -1), self.latest[..., :-1]], axis=2)
        self.exists: Mask = seen & (before >= 0)
        self.before: Ints = np.maximum(before, 0)
        self.weight: Floats = self.exists / np.maximum(clock - before, 1)
        self._flat = self.before + np.arange(0, seen.size, len(clock)).reshape(*seen.shape[:2], 1)

    def change(self, values: Floats) -> Floats:
        return (values - values.take(self._flat)) * self.exists


class Levels(NamedTuple):
    """y = origin + slope * expm1(bend * residual) / bend on the observed cells."""

    residual: Floats
    origin: Floats
    slope: Floats
    bend: Floats
    common: Floats  # (batch, 1, time), in the residual's units
    height: Floats  # each cell less the common path, in the residual's units
    other: Floats  # where the reading not chosen puts the origin, in the residual's units


def common_path(change: Floats, weight: Floats, steps: Steps) -> Floats:
    """Weighted least squares on changes, so that units which enter or leave do not shift the path."""
    batch, _, periods = change.shape
    now = np.broadcast_to(np.arange(batch * periods).reshape(batch, 1, periods), change.shape).ravel()
    before = now - now % periods + steps.before.ravel()
    pairs = np.bincount(now * periods + steps.before.ravel(), weight.ravel(), batch * periods**2)
    # Faint links between neighbours carry the path across periods that nobody has.
    links = pairs.reshape(batch, periods, periods) + 1e-9 * np.eye(periods, k=-1)
    links = links + links.mT
    system = np.eye(periods) * links.sum(2, keepdims=True) - links
    system[:, 0, 0] += 1
    pull = (weight * change).ravel()
    force = np.bincount(now, pull, batch * periods) - np.bincount(before, pull, batch * periods)
    return np.linalg.solve(system, force.reshape(batch, periods, 1)).mT


def typical(variance: Floats) -> Floats:
    return middle(variance) + 1e-6 * variance.mean(1, keepdims=True) + TINY


def two_way(values: Floats, steps: Steps, voice: Floats | float = 1.0) -> tuple[Floats, Floats]:
    """Unit levels and a common path on which noisy units, outliers and units with a low `voice` pull little.

    A unit has one weight for all its changes, and outliers are clipped as levels. If large changes counted
    for less, units that jump up and ease down would drag the path ever lower.
    """
    change, weight = steps.change(values), voice * steps.weight
    roughness = mean((change - mean(change, steps.weight, 1)) ** 2 * steps.weight, steps.exists, 2)
    noise = roughness / typical(roughness) + 0.5
    path = common_path(change, weight / noise, steps)
    left = (values - path - mean(values - path, steps.seen, 2)) * steps.seen
    variance = mean(left * left, steps.seen, 2)
    usual = typical(variance)
    limit = OUTLYING * np.sqrt(np.minimum(variance, 2 * usual))
    doubt = np.sqrt(noise * (variance / usual + 0.5))
    path = path + common_path(steps.change(np.clip(left, -limit, limit)), weight / doubt, steps)
    return mean(values - path, steps.seen, 2), path


def voices(treated: Mask) -> Floats:
    """How much each unit counts in the common path: the treated hardly at all, unless controls are scarce.

    A unit that helps to set the path seems to follow it, until its cells are hidden and it no longer helps.
    """
    count = treated.sum(1, keepdims=True)
    odds = (count - 1) / (treated.shape[1] - count + 0.5)
    return np.where(treated, np.minimum(0.01 + 0.02 * odds**2, 1), 1)


def product_fit(y: Floats, seen: Mask) -> Floats:
    """A positive unit size times a period factor, from margins, so that zeros do no harm."""
    quantum = 0.3 * np.where(y > 0, y, 1.0).min((1, 2), keepdims=True)
    factor = np.ones_like(y[:, :1])
    for _ in range(2):
        size = np.maximum(y.sum(2, keepdims=True), quantum) / np.maximum(
            (seen * factor).sum(2, keepdims=True), 1e-3
        )
        weight = seen * np.sqrt(size)
        factor = mean(y / size, weight, 1) + ~seen.any(1, keepdims=True)
        least = quantum / np.maximum((seen * size).sum(1, keepdims=True), quantum)
        factor = np.maximum(factor, np.maximum(least, 1e-3))
    return size * factor


def log_unexplained(residual: Floats, steps: Steps) -> Floats:
    """The log size of the changes that other units leave unexplained, from their covariance's determinant."""
    change = steps.change(residual)[..., 1:]
    scale = rms(change, steps.exists[..., 1:]) + RESOLUTION
    z = change / scale
    gram = z @ z.mT if z.shape[1] < z.shape[2] else z.mT @ z
    _, volume = np.linalg.slogdet(gram / max(z.shape[1:]) + 1e-4 * np.eye(gram.shape[1]))
    return volume[:, None, None] / (2 * gram.shape[1]) + np.log(scale).mean(1, keepdims=True)


def decompose(y: Floats, steps: Steps, voice: Floats) -> tuple[Levels, Floats]:
    """Split y (zero where unseen), and say by how much products fit it better than sums.

    Non-negative panels are read as products, through a logarithm whose origin lies further below zero for
    noisier units: it is then close to linear where a logarithm would be led by the smallest values.
    """
    seen = steps.seen
    sign, one_signed = orientation(y, seen)
    unit = np.abs(y).max((1, 2), keepdims=True)
    unit = sign * np.where(unit > 0, unit, 1.0)
    y = y / unit
    centre = mean(y, seen, (1, 2))
    level, path = two_way(y - centre, steps, voice)
    summed = centre + level + path
    left = (y - summed) * seen

    positive = np.abs(y)
    product = product_fit(positive, seen)
    ratio = positive / product
    offset = 0.1 + 0.5 * np.minimum(rms(steps.change(ratio), steps.exists), 4)
    bend = 1 / (1 + offset)
    logged = np.log1p((ratio - 1) * bend) / bend
    log_level, log_path = two_way(logged, steps, voice)
    growth = np.exp(bend * np.clip(log_level + log_path, -12, 12))
    multiplied = product * ((growth - 1) / bend + 1)
    log_product = np.log(product)
    log_common = log_product.mean(1, keepdims=True)
    log_left = (logged - log_level - log_path) * seen

    floor = RESOLUTION * rms(y - centre, seen, (1, 2)) + TINY
    roughness = [np.log(rms(steps.change(r), steps.exists) + floor) for r in (left, (y - multiplied) * seen)]
    advantage = (roughness[0] - roughness[1]).mean(1, keepdims=True) * one_signed
    other = np.log1p((np.maximum(summed, 0) / product - 1) * bend) / bend - log_level - log_path
    as_sums = Levels(
        left, unit * summed, unit, np.full_like(bend, STRAIGHT), path, level + left,
        (multiplied - summed) * one_signed,
    )  # fmt: skip
    as_products = Levels(
        log_left, unit * multiplied, unit * product * growth, bend, log_common + log_path,
        log_product - log_common + log_level + log_left, other,
    )  # fmt: skip
    use_products = one_signed & (advantage > -DECISIVE)
    if use_products.any() and min(y.shape[1:]) >= FEWEST_FOR_FACTORS:
        # Where factors add up and noise is slight, a logarithm's distortion would be most of the error.
        in_logs = log_unexplained(log_left, steps) + mean(np.log(product * growth), seen, (1, 2))
        use_products &= log_unexplained(left, steps) > in_logs - FACTORS_DECISIVE
    chosen = (np.where(use_products, a, b) for a, b in zip(as_products, as_sums, strict=True))
    return Levels(*chosen), advantage
