"""Effects cell by cell, and every weighted average of them."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.uncertainty.distribution import Errors
from mfcausal.uncertainty.estimates import Estimates

ROUNDING = 16 * np.finfo(float).eps


def averaging(groups: Ints, weights: Floats) -> tuple[Ints, sparse.csr_array]:
    """The groups that carry weight, in order, and a (groups, cells) matrix whose rows average each."""
    cells = np.flatnonzero(weights)
    cells = cells[np.argsort(groups[cells], kind="stable")]
    keys, starts, counts = np.unique(groups[cells], return_index=True, return_counts=True)
    shares = weights[cells] / np.repeat(np.add.reduceat(weights[cells], starts), counts)
    return keys, sparse.csr_array((shares, cells, np.append(starts, len(cells))), (len(keys), len(groups)))


@dataclass(frozen=True, eq=False)
class CellEffects:
    """One entry for each scored cell, in row-major order."""

    unit: Ints
    period: Ints
    observed: Floats
    counterfactual: Floats
    weight: Floats
    errors: Errors | None

    @property
    def effect(self) -> Floats:
        return self.observed - self.counterfactual

    def select(self, cells: Mask) -> CellEffects:
        arrays = {name: value[cells] for name, value in vars(self).items() if name != "errors"}
        return replace(self, **arrays, errors=self.errors and self.errors.select(cells))

    def combine(self, weights: sparse.csr_array, running: bool = False) -> Estimates:
        """The sum of effects under each row of `weights`, or the running total of those sums."""
        estimate = weights @ self.effect
        # Where placebos fit exactly, even a last digit's difference would count as a certain effect.
        estimate[np.abs(estimate) <= ROUNDING * (weights @ np.abs(self.counterfactual))] = 0
        if self.errors is None:
            spread = np.full_like(estimate, np.nan), np.full_like(estimate, np.nan)
        else:
            spread = self.errors.running_spread(weights) if running else self.errors.spread(weights)
        return Estimates(estimate.cumsum() if running else estimate, *spread)

    def overall(self) -> Estimates:
        return self.combine(self._everything())

    def each(self) -> Estimates:
        return self.combine(sparse.eye_array(len(self.unit), format="csr"))

    def by(self, groups: Ints, cumulative: bool = False) -> tuple[Ints, Estimates]:
        """The mean effect in each group, or the running sum of those means."""
        keys, weights = averaging(groups, self.weight)
        return keys, self.combine(weights, running=cumulative)

    def totals(self, groups: Ints) -> tuple[Ints, Estimates]:
        """For each group, the sum over periods of its mean effect in the period."""
        _, shares = averaging(groups * (self.period.max() + 1) + self.period, self.weight)
        keys, weights = averaging(groups, shares.sum(axis=0))
        weights.data = shares.sum(axis=0)[weights.indices]
        return keys, self.combine(weights)

    def population(self) -> Estimates:
        """The overall mean, with the doubt from seeing only a sample of the units that could be treated.

        The units' mean effects vary partly through their counterfactuals' errors, which the ordinary
        interval already holds, so only their variance beyond that is added.
        """
        overall = self.overall()
        units, by_unit = averaging(self.unit, self.weight)
        if self.errors is None or len(units) < 2:
            return Estimates(overall.estimate, np.array([np.nan]), np.array([np.nan]))
        means = self.combine(by_unit)
        share = np.bincount(self.unit, self.weight)[units] / self.weight.sum()
        effective_units = 1 / (share @ share)
        leverage = share**2 / np.maximum(1 - share, 1e-12)
        with_overall = self.errors.covariance(by_unit, self._everything())[:, 0]
        clustered = leverage @ (means.estimate - overall.estimate) ** 2
        explained = leverage @ (means.se**2 - 2 * with_overall + overall.se**2)
        added = max(clustered - explained, 0)
        variance = overall.se**2 + added
        if not added:
            return overall
        df = variance**2 / (overall.se**4 / overall.df + added**2 / max(effective_units - 1, 1))
        return Estimates(overall.estimate, np.sqrt(variance), np.minimum(df, overall.df))

    def _everything(self) -> sparse.csr_array:
        cells = len(self.unit)
        return sparse.csr_array((self.weight / self.weight.sum(), np.arange(cells), [0, cells]), (1, cells))
