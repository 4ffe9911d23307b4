"""What every classical method must do, and what each must recover exactly."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from sklearn.impute import SimpleImputer

from mfcausal import PanelError
from mfcausal.methods import KNN, MCNNM, METHODS, SC, DiD, HyperImpute, SDiD, SoftImpute, resolve

WEIGHTING = [kind(controls) for kind in (SDiD, SC, DiD) for controls in ("never", "not_yet", "block")]
CLASSICAL = [*WEIGHTING, SoftImpute(), KNN(), HyperImpute(sweeps=3), MCNNM()]
every_method = pytest.mark.parametrize("method", CLASSICAL, ids=repr)


def factor_panel(units=14, periods=12, noise=0.3, seed=0):
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(units, 2)) @ rng.normal(size=(2, periods)).cumsum(axis=1)
    return 10 + rng.normal(size=(units, 1)) + factors + noise * rng.normal(size=(units, periods))


def additive_panel(units=14, periods=12):
    rng = np.random.default_rng(1)
    return rng.normal(size=(units, 1)) + rng.normal(size=periods)


def adopt(shape, *starts):
    """The first units are treated from these periods."""
    return np.arange(shape[1]) >= np.r_[starts, [shape[1]] * (shape[0] - len(starts))][:, None]


def fill(method, outcome, target):
    return method.fill(np.where(target, np.nan, outcome), target)


@every_method
def test_only_targets_change_and_the_input_is_untouched(method):
    target = adopt((14, 12), 8, 8, 10)
    visible = np.where(target, np.nan, factor_panel())
    visible[5, 3] = visible[0, 1] = np.nan
    visible.flags.writeable = target.flags.writeable = False
    values = method.fill(visible, target).values
    np.testing.assert_array_equal(values[~target], visible[~target])
    assert np.isfinite(values[target]).all()
    np.testing.assert_array_equal(method.fill(visible, target).values, values)


@every_method
@pytest.mark.parametrize("counts", [False, True])
def test_scale_and_level_carry_through(method, counts):
    outcome = np.random.default_rng(0).poisson(0.7, (14, 12)) * 1.0 if counts else factor_panel()
    target = adopt(outcome.shape, 8, 8, 10)
    expected = fill(method, outcome, target).values
    for scale in (1e-9, 1e12):
        np.testing.assert_allclose(fill(method, outcome * scale, target).values / scale, expected, atol=1e-6)
    np.testing.assert_allclose(fill(method, outcome + 1e9, target).values - 1e9, expected, atol=1e-4)


@every_method
@pytest.mark.parametrize("level", [0, 0.1, 7e11])
def test_a_constant_panel_stays_constant(method, level):
    values = fill(method, np.full((6, 7), float(level)), adopt((6, 7), 4, 4, 4)).values
    np.testing.assert_allclose(values, level, rtol=1e-12)


@every_method
@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(2, 6), st.integers(2, 7), st.sampled_from([0, 0.3]), st.integers(0, 10_000))
def test_tiny_sparse_panels_are_filled_or_refused(method, units, periods, gaps, seed):
    rng = np.random.default_rng(seed)
    outcome = rng.poisson(0.4, (units, periods)) * 1.0
    outcome[rng.random(outcome.shape) < gaps] = np.nan
    outcome[0, 0] = 1
    target = adopt(outcome.shape, *rng.integers(1, periods, rng.integers(1, units)))
    try:
        predicted = fill(method, outcome, target).values[target]
    except PanelError as error:
        assert gaps and "matrixformer" in str(error)
    else:
        assert not np.isinf(predicted).any()
        assert gaps or (abs(predicted) < 20).all()


@every_method
def test_a_tuned_method_gives_the_same_fill(method):
    target = adopt((14, 12), 8, 8)
    visible = np.where(target, np.nan, factor_panel())
    tuned = method.tuned(visible, target, seed=3)
    np.testing.assert_array_equal(
        tuned.fill(visible, target, 3).values, method.fill(visible, target, 3).values
    )


@pytest.mark.parametrize("method", [m for m in CLASSICAL if m.name in ("sdid", "did", "mcnnm")], ids=repr)
@pytest.mark.parametrize("design", ["staggered", "switches off", "gaps", "all adopt"])
def test_additive_panels_are_recovered_exactly(method, design):
    truth = additive_panel()
    outcome, target = truth.copy(), adopt(truth.shape, 5, 8, 8)
    if design == "switches off":
        target[0, 9:] = False
    if design == "gaps":
        outcome[0, 2] = outcome[7, :4] = outcome[8, 10:] = outcome[:, 3] = np.nan
    if design == "all adopt":
        target = adopt(truth.shape, *[5] * 5, *[8] * 5, *[10] * 4)
        outcome[:, 10:], target[:, 10:] = np.nan, False
    np.testing.assert_allclose(fill(method, outcome, target).values[target], truth[target], atol=1e-9)


@pytest.mark.parametrize("method", [SC(), SDiD()], ids=repr)
def test_a_mix_of_controls_is_recovered(method):
    outcome = factor_panel(noise=0)
    outcome[0] = 0.3 * outcome[4] + 0.7 * outcome[9]
    result = fill(SDiD(noise=0) if method.name == "sdid" else method, outcome, adopt(outcome.shape, 8))
    np.testing.assert_allclose(result.values, outcome, atol=1e-5)
    assert result.donor_weights.min() >= 0 and result.donor_weights.sum() == pytest.approx(1)
    assert not result.notes


def test_low_rank_methods_recover_a_low_rank_panel():
    outcome = factor_panel(40, 30, noise=0)
    outcome -= outcome.mean(axis=1, keepdims=True)
    target = np.random.default_rng(0).random(outcome.shape) < 0.1
    for method in (MCNNM(), SoftImpute()):
        assert abs(fill(method, outcome, target).values - outcome)[target].mean() < 0.1 * outcome.std()


@pytest.mark.parametrize("method", [SDiD(), SC()], ids=repr)
def test_incomplete_controls_are_left_out_and_listed(method):
    outcome, target = factor_panel(), adopt((14, 12), 8, 10)
    outcome[5, 2] = outcome[9, 11] = np.nan
    result = fill(method, outcome, target)
    assert result.unused_units.tolist() == [5, 9]
    without = fill(method, np.delete(outcome, [5, 9], axis=0), np.delete(target, [5, 9], axis=0))
    np.testing.assert_allclose(result.values[:2], without.values[:2])


@pytest.mark.parametrize("method", [SDiD(), SC()], ids=repr)
def test_cohorts_are_fitted_apart_on_the_never_treated(method):
    outcome = factor_panel()
    together = fill(method, outcome, adopt(outcome.shape, 6, 9)).values
    np.testing.assert_allclose(together[1], fill(method, outcome[1:], adopt((13, 12), 9)).values[0])


def test_not_yet_treated_units_serve_until_they_adopt():
    outcome = factor_panel()
    outcome[1] = outcome[0]
    target = adopt(outcome.shape, 6, 9)
    error = abs(fill(SC("not_yet"), outcome, target).values - outcome)[0]
    assert error[6:9].max() < 1e-6 < error[9:].min()


def test_untreated_units_serve_when_every_unit_is_treated_at_some_time():
    outcome = factor_panel()
    outcome[1] = outcome[0]
    target = adopt(outcome.shape, 5, *[8] * 13)
    target[0, 8:] = False
    values = fill(SC(), outcome, target).values
    np.testing.assert_allclose(values[0], outcome[0], atol=1e-6)


def test_one_block_starts_at_the_earliest_adoption():
    outcome, target = factor_panel(), adopt((14, 12), 6, 9)
    as_one = fill(SDiD(), outcome, adopt(outcome.shape, 6, 6)).values
    np.testing.assert_allclose(fill(SDiD("block"), outcome, target).values[target], as_one[target])


def test_sc_says_when_it_cannot_reach_the_treated_unit():
    outcome = factor_panel()
    outcome[0] += 100
    assert "cannot fit" in fill(SC(), outcome, adopt(outcome.shape, 8)).notes[0]


def test_a_design_with_no_complete_control_names_the_methods_that_work():
    outcome, target = factor_panel(5), adopt((5, 12), 8)
    outcome[[1, 2, 3, 4], [1, 2, 3, 4]] = np.nan
    with pytest.raises(PanelError, match=r"SDiD needs at least 1 control.*matrixformer, did, mcnnm"):
        fill(SDiD(), outcome, target)


def test_did_does_not_predict_across_groups_that_never_overlap():
    outcome = additive_panel(4, 6)
    outcome[:2, 3:] = outcome[2:, :3] = np.nan
    target = np.zeros((4, 6), dtype=bool)
    target[0, 2:4] = True
    values = fill(DiD(), outcome, target).values
    assert values[0, 2] == pytest.approx(outcome[0, 2]) and np.isnan(values[0, 3])


def test_the_jackknife_drops_a_control_and_keeps_the_weights():
    outcome, target = factor_panel(), adopt((14, 12), 8, 8)
    visible = np.where(target, np.nan, outcome)
    ((_, block),) = SDiD().blocks(visible, target)
    units, periods, _ = SDiD().weigh(block)
    growth = outcome[2:, 8:].mean(axis=1) - outcome[2:, :8] @ periods
    expected = [np.average(np.delete(growth, j), weights=np.delete(units, j)) for j in range(12)]
    moves = SDiD().without_each_control(visible, target, sparse.csr_array(np.full((1, 8), 1 / 8)))
    np.testing.assert_allclose(moves[:, 0], np.r_[0, 0, expected - units @ growth], atol=1e-12)


def test_names_labels_classes_and_objects_resolve():
    for name, method in METHODS.items():
        assert resolve(name) is resolve(method.label) is resolve(method) is method
    assert resolve(SDiD) == SDiD()


def test_a_function_gets_a_copy_and_cannot_change_observed_cells():
    def overwrite(matrix):
        matrix[:] = 1
        return matrix

    outcome, target = factor_panel(), adopt((14, 12), 8)
    assert resolve(overwrite).label == "overwrite"
    np.testing.assert_array_equal(
        fill(resolve(overwrite), outcome, target).values, np.where(target, 1, outcome)
    )


def test_an_imputer_that_drops_empty_columns_works():
    outcome = factor_panel()
    outcome[:, 2] = np.nan
    values = fill(resolve(SimpleImputer().fit_transform), outcome, adopt(outcome.shape, 8)).values
    np.testing.assert_allclose(values[0, 8:], outcome[1:, 8:].mean(axis=0))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: "sdidd", "Unknown method 'sdidd'. Did you mean 'sdid'"),
        (lambda: SimpleImputer(), "fit_transform"),
        (lambda: lambda matrix: None, r"returned nothing.*shape \(14, 12\)"),
        (lambda: lambda matrix: matrix.T, r"returned shape \(12, 14\)"),
        (lambda: lambda matrix: matrix, "left 4 of 4 hidden cells NaN"),
        (lambda: lambda matrix: "done", "did not return numbers"),
        (lambda: SDiD(controls="all"), "`controls` must be one of 'never', 'not_yet', 'block', not 'all'"),
        (lambda: KNN(0), "`neighbours` must be a whole number"),
        (lambda: MCNNM(-1), "`penalty` must be a number, 0 or more"),
    ],
)
def test_bad_methods_are_refused_with_the_cause(build, message):
    with pytest.raises(PanelError, match=message):
        fill(resolve(build()), factor_panel(), adopt((14, 12), 8))
