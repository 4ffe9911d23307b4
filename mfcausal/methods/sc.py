"""Synthetic control (Abadie, Diamond and Hainmueller, 2010) on past outcomes, with no intercept."""

from dataclasses import dataclass

import numpy as np

from mfcausal.methods.simplex import simplex_weights
from mfcausal.methods.weighting import TIE_BREAK, Outcomes, Weighting, Weights, noise_level

CANNOT_FIT = (
    "Synthetic control cannot fit: before treatment, the treated outcome mostly lies outside the range of "
    "the controls, which no weighted average of them can reach, so the estimate includes that gap. "
    "The methods matrixformer and sdid allow for a difference in level."
)


@dataclass(frozen=True)
class SC(Weighting):
    """`controls`: "never" treated, cohort by cohort; "not_yet" treated, period by period; or one "block"."""

    name = "sc"
    label = "SC"

    def weigh(self, outcomes: Outcomes) -> Weights:
        gaps = (outcomes.controls_before - outcomes.treated_before.mean(axis=0)).T
        ridge = len(gaps) * (TIE_BREAK * noise_level(outcomes.controls_before)) ** 2
        out_of_reach = (gaps.min(axis=1) > 0) | (gaps.max(axis=1) < 0)
        note = CANNOT_FIT if out_of_reach.mean() > 0.5 else None
        return Weights(simplex_weights(gaps, ridge), np.zeros(len(gaps)), note)
