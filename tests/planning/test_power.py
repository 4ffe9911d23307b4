import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal import PanelError


def noise(units=30, periods=60, seed=0):
    rng = np.random.default_rng(seed)
    return (
        100 + 5 * rng.normal(size=(units, 1)) + rng.normal(size=periods) + rng.normal(size=(units, periods))
    )


@pytest.mark.parametrize("method", ["matrixformer", "sdid"])
def test_a_rehearsal_is_the_test_that_att_runs(method):
    history = noise(12, 20)
    plan = mfcausal.power(history, [2, 5], 4, method=method, windows=2, seed=3)
    for row in plan.rehearsals.itertuples():
        result = mfcausal.att(history[:, : row.start + 4], [2, 5], row.start, method=method, seed=3)
        assert (row.error, row.se, row.p_value) == pytest.approx((result.att, result.se, result.p_value))


def test_mde_is_near_theory_for_independent_noise():
    # DiD's error for 3 of 60 units, over 10 periods after about 60.
    theory = 2.8 * np.sqrt((1 / 3 + 1 / 57) * (1 / 10 + 1 / 60))
    found = [
        mfcausal.power(noise(60, 80, seed), [0, 1, 2], 10, method="did", windows=4).mde for seed in range(4)
    ]
    assert 1.0 < np.mean(found) / theory < 1.3


def test_the_planned_effect_is_detected_about_as_often_as_planned():
    hits = []
    for seed in range(80):
        panel = noise(20, 30, seed)
        panel[:2, 25:] += mfcausal.power(panel[:, :25], [0, 1], 5, method="did", windows=2).mde
        hits.append(mfcausal.att(panel, [0, 1], 25, method="did").ci[0] > 0)
    assert 0.7 <= np.mean(hits) <= 0.93


def test_several_durations_give_series_and_curves_that_meet_the_power():
    plan = mfcausal.power(noise(), [0, 1], [12, 2], method="did", power=0.9, windows=3)
    assert plan.mde.index.tolist() == [2, 12]
    assert plan.mde[12] < plan.mde[2]
    assert plan.tidy()["mde_total"].tolist() == pytest.approx((2 * plan.mde * [2, 12]).tolist())
    for periods, curve in plan.curve.groupby("periods"):
        assert curve["power"].is_monotonic_increasing
        assert np.interp(plan.mde[periods], curve["effect"], curve["power"]) == pytest.approx(0.9, abs=0.01)
    assert "detected 90% of the time" in str(plan)


def test_easier_tests_detect_smaller_effects():
    def mde(**settings):
        return mfcausal.power(noise(), 0, 5, method="did", windows=2, **settings).mde

    assert (
        mde(alternative="less") == pytest.approx(mde(alternative="greater")) == pytest.approx(mde(level=0.9))
    )
    assert mde(level=0.9) < mde() < mde(power=0.9)


def test_scale_and_input_form_do_not_matter():
    wide = pd.DataFrame(noise(10, 20), list("abcdefghij"))
    long = (1e6 * wide).stack().rename_axis(["market", "day"]).rename("sales").reset_index()[::-1]
    plain = mfcausal.power(wide, "c", 3, method="sdid", windows=3)
    other = mfcausal.power(long, "c", 3, method="sdid", windows=3, unit="market", time="day", outcome="sales")
    assert (other.mde / 1e6, other.mde_percent) == pytest.approx((plain.mde, plain.mde_percent))
    assert plain.mde_percent == pytest.approx(100 * plain.mde / wide.loc["c"].iloc[-3:].mean())


def test_a_unit_that_drifts_shows_false_positives_and_gets_a_larger_mde():
    history = noise()
    calm = mfcausal.power(history, 0, 5, method="did", windows=6)
    history[0] += 0.15 * np.arange(60)
    drifting = mfcausal.power(history, 0, 5, method="did", windows=6)
    assert drifting.false_positive_rate > 0.5 > calm.false_positive_rate
    assert drifting.mde > calm.mde
    assert "found an effect where there was none" in " ".join(drifting.notes)


def test_no_percentage_for_outcomes_around_zero():
    plan = mfcausal.power(noise() - 100, 0, 5, method="did", windows=2)
    assert np.isnan(plan.mde_percent) and plan.mde > 0
    assert "No percentage" in str(plan)
    assert plan.plot().get_xlabel().startswith("Effect on")


def test_gaps_and_constant_panels():
    history = noise(10, 20)
    history[0, -3:] = history[3, :17] = np.nan
    plan = mfcausal.power(history, 0, 3, windows=3)
    assert plan.mde > 0 and "Left out 1 rehearsal" in str(plan)
    assert mfcausal.power(np.ones((8, 12)), 0, 2, method="did").mde == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"periods": 0}, "periods must be a whole number, 1 or more"),
        ({"periods": []}, "periods must be a whole number"),
        ({"periods": [3, 2.5]}, "not 2.5"),
        ({"periods": 19}, "needs 21 periods of history.*at most 18 periods"),
        ({"treated": []}, "Name the units to treat"),
        ({"treated": list(range(6))}, "leaves no controls"),
        ({"treated": 9}, "9"),
        ({"power": 80}, "Write 80% as 0.8"),
        ({"level": None}, "needs the level"),
        ({"jobs": 0}, "jobs must be"),
    ],
)
def test_bad_settings(settings, message):
    with pytest.raises(PanelError, match=message):
        mfcausal.power(noise(6, 20), **{"treated": 0, "periods": 3, "method": "did"} | settings)
