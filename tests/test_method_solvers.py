"""The numerical cores against their optimality conditions and against libraries."""

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from sklearn.linear_model import Ridge

from mfcausal.methods import forest
from mfcausal.methods.hyperimpute import ridge_predict
from mfcausal.methods.mcnnm import PenaltyPath
from mfcausal.methods.simplex import simplex_weights
from mfcausal.methods.twoway import TwoWay


@pytest.mark.parametrize("shape", [(5, 30), (30, 5), (300, 20), (20, 400), (300, 100), (80, 90), (3, 3000)])
@pytest.mark.parametrize("ridge", [0, 1e-7, 1e-3, 30])
@pytest.mark.parametrize("distance", [0, 3])
def test_simplex_weights_are_optimal(shape, ridge, distance):
    rng = np.random.default_rng(0)
    gaps = rng.normal(size=shape).cumsum(axis=0) + distance * rng.normal(size=(shape[0], 1))
    weights = simplex_weights(gaps.copy(), ridge)
    assert weights.min() >= 0 and weights.sum() == pytest.approx(1)
    slope = gaps.T @ (gaps @ weights) + ridge * weights
    assert weights @ slope - slope.min() < 1e-9 * (gaps**2).sum(axis=0).mean()


@pytest.mark.parametrize("columns", [20, 500])
@pytest.mark.parametrize("distance", [0, 5])
def test_identical_columns_share_their_weight(columns, distance):
    gaps = np.random.default_rng(0).normal(size=(4, columns)) + distance
    first, second = simplex_weights(np.hstack([gaps, gaps]), 0).reshape(2, -1)
    np.testing.assert_allclose(first, second, atol=1e-3)


@pytest.mark.parametrize("shape", [(9, 5), (5, 9)])
def test_two_way_effects_are_least_squares(shape):
    rng = np.random.default_rng(0)
    values, seen = rng.normal(size=shape), rng.random(shape) < 0.7
    rows, columns = np.indices(shape).reshape(2, -1)
    dummies = np.hstack([np.eye(shape[0])[rows], np.eye(shape[1])[columns]])
    expected = dummies @ np.linalg.lstsq(dummies[seen.ravel()], values[seen])[0]
    np.testing.assert_allclose(TwoWay(seen).fitted(values).ravel(), expected, atol=1e-12)


@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_mcnnm_leaves_residuals_whose_norm_is_the_penalty(shape):
    rng = np.random.default_rng(0)
    values, seen = rng.normal(size=shape).cumsum(axis=1), rng.random(shape) < 0.8
    residuals = (values - PenaltyPath(values, seen).fit(0.1, 1e-6)) * seen
    top = np.linalg.norm(TwoWay(seen).residuals(values), 2)
    assert np.linalg.norm(residuals, 2) == pytest.approx(0.1 * top, rel=1e-4)
    assert abs(residuals.sum(axis=0)).max() < 1e-9 and abs(residuals.sum(axis=1)).max() < 1e-9


@pytest.mark.parametrize("features", [5, 60])
def test_ridge_is_scikit_learns(features):
    x, y = np.random.default_rng(0).normal(size=(40, features)), np.arange(30.0)
    expected = Ridge().fit(x[:30], y).predict(x[30:])
    np.testing.assert_allclose(ridge_predict(x[:30], y, x[30:], None), expected)


@pytest.mark.parametrize("ties", [False, True])
def test_the_forest_predicts_as_scikit_learns_does(ties):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(60, 12))
    x[:30] = x[:30].round() if ties else x[:30]
    y = (x[:, 0] + x[:, 1] * (x[:, 2] > 0) + 0.3 * rng.normal(size=60))[:30]
    library = RandomForestRegressor(1000, max_depth=3, max_features="sqrt", random_state=0).fit(x[:30], y)
    ours = np.mean([forest.forest_predict(x[:30], y, x[30:], rng) for _ in range(30)], axis=0)
    trees = np.array([tree.predict(x[30:]) for tree in library.estimators_])
    z = (ours - trees.mean(axis=0)) / (trees.std(axis=0) * np.sqrt(1 / 1000 + 1 / 3000))
    assert np.sqrt(np.mean(z**2)) < 1.5


def test_many_rows_get_the_librarys_forest():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(forest.MAX_ROWS + 1, 1))
    predicted = forest.forest_predict(x, np.sign(x[:, 0]), np.array([[-1.0], [1.0]]), rng)
    np.testing.assert_allclose(predicted, [-1, 1])
