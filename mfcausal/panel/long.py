"""Long data: one row for a unit and a period."""

from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Ints, Mask
from mfcausal.errors import PanelError
from mfcausal.panel.frames import file_labels
from mfcausal.panel.grid import Grid, cell_name
from mfcausal.panel.labels import find, fold, matches, quoted, tidy
from mfcausal.panel.limits import check_grid
from mfcausal.panel.periods import are_periods, names_time
from mfcausal.panel.timeline import build_timeline, plain_index
from mfcausal.panel.totals import named_total
from mfcausal.panel.values import as_text, name_cells, refuse_infinite, to_numbers
from mfcausal.text import count, name_some


def long_grid(frame: pd.DataFrame, unit: Any, time: Any, outcome: Any, exclude: list[Any]) -> Grid:
    from_file, decimal = "file" in frame.attrs, frame.attrs.get("decimal")
    table, (unit_column, time_column, outcomes) = _key_columns(frame, unit, time, outcome)
    row_unit, units = _factorize(unit_column, from_file)
    row_label, labels = _factorize(time_column, from_file)
    check_grid(len(units), len(labels), len(table))
    used = _labelled_rows(row_unit, row_label, unit_column, time_column, outcomes)
    if (totals := named_total(labels)).any():
        used &= ~totals[row_label]
    row_unit, units, notes = _merge_spellings(row_unit, plain_index(units), row_label, used)
    excluded = np.zeros(len(units), dtype=bool)
    excluded[find(units, exclude, "unit")] = True
    used &= ~excluded[row_unit]
    if not used.any():
        raise PanelError(
            "No rows are left. The data needs rows with a unit and a period, outside `exclude=`."
        )
    if not used.all():
        table, outcomes, row_unit = table[used], outcomes[used], row_unit[used]
        row_label, remaining = pd.factorize(row_label[used])
        labels = labels[remaining]
    timeline, positions = build_timeline(labels)
    check_grid(len(units), len(timeline.labels))
    grid = Grid(
        np.full((len(units), len(timeline.labels)), np.nan),
        units,
        timeline,
        excluded,
        table,
        row_unit,
        row_period=positions[row_label],
        rows_used=used,
        outcome_name=str(outcomes.name),
        decimal=decimal,
        notes=notes,
    )
    _refuse_duplicates(grid, row_unit, positions[row_label])
    what = f"The outcome {grid.outcome_name!r}"
    values = to_numbers(outcomes, what, grid.name_row, decimal)
    refuse_infinite(values, what, grid.name_row)
    grid.outcome[row_unit, grid.row_period] = values
    return grid


def _key_columns(
    frame: pd.DataFrame, unit: Any, time: Any, outcome: Any
) -> tuple[pd.DataFrame, list[pd.Series]]:
    """The table with its index as columns, and its unit, time and outcome columns."""
    index = frame.index
    if index.nlevels == 2 and unit is None and time is None:
        first, second = (
            (are_periods(level, dated=True), names_time(level.name), are_periods(level))
            for level in index.levels
        )
        roles = ["time", "unit"] if first > second else ["unit", "time"]
        names = [role if name is None else name for name, role in zip(index.names, roles, strict=True)]
        frame = frame.rename_axis(names)
        unit, time = names[roles.index("unit")], names[roles.index("time")]
        if outcome is None and frame.shape[1] == 1:
            outcome = frame.columns[0]
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    table = frame.reset_index(levels).set_axis(frame.index) if levels else frame  # masks align by it
    given = {"unit": unit, "time": time, "outcome": outcome}
    if lacking := [f"`{role}=`" for role, name in given.items() if name is None]:
        raise PanelError(
            f"Long data also needs {name_some(lacking)}. The columns are {quoted(table.columns, 12)}."
        )
    if table.shape[1] == 1 and not all(matches(table.columns, [unit, time])):
        raise PanelError(
            f"The table has only one column, {quoted(table.columns)}. "
            "Separate the columns with commas, semicolons or tabs."
        )
    positions = find(table.columns, list(given.values()), "column")
    if len(set(positions)) < 3:
        raise PanelError("`unit=`, `time=` and `outcome=` must name three different columns.")
    return table, [table.iloc[:, position] for position in positions]


def _factorize(column: pd.Series, from_file: bool) -> tuple[Ints, pd.Index]:
    """Each row's code, -1 where it is blank, and the distinct labels."""
    try:
        codes, labels = pd.factorize(column)
    except TypeError:
        raise PanelError(f"{column.name!r} holds lists or the like. Give each row one label.") from None
    labels = labels.rename(column.name)
    if labels.inferred_type == "string":
        filled = np.asarray(labels.str.strip() != "")
        if not filled.all():
            codes, labels = np.append(np.where(filled, np.cumsum(filled) - 1, -1), -1)[codes], labels[filled]
    return codes, file_labels(labels) if from_file else labels


def _labelled_rows(
    row_unit: Ints, row_label: Ints, unit: pd.Series, time: pd.Series, outcomes: pd.Series
) -> Mask:
    """Rows with a unit and a period. Others must be totals or, like footnotes, have no outcome to lose."""
    used = (row_unit >= 0) & (row_label >= 0)
    rows = np.flatnonzero(~used)
    rows = rows[~named_total(pd.Index(unit.iloc[rows])) & ~named_total(pd.Index(time.iloc[rows]))]
    lost = rows[as_text(outcomes.iloc[rows]).notna().to_numpy()] if len(rows) else rows
    if len(lost):
        no_unit = row_unit[lost[0]] < 0
        examples = [f"row {row + 1} {cell_name(unit.iloc[row], time.iloc[row])}" for row in lost[:3]]
        hint = " If a unit is called NA, pass the file's path, or read it with `keep_default_na=False`."
        raise PanelError(
            f"{(unit if no_unit else time).name!r} is missing in {count(len(lost), 'row')} with an outcome: "
            f"{name_some(examples, total=len(lost))}. Fill in the labels, or remove these rows."
            f"{hint if no_unit else ''}"
        )
    return used


def _merge_spellings(
    row_unit: Ints, units: pd.Index, row_label: Ints, used: Mask
) -> tuple[Ints, pd.Index, tuple[str, ...]]:
    """Make one unit of `Ohio`, `Ohio ` and `OHIO`, lest part of a treated unit serve as a control.

    Labels that differ in case and share a period are different units. Labels of unused rows are dropped.
    """
    rows = np.bincount(row_unit[used], minlength=len(units))
    group = np.arange(len(units))
    if units.dtype.kind == "O":
        group = pd.factorize(np.array([fold(label) for label in units.tolist()], dtype=object))[0]
    if rows.all() and group.max(initial=-1) + 1 == len(units) and units.is_unique:
        return row_unit, units, ()
    cells = pd.DataFrame({"group": group[row_unit[used]], "label": row_label[used]})
    clashing = np.isin(group, cells["group"][cells.duplicated()])
    keys = np.array([(tidy if clash else fold)(label) for label, clash in zip(units, clashing, strict=True)])
    commonest = pd.Series(rows).groupby(keys).transform("idxmax").to_numpy()
    kept = np.unique(commonest[rows > 0])
    merged = units[(units != units[commonest]) & (rows > 0)]
    note = f"Labels that differ only in case or spaces were read as one unit: {quoted(merged)}."
    recode = np.searchsorted(kept, commonest).clip(max=max(len(kept) - 1, 0))
    return recode[row_unit], units[kept], (note,) if len(merged) else ()


def _refuse_duplicates(grid: Grid, row_unit: Ints, row_period: Ints) -> None:
    flat = row_unit * grid.outcome.shape[1] + row_period
    seen = np.zeros(grid.outcome.size, dtype=bool)
    seen[flat] = True
    if seen.sum() < len(flat):
        repeated = pd.unique(flat[pd.Index(flat).duplicated()])
        keys = [grid.units.name, grid.timeline.labels.name]
        raise PanelError(
            f"Duplicate rows: there is more than one row for a unit and period in "
            f"{name_cells(repeated, grid.name_cell)}. Remove the repeats, or aggregate them first: "
            f"`df.groupby({keys}, as_index=False).sum()`, or `.mean()`."
        )
