"""The cycle that the seasonal kernels follow, and what they are worth."""

import numpy as np
import pytest

from mfcausal.methods import MatrixFormer
from mfcausal.model.kernels import autocorrelation, find_season, seasonal_kernels


def found(levels):
    return find_season(autocorrelation(np.diff(levels)))[0].ravel()


def repeating(rng, cycle, periods, units=10):
    return rng.standard_normal((40, units, cycle))[..., np.arange(periods) % cycle]


@pytest.mark.parametrize(
    ("cycle", "periods"), [(4, 16), (7, 21), (7, 250), (12, 20), (12, 48), (9, 60), (24, 200), (52, 130)]
)
def test_a_cycle_is_found_and_not_a_multiple_of_it(cycle, periods):
    rng = np.random.default_rng(0)
    seasons = repeating(rng, cycle, periods)
    assert np.mean(found(seasons + 0.5 * rng.standard_normal(seasons.shape)) == cycle) >= 0.9


def test_a_strong_half_year_does_not_hide_the_year():
    rng = np.random.default_rng(0)
    assert np.mean(found(repeating(rng, 2, 60) + repeating(rng, 4, 60)) == 4) >= 0.9


@pytest.mark.parametrize(("periods", "year"), [(20, 12), (50, 12), (60, 52), (250, 52)])
def test_where_no_cycle_shows_the_answer_is_a_year(periods, year):
    assert np.mean(found(np.random.default_rng(0).standard_normal((40, 10, periods))) == year) >= 0.9


@pytest.mark.parametrize("cycle", [2, 5, 7, 12, 24, 52])
def test_the_seasonal_kernels_are_covariances_and_the_steady_one_repeats(cycle):
    steady, *_ = kernels = seasonal_kernels(cycle, 130)
    assert np.linalg.eigvalsh(kernels).min() > -1e-9
    np.testing.assert_allclose(steady[cycle:], steady[:-cycle], atol=1e-12)


@pytest.mark.parametrize(
    ("cycles", "periods", "length", "most"),
    [
        ({52.18: 2}, 90, 16, 1.25),
        ({52.18: 2}, 130, 16, 1.25),
        ({12: 2}, 20, 5, 1.25),
        ({52.18: 2, 4.348: 1}, 120, 16, 1.15),
        ({52.18: 2, 13: 1}, 120, 16, 1.15),
    ],
)
def test_markets_own_smooth_seasons_are_followed_nearly_as_well_as_if_their_law_were_known(
    cycles, periods, length, most
):
    rng, clock, start = np.random.default_rng(0), np.arange(periods), periods - length
    covariance = np.eye(periods) + sum(
        variance * np.cos(2 * np.pi * turns * (clock[:, None] - clock) / cycle) / turns**2
        for cycle, variance in cycles.items()
        for turns in (1, 2, 3, 4)
        if turns <= cycle / 2
    )
    truths = rng.standard_normal((16, 8, periods)) @ np.linalg.cholesky(covariance).T
    hidden = (np.arange(8)[:, None] < 2) & (clock >= start)
    fills = MatrixFormer().fill_many((np.where(hidden, np.nan, truth), hidden) for truth in truths)
    ours = (truths - [fill.values for fill in fills])[:, hidden]

    gaps = truths[:, :2] - truths[:, 2:].mean(1, keepdims=True)
    known = (covariance + 1e3)[:start]  # any level
    best = gaps[..., start:] - gaps[..., :start] @ np.linalg.solve(known[:, :start], known[:, start:])
    assert np.mean(ours**2) ** 0.5 < most * np.mean(best**2) ** 0.5
