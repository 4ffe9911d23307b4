"""The one validated form that every input takes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.text import count, name_some, period_text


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
    covariate_names: tuple[str, ...] = ()  # one for each column of `covariates`
    settings: tuple[tuple[str, str], ...] = ()  # the arguments that it was read with, as (name, short repr)
    # If sums or parts of other units were set aside: their outcomes where no treatment reaches them. It is in
    # the caller's order, with an empty row for each of `units`.
    overlapping: pd.DataFrame | None = None
    set_aside: tuple[object, ...] = ()  # the labels of those units, and of named totals

    @property
    def visible(self) -> Floats:
        """The outcomes with every cell but the untreated ones hidden."""
        return np.where(self.untreated, self.outcome, np.nan)

    def describe(self) -> str:
        """How the input was read, in two lines: units and periods, then who was treated and when."""
        size = f"{count(len(self.units), 'unit')} x {count(len(self.periods), 'period')}"
        missing = int(np.isnan(self.outcome).sum())
        layout = f"{size} ({self._between(0, -1)})" + (
            f", {count(missing, 'cell')} missing" if missing else ""
        )
        return f"{layout}.\n{self._treatment()}."

    def _treatment(self) -> str:
        ever = np.count_nonzero(self.treated, axis=1) > 0
        if not ever.any():
            return "No unit is treated"
        who = name_some(self.units[self.listing[ever[self.listing]]])
        if ever.sum() > 1:
            who = f"{count(ever.sum(), 'unit')} ({who})"
        starts = np.unique(self.spell_start[self.treated])
        when = f"from {period_text(self.periods[starts[0]])}"
        if len(starts) > 1:
            when = f"with {len(starts):,} starts from {self._between(starts[0], starts[-1])}"
        stopped = (np.logical_or.accumulate(self.treated[ever], axis=1) & self.untreated[ever]).any(axis=1)
        if stopped.any() and len(starts) == 1 and stopped.all():
            when += f" to {period_text(self.periods[np.flatnonzero(self.treated.any(axis=0))[-1]])}"
        elif stopped.any():
            when += f", switching off in {count(stopped.sum(), 'unit')}"
        cells = count(self.treated.sum(), "treated cell")
        controls = ~ever & self.untreated[:, self.treated.any(axis=0)].any(axis=1)
        return f"Treated: {who} {when}; {cells}, {count(controls.sum(), 'control')}"

    def _between(self, first: int | np.intp, last: int | np.intp) -> str:
        return f"{period_text(self.periods[first])} to {period_text(self.periods[last])}"

    def __repr__(self) -> str:
        return f"<Panel: {' '.join(self.describe().splitlines())}>"
