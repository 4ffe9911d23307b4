"""Seasons and holidays of synthetic markets, on the log scale: mostly common, partly each market's own."""

import numpy as np
from numpy.random import Generator

from mfcausal.arrays import Floats, Ints
from mfcausal.pretrain.panels import loadings, unit_noise_scale
from mfcausal.pretrain.series import Clock, chance, log_uniform, persist

# Daily, weekly, monthly, quarterly, hourly, business-day and yearly data.
CALENDARS = [[7]] * 3 + [[7, 365]] + [[52]] * 5 + [[12]] * 4 + [[4], [4], [24], [5], [], []]
# Pay days and the ends of quarters, or for hours the week, may come on top.
SECOND_CYCLES: dict[int, list[float]] = {
    7: [30.44],
    5: [21.74],
    52: [4.348, 4.348, 13, 13.04],
    12: [3],
    24: [168],
}


def season_lengths(rng: Generator, periods: int) -> list[int]:
    lengths = CALENDARS[rng.integers(len(CALENDARS))]
    if chance(rng, 0.04):
        lengths = [int(rng.integers(2, 31))]
    return [length for length in lengths if length <= periods or length > 50]


def exposure(rng: Generator, size: Floats) -> Floats:
    """How strongly each market feels something that reaches them all: (unit, 1)."""
    return 1 + log_uniform(rng, 0.05, 1) * loadings(rng, size, rng.integers(0, 3, len(size)))[:, None]


def regions(rng: Generator, units: int) -> Ints:
    """For each market, the first of a few that stands for its group."""
    return rng.integers(0, min(int(log_uniform(rng, 1, 12)), units), units)


def season(clock: Clock, size: Floats, length: float, felt: Floats) -> Floats:
    rng, units = clock.rng, len(size)
    common = clock.seasons(1, length)
    if length >= 12 and chance(rng, 0.25):  # the season comes earlier in some places
        delay = rng.normal(0, length * log_uniform(rng, 0.01, 0.15), (units, 1))
        common = np.interp(np.arange(clock.periods) - delay, np.arange(clock.periods), common[0])
    total = (felt + felt.std() * clock.drift(units)) * common
    total += log_uniform(rng, 0.05, 1) * rng.standard_normal((units, 2)) @ clock.seasons(2, length) / 2
    own = clock.seasons(units, length)
    if chance(rng, 0.15):  # opening hours and timetables are revised
        revised = np.arange(clock.periods) > rng.integers(0, 2 * clock.periods, (units, 1))
        own = np.where(revised, 0.6 * own + 0.8 * np.roll(own, 1, 0), own)
    return total + log_uniform(rng, 0.03, 1) * own * unit_noise_scale(rng, size, 0.7)


def holidays(clock: Clock, size: Floats, year: int, felt: Floats) -> Floats:
    """Special dates that come back each `year`, with much the same effect on each market."""
    rng, units = clock.rng, len(size)
    year = min(year, clock.periods)
    dates = (rng.random(year) < log_uniform(rng, 0.01, 0.1)) * rng.normal(rng.normal(0, 1), 1, year)
    effects = dates * felt * (1 + rng.uniform(0, 0.4) * rng.standard_normal((units, year)))
    if chance(rng, 0.25):  # school breaks and local feasts
        local = (rng.random((units, year)) < log_uniform(rng, 0.01, 0.08)) * rng.normal(0, 1, (units, year))
        effects += local[regions(rng, units)] * felt
    time = np.arange(clock.periods)
    slip = rng.integers(0, 2, clock.periods // year + 1) * chance(rng, 0.4)  # feasts move
    effects = effects[:, (time + slip[time // year]) % year] * rng.lognormal(0, 0.2, clock.periods)
    return persist(effects, rng.uniform(-0.2, 0.6))


def calendar(clock: Clock, size: Floats, lengths: list[int]) -> Floats:
    rng = clock.rng
    total, felt = np.zeros((len(size), clock.periods)), None
    if lengths and lengths[0] in SECOND_CYCLES and chance(rng, 0.7 if lengths[0] == 24 else 0.25):
        second = rng.choice(SECOND_CYCLES[lengths[0]])
        total += log_uniform(rng, 0.02, 0.3) * season(clock, size, second, exposure(rng, size))
    for length in reversed(lengths):
        felt = exposure(rng, size)
        total += log_uniform(rng, 0.02, 0.8) * season(clock, size, length, felt)
    if chance(rng, 0.55):
        # A holiday often empties the same places that a weekend does.
        felt = exposure(rng, size) if felt is None or chance(rng, 0.5) else felt
        year = lengths[0] if lengths in ([12], [52]) else clock.periods
        total += log_uniform(rng, 0.05, 0.7) * holidays(clock, size, year, felt)
    return total
