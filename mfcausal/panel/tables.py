"""Files as tables. Text stays text until its role is known, so `NA` and `007` can be labels."""

import csv
import gzip
import io
import os
import re
import warnings
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from mfcausal.errors import PanelError
from mfcausal.panel.labels import find, tidy
from mfcausal.panel.limits import MAX_FILE_BYTES, check_file
from mfcausal.panel.values import TEXT, decimal_marks

_SAMPLE_ROWS = 60
_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
_FOREIGN = (".pkl", ".pickle", ".rds", ".rda", ".rdata", ".sav", ".json", ".npy", ".npz", ".zip", ".numbers")


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
) -> pd.DataFrame:
    """Read a CSV, Parquet, Stata or Excel file into a frame that `att` and the other verbs accept.

    The verbs do this themselves when given a path; call it to choose a worksheet, a decimal mark or an encoding.
    """
    file = Path(path).expanduser()
    if decimal not in (None, ".", ","):
        raise PanelError(f"`decimal=` must be '.' or ',', not {decimal!r}.")
    if not file.exists():
        raise PanelError(f"There is no file {str(path)!r}. Check the path.")
    check_file(file.name, file.stat().st_size)
    try:
        frame = _read(file, sheet, encoding)
    except PanelError:
        raise
    except UnicodeError:
        raise PanelError(
            f"{file.name} is not text in the {encoding} encoding. Save it as 'CSV UTF-8', or name its encoding "
            "with --encoding, such as cp1252 or utf-16 (from Python, `mfcausal.panel.read_table`)."
        ) from None
    except Exception as error:  # each reader has its own exceptions for a damaged file
        raise PanelError(
            f"Cannot read {file.name}: {error}. Check that it is whole and named for its format."
        ) from error
    if frame.empty:
        raise PanelError(f"{file.name} has no rows of data. It needs a header with rows under it.")
    frame.attrs = {"file": file.name, "decimal": decimal or frame.attrs.get("decimal")}
    return frame


def _read(file: Path, sheet: str | None, encoding: str) -> pd.DataFrame:
    suffix = file.suffix.lower()
    if suffix in (".parquet", ".pq"):
        return pd.read_parquet(file)
    if suffix == ".dta":
        return _read_stata(file)
    if suffix in _WORKBOOKS:
        return _read_workbook(file, sheet)
    if suffix in _FOREIGN:
        raise PanelError(f"Cannot read {suffix} files. Save {file.name} as CSV, Parquet, Stata or Excel.")
    with (gzip.open if suffix == ".gz" else open)(file, "rt", encoding=encoding) as stream:
        text = stream.read(MAX_FILE_BYTES + 1)
    check_file(file.name, len(text))
    if "\0" in text[:1000]:
        raise UnicodeError
    return _read_text(text.lstrip("\N{BYTE ORDER MARK}").rstrip("\x1a\0"), file.name)


def _read_stata(file: Path) -> pd.DataFrame:
    """Value labels name the units, but a labelled 0/1 variable is still a flag."""
    frame = pd.read_stata(file, convert_categoricals=False)
    with warnings.catch_warnings(action="ignore"):
        labelled = pd.read_stata(file)
    for name in labelled.select_dtypes("category"):
        fully_labelled = labelled[name].cat.categories.inferred_type == "string"
        if fully_labelled and not frame[name].dropna().isin([0, 1]).all():
            frame[name] = labelled[name]
    return frame


def _read_workbook(file: Path, sheet: str | None) -> pd.DataFrame:
    with warnings.catch_warnings(action="ignore"), pd.ExcelFile(file) as book:
        names = pd.Index(book.sheet_names)
        if sheet is not None:
            names = names[find(names, [sheet], "worksheet")]
        for name in names:  # the first that holds a table, past any cover sheet
            cells = book.parse(name, header=None, dtype=object, keep_default_na=False, na_values=[""])
            if (cells.notna().sum(axis=1) > 1).sum() > 2:
                break
    head = cells.head(_SAMPLE_ROWS).fillna("").to_numpy().tolist()
    if not head:
        return cells
    header = _header_row(head)
    return _named(cells.iloc[header + 1 :], head[header]).infer_objects()


def _read_text(text: str, name: str) -> pd.DataFrame:
    from pyarrow import csv as arrow_csv

    lines = [line[0] for line in islice(re.finditer(r".*\n|.+", text), 10 * _SAMPLE_ROWS)]
    delimiter = _sniff(lines[:_SAMPLE_ROWS])
    reader = csv.reader(lines, delimiter=delimiter)
    head = [(row, reader.line_num) for row in islice(reader, _SAMPLE_ROWS)]
    if not head:
        return pd.DataFrame()
    header, skipped = head[_header_row([row for row, _ in head])]
    body = text[sum(map(len, lines[:skipped])) :].encode()
    if not body.strip():
        return pd.DataFrame()
    ragged: list[str] = []
    columns = [str(position) for position in range(len(header))]

    def set_aside(row: Any) -> str:
        ragged.append(row.text)
        return "skip"

    table = arrow_csv.read_csv(
        pa.BufferReader(body),
        arrow_csv.ReadOptions(column_names=columns, use_threads=False, block_size=1 << 24),
        arrow_csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, invalid_row_handler=set_aside),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(columns, pa.large_string()), null_values=[""], strings_can_be_null=True
        ),
    )
    cells = table.to_pandas(types_mapper=lambda _: TEXT)
    if ragged:
        padded = pd.DataFrame([_padded(line, delimiter, len(header), name) for line in ragged], dtype=TEXT)
        cells = pd.concat([cells, padded.set_axis(columns, axis=1)], ignore_index=True)
    frame = _named(cells, header)
    frame.attrs["decimal"] = _decimal_mark([row for row, line in head if line > skipped], delimiter)
    return frame


def _sniff(lines: list[str]) -> str:
    """The delimiter of the middle lines, which are neither titles nor footnotes."""
    filled = [re.sub(r'"[^"]*"', "", line[:5000]) for line in lines if line.strip() and line[0] != "#"]
    middle = filled[len(filled) // 3 :][: max(2, len(filled) // 3)]
    sniffer = csv.Sniffer()
    sniffer.preferred = ["\t", ";", "|", ","]  # a comma beside any of the others is a decimal mark
    marks = ["".join(dict.fromkeys(re.findall("[\t;|,]", line))) for line in middle]  # rows may be ragged
    try:
        return sniffer.sniff("\n".join(marks), "".join(sniffer.preferred)).delimiter
    except csv.Error:
        return ","


def _header_row(rows: list[list[Any]]) -> int:
    """The first row that names every column in common use, bar the corner; titles above it are shorter."""
    filled = [{place for place, cell in enumerate(row) if str(cell).strip()} for row in rows]
    remarks = [bool(row) and str(row[0]).startswith("# ") for row in rows]
    body = [places for places, remark in zip(filled, remarks, strict=True) if len(places) > 1 and not remark]
    uses = pd.Series([place for places in body for place in places], dtype=int).value_counts()
    needed = set(sorted(uses.index[uses > len(body) / 2])[1:])
    fits = (at for at, places in enumerate(filled) if places and needed <= places and not remarks[at])
    return next(fits, 0)


def _padded(line: str, delimiter: str, width: int, name: str) -> list[str | None]:
    """A row at the header's width: programs drop or add empty fields at the end, but nothing else."""
    fields = [field or None for field in next(csv.reader(io.StringIO(line), delimiter=delimiter), [])]
    if line.count('"') % 2 and "\n" in line.strip():
        raise PanelError(
            f"{name} has a quotation mark that is never closed, in the row {line[:60]!r}. Close it."
        )
    if line.startswith("#"):
        return [None] * width
    if any(field and field.strip() for field in fields[width:]):
        raise PanelError(
            f"{name} has a row with {len(fields)} fields under a header with {width}: {line[:80]!r}. "
            f"Put quotation marks around values that contain {delimiter!r}, and name every column."
        )
    return (fields + [None] * width)[:width]


def _named(cells: pd.DataFrame, header: list[Any]) -> pd.DataFrame:
    """Name the columns; drop blank rows, blank unnamed columns and repeats of the header."""
    names = [tidy(name) if isinstance(name, str) else name for name in header]
    present = cells.notna().to_numpy()
    columns = [at for at, name in enumerate(names) if name != "" or present[:, at].any()]
    rows = present.any(axis=1)
    if columns:
        repeat = cells.iloc[:, columns[0]].eq(header[columns[0]]) & cells.iloc[:, columns[-1]].eq(
            header[columns[-1]]
        )
        rows &= ~repeat.to_numpy(dtype=bool, na_value=False)
    kept = cells.iloc[:, columns] if rows.all() else cells.iloc[rows, columns]
    return kept.set_axis([names[at] for at in columns], axis=1).reset_index(drop=True)


def _decimal_mark(rows: list[list[str]], delimiter: str) -> str | None:
    """What `1,234` and `1.234` mean in this file: its other numbers say, or else its delimiter."""
    if delimiter == "," and not any("," in cell for row in rows for cell in row):
        return "."
    marks = decimal_marks(pd.Series([cell for row in rows for cell in row[:200]], dtype=TEXT))
    return marks[0] if len(marks) == 1 else {",": ".", ";": "?"}.get(delimiter)
