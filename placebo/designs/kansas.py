"""A factor model fitted to state GDP per head, after Ben-Michael, Feller and Rothstein (2021)."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from mfcausal import PanelError, datasets
from mfcausal.arrays import Floats
from mfcausal.scoring import hide_from
from placebo.draws import Draw, generator

DRAWS = 200
STATES, PRE_PERIODS, FACTORS = 50, 89, 3


@dataclass(frozen=True, eq=False)
class FactorModel:
    time_effects: Floats  # (quarters,)
    factors: Floats  # (FACTORS, quarters)
    loading_covariance: Floats  # (FACTORS, FACTORS)
    intercept_sd: float
    noise_sd: float

    @classmethod
    def shipped(cls) -> FactorModel:
        stored = json.loads(datasets.data_path("kansas.json").read_text(encoding="utf-8"))
        arrays = {name: np.array(value) for name, value in stored.items() if isinstance(value, list)}
        return cls(**stored | arrays)

    @classmethod
    def fit(cls, path: Path) -> FactorModel:
        """Two-way effects and principal components of augsynth's `kansas` table, saved as CSV."""
        try:
            table = pd.read_csv(path).pivot(index="state", columns="year_qtr", values="lngdpcapita")
            values = np.asarray_chkfinite(table, float)
        except (KeyError, ValueError) as error:
            raise PanelError(
                f"{path} must be a CSV file with one number in column lngdpcapita for every state and "
                f"year_qtr, as in augsynth's kansas table ({error})."
            ) from error
        if values.shape[1] <= PRE_PERIODS or len(values) <= FACTORS + 1:
            raise PanelError(
                f"{path} has {len(values)} states and {values.shape[1]} quarters. The design needs over "
                f"{FACTORS + 1} and over {PRE_PERIODS}: pass the whole table."
            )
        time_effects = values.mean(axis=0)
        intercepts = (values - time_effects).mean(axis=1)
        rest = values - time_effects - intercepts[:, None]
        factors = np.linalg.svd(rest, full_matrices=False)[2][:FACTORS]
        factors *= np.sign(factors[:, -1:])  # a singular vector's sign is arbitrary
        loadings = rest @ factors.T
        noise_sd = float((rest - loadings @ factors).std())
        return cls(time_effects, factors, np.cov(loadings.T), float(intercepts.std(ddof=1)), noise_sd)


def kansas(draws: int = DRAWS, seed: int = 0, *, model: FactorModel | None = None) -> Iterator[Draw]:
    model = model or FactorModel.shipped()
    root, periods = np.linalg.cholesky(model.loading_covariance), len(model.time_effects)
    for number in range(draws):
        rng = generator("kansas", number, seed)
        intercepts = rng.normal(0, model.intercept_sd, (STATES, 1))
        loadings = rng.standard_normal((STATES, FACTORS)) @ root.T
        noise = rng.normal(0, model.noise_sd, (STATES, periods))
        traits = np.hstack([intercepts, loadings])
        odds = expit(0.5 * ((traits - traits.mean(axis=0)) / traits.std(axis=0)).sum(axis=1))
        starts = np.full(STATES, periods)
        starts[rng.choice(STATES, p=odds / odds.sum())] = PRE_PERIODS
        truth = model.time_effects + intercepts + loadings @ model.factors + noise
        yield Draw("kansas", "kansas", number, truth, hide_from(starts, periods))
