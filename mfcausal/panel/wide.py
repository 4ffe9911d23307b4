"""Wide data: a row for each unit and a column for each period, or the other way round."""

from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask
from mfcausal.errors import PanelError
from mfcausal.panel.frames import file_labels
from mfcausal.panel.grid import Grid, cell_name
from mfcausal.panel.labels import find, fold, matches, quoted, tidy
from mfcausal.panel.limits import check_grid
from mfcausal.panel.periods import NoOrderError, are_periods, names_time
from mfcausal.panel.timeline import build_timeline, plain_index
from mfcausal.panel.totals import named_total
from mfcausal.panel.values import TEXT, Where, as_text, is_numeric, refuse_infinite, to_numbers, try_numbers

_IF_LONG = "If the data is long, name its columns with `unit=`, `time=` and `outcome=`."


def wide_grid(
    frame: pd.DataFrame, unit: Any, time: Any, exclude: list[Any], mentioned: list[Any], others: list[Any]
) -> Grid:
    """`mentioned` are the caller's names for units; `others` may name columns that are no periods."""
    check_grid(max(frame.shape), min(frame.shape))
    from_file, decimal = "file" in frame.attrs, frame.attrs.get("decimal")
    if frame.columns.nlevels > 1:
        frame = _one_header(frame)
    aside = sorted({hit for hits in matches(frame.columns, others) for hit in hits})
    table = frame.iloc[:, aside] if aside else pd.DataFrame()
    if aside:
        frame = frame.drop(columns=table.columns)
    frame = _with_row_labels(frame, time if unit is None else unit, from_file)
    frame, labelled = _without_blanks(frame, from_file)
    transposed = time is not None or (unit is None and _periods_in_rows(frame, [*mentioned, *exclude]))
    if transposed and aside:
        raise PanelError(
            f"With periods in rows, {quoted(table.columns)} cannot describe units. Use long data."
        )
    if (totals := named_total(frame.index if transposed else frame.columns)).any():
        frame = frame.iloc[~totals] if transposed else frame.iloc[:, ~totals]
    if from_file:
        frame = frame.set_axis(file_labels(frame.index)).set_axis(file_labels(frame.columns), axis=1)
    units, labels = (frame.columns, frame.index) if transposed else (frame.index, frame.columns)
    units = plain_index(units).rename("unit" if units.name in (None, "") else units.name)
    _refuse_repeats(units, units if units.dtype.kind != "O" else pd.Index(map(tidy, units.tolist())), "unit")
    try:
        timeline, positions = build_timeline(
            labels.rename("time" if labels.name in (None, "") else labels.name)
        )
    except NoOrderError as error:
        raise PanelError(
            f"{error} A wide table has one column of labels, then only periods. {_IF_LONG}"
        ) from None
    _refuse_repeats(labels, pd.Index(positions), "period")
    check_grid(len(units), len(timeline.labels))
    excluded = np.zeros(len(units), dtype=bool)
    excluded[find(units, exclude, "unit")] = True
    rows = np.flatnonzero(~excluded)
    outcome = np.full((len(units), len(timeline.labels)), np.nan)
    outcome[np.ix_(rows, positions)] = _outcomes(frame, transposed, ~excluded, decimal)
    table = table[labelled].iloc[rows] if aside else table
    return Grid(
        outcome,
        units,
        timeline,
        excluded,
        table,
        rows,
        column_period=positions,
        transposed=transposed,
        outcome_name=frame.attrs.get("outcome", "outcome"),
        decimal=decimal,
    )


def _one_header(frame: pd.DataFrame) -> pd.DataFrame:
    """`pivot` leaves the outcome's name above the periods."""
    constant = [level for level in range(frame.columns.nlevels) if len(frame.columns.unique(level)) == 1]
    if len(constant) != frame.columns.nlevels - 1:
        raise PanelError(
            "The columns have several levels. Select one outcome, so that they are only periods."
        )
    return frame.droplevel(constant, axis=1)


def _with_row_labels(frame: pd.DataFrame, name: Any, from_file: bool) -> pd.DataFrame:
    """Move the column of labels, if there is one, to the index."""
    if name is not None and frame.index.name is not None and fold(name) == fold(frame.index.name):
        return frame
    position = _label_column(frame, from_file) if name is None else find(frame.columns, [name], "column")[0]
    if position is None:
        return frame
    rest = frame.iloc[:, np.arange(frame.shape[1]) != position]
    return rest.set_axis(pd.Index(frame.iloc[:, position])).set_axis(rest.columns.infer_objects(), axis=1)


def _label_column(frame: pd.DataFrame, from_file: bool) -> int | None:
    """The column that labels the rows, unless the index does. A file always has one."""
    counts_rows = frame.index.name is None and frame.index.dtype.kind == "i"
    names = frame.columns
    if not counts_rows or len(names) < 2 or names.dtype.kind != "O" or are_periods(names):
        return None
    if are_periods(names[1:]):
        return 0
    if are_periods(names[:-1]):
        return len(names) - 1
    first = frame.iloc[:, 0]
    if not is_numeric(first.dtype) and try_numbers(first, "", str, ".")[1].any():
        return 0
    timed = [at for at, name in enumerate(names) if names_time(name)]
    return timed[0] if timed else 0 if from_file else None


def _without_blanks(frame: pd.DataFrame, from_file: bool) -> tuple[pd.DataFrame, Mask]:
    """Drop spacer rows, and a file's footnotes; return which rows stay."""
    keep = ~pd.isna(frame.index.to_flat_index())
    if from_file:
        keep &= np.asarray(frame.index.astype(str).str.strip() != "")
    if not keep.all() and any(as_text(row).notna().any() for _, row in frame[~keep].iterrows()):
        raise PanelError(
            f"Row {np.argmin(keep) + 1} has values but no label. Give it one; if a unit is called NA, pass "
            "the file's path, or read it with `keep_default_na=False`."
        )
    if from_file:
        empty = frame.isna().all(axis=1).to_numpy()
        footnotes = np.logical_and.accumulate(empty[::-1])[::-1]
        keep &= ~(footnotes & np.asarray(frame.index.astype(str).str.contains(r"[:*#`]|\s\S+\s")))
    if not keep.all():
        frame = frame[keep]
    if frame.empty:
        raise PanelError(
            f"The panel is empty. It needs a row for each unit and a column for each period. {_IF_LONG}"
        )
    return frame, keep


def _periods_in_rows(frame: pd.DataFrame, mentioned: list[Any]) -> bool:
    index, columns = frame.index, frame.columns
    if isinstance(index, pd.DatetimeIndex | pd.PeriodIndex) or index.inferred_type in ("date", "datetime"):
        return True
    if mentioned and any(matches(index, mentioned)):
        return False
    positions = isinstance(index, pd.RangeIndex) and isinstance(columns, pd.RangeIndex)
    if mentioned and not positions and any(matches(columns, mentioned)):
        return are_periods(index) or not are_periods(columns)
    if index.dtype.kind == "O" and are_periods(index, dated=True) and not are_periods(columns, dated=True):
        return True
    if names_time(index.name):
        return index.is_unique
    return not are_periods(columns) and are_periods(index) and index.is_unique


def _refuse_repeats(labels: pd.Index, keys: pd.Index, noun: str) -> None:
    if not keys.is_unique:
        raise PanelError(
            f"Duplicate {noun}s: {quoted(labels[keys.duplicated()].unique())} appear more than once in a "
            f"wide table. Remove or aggregate the repeats. {_IF_LONG}"
        )


def _outcomes(frame: pd.DataFrame, transposed: bool, kept: Mask, decimal: str | None) -> Floats:
    """(kept units, the caller's periods)."""
    if not kept.all():
        frame = frame.iloc[:, kept] if transposed else frame.iloc[kept]
    rows, columns = frame.shape

    def where(flat: int) -> str:
        row, column = frame.index[flat % rows], frame.columns[flat // rows]
        return cell_name(column, row) if transposed else cell_name(row, column)

    values = _table_numbers(frame, "The outcome", where, decimal)
    refuse_infinite(values, "The outcome", where)
    by_column = values.reshape(columns, rows)
    return by_column if transposed else by_column.T


def _table_numbers(frame: pd.DataFrame, what: str, where: Where, decimal: str | None) -> Floats:
    """All the cells, column after column. They are read together, so that one decimal mark serves all."""
    if all(map(is_numeric, set(frame.dtypes))):
        return frame.to_numpy(dtype=float, na_value=np.nan).ravel(order="F")
    if frame.shape[1] > len(frame) or set(frame.dtypes) != {TEXT}:
        cells = pd.Series(frame.to_numpy(dtype=object).ravel(order="F"), dtype=object)
    else:
        cells = pd.concat([column for _, column in frame.items()], ignore_index=True)
    return to_numbers(cells, what, where, decimal)
