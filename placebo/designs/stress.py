"""Shapes and outcomes far from the usual, where a method may break down."""

from collections.abc import Callable, Iterator

import numpy as np

from mfcausal.arrays import Floats
from mfcausal.scoring import hide_from
from placebo.designs.california import donors
from placebo.designs.simulated import daily_counts, economy
from placebo.draws import Draw, generator

DRAWS = 100
LONG_SHARE = 5  # the long design has one draw for this many of the others'


def stress(draws: int = DRAWS, seed: int = 0) -> Iterator[Draw]:
    states = donors()
    # For each design: its panel, how many units are treated, and for how many periods.
    designs: dict[str, tuple[Callable[[np.random.Generator], Floats], int, int]] = {
        "tiny/california": (lambda rng: _window(rng, states, 4, 6), 1, 2),
        "tiny/simulated": (lambda rng: _window(rng, economy(rng, 4, 40), 4, 6), 1, 2),
        "short_and_wide": (lambda rng: _window(rng, economy(rng, 400, 40), 400, 5), 40, 2),
        "long": (lambda rng: daily_counts(rng, 20, 1000, typical=300), 2, 60),
        "sparse_counts": (lambda rng: daily_counts(rng, 40, 60, typical=0.2), 4, 14),
    }
    for design, (make, treated, length) in designs.items():
        for number in range(-(-draws // LONG_SHARE) if design == "long" else draws):
            rng = generator(design, number, seed)
            truth = make(rng)
            units, periods = truth.shape
            starts = np.full(units, periods)
            starts[rng.choice(units, treated, replace=False)] = periods - length
            yield Draw("stress", design, number, truth, hide_from(starts, periods))


def _window(rng: np.random.Generator, panel: Floats, units: int, periods: int) -> Floats:
    first = rng.integers(panel.shape[1] - periods + 1)
    return panel[rng.choice(len(panel), units, replace=False), first : first + periods]
