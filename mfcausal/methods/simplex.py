"""Least squares over weights that are non-negative and sum to one, solved exactly.

The objective `|gaps @ w|^2 + ridge * |w|^2` is homogeneous, so its minimiser on the simplex is, after
rescaling, that of a non-negative least squares problem with one more row that pulls the sum towards one.
"""

import numpy as np

from mfcausal.arrays import Floats, Mask

FEW_COLUMNS = 64  # up to here one direct call is fastest
# Ridges, as shares of a column's mean square:
LEAST_RIDGE = 1e-12  # the least that still breaks ties
SPARSE_RIDGE = 1e-5  # under this, few weights are positive unless the goal can be met exactly
EASY_RIDGE = 1e-2  # over this, Newton's method needs only a few steps from a cold start
RIDGE_STAGE = 10.0
MAX_NEWTON_STEPS = 200


def simplex_weights(gaps: Floats, ridge: float) -> Floats:
    """Weights on the columns of `gaps` (each a candidate minus the goal); ties go to the most even ones.

    `gaps` is rescaled in place, to save a copy.
    """
    rows, columns = gaps.shape
    flat = gaps.ravel("K")
    size = flat @ flat / columns
    if size == 0 or columns == 1:
        return np.full(columns, 1 / columns)
    size += ridge
    gaps *= size**-0.5
    ridge = max(ridge / size, LEAST_RIDGE)
    if rows > max(columns, FEW_COLUMNS):
        gaps = _square_root(gaps.T @ gaps)
    if columns <= FEW_COLUMNS:
        weights = _direct(gaps, ridge)
    elif ridge > SPARSE_RIDGE:
        weights = _newton(gaps, ridge)
    else:
        weights = _sparse(gaps, ridge)
    return weights / weights.sum()


def _square_root(gram: Floats) -> Floats:
    """A square matrix with these inner products, to stand in for a tall one."""
    return np.asarray(np.linalg.cholesky(gram + LEAST_RIDGE * np.eye(len(gram))).T, dtype=float)


def _direct(gaps: Floats, ridge: float) -> Floats:
    from scipy.optimize import nnls

    rows, columns = gaps.shape
    system = np.zeros((1 + rows + (columns if ridge else 0), columns))
    system[0] = 1
    system[1 : 1 + rows] = gaps
    system[1 + rows :].flat[:: columns + 1] = ridge**0.5
    goal = np.zeros(len(system))
    goal[0] = 1
    return nnls(system, goal, maxiter=30 * columns)[0]


def _sparse(gaps: Floats, ridge: float) -> Floats:
    """Solve without the ridge, then with it on the columns that tie or would help, until no more would."""
    weights = _direct(gaps, 0.0)
    working = np.zeros(len(weights), dtype=bool)
    while True:
        slope = gaps.T @ (gaps @ weights) + weights.sum() - 1
        entering = ((slope < LEAST_RIDGE) | (weights > 0)) & ~working
        if not entering.any():
            return weights
        working |= entering
        if working.sum() > FEW_COLUMNS + 2 * len(gaps):  # the goal can be met in many ways
            return _newton(gaps, ridge)
        weights[working] = _direct(gaps[:, working], ridge)


def _newton(gaps: Floats, ridge: float) -> Floats:
    """Newton's method on the dual, which has an unknown per row: the cost is linear in the columns.

    The dual is piecewise quadratic, so a step that keeps the same columns in use is the exact solution.
    """
    system = np.empty((gaps.shape[1], 1 + len(gaps)))
    system[:, 0], system[:, 1:] = 1, gaps.T
    weights = np.ones(len(system))
    # A small ridge makes the dual all corners, so it is reached in stages, each starting from the last.
    stages = max(0, int(np.log(EASY_RIDGE / ridge) / np.log(RIDGE_STAGE)) + 1)
    for stage in range(stages, -1, -1):
        weights = _descend(system, ridge * RIDGE_STAGE**stage, weights > 0)
    return weights


def _descend(system: Floats, ridge: float, used: Mask) -> Floats:
    dual = _dual_solution(system if used.all() else system[used], ridge)
    scores = system @ dual  # their positive part is the weights
    step = 1.0
    for _ in range(MAX_NEWTON_STEPS):
        if step == 0 or (step == 1 and np.array_equal(scores > 0, used)):
            break
        used = scores > 0
        move = _dual_solution(system[used], ridge) - dual
        score_move = system @ move
        step = _step_length(dual, move, scores, score_move, ridge)
        dual += step * move
        scores += step * score_move
    return np.maximum(scores, 0)


def _dual_solution(used: Floats, ridge: float) -> Floats:
    """Solve `(used.T @ used + ridge) x = (1, 0, 0, ...)` through the smaller of the two Gram matrices."""
    first = np.eye(1, used.shape[1])[0]
    if len(used) >= used.shape[1]:
        return np.linalg.solve(used.T @ used + ridge * np.eye(used.shape[1]), first)
    weights = np.linalg.solve(used @ used.T + ridge * np.eye(len(used)), used[:, 0])
    return (first - weights @ used) / ridge


def _step_length(dual: Floats, move: Floats, scores: Floats, score_move: Floats, ridge: float) -> float:
    """Halve the step until the dual's objective falls; zero once rounding is all that is left."""

    def objective(step: float) -> float:
        point, weights = dual + step * move, np.maximum(scores + step * score_move, 0)
        return ridge * (point @ point) + weights @ weights - 2 * point[0]

    start = objective(0)
    return next((step for step in 0.5 ** np.arange(40) if objective(step) < start), 0.0)
