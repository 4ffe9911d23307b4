"""Units that overlap, as a region does its states. A control must not share a treated unit's effect.

A sum that holds no treated unit goes too: it adds nothing, and it would give placebos their answers.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.panel.grid import Grid
from mfcausal.panel.sums import copies, sums
from mfcausal.panel.totals import excluding, named_subtotal
from mfcausal.text import name_some


class Separated(NamedTuple):
    grid: Grid  # with the overlapping units excluded
    aside: Mask  # (units,): which those are
    unaffected: Floats  # (those units, periods): their outcomes, NaN where a treatment reaches them

    def table(self, kept: Ints, span: slice) -> pd.DataFrame | None:
        """`Panel.overlapping`, for a panel of those rows and periods."""
        if not self.aside.any():
            return None
        values = np.full(self.grid.outcome.shape, np.nan)
        values[self.aside] = self.unaffected
        rows = np.union1d(kept, np.flatnonzero(self.aside))
        return pd.DataFrame(values[rows, span], self.grid.units[rows], self.grid.timeline.labels[span])


def separated(grid: Grid, treated: Mask) -> Separated:
    """`treated` marks cells. Treated units always stay."""
    ever, suspects = treated.any(axis=1) & ~grid.excluded, named_subtotal(grid.units)
    found = sums(grid.outcome, suspects)
    is_sum, is_part, reached = np.isin(np.arange(len(ever)), list(found)), np.zeros_like(ever), treated.copy()
    wholes: list[tuple[int, Ints]] = [*found.items(), *copies(grid.outcome, ever).items()]
    for row, parts in wholes:
        if ever[row] and not ever[parts].any():  # any of the parts may be the one that felt it
            is_part[parts], reached[parts] = True, reached[parts] | treated[row]
    for row, parts in found.items():
        reached[row] |= reached[parts].any(axis=0)

    aside, notes = is_sum & ~ever, []
    is_part &= ~aside
    if aside.any():
        notes.append(f"Sums of other units are no controls: {name_some(grid.units[aside])}.")
    if is_part.any():
        names = name_some(grid.units[is_part])
        outside = ~np.isnan(grid.outcome) & ~treated & ~(aside | is_part)[:, None]
        if outside[:, treated.any(axis=0)].any():
            aside |= is_part
            notes.append(f"Parts or copies of a treated unit are no controls: {names}.")
        else:
            notes.append(
                "The only controls are parts or copies of a treated unit, so they share its effect and the "
                f"estimate is too small: {names}. Add controls from outside it."
            )
    doubtful = suspects & ~is_sum & ~ever & ~grid.excluded
    if doubtful.any() and 2 * suspects.sum() < len(suspects):
        notes.append(
            f"Named like subtotals, but not seen to be sums, so kept: {name_some(grid.units[doubtful])}. "
            "Exclude any that holds a treated unit."
        )
    unaffected = np.where(reached[aside], np.nan, grid.outcome[aside])
    return Separated(excluding(grid, aside, notes), aside, unaffected)
