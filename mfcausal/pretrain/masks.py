"""Who is treated when, and which other cells are missing."""

import numpy as np
from numpy.random import Generator

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.pretrain.series import chance, log_uniform, pick

DESIGNS = {"one": 2.3, "block": 3.5, "staggered": 3.0, "switching": 0.8, "scattered": 0.4}
SELECTIONS = {
    "random": 3.2,
    "size": 1.5,
    "traits": 3.6,
    "level": 0.5,
    "trend": 0.5,
    "exposure": 0.2,
    "dip": 0.5,
}


def choose_units(rng: Generator, y: Floats, traits: Floats, first: int, count: int) -> Ints:
    """At random, on hidden traits, or on something seen before period `first`."""
    past, score = y[:, :first] - y[:, :first].mean(0), np.zeros(len(y))
    match pick(rng, SELECTIONS):
        case "size":  # errors are counted in the outcome's units, so large units matter most
            size = y[:, :first].std(1) if chance(rng, 0.4) else np.abs(y[:, :first]).mean(1)
            return np.argsort(np.log(size + 1e-9) + rng.gumbel(size=len(y)))[-count:]
        case "traits":
            score = rng.standard_normal(len(traits)) @ traits
        case "level":
            score = past.mean(1)
        case "trend":
            score = past @ np.linspace(-1, 1, first)
        case "exposure":
            score = past @ (y[:, :first].mean(0) - y[:, :first].mean())
        case "dip":
            score = past[:, -rng.integers(1, 4) :].mean(1) - past[:, -rng.choice([4, 8, first]) :].mean(1)
    score = score / (score.std() + 1e-12) * rng.uniform(0.5, 3.5) * rng.choice([-1, 1])
    return np.argsort(score + rng.gumbel(size=len(y)))[-count:]


def treatment(rng: Generator, y: Floats, traits: Floats) -> Mask:
    units, periods = y.shape
    design, clock = pick(rng, DESIGNS), np.arange(periods)
    if design == "scattered":
        treated = rng.random(y.shape) < rng.uniform(0.02, 0.4)
        treated[0], treated[-1, -1] = False, True
        treated[np.arange(units), rng.integers(0, periods - 1, units)] = False
        return treated
    length = (
        rng.uniform(0.05, 0.4)
        if chance(rng, 0.7)
        else log_uniform(rng, 0.01, 0.2)
        if chance(rng, 0.25)
        else rng.uniform(0.3, 0.75)
    )
    first = int(np.clip(round(periods * (1 - length)), 1, periods - 1))
    share = log_uniform(rng, 0.04, 0.55) if design == "block" or chance(rng, 0.2) else rng.uniform(0.2, 0.95)
    count = 1 if design == "one" else int(np.clip(round(share * units), 1, units - 1))
    rows = choose_units(rng, y, traits, first, count)
    start, stop = np.full((units, 1), periods), np.full((units, 1), periods)
    start[rows, 0] = first if design in ("one", "block") else rng.integers(first, periods, count)
    if design == "switching":
        start[rows, 0] = rng.integers(0, periods - 1, count) if chance(rng, 0.6) else max(first // 2, 1)
        stop = np.minimum(
            start + rng.integers(1, max(2, periods // 2), (units if chance(rng, 0.7) else 1, 1)), periods
        )
    treated = (clock >= start) & (clock < stop)
    if design == "switching" and chance(rng, 0.5):
        treated |= (clock >= stop + rng.integers(1, periods, (units, 1))) & (start < periods)
    return treated


def gaps(rng: Generator, treated: Mask) -> Mask:
    """Cells that are neither seen nor asked for. Every unit and every treated period keeps a seen cell."""
    units, periods = treated.shape
    missing, clock = np.zeros_like(treated), np.arange(periods)
    if chance(rng, 0.1):
        missing |= rng.random(treated.shape) < log_uniform(rng, 0.01, 0.4)
    if chance(rng, 0.1):  # late entry and early exit
        ragged = rng.random((2, units, 1)) < rng.uniform(0, 0.6, (2, 1, 1))
        late, early = rng.integers(0, periods * 0.7 + 1, (2, units, 1)) * ragged
        missing |= (clock < late) | (clock >= periods - early)
    if chance(rng, 0.04):  # anticipation and washout
        missing |= np.roll(treated, int(rng.choice([-2, -1, -1, 1])), 1)
    missing[:, (missing | treated).all(0)] = False
    if chance(rng, 0.03):
        missing[:, (rng.random(periods) < 0.1) & ~treated.any(0)] = True
    missing[(missing | treated).all(1)] = False
    return missing & ~treated
