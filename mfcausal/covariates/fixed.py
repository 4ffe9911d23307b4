"""Fixed covariates. A unit's level already holds their constant effect, so they get a slope per period."""

import numpy as np
from scipy.special import betaincc

from mfcausal.arrays import Floats, Mask
from mfcausal.covariates.columns import independent
from mfcausal.methods.twoway import TwoWay

FALSE_ALARMS = 0.01  # the chance of using any of the covariates when none matters
COMPANIONS = 0.05  # once one matters, the others (often its sister categories) need less evidence
RIDGE = 0.03  # in units' worth of evidence: a category with no control in a period gets no slope there
SWEEPS = 30


def fit_fixed(outcome: Floats, covariates: Floats) -> tuple[Floats, list[int]]:
    """The part of `outcome` (NaN where hidden) that `covariates` (columns, units) explain, and which do."""
    if not len(covariates):
        return np.zeros(outcome.shape), []
    seen = ~np.isnan(outcome)
    paths = TwoWay(seen).residuals(outcome)
    moving = abs(paths).max(axis=1) > 1e-13 * np.nanmax(abs(outcome))
    used = _select(paths[moving], covariates[:, moving])
    if not used:
        return np.zeros(outcome.shape), []
    return _period_by_period(paths, seen, covariates[used].T), used


def _select(paths: Floats, covariates: Floats) -> list[int]:
    """In rounds, take the columns that line up with the units' paths, net of the columns taken before."""
    used: list[int] = []
    squares = (covariates**2).sum(axis=1)
    while (freedom := len(paths) - 1 - len(used)) > max(len(used), 2):
        basis = np.linalg.qr(np.vstack([np.ones(len(paths)), covariates[used]]).T)[0]
        left_over = covariates - covariates @ basis @ basis.T
        p_values = _p_values(paths - basis @ (basis.T @ paths), left_over, basis, freedom)
        level = COMPANIONS if used else FALSE_ALARMS / len(covariates)
        passed = np.argsort(p_values.round(12), kind="stable")[: np.count_nonzero(p_values < level)]
        new = passed[independent(left_over[passed] @ left_over[passed].T, squares[passed])]
        if not len(new):
            break
        used += new[: freedom // 2].tolist()
    return used


def _p_values(paths: Floats, covariates: Floats, basis: Floats, freedom: int) -> Floats:
    """How unusual each column's overlap with the paths would be for a column that points anywhere.

    No one unit or factor may dominate: rows are capped in length, and strong directions count equally.
    """
    lengths = np.linalg.norm(paths, axis=1, keepdims=True)
    cap = np.quantile(lengths, 0.75)
    if cap == 0:
        cap = lengths.max() + np.finfo(float).tiny
    paths = paths * (cap / np.maximum(lengths, cap))
    directions, singular, _ = np.linalg.svd(paths - basis @ (basis.T @ paths), full_matrices=False)
    floor = max(2 * np.median(singular), 1e-6 * singular[0], np.finfo(float).tiny)
    weights = (singular / np.hypot(singular, floor)) ** 2
    overlap = (covariates @ directions) ** 2 @ weights / np.maximum((covariates**2).sum(axis=1), 1e-20)
    mean = weights.sum() / freedom
    variance = 2 * (weights @ weights / freedom - mean**2) / (freedom + 2)
    if variance <= 0:
        return np.ones(len(covariates))
    concentration = mean * (1 - mean) / variance - 1  # of the beta distribution with these moments
    return betaincc(mean * concentration, (1 - mean) * concentration, overlap.clip(0, 1))


def _period_by_period(paths: Floats, seen: Mask, covariates: Floats) -> Floats:
    """Regress each period on the covariates, in turns with the units' levels.

    A seen cell gets the fit that leaves it out, so that placebos on controls err as much as treated cells.
    """
    design = np.column_stack([np.ones(len(paths)), covariates])
    ridge = np.diag([1e-9] + [RIDGE] * covariates.shape[1])
    inverses = np.linalg.inv([design[rows].T @ design[rows] + ridge for rows in seen.T])
    levels = np.zeros((len(paths), 1))
    for _ in range(SWEEPS):
        slopes = np.einsum("tkl,tl->tk", inverses, ((paths - levels) * seen).T @ design)
        residuals = (paths - levels - design @ slopes.T) * seen
        levels += residuals.sum(axis=1, keepdims=True) / np.maximum(seen.sum(axis=1, keepdims=True), 1)
    leverage = np.column_stack([((design @ inverse) * design).sum(axis=1) for inverse in inverses]) * seen
    shared = seen.sum(axis=0) > 1
    own_pull = shared * residuals * leverage / np.maximum(1 - leverage, 1e-9)
    return covariates @ slopes[:, 1:].T - own_pull
