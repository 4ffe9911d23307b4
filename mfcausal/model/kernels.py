"""Covariances over time for the regression step to mix: some fixed, some read off the panel."""

from functools import lru_cache

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.model.view import TINY

LONGEST_SEASON, SMOOTH_SEASON = 60, 24
CALENDAR = (4, 5, 7, 12, 13, 52)  # cycles that need not be seen twice, and need less evidence
USUAL_DOUBT, UNUSUAL_DOUBT = 1.3, 2.2  # over the root of the pairs of periods: about 3 and 5 standard errors
FAINT = 0.03  # a correlation that is not worth giving up the year for
# The periods in a year, by the cycle that was found; hours have a week instead. Any other cycle means weeks.
YEARS = dict.fromkeys((7, 14, 21, 28), 365.25) | dict.fromkeys((3, 6, 12), 12) | {5: 260.9, 24: 168}
WEEKS = 52.18
# The intercept, seven fixed kernels, five read off the panel, and the calendar's year and months.
KERNEL_PRIORS = (3.0, -2.5, -2.5, -2.5, -2.5, -3.0, -3.0, -3.0, -2.5, -3.0, -3.0, -3.5, -3.5, -4.5, -5.0)
CALENDAR_KERNELS = 2


def lags(periods: int) -> Ints:
    clock = np.arange(periods)
    return np.abs(clock[:, None] - clock)


def summed(changes: Floats) -> Floats:
    """The covariance of levels, from that of their changes."""
    return changes.cumsum(-1).cumsum(-2)


def normalised(kernel: Floats) -> Floats:
    """Centre a kernel, and scale it as rows are scaled: between the size of levels and of changes."""
    kernel = kernel - kernel.mean(-1, keepdims=True)
    kernel -= kernel.mean(-2, keepdims=True)
    diagonal = kernel.diagonal(0, -1, -2)
    level = diagonal.mean(-1)
    change = (diagonal[..., 1:] + diagonal[..., :-1] - 2 * kernel.diagonal(1, -1, -2)).mean(-1)
    return kernel / (np.sqrt(np.maximum(level * change, 0)) + 0.02 * level + 1e-12)[..., None, None]


@lru_cache(8)
def fixed_kernels(periods: int) -> Floats:
    """An intercept; three AR(1) processes; a random walk, two damped trends and a straight line."""
    lag = lags(periods)
    shapes = [rho**lag for rho in (0.4, 0.75, 0.93)] + [
        summed(np.power(rho, lag)) for rho in (0.0, 0.6, 0.9, 1.0)
    ]
    return np.concatenate([np.ones((1, periods, periods)), normalised(np.stack(shapes))])


@lru_cache(8)
def smoother(periods: int) -> Floats:
    """The Hodrick-Prescott filter that keeps cycles longer than twice the root of `periods`."""
    bends = np.diff(np.eye(periods), 2, axis=0)
    return np.linalg.inv(np.eye(periods) + (np.sqrt(periods) / np.pi) ** 4 * bends.T @ bends)


def autocorrelation(change: Floats) -> Floats:
    """Pooled over units: (batch, lag)."""
    periods = change.shape[2]
    spectrum = np.fft.rfft(change, 2 * periods)
    covariance = np.fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(1))[:, :periods]
    return covariance / (covariance[:, :1] + TINY)


def find_season(correlation: Floats) -> tuple[Ints, Floats]:
    """The cycle whose multiples are most surely correlated, and their mean correlation: (batch, 1, 1) each.

    A smooth year hardly shows in noisy changes, so where no cycle is sure the answer is a year: of weeks if
    there are enough periods, else of months. The regression's likelihood then says whether it is there.
    """
    periods = correlation.shape[1]
    lag, cycles = np.arange(periods), np.arange(2, np.clip(periods - 3, 2, LONGEST_SEASON) + 1)
    multiples = (lag % cycles[:, None] == 0) & (lag > 0) & (lag <= 4 * cycles[:, None])
    total, pairs = correlation @ multiples.T, np.maximum(multiples @ (periods - lag), 1)
    usual, year = np.isin(cycles, CALENDAR), cycles == (52 if 52 in cycles else 12)
    assured = total * periods / pairs - np.where(usual, USUAL_DOUBT, UNUSUAL_DOUBT) / np.sqrt(pairs)
    assured[:, ~usual & (2 * cycles > periods)] = -np.inf
    assured[:, year] = np.maximum(assured[:, year], FAINT)
    best = assured.argmax(1)[:, None]
    strength = np.take_along_axis(total / np.maximum(multiples.sum(1), 1), best, 1)
    return cycles[best][..., None], strength[..., None]


def smooth_season(cycle: float, periods: int) -> Floats:
    """A random walk that ends each cycle where it began. The cycle need not be a whole number of periods."""
    phase = np.arange(periods) % cycle / cycle
    return normalised((phase * (phase - 1))[lags(periods)])


def steady_season(cycle: int, periods: int) -> Floats:
    """Each period of a short cycle has a level of its own. In a long one, neighbours are mostly alike."""
    jagged = normalised(1.0 * (lags(periods) % cycle == 0))
    return jagged if cycle < SMOOTH_SEASON else jagged / 2 + smooth_season(cycle, periods)


@lru_cache(8)
def seasonal_kernels(cycle: int, periods: int) -> Floats:
    """The cycle, steady and drifting; then the year that it suggests, and that year's months and quarters."""
    lag, year = lags(periods), YEARS.get(cycle, WEEKS)
    drifting = normalised((lag % cycle == 0) * 0.75 ** (lag / cycle))
    months = smooth_season(year / 12, periods) + smooth_season(year / 4, periods) / 2
    return np.stack([steady_season(cycle, periods), drifting, smooth_season(year, periods), months])


def time_structure(change: Floats, common: Floats) -> tuple[Floats, Floats, Mask, Floats]:
    """Kernels, the autocorrelation and shared season of each pair of periods, and the season's strength."""
    batch, _, periods = change.shape
    lag, change = lags(periods), np.clip(change, -5, 5)
    correlation = autocorrelation(change)
    shared = autocorrelation(
        np.diff(common, prepend=common[..., :1]) - (common[..., -1:] - common[..., :1]) / periods
    )
    cycle, strength = find_season(correlation + 0.3 * shared)
    same_season = lag % cycle == 0
    path = common - common.mean(2, keepdims=True)
    path = path / (np.abs(path).max(2, keepdims=True) + TINY)
    found = [
        summed(correlation[:, lag]),
        summed(change.mT @ change * 0.7**lag),  # volatility that varies over time
        path.mT * path,
    ]
    seasons = np.stack([seasonal_kernels(each, periods) for each in cycle.ravel().tolist()])
    fixed = np.broadcast_to(fixed_kernels(periods), (batch, 8, periods, periods))
    return (
        np.concatenate([fixed, normalised(np.stack(found, 1)), seasons], 1),
        correlation[:, lag],
        same_season,
        strength,
    )
