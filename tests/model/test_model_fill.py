import subprocess
import sys

import numpy as np
import pytest
import torch
from scipy import sparse
from scipy.signal import lfilter

from mfcausal import PanelError
from mfcausal.methods import MatrixFormer, SDiD
from mfcausal.methods.matrixformer import SHIPPED_WEIGHTS
from mfcausal.model import bystanders, row_sets, windows
from mfcausal.model.ensemble import ERROR_CORRELATION, GENERAL_PENALTY, Cells, blend, general_share
from mfcausal.model.table_view import table_view
from mfcausal.pretrain.prior import panel_problem


def factor_panel(units=30, periods=24, noise=0.3, treated=4, length=5, seed=0):
    rng = np.random.default_rng(seed)
    paths = rng.standard_normal((2, periods)).cumsum(1) / (periods / 24) ** 0.5
    truth = rng.standard_normal((units, 2)) @ paths + 3 * rng.standard_normal((units, 1)) + paths[0]
    target = np.zeros((units, periods), bool)
    target[:treated, -length:] = True
    return truth + noise * rng.standard_normal(truth.shape), target


def fill(truth, target, method=None):
    return (method or MatrixFormer()).fill(np.where(target, np.nan, truth), target)


def rmse(truth, target, method=None):
    return np.sqrt(np.mean((fill(truth, target, method).values - truth)[target] ** 2))


def cell_scales(result, target):
    return result.errors.spread(sparse.eye_array(int(target.sum()), format="csr"))[0]


def test_observed_cells_come_back_unchanged_and_other_gaps_stay():
    truth, target = factor_panel()
    truth[10, 3] = np.nan
    values = fill(truth, target).values
    np.testing.assert_array_equal(values[~target], truth[~target])
    assert np.isfinite(values[target]).all()


@pytest.mark.parametrize("factor", [1e-9, 1e12, -3.0])
@pytest.mark.parametrize("link", [lambda y: y, lambda y: np.exp(y / 5)], ids=["signed", "positive"])
def test_scaling_the_outcome_scales_the_fill_and_its_errors(factor, link):
    truth, target = factor_panel()
    plain, scaled = fill(link(truth), target), fill(factor * link(truth), target)
    np.testing.assert_allclose(scaled.values / factor, plain.values, rtol=1e-5, atol=1e-5)
    np.testing.assert_allclose(
        cell_scales(scaled, target), abs(factor) * cell_scales(plain, target), rtol=1e-4
    )


@pytest.mark.parametrize("units", [30, 500], ids=["all with tokens", "with bystanders"])
def test_the_network_gives_units_no_positions(units):
    truth, target = factor_panel(units)
    order = np.random.default_rng(1).permutation(len(truth))
    np.testing.assert_allclose(
        fill(truth[order], target[order]).values, fill(truth, target).values[order], atol=1e-3
    )


def test_a_huge_offset_costs_no_precision():
    truth, target = factor_panel()
    assert rmse(truth + 1e9, target) < 1.15 * rmse(truth, target)


@pytest.mark.parametrize("combine", [np.add, np.multiply])
def test_levels_and_a_common_path_are_recovered_without_noise(combine):
    rng = np.random.default_rng(0)
    truth = combine(rng.uniform(5, 50, (12, 1)), rng.uniform(1, 3, 15))
    target = np.zeros(truth.shape, bool)
    target[:3, 10:] = True
    np.testing.assert_allclose(fill(truth, target).values, truth, rtol=1e-3)


def test_the_error_shrinks_with_the_noise_and_beats_sdid_on_a_factor_model():
    errors = [
        np.mean([rmse(*factor_panel(noise=noise, seed=s)) for s in range(4)]) for noise in (1, 0.1, 0.01)
    ]
    assert errors[0] > 4 * errors[1] > 12 * errors[2]
    assert errors[1] < np.mean([rmse(*factor_panel(noise=0.1, seed=s), SDiD()) for s in range(4)])


def test_promotions_that_jump_up_and_ease_down_give_no_false_effect():
    target, effects = np.zeros((20, 200), bool), []
    target[:8, 140:] = True
    for rng in map(np.random.default_rng, range(8)):
        promotions = lfilter([1], [1, -0.7], 6.0 * (rng.random(target.shape) < 0.08))
        sales = 50 + promotions + rng.standard_normal(target.shape)
        effects.append((sales - fill(sales, target).values)[target].mean())
    assert abs(np.mean(effects)) < 0.15  # about two standard errors


def test_high_units_show_no_false_effect_when_levels_begin_to_converge():
    """Nothing in the units' past movements says who will fall; only their levels do."""
    target, effects = np.zeros((40, 30), bool), []
    target[-6::2, 20:] = True
    spread = np.interp(np.arange(30), [20, 30], [20, 17])
    for rng in map(np.random.default_rng, range(8)):
        levels = np.sort(rng.standard_normal(40))[:, None]
        truth = spread * levels + rng.standard_normal(30) + 0.5 * rng.standard_normal(target.shape)
        effects.append((truth - fill(truth, target).values)[target].mean())
    assert abs(np.mean(effects)) < 0.25  # the treated fall by about 2 against the average unit


@pytest.mark.parametrize("value", [0.0, 7.0, -2.0])
def test_a_constant_panel_is_filled_with_its_constant(value):
    _, target = factor_panel()
    np.testing.assert_allclose(fill(np.full(target.shape, value), target).values, value, atol=1e-6)


def test_any_panel_of_the_prior_gets_a_finite_fill_of_the_right_sign():
    rng = np.random.default_rng(5)
    for _ in range(80):
        truth, hidden, target = panel_problem(rng, int(rng.integers(2, 12)), int(rng.integers(2, 14)))
        result = MatrixFormer().fill(np.where(hidden, np.nan, truth), target)
        assert np.isfinite(result.values[target]).all()
        assert np.isfinite(cell_scales(result, target)).all()
        assert truth[~hidden].min() < 0 or result.values[target].min() >= 0


def test_a_batch_gives_the_fills_of_single_passes():
    problems = [factor_panel(seed=seed, units=units) for seed, units in enumerate([20, 20, 25, 20])]
    fills = MatrixFormer().fill_many((np.where(target, np.nan, truth), target) for truth, target in problems)
    for batched, problem in zip(fills, problems, strict=True):
        np.testing.assert_allclose(batched.values, fill(*problem).values, atol=1e-3)


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("shape", [(3000, 20), (12, 1300), (400, 300)])
@pytest.mark.parametrize("design", ["block", "staggered", "scattered"])
def test_windows_are_bounded_and_own_every_target(shape, design, ordered):
    rng = np.random.default_rng(0)
    start = {"block": shape[1] // 3, "staggered": rng.integers(1, shape[1], (shape[0], 1))}.get(design)
    target = (
        rng.random(shape) < 0.3 if start is None else (np.arange(shape[1]) >= start) & np.ones(shape, bool)
    )
    target[:: 2 if design == "block" else 9] = False
    visible = np.where(target, np.nan, rng.standard_normal(shape))
    owned, widest = np.zeros(shape, int), windows.LONG_REACH.periods if ordered else windows.MOST_COLUMNS
    for window in windows.windows(visible, target, ordered):
        grid = np.ix_(window.rows, window.columns)
        assert len(window.columns) <= widest and len(window.rows) <= row_sets.MOST_ROWS
        assert not ordered or np.isfinite(visible[grid])[window.owned.any(1)].any(1).all()
        owned[grid] += window.owned
    np.testing.assert_array_equal(owned, target)


@pytest.mark.parametrize(("length", "periods"), [(30, 256), (150, 400)])
def test_only_a_long_treatment_pays_for_a_longer_past(length, periods):
    truth, target = factor_panel(10, 700, length=length)
    (window,) = windows.windows(np.where(target, np.nan, truth), target, ordered=True)
    np.testing.assert_array_equal(window.columns, np.arange(700 - periods, 700))


def test_hiding_the_largest_units_does_not_move_the_others_in_the_general_view():
    truth = np.linspace(-50, 50, 12)[:, None] + np.sin(np.arange(10))
    target = np.zeros(truth.shape, bool)
    target[-5:, 6:] = True
    z = table_view(np.where(target, np.nan, truth)[None], target[None], one_outcome=True).z[0, :7]
    np.testing.assert_allclose(z, z[:, :1].expand_as(z), atol=1e-3)


@pytest.mark.parametrize(("units", "periods", "treated", "length"), [(1500, 20, 700, 5), (30, 700, 3, 200)])
def test_large_panels_are_filled_nearly_down_to_the_noise(units, periods, treated, length):
    assert rmse(*factor_panel(units, periods, 0.3, treated, length)) < 0.3 * 1.5


@pytest.mark.parametrize("expert", ["panel", "general"])
def test_bystanders_cost_no_accuracy_wherever_the_treated_rows_stand(expert, monkeypatch):
    truth, target = (array[::-1] for array in factor_panel(500, treated=20))
    method = MatrixFormer(experts=(expert,))
    error = rmse(truth, target, method)
    monkeypatch.setattr(bystanders, "FEWEST_SAMPLED", 500)
    assert error < 1.05 * rmse(truth, target, method)


def test_a_sample_of_controls_has_the_mean_path_of_them_all():
    paths = np.random.default_rng(0).standard_normal((2000, 50))
    sample = row_sets.balanced_sample(paths - paths.mean(0), 200)
    assert len(set(sample)) == 200
    assert np.std(paths[sample].mean(0) - paths.mean(0)) < 0.3 / 200**0.5


def test_the_blend_weight_is_the_least_squares_one():
    rng = np.random.default_rng(0)
    spreads = np.array([1.0, 1.1 * GENERAL_PENALTY**0.5])
    correlation = [[1, ERROR_CORRELATION], [ERROR_CORRELATION, 1]]
    p, g = (rng.multivariate_normal([0, 0], correlation, 200_000) * spreads).T

    def expert(scale):
        return Cells(np.zeros(1), np.array([[scale]]), np.zeros((1, 2)))

    assert general_share(expert(1.0), expert(1.1)) == pytest.approx(
        p @ (p - g) / ((p - g) @ (p - g)), abs=0.01
    )
    assert general_share(expert(1.0), expert(9.0)) == 0
    assert general_share(expert(9.0), expert(1.0)) == 1


def test_experts_that_disagree_widen_the_errors():
    def variance(gap):
        experts = [Cells(np.full(3, value), np.ones((3, 1)), np.zeros((3, 2))) for value in (0.0, gap)]
        return blend(experts).variance()

    assert variance(0.0) == pytest.approx(3)
    assert variance(6.0) == pytest.approx(3 + 3 * 6**2 / 12)


def test_the_shipped_weights_are_small():
    assert sum(file.stat().st_size for file in SHIPPED_WEIGHTS.iterdir()) < 10e6


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"device": "abacus"}, "cannot compute on device 'abacus'.*Use \"cpu\""),
        ({"weights": "nowhere"}, "has no panel expert. Train one"),
        ({"experts": ("wise",)}, "one or both of"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(PanelError, match=message):
        fill(*factor_panel(), MatrixFormer(**settings))


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
@pytest.mark.parametrize("shape", [(30, 24), (500, 24), (12, 300)])
def test_cuda_gives_the_answers_of_the_cpu(shape):
    problem = factor_panel(*shape)
    np.testing.assert_allclose(
        fill(*problem, MatrixFormer(device="cuda")).values, fill(*problem).values, atol=1e-2
    )


def test_import_is_light_and_prediction_leaves_training_and_global_state_alone():
    program = """
import sys, mfcausal
assert not {"torch", "matplotlib"} & set(sys.modules)
import torch
state = lambda: (torch.get_rng_state().tolist(), torch.get_num_threads(), torch.is_grad_enabled())
torch.set_default_dtype(torch.float64)
before = state()
assert mfcausal.att(mfcausal.datasets.california(), "California", 1989).att < 0
assert state() == before and torch.get_default_dtype() == torch.float64
assert not {"mfcausal.pretrain", "placebo", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
