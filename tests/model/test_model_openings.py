"""Zeros before a market opens are skipped; zeros that may come again are not."""

import numpy as np
import pytest
from scipy.stats import binom

import mfcausal
from mfcausal.methods import MatrixFormer
from mfcausal.model.openings import unopened

TARGET = (np.arange(12)[:, None] < 2) & (np.arange(62) >= 54)
CLOSED = np.arange(62) < np.array([20, 0, 0, 5, 30, 58, 0, 0, 0, 0, 0, 12])[:, None]


def sales(seed=0):
    rng = np.random.default_rng(seed)
    return rng.lognormal(4, 1, (12, 1)) * rng.lognormal(0, 0.2, 62) * rng.lognormal(0, 0.05, (12, 62))


def skipped(values):
    return unopened(np.where(TARGET, np.nan, values), TARGET)


@pytest.mark.parametrize("unit", [1, -1, 1e-40])
def test_leading_zeros_are_found_despite_gaps_and_later_outages(unit):
    values = unit * sales() * ~CLOSED
    values[0, 3], values[4, 40:42] = np.nan, 0
    np.testing.assert_array_equal(skipped(values), CLOSED & ~np.isnan(values))


def test_zeros_before_an_opening_give_the_fill_of_empty_cells_and_come_back_as_zeros():
    visible = np.where(TARGET, np.nan, sales())
    zeros, empty = MatrixFormer().fill_many((np.where(CLOSED, mark, visible), TARGET) for mark in (0, np.nan))
    np.testing.assert_allclose(zeros.values[TARGET], empty.values[TARGET], rtol=1e-5)
    assert (zeros.values[CLOSED] == 0).all()


def test_zeros_before_an_opening_do_not_widen_the_interval():
    closed = CLOSED & (np.arange(62) < 30)
    zeros, empty = (mfcausal.att(np.where(closed, mark, sales()), [0, 1], 54).ci for mark in (0, np.nan))
    assert np.ptp(zeros) == pytest.approx(np.ptp(empty), rel=0.1)


@pytest.mark.parametrize("rate", [0.02, 0.3, 2])
def test_sparse_counts_keep_nearly_all_their_zeros(rate):
    rng = np.random.default_rng(0)
    mistaken = np.array([skipped(rng.poisson(rate, TARGET.shape)).any(1) for _ in range(500)])
    assert mistaken.sum() <= binom.ppf(0.99, mistaken.size, 1e-3)


@pytest.mark.parametrize("year", [30, 52, 61])
@pytest.mark.parametrize("closers", [[0, 1, 2], [0, 2, 4, 6, 8]])
def test_a_closure_that_comes_again_is_a_season(year, closers):
    values = sales()
    values[closers] *= np.arange(62) % year >= 9
    assert not skipped(values).any()


def test_an_indicator_keeps_its_zeros():
    assert not skipped(1.0 * ~CLOSED).any()


def test_all_zeros_are_kept_where_a_treated_unit_has_yet_to_open():
    values = sales() * ~CLOSED
    values[1] = 0
    assert not skipped(values).any()


def test_a_treated_period_keeps_a_cell_to_predict_it_from():
    values = sales()
    values[2:, :56] = 0
    np.testing.assert_array_equal(skipped(values), (values == 0) & (np.arange(62) < 54))
