"""The check of a model's own errors, on a model whose mistake is known."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy import sparse

import mfcausal
from mfcausal.methods import Fill, MatrixFormer, Method
from mfcausal.scoring import hide_from
from mfcausal.uncertainty import Errors, predict
from mfcausal.uncertainty.distribution import own_sources
from mfcausal.uncertainty.rehearsal import rehearsals


@dataclass(frozen=True)
class Zero(Method):
    """Predicts 0, and claims independent normal errors of size `claimed`."""

    claimed: float
    name = label = "zero"

    def fill(self, visible, target, seed=0):
        cells = self.claimed * sparse.eye_array(int(target.sum()), format="csr")
        return Fill(np.where(target, 0, visible), Errors.with_freedom({"cell": cells}, 200))


def corrected_size(claimed, units, seed=0):
    truth = np.random.default_rng(seed).normal(size=(units, 12))
    target = hide_from(np.array([8] + [12] * (units - 1)), 12)
    prediction = predict(Zero(claimed), np.where(target, np.nan, truth), target)
    return prediction.effects(truth).each().se.mean(), prediction.notes


@pytest.mark.parametrize("claimed", [0.3, 1, 3])
def test_much_evidence_finds_the_true_scale(claimed):
    size, notes = corrected_size(claimed, 300)
    assert size == pytest.approx(1, rel=0.15)
    assert bool(notes) == (claimed < 1)


def test_little_evidence_moves_the_scale_less():
    few, many = (np.mean([corrected_size(2, units, seed)[0] for seed in range(10)]) for units in (3, 60))
    assert many + 0.2 < few < 2


class Offset(Zero):
    """Claims instead that all of a unit's cells share one error."""

    def fill(self, visible, target, seed=0):
        units = own_sources(np.full((target.sum(), 1), self.claimed), np.nonzero(target)[0])
        return Fill(np.where(target, 0, visible), Errors.with_freedom({"unit": units}, 200))


@pytest.mark.parametrize(("claimed", "corrected"), [(0.5, 1), (3, 3)])
def test_placebos_widen_lasting_errors_and_never_narrow_them(claimed, corrected):
    truth = np.random.default_rng(0).normal(size=(300, 1)).repeat(12, axis=1)
    target = hide_from(np.array([8] + [12] * 299), 12)
    prediction = predict(Offset(claimed), np.where(target, np.nan, truth), target)
    assert prediction.effects(truth).overall().se.item() == pytest.approx(corrected, rel=0.15)


@pytest.mark.parametrize("starts", [[14], [14] * 8, list(range(5, 20)) + [12] * 7])
def test_placebo_blocks_hide_only_cells_with_a_known_answer(simulate, starts):
    target = hide_from(np.array(starts + [20] * (24 - len(starts))), 20)
    plan = rehearsals(np.where(target, np.nan, simulate(0)), target, seed=0)
    assert len(plan) >= 2
    for rehearsal in plan:
        shown, hidden = rehearsal.problem
        assert np.isfinite(rehearsal.matrix[hidden]).all()
        assert np.isnan(shown[hidden | target]).all()
        assert np.isfinite(shown).any(axis=0).all()


def test_default_intervals_hold(simulate):
    p_values = []
    for seed in range(80):
        truth = simulate(seed, 16, 16)
        target = hide_from(np.where(np.arange(16) <= seed % 5, 12, 16), 16)
        prediction = predict(MatrixFormer(), np.where(target, np.nan, truth), target)
        p_values.append(prediction.effects(truth).overall().p_value().item())
    assert np.mean(np.array(p_values) >= 0.05) >= 0.87
    assert 0.33 <= np.mean(np.array(p_values) >= 0.5) <= 0.7


def test_one_event_in_a_unit_that_had_none_is_no_discovery():
    counts = np.random.default_rng(0).poisson(0.05, (12, 16)).astype(float)
    counts[0] = np.arange(16) == 14
    assert mfcausal.att(counts, 0, 12).p_value > 0.01


def test_no_interval_without_a_cell_that_shows_the_noise(simulate):
    result = mfcausal.att(simulate(0, 2, 5), 0, 1)
    assert np.isfinite(result.att) and np.isnan(result.se)
    assert "There is no interval" in result.summary()
    assert mfcausal.att(simulate(0, 2, 5), 0, 2).df <= 1
