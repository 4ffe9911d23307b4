"""Intervals for methods with no distribution of their own."""

import numpy as np
import pytest

import mfcausal
from mfcausal.methods import DiD, SDiD
from mfcausal.scoring import hide_from
from mfcausal.uncertainty import predict


def held(truth, target, method=None):
    prediction = predict(method or DiD(), np.where(target, np.nan, truth), target)
    return prediction.effects(truth).overall().p_value().item() >= 0.1


def test_sdid_placebo_error_is_the_published_one(smoking):
    result = mfcausal.att(smoking, "California", 1989, method="sdid")
    assert (result.att, result.se, result.df) == pytest.approx((-15.605398, 9.3712, 37), abs=1e-3)
    assert result.procedure == "38 placebos on control units"


@pytest.mark.parametrize(
    ("units", "starts", "procedure"),
    [
        (12, [15], "placebos on control units"),
        (3, [15], "placebos on control units"),
        (10, [12, 14, 14, 16, 16, 17], "unit bootstrap"),
        (2, [18], "backdated placebos"),
        (12, list(range(6, 17)), "not yet treated"),
    ],
)
def test_each_procedure_is_named_and_holds(simulate, units, starts, procedure):
    target = hide_from(np.array(starts + [20] * (units - len(starts))), 20)
    assert procedure in mfcausal.att(simulate(0, units), target, method="did").summary()
    assert 0.82 <= np.mean([held(simulate(seed, units), target) for seed in range(100)]) <= 0.99


@pytest.mark.parametrize("size", [1 / 30, 30])
def test_placebos_hold_when_the_treated_unit_is_of_another_size(simulate, size):
    noise = np.geomspace(0.3, 3, 16)[:, None]
    noise[0] = size
    target = hide_from(np.array([15] + [20] * 15), 20)
    assert 0.8 <= np.mean([held(simulate(seed, 16, noise=noise), target) for seed in range(100)]) <= 0.99


def test_placebos_cope_with_gaps_in_the_controls(simulate):
    truth = simulate(0)
    gappy = np.where(np.random.default_rng(0).random(truth.shape) < 0.15, np.nan, truth)
    whole, partial = (mfcausal.att(panel, [0, 1], 14, method="did") for panel in (truth, gappy))
    assert partial.se == pytest.approx(whole.se, rel=0.35)
    assert partial.effects["se"].notna().all()


def test_controls_left_out_for_gaps_are_named(smoking):
    gappy = smoking.copy()
    gappy.loc[["Ohio", "Utah"], 1975] = np.nan
    assert "left out Ohio and Utah" in " ".join(mfcausal.att(gappy, "California", 1989, method="sc").notes)


def test_spells_that_open_the_panel_have_an_interval(simulate):
    target = np.zeros((24, 20), bool)
    target[:2, :4] = target[2:20, 12:] = True
    assert mfcausal.att(simulate(0), target, method="did").effects["se"].gt(0).all()


def test_no_valid_procedure_gives_nan_and_the_reason(simulate):
    result = mfcausal.att(simulate(0, 2, 6), 0, 3, method="did")
    assert np.isfinite(result.att)
    assert np.isnan([result.se, *result.ci, result.p_value]).all()
    assert "There is no interval" in result.summary()
    assert result.by("time")["lower"].isna().all()


def test_jackknife_is_that_of_the_paper(simulate):
    """Arkhangelsky et al.'s algorithm 3, written out."""
    truth, method = simulate(1), SDiD(inference="jackknife")
    target = hide_from(np.array([14] * 6 + [20] * 18), 20)
    weights = method.weigh(next(method.blocks(np.where(target, np.nan, truth), target))[1])
    growth = truth[:, 14:].mean(axis=1) - truth[:, :14] @ weights.periods
    others = ~np.eye(24, dtype=bool)
    without = [
        growth[:6][keep[:6]].mean() - np.average(growth[6:], weights=weights.units * keep[6:])
        for keep in others
    ]
    result = mfcausal.att(truth, target, method=method)
    assert result.procedure == "the jackknife"
    assert result.se == pytest.approx(np.sqrt(23 * np.var(without)), rel=1e-3)


def test_jackknife_says_why_it_cannot_serve_one_unit(smoking):
    result = mfcausal.att(smoking, "California", 1989, method=SDiD(inference="jackknife"))
    assert any("at least two treated units" in note for note in result.notes)
    assert result.se == pytest.approx(9.3712, abs=1e-3)
