"""Outcomes laid out as units by periods, with the table's other columns still at hand."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.panel.labels import find
from mfcausal.panel.timeline import Timeline
from mfcausal.text import period_text


@dataclass(frozen=True, eq=False)
class Grid:
    """What long and wide input have in common. Units are still in the caller's order."""

    outcome: Floats  # (units, periods); all NaN for an excluded unit
    units: pd.Index
    timeline: Timeline
    excluded: Mask  # (units,)
    table: pd.DataFrame  # long: the rows in use. Wide: one row a unit, with the columns that are not periods
    row_unit: Ints  # each of the table's rows' unit
    row_period: Ints | None = None  # and period, for long input
    rows_used: Mask | None = None  # long: which of the caller's rows are in `table`
    column_period: Ints | None = None  # wide: the period of each of the caller's columns
    transposed: bool = False  # wide, with periods in rows
    outcome_name: str = "outcome"
    decimal: str | None = None
    notes: tuple[str, ...] = ()
    aside: Mask | np.bool_ = np.False_  # (units,): excluded for overlapping others, not by the caller

    def column(self, name: Any) -> pd.Series:
        return self.table.iloc[:, find(self.table.columns, [name], "column")[0]]

    def spread(self, values: Floats) -> Floats:
        """One value for each of the table's rows, as (units, periods); NaN where there is no row."""
        cells = np.full(self.outcome.shape, np.nan)
        cells[self.row_unit, slice(None) if self.row_period is None else self.row_period] = (
            values[:, None] if self.row_period is None else values
        )
        return cells

    def name_row(self, row: int) -> str:
        unit = self.units[self.row_unit[row]]
        if self.row_period is None:
            return period_text(unit)
        return cell_name(unit, self.timeline.labels[self.row_period[row]])

    def name_cell(self, flat: int | np.intp) -> str:
        unit, period = divmod(flat, self.outcome.shape[1])
        return cell_name(self.units[unit], self.timeline.labels[period])


def cell_name(unit: Any, period: Any) -> str:
    return f"({period_text(unit)}, {period_text(period)})"


def unit_range(cells: Floats) -> tuple[Floats, Floats]:
    """Each unit's least and greatest value; NaN if it has none."""
    return np.fmin.reduce(cells, axis=1), np.fmax.reduce(cells, axis=1)
