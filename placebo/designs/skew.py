"""Sales whose mean lies far from their typical value, where a method may find a lift that is not there."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from mfcausal.arrays import Floats
from mfcausal.scoring import hide_from
from placebo.draws import Draw, generator

DRAWS = 100
UNITS, PERIODS, TREATED, FIRST = 30, 80, 10, 60
SHAPE = (UNITS, PERIODS)
LATE = np.arange(PERIODS) >= FIRST

# Each maps the markets' usual sales, about 1, to what is recorded.
NOISES: dict[str, Callable[[np.random.Generator, Floats], Floats]] = {
    "lognormal": lambda rng, usual: usual * rng.lognormal(0, 0.7, SHAPE),
    "promotions": lambda rng, usual: usual * (_calm(rng) + 3 * (rng.random(SHAPE) < 0.08)),
    "intermittent": lambda rng, usual: usual * rng.exponential(1, SHAPE) * (rng.random(SHAPE) < 0.3),
    "rare_events": lambda rng, usual: rng.poisson(0.1 * usual).astype(float),
    "promotions_begin": lambda rng, usual: usual * (_calm(rng) + 3 * (rng.random(SHAPE) < 0.08) * LATE),
    "outages_begin": lambda rng, usual: usual * _calm(rng) * (rng.random(SHAPE) >= 0.1 * LATE),
}


def skew(draws: int = DRAWS, seed: int = 0) -> Iterator[Draw]:
    """Each panel averages 100, so errors are in percent of its mean."""
    hidden = hide_from(np.where(np.arange(UNITS) < TREATED, FIRST, PERIODS), PERIODS)
    for (design, record), number in product(NOISES.items(), range(draws)):
        rng = generator(design, number, seed)
        truth = record(rng, rng.lognormal(0, 0.6, (UNITS, 1)) * rng.lognormal(0, 0.1, PERIODS))
        yield Draw("skew", design, number, 100 * truth / truth.mean(), hidden)


def _calm(rng: np.random.Generator) -> Floats:
    return rng.lognormal(0, 0.15, SHAPE)
