"""Every way of saying who was treated when, as one status for each cell: 1, 0, or NaN for unknown."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask
from mfcausal.errors import PanelError
from mfcausal.panel.grid import Grid, unit_range
from mfcausal.panel.labels import as_list, find, matches, quoted, suggestion
from mfcausal.panel.masks import (
    is_mask,
    is_matrix,
    is_vector,
    matrix_status,
    period_mask,
    row_flags,
    unit_mask,
)
from mfcausal.panel.values import as_text, is_numeric, name_cells, to_flags
from mfcausal.text import name_some, period_text

_NEVER = ("inf", "+inf", "-inf", "infinity", "never")


class Treatment(NamedTuple):
    status: Floats  # (units, periods)
    late_starts: Floats | None = None  # (units,): the position of a start after the last period, else NaN


def mentioned_units(treated: Any, post: Any) -> list[Any]:
    """The labels in `treated`, which tell a wide table's orientation."""
    if is_matrix(treated):
        return []
    if _is_mapping(treated, post) or (isinstance(treated, pd.Series) and is_mask(treated)):
        return list(treated.keys())
    return [] if is_mask(treated) else as_list(treated)


def read_treatment(grid: Grid, treated: Any, post: Any, adoption: Any) -> Treatment:
    if adoption is not None:
        _refuse_extra("`adoption=` already says who is treated and when", treated=treated, post=post)
        return _from_starts(grid, _adoption_starts(grid, adoption))
    if treated is None:
        raise PanelError(
            "Nothing says who was treated. Pass `treated=` (units with `post=`, or a 0/1 column), or "
            "`adoption=` (the column of first treated periods)."
        )
    if is_matrix(treated):
        _refuse_extra("A matrix in `treated=` already says when", post=post)
        return Treatment(matrix_status(grid, treated))
    _refuse_numeric_mask("treated", treated, [len(grid.units), _rows(grid)])
    _refuse_numeric_mask("post", post, [len(grid.timeline.given), _rows(grid)])
    if _is_mapping(treated, post):
        _refuse_extra("A mapping in `treated=` already says when", post=post)
        starts = np.full(len(grid.units), np.nan)
        rows = find(grid.units, list(treated.keys()), "unit")
        _refuse_repeated(grid, rows)
        starts[rows] = _positions(grid, pd.Series([v for _, v in treated.items()], dtype=object), "The start")
        return _from_starts(grid, starts)
    flags = _flag_column(grid, treated)
    if flags is not None:
        return Treatment(_from_flags(grid, flags, post))
    chosen = np.zeros(len(grid.units), dtype=bool)
    chosen[unit_mask(grid, treated) if is_mask(treated) else find(grid.units, as_list(treated), "unit")] = (
        True
    )
    if chosen.any() and grid.excluded[chosen].all():
        raise PanelError(
            f"{quoted(grid.units[chosen])} is both treated and excluded. Take it out of `exclude=`."
        )
    if post is None:
        raise PanelError(f"`post=` is missing. Give the first treated period, from {grid.timeline.span}.")
    return Treatment(np.outer(chosen, _treated_periods(grid, post)).astype(float))


def _is_mapping(treated: Any, post: Any) -> bool:
    return isinstance(treated, Mapping) or (
        isinstance(treated, pd.Series) and post is None and not is_mask(treated)
    )


def _refuse_extra(reason: str, **arguments: Any) -> None:
    if extra := [f"`{name}=`" for name, value in arguments.items() if value is not None]:
        raise PanelError(f"{reason}. Leave out {name_some(extra)}.")


def _rows(grid: Grid) -> int:
    return 0 if grid.rows_used is None else len(grid.rows_used)


def _refuse_numeric_mask(name: str, value: Any, lengths: list[int]) -> None:
    """A full-length run of 0 and 1 was surely meant as a mask, but would be read as two labels."""
    if is_vector(value) and len(value) > 2 and len(value) in lengths and not is_mask(value):
        values = pd.Series(value)
        if is_numeric(values.dtype) and values.isin([0, 1]).all():
            raise PanelError(
                f"`{name}=` holds only 0 and 1, but only booleans are masks. Convert it with "
                "`.astype(bool)`, or pass the name of its column."
            )


def _refuse_repeated(grid: Grid, rows: np.ndarray) -> None:
    repeated = pd.Index(rows).duplicated()
    if repeated.any():
        raise PanelError(
            f"`treated=` gives {quoted(grid.units[rows[repeated]])} more than one start. Keep one."
        )


def _flag_column(grid: Grid, treated: Any) -> Floats | None:
    """One flag for each of the table's rows, if `treated` is a column or names one."""
    if is_mask(treated):
        return row_flags(grid, treated)
    if not pd.api.types.is_scalar(treated) or grid.table.columns.empty:
        return None
    is_unit = bool(matches(grid.units, [treated])[0])
    if not matches(grid.table.columns, [treated])[0]:
        if is_unit:
            return None
        names = grid.table.columns.astype(object).append(grid.units.astype(object))
        raise PanelError(
            f"There is no unit or column {period_text(treated)!r}. {suggestion(names, treated, 'name')}"
        )
    if is_unit:
        raise PanelError(
            f"{treated!r} is both a column and a unit. For the unit, pass a list, `treated=[{treated!r}]`; "
            "for the column, rename it."
        )
    return to_flags(grid.column(treated), f"The treatment column {treated!r}", grid.name_row)


def _from_flags(grid: Grid, flags: Floats, post: Any) -> Floats:
    status = grid.spread(flags)
    least, ever = unit_range(status)
    per_unit = not (least < ever).any()
    if post is None:
        if per_unit and (ever == 1).any():
            raise PanelError(
                "The treatment column never changes within a unit, so there is no pre-period. If it marks "
                "the treated units, add `post=` with the first treated period."
            )
        return status
    implied = np.outer(ever, _treated_periods(grid, post))
    clashes = np.flatnonzero(np.abs(status - implied) > 0)
    if not per_unit and len(clashes):
        raise PanelError(
            f"The treatment column disagrees with `post=` in {name_cells(clashes, grid.name_cell)}. "
            "Leave out `post=` to follow the column, or list the units in `treated=` to follow `post=`."
        )
    return np.where(np.isnan(status) & ~np.isnan(grid.outcome), np.nan, implied)


def _treated_periods(grid: Grid, post: Any) -> Mask:
    timeline = grid.timeline
    periods = np.arange(len(timeline.labels))
    if is_mask(post):
        return period_mask(grid, post)
    if isinstance(post, str) and matches(grid.table.columns, [post])[0]:
        return period_mask(grid, to_flags(grid.column(post), f"The column {post!r}", grid.name_row), True)
    values = as_list(post)
    if not values:
        raise PanelError("`post=` is empty. Give the first treated period, or a list of the treated periods.")
    positions = timeline.locate(values, "`post=`")
    outside = (positions < 0) | (positions > periods[-1])
    if outside.any():
        raise PanelError(
            f"`post=` {period_text(values[outside.argmax()])} is outside the panel, whose periods run from "
            f"{timeline.span}. Choose one of them after the first."
        )
    if not pd.api.types.is_list_like(post):
        return periods >= positions[0]
    if (positions % 1).any():
        raise PanelError(
            f"`post=` lists {period_text(values[(positions % 1).argmax()])}, which is not a period. "
            "A list is exactly the treated periods; a single value starts the treatment."
        )
    return np.isin(periods, positions)


def _adoption_starts(grid: Grid, adoption: Any) -> Floats:
    if not pd.api.types.is_scalar(adoption):
        raise PanelError(
            "`adoption=` is the name of a column. Pass a mapping from unit to period as `treated=`."
        )
    first, last = unit_range(grid.spread(_positions(grid, grid.column(adoption), "The adoption period")))
    if (first < last).any():
        raise PanelError(
            f"The adoption column {adoption!r} changes within {quoted(grid.units[first < last])}. It must "
            "hold one first treated period for each unit; pass a 0/1 column as `treated=` instead."
        )
    return first


def _positions(grid: Grid, starts: pd.Series, what: str) -> Floats:
    """Where each start lies on the timeline: NaN if it is missing, infinite if it says never."""
    if starts.dtype == object and not all(map(pd.api.types.is_scalar, starts)):
        raise PanelError(
            f"{what} must be one period for each unit. For spells that end, pass a boolean matrix."
        )
    codes, distinct = pd.factorize(starts)
    text = as_text(pd.Series(distinct.tolist(), dtype=object))
    zero = text.str.fullmatch(r"0+(?:[.,]0*)?", na=False).to_numpy(dtype=bool)
    if zero.any() and not grid.timeline.dated and (grid.timeline.at == 0).any():
        raise PanelError(
            f"{what} 0 is ambiguous, since 0 is also a period: it could mean never treated, or treated from "
            "period 0. Use a missing value or infinity for never; for a start at 0, use a 0/1 column."
        )
    positions = np.where(text.isna(), np.nan, np.inf)
    dated = text.notna().to_numpy() & ~zero & ~text.isin(_NEVER).to_numpy(dtype=bool)
    positions[dated] = grid.timeline.locate(distinct[dated].tolist(), what)
    return np.append(positions, np.nan)[codes]


def _from_starts(grid: Grid, starts: Floats) -> Treatment:
    periods = np.arange(len(grid.timeline.labels))
    late = np.isfinite(starts) & (starts > periods[-1]) & ~grid.excluded
    status = (periods >= starts[:, None]).astype(float)
    if late.any() and not status.any():
        raise PanelError(
            f"Every start is outside the panel, whose periods run from {grid.timeline.span}. Give first "
            "treated periods among them."
        )
    return Treatment(status, np.where(late, np.ceil(starts), np.nan) if late.any() else None)
