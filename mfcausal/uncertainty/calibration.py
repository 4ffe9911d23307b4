"""Correct a model's own error distribution by its misses on placebo blocks, as far as they are evidence.

Two variances are rescaled: of the errors that pass with each period, and of those that last. Their logs have
a normal prior around zero, and the misses of cells and of unit means give a Student-t likelihood.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mfcausal.arrays import Floats
from mfcausal.uncertainty.averages import CellEffects, averaging
from mfcausal.uncertainty.distribution import Errors, row_squares

PASSING = ("cell", "period")  # the model's other parts last
PRIOR_SD = 0.5  # of a log variance
PRIOR_CORRELATION = 0.7
MOST_CELL_EVIDENCE = 5  # independent observations in one unit's cells, since calm and wild spells last
STEPS = 6
# Placebo units are not selected and have fewer donors, so they cannot vouch for smaller lasting errors.
LEAST_FACTORS = (0, 1)


class Evidence(NamedTuple):
    """Placebo misses, each beside the distribution that the model gave it."""

    miss: Floats  # (misses,)
    variances: Floats  # (misses, 2): passing and lasting
    df: Floats
    weight: Floats  # how many independent observations it is worth


def evidence(placebo: CellEffects) -> Evidence:
    """From one placebo pass: its cells, then its units' means."""
    unit, misses, errors = placebo.unit, placebo.effect, placebo.errors
    assert errors is not None
    _, means = averaging(unit, np.ones(len(unit)))
    cells, units = np.zeros((len(unit), 2)), np.zeros((means.shape[0], 2))
    for name, part in errors.parts.items():
        cells[:, int(name not in PASSING)] += row_squares(part)
        units[:, int(name not in PASSING)] += row_squares(means @ part)
    lasting = cells[:, 1] / np.maximum(cells.sum(axis=1), 1e-300)
    repeats = (np.bincount(unit)[unit] - 1) * np.maximum(lasting**2, 1 / MOST_CELL_EVIDENCE)
    cell_weight = (1 - lasting) / (1 + repeats)
    return Evidence(
        miss=np.concatenate([misses, means @ misses]),
        variances=np.vstack([cells, units]),
        df=np.concatenate([1 / (errors.shared_tail + errors.own_tail), errors.freedom(means)]),
        weight=np.concatenate([cell_weight, np.ones(len(units))]),
    )


def variance_factors(passes: Sequence[Evidence]) -> Floats:
    """Posterior means of the passing and the lasting variance's factors: Fisher scoring, then Laplace."""
    if not passes:
        return np.full(2, np.exp(PRIOR_SD**2 / 2))
    miss, variances, df, weight = (np.concatenate(field) for field in zip(*passes, strict=True))
    # An exact hit, such as a zero among sparse counts, says nothing about the size of the other errors.
    usable = (variances.sum(axis=1) > 0) & (miss != 0)
    miss, variances, df, weight = miss[usable], variances[usable], df[usable], weight[usable]
    prior = np.linalg.inv(PRIOR_SD**2 * np.array([[1, PRIOR_CORRELATION], [PRIOR_CORRELATION, 1]]))
    logs = np.zeros(2)
    for _ in range(STEPS):
        scaled = variances * np.exp(logs)
        total = scaled.sum(axis=1)
        shares, squares = scaled / total[:, None], miss**2 / total
        score = weight * ((df + 1) * squares / (df + squares) - 1) / 2 @ shares
        information = shares.T * (weight * df / (df + 3) / 2) @ shares
        logs += np.clip(np.linalg.solve(information + prior, score - prior @ logs), -1, 1)
    return np.maximum(np.exp(logs + np.linalg.inv(information + prior).diagonal() / 2), LEAST_FACTORS)


def calibrated(errors: Errors, factors: Floats) -> Errors:
    passing, lasting = np.sqrt(factors)
    parts = {name: part * (passing if name in PASSING else lasting) for name, part in errors.parts.items()}
    return Errors(parts, errors.shared_tail, errors.own_tail)
