"""`att` and its `Result`."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import mfcausal
from mfcausal import PanelError

STARTS = {"Utah": 1984, "California": 1989, "Ohio": 1989, "Texas": 1993}
both = pytest.mark.parametrize("method", ["matrixformer", "did"])


@pytest.fixture(scope="module", params=["matrixformer", "sdid"])
def staggered(request, smoking):
    return mfcausal.att(smoking, STARTS, method=request.param)


def headline(result):
    return np.array([result.att, result.se, *result.ci])


@pytest.mark.parametrize("key", ["unit", "time", "event_time", "cohort"])
def test_groups_average_to_the_att(staggered, key):
    table = staggered.by(key)
    assert table.index.name == key
    assert list(table) == ["estimate", "se", "lower", "upper", "p_value", "cells"]
    assert np.average(table["estimate"], weights=table["cells"]) == pytest.approx(staggered.att)
    assert ((table["p_value"] < 0.05) == ((table["lower"] > 0) | (table["upper"] < 0))).all()


def test_tables_carry_the_callers_labels(staggered, smoking):
    assert list(staggered.by("unit").index) == [state for state in smoking.index if state in STARTS]
    assert list(staggered.by("cohort").index) == [1984, 1989, 1993]
    cells, filled = staggered.effects.set_index(["unit", "time"]), staggered.counterfactual.stack()
    assert cells.loc[("Ohio", 1991), "event_time"] == 2
    assert cells["observed"].equals(smoking.stack().loc[cells.index].rename("observed"))
    assert filled.loc[cells.index].tolist() == cells["counterfactual"].tolist()
    assert filled.drop(cells.index).equals(smoking.stack().drop(cells.index))


def test_cumulative_effects_are_sums(staggered):
    assert np.allclose(
        staggered.by("time", cumulative=True)["estimate"], staggered.by("time")["estimate"].cumsum()
    )
    units = staggered.by("unit")
    assert np.allclose(staggered.by("unit", cumulative=True)["se"], units["se"] * units["cells"])
    assert staggered.total.estimate == pytest.approx(staggered.effects["effect"].sum())
    assert staggered.per_spend(50).ci == pytest.approx(np.array(staggered.total.ci) / 50)
    assert staggered.per_spend(50).p_value == pytest.approx(staggered.p_value)


def test_percent_divides_each_end_by_its_own_counterfactual(staggered):
    observed = staggered.effects["observed"].mean()
    assert staggered.percent == pytest.approx(
        100 * staggered.att / staggered.effects["counterfactual"].mean()
    )
    assert staggered.percent_ci == pytest.approx([100 * end / (observed - end) for end in staggered.ci])


def test_event_study_has_held_out_leads_and_a_wider_band(staggered):
    study = staggered.event_study()
    table = study.table
    assert (table["held_out"] == (table.index < 0)).all() and -1 in table.index
    assert (table["band_lower"] < table["lower"]).all()
    pd.testing.assert_frame_equal(table.loc[0:, "estimate":"cells"], staggered.by("event_time"))
    assert 0 < study.pretrend_p_value <= 1
    assert staggered.event_study(leads=2).table.index[0] == -2


def test_trajectory_gap_is_the_effect(staggered):
    path = staggered.trajectory("event_time").loc[0:]
    assert np.allclose(path["observed"] - path["counterfactual"], staggered.by("event_time")["estimate"])
    assert (path["lower"] < path["counterfactual"]).all()


def test_result_is_frozen_and_can_be_sent_to_another_process(staggered):
    with pytest.raises(dataclasses.FrozenInstanceError):
        staggered.att = 0
    assert pickle.loads(pickle.dumps(staggered)).tidy().equals(staggered.tidy())


@both
def test_leads_never_see_the_periods_that_they_predict(simulate, method):
    truth = simulate(0)
    moved = truth.copy()
    moved[0, 12:15] += 30
    plain, early = (mfcausal.att(panel, 0, 15, method=method) for panel in (truth, moved))
    assert np.allclose(plain.leads["counterfactual"], early.leads["counterfactual"], rtol=1e-5)
    assert early.event_study().pretrend_p_value < 0.01 < plain.event_study().pretrend_p_value
    assert any("backdated placebo" in note for note in early.notes)
    assert not plain.notes


@both
def test_treated_values_move_neither_counterfactual_nor_error(smoking, method):
    changed = smoking.copy()
    changed.loc["California", 1989:] += np.arange(12) * 100
    first, second = (mfcausal.att(panel, "California", 1989, method=method) for panel in (smoking, changed))
    assert first.counterfactual.equals(second.counterfactual)
    assert first.se == second.se


@both
def test_order_and_scale_change_nothing(smoking, method):
    plain = headline(mfcausal.att(smoking, STARTS, method=method))
    assert np.array_equal(headline(mfcausal.att(smoking[::-1], STARTS, method=method)), plain)
    for factor in (1e-9, 1e12):
        scaled = mfcausal.att(smoking * factor, STARTS, method=method)
        assert headline(scaled) / factor == pytest.approx(plain, rel=1e-4)


@both
def test_level_and_alternative_leave_the_estimate_alone(smoking, method):
    def run(**settings):
        return mfcausal.att(smoking, "California", 1989, method=method, **settings)

    bare, narrow, less = run(level=None), run(level=0.9), run(alternative="less")
    assert bare.att == narrow.att == less.att
    assert np.isnan([bare.se, *bare.ci, bare.p_value]).all()
    assert bare.event_study().table["band_lower"].isna().all()
    assert less.ci == (-np.inf, pytest.approx(narrow.ci[1]))
    assert less.p_value == pytest.approx(narrow.p_value / 2)
    assert "90% interval" in narrow.summary() and "one-sided" in less.summary()


def test_weights_enter_every_average(smoking):
    weights = dict.fromkeys(smoking.index, 1e-9) | {"Utah": 1.0}
    plain, weighted = (mfcausal.att(smoking, STARTS, method="did", weights=w) for w in (None, weights))
    assert [weighted.att, weighted.se] == pytest.approx(plain.by("unit").loc["Utah"].iloc[:2].tolist())
    utah = plain.effects.query("unit == 'Utah'")
    assert weighted.by("time")["se"].tolist() == pytest.approx(utah["se"].tolist())


def test_population_interval_grows_with_the_spread_of_effects(simulate):
    truth, effects = simulate(0, 40), np.linspace(-20, 20, 12)
    truth[:12, 15:] += effects[:, None]
    result = mfcausal.att(truth, list(range(12)), 15, method="did")
    assert result.population.se == pytest.approx(effects.std(ddof=1) / 12**0.5, rel=0.1)
    assert result.population.se > 4 * result.se


@both
def test_constant_panel_is_finite(method):
    result = mfcausal.att(np.full((6, 10), 7.0), 0, 7, method=method)
    assert result.att == pytest.approx(0, abs=1e-9)
    assert result.p_value > 0.5
    assert result.diagnose().passed


def test_no_percentage_of_a_counterfactual_near_zero(simulate):
    truth = simulate(0)
    result = mfcausal.att(truth - truth[0, 15:].mean(), 0, 15, method="did")
    assert np.isnan([result.percent, *result.percent_ci]).all()
    assert "No percentage" in result.summary()


def test_no_percentage_of_a_logarithm(smoking):
    long = np.log(smoking).rename_axis(index="state", columns="year").stack().reset_index(name="log_sales")
    result = mfcausal.att(long, "Utah", 1989, unit="state", time="year", outcome="log_sales", method="did")
    assert np.isnan(result.percent)
    assert "named like a logarithm" in result.notes[-1]


def test_a_dominant_unit_is_named(simulate):
    truth = simulate(0)
    truth[3, 15:] += 100
    result = mfcausal.att(truth, list(range(6)), 15, method="did")
    assert any("Most of the effect comes from 3" in note for note in result.notes)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"level": 95}, "Use level=0.95 for 95% intervals"),
        ({"level": "high"}, "between 0 and 1"),
        ({"alternative": "up"}, "'two-sided', 'greater' or 'less'"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"device": "cuda", "method": "sdid"}, "SDiD runs on the CPU only"),
    ],
)
def test_bad_settings_are_explained(smoking, settings, message):
    with pytest.raises(PanelError, match=message):
        mfcausal.att(smoking, "California", 1989, **settings)


def test_bad_questions_are_explained(staggered):
    with pytest.raises(PanelError, match="'unit', 'time', 'event_time' or 'cohort'"):
        staggered.by("state")
    with pytest.raises(PanelError, match="positive number"):
        staggered.per_spend(0)
