"""Difference in differences: unit and period effects fitted on the untreated cells."""

from dataclasses import dataclass

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.methods.base import Fill
from mfcausal.methods.blocks import Controls
from mfcausal.methods.twoway import TwoWay
from mfcausal.methods.weighting import Outcomes, Weighting, Weights


@dataclass(frozen=True)
class DiD(Weighting):
    """`controls`: "not_yet" fits on every untreated cell; "never" and "block" are SDiD with even weights."""

    controls: Controls = "not_yet"

    name = "did"
    label = "DiD"

    def fill(self, visible: Floats, target: Mask, seed: int = 0) -> Fill:
        if self.controls != "not_yet":
            return super().fill(visible, target, seed)
        two_way = TwoWay(~np.isnan(visible))
        return Fill(two_way.fill(visible, target, two_way.fitted(visible), self.label))

    def weigh(self, outcomes: Outcomes) -> Weights:
        units, periods = outcomes.controls_before.shape
        return Weights(np.full(units, 1 / units), np.full(periods, 1 / periods))
