"""The totals that spreadsheets add. A total holds the treated units, so it is no control."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask
from mfcausal.panel.grid import Grid
from mfcausal.panel.labels import matches
from mfcausal.panel.sums import TOLERANCE, sums

_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|all|overall|average|mean)\W*", re.IGNORECASE)
_SUBTOTAL = re.compile(
    r"(?!\W*(grand )?totals?\W*$)(\s*(sub\W?)?totals?\b.*|.*\b(sub)?totals?\W*)", re.IGNORECASE
)


def named_total(labels: pd.Index) -> Mask:
    return _named(labels, _TOTAL)


def named_subtotal(labels: pd.Index) -> Mask:
    """As in "West Total"."""
    return _named(labels, _SUBTOTAL)


def _named(labels: pd.Index, name: re.Pattern[str]) -> Mask:
    if labels.dtype.kind != "O":
        return np.zeros(len(labels), dtype=bool)
    return np.array([isinstance(text, str) and bool(name.fullmatch(text)) for text in labels.tolist()], bool)


def without_totals(grid: Grid, mentioned: list[object]) -> Grid:
    """Exclude a unit that is named like a total and also adds up like one: a firm may be called Total."""
    named = named_total(grid.units)
    if named.any():
        named[[hit for hits in matches(grid.units, mentioned) for hit in hits]] = False
        named &= ~np.isnan(grid.outcome).all(axis=1)
    if not named.any():
        return grid
    others, totals, notes = grid.outcome[~named], np.zeros_like(named), []
    others = np.delete(others, list(sums(others, named_subtotal(grid.units[~named]))), axis=0)
    for row in np.flatnonzero(named):
        label, seen = grid.units[row], ~np.isnan(grid.outcome[row])
        totals[row] = _adds_up(label, grid.outcome[row, seen], others[:, seen], bool(grid.excluded.any()))
        notes.append(
            f"{label!r} only sums up the other units, so it is no control."
            if totals[row]
            else f"{label!r} is not the sum or mean of the other units, so it was kept as a unit. If it "
            "contains the treated units, exclude it."
        )
    return excluding(grid, totals, notes)


def excluding(grid: Grid, units: Mask, notes: list[str]) -> Grid:
    outcome = np.where(units[:, None], np.nan, grid.outcome) if units.any() else grid.outcome
    return replace(grid, outcome=outcome, excluded=grid.excluded | units, notes=(*grid.notes, *notes))


def _adds_up(label: str, values: Floats, others: Floats, partial: bool) -> bool:
    """With `partial`, excluded units' values were never read, so a total can only be bounded."""
    total = np.nansum(others, axis=0)
    means = total / np.maximum(np.isfinite(others).sum(axis=0), 1)
    if any(np.allclose(values, summary, rtol=TOLERANCE, atol=0) for summary in (total, means)):
        return True
    is_mean = re.search("average|mean", label, re.IGNORECASE) is not None
    return partial and (is_mean or bool((total > 0).all() and (values >= (1 - TOLERANCE) * total).all()))
