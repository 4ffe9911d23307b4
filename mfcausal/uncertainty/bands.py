"""Bands that hold for a whole family of averages at once, and the joint test that goes with them."""

import numpy as np
from scipy import sparse, special

from mfcausal.arrays import Floats
from mfcausal.uncertainty.distribution import Errors

DRAWS = 4000
MOST_CORRELATED = 400  # past this many averages, simulate them as independent, which only widens the band


def smallest_p_values(errors: Errors, averages: sparse.csr_array, alternative: str, seed: int) -> Floats:
    """Sorted draws of the family's smallest pointwise p-value when every effect is zero."""
    size = averages.shape[0]
    if size == 1 or size > MOST_CORRELATED:
        return 1 - (1 - np.arange(1, DRAWS + 1) / (DRAWS + 1)) ** (1 / size)
    covariance = errors.covariance(averages, averages)
    scale = np.sqrt(covariance.diagonal())
    scale[scale == 0] = 1
    correlation = covariance / scale / scale[:, None]
    np.fill_diagonal(correlation, 1 + 1e-6)
    draws = np.linalg.cholesky(correlation) @ np.random.default_rng(seed).standard_normal((size, DRAWS))
    if alternative == "two-sided":
        return np.sort(2 * special.ndtr(-np.abs(draws).max(axis=0)))
    return np.sort(special.ndtr(-draws.max(axis=0)))


def band_level(smallest: Floats, level: float) -> float:
    """The pointwise level at which all of the family's intervals hold together with chance `level`."""
    return max(1 - float(np.interp(1 - level, *_distribution(smallest))), level)


def joint_p_value(smallest: Floats, p_values: Floats) -> float:
    """For no effect anywhere. It is below `1 - level` exactly when the band leaves out zero somewhere."""
    chance, value = _distribution(smallest)
    return max(float(np.interp(p_values.min(), value, chance)), float(p_values.min()))


def _distribution(smallest: Floats) -> tuple[Floats, Floats]:
    return np.linspace(0, 1, len(smallest) + 2), np.concatenate([[0], smallest, [1]])
