"""The one validated form that every input takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Panel:
    """Outcomes and treatment on a grid of units by periods.

    Periods are in time order. Units are in an order that the untreated data fix, so that seeded choices
    depend neither on labels nor on the input's order; `listing` restores the caller's order for display.
    """

    outcome: Floats  # (units, periods), NaN where missing
    treated: Mask  # the estimand's cells: treated, with an observed outcome
    untreated: Mask  # the only cells that a method may see
    spell_start: Ints  # (units, periods): for a treated cell, the period where its spell began; else -1
    units: pd.Index  # its name is the unit column's
    periods: pd.Index  # its name is the time column's
    listing: Ints  # `units[listing]` is in the caller's order
    weights: Floats | None = None  # (units, periods)
    covariates: Floats | None = None  # (units, periods, columns), numeric, NaN where missing
    outcome_name: str = "outcome"
    notes: tuple[str, ...] = ()

    @property
    def visible(self) -> Floats:
        """The outcomes with every cell but the untreated ones hidden."""
        return np.where(self.untreated, self.outcome, np.nan)
