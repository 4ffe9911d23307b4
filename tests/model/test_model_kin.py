"""Ties that a spread of weights would blur: to a few donors, or to factors that add up."""

import numpy as np
import pytest
import torch

from mfcausal.methods import MatrixFormer
from mfcausal.model.levels import Steps, decompose
from mfcausal.model.process import quadratic_forms
from mfcausal.model.view import STRAIGHT

PERIODS, START, NOISE = 60, 48, 0.2


def walks(rng, units=30):
    return 100 + rng.normal(0, 8, (units, 1)) + rng.standard_normal((units, PERIODS)).cumsum(1)


def misses(truth, treated=(0,)):
    target = np.isin(np.arange(len(truth)), treated)[:, None] & (np.arange(PERIODS) >= START)
    return (MatrixFormer().fill(np.where(target, np.nan, truth), target).values - truth)[0, START:]


def rms(values):
    return np.sqrt(np.mean(np.square(values)))


@pytest.mark.parametrize("weights", [[1.2], [0.5, 0.5], [1.2, -0.8]], ids=["twin", "blend", "difference"])
@pytest.mark.parametrize("units", [30, 200], ids=["with tokens", "among bystanders"])
def test_a_unit_made_of_a_few_donors_is_predicted_from_them(weights, units):
    found, blind = [], []
    for rng in map(np.random.default_rng, range(6)):
        truth = walks(rng, units)
        truth[0] = 50 + weights @ truth[-len(weights) :] + rng.normal(0, NOISE, PERIODS)
        found.append(misses(truth))
        blind.append(truth[0, START:] - truth[0, START - 1])
    assert rms(found) < 0.5 * rms(blind)


def test_a_twin_that_is_hidden_too_does_no_harm():
    with_twin, without = [], []
    for rng in map(np.random.default_rng, range(6)):
        truth = walks(rng)
        without.append(misses(truth, treated=(0, 1)))
        truth[1] = truth[0] + rng.normal(0, NOISE, PERIODS)
        with_twin.append(misses(truth, treated=(0, 1)))
    assert rms(with_twin) < 1.1 * rms(without)


@pytest.mark.parametrize(("rows", "periods"), [(3, 7), (7, 3)])
def test_both_orders_of_work_give_the_quadratic_forms(rows, periods):
    rng = np.random.default_rng(0)
    precision, paths = rng.standard_normal((2, rows, periods, periods)), rng.standard_normal((2, 9, periods))
    np.testing.assert_allclose(
        quadratic_forms(torch.from_numpy(precision), torch.from_numpy(paths)),
        np.einsum("bjs,bist,bjt->bij", paths, precision, paths),
    )


def is_read_as_sums(values):
    levels, _ = decompose(values[None], Steps(np.ones_like(values, bool)[None]), np.ones((1, len(values), 1)))
    return levels.bend.max() == STRAIGHT


@pytest.mark.parametrize("seed", range(3))
def test_factors_are_read_as_they_combine_and_predicted_to_within_the_noise(seed):
    rng = np.random.default_rng(seed)
    factors = rng.standard_normal((30, 8)) @ rng.standard_normal((8, PERIODS))
    factors += rng.normal(0, 0.05, factors.shape)
    assert is_read_as_sums(20 + factors) and not is_read_as_sums(np.exp(factors / 20))
    assert rms(misses(20 + factors)) < 2 * 0.05
