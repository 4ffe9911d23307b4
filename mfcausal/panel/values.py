"""Columns of any type as numbers, or as treatment flags."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.errors import PanelError
from mfcausal.text import count, name_some

Where = Callable[[int], str]  # a value's position, in words

TEXT = pd.StringDtype("pyarrow")
_MISSING = ["", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n", ".", "..", "..."]
_MISSING += ["-", "--", "\N{EN DASH}", "\N{EM DASH}"]
_FLAGS = dict.fromkeys(["true", "t", "yes", "y"], "1") | dict.fromkeys(["false", "f", "no", "n"], "0")
_SIGN = "[$€£¥₹₩%]"
_GROUPING = "[ '\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}\N{RIGHT SINGLE QUOTATION MARK}]"
_OTHER_MARK = {".": ",", ",": "."}


def is_numeric(dtype: object) -> bool:
    return getattr(dtype, "kind", "O") in "biuf"


def as_text(values: pd.Series) -> pd.Series:
    """Lower-case text without outer spaces; NA for the usual spellings of a missing value."""
    text = values.astype(TEXT).str.strip().str.lower()
    return text.mask(text.isin(_MISSING))


def to_numbers(values: pd.Series, what: str, where: Where, decimal: str | None = None) -> Floats:
    """Floats, NaN where missing. `decimal` is the mark that a file uses, or "?" if it gives no clue."""
    numbers, unread = try_numbers(values, what, where, decimal)
    if unread.any():
        cells = name_values(values, np.flatnonzero(unread), where)
        raise PanelError(
            f"{what} holds text that is not a number in {cells}. "
            "Correct these values, or leave them empty if they are missing."
        )
    return numbers


def try_numbers(
    values: pd.Series, what: str, where: Where, decimal: str | None = None
) -> tuple[Floats, Mask]:
    """The values as floats, and which of them are text that is no number."""
    none = np.zeros(len(values), dtype=bool)
    if is_numeric(values.dtype):
        return values.to_numpy(dtype=float, na_value=np.nan), none
    if decimal in (None, "."):
        try:
            return _cast(values.astype(TEXT)), none
        except pa.ArrowInvalid:
            pass
    text = _undecorated(as_text(values))
    readings = {mark: _read(text, mark) for mark in ".,"}
    unread = {mark: np.isnan(readings[mark]) & text.notna().to_numpy() for mark in ".,"}
    mark = min(".,", key=lambda mark: (unread[mark].sum(), mark != decimal))
    differ = np.flatnonzero((readings["."] < readings[","]) | (readings["."] > readings[","]))
    in_doubt = decimal == "?" or (decimal is None and text.str.contains(",", regex=False).any())
    if in_doubt and len(differ) and not unread["."].any() and not unread[","].any():
        raise PanelError(
            f"{what} is ambiguous in {name_values(values, differ, where)}: the mark could be a decimal mark "
            "or a thousands separator. Save the numbers without separators, or say which it is with "
            "--decimal (from Python, `mfcausal.panel.read_table(path, decimal=...)`)."
        )
    return readings[mark], unread[mark]


def numbers_if_numeric(values: pd.Series, what: str, where: Where, decimal: str | None) -> Floats | None:
    """None for a column of words. A few words among numbers are slips, and an error."""
    if isinstance(values.dtype, pd.CategoricalDtype) or values.dtype.kind in "mM":
        return None
    numbers, unread = try_numbers(values, what, where, decimal)
    if unread.sum() > (~np.isnan(numbers)).sum():
        return None
    numbers = to_numbers(values, what, where, decimal) if unread.any() else numbers
    refuse_infinite(numbers, what, where)
    return numbers


def _cast(text: pd.Series) -> Floats:
    return np.asarray(pa.array(text).cast(pa.float64()))


def _undecorated(text: pd.Series) -> pd.Series:
    """Without one currency or percent sign, and with every kind of minus in front."""
    signed = text[text.str.contains(_SIGN, na=False)]
    if len(signed):
        sign = signed.iloc[:1].str.extract(f"({_SIGN})").iloc[0, 0]
        if sign != "%" or len(signed) == text.count():  # 12% beside 0.12 has no one meaning
            text = text.str.replace(rf"\s*[{sign}]\s*", "", regex=True).str.strip()
    text = text.str.replace("\N{MINUS SIGN}", "-").str.replace(r"^\((.+)\)$", r"-\1", regex=True)
    return text.str.replace(r"^([\d.,]+)-$", r"-\1", regex=True)


def _number_pattern(mark: str) -> str:
    group = f"(?:[{_OTHER_MARK[mark]}]|{_GROUPING})"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}})"
    return rf"[+-]?(?:(?:{whole}(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?|inf|infinity)"


def _read(text: pd.Series, mark: str) -> Floats:
    valid = text.where(text.str.fullmatch(f"(?:{_number_pattern(mark)})", na=False))
    bare = valid.str.replace(f"[{_OTHER_MARK[mark]}]|{_GROUPING}", "", regex=True)
    return _cast(bare.str.replace(mark, ".", regex=False))


def decimal_marks(values: pd.Series) -> list[str]:
    """The decimal marks that some of these values can only be read with."""
    text = _undecorated(as_text(values))
    read = {mark: ~np.isnan(_read(text, mark)) for mark in ".,"}
    return [mark for mark in ".," if (read[mark] & ~read[_OTHER_MARK[mark]]).any()]


def to_flags(values: pd.Series, what: str, where: Where) -> Floats:
    """1.0, 0.0, or NaN where missing."""
    if is_numeric(values.dtype):
        flags = values.to_numpy(dtype=float, na_value=np.nan)
    else:
        codes, spellings = pd.factorize(values)
        text = as_text(pd.Series(spellings)).replace(_FLAGS)
        numbers, unread = try_numbers(text, what, where, ".")
        flags = np.append(np.where(unread, np.inf, numbers), np.nan)[codes]
    other = np.flatnonzero((flags != 0) & (flags != 1) & ~np.isnan(flags))
    if len(other):
        raise PanelError(
            f"{what} must hold 0 or 1 (or true/false, yes/no), but has other values in "
            f"{name_values(values, other, where)}. If it holds each unit's first treated period, pass it as "
            "`adoption=`; if it holds a dose or a group, turn it into 0 and 1."
        )
    return flags


def refuse_infinite(numbers: Floats, what: str, where: Where) -> None:
    infinite = np.flatnonzero(np.isinf(numbers))
    if len(infinite):
        raise PanelError(
            f"{what} is infinite in {name_cells(infinite, where)}. If that is the log of 0, use the raw "
            "values or log(1 + y); otherwise make these cells missing."
        )


def name_cells(positions: Ints, where: Where) -> str:
    return f"{count(len(positions), 'cell')}: {name_some(map(where, positions[:3]), total=len(positions))}"


def name_values(values: pd.Series, positions: Ints, where: Where) -> str:
    return name_cells(positions, lambda at: f"{str(values.iloc[at])[:40]!r} at {where(at)}")
