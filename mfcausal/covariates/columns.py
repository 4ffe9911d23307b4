"""Covariate columns made ready to regress on: sorted by kind, filled in, centred and scaled."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from mfcausal.arrays import Floats, Mask

ROUNDING = 1e-12  # variation under this share of a column's magnitude is no variation
REDUNDANT = 1e-10  # a column with less than this share of its sum of squares left repeats the others


class Columns(NamedTuple):
    varying: Floats  # (columns, units, periods), centred within each unit
    fixed: Floats  # (columns, units), centred
    varying_from: list[int]  # their positions among the panel's covariates
    fixed_from: list[int]


def prepare(covariates: Floats, needed: Mask) -> Columns:
    """A column that is missing in most of the `needed` cells counts as fixed, at each unit's mean.

    Its interpolated path would be a smooth invention, which any trend in the outcome would seem to follow.
    """
    units, periods, _ = covariates.shape
    varying, fixed = {}, {}
    for position, column in enumerate(np.moveaxis(covariates, 2, 0)):
        absent = np.isnan(column)
        if absent.all():
            continue
        spans = np.fmax.reduce(column, axis=1) - np.fmin.reduce(column, axis=1)
        rounding = ROUNDING * np.nanmax(abs(column))
        if np.nanmax(spans) > rounding and absent[needed].mean() <= 0.5:
            varying[position] = _standardised(_interpolated(column) if absent.any() else column)
            continue
        means = pd.DataFrame(column).mean(axis=1)
        if means.max() - means.min() > rounding:
            fixed[position] = _standardised(means.fillna(means.mean()).to_numpy())
    return Columns(
        np.reshape(list(varying.values()), (-1, units, periods)),
        np.reshape(list(fixed.values()), (-1, units)),
        list(varying),
        list(fixed),
    )


def independent(gram: Floats, original_squares: Floats) -> list[int]:
    """The first columns that repeat no earlier one, from the Gram matrix of what is left of them."""
    gram, kept = gram.copy(), []
    for index in range(len(gram)):
        if gram[index, index] > REDUNDANT * original_squares[index]:
            kept.append(index)
            gram -= np.outer(gram[index], gram[index] / gram[index, index])
    return kept


def _interpolated(column: Floats) -> Floats:
    """Straight lines between a unit's known values, level beyond them; the mean path if it has none."""
    filled = pd.DataFrame(column).interpolate(axis=1, limit_direction="both")
    return filled.fillna(filled.mean()).to_numpy()


def _standardised(values: Floats) -> Floats:
    centred = values - values.mean(axis=-1, keepdims=True)
    return centred / centred.std()
