"""What is recorded of one method on one draw."""

from collections.abc import Callable, Mapping

import numpy as np

import mfcausal
from mfcausal.arrays import Floats
from mfcausal.methods.base import Method
from mfcausal.scoring import score
from placebo.draws import Draw

Measure = Callable[[Method, Draw], Mapping[str, float]]


def accuracy(method: Method, draw: Draw) -> dict[str, float]:
    """Block RMSE, effect error and its sign."""
    return score(draw.truth, _fill(method, draw), draw.hidden)


def accuracy_and_sign(method: Method, draw: Draw) -> dict[str, float]:
    """Also the number of negative fills where the outcome never is."""
    filled = _fill(method, draw)
    negative = (filled[draw.hidden] < 0).sum() if (draw.truth >= 0).all() else 0
    return score(draw.truth, filled, draw.hidden) | {"negative_cells": float(negative)}


def table_error(method: Method, draw: Draw) -> dict[str, float]:
    """Column-wise NRMSE of `complete`: each column's RMSE over its standard deviation, then their mean."""
    filled = _checked(mfcausal.complete(draw.visible, method=method), draw)
    squares = np.where(draw.hidden, (filled - draw.truth) / draw.truth.std(axis=0), 0) ** 2
    cells = draw.hidden.sum(axis=0)
    return {"nrmse": float(np.sqrt(squares.sum(axis=0)[cells > 0] / cells[cells > 0]).mean())}


def _fill(method: Method, draw: Draw) -> Floats:
    return _checked(method.fill(draw.visible, draw.hidden).values, draw)


def _checked(filled: Floats, draw: Draw) -> Floats:
    if not np.isfinite(filled[draw.hidden]).all():
        raise ValueError("some hidden cells were left unfilled")
    return filled
