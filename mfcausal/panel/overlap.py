"""Units that overlap, as a region does its states. A control must not share a treated unit's effect.

A sum that holds no treated unit goes too: it adds nothing, and it would give placebos their answers.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.panel.grid import Grid
from mfcausal.panel.sums import originals
from mfcausal.panel.totals import Found, setting_aside
from mfcausal.text import name_some


class Separated(NamedTuple):
    grid: Grid  # with the overlapping units excluded
    status: Floats  # (units, periods), as in `Treatment`
    aside: Mask  # (units,): which those are
    outcome: Floats  # (those units, periods)
    sums: dict[int, Ints]
    source: Ints  # (units,): the row that each is a copy of, or itself

    def table(self, kept: Ints, span: slice, reached: Mask) -> pd.DataFrame | None:
        """`Panel.overlapping`, for a panel of those rows and periods."""
        if not self.aside.any():
            return None
        reached = reached.copy()
        for row, parts in self.sums.items():
            if not self.aside[row]:
                reached[parts] |= reached[row]
        for row, parts in self.sums.items():
            reached[row] |= reached[parts].any(axis=0)
        values = np.full(self.grid.outcome.shape, np.nan)
        values[self.aside] = np.where((reached | reached[self.source])[self.aside], np.nan, self.outcome)
        rows = np.union1d(kept, np.flatnonzero(self.aside))
        return pd.DataFrame(values[rows, span], self.grid.units[rows], self.grid.timeline.labels[span])


def separated(found: Found, status: Floats, preferred: Mask | None = None) -> Separated:
    """With `preferred`, any unit may yet be treated, so one of each set of copies stays: that, if any."""
    grid = found.grid
    ever = (status == 1).any(axis=1) & ~grid.excluded
    rows = np.arange(len(ever))
    source = originals(grid.outcome, 4 * ever + 2 * (preferred is not None and preferred) + ~found.suspects)
    sums = {row: source[parts] for row, parts in found.sums.items()}
    is_sum, is_copy = np.isin(rows, list(sums)), source != rows
    status, standing, passed = _treated_sums(grid, sums, status, ever)
    repeats = is_sum & ever & ~standing & ~passed
    if sums:  # a treated copy is then a region of one part; elsewhere it may be meant, as in a bootstrap
        twins = np.flatnonzero(is_copy & ever & ~is_sum)
        repeats[twins] = ((status[twins] == 1) == (status[source[twins]] == 1)).all(axis=1)
    is_part = is_copy & ~ever & (status == 1).any(axis=1)[source]
    for row in np.flatnonzero(standing).tolist():  # any of the parts may be the one that felt it
        is_part |= np.isin(source, sums[row])
    is_part &= ~is_sum & ~repeats

    aside, notes = np.zeros_like(ever), []
    for units, sentence in [
        (is_sum & ~ever, "Sums of other units are no controls: {}."),
        (repeats, "Set aside, so that treated parts are not counted twice: {}."),
        (
            passed,
            "Set aside, with all its parts taken as treated whenever it is, since some have treatments of "
            "their own: {}.",
        ),
        (is_copy & ~(ever | is_sum | is_part) & (preferred is not None), "Set aside as exact copies: {}."),
    ]:
        if units.any():
            aside |= units
            notes.append(sentence.format(name_some(grid.units[units])))
    if is_part.any():
        names, treated = name_some(grid.units[is_part]), status == 1
        outside = ~np.isnan(grid.outcome) & ~treated & ~(aside | is_part)[:, None]
        if outside[:, treated.any(axis=0)].any():
            aside |= is_part
            notes.append(f"Parts or copies of a treated unit are no controls: {names}.")
        else:
            notes.append(
                "The only controls are parts or copies of a treated unit, so they share its effect and the "
                f"estimate is too small: {names}. Add controls from outside it."
            )
    notes += _doubts(found, ~(aside | ever | grid.excluded))
    return Separated(setting_aside(grid, aside, notes), status, aside, grid.outcome[aside], sums, source)


def _treated_sums(grid: Grid, sums: dict[int, Ints], status: Floats, ever: Mask) -> tuple[Floats, Mask, Mask]:
    """The new status, the sums that stand for their parts, and those that passed their treatment on to them.

    Any other treated sum only repeats its treated parts, as when a 0/1 column is summed with the outcome.
    """
    standing, passed = np.zeros_like(ever), np.zeros_like(ever)
    for row in sorted((row for row in sums if ever[row]), key=lambda row: len(sums[row])):
        inner = [other for other in sums if standing[other] and np.isin(sums[other], sums[row]).all()]
        parts = np.array([*sums[row], *inner])
        marks = status[parts[((status[parts] == 1) & ~np.isnan(grid.outcome[parts])).any(axis=1)]]
        if not len(marks):
            standing[row] = True
        elif (np.abs(status[row] - np.where((marks == 1).any(axis=0), 1, marks.max(axis=0))) > 0).any():
            status, passed[row] = status.copy(), True
            status[np.ix_(parts, status[row] == 1)] = 1
    return status, standing, passed


def _doubts(found: Found, controls: Mask) -> list[str]:
    units, suspects = found.grid.units, found.suspects
    notes = [
        f"{label!r} is not the sum or mean of the other units, so it was kept as a unit. If it "
        "contains the treated units, exclude it."
        for label in units[found.named & controls]
    ]
    if (doubtful := suspects & controls).any() and 2 * suspects.sum() < len(suspects):
        notes.append(
            f"Named like subtotals, but not seen to be sums, so kept: {name_some(units[doubtful])}. "
            "Exclude any that holds a treated unit."
        )
    return notes
