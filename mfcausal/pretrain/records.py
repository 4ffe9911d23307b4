"""What happens to figures on their way into a data set: indices, rates, totals, estimates and rounding."""

import numpy as np
from numpy.random import Generator
from scipy.interpolate import make_interp_spline
from scipy.signal import lfilter

from mfcausal.arrays import Floats
from mfcausal.pretrain.series import chance, log_uniform, pick

OF_ANY = {"none": 86, "interpolated": 2.5, "sticky": 2, "rolling": 3, "totals": 2.5, "rebased": 2}
OF_AMOUNTS = {"none": 78, "log": 7, "per head": 6, "index": 4, "share": 2, "growth": 1.5, "running": 1.5}


def recorded(rng: Generator, y: Floats) -> Floats:
    if y.min() >= 0 and y.max() > 0:
        y = derived(rng, y)
    y = reworked(rng, y)
    if chance(rng, 0.06):
        step = np.abs(np.diff(y)).mean() * log_uniform(rng, 0.1, 1.5) + 1e-12
        y = np.round(y / step) * step
    return y


def derived(rng: Generator, amounts: Floats) -> Floats:
    """Statistics of a non-negative amount. Each hides the size that makes a unit calm or noisy."""
    units, periods = amounts.shape
    positive = amounts + (amounts.min() == 0) * amounts[amounts > 0].min() + 1e-6 * amounts.mean()
    match pick(rng, OF_AMOUNTS):
        case "log":
            return np.log(positive / positive.min()) + rng.uniform(-3, 6)
        case "per head":
            heads = positive[:, : periods // 3 + 1].mean(1) * rng.lognormal(0, rng.uniform(0.1, 0.7), units)
            return amounts / heads[:, None]
        case "index" if amounts.min() > 0:
            return 100 * positive / positive[:, [base_period(rng, periods)]]
        case "share":
            return amounts / (positive.sum(0) + positive.sum(0).mean() * rng.uniform(0.02, 1))
        case "growth":
            growth = np.diff(np.log(positive))
            return np.column_stack([rng.permutation(growth[:, 0]), growth])
        case "running":
            return amounts.cumsum(1) + amounts[:, :1] * max(rng.uniform(-20, 20), 0)
    return amounts


def reworked(rng: Generator, y: Floats) -> Floats:
    units, periods = y.shape
    clock = np.arange(periods)
    some = rng.random((units, 1)) < rng.uniform(0.2, 2)
    match pick(rng, OF_ANY):
        case "interpolated" if periods >= 16:  # estimates between surveys
            surveys = np.linspace(0, periods - 1, max(periods // rng.integers(2, 7), 6)).round().astype(int)
            curve = make_interp_spline(surveys, y[:, surveys], int(rng.choice([1, 2, 3])), axis=1)(clock)
            return np.where(some, curve.clip(y.min(), y.max()), y)
        case "sticky":  # prices and rules, which hold until they are revised
            revised = (rng.random(y.shape) < log_uniform(rng, 0.1, 0.7)) | ~some
            return np.take_along_axis(y, np.maximum.accumulate(clock * revised, axis=1), 1)
        case "rolling":
            span = np.ones(rng.choice([2, 3, 3, 4, 7, 12]))
            return lfilter(span, 1, y) / lfilter(span, 1, np.ones(periods))
        case "totals" if units >= 5:  # regions listed beside their parts
            count = int(rng.integers(1, units // 5 + 1))
            members = rng.integers(0, count + rng.integers(0, 2), units - count) == np.arange(count)[:, None]
            members[:, 0] |= ~members.any(1)
            sums = members @ y[count:] / (members.sum(1, keepdims=True) if chance(rng, 0.4) else 1)
            return np.vstack([sums + log_uniform(rng, 0.03, 1) * y[:count], y[count:]])
        case "rebased":
            return y - y[:, [base_period(rng, periods)]]
    return y


def base_period(rng: Generator, periods: int) -> int:
    return int(rng.integers(periods)) if chance(rng, 0.5) else 0
