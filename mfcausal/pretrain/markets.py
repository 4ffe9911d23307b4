"""Synthetic sales, visits and cases: size x trend x seasons x holidays x count noise, with outages."""

import numpy as np
from numpy.random import Generator

from mfcausal.arrays import Floats
from mfcausal.pretrain.panels import OWN, SHARED, World, factors, odd_ones, own_paths, unit_noise_scale
from mfcausal.pretrain.series import Clock, chance, log_uniform, persist


def season_lengths(rng: Generator, periods: int) -> list[int]:
    """The cycles of daily, weekly, monthly, quarterly, hourly, business-day or yearly data."""
    calendars = [[7], [7], [7], [7, 365], [52], [52], [12], [12], [12], [12], [4], [4], [24], [5], [], []]
    lengths = calendars[rng.integers(len(calendars))]
    if chance(rng, 0.04):
        lengths = [int(rng.integers(2, 31))]
    return [length for length in lengths if length <= periods or length > 50]


def shared_unevenly(rng: Generator, path: Floats, units: int) -> Floats:
    return path * (1 + log_uniform(rng, 0.05, 1) * rng.standard_normal((units, 1)))


def calendar(clock: Clock, size: Floats, lengths: list[int]) -> Floats:
    """Seasons and holidays on the log scale: mostly common, partly each market's own."""
    rng, units = clock.rng, len(size)
    total = np.zeros((units, clock.periods))
    for length in lengths:
        depth = log_uniform(rng, 0.02, 0.7)
        total += depth * shared_unevenly(rng, clock.seasons(1, length), units)
        total += (
            depth * log_uniform(rng, 0.05, 1) * rng.standard_normal((units, 2)) @ clock.seasons(2, length) / 2
        )
        total += (
            depth
            * log_uniform(rng, 0.03, 1)
            * clock.seasons(units, length)
            * unit_noise_scale(rng, size, 0.7)
        )
    if chance(rng, 0.55):
        days = (rng.random(clock.periods) < log_uniform(rng, 0.01, 0.08)) * rng.normal(
            rng.normal(0, 1), 1, clock.periods
        )
        holidays = persist(days[None], rng.uniform(0, 0.6)) * log_uniform(rng, 0.05, 0.7)
        total += shared_unevenly(rng, holidays, units) * (
            1 + rng.uniform(0, 0.4) * rng.standard_normal(total.shape)
        )
    return total


def market_panel(rng: Generator, units: int, periods: int) -> World:
    lengths = season_lengths(rng, periods)
    clock, size = Clock(rng, periods, min(lengths, default=0)), rng.standard_normal(units)
    regional, traits = factors(clock, size, int(rng.integers(0, 6)), SHARED | {"white": 3, "ar": 4})
    drift = log_uniform(rng, 0.01, 0.45)
    own = own_paths(clock, size, OWN | {"jump": 2.5, "white": 0}) * unit_noise_scale(rng, size, 0.7)
    log_rate = drift * (own + log_uniform(rng, 0.1, 2) * regional) + calendar(clock, size, lengths)
    log_rate += drift * log_uniform(rng, 0.3, 4) * shared_unevenly(rng, clock.mixture(1, SHARED), units)
    if chance(rng, 0.12):  # a boom or a collapse that reaches everyone
        turn = np.logaddexp(0, 4 * (np.linspace(-1, 1, periods) - rng.uniform(-1, 0.7)))
        log_rate += (
            rng.normal(-1, 1.5)
            * turn
            / turn[-1]
            * (1 + rng.uniform(0, 0.25) * rng.standard_normal((units, 1)))
        )
    if chance(rng, 0.2):  # promotions and outbreaks
        bursts = (rng.random(log_rate.shape) < log_uniform(rng, 0.01, 0.25)) * rng.exponential(
            1, log_rate.shape
        )
        log_rate += log_uniform(rng, 0.1, 1) * persist(bursts, rng.uniform(-0.1, 0.7))
    jitter = persist(clock.shocks(units), rng.uniform(0, 0.6))[:, -periods:]
    log_rate += drift * log_uniform(rng, 0.05, 1.5) * jitter * unit_noise_scale(rng, size, 0.6)
    log_rate += 0.5 * odd_ones(clock, units, log_rate)
    y = np.exp(np.clip(log_rate, -7, 5) + rng.uniform(0.2, 1.8) * size[:, None])
    if chance(rng, 0.5):
        y = rng.poisson(y * log_uniform(rng, 0.2, 5000)) * 1.0
    elif chance(rng, 0.15):  # timetables: whole numbers with no sampling noise
        y = np.round(y * log_uniform(rng, 5, 100))
    if chance(rng, 0.15):
        outage = (
            persist((rng.random(y.shape) < log_uniform(rng, 0.002, 0.03)).astype(float), rng.uniform(0, 0.8))
            > 0.4
        )
        y = np.where(outage, y * max(rng.uniform(-1, 0.6), 0), y)
    if chance(rng, 0.05):
        y[:, rng.random(periods) < 0.03] = 0  # everything is closed
    return y, traits
