"""HyperImpute (Jarrett et al., 2022): chained regressions, each by the learner that validates best."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from mfcausal.arrays import Floats, Ints, Mask
from mfcausal.methods.forest import forest_predict
from mfcausal.methods.imputer import Imputer
from mfcausal.methods.settings import check_count

RIDGE = 1.0
MIN_ROWS_TO_VALIDATE = 4  # two in each fold, or R² is undefined
LEAST_IMPROVEMENT = 1e-6

Learner = Callable[[Floats, Floats, Floats, np.random.Generator], Floats]


class Record(NamedTuple):
    """A column's best validation in any sweep."""

    r_squared: float
    learner: Learner


@dataclass(frozen=True)
class HyperImpute(Imputer):
    """Up to `sweeps` passes over the incomplete columns; it stops after `patience` with no improvement."""

    sweeps: int = 40
    patience: int = 6

    name = "hyperimpute"
    label = "HyperImpute"
    slow = True

    def __post_init__(self) -> None:
        check_count(self, "sweeps")
        check_count(self, "patience")

    def impute(self, scores: Floats, target: Mask, seed: int) -> Floats:
        rng = np.random.default_rng(seed)
        missing = np.isnan(scores)
        filled = np.nan_to_num(scores)
        if scores.shape[1] == 1:
            return filled
        records: dict[int, Record] = {}
        best, stale = -np.inf, 0
        for _ in range(self.sweeps):
            score = _sweep(filled, missing, records, rng)
            best, stale = (score, 0) if score > best + LEAST_IMPROVEMENT else (best, stale + 1)
            if stale == self.patience:
                break
        return filled


def _sweep(filled: Floats, missing: Mask, records: dict[int, Record], rng: np.random.Generator) -> float:
    """Refill each incomplete column in place, and return the total R² of the choices that were validated.

    Columns are validated until one learner has been chosen twice; the others then take that one.
    """
    choices: list[Record] = []
    for column in rng.permutation(np.flatnonzero(missing.any(axis=0))).tolist():
        hidden = missing[:, column]
        others = np.delete(filled, column, axis=1)
        x, y = others[~hidden], filled[~hidden, column]
        if len(y) < MIN_ROWS_TO_VALIDATE:
            learner: Learner = ridge_predict
        else:
            if len({choice.learner for choice in choices}) == len(choices):
                records[column] = _best_so_far(records.get(column, NO_RECORD), x, y, rng)
                choices.append(records[column])
            learner = choices[-1].learner
        filled[hidden, column] = learner(x, y, others[hidden], rng).clip(y.min(), y.max())
    return sum(choice.r_squared for choice in choices)


def _best_so_far(record: Record, x: Floats, y: Floats, rng: np.random.Generator) -> Record:
    for learner in (ridge_predict, forest_predict):
        r_squared = _two_fold_r_squared(learner, x, y, rng)
        if r_squared > record.r_squared + LEAST_IMPROVEMENT:
            record = Record(r_squared, learner)
    return record


def _two_fold_r_squared(learner: Learner, x: Floats, y: Floats, rng: np.random.Generator) -> float:
    halves = _folds(len(y))
    scores = []
    for test, train in (halves, halves[::-1]):
        error = np.mean((learner(x[train], y[train], x[test], rng) - y[test]) ** 2)
        scores.append(1 - error / y[test].var() if np.ptp(y[test]) > 0 else 0.0)
    return float(np.mean(scores))


@cache
def _folds(rows: int) -> list[Ints]:
    """The same in every sweep, and the same as scikit-learn's shuffled `KFold` with seed 0."""
    return np.array_split(np.random.RandomState(0).permutation(rows), 2)


def ridge_predict(x: Floats, y: Floats, new_x: Floats, rng: np.random.Generator) -> Floats:
    """Ridge regression with an intercept, through the smaller of the two Gram matrices."""
    centre, level = x.mean(axis=0), y.mean()
    x, y = x - centre, y - level
    if x.shape[0] >= x.shape[1]:
        slopes = np.linalg.solve(x.T @ x + RIDGE * np.eye(x.shape[1]), x.T @ y)
    else:
        slopes = x.T @ np.linalg.solve(x @ x.T + RIDGE * np.eye(len(x)), y)
    return (new_x - centre) @ slopes + level


NO_RECORD = Record(-np.inf, ridge_predict)
