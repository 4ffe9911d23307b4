"""From each cell's treatment status to the cells that count, with a note on all that is left out."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.errors import PanelError
from mfcausal.panel.grid import Grid
from mfcausal.panel.treatment import Treatment
from mfcausal.text import count, name_some, period_text


@dataclass(frozen=True, eq=False)
class Design:
    treated: Mask
    untreated: Mask
    spell_start: Ints
    reached: Mask  # under treatment, anticipation or washout
    notes: list[str]


def untreated_design(grid: Grid) -> Design:
    observed = _observed(grid)
    none = np.zeros_like(observed)
    return Design(none, observed, np.full(observed.shape, -1), none, _left_out(grid, observed))


def build_design(grid: Grid, treatment: Treatment, anticipation: Any, washout: Any) -> Design:
    status, observed = treatment.status, _observed(grid)
    before, after = _periods("anticipation", anticipation), _periods("washout", washout)
    on, spell_start = _spells(status)
    buffer = _near(on, -before) | _near(on, after)
    if treatment.late_starts is not None:
        buffer |= np.arange(status.shape[1]) >= treatment.late_starts[:, None] - before
    marked = (status == 1) & ~grid.excluded[:, None]
    untreated = observed & (status == 0) & ~buffer
    candidates = marked & observed
    usable = candidates & untreated.any(axis=1)[:, None]
    treated = usable & untreated.any(axis=0)
    if not treated.any():
        raise PanelError(_why_nothing(grid, marked, candidates, usable, bool(buffer.any())))
    notes = _left_out(grid, observed) + _lost_treatment(grid, candidates, usable, treated, untreated)
    for cells, sentence in [
        (on & ~observed & untreated.any(axis=1)[:, None], "Left out {} under treatment with no outcome."),
        (observed & np.isnan(status), "Treatment status is missing in {}: neither treated nor untreated."),
        (observed & (status == 0) & buffer, "Left out {} for anticipation or washout."),
    ]:
        if cells.any():
            notes.append(sentence.format(count(cells.sum(), "cell")))
    notes += _unseen_starts(grid, status, treated, spell_start)
    if treatment.late_starts is not None:
        late = grid.units[~np.isnan(treatment.late_starts) & ~grid.excluded & ~on.any(axis=1)]
        if len(late):
            notes.append(f"Treated only after the last period, so used as controls: {name_some(late)}.")
    return Design(treated, untreated, spell_start, on | buffer, notes)


def _lost_treatment(grid: Grid, candidates: Mask, usable: Mask, treated: Mask, untreated: Mask) -> list[str]:
    """Notes on the units and periods that have outcomes but nothing untreated to compare them with."""
    notes = []
    lost = ~np.isnan(grid.outcome).all(axis=1) & ~untreated.any(axis=1)
    for units, reason in [
        (lost & candidates.any(axis=1), "treated throughout, with no untreated period"),
        (lost & ~candidates.any(axis=1), "with no known untreated period"),
    ]:
        if units.any():
            notes.append(f"Left out {count(units.sum(), 'unit')} {reason}: {name_some(grid.units[units])}.")
    if (lonely := usable & ~treated).any():
        periods = grid.timeline.labels[lonely.any(axis=0)]
        notes.append(
            f"Left out {count(len(periods), 'period')} with no untreated unit to compare with "
            f"({count(lonely.sum(), 'treated cell')}): {name_some(periods)}."
        )
    return notes


def _unseen_starts(grid: Grid, status: Floats, treated: Mask, spell_start: Ints) -> list[str]:
    unit, start = np.nonzero(treated)[0], spell_start[treated]
    units = np.unique(unit[(start == 0) | np.isnan(status[unit, start - 1])])
    if not len(units):
        return []
    return [
        f"The start of treatment is not seen in {count(len(units), 'unit')}, so event times and cohorts "
        f"count from the first period known to be treated: {name_some(grid.units[units])}."
    ]


def _observed(grid: Grid) -> Mask:
    observed = ~np.isnan(grid.outcome)
    if not observed.any():
        raise PanelError("The outcome is missing in every cell. Check that the right column is the outcome.")
    return observed


def _periods(name: str, value: Any) -> int:
    if not (pd.api.types.is_integer(value) or pd.api.types.is_float(value)) or value < 0 or value % 1 != 0:
        raise PanelError(f"`{name}=` must be a whole number of periods, 0 or more, not {value!r}.")
    return int(value)


def _spells(status: Floats) -> tuple[Mask, Ints]:
    """Whether a spell is under way, and where it began. An unknown status does not end a spell."""
    periods = np.arange(status.shape[1])
    on = status == 1
    rows = np.flatnonzero(on.any(axis=1))
    last_known = np.maximum.accumulate(np.where(np.isnan(status[rows]), 0, periods), axis=1)
    on[rows] = np.take_along_axis(on[rows], last_known, axis=1)
    begins = np.diff(on[rows], axis=1, prepend=False) & on[rows]
    start = np.full(status.shape, -1)
    start[rows] = np.maximum.accumulate(np.where(begins, periods, -1), axis=1)
    return on, start


def _near(on: Mask, reach: int) -> Mask:
    """Cells at most `reach` periods after a treated one; before one, if it is negative."""
    if reach == 0:
        return np.zeros_like(on)
    if reach < 0:
        return _near(on[:, ::-1], -reach)[:, ::-1]
    periods = np.arange(on.shape[1])
    latest = np.maximum.accumulate(np.where(on, periods, -1), axis=1)
    return ~on & (latest >= 0) & (periods - latest <= min(reach, len(periods)))


def _left_out(grid: Grid, observed: Mask) -> list[str]:
    notes = []
    if (excluded := grid.excluded & ~grid.aside).any():
        notes.append(f"Excluded {count(excluded.sum(), 'unit')}: {name_some(grid.units[excluded])}.")
    if (empty := ~observed.any(axis=1) & ~grid.excluded).any():
        notes.append(
            f"Left out {count(empty.sum(), 'unit')} with no outcome: {name_some(grid.units[empty])}."
        )
    return notes


def _why_nothing(grid: Grid, marked: Mask, candidates: Mask, usable: Mask, buffered: bool) -> str:
    who = name_some(grid.units[marked.any(axis=1)])
    shorter = ", or shorten `anticipation=` and `washout=`" if buffered else ""
    if not marked.any():
        return (
            "No cell is treated. Check `treated=` and `post=`: they must mark at least one unit and period."
        )
    if not candidates.any():
        return f"No treated cell has an outcome: it is missing for {who}. Add their outcomes under treatment."
    first = period_text(grid.timeline.labels[candidates.any(axis=0).argmax()])
    if not usable.any():
        return (
            f"There is no pre-period: found 0 untreated periods with an outcome for {who} (treated from "
            f"{first}), and at least 1 is needed. Start the treatment later, add earlier data{shorter}."
        )
    return (
        f"There are no controls: found 0 untreated units in the treated periods (from {first}), and at least "
        f"1 is needed. Add units that are untreated or treated later{shorter}."
    )
