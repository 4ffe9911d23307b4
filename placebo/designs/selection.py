"""Treated units are picked for something in their past, which is what biases a naive comparison."""

from collections.abc import Callable, Iterator, Mapping
from itertools import product

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask
from mfcausal.scoring import hide_from
from placebo.designs.california import donors
from placebo.designs.simulated import economy
from placebo.draws import Draw, generator

DRAWS = 100
REAL_DRAWS = 240
TREATED, STRENGTH = 5, 2.0
FEWEST_UNITS, FEWEST_PERIODS = 12, 10  # of a real panel, so that there is a choice and a past to make it by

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
        hidden = _picked(truth, trait, TREATED, int(rng.integers(6, 13)), rng)
        yield Draw("selection", design, number, truth, hidden)


def real_selection(panels: Mapping[str, pd.DataFrame], draws: int, seed: int = 0) -> Iterator[Draw]:
    """The panels take turns, so that one panel's quirks do not pass for a method's bias."""
    usable = [
        panel.to_numpy(float)
        for panel in panels.values()
        if panel.shape[0] >= FEWEST_UNITS and panel.shape[1] >= FEWEST_PERIODS
    ]
    for trait, number in product(TRAITS, range(draws)):
        design = f"real/{trait}"
        rng, truth = generator(design, number, seed), usable[number % len(usable)]
        units, periods = truth.shape
        length = round(rng.uniform(0.1, 0.35) * periods)
        hidden = _picked(truth, trait, min(TREATED, units // 6), length, rng)
        changes = truth[:, -length:].mean(axis=1) - truth[:, :-length].mean(axis=1)
        yield Draw("real_selection", design, number, truth / changes.std(), hidden)


def _picked(truth: Floats, trait: str, count: int, length: int, rng: np.random.Generator) -> Mask:
    units, periods = truth.shape
    merit = TRAITS[trait](truth[:, :-length])
    # Gumbel noise makes the top few a sample without replacement, with odds exp(STRENGTH x z-score).
    order = np.argsort(STRENGTH * merit / merit.std() + rng.gumbel(size=units))
    starts = np.full(units, periods)
    starts[order[-count:]] = periods - length
    return hide_from(starts, periods)
