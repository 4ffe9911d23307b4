"""The totals that spreadsheets add. A total holds the treated units, so it is no control."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask
from mfcausal.panel.grid import Grid
from mfcausal.panel.labels import matches
from mfcausal.text import name_some

_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|all|overall|average|mean)\W*", re.IGNORECASE)
_SUBTOTAL = re.compile(r"\s*(sub\W?)?totals?\b.*|.*\b(sub)?totals?\W*", re.IGNORECASE)
TOLERANCE = 0.01


def named_total(labels: pd.Index, name: re.Pattern[str] = _TOTAL) -> Mask:
    if labels.dtype.kind != "O":
        return np.zeros(len(labels), dtype=bool)
    return np.array([isinstance(text, str) and bool(name.fullmatch(text)) for text in labels.tolist()], bool)


def without_totals(grid: Grid, mentioned: list[object]) -> Grid:
    """Exclude a unit that is named like a total and also adds up like one: a firm may be called Total."""
    named, suspects = named_total(grid.units), named_total(grid.units, _SUBTOTAL)
    if not (named | suspects).any():
        return grid
    free = ~np.isnan(grid.outcome).all(axis=1) & ~is_mentioned(grid, mentioned)
    named &= free
    totals, notes = _subtotals(grid, suspects & free & ~named, named | suspects & free), []
    if totals.any():
        notes.append(f"Subtotals of the units beside them are no controls: {name_some(grid.units[totals])}.")
    others = grid.outcome[~named & ~totals]
    for row in np.flatnonzero(named):
        label = grid.units[row]
        totals[row] = _adds_up(label, grid.outcome[row], others, bool(grid.excluded.any()))
        notes.append(
            f"{label!r} only sums up the other units, so it is no control."
            if totals[row]
            else f"{label!r} is not the sum or mean of the other units, so it was kept as a unit. If it "
            "contains the treated units, exclude it."
        )
    return excluding(grid, totals, notes)


def is_mentioned(grid: Grid, mentioned: list[object]) -> Mask:
    rows = [hit for hits in matches(grid.units, mentioned) for hit in hits]
    return np.isin(np.arange(len(grid.units)), rows)


def excluding(grid: Grid, units: Mask, notes: list[str]) -> Grid:
    outcome = np.where(units[:, None], np.nan, grid.outcome)
    return replace(grid, outcome=outcome, excluded=grid.excluded | units, notes=(*grid.notes, *notes))


def _subtotals(grid: Grid, suspects: Mask, borders: Mask) -> Mask:
    """The suspects, such as "West Total", that sum the units above or below them, up to the next border."""
    edges, found = [-1, *np.flatnonzero(borders), len(borders)], np.zeros_like(suspects)
    for before, row, after in zip(edges, edges[1:], edges[2:], strict=False):
        found[row] = suspects[row] and any(
            _adds_up("", grid.outcome[row], grid.outcome[group], bool(grid.excluded[group].any()))
            for group in (slice(before + 1, row), slice(row + 1, after))
            if group.start < group.stop
        )
    return found


def _adds_up(label: str, values: Floats, others: Floats, partial: bool) -> bool:
    """With `partial`, excluded units' values were never read, so a total can only be bounded."""
    seen = ~np.isnan(values)
    values, others = values[seen], others[:, seen]
    sums = np.nansum(others, axis=0)
    means = sums / np.maximum(np.isfinite(others).sum(axis=0), 1)
    if any(np.allclose(values, summary, rtol=TOLERANCE, atol=0) for summary in (sums, means)):
        return True
    is_mean = re.search("average|mean", label, re.IGNORECASE) is not None
    return partial and (is_mean or bool((sums > 0).all() and (values >= (1 - TOLERANCE) * sums).all()))
