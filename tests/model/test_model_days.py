"""A short test on daily data is predicted with the same days of last year in view."""

import numpy as np
import pytest

from mfcausal.methods import MatrixFormer
from mfcausal.model import windows


def problem(periods, length, cycle=7, seed=0):
    rng, days = np.random.default_rng(seed), np.arange(periods)
    truth = np.exp(rng.normal(0, 0.2, cycle)[days % cycle] + rng.normal(0, 0.05, (16, periods)))
    return truth, (np.arange(16)[:, None] < 4) & (days >= periods - length)


def columns(truth, target):
    (window,) = windows.windows(np.where(target, np.nan, truth), target, ordered=True)
    np.testing.assert_array_equal(window.owned, target[:, window.columns])
    assert window.owned.sum() == target.sum()
    return window.columns


@pytest.mark.parametrize("periods", [365, 380, 400, 761])
@pytest.mark.parametrize("length", [1, 10, 28, 56])
def test_the_window_holds_last_year_and_the_weekdays_run_on(periods, length):
    found = columns(*problem(periods, length))
    assert len(found) == windows.USUAL_REACH.periods and found[0] >= 0
    assert (np.diff(found) > 0).all() and (np.diff(found) % 7 == 1).all()
    year_before = np.arange(max(periods - length - 366, 6), periods - 364)  # weekdays may cost six
    assert np.isin(np.r_[year_before, periods - length - 112 : periods], found).all()


@pytest.mark.parametrize(("periods", "length", "cycle"), [(364, 28, 7), (700, 57, 7), (700, 28, 12)])
def test_other_panels_keep_their_latest_periods(periods, length, cycle):
    np.testing.assert_array_equal(columns(*problem(periods, length, cycle)), np.arange(periods)[-256:])


@pytest.mark.parametrize("year", [364, 365], ids=["same weekday", "same date"])
def test_each_market_s_own_response_to_a_long_weekend_comes_from_last_year(year):
    truth, target = problem(420, 10)
    holiday, lift = np.arange(414, 417), np.random.default_rng(1).permutation(np.linspace(0, 1.5, 16))
    truth[:, np.r_[holiday - year, holiday]] *= np.exp(lift)[:, None]
    filled = MatrixFormer().fill(np.where(target, np.nan, truth), target).values
    blind = np.abs(truth[:4, 415] - truth[4:, 415].mean()).mean()
    assert np.abs(filled - truth)[:4, 415].mean() < 0.5 * blind
