"""The algebra of `Errors`, against dense covariance matrices."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

from mfcausal.uncertainty import CellEffects, Errors, Estimates
from mfcausal.uncertainty.averages import averaging
from mfcausal.uncertainty.bands import band_level, joint_p_value, smallest_p_values
from mfcausal.uncertainty.distribution import own_sources

UNIT, PERIOD = np.divmod(np.arange(30), 6)


@pytest.fixture
def cells():
    rng = np.random.default_rng(0)
    parts = {"unit": own_sources(rng.normal(size=(30, 2)), UNIT), "panel": rng.normal(size=(30, 3))}
    errors = Errors(parts, rng.uniform(0.01, 0.1, 30), rng.uniform(0.01, 0.1, 30))
    return CellEffects(UNIT, PERIOD, rng.normal(size=30), np.zeros(30), rng.uniform(0.5, 2, 30), errors)


def dense_covariance(errors):
    loadings = np.hstack([errors.parts["unit"].toarray(), errors.parts["panel"]])
    return loadings @ loadings.T


def test_an_average_has_the_variance_of_the_full_covariance(cells):
    share = cells.weight / cells.weight.sum()
    assert cells.overall().se.item() ** 2 == pytest.approx(share @ dense_covariance(cells.errors) @ share)
    assert cells.each().se ** 2 == pytest.approx(dense_covariance(cells.errors).diagonal())


def test_running_sums_equal_their_explicit_weights(cells):
    _, running = cells.by(PERIOD, cumulative=True)
    explicit = cells.combine(sparse.csr_array(averaging(PERIOD, cells.weight)[1].toarray().cumsum(axis=0)))
    for field in ("estimate", "se", "df"):
        assert getattr(running, field) == pytest.approx(getattr(explicit, field))


def test_own_tails_fade_with_averaging():
    errors = Errors({"cell": np.eye(16)}, np.full(16, 0.05), np.full(16, 0.2))
    assert errors.spread(sparse.csr_array(np.full((1, 16), 1 / 16)))[1].item() == pytest.approx(10)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.floats(-20, 20, allow_subnormal=False),
    st.sampled_from([0.0, 0.01, 1.3, 7.0]),
    st.floats(1, 300),
    st.floats(0.51, 0.999),
    st.sampled_from(["two-sided", "greater", "less"]),
)
def test_p_value_and_interval_agree(estimate, se, df, level, alternative):
    effect = Estimates(*(np.array([x]) for x in (estimate, se, df))).single(level, alternative)
    assert (effect.p_value < 1 - level) == (effect.ci[0] > 0 or effect.ci[1] < 0)


def test_interval_is_students():
    effect = Estimates(np.array([2.0]), np.array([0.5]), np.array([7.0])).single(0.9)
    assert effect.ci == pytest.approx(stats.t.interval(0.9, 7, 2, 0.5))


@pytest.mark.parametrize(("loadings", "expected"), [(np.eye(8), 0.95 ** (1 / 8)), (np.ones((8, 1)), 0.95)])
def test_band_is_sidak_when_independent_and_pointwise_when_identical(loadings, expected):
    errors = Errors.with_freedom({"all": loadings}, 30)
    smallest = smallest_p_values(errors, sparse.eye_array(8, format="csr"), "two-sided", seed=0)
    level = band_level(smallest, 0.95)
    assert 1 - level == pytest.approx(1 - expected, rel=0.2)
    assert joint_p_value(smallest, np.array([0.9, 0.999 * (1 - level)])) < 0.05
    assert joint_p_value(smallest, np.array([0.9, 1.001 * (1 - level)])) > 0.05


def test_population_error_is_the_clustered_one_when_counterfactuals_are_exact():
    means = np.array([1.0, 4.0, 2.0, 8.0, 5.0])
    errors = Errors.with_freedom({"cell": 1e-9 * np.eye(30)}, 100)
    found = CellEffects(UNIT, PERIOD, means[UNIT], np.zeros(30), np.ones(30), errors).population()
    assert (found.se.item(), found.df.item()) == pytest.approx((stats.sem(means), 4))
