"""Weights and covariates on the grid."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask
from mfcausal.errors import PanelError
from mfcausal.panel.grid import Grid, unit_range
from mfcausal.panel.labels import as_list, fold, matches, quoted, tidy
from mfcausal.panel.limits import check_covariates
from mfcausal.panel.values import name_cells, numbers_if_numeric, to_numbers


def read_weights(grid: Grid, weights: Any, needed: Mask) -> Floats:
    """(units, periods), finite. Only `needed` cells must have a weight; the rest default to their mean."""
    if isinstance(weights, pd.Series) and grid.rows_used is not None and len(weights) == len(grid.rows_used):
        raise PanelError(
            "`weights=` has a value for each row. Put it in the table and pass the column's name."
        )
    if isinstance(weights, Mapping | pd.Series):
        cells = _weights_by_unit(grid, pd.Series(weights))
    elif pd.api.types.is_scalar(weights):
        cells = grid.spread(to_numbers(grid.column(weights), "The weight", grid.name_row, grid.decimal))
    else:
        raise PanelError("`weights=` must be the name of a column, or a mapping from unit to weight.")
    least, most = unit_range(cells)
    cells = np.where(np.isnan(cells) & (least == most)[:, None], most[:, None], cells)
    for fault, found in [
        ("missing", needed & np.isnan(cells)),
        ("negative or infinite", (cells < 0) | np.isinf(cells)),
    ]:
        if found.any():
            raise PanelError(
                f"The weight is {fault} in {name_cells(np.flatnonzero(found), grid.name_cell)}. Give every "
                "treated unit a finite weight of 0 or more."
            )
    if not cells[needed].any():
        raise PanelError("The weights of all treated cells are 0. Give at least one a positive weight.")
    return np.nan_to_num(cells / cells[needed].mean(), nan=1.0)


def _weights_by_unit(grid: Grid, weights: pd.Series) -> Floats:
    """A table of populations may well list more units than the panel has."""
    values = to_numbers(weights, "The weight", lambda at: str(weights.index[at]))
    found = matches(weights.index, grid.units.tolist())
    if repeated := [unit for unit, hits in zip(grid.units, found, strict=True) if len(set(values[hits])) > 1]:
        raise PanelError(f"`weights=` has several weights for {quoted(repeated)}. Give each unit one.")
    by_unit = np.array([values[hits[0]] if hits else np.nan for hits in found])
    return np.broadcast_to(by_unit[:, None], grid.outcome.shape)


def read_covariates(grid: Grid, covariates: Any, reserved: list[Any]) -> tuple[Floats, tuple[str, ...]]:
    """(units, periods, columns) and each column's name. A category becomes a 0/1 column."""
    if isinstance(covariates, Mapping | pd.DataFrame) or getattr(covariates, "ndim", 1) > 1:
        raise PanelError(
            "`covariates=` takes names of columns. Put the covariates beside the outcome, in long data."
        )
    sources = {column.name: column for column in map(grid.column, as_list(covariates))}
    if taken := [name for name in sources if fold(name) in map(fold, reserved)]:
        raise PanelError(
            f"{quoted(taken)} is the outcome or the treatment, so it cannot be a covariate. Name only "
            "columns that the treatment does not affect."
        )
    encoded = [_encode(grid, column) for column in sources.values()]
    names = tuple(name for _, column_names, _ in encoded for name in column_names)
    check_covariates(grid.outcome.size, len(names))
    cube = np.empty((*grid.outcome.shape, len(names)))
    layer = 0
    for values, column_names, categorical in encoded:
        cells = grid.spread(values)
        for level in range(len(column_names)):
            cube[:, :, layer] = np.where(np.isnan(cells), np.nan, cells == level) if categorical else cells
            layer += 1
    return cube, names


def _encode(grid: Grid, column: pd.Series) -> tuple[Floats, list[str], bool]:
    """Numbers or category codes, the names of the columns that they make, and whether they are codes."""
    what = f"The covariate {column.name!r}"
    if column.dtype.kind in "mM":
        raise PanelError(f"{what} holds dates. Turn it into a number or a category.")
    numbers = numbers_if_numeric(column, what, grid.name_row, grid.decimal)
    if numbers is not None:
        return numbers, [str(column.name)], False
    codes, spellings = pd.factorize(column)
    # Among categories, `NA` is North America and `none` is a level: only blanks are missing.
    text = pd.Series([tidy(spelling) or None for spelling in spellings], dtype=object)
    merged, levels = pd.factorize(text, sort=True)
    numbered = np.append(np.where(merged < 0, np.nan, merged), np.nan)[codes]
    return numbered, [f"{column.name}={level}" for level in levels], True
