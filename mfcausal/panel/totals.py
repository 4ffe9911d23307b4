"""The totals that spreadsheets add. A total holds the treated units, so it is no control."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mfcausal.arrays import Mask
from mfcausal.panel.grid import Grid
from mfcausal.panel.labels import matches

_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|all|overall|average|mean)\W*", re.IGNORECASE)


def named_total(labels: pd.Index) -> Mask:
    if labels.dtype.kind != "O":
        return np.zeros(len(labels), dtype=bool)
    return np.array(
        [isinstance(text, str) and bool(_TOTAL.fullmatch(text)) for text in labels.tolist()], bool
    )


def without_totals(grid: Grid, mentioned: list[object]) -> Grid:
    """Exclude a unit that is named like a total and also adds up like one: a firm may be called Total."""
    named = named_total(grid.units)
    if not named.any() or any(matches(grid.units[named], mentioned)):
        return grid
    others = grid.outcome[~named]
    sums = np.nansum(others, axis=0)
    means = sums / np.maximum(np.isfinite(others).sum(axis=0), 1)
    for row in np.flatnonzero(named):
        seen = ~np.isnan(grid.outcome[row])
        named[row] = seen.any() and any(
            np.allclose(grid.outcome[row, seen], summary[seen], rtol=0.01, atol=0)
            for summary in (sums, means)
        )
    outcome = np.where(named[:, None], np.nan, grid.outcome)
    notes = [f"{label!r} only sums up the other units, so it is no control." for label in grid.units[named]]
    return replace(grid, outcome=outcome, excluded=grid.excluded | named, notes=(*grid.notes, *notes))
