"""Delimited text as a table of text."""

import csv
import io
import re
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from mfcausal.errors import PanelError
from mfcausal.panel.headers import SAMPLE_ROWS, header_row, with_header
from mfcausal.panel.values import TEXT, decimal_marks

_DELIMITERS = "\t;|,"  # in order of preference: a comma beside any of the others is a decimal mark
_MANY_COLUMNS = 500  # past this, one block of objects is quicker than a typed array for each column


def read_delimited(text: str, name: str) -> pd.DataFrame:
    delimiter = _sniff(_first_lines(text, SAMPLE_ROWS))
    if re.search(rf'[{delimiter}] +"[^{delimiter}\n]', text[:10_000]):
        text = re.sub(rf'([{delimiter}]) +"', r'\1"', text)
    lines = _first_lines(text, 3 * SAMPLE_ROWS)
    reader = csv.reader(lines, delimiter=delimiter)
    head = [(row, reader.line_num) for row in islice(reader, SAMPLE_ROWS)]
    if not head:
        return pd.DataFrame()
    header, skipped = head[header_row([row for row, _ in head])]
    body = pa.py_buffer(text.encode())[len("".join(lines[:skipped]).encode()) :]
    if not len(body):
        return pd.DataFrame()
    cells, ragged = _parse(body, delimiter, len(header))
    # An open quotation mark swallows all the lines after it into the last row.
    ends = [*cells.tail(1).to_numpy().ravel(), *list(ragged.values())[-1:]]
    swallowed = [end for end in ends if isinstance(end, str) and "\n" in end.strip()]
    if swallowed and text.count('"') % 2:
        raise PanelError(
            f"{name} has a quotation mark that is never closed, at {swallowed[0][:60]!r}. Close it."
        )
    if ragged:
        rows = [_padded(line, delimiter, len(header), name) for line in ragged.values()]
        cells.index = np.setdiff1d(np.arange(len(cells) + len(rows)), list(ragged))
        cells = pd.concat([cells, pd.DataFrame(rows, list(ragged), cells.columns, TEXT)]).sort_index()
    frame = with_header(cells, header)
    frame.attrs["decimal"] = _decimal_mark([row for row, line in head if line > skipped], delimiter)
    return frame


def _first_lines(text: str, most: int) -> list[str]:
    return [line[0] for line in islice(re.finditer(r".*\n|.+", text), most)]


def _sniff(lines: list[str]) -> str:
    """The delimiter of the middle lines, which are neither titles nor footnotes."""
    unquoted = [re.sub(r'"[^"]*"', "", line[:5000]) for line in lines if not line.startswith("#")]
    marks = ["".join(dict.fromkeys(re.findall(f"[{_DELIMITERS}]", line))) for line in unquoted]
    marks = list(filter(None, marks))  # each mark once a line, as rows may differ in length
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    try:
        return sniffer.sniff(
            "\n".join(marks[len(marks) // 3 :][: 2 + len(marks) // 3]), _DELIMITERS
        ).delimiter
    except csv.Error:
        return ","


def _parse(body: pa.Buffer, delimiter: str, width: int) -> tuple[pd.DataFrame, dict[int, str]]:
    """The rows of this width, and the text of the others by position."""
    from pyarrow import csv as arrow_csv

    columns = [str(position) for position in range(width)]
    ragged: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = row.text
        return "skip"

    table = arrow_csv.read_csv(
        pa.BufferReader(body),
        arrow_csv.ReadOptions(column_names=columns, use_threads=False, block_size=1 << 24),
        arrow_csv.ParseOptions(
            delimiter=delimiter,
            newlines_in_values=True,
            ignore_empty_lines=False,
            invalid_row_handler=set_aside,
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(columns, pa.large_string()), null_values=[""], strings_can_be_null=True
        ),
    )
    if width > _MANY_COLUMNS:
        return pd.DataFrame(np.column_stack(table.columns), columns=columns, dtype=object), ragged
    return table.to_pandas(types_mapper=lambda _: TEXT), ragged


def _padded(line: str, delimiter: str, width: int, name: str) -> list[str | None]:
    """A row at the header's width: programs drop or add empty fields at the end, but nothing else."""
    if line.startswith("#"):
        return [None] * width
    fields = [
        field if field.strip() else None for field in next(csv.reader(io.StringIO(line), delimiter=delimiter))
    ]
    if any(fields[width:]):
        raise PanelError(
            f"{name} has a row with {len(fields)} fields under a header with {width}: {line[:80]!r}. "
            f"Put quotation marks around values that contain {delimiter!r}, and name every column."
        )
    return (fields + [None] * width)[:width]


def _decimal_mark(rows: list[list[str]], delimiter: str) -> str | None:
    """What `1,234` and `1.234` mean in this file: its other numbers say, or else its delimiter."""
    if delimiter == "," and not any("," in cell for row in rows for cell in row):
        return "."
    marks = decimal_marks(pd.Series([cell for row in rows for cell in row[:200]], dtype=TEXT))
    return marks[0] if len(marks) == 1 else {",": ".", ";": "?"}.get(delimiter)
