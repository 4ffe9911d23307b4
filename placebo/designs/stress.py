"""Shapes and outcomes far from the usual, where a method may break down."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mfcausal.arrays import Floats
from mfcausal.scoring import hide_from
from placebo.designs.california import donors
from placebo.designs.simulated import autoregressive, daily_counts, economy
from placebo.draws import Draw, generator

DRAWS = 100
LONG_SHARE = 5  # a long design has one draw for this many of the others'
CLEAN_DAYS = 21  # at the end of a panel whose past is marred
BLENDS = 6


class Design(NamedTuple):
    make: Callable[[np.random.Generator], Floats]
    treated: int
    length: int  # periods
    long: bool = False
    largest: bool = False  # whether the largest units are treated, not random ones
    among: int | None = None  # how many of the first units may be treated; by default, all


def stress(draws: int = DRAWS, seed: int = 0) -> Iterator[Draw]:
    states = donors()
    designs = {
        "tiny/california": Design(lambda rng: _window(rng, states, 4, 6), 1, 2),
        "tiny/simulated": Design(lambda rng: _window(rng, economy(rng, 4, 40), 4, 6), 1, 2),
        "short_and_wide": Design(lambda rng: _window(rng, economy(rng, 400, 40), 400, 5), 40, 2),
        "long": Design(lambda rng: daily_counts(rng, 20, 1000, typical=300), 2, 60, long=True),
        "sparse_counts": Design(lambda rng: daily_counts(rng, 40, 60, typical=0.2), 4, 14),
        "giant": Design(_unequal_markets, 1, 14, largest=True),
        "typos": Design(_mistyped, 3, 14),
        "late_launches": Design(_launched_late, 3, 14),
        "refunds": Design(_net_of_refunds, 3, 14),
        "peak_week": Design(_yearly_peak, 3, 28, long=True),
        "own_years": Design(_own_years, 2, 13),
        "pay_days": Design(_pay_days, 2, 13),
        "few_donors": Design(_blends, 3, 12, among=BLENDS),
        "many_factors": Design(_many_factors, 3, 12),
        "closures": Design(_closures, 3, 14, among=3),
        "level_shifts": Design(_level_shifts, 3, 14, among=3),
    }
    for name, design in designs.items():
        for number in range(-(-draws // LONG_SHARE) if design.long else draws):
            rng = generator(name, number, seed)
            truth = design.make(rng)
            units, periods = truth.shape
            rows = (
                truth[:, : -design.length].mean(axis=1).argsort()[-design.treated :]
                if design.largest
                else rng.choice(design.among or units, design.treated, replace=False)
            )
            starts = np.full(units, periods)
            starts[rows] = periods - design.length
            yield Draw("stress", name, number, truth, hide_from(starts, periods))


def _window(rng: np.random.Generator, panel: Floats, units: int, periods: int) -> Floats:
    first = rng.integers(panel.shape[1] - periods + 1)
    return panel[rng.choice(len(panel), units, replace=False), first : first + periods]


def _markets(rng: np.random.Generator) -> Floats:
    return daily_counts(rng, 30, 60, typical=300)


def _unequal_markets(rng: np.random.Generator) -> Floats:
    return _markets(rng) * rng.lognormal(0, 3, (30, 1))


def _mistyped(rng: np.random.Generator) -> Floats:
    sales = _markets(rng)
    sales[rng.integers(30, size=5), rng.integers(60 - CLEAN_DAYS, size=5)] *= 100
    return sales


def _launched_late(rng: np.random.Generator) -> Floats:
    return _markets(rng) * (np.arange(60) >= rng.integers(-20, 60 - CLEAN_DAYS, (30, 1)))


def _net_of_refunds(rng: np.random.Generator) -> Floats:
    """In one cell in fifty, returns worth more or less than a usual day's sales."""
    sales = _markets(rng) * rng.lognormal(0, 1, (30, 1))
    refunds = (rng.random(sales.shape) < 0.02) * rng.exponential(1, sales.shape)
    return sales - refunds * sales.mean(axis=1, keepdims=True)


def _own_years(rng: np.random.Generator) -> Floats:
    """Weekly sales in regions whose high seasons differ in date, length and height."""
    peak, sharpness, height = rng.uniform([0, 1, 0.1], [0.5, 6, 0.6], (10, 1, 3)).transpose(2, 0, 1)
    high_season = np.exp(sharpness * (np.cos(2 * np.pi * (np.arange(91) / 52.18 - peak)) - 1))
    drift = 0.03 * autoregressive(rng, (10, 91), 0.95)
    return rng.lognormal(7, 0.7, (10, 1)) * np.exp(height * high_season + rng.normal(drift, 0.06))


def _pay_days(rng: np.random.Generator) -> Floats:
    """As `_own_years`, with a lift in the week of each region's own pay day."""
    days = (7 * np.arange(91) - rng.uniform(0, 30, (10, 1))) % 30.44
    return _own_years(rng) * (1 + rng.uniform(0, 0.4, (10, 1)) * (days < 7))


def _blends(rng: np.random.Generator) -> Floats:
    """A few markets that are each a blend of up to three of the others, which wander on their own."""
    parts = np.exp(rng.normal(0, 0.3, (24, 1)) + 0.2 * autoregressive(rng, (24, 60), 0.97))
    counts = rng.integers(1, 4, BLENDS)
    blends = [rng.dirichlet([2] * count) @ rng.permutation(parts)[:count] for count in counts]
    return 1000 * np.vstack([blends, parts]) * rng.lognormal(0, 0.01, (BLENDS + 24, 60))


def _many_factors(rng: np.random.Generator) -> Floats:
    return 30 + rng.standard_normal((30, 8)) @ rng.standard_normal((8, 60)) + rng.normal(0, 0.1, (30, 60))


def _steady_markets(rng: np.random.Generator) -> Floats:
    """Markets that four factors explain so well that single donors get large weights."""
    factors = 0.1 * rng.standard_normal((20, 4)) @ autoregressive(rng, (4, 60), 0.7)
    return rng.lognormal(7, 0.7, (20, 1)) * np.exp(factors + rng.normal(0, 0.03, (20, 60)))


def _closures(rng: np.random.Generator) -> Floats:
    """Two controls close, two lack their last day, and a treated market misses a day of the week before."""
    sales = _steady_markets(rng)
    sales[3:5] *= np.arange(60) < rng.integers(46, 56, (2, 1))
    sales[5:7, -1] = sales[0, rng.integers(39, 46)] = 0
    return sales


def _level_shifts(rng: np.random.Generator) -> Floats:
    """A treated market changes its level for good before the treatment, and two controls during it."""
    sales, dates = _steady_markets(rng), rng.integers([26, 46, 46], [43, 56, 56])
    sales[2:5] *= rng.lognormal(0, 0.5, (3, 1)) ** (np.arange(60) >= dates[:, None])
    return sales


def _yearly_peak(rng: np.random.Generator) -> Floats:
    """Five days a year, on the same weekdays, that some markets feel far more than others."""
    peak = (748 - np.arange(760)) % 364 < 5
    return daily_counts(rng, 16, 760, typical=300) * (1 + peak * rng.uniform(0, 3, (16, 1)))
