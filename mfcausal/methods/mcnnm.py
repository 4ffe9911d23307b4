"""MC-NNM (Athey et al., 2021): unit and period effects plus a low-rank part with a nuclear-norm penalty."""

from dataclasses import dataclass, replace

import numpy as np

from mfcausal.arrays import Floats, Mask
from mfcausal.methods.base import Fill, Method
from mfcausal.methods.settings import check_tunable
from mfcausal.methods.twoway import TwoWay

# Shares of the smallest penalty that leaves no low-rank part. Each fit starts from the one before.
PENALTIES = tuple(float(share) for share in np.geomspace(1, 1e-3, 13))
HOLDOUT = 0.1
MAX_FOLDS = 3
ENOUGH_HELD_OUT = 5000  # cells: past this, more folds would not change the choice
SEARCH_TOLERANCE = 1e-2
FINAL_TOLERANCE = 1e-4
MAX_ITERATIONS = 1000


@dataclass(frozen=True)
class MCNNM(Method):
    """`penalty` is a share of the smallest one that leaves no low-rank part; None cross-validates it."""

    penalty: float | None = None

    name = "mcnnm"
    label = "MC-NNM"

    def __post_init__(self) -> None:
        check_tunable(self, "penalty")

    def fill(self, visible: Floats, target: Mask, seed: int = 0) -> Fill:
        penalty = _cross_validate(visible, seed) if self.penalty is None else self.penalty
        path = PenaltyPath(visible, ~np.isnan(visible))
        for larger in PENALTIES[2::2]:
            if larger > penalty:
                path.fit(larger, SEARCH_TOLERANCE)
        return Fill(path.two_way.fill(visible, target, path.fit(penalty, FINAL_TOLERANCE), self.label))

    def tuned(self, visible: Floats, target: Mask, seed: int = 0) -> MCNNM:
        return replace(self, penalty=_cross_validate(visible, seed)) if self.penalty is None else self


class PenaltyPath:
    """Fits to the `seen` cells at falling penalties, by accelerated proximal gradient with restarts."""

    def __init__(self, values: Floats, seen: Mask) -> None:
        self.two_way = TwoWay(seen)
        self._seen = seen
        self._additive = self.two_way.fitted(values)
        self._residual = np.where(seen, values - self._additive, 0)
        self._top = np.sqrt(np.linalg.eigvalsh(_smaller_gram(self._residual))[-1])
        self._low_rank = np.zeros(values.shape)

    def fit(self, penalty: float, tolerance: float) -> Floats:
        """The prediction for every cell."""
        if penalty < 1 and self._top > 0:
            self._descend(penalty * self._top, tolerance)
        return self._additive + self._low_rank - self.two_way.effects(self._low_rank * self._seen)

    def _descend(self, threshold: float, tolerance: float) -> None:
        # Arrays are reused: on large panels, allocating them costs more than the arithmetic.
        ahead, work, run = self._low_rank.copy(), np.empty_like(self._low_rank), 0
        for _ in range(MAX_ITERATIONS):
            np.subtract(self._residual, ahead, out=work)
            work *= self._seen
            work -= self.two_way.effects(work)
            work *= self._seen
            work += ahead
            updated = _shrink_singular_values(work, threshold)
            step = np.subtract(updated, ahead, out=work)
            move = np.subtract(updated, self._low_rank, out=ahead)
            self._low_rank = updated
            if np.linalg.norm(step) <= tolerance * threshold:
                break
            run = run + 1 if np.vdot(step, move) > 0 else 0
            ahead *= run / (run + 3)
            ahead += updated


def _cross_validate(visible: Floats, seed: int) -> float:
    """The penalty that best predicts held-out cells; the search stops once two in a row do worse."""
    seen = ~np.isnan(visible)
    cells = np.random.default_rng(seed).permutation(np.flatnonzero(seen))
    size = int(HOLDOUT * len(cells))
    if size == 0:
        return PENALTIES[0]
    folds = []
    for fold in range(min(MAX_FOLDS, -(-ENOUGH_HELD_OUT // size))):
        held = cells[fold * size : (fold + 1) * size]
        training = seen.copy()
        training.flat[held] = False
        path = PenaltyPath(visible, training)
        folds.append((path, held[path.two_way.identified().take(held)]))
    errors: list[float] = []
    for penalty in PENALTIES:
        misses = [path.fit(penalty, SEARCH_TOLERANCE).take(held) - visible.take(held) for path, held in folds]
        errors.append(float(np.linalg.norm(np.concatenate(misses))))
        if np.argmin(errors) < len(errors) - 2:
            break
    return PENALTIES[np.argmin(errors)]


def _smaller_gram(matrix: Floats) -> Floats:
    return matrix.T @ matrix if matrix.shape[0] >= matrix.shape[1] else matrix @ matrix.T


def _shrink_singular_values(matrix: Floats, threshold: float) -> Floats:
    """Through the Gram matrix, which is several times faster than an SVD and exact enough above 1e-7."""
    squares, vectors = np.linalg.eigh(_smaller_gram(matrix))
    kept = squares > threshold**2
    vectors = vectors[:, kept]
    shrunk = vectors * (1 - threshold / np.sqrt(squares[kept]))
    if matrix.shape[0] >= matrix.shape[1]:
        return matrix @ shrunk @ vectors.T
    return shrunk @ (vectors.T @ matrix)
