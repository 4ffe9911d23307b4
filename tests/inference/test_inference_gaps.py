"""Placebos must be as hard as the real problem, and rounding is no effect."""

import numpy as np
import pytest

import mfcausal


def rejections(make, procedure, **settings):
    results = [mfcausal.att(make(np.random.default_rng(seed)), **settings) for seed in range(25)]
    assert all(procedure in result.procedure for result in results)
    return np.mean([result.p_value < 0.05 for result in results])


@pytest.mark.parametrize(
    ("units", "treated", "procedure"), [(14, [0], "control units"), (2, [0], "backdated")]
)
def test_placebos_skip_the_anticipation_too(units, treated, procedure):
    def walks(rng):
        return rng.normal(size=(units, 50)).cumsum(axis=1)

    assert rejections(walks, procedure, treated=treated, post=49, anticipation=8, method="sdid") <= 0.16


def test_placebos_enter_as_late_as_the_treated():
    def late(rng):
        values = rng.normal(size=(14, 30))
        values[0, :19] = np.nan
        return values

    assert rejections(late, "control units", treated=0, post=20, method="did") <= 0.16


def test_the_bootstraps_own_errors_follow_anticipation_and_entry():
    def unit_error(values, **settings):
        result = mfcausal.att(values, list(range(6)), 20, **settings)
        assert "bootstrap" in result.procedure
        return result.by("unit")["se"].mean()

    noise = np.random.default_rng(0).normal(size=(14, 40))
    late = noise.copy()
    late[:6, :19] = np.nan
    assert unit_error(late, method="did") > 2 * unit_error(noise, method="did")
    walks = noise.cumsum(axis=1)[:, :21]
    assert unit_error(walks, method="sdid", anticipation=10) > 1.5 * unit_error(walks, method="sdid")


@pytest.mark.parametrize("method", ["sdid", "sc", "did"])
def test_rounding_is_no_effect(method):
    result = mfcausal.att(np.full((8, 12), 1e9 + 0.1), 0, 9, method=method)
    assert (result.att, result.p_value) == (0, 1)
    assert (result.by("time", cumulative=True)["p_value"] == 1).all()


def test_no_percentage_where_the_outcome_turns_negative(simulate):
    values = simulate(0)
    values[0, 15:] = -50
    result = mfcausal.att(values, 0, 15, method="did")
    assert np.isnan([result.percent, *result.percent_ci]).all()
    assert any("outcome is negative" in note for note in result.notes)


def test_the_total_is_the_att_times_the_cells(simulate):
    result = mfcausal.att(simulate(0), [0, 1, 2], 15, weights={0: 0, 1: 1, 2: 3}, method="did")
    assert result.total.estimate == pytest.approx(result.att * 10)


def test_the_backdated_alarm_follows_the_weights(simulate):
    values = simulate(0)
    values[0, 10:] += 30

    def alarmed(weight):
        result = mfcausal.att(values, [0, 1], 15, weights={0: weight, 1: 1}, method="did")
        return any("backdated placebo" in note for note in result.notes)

    assert alarmed(1) and not alarmed(1e-3)


def test_the_placebos_of_compare_and_diagnose_skip_the_anticipation_too():
    """Every unit moves once, just before the treatment. Only a placebo that skips that period misses it."""
    values = np.zeros((9, 12))
    values[:, 10:] = np.arange(9.0)[:, None] ** 2
    design = {"treated": 0, "post": 11, "anticipation": 1}
    controls = values[1:, -1]
    misses = np.abs(controls - controls.mean()) * 8 / 7
    table = mfcausal.compare(values, **design, methods="did", level=None)
    assert table["placebo_rmse"].item() == pytest.approx(misses.mean())
    placebos = mfcausal.diagnose(values, **design, method="did", level=None).placebos
    np.testing.assert_allclose(placebos["effect"][1:].abs(), misses)
