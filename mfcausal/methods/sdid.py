"""Synthetic difference in differences (Arkhangelsky et al., 2021), regularised as in R's synthdid."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, Literal, get_args

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.methods.settings import check_choice, check_tunable
from mfcausal.methods.simplex import simplex_weights
from mfcausal.methods.weighting import TIE_BREAK, Outcomes, Weighting, Weights, noise_level

if TYPE_CHECKING:
    from scipy import sparse

Inference = Literal["placebo", "jackknife"]


@dataclass(frozen=True)
class SDiD(Weighting):
    """`controls`: "never" treated, cohort by cohort; "not_yet" treated, period by period; or one "block".

    `noise` is the noise level that sets the regularisation; None measures it on each block's controls.
    """

    inference: Inference = "placebo"
    noise: float | None = None

    name = "sdid"
    label = "SDiD"

    def __post_init__(self) -> None:
        super().__post_init__()
        check_choice(self, "inference", get_args(Inference))
        check_tunable(self, "noise")

    def weigh(self, outcomes: Outcomes) -> Weights:
        treated, before, after = outcomes
        noise = noise_level(before) if self.noise is None else self.noise
        unit_penalty = (len(treated) * after.shape[1]) ** 0.25 * noise
        return Weights(
            units=_match_up_to_a_shift(before.T, treated.T, unit_penalty),
            periods=_match_up_to_a_shift(before, after, TIE_BREAK * noise),
        )

    def tuned(self, visible: Floats, target: Mask, seed: int = 0) -> SDiD:
        blocks = list(islice(self.blocks(visible, target), 2))
        if self.noise is not None or len(blocks) != 1:  # cohorts each have a noise level of their own
            return self
        return replace(self, noise=noise_level(blocks[0][1].controls_before))

    def without_each_control(self, visible: Floats, target: Mask, averages: sparse.csr_array) -> Floats:
        """The fixed-weights jackknife: how each average of the fill moves when a control is dropped.

        `averages` is (rows, targets in row-major order) and the answer (units, rows). It is NaN for a control
        that has all of a block's weight.
        """
        from scipy import sparse

        cell_number = np.cumsum(target).reshape(target.shape) - 1
        moves = np.zeros((len(visible), averages.shape[0]))
        for block, outcomes in self.blocks(visible, target):
            weights = self.weigh(outcomes)
            growth = outcomes.controls_after - (outcomes.controls_before @ weights.periods)[:, None]
            odds = weights.units / np.where(weights.units < 1, 1 - weights.units, np.nan)
            path_moves = odds[:, None] * (weights.units @ growth - growth)
            rows, periods = target[np.ix_(block.treated, block.after)].nonzero()
            cells = cell_number[block.treated[rows], block.after[periods]]
            in_period = sparse.csr_array(
                (np.ones(len(cells)), (cells, periods)), shape=(averages.shape[1], len(block.after))
            )
            moves[block.controls] += (averages @ in_period @ path_moves.T).T
        return moves


def _match_up_to_a_shift(candidates: Floats, goals: Floats, penalty: float) -> Floats:
    """Weights on the columns of `candidates` whose mix runs parallel to the mean column of `goals`."""
    gaps = candidates - goals.sum(axis=1, keepdims=True) / goals.shape[1]
    gaps -= gaps.sum(axis=0) / len(gaps)
    return simplex_weights(gaps, len(gaps) * penalty**2)
