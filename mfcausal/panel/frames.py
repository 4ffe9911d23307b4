"""Any table that a caller may pass, as a pandas frame."""

import os
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.errors import PanelError
from mfcausal.panel.limits import check_grid
from mfcausal.panel.tables import read_table


def to_frame(data: Any) -> pd.DataFrame:
    """The caller's own frame if it is one, so nothing may write to the result."""
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, pd.Series) and data.index.nlevels == 2:
        return data.to_frame("outcome" if data.name is None else data.name)
    if isinstance(data, str | os.PathLike):
        return read_table(data)
    if is_array(data):
        return _from_array(data)
    converted = from_other_library(data)
    if not isinstance(converted, pd.DataFrame):
        raise PanelError(
            f"Cannot read a panel from a {type(data).__name__}. Pass a DataFrame, a 2-D array of units by "
            "periods, or the path of a CSV, Parquet, Stata or Excel file."
        )
    return converted


def is_array(data: Any) -> bool:
    return isinstance(data, np.ndarray | list | tuple)


def from_other_library(data: Any) -> Any:
    """A polars or Arrow frame or series in its pandas form; anything else as it is."""
    if type(data).__module__.partition(".")[0] in ("builtins", "numpy", "pandas", "datetime"):
        return data
    import narwhals as nw

    wrapped = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = wrapped.collect()
    return wrapped.to_pandas() if isinstance(wrapped, nw.DataFrame | nw.Series) else data


def _from_array(data: Any) -> pd.DataFrame:
    try:
        array = np.asanyarray(data)
    except ValueError:
        raise PanelError(
            "The rows differ in length. Give every unit one value a period, NaN if missing."
        ) from None
    if array.ndim != 2:
        raise PanelError(
            f"An array must have two dimensions, units by periods; this has shape {array.shape}."
        )
    check_grid(*array.shape)
    return pd.DataFrame(array, copy=False)


def file_labels(labels: pd.Index) -> pd.Index:
    """A text file's labels without stray spaces, and as numbers if that loses nothing (`007` stays)."""
    if labels.inferred_type != "string":
        return labels
    text = pd.Index(labels.str.strip().tolist(), name=labels.name)
    if text.str.fullmatch(r"0|-?[1-9]\d{0,14}").all():
        return text.astype("int64")
    if (
        text.str.fullmatch(r"-?(?:0|[1-9]\d{0,7})(?:\.0|\.\d{0,5}[1-9])?").all()
        and text.astype(float).is_unique
    ):
        return text.astype(float)
    return text
