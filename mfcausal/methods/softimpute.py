"""SoftImpute (Mazumder, Hastie and Tibshirani, 2010) on z-scored columns."""

from dataclasses import dataclass, replace

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.methods.imputer import Imputer, z_scores
from mfcausal.methods.settings import check_count, check_tunable

SHRINKAGES = (1.0, 0.001**0.5, 0.001)
HOLDOUT = 0.1
TOLERANCE = 1e-5
MAX_ITERATIONS = 1000
SPARE_DIRECTIONS = 2  # tracked beyond the rank, so that the leading ones can change places


@dataclass(frozen=True)
class SoftImpute(Imputer):
    """`shrinkage` is a share of the top singular value; None chooses it on held-out cells."""

    rank: int = 2
    shrinkage: float | None = None

    name = "softimpute"
    label = "SoftImpute"

    def __post_init__(self) -> None:
        check_count(self, "rank")
        check_tunable(self, "shrinkage")

    def impute(self, scores: Floats, target: Mask, seed: int) -> Floats:
        return _soft_impute(scores, self.rank, self._shrinkage(scores, seed))

    def tuned(self, visible: Floats, target: Mask, seed: int = 0) -> SoftImpute:
        return replace(self, shrinkage=self._shrinkage(z_scores(visible).scores, seed))

    def _shrinkage(self, scores: Floats, seed: int) -> float:
        if self.shrinkage is not None:
            return self.shrinkage
        seen = np.flatnonzero(~np.isnan(scores))
        held = np.random.default_rng(seed).choice(seen, int(np.ceil(HOLDOUT * len(seen))), replace=False)
        training = scores.copy()
        training.flat[held] = np.nan

        def error(shrinkage: float) -> float:
            return float(np.linalg.norm((_soft_impute(training, self.rank, shrinkage) - scores).flat[held]))

        return min(SHRINKAGES, key=error)


def _soft_impute(scores: Floats, rank: int, shrinkage: float) -> Floats:
    """The matrix changes little between iterations, so one power step keeps its leading directions."""
    missing = np.flatnonzero(np.isnan(scores))
    filled = np.ascontiguousarray(np.nan_to_num(scores))
    _, singular, right = np.linalg.svd(filled, full_matrices=False)
    threshold, right = shrinkage * singular[0], right[: rank + SPARE_DIRECTIONS]
    guess = np.zeros(len(missing))
    for _ in range(MAX_ITERATIONS):
        left = np.linalg.svd(filled @ right.T, full_matrices=False)[0]
        turn, singular, right = np.linalg.svd(left.T @ filled, full_matrices=False)
        low_rank = left @ (turn[:, :rank] * np.maximum(singular[:rank] - threshold, 0)) @ right[:rank]
        previous, guess = guess, low_rank.take(missing)
        filled.put(missing, guess)
        if np.linalg.norm(guess - previous) <= TOLERANCE * max(float(np.linalg.norm(previous)), TOLERANCE):
            break
    return filled
