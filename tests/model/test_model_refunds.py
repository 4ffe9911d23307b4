"""A few refunds do not stop sales from being read as sales; other negative values are left alone."""

import numpy as np
import pytest

import mfcausal
from mfcausal.methods import MatrixFormer
from mfcausal.model.refunds import netted

TARGET = (np.arange(12)[:, None] < 2) & (np.arange(60) >= 50)


def sales(seed=0):
    rng = np.random.default_rng(seed)
    return rng.lognormal(4, 1.5, (12, 1)) * rng.lognormal(0, 0.2, 60) * rng.lognormal(0, 0.05, (12, 60))


def hidden(values):
    return np.where(TARGET, np.nan, values)


def is_left_alone(values):
    return np.array_equal(netted(hidden(values), TARGET), hidden(values), equal_nan=True)


@pytest.mark.parametrize("unit", [1, -1, 1e-40])
def test_a_refund_undoes_the_latest_sales_or_else_the_next(unit):
    visible = hidden(sales())
    expected = visible.copy()
    visible[0, 10:15], expected[0, 10:15] = [9, 5, np.nan, -7, 4], [7, 0, np.nan, 0, 4]
    visible[5, :3], expected[5, :3] = [-3, 1, 8], [0, 0, 6]
    given = unit * visible
    np.testing.assert_allclose(netted(given, TARGET), unit * expected, rtol=1e-9)
    np.testing.assert_array_equal(given, unit * visible)


def test_netting_keeps_each_total_and_leaves_nothing_below_zero():
    for seed in range(20):
        rng, values = np.random.default_rng(seed), sales(seed)
        visible = hidden(values * np.where(rng.random(values.shape) < 0.02, -0.3, 1))
        found = netted(visible, TARGET)
        assert np.nanmin(visible) < 0 == np.nanmin(found)
        np.testing.assert_allclose(np.nansum(found, 1), np.nansum(visible, 1))


def test_a_cent_refunded_gives_the_effect_and_interval_of_a_day_without_sales():
    results = []
    for cell in (0, -0.01):
        values = sales()
        values[7, 20] = cell
        results.append(mfcausal.att(values, [0, 1], 50))
    np.testing.assert_allclose(results[1].ci, results[0].ci, atol=0.01 * results[0].se)


def test_the_refunds_come_back_unchanged():
    visible = hidden(sales())
    visible[[0, 7], [30, 55]] = -5
    np.testing.assert_array_equal(MatrixFormer().fill(visible, TARGET).values[~TARGET], visible[~TARGET])


@pytest.mark.parametrize(
    "cells",
    [np.s_[4, 52:], np.s_[:, 55], np.s_[1, 1:50:2]],
    ids=["a unit falls below zero", "a slump", "a treated unit makes a loss"],
)
def test_negative_values_that_are_part_of_the_path_stay(cells):
    values = sales()
    values[1] = 1
    values[cells] = -2
    assert is_left_alone(values)


def test_levels_that_happen_to_cross_zero_stay():
    rng = np.random.default_rng(0)
    values = rng.normal(3, 0.5, (12, 1)) + rng.standard_normal((12, 60))
    assert values.min() < 0 and is_left_alone(values)


def test_changes_in_sales_stay():
    assert is_left_alone(np.diff(sales(), prepend=sales()[:, :1]))
