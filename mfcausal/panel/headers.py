"""Finding the table among the titles and blanks of a sheet or a text file."""

import re
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.errors import PanelError
from mfcausal.panel.labels import tidy

SAMPLE_ROWS = 60


def header_row(rows: list[list[Any]]) -> int:
    """The first row that names every column in common use, bar the corner: titles above it are shorter."""
    filled = [{place for place, cell in enumerate(row) if str(cell).strip()} for row in rows]
    candidates = [at for at, row in enumerate(rows) if filled[at] and not str(row[0]).startswith("# ")]
    body = [filled[at] for at in candidates if len(filled[at]) > 1]
    uses = Counter(place for places in body for place in places)
    needed = set(sorted(place for place, times in uses.items() if times > len(body) / 2)[1:])
    first, second, *_ = [*(at for at in candidates if needed <= filled[at]), 0, 0]
    if second > first + 1 and not filled[first + 1] and not _numbers(rows[second]):
        return second  # the first was a title with commas in it
    if _numbers(rows[first]) and first - 1 in candidates and len(filled[first - 1]) > max(len(needed) / 2, 2):
        return first - 1  # the first was data, under a header that leaves a column unnamed
    return first


def _numbers(row: list[Any]) -> list[float]:
    return [float(cell) for cell in row if re.fullmatch(r"\s*-?\d*\.?\d+(e[+-]?\d+)?\s*", str(cell))]


def with_header(cells: pd.DataFrame, header: list[Any]) -> pd.DataFrame:
    """Name the columns; drop blank rows, blank unnamed columns and repeats of the header."""
    names = [tidy(name) if isinstance(name, str) else name for name in header]
    _refuse_data(names)
    present = cells.notna().to_numpy()
    columns = [at for at, name in enumerate(names) if name != "" or present[:, at].any()]
    rows = present.any(axis=1)
    if named := [at for at in columns if names[at] != ""]:
        repeat = cells.iloc[:, named[0]].eq(header[named[0]]) & cells.iloc[:, named[-1]].eq(header[named[-1]])
        rows &= ~repeat.to_numpy(dtype=bool, na_value=False)
    kept = cells.iloc[:, columns] if rows.all() else cells.iloc[rows, columns]
    return kept.set_axis([names[at] for at in columns], axis=1).reset_index(drop=True)


def _refuse_data(names: list[Any]) -> None:
    """A first row of numbers is a header only if they could be periods or positions."""
    numbers = np.array(_numbers(names))
    if len(numbers) < 2 or len(numbers) < sum(name != "" for name in names):
        return
    steps = np.diff(np.sort(numbers))
    whole = not (numbers % 1).any() and (names[0] == "" or (np.diff(numbers) > 0).all())
    if not (steps.min() > 0 and (whole or (len(steps) > 1 and steps.max() < 1.2 * steps.min()))):
        raise PanelError(
            "The file has no header: its first row holds data. Add a row that names the columns."
        )
