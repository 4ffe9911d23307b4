"""Slopes on time-varying covariates, net of unit effects, period effects and latent factors.

This is Bai's (2009) interactive fixed effects. Without the factors, a covariate that merely trends would
take credit for the trends that the methods are there to model.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from mfcausal.arrays import Floats, Mask
from mfcausal.covariates.columns import independent
from mfcausal.methods.twoway import TwoWay

FALSE_ALARMS = 0.05  # the chance of using any of the covariates when none matters
MAX_FACTORS = 10
MAX_STEPS = 30
SETTLED = 1e-3  # a step that changes the fit by less than this share of one cell's noise variance


class Regression(NamedTuple):
    """With the effects and factors projected out; zero in the cells that are not used."""

    x: Floats  # (columns, units, periods)
    y: Floats  # (units, periods)
    freedom: int  # the residual degrees of freedom


def fit_varying(outcome: Floats, covariates: Floats, known: Mask) -> tuple[Floats, list[int]]:
    """The part of `outcome` (NaN where hidden) that `covariates` explain, and the columns that do."""
    seen = ~np.isnan(outcome)
    if (seen & known).sum() > seen.sum() / 2:  # filled-in values would flatten the slopes
        seen &= known
    nothing: tuple[Floats, list[int]] = np.zeros(outcome.shape), []
    if not len(covariates):
        return nothing
    two_way = TwoWay(seen)
    x = np.array([two_way.residuals(column) for column in covariates])
    columns = independent(_gram(x), (covariates**2).sum(axis=(1, 2)))
    y = two_way.residuals(outcome)
    if not columns or _freedom(seen, 0, len(columns)) < 1 or abs(y).max() <= 1e-13 * np.nanmax(abs(outcome)):
        return nothing
    kept, slopes = _eliminate(_without_factors(x[columns], y, two_way))
    used = [columns[index] for index in kept]
    return np.tensordot(slopes, covariates[used], 1), used


def _without_factors(x: Floats, y: Floats, two_way: TwoWay) -> Regression:
    """Gauss-Newton steps on the slopes; each refits the factors to what the slopes leave."""
    seen = two_way.seen
    slopes = _slopes(x, y)
    low_rank = np.zeros(y.shape)
    most = max(rank for rank in range(MAX_FACTORS + 1) if rank == 0 or _has_room(seen, rank, len(x)))
    for _ in range(MAX_STEPS):
        left_over = y - np.tensordot(slopes, x, 1)
        filled = low_rank + two_way.residuals(left_over - low_rank)
        loadings, factors = _leading_factors(filled, most)
        low_rank = loadings @ (loadings.T @ filled)
        noise = two_way.residuals(left_over - low_rank)
        projected = x - loadings @ (loadings.T @ x)
        projected = (projected - projected @ factors.T @ factors) * seen
        step = _slopes(projected, noise)
        response = noise + np.tensordot(slopes, projected, 1)
        slopes = slopes + step
        if step @ _gram(projected) @ step <= SETTLED * np.vdot(noise, noise) / seen.sum():
            break
    return Regression(projected, response, _freedom(seen, len(factors), len(x)))


def _leading_factors(matrix: Floats, most: int) -> tuple[Floats, Floats]:
    """The singular vectors that stand out of the noise, by Gavish and Donoho's (2014) threshold."""
    left, singular, right = np.linalg.svd(matrix, full_matrices=False)
    aspect = min(matrix.shape) / max(matrix.shape)
    threshold = np.polyval([0.56, -0.95, 1.82, 1.43], aspect) * np.median(singular)
    rank = min(most, np.count_nonzero(singular > max(threshold, 1e-9 * singular[0])))
    return left[:, :rank], right[:rank]


def _eliminate(regression: Regression) -> tuple[list[int], Floats]:
    """Drop the weakest column until all that are left stand out from chance; those keep their full slope.

    A slope's variance is the larger of the plain one and the one clustered by unit.
    """
    x, y, freedom = regression
    by_unit = x.transpose(1, 0, 2)
    unit_grams, unit_moments = by_unit @ by_unit.mT, np.einsum("ikt,it->ik", by_unit, y)
    gram, moments = unit_grams.sum(axis=0), unit_moments.sum(axis=0)
    critical = stdtrit(min(freedom, len(y) - 1), 1 - FALSE_ALARMS / (2 * len(x)))
    inflation = max(np.count_nonzero(y) / freedom, 1)
    kept = independent(gram, np.full(len(x), gram.diagonal().max()))
    while kept:
        inverse = np.linalg.inv(gram[np.ix_(kept, kept)])
        slopes = np.zeros(len(x))
        slopes[kept] = inverse @ moments[kept]
        plain = (np.vdot(y, y) - slopes @ moments) / freedom * inverse.diagonal()
        clustered = (((unit_moments - unit_grams @ slopes)[:, kept] @ inverse) ** 2).sum(axis=0) * inflation
        errors = np.sqrt(np.maximum(plain, clustered)) + 1e-9 * abs(slopes).max() + np.finfo(float).tiny
        strength = abs(slopes[kept]) / errors
        if strength.min() > critical:
            return kept, slopes[kept]
        del kept[strength.argmin()]
    return [], np.zeros(0)


def _gram(x: Floats) -> Floats:
    flat = x.reshape(len(x), -1)
    return flat @ flat.T


def _slopes(x: Floats, y: Floats) -> Floats:
    return np.linalg.lstsq(_gram(x), np.tensordot(x, y, 2), rcond=1e-12)[0].astype(float)


def _freedom(seen: Mask, factors: int, columns: int) -> int:
    sides = seen.any(axis=0).sum() + seen.any(axis=1).sum()
    return int(seen.sum() - (factors + 1) * (sides - factors - 1) - columns)


def _has_room(seen: Mask, factors: int, columns: int) -> bool:
    return factors < min(seen.shape) / 2 and _freedom(seen, factors, columns) > int(seen.sum()) / 4
