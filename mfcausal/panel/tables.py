"""Files as tables. Text stays text until its role is known, so `NA` and `007` can be labels."""

import gzip
import os
import warnings
from pathlib import Path

import pandas as pd

from mfcausal.errors import PanelError
from mfcausal.panel.delimited import read_delimited
from mfcausal.panel.headers import SAMPLE_ROWS, header_row, with_header
from mfcausal.panel.labels import find
from mfcausal.panel.limits import MAX_FILE_BYTES, check_file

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

    They do this themselves when given a path; call it to choose a worksheet, a decimal mark or an encoding.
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
            f"{file.name} is not text in the {encoding} encoding. Save it as 'CSV UTF-8', or name it "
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
    return read_delimited(text.lstrip("\N{BYTE ORDER MARK}").rstrip("\x1a\0"), file.name)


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
    head = cells.head(SAMPLE_ROWS).fillna("").to_numpy().tolist()
    if not head:
        return cells
    header = header_row(head)
    return with_header(cells.iloc[header + 1 :], head[header]).infer_objects()
