"""Simulated panels for the selection and stress designs. They share no code with the model's prior."""

import numpy as np

from mfcausal.arrays import Floats


def autoregressive(rng: np.random.Generator, shape: tuple[int, int], memory: float) -> Floats:
    """Rows of a stationary AR(1) process with variance 1."""
    values = rng.standard_normal(shape)
    for period in range(1, shape[1]):
        values[:, period] = memory * values[:, period - 1] + np.sqrt(1 - memory**2) * values[:, period]
    return values


def economy(rng: np.random.Generator, units: int, periods: int) -> Floats:
    """Levels, trends that go with them, unequal exposure to a business cycle, and persistent noise."""
    time = np.linspace(0, 1, periods)
    level, drift, exposure, other = rng.standard_normal((4, units, 1))
    trends = 2 * (0.6 * level + 0.8 * drift) * time
    cycle = 2 * (1 + 0.5 * exposure) * np.sin(3.8 * np.pi * time)
    shocks = 0.5 * other * autoregressive(rng, (1, periods), 0.8)
    return 3 * level + trends + cycle + shocks + 0.5 * autoregressive(rng, (units, periods), 0.5)


def daily_counts(rng: np.random.Generator, units: int, periods: int, typical: float) -> Floats:
    """Poisson counts in markets of very different sizes, with weekly and yearly seasons and slow drift."""
    days = np.arange(periods)
    weekly, yearly = rng.normal(0, 0.2, 7)[days % 7], 0.2 * np.sin(2 * np.pi * (days / 365 + rng.random()))
    size, week_loading, year_loading = rng.standard_normal((3, units, 1))
    seasons = (1 + 0.3 * week_loading) * weekly + (1 + 0.3 * year_loading) * yearly
    drift = 0.1 * autoregressive(rng, (1, periods), 0.9) + 0.05 * autoregressive(rng, (units, periods), 0.98)
    return rng.poisson(typical * np.exp(size + seasons + drift)).astype(float)
