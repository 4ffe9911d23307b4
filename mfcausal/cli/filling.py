"""The `complete` command: a file's numbers are filled, and its labels pass through."""

from argparse import Namespace

import numpy as np
import pandas as pd

import mfcausal
from mfcausal.cli.arguments import given, names
from mfcausal.cli.output import quantile_path, to_json
from mfcausal.files import to_csv, write_table
from mfcausal.panel.labels import find
from mfcausal.panel.periods import are_periods
from mfcausal.panel.values import as_text, numbers_if_numeric
from mfcausal.text import count


def complete(args: Namespace, table: pd.DataFrame) -> str:
    numbers = _numbers(table, names(args.labels, table) or [])
    matrix = pd.DataFrame(numbers, pd.RangeIndex(1, len(table) + 1)).set_axis(
        table.columns[list(numbers)], axis=1
    )
    done = mfcausal.complete(matrix, args.method, **given(args, "ordered", "quantiles", "device", "seed"))
    best, quantiles = done if args.quantiles else (done, {})

    def with_labels(filled: pd.DataFrame) -> pd.DataFrame:
        whole = table.copy()
        for position, values in zip(numbers, filled.to_numpy().T, strict=True):
            are_counts = (values % 1 == 0).all() and np.abs(values).max() < 2**53
            whole.isetitem(position, values.astype("int64") if are_counts else values)
        return whole

    if not args.out:
        return to_json(with_labels(best)) if args.json else to_csv(with_labels(best)).removesuffix("\n")
    files = {args.out: best} | {str(quantile_path(args.out, q)): filled for q, filled in quantiles.items()}
    for path, filled in files.items():
        write_table(with_labels(filled), path)
    missing = int(matrix.isna().to_numpy().sum())
    if args.json:
        return to_json({"filled": missing, "files": list(files)})
    return f"Filled {count(missing, 'cell')} in {count(len(numbers), 'numeric column')}: {', '.join(files)}"


def _numbers(table: pd.DataFrame, labels: list[str]) -> dict[int, np.ndarray]:
    """The numeric columns by position, but for identifiers: those named, `007`, and a wide table's first."""
    passed = set(find(table.columns, labels, "column"))
    if table.shape[1] > 2 and are_periods(table.columns[1:]) and not are_periods(table.columns):
        passed.add(0)
    found = {}
    for position, (name, column) in enumerate(table.items()):
        if position in passed or name == "" or _has_leading_zeros(column):
            continue
        what, decimal = f"Column {name!r}", table.attrs.get("decimal")
        values = numbers_if_numeric(column, what, lambda row: f"row {row + 1}", decimal)
        if values is not None:
            found[position] = values
    return found


def _has_leading_zeros(column: pd.Series) -> bool:
    return column.dtype.kind == "O" and bool(as_text(column).str.fullmatch(r"0\d+", na=False).any())
