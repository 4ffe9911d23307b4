"""Ordinary tables from scikit-learn and statsmodels, with cells hidden by three mechanisms."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from mfcausal.arrays import Floats, Mask
from placebo.draws import Draw, generator

DRAWS = 1  # for each table, mechanism and rate
MECHANISMS = ("MCAR", "MAR", "MNAR")
RATES = (0.1, 0.3, 0.5)
ROWS = 300
FROM_SKLEARN = ("iris", "wine", "breast_cancer", "diabetes")
FROM_STATSMODELS = ("anes96", "ccard", "fair", "macrodata", "modechoice", "statecrime")


def load_tables() -> dict[str, Floats]:
    import sklearn.datasets
    import statsmodels.datasets

    found = {name: getattr(sklearn.datasets, f"load_{name}")().data for name in FROM_SKLEARN}
    for name in FROM_STATSMODELS:
        found[name] = getattr(statsmodels.datasets, name).load_pandas().data.to_numpy(float)
    return found


def tables(draws: int = DRAWS, seed: int = 0) -> Iterator[Draw]:
    for (name, table), mechanism, turn in product(load_tables().items(), MECHANISMS, range(draws)):
        for step, rate in enumerate(RATES):
            design, number = f"{name}/{mechanism}", turn * len(RATES) + step
            rng = generator(design, number, seed)
            truth = table[rng.permutation(len(table))[:ROWS]]
            yield Draw("tables", design, number, truth, missing_cells(truth, mechanism, rate, rng))


def missing_cells(table: Floats, mechanism: str, rate: float, rng: np.random.Generator) -> Mask:
    """Hide `rate` of each column: blindly, by a third of the columns that stay whole, or by own value."""
    scores = _standardise(table)
    width = table.shape[1]
    whole = rng.permutation(width)[: max(1, width // 3) if mechanism == "MAR" else 0]
    if mechanism == "MAR":
        pull = _standardise(scores[:, whole] @ rng.standard_normal((len(whole), width)))
    else:
        pull = scores * rng.choice([-1, 1], width) * (mechanism == "MNAR")
    hidden = rng.random(table.shape) < np.column_stack([_chances(column, rate) for column in pull.T])
    hidden[:, whole] = False
    return hidden


def _standardise(table: Floats) -> Floats:
    return (table - table.mean(axis=0)) / table.std(axis=0)


def _chances(pull: Floats, rate: float) -> Floats:
    return expit(pull + brentq(lambda shift: expit(pull + shift).mean() - rate, -30, 30))
