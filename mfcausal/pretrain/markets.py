"""Synthetic sales, visits and cases: size x trend x seasons x holidays x count noise, with outages."""

import numpy as np
from numpy.random import Generator
from scipy.special import log_expit

from mfcausal.arrays import Floats
from mfcausal.pretrain.calendars import calendar, exposure, regions, season_lengths
from mfcausal.pretrain.panels import (
    OWN,
    SHARED,
    World,
    factors,
    new_era,
    odd_ones,
    own_paths,
    unit_noise_scale,
)
from mfcausal.pretrain.series import Clock, chance, log_uniform, persist, pick


def episodes(clock: Clock, size: Floats) -> Floats:
    """Booms, promotions, steps, waves and launches, on the log scale."""
    rng, shape = clock.rng, (len(size), clock.periods)
    total, time = np.zeros(shape), np.linspace(-1, 1, clock.periods)
    if chance(rng, 0.12):  # a boom or a collapse that reaches everyone
        turn = np.logaddexp(0, 4 * (time - rng.uniform(-1, 0.7)))
        felt = 1 + rng.uniform(0, 0.25) * rng.standard_normal((len(size), 1))
        total += rng.normal(-1, 1.5) * turn / turn[-1] * felt
    if chance(rng, 0.28):  # promotions and outbreaks
        bursts = (rng.random(shape) < log_uniform(rng, 0.01, 0.25)) * rng.exponential(1, shape)
        if chance(rng, 0.45):  # a chain or a region has the same ones, which its members feel unequally
            bursts = bursts[regions(rng, len(size))] * exposure(rng, size) + rng.uniform(0, 0.4) * bursts
        total += log_uniform(rng, 0.1, 1) * persist(bursts, rng.uniform(-0.3, 0.7))
    if chance(rng, 0.15):  # a new store, or a lost contract: rare, large and lasting
        rare = rng.random(shape) < log_uniform(rng, 0.2, 2) / clock.periods
        total += log_uniform(rng, 0.1, 0.7) * (rare * rng.standard_normal(shape)).cumsum(1)
    if chance(rng, 0.08):  # waves that reach each place in its own time
        delay = rng.normal(0, log_uniform(rng, 0.02, 0.3), (len(size), 1))
        wave = clock.mixture(1, {"cycle": 1, "smooth": 1, "momentum": 1})[0]
        total += log_uniform(rng, 0.2, 1.5) * np.interp(time - delay, time, wave)
    if chance(rng, 0.1):  # some markets open, or wind down
        speed = log_uniform(rng, 3, 40) * np.where(rng.random((len(size), 1)) < rng.uniform(0.4, 1), 1, -0.5)
        ramp = log_expit(speed * (time - rng.uniform(-1.3, 0.8, (len(size), 1))))
        total += ramp * (rng.random((len(size), 1)) < log_uniform(rng, 0.05, 1))
    return total


def transactions(rng: Generator, rate: Floats) -> Floats:
    """What is counted: the rate itself, events, events that come in clumps, or their takings."""
    match pick(rng, {"rate": 4.2, "timetable": 0.6, "events": 3, "clumps": 1.2, "takings": 1}):
        case "timetable":  # whole numbers with no sampling noise
            return np.round(rate * log_uniform(rng, 5, 100))
        case "events":
            return rng.poisson(rate * log_uniform(rng, 0.2, 5000)).astype(float)
        case "clumps":
            clump = log_uniform(rng, 0.5, 20)
            return rng.poisson(rng.gamma(rate * log_uniform(rng, 0.2, 300), clump)).astype(float)
        case "takings":
            orders = rng.poisson(rate * log_uniform(rng, 0.5, 1000))
            return rng.gamma(orders * log_uniform(rng, 0.3, 3)) * rng.lognormal(0, 0.2, (len(rate), 1))
    return rate


def reported_late(rng: Generator, y: Floats) -> Floats:
    """Some units hold figures back and report them in one lump, on a cycle of their own or by chance."""
    units, periods = y.shape
    if chance(rng, 0.5):
        cycle = int(rng.choice([2, 3, 3, 4, 7, 7]))
        held = (np.arange(periods) + rng.integers(0, cycle, (units, 1))) % cycle < rng.integers(1, cycle)
    else:
        held = rng.random(y.shape) < log_uniform(rng, 0.02, 0.3) * rng.uniform(0, 2, (units, 1))
    held &= rng.random((units, 1)) < rng.uniform(0.2, 1.5)
    return np.diff(np.maximum.accumulate(y.cumsum(1) * ~held, axis=1), prepend=0)


def market_panel(rng: Generator, units: int, periods: int) -> World:
    lengths = season_lengths(rng, periods)
    clock, size = Clock(rng, periods, min(lengths, default=0)), rng.standard_normal(units)
    if chance(rng, 0.3):  # a few giants, as among cities
        size = rng.exponential(1, units).clip(0, 5) - 1
    regional, traits = factors(clock, size, int(rng.integers(0, 6)), SHARED | {"white": 3, "ar": 4})
    drift = log_uniform(rng, 0.01, 0.45)
    own = own_paths(clock, size, OWN | {"jump": 2.5, "white": 0}) * unit_noise_scale(rng, size, 0.7)
    log_rate = drift * new_era(rng, own + log_uniform(rng, 0.1, 2) * regional, 0.3)
    log_rate += drift * log_uniform(rng, 0.3, 4) * exposure(rng, size) * clock.mixture(1, SHARED)
    log_rate += calendar(clock, size, lengths) + episodes(clock, size)
    if chance(rng, 0.3):  # weather, which neighbours share
        jitter = own_paths(clock, size, {"white": 3, "ar": 1})
    else:
        jitter = persist(clock.shocks(units), rng.uniform(0, 0.6))[:, -periods:]
    log_rate += drift * log_uniform(rng, 0.05, 2) * jitter * unit_noise_scale(rng, size, 0.6)
    log_rate += 0.5 * odd_ones(clock, units, log_rate)
    y = transactions(rng, np.exp(np.clip(log_rate, -7, 5) + rng.uniform(0.2, 1.8) * size[:, None]))
    if chance(rng, 0.15):
        failures = (rng.random(y.shape) < log_uniform(rng, 0.002, 0.03)).astype(float)
        y = np.where(persist(failures, rng.uniform(0, 0.8)) > 0.4, y * max(rng.uniform(-1, 0.6), 0), y)
    if chance(rng, 0.06):  # a refit, or a wait for opening, with no sales or token ones
        start = periods * rng.uniform(-0.2, 0.9 if chance(rng, 0.5) else 0, (units, 1))
        elapsed = (np.arange(periods) - start) / (periods * rng.uniform(0.03, 0.4, (units, 1)))
        shut = (elapsed >= 0) & (elapsed < 1) & (rng.random((units, 1)) < rng.uniform(0.05, 0.6))
        y = np.where(shut, y * log_uniform(rng, 1e-4, 0.1) * chance(rng, 0.5), y)
    if chance(rng, 0.05):
        y[:, rng.random(periods) < 0.03] = 0  # everything is closed
    if lengths and chance(rng, 0.05):  # some close on Sundays, or for the winter
        closed = np.arange(periods) + rng.integers(lengths[0])
        y[np.ix_(rng.random(units) < rng.uniform(0.1, 1), closed % lengths[0] < lengths[0] / 7)] = 0
    if chance(rng, 0.04):
        y = reported_late(rng, y)
    return y, traits
