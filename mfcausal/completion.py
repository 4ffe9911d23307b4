"""`complete`: fill any matrix's missing cells."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import narwhals as nw
import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask
from mfcausal.checks import whole_number
from mfcausal.errors import PanelError
from mfcausal.methods import Fill, MatrixFormer, Method, MethodLike, resolve
from mfcausal.panel.frames import is_array, to_frame
from mfcausal.panel.labels import as_list
from mfcausal.panel.limits import check_grid
from mfcausal.panel.order import data_order
from mfcausal.panel.values import numbers_if_numeric
from mfcausal.text import count, name_some


def complete(
    matrix: Any,
    method: MethodLike = "matrixformer",
    *,
    ordered: bool = False,
    quantiles: Sequence[float] | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Any:
    """Fill the NaN cells of an array or a frame, and return the same type. Observed cells are unchanged.

    Columns of text or dates are passed through. Set `ordered` if the columns are successive periods of one
    outcome. With `quantiles`, such as `[0.05, 0.95]`, it returns `(filled, {level: matrix})`.
    """
    chosen = resolve(method)
    if isinstance(chosen, MatrixFormer):
        chosen = replace(chosen, ordered=ordered, device=device or chosen.device)
    seed = whole_number("seed", seed, least=0)
    quantiles = None if quantiles is None else as_list(quantiles)
    if not all(isinstance(level, Real) and 0 < float(level) < 1 for level in quantiles or ()):
        raise PanelError(f"quantiles={quantiles!r} must all lie between 0 and 1, such as [0.05, 0.95].")
    frame = to_frame(matrix)
    check_grid(*frame.shape)
    positions, values = numeric_columns(frame)
    filled = fill_in_data_order(chosen, values, seed, quantiles)
    unfilled = np.isnan(filled[0])
    if unfilled.any():
        raise PanelError(
            f"{chosen.label} cannot fill {count(unfilled.sum(), 'cell')}, in rows "
            f"{name_some(frame.index[unfilled.any(1)])}. Use the default method, which fills any pattern."
        )
    best, *others = (like(matrix, frame, positions, each, np.isnan(values)) for each in filled)
    return best if quantiles is None else (best, dict(zip(quantiles, others, strict=True)))


def numeric_columns(frame: pd.DataFrame) -> tuple[list[int], Floats]:
    """The positions and values of the columns that hold numbers."""
    found = {}
    for position, (name, column) in enumerate(frame.items()):
        what = f"Column {name!r}"
        numbers = numbers_if_numeric(
            column, what, lambda row: f"row {frame.index[row]}", frame.attrs.get("decimal")
        )
        if numbers is None:
            continue
        if np.isnan(numbers).all():
            raise PanelError(f"{what} has no observed value, so nothing says what it holds. Drop it.")
        found[position] = numbers
    if not found:
        raise PanelError("The matrix has no column of numbers. Pass one with numbers, and NaN where missing.")
    return list(found), np.column_stack(list(found.values()))


def fill_in_data_order(
    method: Method, values: Floats, seed: int, quantiles: Sequence[float] | None
) -> list[Floats]:
    """The fill, then each quantile; computed in an order of rows that the data fix."""
    missing = np.isnan(values)
    if not missing.any():
        return [values] * (1 + len(quantiles or ()))
    order = data_order(values, missing)
    fill = method.fill(values[order], missing[order], seed)
    others = [] if quantiles is None else cell_quantiles(method, fill, missing[order], quantiles)
    return [each[np.argsort(order)] for each in (fill.values, *others)]


def cell_quantiles(method: Method, fill: Fill, missing: Mask, levels: Sequence[float]) -> list[Floats]:
    from scipy import sparse, special

    from mfcausal.model.filling import sign_bounds

    if fill.errors is None:
        raise PanelError(f"{method.label} predicts no distribution. For quantiles, use the default method.")
    scale, freedom = fill.errors.spread(sparse.eye_array(int(missing.sum()), format="csr"))
    bounds = sign_bounds(np.where(missing, np.nan, fill.values), getattr(method, "ordered", False))
    matrices = [fill.values.copy() for _ in levels]
    for level, matrix in zip(levels, matrices, strict=True):
        matrix[missing] += scale * special.stdtrit(freedom, level)
    return [np.clip(matrix, *bounds) for matrix in matrices]


def like(given: Any, frame: pd.DataFrame, positions: list[int], values: Floats, missing: Mask) -> Any:
    """`values` in the caller's type. Columns with nothing missing are as they were."""
    changed = {positions[k]: values[:, k] for k in np.flatnonzero(missing.any(0))}
    other = nw.from_native(given, pass_through=True)
    if isinstance(other, nw.DataFrame | nw.LazyFrame) and not isinstance(given, pd.DataFrame):
        eager = other.collect() if isinstance(other, nw.LazyFrame) else other
        columns = [
            nw.new_series(eager.columns[k], new, backend=eager.implementation) for k, new in changed.items()
        ]
        eager = eager.with_columns(columns)
        return (eager.lazy() if isinstance(other, nw.LazyFrame) else eager).to_native()
    result = frame.copy()
    for position, column in changed.items():
        dtype = frame.dtypes.iloc[position]
        result.isetitem(position, pd.Series(column, frame.index, dtype if dtype.kind == "f" else float))
    if not is_array(given):
        return result
    return result.to_numpy(copy=True) if isinstance(given, np.ndarray) else result.to_numpy().tolist()
