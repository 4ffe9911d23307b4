"""`diagnose` passes sound designs and names what is wrong with others."""

import numpy as np
import pytest

import mfcausal


def failed(diagnosis):
    return {check.name for check in diagnosis.checks if check.passed is False}


@pytest.mark.parametrize("method", ["matrixformer", "sdid"])
def test_a_sound_design_passes_however_large_the_effect(simulate, method):
    truth = simulate(1)
    truth[0, 15:] += 50
    diagnosis = mfcausal.diagnose(truth, 0, 15, method=method)
    assert diagnosis.passed and str(diagnosis).startswith("No check")
    assert diagnosis.placebos["ratio"].idxmax() == 0
    assert diagnosis.placebos["treated"].sum() == 1
    assert diagnosis.gaps.loc[0, 15:].mean() == pytest.approx(diagnosis.result.att)


def test_false_alarms_are_rare(simulate):
    assert (
        sum(not mfcausal.diagnose(simulate(seed, 12), 0, 15, method="did").passed for seed in range(30)) <= 5
    )


@pytest.mark.parametrize("method", ["matrixformer", "did"])
def test_an_early_reaction_is_caught(simulate, method):
    truth = simulate(0)
    truth[:3, 13:] += 15
    diagnosis = mfcausal.diagnose(truth, [0, 1, 2], 15, method=method)
    assert {"Backdated placebos", "Pre-trend", "Fit before treatment"} <= failed(diagnosis)
    assert "caution" in diagnosis.verdict


def test_donors_show_the_estimate_without_each(smoking):
    donors = mfcausal.diagnose(smoking, "California", 1989, method="sc").donors
    assert donors.index[0] == "Utah"
    assert donors["weight"].sum() == pytest.approx(1)
    without = mfcausal.att(smoking, "California", 1989, method="sc", exclude="Utah", level=None)
    assert donors.loc["Utah", "att_without"] == pytest.approx(without.att)


def test_a_twin_that_carries_the_estimate_is_named(simulate):
    truth = simulate(0)
    truth[:2] = truth[0] + 6 * np.random.default_rng(0).normal(size=20).cumsum()
    truth[1] += 0.1 * np.sin(np.arange(20))
    assert mfcausal.diagnose(truth, 0, 14).donors.index[0] == 1


def test_too_little_data_is_not_called_sound(simulate):
    diagnosis = mfcausal.diagnose(simulate(0, 2, 3), 0, 1, method="did")
    assert all(check.passed is None for check in diagnosis.checks)
    assert "could not be checked" in diagnosis.verdict


def test_a_result_takes_no_new_settings(smoking):
    result = mfcausal.att(smoking, "California", 1989, method="did")
    with pytest.raises(mfcausal.PanelError, match="pass the data instead"):
        mfcausal.diagnose(result, method="sdid")
