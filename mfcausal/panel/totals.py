"""The totals that spreadsheets add. A total holds the treated units, so it is no control."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.panel.grid import Grid
from mfcausal.panel.sums import TOLERANCE, comparable, is_near, sums

_TOTAL = re.compile(r"\s*(grand )?(totals?|sum|all|overall|average|mean)\W*", re.IGNORECASE)
_SUBTOTAL = re.compile(
    r"(?!\W*(grand )?totals?\W*$)(\s*(sub\W?)?totals?\b.*|.*\b(sub)?totals?\W*)", re.IGNORECASE
)


class Found(NamedTuple):
    grid: Grid  # without its totals
    sums: dict[int, Ints]  # among the other units
    named: Mask  # (units,): named like totals
    suspects: Mask  # and like subtotals


def named_total(labels: pd.Index) -> Mask:
    return _named(labels, _TOTAL)


def named_subtotal(labels: pd.Index) -> Mask:
    """As in "West Total"."""
    return _named(labels, _SUBTOTAL)


def _named(labels: pd.Index, name: re.Pattern[str]) -> Mask:
    if labels.dtype.kind != "O":
        return np.zeros(len(labels), dtype=bool)
    return np.array([isinstance(text, str) and bool(name.fullmatch(text)) for text in labels.tolist()], bool)


def without_totals(grid: Grid, treated: Mask) -> Found:
    """Set aside the untreated units that are named like totals and add up: a firm may be called Total."""
    named, suspects = named_total(grid.units) & ~treated, named_subtotal(grid.units)
    named[named] = ~np.isnan(grid.outcome[named]).all(axis=1)
    others = setting_aside(grid, named, []).outcome  # a mean would pass for a part of every large sum
    found = sums(others, suspects)
    if not named.any():
        return Found(grid, found, named, suspects)
    others = np.delete(others, [*found, *np.flatnonzero(np.isnan(others).all(axis=1))], axis=0)
    totals = np.zeros_like(named)
    for row in np.flatnonzero(named):
        seen = ~np.isnan(grid.outcome[row])
        totals[row] = _adds_up(grid.units[row], grid.outcome[row, seen], others[:, seen], grid.excluded.any())
    notes = [f"{label!r} only sums up the other units, so it is no control." for label in grid.units[totals]]
    grid = setting_aside(grid, totals, notes)
    if (named & ~totals).any():  # ordinary units after all
        found = sums(grid.outcome, suspects)
    return Found(grid, found, named, suspects)


def setting_aside(grid: Grid, units: Mask, notes: list[str]) -> Grid:
    outcome = np.where(units[:, None], np.nan, grid.outcome) if units.any() else grid.outcome
    excluded, aside = grid.excluded | units, grid.aside | units
    return replace(grid, outcome=outcome, excluded=excluded, aside=aside, notes=(*grid.notes, *notes))


def _adds_up(label: str, values: Floats, others: Floats, partial: bool | np.bool_) -> bool:
    """With `partial`, excluded units' values were never read, so a total can only be bounded."""
    total, seen = np.nansum(others, axis=0), ~np.isnan(others)
    means = total / np.maximum(seen.sum(axis=0), 1)
    if any(is_near(values[at], summary[at]) for at in comparable(seen) for summary in (total, means)):
        return True
    is_mean = re.search("average|mean", label, re.IGNORECASE) is not None
    return bool(partial and (is_mean or ((total > 0).all() and (values >= (1 - TOLERANCE) * total).all())))
