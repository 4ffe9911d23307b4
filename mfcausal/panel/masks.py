"""Boolean vectors and matrices on the grid: pandas objects align by label, the rest by position."""

from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.errors import PanelError
from mfcausal.panel.grid import Grid, cell_name, unit_range
from mfcausal.panel.labels import find, matches, quoted
from mfcausal.panel.values import to_flags


def is_matrix(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return bool(value) and isinstance(value[0], list | np.ndarray)
    return getattr(value, "ndim", 0) == 2


def is_vector(value: Any) -> bool:
    return isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1


def is_mask(value: Any) -> bool:
    """Only booleans are masks: `[0, 1]` is a list of labels."""
    return is_vector(value) and pd.api.types.infer_dtype(value) == "boolean"


def _flags(mask: Any) -> Floats:
    return pd.Series(mask).astype("boolean").to_numpy(dtype=float, na_value=np.nan)


def _has_labels(mask: Any) -> bool:
    """Any index but the default one: years and identifiers are often held as a range too."""
    if not isinstance(mask, pd.Series):
        return False
    index = mask.index
    return not (
        isinstance(index, pd.RangeIndex) and index.name is None and (index.start, index.step) == (0, 1)
    )


def row_flags(grid: Grid, mask: Any) -> Floats | None:
    """The flags of a long table's rows, if the mask has one for each."""
    if grid.rows_used is None or len(mask) != len(grid.rows_used):
        return None
    rows = grid.table.index
    if isinstance(mask, pd.Series) and mask.index.nlevels == rows.nlevels:
        if rows.nlevels > 1 and None not in rows.names and set(mask.index.names) == set(rows.names):
            mask = mask.reorder_levels(rows.names)
        if mask.index.is_unique and rows.is_unique and rows.isin(mask.index).all():
            return _flags(mask.reindex(rows))
    return _flags(mask)[grid.rows_used]


def unit_mask(grid: Grid, mask: Any) -> Ints:
    chosen = _flags(mask) == 1
    if _has_labels(mask):
        return find(grid.units, mask.index[chosen].tolist(), "unit")
    if len(chosen) != len(grid.units) or grid.row_period is not None:
        raise PanelError(
            f"The mask in `treated=` has {len(chosen):,} values. It needs one for each row of long data, or "
            f"for each unit of wide data ({len(grid.units):,}); or list the treated units."
        )
    return np.flatnonzero(chosen)


def period_mask(grid: Grid, mask: Any, per_row: bool = False) -> Mask:
    """The treated periods. One that the calendar lacks carries on from the period before."""
    timeline = grid.timeline
    flags = np.full(len(timeline.labels), np.nan)
    rows = mask if per_row else row_flags(grid, mask)
    if rows is not None:
        least, flags = unit_range(grid.spread(rows).T)
        if (least < flags).any():
            raise PanelError(
                f"`post=` differs between units in {quoted(timeline.labels[least < flags])}. Pass a flag "
                "that varies by unit and period as `treated=`, without `post=`."
            )
    elif _has_labels(mask):
        flags[timeline.given] = 0
        flags[_periods_of(grid, mask.index)] = _flags(mask)
    elif len(mask) == len(timeline.given):
        flags[timeline.given if grid.column_period is None else grid.column_period] = _flags(mask)
    else:
        raise PanelError(
            f"The mask in `post=` has {len(mask):,} values, but there are {len(timeline.given):,} periods. "
            "Give one for each period, or give the first treated period."
        )
    return pd.Series(flags).ffill().to_numpy() == 1


def _periods_of(grid: Grid, labels: pd.Index) -> Ints:
    positions = grid.timeline.locate(labels.tolist(), "The label")
    if (positions % 1).any():
        raise PanelError(
            f"{quoted(labels[positions % 1 > 0])} is not among the panel's periods, which run from "
            f"{grid.timeline.span}. Use the panel's own labels."
        )
    return positions.astype(np.intp)


def align(grid: Grid, matrix: Any, what: str) -> tuple[pd.DataFrame, Ints, Ints]:
    """A matrix as units by periods, with the grid's row for each of its rows and likewise for columns."""
    if isinstance(matrix, pd.DataFrame):
        across = all(matches(grid.units, matrix.columns.tolist()))
        if across and (grid.transposed or not all(matches(grid.units, matrix.index.tolist()))):
            matrix = matrix.T
        rows, columns = find(grid.units, matrix.index.tolist(), "unit"), _periods_of(grid, matrix.columns)
        if len(set(rows)) < len(rows) or len(set(columns)) < len(columns):
            raise PanelError(f"{what} repeats a unit or a period. Give each once.")
        return matrix, rows, columns
    if grid.column_period is None:
        raise PanelError(f"{what} has no labels to align with long data. Use a column, or a DataFrame.")
    frame = pd.DataFrame(matrix)
    shape = (len(grid.units), len(grid.column_period))[:: -1 if grid.transposed else 1]
    if frame.shape != shape:
        raise PanelError(f"{what} has shape {frame.shape}, but the panel has {shape}. Make them the same.")
    return frame.T if grid.transposed else frame, np.arange(len(grid.units)), grid.column_period


def matrix_status(grid: Grid, matrix: Any) -> Floats:
    what = "The matrix in `treated=`"
    frame, rows, columns = align(grid, matrix, what)
    covered = np.zeros(grid.outcome.shape, dtype=bool)
    covered[np.ix_(rows, columns)] = True
    lacking = np.flatnonzero(~covered & ~np.isnan(grid.outcome))
    if len(lacking):
        raise PanelError(
            f"{what} lacks some units or periods, such as {grid.name_cell(lacking[0])}. Give it all of the "
            "panel's labels, with False where there is no treatment."
        )

    def where(flat: int) -> str:
        return cell_name(frame.index[flat // len(columns)], frame.columns[flat % len(columns)])

    status = np.full(grid.outcome.shape, np.nan)
    status[np.ix_(rows, columns)] = to_flags(pd.Series(frame.to_numpy().ravel()), what, where).reshape(
        frame.shape
    )
    return status
