"""A lasting shift in one unit's level is followed in that unit, and not passed on to the others."""

import numpy as np
import pytest
import torch
from scipy.linalg import toeplitz

from mfcausal.methods import MatrixFormer
from mfcausal.model.process import UNSEEN_NOISE
from mfcausal.model.shifts import SIZE_VARIANCE, shift_evidence
from placebo.designs.simulated import autoregressive

START = 48
TARGET = (np.arange(20)[:, None] < 3) & (np.arange(60) >= START)


def evidence_of(gaps, seen=None):
    periods = gaps.shape[1]
    seen = np.ones(periods) if seen is None else seen
    covariance = toeplitz(0.5 ** np.arange(periods)) + np.diag(UNSEEN_NOISE * (1 - seen))
    precision = np.tile(np.linalg.inv(covariance), (len(gaps), 1, 1))
    tensors = (torch.tensor(x)[None] for x in (precision, gaps * seen, np.tile(seen, (len(gaps), 1))))
    return *(x[0].numpy() for x in shift_evidence(*tensors)), covariance


def test_a_shifts_size_is_its_posterior_mean_at_every_date():
    gaps, seen = np.random.default_rng(0).normal(size=(1, 12)), 1.0 * (np.arange(12) % 5 != 3)
    _, size, covariance = evidence_of(gaps, seen)
    for date, step in enumerate(np.tri(12)):
        whole = covariance + SIZE_VARIANCE * np.outer(step, step)
        expected = SIZE_VARIANCE * step @ np.linalg.solve(whole, gaps[0] * seen)
        assert size[0, date] == pytest.approx(expected, abs=1e-5)


def test_a_shift_is_dated_unless_most_units_shift_then():
    rng = np.random.default_rng(0)
    noise, step = rng.normal(size=(20, 40)), 6.0 * (np.arange(40) <= 25)
    alone = evidence_of(noise + step * (np.arange(20) == 0)[:, None])[0]
    assert alone[0].argmax() == 25 and alone[0].max() > 5 > alone[1:].max()
    assert evidence_of(noise + step * rng.choice([-1, 1], (20, 1)))[0].max() < 1


def error(cells, factor):
    misses = []
    for rng in map(np.random.default_rng, range(10)):
        factors = 0.1 * rng.standard_normal((20, 4)) @ autoregressive(rng, (4, 60), 0.7)
        truth = 100 * np.exp(factors + rng.normal(0, 0.02, (20, 60)))
        truth[cells] *= factor
        misses.append((MatrixFormer().fill(np.where(TARGET, np.nan, truth), TARGET).values - truth)[TARGET])
    return np.sqrt(np.mean(np.square(misses)))


@pytest.mark.parametrize(
    "cells", [np.s_[0, :24], np.s_[0, : START - 8], np.s_[5, 49:]], ids=["long ago", "lately", "in a control"]
)
def test_a_shift_costs_little_accuracy(cells):
    assert error(cells, 0.7) < 1.3 * error(cells, 1)


def test_a_shift_within_hidden_cells_may_have_any_of_their_dates():
    truth = 100 + np.random.default_rng(0).normal(size=(20, 60))
    truth[0, 30:] += 40
    target = (np.arange(20)[:, None] < 1) & (abs(np.arange(60) - 29.5) < 5)
    fill = MatrixFormer().fill(np.where(target, np.nan, truth), target).values[target]
    assert fill.mean() == pytest.approx(120, abs=5) and fill[-1] - fill[0] > 20
