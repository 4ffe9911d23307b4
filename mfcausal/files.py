"""Writing files: whole or not at all, and with users' text kept as text."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd

from mfcausal.errors import PanelError
from mfcausal.text import name_some

_FORMULA = re.compile(r"(?![+-][\d.,]*$)\s*[=+\-@]")  # a signed number is harmless
_SHEET_ROWS, _SHEET_COLUMNS = 1_048_576, 16_384


@contextmanager
def atomic_path(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which replaces `path` only if the block succeeds."""
    target = Path(path).expanduser().resolve()
    if target.exists() and not target.is_file():
        raise PanelError(f"Cannot write to {path}: it is a folder or a device. Give the name of a file.")
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{uuid4().hex}{target.suffix}")
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a table in the format that the suffix names. An index is written unless it only counts rows."""
    writer = table_writer(path)
    counts_rows = frame.index.names == [None] and frame.index.equals(pd.RangeIndex(len(frame)))
    flat = frame if counts_rows else frame.reset_index(allow_duplicates=True)
    with atomic_path(path) as scratch:
        writer(flat, scratch)


def table_writer(path: str | os.PathLike[str]) -> Callable[[pd.DataFrame, Path], None]:
    """The writer for a path's suffix; call it early to refuse a bad name before long work."""
    suffix = Path(path).suffix.lower()
    if suffix not in _WRITERS:
        raise PanelError(f"Cannot write a table to {path}. The suffixes are {name_some(_WRITERS)}.")
    return _WRITERS[suffix]


def _defused(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def to_csv(frame: pd.DataFrame, delimiter: str = ",") -> str:
    """The columns as CSV, with an apostrophe before text that a spreadsheet would run as a formula."""
    safe = frame.rename(columns=_defused)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind == "O":
            safe.isetitem(position, frame.iloc[:, position].map(_defused))
    return safe.to_csv(index=False, sep=delimiter, lineterminator="\n")


def _write_text(frame: pd.DataFrame, path: Path) -> None:
    path.write_text(to_csv(frame, "\t" if path.suffix.lower() == ".tsv" else ","), encoding="utf-8")


def _write_excel(frame: pd.DataFrame, path: Path) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if len(frame) >= _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
        raise PanelError(f"A table of shape {frame.shape} does not fit a worksheet. Write .csv or .parquet.")

    def storable(value: Any) -> Any:
        if isinstance(value, str):
            return ILLEGAL_CHARACTERS_RE.sub("", value)
        return value.isoformat() if getattr(value, "tzinfo", None) else value

    with pd.ExcelWriter(path, engine="openpyxl") as writer:
        frame.map(storable).rename(columns=storable).to_excel(writer, index=False)
        for row in writer.book.active.iter_rows():
            for cell in row:
                if cell.data_type in ("f", "e"):  # openpyxl takes `=1+1` for a formula
                    cell.data_type = "s"


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    frame.rename(columns=str).to_parquet(path, index=False)


def _write_json(frame: pd.DataFrame, path: Path) -> None:
    frame.to_json(path, orient="records", date_format="iso", double_precision=15, default_handler=str)


_WRITERS = {
    ".csv": _write_text,
    ".tsv": _write_text,
    ".xlsx": _write_excel,
    ".parquet": _write_parquet,
    ".json": _write_json,
}
