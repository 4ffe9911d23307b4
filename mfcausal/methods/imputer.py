"""What the general-purpose imputers share: they work on z-scored columns."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.methods.base import Fill, Method


class ZScores(NamedTuple):
    columns: Mask  # those with a value; the other fields cover only these
    scores: Floats
    centre: Floats
    spread: Floats  # zero for a constant column, whose scores are zero


def z_scores(visible: Floats) -> ZScores:
    columns = ~np.all(np.isnan(visible), axis=0)
    values = visible[:, columns]
    level = np.nanmax(values, axis=0)  # taken off first, so that a constant column is exactly zero
    values = values - level
    centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    return ZScores(columns, (values - centre) / np.where(spread > 0, spread, 1), centre + level, spread)


@dataclass(frozen=True)
class Imputer(Method):
    @abstractmethod
    def impute(self, scores: Floats, target: Mask, seed: int) -> Floats:
        """A matrix like `scores` with at least the targets filled."""

    def fill(self, visible: Floats, target: Mask, seed: int = 0) -> Fill:
        columns, scores, centre, spread = z_scores(visible)
        predicted = np.full(visible.shape, np.nan)
        if target[:, columns].any():
            predicted[:, columns] = self.impute(scores, target[:, columns], seed) * spread + centre
        return Fill(np.where(target, predicted, visible))
