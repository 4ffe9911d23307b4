"""Proposition 99 without California: 38 states over 31 years, with the paper's own draws at seed 0."""

from collections.abc import Iterator

import numpy as np

from mfcausal import datasets
from mfcausal.arrays import Floats
from mfcausal.scoring import hide_from
from placebo.draws import Draw

RATIOS = (0.35, 0.5, 0.65, 0.8, 0.9)
PRE_PERIODS = tuple(round(ratio * 31) for ratio in RATIOS)
DRAWS = 100  # per pre-period ratio


def donors() -> Floats:
    return datasets.california().drop("California").sort_index().to_numpy(float)


def california(draws: int = DRAWS, seed: int = 0, *, staggered: bool = False) -> Iterator[Draw]:
    """`draws` for each pre-period ratio. The paper's generator serves 100 for one ratio before the next."""
    truth = donors()
    units, periods = truth.shape
    rng = np.random.default_rng(2 * seed + 1 + staggered)
    design = "staggered" if staggered else "simultaneous"
    for lap in range(-(-draws // DRAWS)):
        for step, first in enumerate(PRE_PERIODS):
            for turn in range(DRAWS):
                starts = np.full(units, periods)
                rows = rng.choice(units, 35 if staggered else 8, replace=False)
                starts[rows] = [rng.integers(first, periods) for _ in rows] if staggered else first
                if lap * DRAWS + turn < draws:
                    number = (lap * len(RATIOS) + step) * DRAWS + turn
                    yield Draw("california", design, number, truth, hide_from(starts, periods))


def pre_periods(numbers: np.ndarray) -> np.ndarray:
    """The years before the earliest possible adoption, for each draw number."""
    return np.array(PRE_PERIODS)[numbers // DRAWS % len(RATIOS)]
