"""Treated units are picked for something in their past, which is what biases a naive comparison."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np

from mfcausal.arrays import Floats
from mfcausal.scoring import hide_from
from placebo.designs.california import donors
from placebo.designs.simulated import economy
from placebo.draws import Draw, generator

DRAWS = 100
TREATED, STRENGTH = 5, 2.0

# Each trait maps the periods before treatment, (units, periods), to one number a unit.
TRAITS: dict[str, Callable[[Floats], Floats]] = {
    "trend": lambda past: np.polyfit(np.arange(past.shape[1]), past.T, 1)[0],
    "level": lambda past: past.mean(axis=1),
    "loadings": lambda past: np.polyfit(past.mean(axis=0), past.T, 1)[0],
    "dip": lambda past: past[:, -6:-2].mean(axis=1) - past[:, -2:].mean(axis=1),
}


def selection(draws: int = DRAWS, seed: int = 0) -> Iterator[Draw]:
    states = donors()
    for source, trait, number in product(("simulated", "california"), TRAITS, range(draws)):
        design = f"{source}/{trait}"
        rng = generator(design, number, seed)
        truth = states if source == "california" else economy(rng, 50, 40)
        units, periods = truth.shape
        first = periods - rng.integers(6, 13)
        merit = TRAITS[trait](truth[:, :first])
        # Gumbel noise makes the top few a sample without replacement, with odds exp(STRENGTH x z-score).
        order = np.argsort(STRENGTH * merit / merit.std() + rng.gumbel(size=units))
        starts = np.full(units, periods)
        starts[order[-TREATED:]] = first
        yield Draw("selection", design, number, truth, hide_from(starts, periods))
