"""Nine simulations calibrated to the Current Population Survey, after Arkhangelsky et al. (2021)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.linalg import toeplitz

from mfcausal import datasets
from mfcausal.arrays import Floats
from mfcausal.scoring import hide_from
from placebo.draws import Draw, generator

OUTCOMES = ("log_wage", "hours", "urate")
POLICIES = ("min_wage", "open_carry", "abort_ban")
DRAWS = 200
RANK, TREATED, POST = 4, 10, 10


@dataclass(frozen=True, eq=False)
class Calibration:
    signal: Floats  # (states, years)
    unit_factors: Floats  # (states, RANK)
    autoregression: Floats  # (2,)
    covariance: Floats  # (years, years) of each state's noise


def wide(column: str) -> pd.DataFrame:
    return datasets.cps().pivot(index="state", columns="year", values=column)


def calibrate(outcome: str) -> Calibration:
    values = wide(outcome).to_numpy(float)
    values = (values - values.mean()) / values.std()
    left, sizes, right = np.linalg.svd(values, full_matrices=False)
    signal = left[:, :RANK] * sizes[:RANK] @ right[:RANK]
    noise = values - signal
    lags = np.column_stack([noise[:, 1:-1].ravel(), noise[:, :-2].ravel()])
    first, second = autoregression = np.linalg.lstsq(lags, noise[:, 2:].ravel())[0].round(2)
    by_lag = [1.0, first / (1 - second)]
    while len(by_lag) < values.shape[1]:
        by_lag.append(first * by_lag[-1] + second * by_lag[-2])
    correlation = toeplitz(by_lag)
    scale = np.linalg.norm(noise.T @ noise / len(noise)) / np.linalg.norm(correlation)
    return Calibration(signal, left[:, :RANK] * np.sqrt(len(left)), autoregression, scale * correlation)


def propensity(policy: str, unit_factors: Floats) -> Floats:
    """Each state's chance of treatment: a logistic fit of its last year's policy on its factors."""
    from statsmodels.api import GLM, add_constant, families

    has_policy = wide(policy).iloc[:, -1].to_numpy(float)
    return GLM(has_policy, add_constant(unit_factors), families.Binomial()).fit().fittedvalues


def cps(draws: int = DRAWS, seed: int = 0) -> Iterator[Draw]:
    fits = {outcome: calibrate(outcome) for outcome in OUTCOMES}
    for outcome, policy in product(OUTCOMES, POLICIES):
        fit, design = fits[outcome], f"{outcome}/{policy}"
        chance, root = propensity(policy, fit.unit_factors), np.linalg.cholesky(fit.covariance)
        units, periods = fit.signal.shape
        for number in range(draws):
            rng = generator(design, number, seed)
            truth = fit.signal + rng.standard_normal((units, periods)) @ root.T
            drawn = np.flatnonzero(rng.random(units) < chance)
            starts = np.full(units, periods)
            starts[rng.permutation(drawn if drawn.size else np.arange(units))[:TREATED]] = periods - POST
            yield Draw("cps", design, number, truth, hide_from(starts, periods))
